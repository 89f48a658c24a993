"""Which batch size to use, and when not to trust the figures."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pqbatch.primitives import spell_warnings
from pqbatch.results.columns import CLOCKS
from pqbatch.results.environment import missing_shards
from pqbatch.results.reading import Run, records

NEAR_BEST = 1.05
# A gain under this is within what the placement of code in memory alone can cause.
LEAST_REAL_GAIN = 1.03
_NOISY = 0.15
_WIDE_INTERVAL = 0.05
_SKEWED = 1.3

SERIES_COLUMNS = ["implementation", "threads", "knobs"]


@dataclass(frozen=True)
class Advice:
    best: int
    recommended: int  # the smallest size within 5% of the best
    break_even: int | None  # the smallest size from which on it surely beats its baseline


def advise(series: pd.DataFrame) -> Advice:
    """Judge the timed rows of one implementation, operation, thread count and knob setting."""
    return advise_rows(sorted(records(series), key=lambda row: row["batch"]))


def advise_rows(rows: Sequence[Mapping[str, Any]]) -> Advice:
    """The rows are in order of batch size."""
    plain = f"{CLOCKS[rows[0]['metric']]}_per_item"
    # Gains are paired with one baseline, so they compare sizes better than plain times do.
    has_gains = all(row["gain"] > 0 for row in rows)
    costs = {row["batch"]: 1 / row["gain"] if has_gains else row[plain] for row in rows}
    least = min(costs.values())
    paying = itertools.takewhile(
        lambda row: row["gain_low"] > 1 and row["gain"] >= LEAST_REAL_GAIN, reversed(rows)
    )
    return Advice(
        best=min(size for size, cost in costs.items() if cost == least),
        recommended=min(size for size, cost in costs.items() if cost <= NEAR_BEST * least),
        break_even=min((row["batch"] for row in paying), default=None),
    )


def warnings(run: Run) -> Iterator[str]:
    if run.is_imported:
        imported = run.environment["imported"]
        yield (
            f"These figures are imported from {imported.get('tool')} and unchecked: pqbatch "
            "neither proved this code correct nor timed it, and no two rows are paired."
        )
        yield from map(str, imported.get("notes", []))
        return
    if shard := run.environment.get("shard"):
        empty = ", and empty: there are fewer groups of rivals than shards" * run.summary.empty
        yield f"This is shard {shard['number']} of {shard['of']}{empty}. `merge` joins the shards."
    for lacking in missing_shards(run.environment):
        yield f"This run holds only part of a sweep: it lacks shard {lacking}."
    if not run.environment.get("finished"):
        yield "This run is unfinished. Its command with --resume finishes it."
    yield from spell_warnings(run.environment.get("warnings", {}))

    measured = run.summary[run.summary["status"] == "ok"]
    if run.is_counted:
        source = run.environment.get("machine", {}).get("clocks", {}).get("instructions")
        yield (
            f"These are counts of instructions{f', by {source},' if source else ''} and not times. "
            "Instructions differ in cost, so fewer need not be faster."
        )
    else:
        yield from _unsteady_times(measured)
    yield from _gains_above_lanes(measured)


def _unsteady_times(timed: pd.DataFrame) -> Iterator[str]:
    if (noise := timed["noise"].median()) > _NOISY:
        yield (
            f"The machine was noisy: slices of one case typically spread over {noise:.0%}. Other "
            "programs or a changing clock rate are the usual causes. Speedups are paired and "
            "suffer least; for steadier times, run on an idle machine."
        )
    wide = timed["speedup_high"] > (1 + _WIDE_INTERVAL) * timed["speedup"]
    if wide.sum() > len(timed) / 10:
        yield (
            f"{wide.sum()} of {len(timed)} speedups are uncertain by more than "
            f"{_WIDE_INTERVAL:.0%}. The machine was noisy or the rounds were few; try a larger "
            "--budget, or fewer cases."
        )
    skewed = timed[timed["mean_ns_per_item"] > _SKEWED * timed["ns_per_item"]]
    for row in skewed.head(1).to_dict("records"):
        yield (
            f"In {len(skewed)} of {len(timed)} cases the mean cost is well above the typical one "
            f"shown, as by {row['mean_ns_per_item'] / row['ns_per_item'] - 1:.0%} for "
            f"{row['case']}. Slices were interrupted, or the cost depends on the input; either "
            "flatters short calls against long ones. See mean_ns_per_item in summary.csv."
        )


def _gains_above_lanes(timed: pd.DataFrame) -> Iterator[str]:
    ceiling = NEAR_BEST * timed["lanes"] * timed["threads"]
    # A device's gain is bounded by its size, not by the lanes that its plug-in declares.
    bounded = (timed["shares_work"] == 0) & timed["device_ns_per_item"].isna()
    suspect = timed[bounded & (timed["gain_low"] > ceiling)]
    for _, rows in suspect.groupby(["primitive", "implementation"], sort=False):
        row = max(records(rows), key=lambda each: each["gain"])
        if row["gain_baseline"].startswith(f"{row['primitive']}/{row['implementation']} "):
            cause = "The rest is the fixed cost of a call, or work that the plug-in shares unsaid."
        else:
            cause = (
                f"Batching alone cannot do that: its baseline, {row['gain_baseline']}, is probably "
                "not the best single-item code. Compare them at batch 1."
            )
        yield (
            f"{row['case']} gains {row['gain']:.2f}x, above its lane count of "
            f"{row['lanes'] * row['threads']:.0f}, though its items share no work. {cause}"
        )
