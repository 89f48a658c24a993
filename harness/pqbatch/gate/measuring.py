"""Times or counts each pair, with BASE and HEAD in runner processes of their own.

In one process the loader would give HEAD any library of BASE's that has the same soname, and BASE's
copy of every C++ inline variable, and the gate would compare BASE with itself.
"""

import os
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from pqbatch.errors import FaultError, UnavailableError
from pqbatch.gate import sequential
from pqbatch.gate.sequential import Outcome, Ratio
from pqbatch.gate.suite import Pair
from pqbatch.progress import say, stage
from pqbatch.runner import Launch, Tool
from pqbatch.timing import counting
from pqbatch.timing.bench import Bench, Slice
from pqbatch.timing.budget import SLICE_NS, Pace
from pqbatch.timing.calibration import calibrate
from pqbatch.timing.case import Case
from pqbatch.timing.workload import Workload, Workloads

MOST_PROCESSES = 200
_BASE, _HEAD = _SIDES = (0, 1)
_MOST_ITEMS = 64
# A shared core changes pace within a millisecond, so close neighbours agree better than long ones.
_SLICE_NS = 50_000
# The other side's turn costs a call some microseconds of cold caches.
_LONGEST_WARMED_NS = 500_000
# A case's share of a process at first, and the rounds that it may be cut into.
_SHARE_NS, _FEWEST_ROUNDS, _MOST_ROUNDS = 6_000_000, 3, 9
# The rounds of a case that stays open double after every so many processes, a few times.
_PROCESSES_PER_DOUBLING, _MOST_DOUBLINGS = 14, 3
# A slower case gets one round, in processes of its own, so that it cannot hold up the quick ones.
_SLOW_NS = 20_000_000
_HARDWARE_REPEATS = 5


class _CaseClosedError(Exception):
    """A case went wrong, and took its runner with it."""


