"""Fits the rounds of a run into its time budget."""

import heapq
import math
import statistics
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from pqbatch.results.statistics import FEWEST_PROCESSES, is_ample

SLICE_NS = 1_000_000
# Beside long calls a slice grows up to this, or a single item would stand against a whole batch.
_LONGEST_SLICE_NS = 10_000_000
# A longer call loses next to nothing to cold caches, and would take as long again to warm up.
LONGEST_WARMED_NS = 20_000_000
# A kernel of a few nanoseconds gets shorter slices, rather than spend the budget on checking it.
_MOST_OVERHEAD = 4
_WARM_UPS = 1.25  # on average; see Turn
_RUNNER_START_S = 0.02
_SLICE_START_S = 1e-4  # shows only beside a single call

PLANNED_PROCESSES, _FEWEST_FOR_A_COST = 10, 3
# Of the planned slices; the rest may be dropped, or turn out short.
_COUNTED_ON = 0.8
# Of what is left after the least for each group. The rest is for the widest intervals.
_PLANNED_SHARE = 0.6
ROUNDS = (20, 16, 13, 10, 8, 6, 5, 4, 3, 2, 1)
# Enough calls for a 99th percentile.
PER_CALL_ROUNDS = (300, 200, 150, 100, 70, 50, 30, *ROUNDS)
# A group needs no more once it has so many processes, and no ratio is less certain than this.
PRECISE_ENOUGH = ((PLANNED_PROCESSES, 0.01), (30, 0.025))

_Case = TypeVar("_Case", bound=Hashable)


class Effort(NamedTuple):
    processes: int
    rounds: int


@dataclass(frozen=True)
class Pace:
    """Roughly what one call of a case takes, and what its inputs do."""

    timed_ns: float
    # With the poisoning and checking around it, which outweigh a very fast kernel.
    wall_ns: float
    least_calls: int = 1  # that a coarse clock can time
    items: int = 1  # that it goes round in a process
    item_s: float = 0.0  # to make one
    # Of code that is faster on inputs that it has seen, and so gets none twice: the most calls in
    # a slice, and the time to make the inputs of one.
    unseen_calls: int = 0
    unseen_call_s: float = 0.0
    # In each process: what it shares with its rivals, such as a device's start, and its own.
    start_s: float = 0.0
    load_s: float = 0.0
    on_device: bool = False
    starts_slowly: bool = False  # its first call in a process must not be timed

    def calls(self, slice_ns: float) -> int:
        calls = round(slice_ns / max(self.timed_ns, self.wall_ns / _MOST_OVERHEAD))
        return max(self.least_calls, min(calls, self.unseen_calls or calls))

    @property
    def warm_up_calls(self) -> int:
        return int(self.timed_ns < LONGEST_WARMED_NS)


class Schedule(Generic[_Case]):
    """The slices of one group of rivals, and what they cost."""

    def __init__(self, paces: Mapping[_Case, Pace], per_call: bool = False) -> None:
        self.paces = paces
        # Inputs that must all be new are all in memory at once.
        has_room = not any(pace.unseen_calls for pace in paces.values())
        self._rounds = PER_CALL_ROUNDS if per_call and has_room else ROUNDS
        calls_ns = [pace.timed_ns for pace in paces.values()] or [0]
        beside_ns = max(statistics.median(calls_ns), statistics.fmean(calls_ns) / 4)
        slice_ns = 0 if per_call else min(max(beside_ns, SLICE_NS), _LONGEST_SLICE_NS)
        self.calls = {case: pace.calls(slice_ns) for case, pace in paces.items()}

    def first_processes(self, effort: Effort) -> int:
        """Return how many of its processes come before any group gets more."""
        counts = range(FEWEST_PROCESSES, effort.processes)
        return next((n for n in counts if self._is_ample(n, effort.rounds)), effort.processes)

    @cached_property
    def ample_efforts(self) -> list[Effort]:
        """From the most to the least that yields ratios. Rounds go first, since the intervals rest
        on processes."""
        rounds = [count for count in self._rounds if self._is_ample(PLANNED_PROCESSES, count)]
        fewer = (Effort(count, rounds[-1]) for count in range(PLANNED_PROCESSES - 1, 0, -1))
        return [
            *(Effort(PLANNED_PROCESSES, count) for count in rounds),
            *(effort for effort in fewer if self._is_ample(*effort)),
        ]

    @cached_property
    def efforts(self) -> list[Effort]:
        """Those, and then the ones that may yield only costs."""
        processes, rounds = self.ample_efforts[-1]
        counts = range(processes - 1, _FEWEST_FOR_A_COST - 1, -1)
        return [*self.ample_efforts, *(Effort(count, min(rounds, 2)) for count in counts)]

    def _is_ample(self, processes: int, rounds: int) -> bool:
        slices_ns = [calls * self.paces[case].timed_ns for case, calls in self.calls.items()]
        return is_ample(processes, _COUNTED_ON * processes * rounds, min(slices_ns, default=0))

    def slice_seconds(self, case: _Case) -> float:
        pace = self.paces[case]
        call_s = pace.wall_ns / 1e9 + pace.unseen_call_s
        return _SLICE_START_S + (self.calls[case] + _WARM_UPS * pace.warm_up_calls) * call_s

    def load_seconds(self, case: _Case) -> float:
        pace = self.paces[case]
        is_primed = pace.starts_slowly and not pace.warm_up_calls
        return pace.load_s + is_primed * (pace.wall_ns / 1e9 + pace.unseen_call_s)

    @cached_property
    def start_seconds(self) -> float:
        return _RUNNER_START_S + max((pace.start_s for pace in self.paces.values()), default=0)

    @cached_property
    def round_seconds(self) -> float:
        return sum(map(self.slice_seconds, self.calls))

    @cached_property
    def deal_seconds(self) -> float:
        return max((pace.items * pace.item_s for pace in self.paces.values()), default=0)

    def seconds(self, effort: Effort) -> float:
        """The inputs of the fewest processes are free, as the checks are."""
        dealing_s = max(0, effort.processes - FEWEST_PROCESSES) * self.deal_seconds
        ready_s = self.start_seconds + sum(map(self.load_seconds, self.calls))
        timing_s = effort.processes * (ready_s + effort.rounds * self.round_seconds)
        return dealing_s + timing_s if self.calls else 0


