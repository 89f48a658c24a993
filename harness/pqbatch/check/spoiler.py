"""Spoils honest items, and has the reference say what must become of them."""

from collections.abc import Iterator, Sequence

from pqbatch.check.alterations import Alteration, Flip, Swap, other_lengths
from pqbatch.check.oracle import Example, Oracle
from pqbatch.errors import FaultError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Operation
from pqbatch.plugins.execution import OK, REJECTED, Result
from pqbatch.plugins.primitives import Primitive
from pqbatch.plugins.randomness import derive_number

# A bit of data is 0 in so many items once in 65,536 times.
_ITEMS_THAT_SHOW_PADDING = 16
_REJECTION = Result(REJECTED, {})


class Spoiler:
    """For one operation. Its `-samekey` form and other implementations may share the answers."""

    def __init__(
        self, oracle: Oracle, operation: Operation, primitive: Primitive, seed: int
    ) -> None:
        self._oracle = oracle
        self._operation = oracle.reference.implementation.operations[
            kinds.plain_name(operation.name)
        ]
        self._primitive = primitive
        self._seed = seed
        self._of_first_item: dict[Alteration, Result] = {}

    def fields(self, operation: Operation) -> list[str]:
        """Return the inputs in which one item of a batch can be spoiled."""
        names = self._primitive.kind.spoiled.get(self._operation.name, ())
        return [name for name in names if name not in operation.shared_inputs]

    def samples(self, name: str, example: Example, position: int) -> Iterator[Alteration]:
        """Yield a few alterations, which differ from position to position."""
        value = example.inputs[name]
        if kinds.is_public_key(name):
            keys = (self._oracle.example(self._operation, item).inputs[name] for item in (0, 1))
            yield Swap(name, next((key for key in keys if key != value), value), "another {}")
            return
        if value:
            # The ends too, since a comparison that stops short or starts late misses only those.
            seeded = derive_number(len(value), self._seed, "spoil", name, position)
            for byte in dict.fromkeys([seeded, -(position % 2) % len(value)]):
                both_ends = (name, byte) == ("sig", len(value) - 1)
                yield Flip(name, (8 * byte, 8 * byte + 7) if both_ends else (8 * byte,))
        if any(given.name == name and given.variable for given in self._operation.inputs):
            yield from other_lengths(name, value)

    def sample(self, name: str, example: Example, position: int = 0) -> Example:
        return self.spoil(example, [next(self.samples(name, example, position))])[0]

    def spoil(self, example: Example, alterations: Sequence[Alteration]) -> list[Example]:
        return self.spoil_each([(example, each) for each in alterations])

    def spoil_each(self, pairs: Sequence[tuple[Example, Alteration]]) -> list[Example]:
        items = [_altered(*pair) for pair in pairs]
        entropies = [example.entropy for example, _ in pairs]
        answers = self._oracle.answers(self._operation, items, entropies) if pairs else []
        spoiled = []
        for (example, alteration), inputs, answer in zip(pairs, items, answers, strict=True):
            if answer.status == OK and answer.outputs == example.expected.outputs:
                sign = "the status and outputs are those of the honest item"
                self.refuse_unless_excused(example, alteration, sign)
            spoiled.append(Example(inputs, example.entropy, answer, alteration))
        return spoiled

    def spoil_first_item(self, alterations: Sequence[Alteration]) -> list[Example]:
        """As `spoil`, for thousands. A verifier's rejection is presumed; see `confirmed`."""
        example, known = self._oracle.example(self._operation, 0), self._of_first_item
        new = [each for each in alterations if each not in known]
        if new and self._operation.outputs:
            known.update(
                zip(new, (each.expected for each in self.spoil(example, new)), strict=True)
            )
        return [
            Example(_altered(example, each), example.entropy, known.get(each, _REJECTION), each)
            for each in alterations
        ]

    def confirmed(self, example: Example) -> Example:
        """Return the item with the reference's answer, if that was only presumed."""
        if example.expected is not _REJECTION:
            return example
        assert isinstance(example.oddity, Flip | Swap)
        return self.spoil(self._oracle.example(self._operation, 0), [example.oddity])[0]

    def refuse_unless_excused(self, example: Example, alteration: Alteration, sign: str) -> None:
        """`sign` shows that the reference did not notice that alteration of an honest item."""
        if not self._may_go_unnoticed(example, alteration):
            name = alteration.field
            line = f'malleable = ["{name}"]'
            raise FaultError(
                str(self._oracle.reference.implementation),
                f"{self._operation.name} takes no notice of a spoiled input",
                f"with {alteration}, {sign}",
                *[f"Only if the scheme is meant to allow that, give its data {line}"]
                * (name != "msg"),
            )

    def _may_go_unnoticed(self, example: Example, alteration: Alteration) -> bool:
        name = alteration.field
        if name in self._primitive.malleable:
            return True
        if isinstance(alteration, Swap) or name == "msg":
            return False
        # One signature need not depend on the whole key: a multivariate one skips an eighth of it.
        if kinds.is_public_key(name):
            return True
        # Where a signature's length varies, so does the padding of its last byte.
        last = len(example.inputs[name]) - 1
        if name == "sig" and [bit // 8 for bit in alteration.bits] == [last]:
            return True
        items = ((item, 0) for item in range(_ITEMS_THAT_SHOW_PADDING))
        values = [each.inputs[name] for each in self._oracle.examples(self._operation, items)]
        return all(_is_padding(bit, values) for bit in alteration.bits)


def _altered(example: Example, alteration: Alteration) -> dict[str, bytes]:
    return {**example.inputs, alteration.field: alteration.apply(example.inputs[alteration.field])}


def _is_padding(bit: int, values: Sequence[bytes]) -> bool:
    """Say whether it only fills up a byte that holds data."""
    seen = {value[bit // 8] for value in values if bit // 8 < len(value)}
    return len(seen) > 1 and not any(byte >> bit % 8 & 1 for byte in seen)
