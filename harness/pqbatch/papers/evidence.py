"""A stored run as a source of paired ratios."""

import itertools
from collections.abc import Sequence
from typing import Any

from pqbatch.plugins.case_name import CaseName
from pqbatch.results import stand_ins
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import Run
from pqbatch.results.statistics import Rounds


class Evidence:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._pairs = Pairs(run)
        self.name, self.machine, self.is_counted = run.name, run.machine, run.is_counted
        parts = [self.machine.get("cpu", "an unknown machine"), *self.machine.get("gpu", [])]
        device = ", ".join(map(str, parts))
        self.device = stand_ins.marked(device) if run.is_rehearsal else device
        self._defaults: dict[str, dict[str, str]] = {
            owner: knobs
            for plugin in run.environment.get("plugins", {}).values()
            for owner, knobs in plugin.get("knob_defaults", {}).items()
        }
        self._rows: dict[CaseName, list[dict[Any, Any]]] = {}
        for row in run.summary.to_dict("records"):
            self._rows.setdefault(self._plain(CaseName.of(row)), []).append(row)

    def row(self, case: CaseName) -> dict[Any, Any] | None:
        """Return the case's row of the summary, however its default knobs were spelled."""
        return next(iter(self._rows.get(self._plain(case), [])), None)

    def paired(self, cases: Sequence[CaseName]) -> list[Rounds] | None:
        """Return each case's cost of a call by process and round, if they were timed together."""
        spellings = (
            [
                CaseName.of(row)
                for row in self._rows.get(self._plain(case), [])
                if row["status"] == "ok"
            ]
            for case in cases
        )
        return next(filter(None, map(self._pairs.rounds, itertools.product(*spellings))), None)

    def is_ample(self, case: CaseName) -> bool:
        rows = self._rows.get(self._plain(case), [])
        return any(self._pairs.is_ample(CaseName.of(row)) for row in rows)

    def _plain(self, case: CaseName) -> CaseName:
        defaults = self._defaults.get(case.owner, {})
        turned = sorted(f"{k}={v}" for k, v in case.settings.items() if defaults.get(k) != v)
        return case._replace(knobs=" ".join(turned))
