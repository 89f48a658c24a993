"""The rounds of one process: every rival once per round, in seeded and changing order."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pqbatch.measure import stalls
from pqbatch.measure.bench import Bench, Calls, Sample, Slice
from pqbatch.measure.budget import Pace, Schedule
from pqbatch.measure.dealing import Dealer, private_decks
from pqbatch.measure.recall import UnseenInputs
from pqbatch.plugins.case import Case


class Turn(NamedTuple):
    """What the rivals of one round have in common."""

    position: int
    warm_up_position: int
    # Now and then, or code that is slow in every so many calls could keep step with the untimed.
    warms_up_twice: bool

    @staticmethod
    def draw(chance: random.Random) -> "Turn":
        return Turn(chance.getrandbits(32), chance.getrandbits(32), chance.random() < 1 / 4)


class CourseShape(NamedTuple):
    rounds: int
    calls: int  # in a slice
    warm_up_calls: int


class Course:
    """The slices of one case in one process, and their inputs."""

    def __init__(
        self, case: Case, pace: Pace, dealer: Dealer, shape: CourseShape, number: int, process: int
    ) -> None:
        """No other case of the process may have this `number`."""
        self.case, self.shape = case, shape
        # Warm-ups take a slow first call with them.
        self._first_calls = int(pace.starts_slowly and not shape.warm_up_calls)
        self._unseen = None
        if pace.unseen_calls:
            calls = shape.rounds * (shape.calls + 2 * shape.warm_up_calls) + self._first_calls
            first_deck = private_decks(number, process * calls, 1).start
            self._unseen = UnseenInputs(case, dealer, first_deck, calls)
            self.workload = self._unseen.workload
        else:
            self.workload = dealer.for_process(case.operation, process, pace.items)

    def first_call(self) -> list[Slice]:
        """Return the call that is to be made before any is timed, if one is."""
        if not self._first_calls:
            return []
        return [Slice(self.case, self._unseen.take(1) if self._unseen else Calls(0, 1))]

    def next_slice(self, turn: Turn) -> Slice:
        calls, warm_up_calls = self.shape.calls, self.shape.warm_up_calls << turn.warms_up_twice
        if self._unseen:
            return Slice(self.case, self._unseen.take(calls), self._unseen.take(warm_up_calls))
        warm_up = Calls(turn.warm_up_position, warm_up_calls)
        return Slice(self.case, Calls(turn.position, calls), warm_up)


def deal_process(
    schedule: Schedule[Case], dealers: Mapping[Case, Dealer], rounds: int, process: int
) -> list[Course]:
    courses = []
    for number, (case, pace) in enumerate(schedule.paces.items()):
        shape = CourseShape(rounds, schedule.calls[case], pace.warm_up_calls)
        courses.append(Course(case, pace, dealers[case], shape, number, process))
    return courses


def time_process(
    bench: Bench, courses: Sequence[Course], rounds: int, round_s: float, seed: str
) -> list[dict[str, Any]]:
    """Return a row for each slice, with all columns of samples.csv but group and process."""
    shuffler = random.Random(seed)
    # Loading order decides where each plug-in lies in memory, so it changes too.
    order = shuffler.sample(list(courses), len(courses))
    bench.load({course.case: course.workload for course in order})
    if first_calls := [call for course in order for call in course.first_call()]:
        bench.round(first_calls, round_s)
    taken: list[tuple[Course, int, int, Sample]] = []
    for round_index in range(rounds):
        shuffler.shuffle(order)
        turn = Turn.draw(shuffler)
        samples = bench.round([course.next_slice(turn) for course in order], round_s)
        taken += [(order[i], round_index, i, sample) for i, sample in enumerate(samples)]

    # Long calls on several threads are never left alone, and then all their slices count.
    has_clean = {course.case for course, _, _, sample in taken if not sample.is_spoiled}
    rows = []
    for course, round_index, place, sample in taken:
        row = course.case.name._asdict()
        row |= {"round": round_index, "order": place, "calls": course.shape.calls}
        rows.append({**row, **sample.totals, "lost_ns": sample.lost_ns})
        if sample.is_spoiled and course.case in has_clean:
            stalls.drop(rows[-1])
    return rows