def needed_for_devices(groups: Collection[Schedule[_Case]]) -> int:
    """Return the least budget that gives ratios to every group with a case on a device."""
    chosen = (group for group in groups if any(pace.on_device for pace in group.paces.values()))
    return math.ceil(sum(group.seconds(group.ample_efforts[-1]) for group in chosen))


def cases_over_budget(
    groups: Collection[Schedule[_Case]], budget_s: float, baselines: Collection[_Case] = ()
) -> tuple[list[_Case], int]:
    """Return the cases that must go for the rest to fit, and a budget for all ratios."""
    costs: dict[_Case, float] = {}
    for group in groups:
        processes, rounds = group.efforts[-1]
        for case in group.calls:
            share_s = group.start_seconds / len(group.calls) + group.load_seconds(case)
            share_s += rounds * group.slice_seconds(case)
            costs[case] = costs.get(case, 0) + processes * share_s
    needed_s = sum(group.seconds(group.ample_efforts[-1]) for group in groups)
    dropped, room_s = [], budget_s
    # Baselines get their room first, and then the cheapest cases.
    for case in sorted(costs, key=lambda case: (case not in baselines, costs[case])):
        if costs[case] > room_s:
            dropped.append(case)
        else:
            room_s -= costs[case]
    # With room for the next calibration to come out a little slower.
    return dropped, math.ceil(1.25 * needed_s)


def allot(groups: Mapping[str, Schedule[_Case]], budget_s: float) -> dict[str, Effort]:
    """Plan the most effort that fits for each group, cutting first where a case costs most."""
    steps = dict.fromkeys(groups, 0)

    def cost(name: str) -> float:
        return groups[name].seconds(groups[name].efforts[steps[name]])

    def rank(name: str) -> tuple[float, str]:
        return -cost(name) / len(groups[name].calls), name

    def cut(limit_s: float, efforts_of: Callable[[Schedule[_Case]], list[Effort]]) -> None:
        total_s = sum(map(cost, groups))
        costliest = sorted(rank(name) for name, group in groups.items() if group.calls)
        while total_s > limit_s and costliest:
            _, name = heapq.heappop(costliest)
            if steps[name] < len(efforts_of(groups[name])) - 1:
                total_s -= cost(name)
                steps[name] += 1
                total_s += cost(name)
                heapq.heappush(costliest, rank(name))

    least_s = sum(group.seconds(group.ample_efforts[-1]) for group in groups.values())
    cut(least_s + _PLANNED_SHARE * (budget_s - least_s), lambda group: group.ample_efforts)
    cut(budget_s, lambda group: group.efforts)
    return {name: groups[name].efforts[step] for name, step in steps.items()}


class Standing(NamedTuple):
    """How far a group has come."""

    processes: int
    planned: int
    margin: float  # of its least certain ratio, as a fraction
    process_s: float  # what another process would take


def most_in_need(standings: Mapping[str, Standing], remaining_s: float) -> str | None:
    """Return the group that should get the next process, if one needs it and it fits.

    The plan comes first, since few processes may agree by luck. Then a second goes where it takes
    most off a squared margin, which falls in proportion to the time spent.
    """

    def need(name: str) -> tuple[int, float]:
        processes, planned, margin, process_s = standings[name]
        return max(0, planned - processes), margin**2 / (processes * process_s)

    waiting = [
        name
        for name, (processes, _, margin, process_s) in standings.items()
        if process_s <= remaining_s
        and not any(processes >= least and margin <= most for least, most in PRECISE_ENOUGH)
    ]
    return max(waiting, key=need, default=None)
