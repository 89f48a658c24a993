"""Times or counts each pair, with BASE and HEAD in runner processes of their own.

In one process the loader would give HEAD any library of BASE's that has the same soname, and BASE's
copy of every C++ inline variable, and the gate would compare BASE with itself.
"""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from pqbatch.base.cores import measuring_cpus, on_one_cpu
from pqbatch.base.progress import Stage, stage, task
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.gate import sequential
from pqbatch.gate.sequential import GateVerdict, Observation, Ratio
from pqbatch.gate.suite import BuildPair
from pqbatch.measure import counted_calls, counting, spoiling
from pqbatch.measure.bench import Bench, Sample
from pqbatch.measure.budget import Pace
from pqbatch.measure.calibration import Calibrator
from pqbatch.measure.counted_calls import Tallies, Tally
from pqbatch.measure.dealing import Dealer, Dealers
from pqbatch.measure.rounds import Course, CourseShape, Turn
from pqbatch.plugins.runner import Launch
from pqbatch.results import statistics

MOST_PROCESSES = 200
_BASE, _HEAD = _SIDES = (0, 1)
_MOST_ITEMS = 64
# A shared core soon changes pace, so a process is cut into many short rounds.
_FEWEST_ROUNDS, _ROUNDS = 3, 12
# The other side's turn costs a call some microseconds of cold caches.
_LONGEST_WARMED_NS = 500_000
# A side's calls in one process, at first: so many that most processes meet a call that is slow one
# time in 20, as far as the second figure allows; and for quick code, those of the third, in which
# the machine's own interrupts average out.
_CALLS, _MOST_SHARE_NS, _LEAST_SHARE_NS = 60, 60_000_000, 8_000_000
# The rounds of a case that stays open double after every so many processes, a few times.
_PROCESSES_PER_DOUBLING, _MOST_DOUBLINGS = 12, 3
# No case is closed on fewer calls of each side, unless they took this long.
_FEWEST_CALLS_IN_ALL, _LONGEST_IN_ALL_NS = 256, 2_000_000_000
# A slower case gets processes of its own, so that it cannot hold up the quick ones.
_SLOW_NS = 20_000_000

_Prepared = TypeVar("_Prepared")


class _CaseClosedError(Exception):
    """A case went wrong, and took its runner with it."""


