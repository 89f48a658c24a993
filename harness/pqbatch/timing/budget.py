"""Fits the rounds of a run into its time budget."""

import heapq
import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

SLICE_NS = 1_000_000
# A longer call loses next to nothing to cold caches, and would take as long again to warm up.
_LONGEST_WARMED_NS = 20_000_000
# A kernel of a few nanoseconds gets shorter slices, rather than spend the budget on checking it.
_MOST_OVERHEAD = 4
_PROCESS_START_S = 0.02
_SLICE_START_S = 1e-4  # shows only beside a single call

_Case = TypeVar("_Case", bound=Hashable)


class Effort(NamedTuple):
    processes: int
    rounds: int


# Rounds go first, since the processes are what the intervals rest on.
EFFORTS = (
    *(Effort(10, rounds) for rounds in (20, 16, 13, 10, 8, 6, 5, 4, 3, 2)),
    *(Effort(processes, 2) for processes in (8, 6, 5, 4, 3)),
)
# Enough calls for a 99th percentile.
PER_CALL_EFFORTS = (*(Effort(10, rounds) for rounds in (300, 200, 150, 100, 70, 50, 30)), *EFFORTS)


class Pace(NamedTuple):
    """Roughly what one call of a case takes."""

    timed_ns: float
    # With the poisoning and checking around it, which outweigh a very fast kernel.
    wall_ns: float

    @property
    def calls(self) -> int:
        return max(1, round(SLICE_NS / max(self.timed_ns, self.wall_ns / _MOST_OVERHEAD)))

    @property
    def warm_up_calls(self) -> int:
        return int(self.timed_ns < _LONGEST_WARMED_NS)

    @property
    def slice_s(self) -> float:
        return (self.calls + self.warm_up_calls) * self.wall_ns / 1e9


class SingleCallPace(Pace):
    @property
    def calls(self) -> int:
        return 1

    @property
    def slice_s(self) -> float:
        return super().slice_s + _SLICE_START_S


def round_seconds(group: Mapping[_Case, Pace]) -> float:
    return sum(pace.slice_s for pace in group.values())


def group_seconds(round_s: float, effort: Effort) -> float:
    return effort.processes * (_PROCESS_START_S + effort.rounds * round_s)


def cases_over_budget(
    groups: Mapping[str, Mapping[_Case, Pace]], budget_s: float, baselines: Collection[_Case] = ()
) -> tuple[list[_Case], int]:
    """Return the costliest cases that must go for the rest to fit, and a budget that fits all."""
    processes, rounds = EFFORTS[-1]
    costs: dict[_Case, float] = {}
    for group in groups.values():
        for case, pace in group.items():
            share_s = processes * (_PROCESS_START_S / len(group) + rounds * pace.slice_s)
            costs[case] = costs.get(case, 0) + share_s
    needed_s = remaining_s = sum(costs.values())
    dropped = []
    # A baseline goes last, unless it would not fit even alone.
    for case in sorted(costs, key=lambda c: (c in baselines and costs[c] < budget_s, -costs[c])):
        if remaining_s <= budget_s:
            break
        dropped.append(case)
        remaining_s -= costs[case]
    # With room for the next calibration to come out a little slower.
    return dropped, math.ceil(1.25 * needed_s)


def allot(
    groups: Mapping[str, Mapping[_Case, Pace]], budget_s: float, efforts: Sequence[Effort] = EFFORTS
) -> dict[str, Effort]:
    """Give each group the most effort that fits, cutting first where a case costs most."""
    round_s = {name: round_seconds(group) for name, group in groups.items()}
    steps = dict.fromkeys(groups, 0)

    def cost(name: str) -> float:
        return group_seconds(round_s[name], efforts[steps[name]])

    total_s = sum(map(cost, groups))
    costliest = [(-cost(name) / len(group), name) for name, group in groups.items() if group]
    heapq.heapify(costliest)
    while total_s > budget_s and costliest:
        _, name = heapq.heappop(costliest)
        total_s -= cost(name)
        steps[name] += 1
        total_s += cost(name)
        if steps[name] < len(efforts) - 1:
            heapq.heappush(costliest, (-cost(name) / len(groups[name]), name))
    return {name: efforts[step] for name, step in steps.items()}
