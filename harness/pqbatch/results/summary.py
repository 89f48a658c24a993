"""The figures of summary.csv, from the samples of one group."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from pqbatch.plugins.case_name import CaseName
from pqbatch.results import statistics
from pqbatch.results.columns import INSTRUCTIONS, MEASURES, TOTALS
from pqbatch.results.statistics import Estimate, Rounds

Row = dict[str, Any]


class GroupSamples:
    measure, noun = "ns", "time"

    def __init__(self, samples: Sequence[Mapping[str, Any]] = ()) -> None:
        self._shape = (len(TOTALS), 0, 0)
        # For each case, the cost of one item by measure, process and round.
        self._per_item: dict[CaseName, Rounds] = {}
        self._slice_items: dict[CaseName, int] = {}
        self.add(samples)

    def add(self, samples: Sequence[Mapping[str, Any]]) -> None:
        _, processes, rounds = self._shape
        more_processes = max((row["process"] + 1 - processes for row in samples), default=0)
        more_rounds = max((row["round"] + 1 - rounds for row in samples), default=0)
        room = [(0, 0), (0, max(0, more_processes)), (0, max(0, more_rounds))]
        self._shape = (len(TOTALS), processes + room[1][1], rounds + room[2][1])
        for key, costs in self._per_item.items():
            self._per_item[key] = np.pad(costs, room, constant_values=np.nan)
        for row in samples:
            key = CaseName.of(row)
            if key not in self._per_item:
                self._per_item[key] = np.full(self._shape, np.nan)
                self._slice_items[key] = row["calls"] * row["batch"]
            totals = np.array([row[name] for name in TOTALS], dtype=float)
            self._per_item[key][:, row["process"], row["round"]] = totals / (
                row["calls"] * row["batch"]
            )

    def has(self, case: CaseName) -> bool:
        return case in self._per_item and not math.isnan(self.cost(case).value)

    def is_ample(self, case: CaseName) -> bool:
        is_timed = self._slices(case) > 0
        slice_ns = self.cost(case).value * self._slice_items[case]
        return statistics.is_ample(is_timed.any(axis=1).sum(), is_timed.sum(), slice_ns)

    def cost(self, case: CaseName) -> Estimate:
        return self._mean(self._slices(case))

    def fastest(self, cases: Iterable[CaseName]) -> CaseName:
        """Judge by the rounds that each shares with the first, as a speedup over that does."""
        first, *others = cases
        return min(
            [first, *others], key=lambda c: self._ratio(self._slices(c), self._slices(first))[0]
        )

    def speedup(self, case: CaseName, baseline: CaseName) -> Estimate:
        if case != baseline and not (self.is_ample(case) and self.is_ample(baseline)):
            return statistics.NOTHING
        return self._ratio(self._slices(baseline), self._slices(case))

    def costs(self, case: CaseName) -> Row:
        ns, timed = self.cost(case), self._slices(case)
        elapsed = np.nan_to_num(timed) + np.nan_to_num(self._slices(case, "lost_ns"))
        return {
            **{f"{name}_per_item": self._mean(self._slices(case, name)).value for name in MEASURES},
            **estimate_columns("ns_per_item", ns),
            "batch_latency_ns": ns.value * case.batch,
            "items_per_s": 1e9 / ns.value,
            "processes": self._shape[1],
            "rounds": self._shape[2],
            "mean_ns_per_item": float(elapsed[elapsed > 0].mean()),
            "noise": statistics.noise(timed),
        }

    def against_sum(self, name: str, case: CaseName, terms: Mapping[CaseName, float]) -> Row:
        """Compare a case with so many items of each of `terms`."""
        total = np.sum([items * self._slices(term) for term, items in terms.items()], axis=0)
        return {
            f"{name}_{self.measure}_per_item": self._mean(total).value,
            **estimate_columns(f"over_{name}", self._ratio(self._slices(case), total)),
        }

    def dropped_slices(self, case: CaseName) -> tuple[int, int]:
        """Return how many were interrupted, and in how many the clock did not advance."""
        is_empty, is_lost = np.isnan(self._slices(case)), self._slices(case, "lost_ns") > 0
        return int((is_empty & is_lost).sum()), int((is_empty & ~is_lost).sum())

    def _mean(self, slices: Rounds) -> Estimate:
        return statistics.mean(statistics.process_means(slices))

    def _ratio(self, above: Rounds, below: Rounds) -> Estimate:
        return statistics.paired_ratio(above, below)

    def _slices(self, case: CaseName, total: str = "") -> Rounds:
        slices: Rounds = self._per_item[case][TOTALS.index(total or self.measure)]
        return slices


class GroupCounts(GroupSamples):
    """Each call is a unit of its own, and a case has as many as its spread called for."""

    measure, noun = "instructions", "count"

    def costs(self, case: CaseName) -> Row:
        calls = int(np.count_nonzero(self._slices(case) > 0))
        effort = {"processes": self._shape[1], "rounds": calls // self._shape[1]}
        return estimate_columns("instructions_per_item", self.cost(case)) | effort

    def is_ample(self, case: CaseName) -> bool:
        return True

    def dropped_slices(self, case: CaseName) -> tuple[int, int]:
        return 0, 0

    def _mean(self, slices: Rounds) -> Estimate:
        return statistics.mean(slices.ravel())

    def _ratio(self, above: Rounds, below: Rounds) -> Estimate:
        return statistics.ratio(above.ravel(), below.ravel())


def estimate_columns(name: str, estimate: Estimate) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def estimate_of(row: Mapping[str, Any], name: str) -> Estimate:
    return Estimate(row[name], *(row.get(name + end, math.nan) for end in ("_low", "_high")))


def units_of(row: Mapping[str, Any]) -> float:
    """Return the number of independent observations behind a row's intervals."""
    return float(row["processes"] * (row["rounds"] if row["metric"] == INSTRUCTIONS else 1))
