"""Inputs that a case is timed on, with the reference's outputs for each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pqbatch.check.differences import difference
from pqbatch.check.oracle import Example, Oracle, stream_seed
from pqbatch.errors import FaultError
from pqbatch.plugins.case import Case
from pqbatch.plugins.descriptors import Configuration, Field, Operation
from pqbatch.plugins.execution import OK, Executor, Result, capacity
from pqbatch.plugins.runner import Launch, Word


@dataclass(frozen=True, eq=False)
class Workload:
    operation: Operation
    reference: Configuration
    decks: Sequence[Sequence[Example]]  # see runner/workload.h

    @property
    def distinct_items(self) -> int:
        return sum(map(len, self.decks))

    @cached_property
    def words(self) -> list[Word]:
        return [word for deck in self.decks for word in _deck_words(self.operation, deck)]

    def confirm(self, example: Example, launch: Launch) -> None:
        """Ask the reference again, before a rival is blamed for differing from its answer."""
        if example.expected.status != OK:
            return  # the scheme's data may require that of a reference which leaves out the check
        with Executor(launch) as executor:
            oracle = Oracle(executor, self.reference, seed=0, message_bytes=0)
            again = oracle.answer(self.operation, example.inputs, example.entropy)
        if found := difference(again, example.expected):
            what = f"{self.operation.name} gave two results for one input"
            raise FaultError(str(self.reference.implementation), what, found[0])

    def gives_alone(self, case: Case, example: Example, result: Result, launch: Launch) -> bool:
        """Say whether the case's code has that result for the item in a fresh process too."""
        with Executor(launch) as executor, suppress(FaultError):
            oracle = Oracle(executor, case.configuration, seed=0, message_bytes=0)
            again = oracle.answer(case.operation, example.inputs, example.entropy)
            return not difference(again, result)
        return False


def _deck_words(operation: Operation, deck: Sequence[Example]) -> list[Word]:
    seeds = np.array([stream_seed(example.entropy) for example in deck], np.uint64)
    statuses = np.array([example.expected.status for example in deck], np.int32)
    words: list[Word] = [seeds.tobytes(), statuses.tobytes()]
    words += [len(operation.inputs), len(operation.outputs)]
    inputs = [example.inputs for example in deck]
    for given in operation.inputs:
        values = [item[given.name] for item in inputs]
        words += _rows_words(given, values, max(map(len, values)))
    for made in operation.outputs:
        values = [example.expected.outputs.get(made.name, b"") for example in deck]
        words += _rows_words(made, values, capacity(made, inputs))
    return words


def _rows_words(field: Field, values: Sequence[bytes], room: int) -> list[Word]:
    lengths = np.array([len(value) for value in values if field.variable], np.uint64)
    rows = b"".join(value.ljust(room, b"\0") for value in values)
    return [rows, room, lengths.tobytes(), int(field.shared)]
