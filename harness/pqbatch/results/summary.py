"""The figures of summary.csv, from the samples of one group."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pqbatch.results import statistics
from pqbatch.results.columns import CASE_COLUMNS, MEASURES

CaseKey = tuple[Any, ...]
Row = dict[str, Any]


class GroupSamples:
    measure, noun = "ns", "time"

    def __init__(self, samples: Sequence[Mapping[str, Any]]) -> None:
        self._processes = 1 + max((row["process"] for row in samples), default=0)
        self._rounds = 1 + max((row["round"] for row in samples), default=0)
        shape = (len(MEASURES), self._processes, self._rounds)
        # For each case, the cost of one item by measure, process and round.
        self._per_item: dict[CaseKey, statistics.Rounds] = {}
        for row in samples:
            key = tuple(row[name] for name in CASE_COLUMNS)
            if key not in self._per_item:
                self._per_item[key] = np.full(shape, np.nan)
            totals = np.array([row[name] for name in MEASURES], dtype=float)
            self._per_item[key][:, row["process"], row["round"]] = totals / (
                row["calls"] * row["batch"]
            )

    def has(self, case: CaseKey) -> bool:
        return case in self._per_item and not math.isnan(statistics.typical(self._cost(case)).value)

    def costs(self, case: CaseKey) -> Row:
        batch = case[CASE_COLUMNS.index("batch")]
        estimates = dict(zip(MEASURES, map(statistics.typical, self._per_item[case]), strict=True))
        ns = estimates["ns"]
        return {
            **{f"{name}_per_item": estimate.value for name, estimate in estimates.items()},
            "ns_per_item_low": ns.low,
            "ns_per_item_high": ns.high,
            "batch_latency_ns": ns.value * batch,
            "items_per_s": 1e9 / ns.value,
            "processes": self._processes,
            "rounds": self._rounds,
            "mean_ns_per_item": float(np.nanmean(self._cost(case))),
            "noise": statistics.noise(self._cost(case)),
        }

    def ratio(self, column: str, case: CaseKey, baseline: CaseKey) -> Row:
        return estimate_columns(column, statistics.speedup(self._cost(baseline), self._cost(case)))

    def against_sum(self, name: str, case: CaseKey, terms: Mapping[CaseKey, float]) -> Row:
        """Compare a case, round by round, with so many items of each of `terms`."""
        sum_ns = self._sum(terms)
        return {
            f"{name}_ns_per_item": statistics.typical(sum_ns).value,
            **estimate_columns(f"over_{name}", statistics.typical(self._cost(case) / sum_ns)),
        }

    def rejected_slices(self, case: CaseKey) -> int:
        return int(np.isnan(self._cost(case)).sum())

    def _sum(self, terms: Mapping[CaseKey, float]) -> statistics.Rounds:
        parts = [items * self._cost(term) for term, items in terms.items()]
        total: statistics.Rounds = np.sum(parts, axis=0)
        return total

    def _cost(self, case: CaseKey) -> statistics.Rounds:
        cost: statistics.Rounds = self._per_item[case][MEASURES.index(self.measure)]
        return cost


class GroupCounts(GroupSamples):
    """A figure of counts is a plain mean, and its ends are the range over inputs."""

    measure, noun = "instructions", "count"

    def has(self, case: CaseKey) -> bool:
        return case in self._per_item

    def costs(self, case: CaseKey) -> Row:
        mean = statistics.exact_ratio(self._cost(case), np.ones_like(self._cost(case)))
        effort = {"processes": self._processes, "rounds": self._rounds}
        return estimate_columns("instructions_per_item", mean) | effort

    def ratio(self, column: str, case: CaseKey, baseline: CaseKey) -> Row:
        return estimate_columns(
            column, statistics.exact_ratio(self._cost(baseline), self._cost(case))
        )

    def against_sum(self, name: str, case: CaseKey, terms: Mapping[CaseKey, float]) -> Row:
        total = self._sum(terms)
        return {
            f"{name}_instructions_per_item": float(total.mean()),
            **estimate_columns(f"over_{name}", statistics.exact_ratio(self._cost(case), total)),
        }


def estimate_columns(name: str, estimate: statistics.Estimate) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def estimate_of(row: Row, name: str) -> statistics.Estimate:
    return statistics.Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])
