"""The calls whose instructions are counted. Each has inputs of its own, so calls are independent.

Nothing here depends on a clock, so that one command and seed give the same counts on any day.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pqbatch.measure.bench import Bench
from pqbatch.measure.dealing import Dealer, private_decks
from pqbatch.plugins.case import Case
from pqbatch.plugins.runner import Tool
from pqbatch.results import statistics
from pqbatch.results.columns import MEASURES

_FEWEST_CALLS = 4
# Code that looks steady gets so many calls, or instructions; where calls are short, that finds one
# slow input in 20.
_USUAL_CALLS, _USUAL_INSTRUCTIONS = 64, 50_000_000
# Other code gets up to so many calls, or the instructions that its share of the budget stands for.
_MOST_CALLS, _INSTRUCTIONS_A_SECOND = 2048, 50_000_000
PRECISE_ENOUGH = 0.005
_MOST_ITEMS = 256
_LEAST_RECALL = 1.01
# An interrupt can only add to the hardware's count, so the least of a few is the true one.
_HARDWARE_REPEATS = 5


@dataclass
class Tally:
    """The counts of one case so far."""

    bench: Bench
    case: Case
    dealer: Dealer
    call_s: float  # roughly
    items: int  # in a call's deck
    repeats: int
    most_instructions: float
    number: int  # among the cases of its runner
    recalls: bool = False  # it is cheaper on inputs that it has seen
    counts: list[int] = field(default_factory=list)

    def count(self, decks: Sequence[int], order: Sequence[int]) -> list[int]:
        self.bench.unload()
        self.bench.load({self.case: self.dealer.deal(self.case.operation, decks, self.items)})
        return self.bench.count(self.case, order, self.call_s)

    def avoid_repeats(self) -> None:
        self.recalls, self.items, self.repeats = True, self.case.batch, 1

    def double(self) -> None:
        first, calls = len(self.counts), max(len(self.counts), _FEWEST_CALLS)
        decks = range(first, first + calls)
        decks = private_decks(self.number, first + 1, calls) if self.recalls else decks
        # An uncounted call takes what is done only once, such as filling a table.
        warm_up = decks[0] - self.recalls
        order = [0, *list(range(1, calls + 1)) * self.repeats]
        counts = self.count([warm_up, *decks], order)[1:]
        self.counts += np.reshape(counts, (self.repeats, calls)).min(axis=0).tolist()

    def wants_more(self, is_precise: bool) -> bool:
        calls, instructions = len(self.counts), sum(self.counts)
        if calls < _USUAL_CALLS and instructions < _USUAL_INSTRUCTIONS:
            return True
        return not is_precise and calls < _MOST_CALLS and instructions < self.most_instructions


class Tallies:
    """Opens the cases of one runner."""

    def __init__(self, bench: Bench, tool: Tool | None, case_budget_s: float) -> None:
        bench.start_counter()  # first, so that it follows any thread that a plug-in starts
        self._bench = bench
        self._repeats = _HARDWARE_REPEATS if tool is Tool.HARDWARE else 1
        self._most = case_budget_s * _INSTRUCTIONS_A_SECOND
        self._opened = 0
        self._recalls: dict[object, bool] = {}

    def open(self, case: Case, dealer: Dealer, call_s: float, is_costly: bool) -> Tally:
        items = 1 if is_costly else min(case.batch, _MOST_ITEMS)
        tally = Tally(
            self._bench, case, dealer, call_s, items, self._repeats, self._most, self._opened
        )
        subject = (case.configuration, case.operation_name) if is_costly else case
        if subject not in self._recalls:
            self._recalls[subject] = self._is_cheaper_again(tally)
        self._opened += 1
        if self._recalls[subject]:
            tally.avoid_repeats()
        return tally

    def _is_cheaper_again(self, tally: Tally) -> bool:
        _, new, again = tally.count([0, *private_decks(tally.number, 0, 1)], [0, 1, 1])
        return new > _LEAST_RECALL * again


def count_process(tallies: Mapping[Case, Tally]) -> list[dict[str, Any]]:
    """Return a row for each call, with all columns of samples.csv but group and process."""
    rows = []
    for order, (case, tally) in enumerate(tallies.items()):
        while tally.wants_more(statistics.mean(np.array(tally.counts)).margin <= PRECISE_ENOUGH):
            tally.double()
        named = case.name._asdict() | dict.fromkeys(MEASURES)
        named |= {"order": order, "calls": 1, "lost_ns": None}
        rows += [
            {**named, "round": index, "instructions": count}
            for index, count in enumerate(tally.counts)
        ]
    return rows
