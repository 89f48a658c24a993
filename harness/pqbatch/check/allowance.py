"""Shares a stated time among the parts of a check that could each take all of it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pqbatch.plugins.descriptors import Operation
from pqbatch.plugins.execution import work_s

# Processor time for each implementation, so that a busy machine checks no less. The first is for
# altered inputs, and grows to the second if that is enough for all of them.
SPOILING_S, WHOLE_SPOILING_S, REST_S = 1.5, 8.0, 1.5
# Code that sleeps is charged this share of the time that passes.
_WAITING = 1 / 8
_MOST_ITEMS, _MOST_BYTES = 256, 8 << 20


@dataclass
class TimedPart:
    """`steps` yields the items of each step before it takes it, so that it can be left untaken."""

    steps: Iterator[int]
    first_item_s: float  # a guess, until it has taken a step
    total: int = 0  # its items, if they are known
    items: int = 0
    spent_s: float = 0.0
    coming: int = 0

    def seconds(self, items: int) -> float:
        return items * (self.spent_s / self.items if self.items else self.first_item_s)

    def advance(self) -> None:
        started, worked = time.monotonic(), work_s()
        self.items += self.coming
        self.coming = next(self.steps, 0)
        self.spent_s += max(work_s() - worked, _WAITING * (time.monotonic() - started))


def share(parts: Sequence[TimedPart], seconds: float, to_finish_s: float = 0) -> None:
    """The part that has had least goes next, so the clock decides only where each one stops.

    Then each that can reach its total within `to_finish_s` in all does so, in their order.
    """

    def fits(part: TimedPart, items: int, limit_s: float) -> bool:
        spent_s = sum(each.spent_s for each in parts)
        return bool(part.coming) and spent_s + part.seconds(items) <= limit_s

    for part in parts if seconds else ():
        part.advance()
    while fitting := [part for part in parts if fits(part, part.coming, seconds)]:
        min(fitting, key=lambda part: part.spent_s).advance()
    for part in parts:
        while part.items < part.total and fits(part, part.total - part.items, to_finish_s):
            part.advance()


def largest_step(operation: Operation, lanes: int = 1) -> int:
    """Return the most items that one call should have, in whole groups if they fit."""
    item_bytes = 1 + sum(each.size for each in operation.inputs + operation.outputs)
    most = max(1, min(_MOST_ITEMS, _MOST_BYTES // item_bytes, operation.max_batch or _MOST_ITEMS))
    return most - most % lanes or most


def growing_steps(operation: Operation, lanes: int) -> Iterator[int]:
    """Yield sizes without end. They start small, since an item may take a second."""
    size, most = lanes, largest_step(operation, lanes)
    while True:
        yield min(size, most)
        size = min(2 * size, most)