class Measurer:
    def __init__(self, pairs: Sequence[BuildPair], launch: Launch, seed: int) -> None:
        self._pairs = [pair for pair in pairs if pair.outcome is None]
        self._launch = launch
        self._seed = seed
        self._random = random.Random(seed)
        self._dealers = Dealers(launch, seed)
        self._visits = 0
        self._paces: dict[BuildPair, Pace] = {}  # of the slower side

    def time(self, budget_s: float) -> None:
        """Add processes to the cases that are still open, until none is or the budget is spent."""
        with stage("calibrating", len(groups := self._grouped())) as progress:
            for group in groups:
                progress.begin(group[0].name.primitive)
                self._visit(group, self._launch, partial(_calibrators, budget_s), self._calibrate)
                self._rehearse_all(group)
        if pairs := [pair for pair in self._pairs if pair.outcome is None]:
            with task("timing") as progress:
                progress.begin(f"{len(pairs)} case{'s' * (len(pairs) > 1)}")
                self._time_until_settled(budget_s, progress)

    def _time_until_settled(self, budget_s: float, progress: Stage) -> None:
        groups = self._grouped()
        spent_s = [0.0] * len(groups)
        while sum(spent_s) < budget_s:
            waiting = {i: open_ for i, g in enumerate(groups) if (open_ := self._still_open(g))}
            if not waiting:
                break
            undecided = f"{sum(map(len, waiting.values()))} of {len(self._pairs)} cases undecided"
            progress.reach(sum(spent_s) / budget_s, undecided)
            index = min(waiting, key=spent_s.__getitem__)
            group, started = waiting[index], time.monotonic()
            self._random.shuffle(group)
            # Two CPUs of a shared machine seldom run at one pace.
            cpu = self._random.choice(measuring_cpus())
            with on_one_cpu(cpu) if group[0].pinned else nullcontext():
                self._visit(group, self._launch, list, self._time)
            spent_s[index] += time.monotonic() - started

    def count(
        self, counter: counting.Counter, is_costly: Callable[[BuildPair], bool], budget_s: float
    ) -> None:
        def openers(benches: list[Bench]) -> list[Tallies]:
            return [
                Tallies(bench, counter.launch.tool, budget_s / len(self._pairs))
                for bench in benches
            ]

        with stage("counting", len(groups := self._grouped()), "primitives") as progress:
            for group in groups:
                progress.begin(group[0].name.primitive)
                self._rehearse_all(group)
                still_open = [pair for pair in group if pair.outcome is None]
                self._visit(still_open, counter.launch, openers, partial(self._count, is_costly))

    def _grouped(self) -> list[list[BuildPair]]:
        groups: dict[object, list[BuildPair]] = {}
        for pair in self._pairs:
            is_slow = pair in self._paces and self._paces[pair].timed_ns > _SLOW_NS
            if pair.outcome is None:
                name = pair if is_slow else (pair.name.primitive, pair.pinned)
                groups.setdefault(name, []).append(pair)
        return list(groups.values())

    def _still_open(self, group: Sequence[BuildPair]) -> list[BuildPair]:
        return [pair for pair in group if pair.outcome is None and not _is_done(pair)]

    def _visit(
        self,
        group: Sequence[BuildPair],
        launch: Launch,
        prepare: Callable[[list[Bench]], _Prepared],
        work: Callable[[BuildPair, _Prepared], None],
    ) -> None:
        """Do the work for each pair in two fresh runners, which are replaced if one dies."""
        self._visits += 1
        remaining = list(group)
        while remaining:
            with self._dealers, ExitStack() as stack:
                prepared = prepare([stack.enter_context(Bench(launch, self._seed)) for _ in _SIDES])
                try:
                    while remaining:
                        work(remaining.pop(0), prepared)
                except _CaseClosedError:
                    continue

    def _dealer(self, pair: BuildPair, side: int) -> Dealer:
        # Where BASE judges both, it makes HEAD's inputs too, under its own names.
        shared = pair.references[_BASE] == pair.references[_HEAD]
        return self._dealers.of(pair.cases[_BASE if shared else side], pair.references[side])

    @contextmanager
    def _closing(self, pair: BuildPair, side: int) -> Iterator[None]:
        try:
            yield
        except (FaultError, UnavailableError) as trouble:
            pair.ratio = None
            if side == _BASE:
                pair.close(GateVerdict.NEW, f"in BASE, {trouble}")
            elif isinstance(trouble, UnavailableError):
                pair.lose(f"only BASE can be measured here: {trouble}")
            elif pair.references[_BASE] == pair.references[_HEAD]:
                pair.close(GateVerdict.WRONG, str(trouble).replace("the reference", "BASE", 1))
            else:
                pair.close(GateVerdict.WRONG, str(trouble))
            raise _CaseClosedError from None

    def _calibrate(self, pair: BuildPair, calibrators: list[Calibrator]) -> None:
        paces = []
        for side, case in enumerate(pair.cases):
            with self._closing(pair, side):
                paces.append(calibrators[side].calibrate({case: self._dealer(pair, side)})[case])
        self._paces[pair] = replace(
            max(paces, key=lambda pace: pace.timed_ns),
            least_calls=max(pace.least_calls for pace in paces),
            unseen_calls=max(pace.unseen_calls for pace in paces),
            starts_slowly=any(pace.starts_slowly for pace in paces),
        )
        if self._paces[pair].unseen_calls:
            pair.notes.append("it is faster on inputs that it has seen, and was given none twice")

    def _rehearse_all(self, group: Sequence[BuildPair]) -> None:
        open_ = (pair for pair in group if pair.outcome is None)
        needy = [p for p in open_ if spoiling.is_needed(p.cases[_HEAD], p.verdicts[_HEAD])]
        self._visit(needy, self._launch, list, self._rehearse)

    def _rehearse(self, pair: BuildPair, benches: list[Bench]) -> None:
        for side, case in enumerate(pair.cases):
            call_s = case.operation.expected_item_s * case.batch
            if pair in self._paces:
                call_s = self._paces[pair].wall_ns / 1e9
            with self._closing(pair, side):
                dealer, verdict = self._dealer(pair, side), pair.verdicts[side]
                spoiling.rehearse(benches[side], case, dealer, verdict, call_s, self._seed)

    def _time(self, pair: BuildPair, benches: list[Bench]) -> None:
        pace, number = self._paces[pair], self._pairs.index(pair)
        shape = _shape(pace, len(pair.observations))
        # A coin picks who starts, and then they take strict turns, so that each slice finds the
        # caches as the other side left them.
        courses = {}
        for side in self._random.sample(_SIDES, 2):
            with self._closing(pair, side):
                case, dealer = pair.cases[side], self._dealer(pair, side)
                courses[side] = Course(case, pace, dealer, shape, number, self._visits)
                if pace.unseen_calls:
                    benches[side].unload()
                benches[side].load({case: courses[side].workload})
        slice_s = (shape.calls + shape.warm_up_calls) * pace.wall_ns / 1e9
        for side, course in courses.items():
            with self._closing(pair, side):
                for call in course.first_call():
                    benches[side].round([call], slice_s)
        rounds: list[dict[int, Sample]] = [{} for _ in range(shape.rounds)]
        for samples in rounds:
            turn = Turn.draw(self._random)
            for side, course in courses.items():
                with self._closing(pair, side):
                    (samples[side],) = benches[side].round([course.next_slice(turn)], slice_s)
        resolved = [each for each in rounds if all(s.totals["ns"] for s in each.values())]
        clean = [each for each in resolved if not any(s.is_spoiled for s in each.values())]
        if kept := clean or resolved:
            base, head = (sum(each[side].totals["ns"] or 0 for each in kept) for side in _SIDES)
            pair.observations.append(Observation(base, head, len(kept) * shape.calls))
            pair.ratio = sequential.estimate(pair.observations, len(self._pairs))

    def _count(
        self, is_costly: Callable[[BuildPair], bool], pair: BuildPair, openers: list[Tallies]
    ) -> None:
        tallies: list[Tally] = []
        for side, case in enumerate(pair.cases):
            call_s, dealer = case.operation.expected_item_s * case.batch, self._dealer(pair, side)
            with self._closing(pair, side):
                tallies.append(openers[side].open(case, dealer, call_s, is_costly(pair)))
        if any(tally.recalls for tally in tallies):
            for tally in tallies:
                tally.avoid_repeats()
        suite_confidence, is_precise = 1 - 2 * sequential.RISK / len(self._pairs), False
        while any(tally.wants_more(is_precise) for tally in tallies):
            for side, tally in enumerate(tallies):
                with self._closing(pair, side):
                    tally.double()
            base, head = (np.array(tally.counts, float) for tally in tallies)
            ratio = statistics.ratio(head, base, sequential.CONFIDENCE)
            pair.ratio = Ratio(
                *ratio, *statistics.ratio(head, base, suite_confidence)[1:], ratio.value
            )
            is_precise = ratio.margin <= counted_calls.PRECISE_ENOUGH
        pair.observations.append(Observation(base.sum(), head.sum(), len(base)))