class Measurer:
    def __init__(self, pairs: Sequence[Pair], launch: Launch, seed: int) -> None:
        self._pairs = [pair for pair in pairs if pair.outcome is None]
        self._launch = launch
        self._seed = seed
        self._random = random.Random(seed)
        self._maker = Workloads(launch, seed, _MOST_ITEMS)
        self._workloads: dict[tuple[Pair, int], Workload] = {}
        self._paces: dict[Pair, Pace] = {}  # of the slower side

    def time(self, budget_s: float) -> None:
        """Add processes to the cases that are still open, until none is or the budget is spent."""
        self._make_workloads(lambda _: 0)
        with stage("calibrating", len(groups := self._grouped())) as progress:
            for group in groups:
                progress.begin(group[0].key.primitive)
                self._visit(group, self._launch, self._calibrate)
        groups = self._grouped()
        spent_s = [0.0] * len(groups)
        reported = 0
        while sum(spent_s) < budget_s:
            waiting = {i: open_ for i, g in enumerate(groups) if (open_ := self._still_open(g))}
            if not waiting:
                break
            if sum(spent_s) >= 10 * reported:
                reported += 1
                say(f"timing: {sum(map(len, waiting.values()))} of {len(self._pairs)} cases open")
            index = min(waiting, key=spent_s.__getitem__)
            group, started = waiting[index], time.monotonic()
            self._random.shuffle(group)
            with self._on_one_cpu(group[0].pinned):
                self._visit(group, self._launch, self._time)
            spent_s[index] += time.monotonic() - started

    def count(self, counter: counting.Counter, items_of: Callable[[Pair], int]) -> None:
        self._make_workloads(items_of)
        with stage("counting", len(groups := self._grouped())) as progress:
            for group in groups:
                progress.begin(group[0].key.primitive)
                self._visit(group, counter.launch, partial(self._count, counter.launch.tool))

    def _grouped(self) -> list[list[Pair]]:
        groups: dict[object, list[Pair]] = {}
        for pair in self._pairs:
            is_slow = pair in self._paces and self._paces[pair].timed_ns > _SLOW_NS
            if pair.outcome is None:
                name = pair if is_slow else (pair.key.primitive, pair.pinned)
                groups.setdefault(name, []).append(pair)
        return list(groups.values())

    def _still_open(self, group: Sequence[Pair]) -> list[Pair]:
        return [
            pair
            for pair in group
            if pair.outcome is None
            and len(pair.ratios) < MOST_PROCESSES
            and not (pair.ratio and sequential.is_settled(pair.ratio, pair.allowance))
        ]

    def _make_workloads(self, items_of: Callable[[Pair], int]) -> None:
        for pair in self._pairs:
            old, new = pair.cases
            # Where BASE judges both, it makes HEAD's inputs too, under its own names.
            shared = pair.references[_BASE] == pair.references[_HEAD]
            try:
                for side, case in enumerate([old, old if shared else new]):
                    with self._closing(pair, side):
                        made = self._maker.get(case, pair.references[side], items_of(pair))
                        self._workloads[pair, side] = made
            except _CaseClosedError:
                continue

    def _visit(
        self, group: Sequence[Pair], launch: Launch, work: Callable[[Pair, list[Bench]], None]
    ) -> None:
        """Do the work for each pair in two fresh runners, which are replaced if one dies."""
        remaining = list(group)
        while remaining:
            with ExitStack() as stack:
                benches = [stack.enter_context(self._bench(group, s, launch)) for s in _SIDES]
                for bench in benches if launch.tool else ():
                    bench.start_counter()
                try:
                    while remaining:
                        work(remaining.pop(0), benches)
                except _CaseClosedError:
                    continue

    def _bench(self, group: Sequence[Pair], side: int, launch: Launch) -> Bench:
        # Without the batch size, since calibration tries smaller ones.
        def series(case: Case) -> Case:
            return replace(case, batch=1)

        workloads = {series(pair.cases[side]): self._workloads[pair, side] for pair in group}
        return Bench(launch, self._seed, lambda case: workloads[series(case)])

    @contextmanager
    def _on_one_cpu(self, pinned: bool) -> Iterator[None]:
        """Runners inherit this. Two CPUs of a shared machine seldom run at one pace."""
        allowed = os.sched_getaffinity(0)
        if pinned:
            os.sched_setaffinity(0, {self._random.choice(sorted(allowed))})
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)

    @contextmanager
    def _closing(self, pair: Pair, side: int) -> Iterator[None]:
        try:
            yield
        except (FaultError, UnavailableError) as trouble:
            pair.ratio = None
            if side == _BASE:
                pair.close(Outcome.NEW, f"in BASE, {trouble}")
            elif isinstance(trouble, UnavailableError):
                pair.lose(f"only BASE can be measured here: {trouble}")
            elif pair.references[_BASE] == pair.references[_HEAD]:
                pair.close(Outcome.WRONG, str(trouble).replace("the reference", "BASE", 1))
            else:
                pair.close(Outcome.WRONG, str(trouble))
            raise _CaseClosedError from None

    def _calibrate(self, pair: Pair, benches: list[Bench]) -> None:
        paces = []
        for side, case in enumerate(pair.cases):
            with self._closing(pair, side):
                paces.append(calibrate(benches[side], [case])[case])
        self._paces[pair] = max(paces)

    def _time(self, pair: Pair, benches: list[Bench]) -> None:
        pace = self._paces[pair]
        calls = max(1, pace.calls * _SLICE_NS // SLICE_NS)
        warm_up_calls = int(pace.timed_ns < _LONGEST_WARMED_NS)
        slice_ns = (calls + warm_up_calls) * pace.wall_ns
        rounds = min(max(round(_SHARE_NS / (2 * slice_ns)), _FEWEST_ROUNDS), _MOST_ROUNDS)
        rounds <<= min(len(pair.ratios) // _PROCESSES_PER_DOUBLING, _MOST_DOUBLINGS)
        # A coin picks who starts, and then they take strict turns, so that each slice finds the
        # caches as the other side left them.
        order = self._random.sample(_SIDES, 2)
        for side in order:
            with self._closing(pair, side):
                benches[side].load([pair.cases[side]])
        costs: tuple[list[float], list[float]] = ([], [])
        for _ in range(1 if pace.timed_ns > _SLOW_NS else rounds):
            position = self._random.getrandbits(32)
            for side in order:
                timed = Slice(pair.cases[side], calls, warm_up_calls)
                with self._closing(pair, side):
                    (sample,) = benches[side].round([timed], position, slice_ns / 1e9)
                costs[side].append((sample.totals["ns"] or 1) / sample.calls / pair.key.batch)
        pair.costs.append((statistics.median(costs[_BASE]), statistics.median(costs[_HEAD])))
        pair.ratios.append(statistics.median(new / old for old, new in zip(*costs, strict=True)))
        pair.ratio = sequential.estimate(pair.ratios, len(self._pairs))

    def _count(self, tool: Tool | None, pair: Pair, benches: list[Bench]) -> None:
        # An interrupt can only add to the hardware's count, so the least of a few is the true one.
        repeats = _HARDWARE_REPEATS if tool is Tool.HARDWARE else 1
        totals = []
        for side, case in enumerate(pair.cases):
            call_s = case.operation.expected_item_s * case.batch
            with self._closing(pair, side):
                benches[side].load([case])
                runs = [
                    benches[side].count(case, counting.POSITIONS, call_s) for _ in range(repeats)
                ]
            totals.append(sum(map(min, zip(*runs, strict=True))))
        old, new = (total / len(counting.POSITIONS) / pair.key.batch for total in totals)
        pair.costs.append((old, new))
        pair.ratios.append(ratio := totals[_HEAD] / totals[_BASE])
        pair.ratio = Ratio(ratio, ratio, ratio)
