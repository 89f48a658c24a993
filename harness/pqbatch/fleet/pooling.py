"""One row from the rows that several runs have for one case, build and machine."""

from collections.abc import Iterator, Sequence

import numpy as np

from pqbatch.results import statistics
from pqbatch.results.columns import INSTRUCTIONS, MEASURES
from pqbatch.results.statistics import Estimate
from pqbatch.results.summary import Row, estimate_columns, estimate_of

# Each ratio, with the column that names its baseline.
BASELINES = {"speedup": "baseline", "gain": "gain_baseline"}
_MODELS = ("floor", "predicted")


def pool(rows: Sequence[Row]) -> Row:
    """Return the row that one run with all their processes would have."""
    measured = [row for row in rows if row["status"] == "ok"]
    if len(measured) < 2:
        return (measured or rows)[0]
    remarks = (remark for row in measured for remark in row["detail"].split("; "))
    pooled = measured[0] | {
        "detail": "; ".join(filter(None, dict.fromkeys(remarks))),
        "processes": sum(row["processes"] for row in measured),
        "rounds": min(row["rounds"] for row in measured),
        "distinct_inputs": min(row["distinct_inputs"] for row in measured),
        **{label: max(row[label] for row in measured) for label in BASELINES.values()},
    }
    for figures in (_counts if pooled["metric"] == INSTRUCTIONS else _times)(measured):
        pooled |= figures
    return pooled


def _having(rows: Sequence[Row], name: str) -> list[Row]:
    return [row for row in rows if row[name] > 0]


def _mean(rows: Sequence[Row], name: str) -> float:
    """Return the mean over all slices."""
    slices = [row["processes"] * row["rounds"] for row in rows]
    return float(np.average([row[name] for row in rows], weights=slices))


def _times(rows: Sequence[Row]) -> Iterator[Row]:
    for name in (*MEASURES, *(f"{model}_ns" for model in _MODELS)):
        if some := _having(rows, f"{name}_per_item"):
            logs = np.log([row[f"{name}_per_item"] for row in some])
            centre = np.average(logs, weights=[row["processes"] for row in some])
            yield {f"{name}_per_item": float(np.exp(centre))}
    for name in (*BASELINES, *(f"over_{model}" for model in _MODELS)):
        if some := _having(rows, name):
            yield estimate_columns(name, _typical(some, name))
    ns = _typical(rows, "ns_per_item")
    yield estimate_columns("ns_per_item", ns) | {
        "batch_latency_ns": ns.value * rows[0]["batch"],
        "items_per_s": 1e9 / ns.value,
        "mean_ns_per_item": _mean(rows, "mean_ns_per_item"),
        "noise": max(row["noise"] for row in rows),
    }


def _typical(rows: Sequence[Row], name: str) -> Estimate:
    estimates = [estimate_of(row, name) for row in rows]
    return statistics.pooled(estimates, [row["processes"] for row in rows])


def _counts(rows: Sequence[Row]) -> Iterator[Row]:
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
