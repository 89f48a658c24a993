"""A stored run as a source of paired ratios."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pqbatch.papers.paper import CaseName
from pqbatch.results.columns import CASE_COLUMNS, SAMPLES_FILE
from pqbatch.results.reading import Run, samples_of
from pqbatch.results.statistics import Rounds

_Slices = Rounds  # a row for each: its process, its round, and the cost of a call


class Evidence:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.name, self.machine, self.is_counted = run.name, run.machine, run.is_counted
        parts = [self.machine.get("cpu", "an unknown machine"), *self.machine.get("gpu", [])]
        self.device = ", ".join(map(str, parts))
        self._defaults: dict[str, dict[str, str]] = {
            owner: knobs
            for plugin in run.environment.get("plugins", {}).values()
            for owner, knobs in plugin.get("knob_defaults", {}).items()
        }
        self._rows: dict[CaseName, list[dict[Any, Any]]] = {}
        for row in run.summary.to_dict("records"):
            self._rows.setdefault(self._plain(_name_of(row)), []).append(row)

    def row(self, case: CaseName) -> dict[Any, Any] | None:
        """Return the case's row of the summary, however its default knobs were spelled."""
        return next(iter(self._rows.get(self._plain(case), [])), None)

    def paired(self, cases: Sequence[CaseName]) -> list[Rounds] | None:
        """Return each case's cost of a call by process and round, if they were timed together."""
        choices = [self._groups(case) for case in cases]
        for group in choices[0]:
            if all(group in each for each in choices):
                costs = [_costs(each[group]) for each in choices]
                if turns := sorted(set(costs[0]).intersection(*costs[1:])):
                    processes, rounds = (
                        np.unique(axis, return_inverse=True)[1] for axis in zip(*turns, strict=True)
                    )
                    grid = np.full((len(cases), processes.max() + 1, rounds.max() + 1), np.nan)
                    grid[:, processes, rounds] = [[each[turn] for turn in turns] for each in costs]
                    return list(grid)
        return None

    def _groups(self, case: CaseName) -> dict[str, _Slices]:
        rows = (row for row in self._rows.get(self._plain(case), []) if row["status"] == "ok")
        return {
            group: slices
            for row in rows
            for group, slices in self._slices.get(_name_of(row), {}).items()
        }

    def _plain(self, case: CaseName) -> CaseName:
        defaults = self._defaults.get(case.owner, {})
        turned = sorted(f"{k}={v}" for k, v in case.settings.items() if defaults.get(k) != v)
        return case._replace(knobs=" ".join(turned))

    @cached_property
    def _slices(self) -> dict[CaseName, dict[str, _Slices]]:
        found: dict[CaseName, dict[str, _Slices]] = {}
        if (self.run.folder / SAMPLES_FILE).exists():
            samples = samples_of(self.run)
            cost = samples["instructions" if self.is_counted else "ns"] / samples["calls"]
            values = np.column_stack([samples["process"], samples["round"], cost])
            indices: Any = samples.groupby([*CASE_COLUMNS, "group"]).indices
            for (*case, group), rows in indices.items():
                found.setdefault(CaseName(*case), {})[group] = values[rows]
        return found


def _costs(slices: _Slices) -> dict[tuple[float, float], float]:
    return {(process, turn): cost for process, turn, cost in slices.tolist() if cost > 0}


def _name_of(row: dict[Any, Any]) -> CaseName:
    return CaseName(*(row[name] for name in CASE_COLUMNS))
