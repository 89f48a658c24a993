"""Which batch size to use, and when not to trust the figures."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pqbatch.plugins.primitives import spell_warnings
from pqbatch.results import earlier, statistics
from pqbatch.results.choosing import NEAR_BEST, Choice, choose
from pqbatch.results.columns import CLOCKS, TOO_FEW
from pqbatch.results.environment import missing_shards
from pqbatch.results.reading import Run, records
from pqbatch.results.statistics import Estimate
from pqbatch.results.summary import estimate_of, units_of

_NOISY = 0.15
_WIDE_INTERVAL = 0.05
# A run of too few rounds is far from an answer, whatever its intervals say.
_MORE_BUDGET_IF_TOO_FEW = 10

SERIES_COLUMNS = ["implementation", "threads", "knobs"]


@dataclass(frozen=True)
class Advice:
    best: int  # the cheapest as measured, which may be by chance
    recommended: int
    break_even: int | None  # from which on, up to that one, each was shown to beat a single item
    more_budget: float = 0  # see Choice


def advise(series: pd.DataFrame) -> Advice:
    """Judge the timed rows of one implementation, operation, thread count and knob setting."""
    return advise_rows(sorted(records(series), key=lambda row: row["batch"]))


def advise_rows(rows: Sequence[Mapping[str, Any]]) -> Advice:
    """The rows are in order of batch size."""
    cost = f"{CLOCKS[rows[0]['metric']]}_per_item"
    # Gains are paired with one baseline, so they compare sizes better than plain times do.
    has_gains = all(row["gain"] > 0 for row in rows)
    by_size = {row["batch"]: row for row in rows}
    sizes = sorted({1, *by_size} if has_gains else by_size)

    def speedup(size: int, other: int, confidence: float) -> Estimate:
        row = by_size[size]
        if has_gains and other == 1:
            return _at(confidence, row, "gain")
        if row["over_best"] == 1 and by_size[other]["over_best"] > 0:
            return _at(confidence, by_size[other], "over_best")
        # With no paired ratio of the two, the interval errs on the wide side.
        both = (by_size[other], row) if has_gains else (row, by_size[other])
        estimates = [estimate_of(each, "gain" if has_gains else cost) for each in both]
        return statistics.unpaired_ratio(estimates, list(map(units_of, both)), confidence)

    if any(TOO_FEW in row["detail"] or earlier.has_too_few_rounds(row) for row in rows):
        choice = Choice(1, [], _MORE_BUDGET_IF_TOO_FEW)
    else:
        choice = choose(sizes, speedup)
    up_to_it = reversed([size for size in sizes if size <= choice.chosen])
    paying = itertools.takewhile(choice.better.__contains__, up_to_it)
    return Advice(
        best=min(rows, key=lambda row: 1 / row["gain"] if has_gains else row[cost])["batch"],
        recommended=choice.chosen,
        break_even=min(paying, default=None) if has_gains else None,
        more_budget=choice.more_budget,
    )


def _at(confidence: float, row: Mapping[str, Any], ratio: str) -> Estimate:
    error = statistics.standard_error(estimate_of(row, ratio), units_of(row))
    return statistics.interval(row[ratio], error, units_of(row) - 1, confidence)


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
    if run.method in earlier.NOTICES:
        yield earlier.NOTICES[run.method]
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
    if (noise := timed["noise"].dropna().median()) > _NOISY:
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