def _calibrators(budget_s: float, benches: list[Bench]) -> list[Calibrator]:
    return [Calibrator(bench, _MOST_ITEMS, budget_s) for bench in benches]


def _shape(pace: Pace, processes_done: int) -> CourseShape:
    share_ns = min(max(_LEAST_SHARE_NS, _CALLS * pace.timed_ns), _MOST_SHARE_NS)
    calls = pace.calls(share_ns / _ROUNDS)
    fewest = 1 if pace.timed_ns > _SLOW_NS else _FEWEST_ROUNDS
    rounds = max(fewest, min(round(share_ns / (calls * pace.timed_ns)), 2 * _ROUNDS))
    doublings = min(processes_done // _PROCESSES_PER_DOUBLING, _MOST_DOUBLINGS)
    return CourseShape(rounds << doublings, calls, int(pace.timed_ns < _LONGEST_WARMED_NS))


def _is_done(pair: BuildPair) -> bool:
    seen = pair.observations
    calls, ns = sum(each.calls for each in seen), sum(each.base for each in seen)
    is_ample = calls >= _FEWEST_CALLS_IN_ALL or ns >= _LONGEST_IN_ALL_NS
    is_settled = pair.ratio is not None and sequential.is_settled(pair.ratio, pair.allowance)
    return len(seen) >= MOST_PROCESSES or (is_ample and is_settled)
