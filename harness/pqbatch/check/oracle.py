"""Seeded inputs for any operation, with the results of the reference, one item at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pqbatch.check.differences import byte_difference
from pqbatch.check.seed_keys import SeedKeys
from pqbatch.errors import FaultError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration, Field, Operation
from pqbatch.plugins.execution import ERROR, OK, Calling, Executor, Result, Values, status_name
from pqbatch.plugins.randomness import SEED_BYTES, Generator, NistGenerator, derive, derive_number

# Lengths of the first items' variable inputs when checking; later items get seeded ones.
_EDGE_LENGTHS = (33, 0, 255, 1, 64, 136)
LONGEST_USUAL_MESSAGE = 255
# The first items show how slow the reference is, and so how long to wait for the next.
_FIRST_ITEMS, _MOST_ITEMS_AT_ONCE = 4, 512


@dataclass(frozen=True)
class Example:
    inputs: Values
    entropy: bytes
    expected: Result
    oddity: object = None  # what makes it no honest item, for a fault's message
    is_entropy_raw: bool = False  # it is the randomness itself, and no seed


class BeyondLimitsError(Exception):
    """The reference takes no message so long."""


@dataclass(frozen=True)
class _Identity:
    item: int
    key_owner: int  # the item whose shared fields, and all made with them, this one uses
    shared: frozenset[str]
    message_bytes: int | None = None  # where it is not left to the item's number


class Oracle:
    def __init__(
        self,
        executor: Executor,
        reference: Configuration,
        seed: int,
        message_bytes: int | None = None,
        generator: Callable[[bytes], Generator] = NistGenerator,
    ) -> None:
        """`message_bytes` is given for timing, whose items draw from the runner's cheap stream."""
        self._generator = generator
        self.reference = reference
        self._executor = executor
        self._seed = seed
        self._message_bytes = message_bytes
        self._operations = reference.implementation.operations
        self._examples: dict[tuple[str, _Identity], Example] = {}
        self._seed_keys = SeedKeys(executor, reference) if reference.expands_seeds else None
        self._tried: set[str] = set()
        self._producers: dict[tuple[str, str], Operation | None] = {}

    def example(self, operation: Operation, item: int, key_owner: int = 0) -> Example:
        """Return an honest item. Where the operation shares a key, it is that of `key_owner`."""
        return self.examples(operation, [(item, key_owner)])[0]

    def examples(self, operation: Operation, items: Iterable[tuple[int, int]]) -> list[Example]:
        """Return what `example` gives for each item and owner of its key."""
        shared = operation.shared_inputs
        identities = [_Identity(item, key, shared) if shared else _own(item) for item, key in items]
        return self._all(self._plain(operation), identities)

    def with_messages(self, operation: Operation, lengths: Iterable[int]) -> list[Example]:
        """Return honest items with messages of those lengths, all under the keys of item 0."""
        keys = frozenset(("pk", "sk"))
        return self._all(self._plain(operation), [_Identity(n, 0, keys, n) for n in lengths])

    def item_s(self, operation: Operation, with_inputs: bool = False) -> float:
        """Return what an item has taken on average, perhaps with the making of its inputs."""
        plain = self._plain(operation)
        makers = {self._producer(each.name, plain) for each in plain.inputs if with_inputs}
        return sum(self._executor.item_s(each) for each in {plain, *makers} if each)

    def rest(self) -> None:
        """Stop the reference's process, until it is next needed."""
        self._executor.close()

    def forget(self) -> None:
        self._examples.clear()

    def value(self, operation: Operation, given: Field, item: int) -> bytes:
        """Return one input of an honest item, without running the operation on it."""
        return self._value(given, self._plain(operation), _own(item))

    def answer(self, operation: Operation, inputs: Values, entropy: bytes) -> Result:
        """Return the reference's result for any inputs."""
        return self.answers(operation, [inputs], [entropy])[0]

    def answers(
        self, operation: Operation, items: Sequence[Values], entropies: Sequence[bytes]
    ) -> list[Result]:
        plain, sources = self._plain(operation), list(map(self.source, entropies))
        if self._seed_keys:
            return self._seed_keys.run(plain, items, sources)
        return self._executor.run(self.reference, plain, items, sources, Calling.SINGLY)

    def with_standard_key(self, values: Values) -> Values:
        """Return the fields as known answers have them: a secret key is then no seed."""
        return self._seed_keys.expanded([values])[0] if self._seed_keys else values

    def source(self, entropy: bytes) -> Generator | int:
        return self._generator(entropy) if self._message_bytes is None else stream_seed(entropy)

    def _plain(self, operation: Operation) -> Operation:
        return self._operations[kinds.plain_name(operation.name)]

    def _example(self, operation: Operation, identity: _Identity) -> Example:
        return self._examples.get((operation.name, identity)) or self._all(operation, [identity])[0]

    def _all(self, operation: Operation, identities: Sequence[_Identity]) -> list[Example]:
        outputs = {made.name for made in operation.outputs}
        identities = [_own(i.key_owner) if outputs & i.shared else i for i in identities]
        new = [i for i in dict.fromkeys(identities) if (operation.name, i) not in self._examples]
        for given in operation.inputs if new else ():
            if producer := self._producer(given.name, operation):
                self._all(producer, new)
        is_first = operation.name not in self._tried
        while new:
            count = _FIRST_ITEMS if is_first else _MOST_ITEMS_AT_ONCE
            self._make(operation, new[:count])
            self._tried.add(operation.name)
            new, is_first = new[count:], False
        return [self._examples[operation.name, identity] for identity in identities]

    def _make(self, operation: Operation, identities: Sequence[_Identity]) -> None:
        items = [
            {each.name: self._value(each, operation, identity) for each in operation.inputs}
            for identity in identities
        ]
        entropies = [derive(SEED_BYTES, self._seed, operation.name, i.item) for i in identities]
        results = self.answers(operation, items, entropies)
        for identity, made in zip(identities, map(Example, items, entropies, results), strict=True):
            self._require_round_trip(operation, identity, made.expected)
            self._examples[operation.name, identity] = made

    def _value(self, given: Field, consumer: Operation, identity: _Identity) -> bytes:
        if producer := self._producer(given.name, consumer):
            return self._example(producer, identity).expected.outputs[given.name]
        item = identity.key_owner if given.name in identity.shared else identity.item
        chosen = identity.message_bytes if given.name == "msg" and given.variable else None
        length = self._length(given, item) if chosen is None else chosen
        return derive(length, self._seed, given.name, item)

    def _producer(self, name: str, consumer: Operation) -> Operation | None:
        """Return the earlier operation that outputs a field; for verify-X, sign-X before sign."""
        if (name, consumer.name) not in self._producers:
            self._producers[name, consumer.name] = self._find_producer(name, consumer)
        return self._producers[name, consumer.name]

    def _find_producer(self, name: str, consumer: Operation) -> Operation | None:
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
        return 2 + derive_number(LONGEST_USUAL_MESSAGE - 1, self._seed, "length", given.name, item)

    def _require_round_trip(self, operation: Operation, identity: _Identity, got: Result) -> None:
        agreed = self.reference.implementation.kind.agreed
        found = ""
        if got.status == ERROR and (identity.message_bytes or 0) > LONGEST_USUAL_MESSAGE:
            raise BeyondLimitsError
        if got.status != OK:
            found = f"status: got {status_name(got.status)}, expected OK"
        elif agreed in got.outputs and (other_party := self._producer(agreed, operation)):
            theirs = self._example(other_party, identity).expected.outputs[agreed]
            found = byte_difference(agreed, got.outputs[agreed], theirs)
        if found:
            raise FaultError(
                str(self.reference.implementation),
                f"{operation.name} fails the round trip on honest inputs",
                f"{_describe(identity)}, {found}",
            )


def stream_seed(entropy: bytes) -> int:
    return int.from_bytes(entropy[:8], "little")


def _describe(identity: _Identity) -> str:
    length = identity.message_bytes
    return f"item {identity.item}" if length is None else f"a message of {length} bytes"


def _own(item: int) -> _Identity:
    return _Identity(item, item, frozenset())
