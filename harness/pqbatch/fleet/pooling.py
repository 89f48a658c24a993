"""One row from the rows that several runs have for one case, build and machine."""

from collections.abc import Iterator, Sequence

import numpy as np

from pqbatch.results import statistics
from pqbatch.results.columns import CLOCKS, FOUR_CALLS, MEANS, MEASURES, TOO_FEW
from pqbatch.results.statistics import Estimate
from pqbatch.results.summary import Row, estimate_columns, estimate_of, units_of

# Each ratio, with the column that names its baseline.
BASELINES = {
    "speedup": "baseline",
    "gain": "gain_baseline",
    "single_item_speedup": "single_item_baseline",
}
_MODELS = ("floor", "predicted")


def pool(rows: Sequence[Row]) -> Row:
    """Return the row that one run with all their processes would have."""
    measured = [row for row in rows if row["status"] == "ok"]
    if len(measured) < 2:
        return (measured or rows)[0]
    has_own_inputs = measured[0]["method"] == MEANS and not _share_a_seed(measured)
    remarks = (remark for row in measured for remark in row["detail"].split("; "))
    if not all(TOO_FEW in row["detail"] for row in measured):
        remarks = (remark for remark in remarks if remark != TOO_FEW)  # the others give the ratios
    pooled = measured[0] | {
        "detail": "; ".join(filter(None, dict.fromkeys(remarks))),
        "processes": sum(row["processes"] for row in measured),
        "rounds": min(row["rounds"] for row in measured),
        "distinct_inputs": (sum if has_own_inputs else min)(
            row["distinct_inputs"] for row in measured
        ),
        **estimate_columns("over_best", statistics.NOTHING),  # each run had a best of its own
        **{label: max(row[label] for row in measured) for label in BASELINES.values()},
    }
    for figures in (_ranges if pooled["method"] == FOUR_CALLS else _estimates)(measured):
        pooled |= figures
    return pooled


def _share_a_seed(rows: Sequence[Row]) -> bool:
    seeds = [seed for row in rows for seed in row["seeds"]]
    return len(set(seeds)) < len(seeds)


def _having(rows: Sequence[Row], name: str) -> list[Row]:
    return [row for row in rows if row[name] > 0]


def _mean(rows: Sequence[Row], name: str) -> float:
    """Return the mean over all slices."""
    slices = [row["processes"] * row["rounds"] for row in rows]
    return float(np.average([row[name] for row in rows], weights=slices))


def _estimates(rows: Sequence[Row]) -> Iterator[Row]:
    clock, is_of_means = CLOCKS[rows[0]["metric"]], rows[0]["method"] == MEANS
    cost = f"{clock}_per_item"

    def pooled(name: str, denominator: str = "") -> Estimate:
        some = _having(rows, name)
        weights = [row[denominator] if denominator else 1 for row in some]
        estimates, units = [estimate_of(row, name) for row in some], list(map(units_of, some))
        found = statistics.pooled(estimates, units, weights if is_of_means else None)
        if is_of_means and _share_a_seed(some):
            # They had the same inputs, so the part of the error that is the inputs' has not shrunk.
            reach = 1 + max(found.margin, min(each.margin for each in estimates))
            return Estimate(found.value, found.value / reach, found.value * reach)
        return found

    for name in (*MEASURES, *(f"{model}_{clock}" for model in _MODELS)):
        if _having(rows, f"{name}_per_item"):
            yield {f"{name}_per_item": pooled(f"{name}_per_item").value}
    denominators = dict.fromkeys(BASELINES, cost)
    denominators |= {f"over_{model}": f"{model}_{cost}" for model in _MODELS}
    for name, denominator in denominators.items():
        if _having(rows, name):
            yield estimate_columns(name, pooled(name, denominator))
    yield estimate_columns(cost, own := pooled(cost))
    if clock == "ns":
        yield {
            "batch_latency_ns": own.value * rows[0]["batch"],
            "items_per_s": 1e9 / own.value,
            "mean_ns_per_item": _mean(rows, "mean_ns_per_item"),
            "noise": max(row["noise"] for row in rows),
        }


def _ranges(rows: Sequence[Row]) -> Iterator[Row]:
    own = "instructions_per_item"
    yield _with_range(rows, own, _mean(rows, own))
    for name in BASELINES:
        if some := [row | {"theirs": row[name] * row[own]} for row in _having(rows, name)]:
            yield _with_range(some, name, _mean(some, "theirs") / _mean(some, own))
    for model in _MODELS:
        if some := _having(rows, f"over_{model}"):
            total = _mean(some, f"{model}_{own}")
            yield {f"{model}_{own}": total}
            yield _with_range(some, f"over_{model}", _mean(some, own) / total)


def _with_range(rows: Sequence[Row], name: str, value: float) -> Row:
    _, lows, highs = zip(*(estimate_of(row, name) for row in rows), strict=True)
    return estimate_columns(name, Estimate(value, min(lows), max(highs)))
