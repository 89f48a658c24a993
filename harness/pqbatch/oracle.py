"""Seeded inputs for any operation, with the results of the reference, one item at a time."""

from dataclasses import dataclass

from pqbatch import kinds
from pqbatch.comparison import byte_difference
from pqbatch.descriptors import Configuration, Field, Operation
from pqbatch.errors import FaultError
from pqbatch.execution import OK, Executor, Result, Values, status_name
from pqbatch.randomness import SEED_BYTES, Generator, NistGenerator, derive, derive_number

# Lengths of the first items' variable inputs when checking; later items get seeded ones.
_EDGE_LENGTHS = (33, 0, 255, 1, 64, 136)
LONGEST_CHECKED_MESSAGE = 255


@dataclass(frozen=True)
class Example:
    inputs: Values
    entropy: bytes
    expected: Result


@dataclass(frozen=True)
class _Identity:
    item: int
    key_owner: int  # the item whose shared fields, and all made with them, this one uses
    shared: frozenset[str]


class Oracle:
    def __init__(
        self,
        executor: Executor,
        reference: Configuration,
        seed: int,
        message_bytes: int | None = None,
    ) -> None:
        """`message_bytes` is given for timing, whose items draw from the runner's cheap stream."""
        self.reference = reference
        self._executor = executor
        self._seed = seed
        self._message_bytes = message_bytes
        self._operations = reference.implementation.operations
        self._examples: dict[tuple[str, _Identity], Example] = {}

    def example(self, operation: Operation, item: int, key_owner: int = 0) -> Example:
        """Return an honest item. Where the operation shares a key, it is that of `key_owner`."""
        shared = operation.shared_inputs
        identity = _Identity(item, key_owner, shared) if shared else _own(item)
        return self._example(self._plain(operation), identity)

    def value(self, operation: Operation, given: Field, item: int) -> bytes:
        """Return one input of an honest item, without running the operation on it."""
        return self._value(given, self._plain(operation), _own(item))

    def answer(self, operation: Operation, inputs: Values, entropy: bytes) -> Result:
        """Return the reference's result for any inputs."""
        plain = self._plain(operation)
        return self._executor.run(self.reference, plain, [inputs], [self.source(entropy)])[0]

    def source(self, entropy: bytes) -> Generator | int:
        return NistGenerator(entropy) if self._message_bytes is None else stream_seed(entropy)

    def _plain(self, operation: Operation) -> Operation:
        return self._operations[kinds.plain_name(operation.name)]

    def _example(self, operation: Operation, identity: _Identity) -> Example:
        if any(made.name in identity.shared for made in operation.outputs):
            identity = _own(identity.key_owner)
        key = (operation.name, identity)
        if key not in self._examples:
            inputs = {
                each.name: self._value(each, operation, identity) for each in operation.inputs
            }
            entropy = derive(SEED_BYTES, self._seed, operation.name, identity.item)
            result = self.answer(operation, inputs, entropy)
            self._require_round_trip(operation, identity, result)
            self._examples[key] = Example(inputs, entropy, result)
        return self._examples[key]

    def _value(self, given: Field, consumer: Operation, identity: _Identity) -> bytes:
        if producer := self._producer(given.name, consumer):
            return self._example(producer, identity).expected.outputs[given.name]
        item = identity.key_owner if given.name in identity.shared else identity.item
        return derive(self._length(given, item), self._seed, given.name, item)

    def _producer(self, name: str, consumer: Operation) -> Operation | None:
        """Return the earlier operation that outputs a field; for verify-X, sign-X before sign."""
        order = [*dict.fromkeys([*self.reference.implementation.kind.chain, *self._operations])]
        earlier = [self._operations[each] for each in order[: order.index(consumer.name)]]
        producers = [each for each in earlier if any(made.name == name for made in each.outputs)]
        variety = consumer.name.partition("-")[2]
        return min(producers, key=lambda each: each.name.partition("-")[2] != variety, default=None)

    def _length(self, given: Field, item: int) -> int:
        if given.size or not given.variable:
            return given.size
        if self._message_bytes is not None:
            return self._message_bytes
        if item < len(_EDGE_LENGTHS):
            return _EDGE_LENGTHS[item]
        return 2 + derive_number(
            LONGEST_CHECKED_MESSAGE - 1, self._seed, "length", given.name, item
        )

    def _require_round_trip(self, operation: Operation, identity: _Identity, got: Result) -> None:
        agreed = self.reference.implementation.kind.agreed
        found = ""
        if got.status != OK:
            found = f"status: got {status_name(got.status)}, expected OK"
        elif agreed in got.outputs and (other_party := self._producer(agreed, operation)):
            theirs = self._example(other_party, identity).expected.outputs[agreed]
            found = byte_difference(agreed, got.outputs[agreed], theirs)
        if found:
            raise FaultError(
                str(self.reference.implementation),
                f"{operation.name} fails the round trip on honest inputs",
                f"item {identity.item}, {found}",
            )


def stream_seed(entropy: bytes) -> int:
    return int.from_bytes(entropy[:8], "little")


def _own(item: int) -> _Identity:
    return _Identity(item, item, frozenset())
