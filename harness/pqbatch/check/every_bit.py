"""Alters every bit of a ciphertext, and every byte of a signature and of its message and key."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pqbatch.check.allowance import growing_steps
from pqbatch.check.alterations import Alteration, FieldFlips, blanks
from pqbatch.check.batches import Batches, partial_groups
from pqbatch.check.rejections import Rejections
from pqbatch.plugins.crafted_cases import low_bits
from pqbatch.plugins.execution import Calling
from pqbatch.plugins.primitives import Primitive

_MOST_LANES = 64


class _LanePlace(NamedTuple):
    shift: int = 0  # of lanes
    size: int = 0  # of each call; 0 for many full groups


class EveryBit:
    def __init__(
        self, batches: Batches, primitive: Primitive, seed: int, is_thorough: bool
    ) -> None:
        self._batches = batches
        operation, kind = batches.operation, primitive.kind
        # Unless the harmless bits are known, the one that is chosen in a byte may tell nothing.
        self._repeats_all = is_thorough or ("ct" in kind.swept and not primitive.harmless)
        # The reference's own answers come from this very code, so there is nothing to compare.
        is_own_judge = batches.oracle.reference == batches.configuration
        is_plain = batches.lanes == 1 and not operation.shares_work and bool(operation.outputs)
        self._is_answering = is_plain and is_own_judge
        is_described = operation.name == "decaps" and "ct" in primitive.harmless
        self._rejections = Rejections(batches, primitive) if is_own_judge and is_described else None
        self._flips: list[FieldFlips] = []
        self._blanks: list[Alteration] = []
        swept = [name for name in batches.spoiler.fields(operation) if name in kind.swept]
        for given in (each for each in operation.inputs if each.name in swept):
            value = batches.oracle.example(operation, 0).inputs[given.name]
            harmless = list(low_bits(primitive.harmless.get(given.name, ())))
            every_bit = given.name == "ct"
            self._flips.append(FieldFlips(given.name, len(value), seed, every_bit, harmless))
            if given.name in ("ct", "sig"):
                self._blanks += blanks(given.name, value, given.variable)
        self.total = sum(map(len, self._flips)) + len(self._blanks)
        self.done = 0

    def once(self) -> Iterator[int]:
        for size in self._pass(self._all(), _LanePlace(), self._rejections):
            yield size
            self.done += size

    @property
    def total_in_other_places(self) -> int:
        return len(self._places()) * sum(each.telling for each in self._flips)

    def in_other_places(self) -> Iterator[int]:
        """Try the most telling alone, in partial groups and in other lanes; then perhaps all."""
        for place in self._places():
            yield from self._pass(self._telling(), place)
        for place in self._places() if self._repeats_all else ():
            yield from self._pass(self._all(), place)

    def _places(self) -> list[_LanePlace]:
        lanes = self._batches.lanes
        has_own_code = lanes > 1 or self._batches.operation.shares_work
        places = [_LanePlace(size=1)] * has_own_code
        places += [_LanePlace(shift) for shift in range(1, min(lanes, _MOST_LANES))]
        return places + [_LanePlace(size=size) for size in partial_groups(lanes)]

    def _all(self) -> Iterator[Alteration]:
        return _in_turns([*self._flips, self._blanks])

    def _telling(self) -> Iterator[Alteration]:
        return _in_turns([itertools.islice(each, each.telling) for each in self._flips])

    def _pass(
        self,
        alterations: Iterator[Alteration],
        place: _LanePlace,
        rejections: Rejections | None = None,
    ) -> Iterator[int]:
        batches = self._batches
        group = batches.fitting(place.size or batches.lanes)
        for size in growing_steps(batches.operation, group):
            if not (taken := list(itertools.islice(alterations, size))):
                return
            yield len(taken)
            # Whole groups, so that each shift moves every item to another lane.
            whole = min(size, -(-len(taken) // group) * group)
            turned = [taken[(item + place.shift) % whole % len(taken)] for item in range(whole)]
            spoiled = batches.spoiler.spoil_first_item(turned)
            if rejections:
                rejections.require(spoiled)
            if place.size == 1:
                batches.compare(spoiled, Calling.SINGLY)
            elif not self._is_answering:
                call = group if place.size else whole
                for first in range(0, whole, call):
                    batches.compare(spoiled[first : first + call])


def _in_turns(sources: Iterable[Iterable[Alteration]]) -> Iterator[Alteration]:
    """So that a long key cannot use up the time before the signature's ends are tried."""
    return (each for row in itertools.zip_longest(*sources) for each in row if each)
