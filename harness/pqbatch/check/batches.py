"""Compares every item of a batch with the reference: at the sizes where lanes go wrong, in large
batches, and in calls that follow one another."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pqbatch.check.allowance import growing_steps, largest_step
from pqbatch.check.alterations import Flip, spread
from pqbatch.check.differences import difference
from pqbatch.check.oracle import Example, Oracle
from pqbatch.check.spoiler import Spoiler
from pqbatch.errors import DisagreementError, FaultError
from pqbatch.plugins.descriptors import Configuration, Operation
from pqbatch.plugins.execution import Calling, Executor, Result
from pqbatch.plugins.randomness import Supply

# Past a mask of 16 bits, one of 64, and an index of 8. Each leaves a tail.
_LARGE_SIZES = (19, 67, 259)
_FRESH_ITEMS = 256
_FEW_LANES, _MOST_ITEMS_IN_TURN = 8, 65 * 65
_Item = TypeVar("_Item")


def partial_groups(lanes: int) -> list[int]:
    """Return the sizes between one item and a full group that may have code of their own."""
    if lanes <= _FEW_LANES:
        return list(range(2, lanes))
    return sorted({lanes - 1, *(1 << power for power in range(1, (lanes - 1).bit_length()))})


def lanes_to_spoil(size: int, lanes: int) -> list[int]:
    """Each takes a call, so of hundreds of lanes only some are taken, evenly."""
    most = max(_FEW_LANES, _MOST_ITEMS_IN_TURN // size)
    return sorted(itertools.islice(spread(min(size, lanes)), most))


def edge_sizes(lanes: int) -> list[int]:
    return sorted({1, *partial_groups(lanes), lanes, lanes + 1, 2 * lanes + 1})


def mixed_circle(spoiled: Sequence[_Item], honest: Sequence[_Item]) -> list[_Item]:
    """Return items to repeat through a batch. As they turn, each position gets each of them.

    Their number is odd, so positions that a mask or an index confuses get different items.
    """
    return [*spoiled, *itertools.islice(itertools.cycle(honest), 2 + (len(spoiled) + 1) % 2)]


@dataclass(frozen=True)
class Batches:
    """One operation of one configuration, beside its oracle. Methods that yield are `Part`s."""

    executor: Executor
    configuration: Configuration
    operation: Operation
    oracle: Oracle
    spoiler: Spoiler
    distinct_items: int | None  # that a batch cycles through, where making one is costly

    @property
    def lanes(self) -> int:
        return self.configuration.implementation.lanes

    def fitting(self, size: int) -> int:
        return min(size, self.operation.max_batch or size)

    def honest(self, size: int, period: int = 0) -> list[Example]:
        period = self.distinct_items or period or size
        return self.oracle.examples(self.operation, ((item % period, 0) for item in range(size)))

    def at_size(self, size: int, spoil_each_lane: bool) -> None:
        self.compare(examples := self.honest(size))
        # Always the middle item and the last, which reach a later group and the tail.
        lanes = lanes_to_spoil(size, self.lanes) if spoil_each_lane else []
        self.spoil_in_turn(examples, sorted({*lanes, size // 2, size - 1}))

    def spoil_in_turn(self, examples: Sequence[Example], positions: Sequence[int]) -> None:
        for name, position in itertools.product(self.spoiler.fields(self.operation), positions):
            alterations = list(self.spoiler.samples(name, examples[position], position))
            for spoiled in self.spoiler.spoil(examples[position], alterations):
                self.compare([*examples[:position], spoiled, *examples[position + 1 :]])

    def in_series(self) -> Iterator[int]:
        """New contents at the same addresses, and the same contents at new ones."""
        for size in sorted({1, self.fitting(self.lanes)}):
            yield size * (3 + len(self.spoiler.fields(self.operation)))
            # Each key differs from the one before it, also where a batch shares its key.
            second = self.oracle.examples(self.operation, ((n + 1, 1) for n in range(size)))
            self.compare(self.honest(size), Calling.FIRST)
            self.compare(second, Calling.IN_PLACE)
            self.compare(second, Calling.MOVED)
            for name in self.spoiler.fields(self.operation):
                self.compare([self.spoiler.sample(name, each) for each in second], Calling.IN_PLACE)

    def after_like_keys(self) -> Iterator[int]:
        """A key must not be taken for an earlier one that differs from it in a single byte."""
        keys = [each for each in self.operation.inputs if each.name == "pk" and each.size]
        for key, item in itertools.product(keys, range(3)):
            yield 2
            example = self.oracle.example(self.operation, item, item)
            flip = Flip(key.name, (8 * (item * (key.size - 1) // 2),))
            like = {**example.inputs, key.name: flip.apply(example.inputs[key.name])}
            if self.executor.is_on_device:
                self.executor.close()  # a card may serve one process at a time
            with self.executor.another() as fresh:  # which has seen neither key
                source = self.oracle.source(example.entropy)
                fresh.run(self.configuration, self.operation, [like], [source], Calling.FIRST)
                source = self.oracle.source(example.entropy)
                call = self.operation, [example.inputs], [source], Calling.IN_PLACE
                self.judge(
                    [example], fresh.run(self.configuration, *call), f", after a key with {flip}"
                )

    def at_large_sizes(self) -> Iterator[int]:
        most = largest_step(self.operation) + len(_LARGE_SIZES)
        for size in sorted({self.fitting(size) for size in _LARGE_SIZES if size <= most}):
            yield size
            self.compare(self.honest(size, 2 * self.lanes + 1))
            yield from self.in_every_position(size)

    def in_every_position(self, size: int) -> Iterator[int]:
        if names := self.spoiler.fields(self.operation):
            honest = self.honest(3)
            circle = mixed_circle([self.spoiler.sample(name, honest[0]) for name in names], honest)
            for turn in range(len(circle)):
                yield size
                self.compare([circle[(turn + item) % len(circle)] for item in range(size)])

    def alone_in_every_position(self, size: int) -> Iterator[int]:
        """A batch that is first tested as a whole hides a deaf position behind any other fault."""
        size = self.fitting(min(size, largest_step(self.operation)))
        for name in self.spoiler.fields(self.operation)[:1]:
            for position in spread(size):
                yield size
                batch = self.honest(size, 2 * self.lanes + 1)
                batch[position] = self.spoiler.sample(name, batch[position], position)
                self.compare(batch)

    def on_fresh_items(self) -> Iterator[int]:
        """For a fault that few honest inputs meet."""
        first, steps = 0, growing_steps(self.operation, self.lanes)
        while first < _FRESH_ITEMS:
            yield (size := min(next(steps), _FRESH_ITEMS - first))
            items = ((item, 0) for item in range(first, first + size))
            self.compare(self.oracle.examples(self.operation, items))
            first += size

    def run(self, examples: Sequence[Example], calling: Calling = Calling.TOGETHER) -> list[Result]:
        items = [example.inputs for example in examples]
        sources = [
            Supply(each.entropy) if each.is_entropy_raw else self.oracle.source(each.entropy)
            for each in examples
        ]
        try:
            return self.executor.run(self.configuration, self.operation, items, sources, calling)
        except FaultError as fault:
            odd = [str(each.oddity) for each in examples if each.oddity]
            others = f", and {len(odd) - 1} more that were not honest" * (len(odd) > 1)
            evidence = [*fault.evidence, *(f"One item had {how}{others}." for how in odd[:1])]
            raise FaultError(
                fault.culprit, fault.what + _OCCASIONS.get(calling, ""), *evidence
            ) from None

    def compare(self, examples: Sequence[Example], calling: Calling = Calling.TOGETHER) -> None:
        results = self.run(examples, calling)
        self.judge(examples, results, _OCCASIONS.get(calling, ""), calling is Calling.SINGLY)

    def judge(
        self,
        examples: Sequence[Example],
        results: Sequence[Result],
        occasion: str = "",
        is_each_alone: bool = False,
    ) -> None:
        expected = [example.expected for example in examples]
        for item, (got, example) in enumerate(zip(results, examples, strict=True)):
            if not difference(got, example.expected):
                continue
            if found := difference(got, self.spoiler.confirmed(example).expected, expected):
                place = ([example], 0) if is_each_alone else (examples, item)
                raise self._disagreement(*place, occasion, found)

    def _disagreement(
        self, batch: Sequence[Example], item: int, occasion: str, found: Sequence[str]
    ) -> DisagreementError:
        implementation = self.configuration.implementation
        reference = self.oracle.reference.implementation
        judge = "itself" if reference is implementation else f"the reference {reference}"
        odd = [n for n in (item, *range(len(batch))) if batch[n].oddity]
        occasion += "".join(f", with {batch[n].oddity} in item {n}" for n in odd[:1])
        return DisagreementError(
            str(implementation),
            f"{self.operation.name} disagrees with {judge} at batch size {len(batch)}{occasion}",
            f"item {item}, {found[0]}",
            *found[1:],
            judge=str(reference),
        )


_OCCASIONS = {
    Calling.IN_PLACE: ", given new contents at the addresses of the call before",
    Calling.MOVED: ", given the contents of the call before at new addresses",
}
