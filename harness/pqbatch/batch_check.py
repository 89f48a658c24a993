"""Compares every item of a batch with the reference, at the sizes where lanes go wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pqbatch import kinds
from pqbatch.comparison import difference
from pqbatch.descriptors import Configuration, Operation
from pqbatch.errors import FaultError
from pqbatch.execution import OK, Executor, Result
from pqbatch.oracle import Example, Oracle
from pqbatch.randomness import derive_number


def edge_sizes(lanes: int) -> list[int]:
    return sorted({1, lanes - 1, lanes, lanes + 1, 2 * lanes + 1} - {0})


@dataclass(frozen=True)
class BatchCheck:
    """One operation of one configuration, beside its oracle."""

    executor: Executor
    configuration: Configuration
    operation: Operation
    oracle: Oracle
    seed: int
    most_distinct_items: int | None

    def run(self, size: int, spoil_each_lane: bool) -> None:
        examples = self._compare_honest(size)
        # Always the middle item and the last, which reach a later group and the tail.
        lanes = range(min(size, self.configuration.implementation.lanes) if spoil_each_lane else 0)
        self._compare_spoiled(examples, sorted({*lanes, size // 2, size - 1}))

    def run_with_few_honest_items(self, size: int) -> None:
        """Spoil an item alone, where an honest neighbour would cost seconds each time."""
        self._compare_spoiled(self._compare_honest(size)[:1], [0])

    def _compare_honest(self, size: int) -> list[Example]:
        period = self.most_distinct_items or size
        examples = [self.oracle.example(self.operation, item % period) for item in range(size)]
        self._compare(examples, "")
        return examples

    def _compare_spoiled(self, examples: Sequence[Example], positions: Sequence[int]) -> None:
        kind = self.configuration.implementation.kind
        for name in kind.spoiled.get(kinds.plain_name(self.operation.name), ()):
            for position in positions if name not in self.operation.shared_inputs else ():
                for how, value in self._spoiled_values(name, examples[position], position):
                    spoiled = self._spoil(examples[position], name, value, how)
                    batch = [*examples[:position], spoiled, *examples[position + 1 :]]
                    self._compare(batch, f", with {how} in item {position}")

    def _spoiled_values(
        self, name: str, example: Example, position: int
    ) -> Iterator[tuple[str, bytes]]:
        value, title = example.inputs[name], kinds.field_title(name)
        if name.startswith("pk"):
            keys = (self.oracle.example(self.operation, item).inputs[name] for item in (0, 1))
            yield f"another {title}", next((key for key in keys if key != value), value)
            return
        if value:
            # The ends too, since a comparison that stops short or starts late misses only those.
            seeded = derive_number(len(value), self.seed, "spoil", name, position)
            for byte in sorted({seeded, -(position % 2) % len(value)}):
                # A scheme may ignore the top bits of its last byte or, in a signature, the low.
                bits = 0x81 if (name, byte) == ("sig", len(value) - 1) else 1
                changed = value[:byte] + bytes([value[byte] ^ bits]) + value[byte + 1 :]
                yield f"byte {byte} of the {title} changed", changed
        if any(given.name == name and given.variable for given in self.operation.inputs):
            yield f"the {title} one byte longer", value + b"\x01"
            if value:
                yield f"the {title} one byte shorter", value[:-1]

    def _spoil(self, example: Example, name: str, value: bytes, how: str) -> Example:
        inputs = {**example.inputs, name: value}
        expected = self.oracle.answer(self.operation, inputs, example.entropy)
        if expected.status == OK and expected.outputs == example.expected.outputs:
            raise FaultError(
                str(self.oracle.reference.implementation),
                f"{kinds.plain_name(self.operation.name)} takes no notice of a spoiled input",
                f"with {how}, the status and outputs are those of the honest item",
            )
        return Example(inputs, example.entropy, expected)

    def _compare(self, examples: Sequence[Example], circumstance: str) -> None:
        results = self.executor.run(
            self.configuration,
            self.operation,
            [example.inputs for example in examples],
            [self.oracle.source(example.entropy) for example in examples],
        )
        expected: list[Result] = [example.expected for example in examples]
        for item, (got, wanted) in enumerate(zip(results, expected, strict=True)):
            if found := difference(got, wanted, expected):
                implementation = self.configuration.implementation
                reference = self.oracle.reference.implementation
                judge = "itself" if reference is implementation else f"the reference {reference}"
                raise FaultError(
                    str(implementation),
                    f"{self.operation.name} disagrees with {judge} at batch size "
                    f"{len(examples)}{circumstance}",
                    f"item {item}, {found[0]}",
                    *found[1:],
                )
