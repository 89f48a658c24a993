"""The rotating inputs that a case is timed on, with the reference's outputs for each."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pqbatch.configurations import item_bytes
from pqbatch.descriptors import Configuration, Field, Operation
from pqbatch.execution import Executor, capacity
from pqbatch.oracle import Example, Oracle, stream_seed
from pqbatch.runner import Launch, Word
from pqbatch.timing.case import Case

# The bytes keep the items within a core's L2 cache.
_MOST_ITEMS = 1024
_MOST_BYTES = 512 << 10
# A slow reference gets this many seconds, once there are this many items. A few items of a kernel
# that slow outrun any branch predictor; 33 give two groups of 16 lanes distinct inputs.
_SECONDS_AND_ITEMS = ((0.3, 33), (3.0, 3))
# Under a shared key, this many items to a key.
_ITEMS_PER_KEY = 31


@dataclass(frozen=True, eq=False)
class Workload:
    operation: Operation
    decks: Sequence[Sequence[Example]]  # see runner/workload.h
    words: Sequence[Word]

    @property
    def distinct_items(self) -> int:
        return sum(map(len, self.decks))


class Workloads:
    """Makes each workload once, so that rivals get the same items."""

    def __init__(self, launch: Launch, seed: int) -> None:
        self._launch = launch
        self._seed = seed
        self._decks: dict[object, list[list[Example]]] = {}
        self._workloads: dict[object, Workload] = {}

    def get(self, case: Case, reference: Configuration) -> Workload:
        operation = case.operation
        content = (reference, operation.name, operation.shared_inputs, case.message_bytes)
        layout = (content, operation.inputs, operation.outputs)
        if content not in self._decks:
            with Executor(self._launch, self._seed) as executor:
                oracle = Oracle(executor, reference, self._seed, case.message_bytes)
                self._decks[content] = _deal(oracle, operation, case.message_bytes)
        if layout not in self._workloads:
            decks = self._decks[content]
            words = [word for deck in decks for word in _deck_words(operation, deck)]
            self._workloads[layout] = Workload(operation, decks, words)
        return self._workloads[layout]


def _deal(oracle: Oracle, operation: Operation, message_bytes: int) -> list[list[Example]]:
    fitting = _MOST_BYTES // item_bytes(operation, message_bytes)
    limits = [(0.0, min(_MOST_ITEMS, max(fitting, _SECONDS_AND_ITEMS[0][1]))), *_SECONDS_AND_ITEMS]
    deck_size = _ITEMS_PER_KEY if operation.shared_inputs else _MOST_ITEMS
    started = time.monotonic()
    items: list[Example] = []
    while not any(time.monotonic() - started >= s and len(items) >= n for s, n in limits):
        items.append(oracle.example(operation, len(items), key_owner=len(items) // deck_size))
    return [items[first : first + deck_size] for first in range(0, len(items), deck_size)]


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
