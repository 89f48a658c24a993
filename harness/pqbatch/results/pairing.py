"""Any two cases of a stored run that were timed in the same rounds, compared from their slices."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pqbatch.errors import InputError
from pqbatch.plugins.case_name import CaseName
from pqbatch.results import statistics
from pqbatch.results.columns import CASE_COLUMNS, FOUR_CALLS, MEDIANS, SAMPLES_FILE
from pqbatch.results.reading import Run, samples_of
from pqbatch.results.statistics import Estimate, Rounds

_Slices = Rounds  # a row for each: its process, its round, the cost of a call, and its own
# Real rounds fill their grid. Scattered numbers would make one that no memory holds.
_MOST_CELLS_FOR_A_SLICE = 100


class Pairs:
    """The run must be of one machine."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def rounds(self, cases: Sequence[CaseName]) -> list[Rounds] | None:
        """Return each case's cost of a call by process and round, if they were timed together."""
        choices = [self._slices.get(case, {}) for case in cases]
        shared = [group for group in choices[0] if all(group in each for each in choices)]
        # A block function is also timed beside the schemes that use it. Its own group comes first.
        home = f"{cases[0].primitive} {cases[0].operation}"
        for group in sorted(shared, key=lambda group: group != home):
            slices = [each[group] for each in choices]
            process, turn = (np.concatenate(slices)[:, axis] for axis in (0, 1))
            processes, turns = np.unique(process), np.unique(turn)
            if len(processes) * len(turns) > _MOST_CELLS_FOR_A_SLICE * len(process):
                raise InputError(
                    f"{self._run.folder / SAMPLES_FILE}: its processes do not share their rounds"
                )
            grid = np.full((len(cases), len(processes), len(turns)), np.nan)
            for costs, own in zip(grid, slices, strict=True):
                places = processes.searchsorted(own[:, 0]), turns.searchsorted(own[:, 1])
                costs[places] = own[:, 2]
            is_paired = ~np.isnan(grid).any(axis=0)
            if is_paired.any():
                # Counted calls are paired by their inputs alone, and a case may have more of them.
                grid = grid if self._run.is_counted else np.where(is_paired, grid, np.nan)
                return list(grid[:, is_paired.any(axis=1)])
        return None

    def speedup(self, case: CaseName, baseline: CaseName, confidence: float) -> Estimate:
        """Return how many times as fast an item of the case is, by the run's own method."""
        rounds = self.rounds([case, baseline])
        if not (rounds and self.yields_ratios(case) and self.yields_ratios(baseline)):
            return statistics.NOTHING
        own, other = rounds[0] / case.batch, rounds[1] / baseline.batch
        if self._run.method == FOUR_CALLS:
            ratios, value = other / own, np.nanmean(other) / np.nanmean(own)
            return Estimate(float(value), float(np.nanmin(ratios)), float(np.nanmax(ratios)))
        if self._run.is_counted:  # each call is a unit of its own
            return statistics.ratio(other.ravel(), own.ravel(), confidence)
        if self._run.method == MEDIANS:
            return statistics.typical(other / own, confidence)
        return statistics.paired_ratio(other, own, confidence)

    def yields_ratios(self, case: CaseName) -> bool:
        return self._run.is_counted or self.is_ample(case)

    def is_ample(self, case: CaseName) -> bool:
        """Say whether the case was timed for long enough to yield a ratio."""
        timed = (each[each[:, 2] > 0] for each in self._slices.get(case, {}).values())
        return any(
            statistics.is_ample(len(set(each[:, 0])), len(each), float(np.median(each[:, 3])))
            for each in timed
            if len(each)
        )

    @cached_property
    def _slices(self) -> dict[CaseName, dict[str, _Slices]]:
        found: dict[CaseName, dict[str, _Slices]] = {}
        if self._run.has_samples:
            samples = samples_of(self._run)
            total = samples["instructions" if self._run.is_counted else "ns"]
            cost = total.where(total > 0) / samples["calls"]
            values = np.column_stack([samples["process"], samples["round"], cost, total])
            indices: Any = samples.groupby([*CASE_COLUMNS, "group"], sort=False).indices
            for (*case, group), rows in indices.items():
                found.setdefault(CaseName(*case), {})[group] = values[rows]
        return found
