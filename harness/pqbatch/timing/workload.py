"""The rotating inputs that a case is timed on, with the reference's outputs for each."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pqbatch.comparison import difference
from pqbatch.configurations import SHARED_KEYS, item_bytes
from pqbatch.descriptors import Configuration, Field, Operation
from pqbatch.errors import FaultError
from pqbatch.execution import Executor, capacity
from pqbatch.oracle import Example, Oracle, stream_seed
from pqbatch.runner import Launch, Word
from pqbatch.timing.case import Case

# The bytes keep the items within a core's L2 cache.
_MOST_ITEMS = 512
_MOST_BYTES = 512 << 10
# A slow reference makes fewer: the most of these that take it no more than the seconds. A few items
# of a kernel that slow outrun any branch predictor; 33 give two groups of 16 lanes distinct inputs.
_FEWEST_ITEMS, _SOME_ITEMS = 3, 33
_MOST_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class Workload:
    operation: Operation
    reference: Configuration
    decks: Sequence[Sequence[Example]]  # see runner/workload.h
    words: Sequence[Word]

    @property
    def distinct_items(self) -> int:
        return sum(map(len, self.decks))

    def confirm(self, example: Example, launch: Launch) -> None:
        """Ask the reference again, before a rival is blamed for differing from its answer."""
        with Executor(launch) as executor:
            oracle = Oracle(executor, self.reference, seed=0, message_bytes=0)
            again = oracle.answer(self.operation, example.inputs, example.entropy)
        if found := difference(again, example.expected):
            what = f"{self.operation.name} gave two results for one input"
            raise FaultError(str(self.reference.implementation), what, found[0])


class Workloads:
    """Makes each workload once, so that rivals get the same items."""

    def __init__(self, launch: Launch, seed: int, most_items: int = _MOST_ITEMS) -> None:
        self._most_items = most_items
        self._launch = launch
        self._seed = seed
        self._decks: dict[object, list[list[Example]]] = {}
        self._workloads: dict[object, Workload] = {}

    def get(self, case: Case, reference: Configuration, items: int = 0) -> Workload:
        """`items` repeats the size of an earlier workload."""
        operation = case.operation
        content = (reference, operation.name, operation.shared_inputs, case.message_bytes)
        layout = (content, operation.inputs, operation.outputs)
        if content not in self._decks:
            with Executor(self._launch, self._seed) as executor:
                oracle = Oracle(executor, reference, self._seed, case.message_bytes)
                items = items or min(self._most_items, _count_items(oracle, case))
                self._decks[content] = _deal(oracle, case, items)
        if layout not in self._workloads:
            decks = self._decks[content]
            words = [word for deck in decks for word in _deck_words(operation, deck)]
            self._workloads[layout] = Workload(operation, reference, decks, words)
        return self._workloads[layout]


def _count_items(oracle: Oracle, case: Case) -> int:
    oracle.example(case.operation, 0)  # starts the reference's process
    started = time.monotonic()
    for item in range(1, _FEWEST_ITEMS):
        oracle.example(case.operation, item, key_owner=item % SHARED_KEYS)
    affordable = _MOST_SECONDS * (_FEWEST_ITEMS - 1) / (time.monotonic() - started)
    fitting = min(_MOST_ITEMS, _MOST_BYTES // item_bytes(case.operation, case.message_bytes))
    return max(
        n for n in (_FEWEST_ITEMS, _SOME_ITEMS, fitting) if n <= max(affordable, _FEWEST_ITEMS)
    )


def _deal(oracle: Oracle, case: Case, items: int) -> list[list[Example]]:
    keys = min(SHARED_KEYS, items) if case.operation.shared_inputs else 1
    return [
        [oracle.example(case.operation, item, key_owner=key) for item in range(key, items, keys)]
        for key in range(keys)
    ]


def _deck_words(operation: Operation, deck: Sequence[Example]) -> list[Word]:
    seeds = np.array([stream_seed(example.entropy) for example in deck], np.uint64)
    words: list[Word] = [seeds.tobytes(), len(operation.inputs), len(operation.outputs)]
    inputs = [example.inputs for example in deck]
    for given in operation.inputs:
        values = [item[given.name] for item in inputs]
        words += _rows_words(given, values, max(map(len, values)))
    for made in operation.outputs:
        values = [example.expected.outputs[made.name] for example in deck]
        words += _rows_words(made, values, capacity(made, inputs))
    return words


def _rows_words(field: Field, values: Sequence[bytes], room: int) -> list[Word]:
    lengths = np.array([len(value) for value in values if field.variable], np.uint64)
    rows = b"".join(value.ljust(room, b"\0") for value in values)
    return [rows, room, lengths.tobytes(), int(field.shared)]
