"""The batches whose secrets are followed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pqbatch.check.constant_time.divisions import Call
from pqbatch.check.constant_time.follower import is_secret
from pqbatch.check.oracle import Example, Oracle
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration, Operation
from pqbatch.plugins.primitives import Primitive
from pqbatch.plugins.randomness import SEED_BYTES, derive

# Where making an item is slow, batches cycle through this many.
_FEW_DISTINCT_ITEMS = 3
# A division of a single secret bit goes unseen in one item once in 2 to this power.
_OTHER_SECRETS = 7


def default_sizes(
    configuration: Configuration, operation: Operation, primitive: Primitive
) -> list[int]:
    """A lone item, a pair, a partial group, and a full group with a tail may each have own code."""
    if primitive.is_costly(operation.name):
        return [2 if operation.shares_work else 1]
    # Further interfaces and knobs that change the output run the same lanes on other bytes.
    if not operation.timed or configuration.output_settings():
        return [2]
    lanes = configuration.implementation.lanes
    return sorted({1, 2, lanes - 1, lanes + 1} - {0})


@dataclass(frozen=True)
class SecretBatches:
    configuration: Configuration
    operation: Operation
    oracle: Oracle
    seed: int

    def of_sizes(self, sizes: Sequence[int]) -> Iterator[list[Example]]:
        """The largest has an item that must be rejected, if the kind knows how to spoil one."""
        kind = self.configuration.implementation.kind
        sizes = sorted({min(size, self.operation.max_batch or size) for size in sizes})
        spoilable = kind.spoiled.get(kinds.plain_name(self.operation.name), ())
        names = [name for name in spoilable if name not in self.operation.shared_inputs]
        for size in sizes:
            period = _FEW_DISTINCT_ITEMS if kind is kinds.SIGNATURE else size
            batch = [self.oracle.example(self.operation, item % period) for item in range(size)]
            if size < sizes[-1] or size == 1 or not names:
                yield batch
            for name in names if size == sizes[-1] else ():
                middle = size // 2
                yield [*batch[:middle], self._spoil(batch[middle], name), *batch[middle + 1 :]]

    def _spoil(self, example: Example, name: str) -> Example:
        value = example.inputs[name] or b"\0"  # an empty message is spoiled by one byte more
        inputs = {**example.inputs, name: bytes([value[0] ^ 1]) + value[1:]}
        expected = self.oracle.answer(self.operation, inputs, example.entropy)
        return Example(inputs, example.entropy, expected)

    def call(self, batch: Sequence[Example]) -> Call:
        return [each.inputs for each in batch], [self.oracle.source(each.entropy) for each in batch]

    def with_other_secrets(self, batch: Sequence[Example]) -> Iterator[Call]:
        """Yield the call, and then others with the same public inputs."""
        yield self.call(batch)
        for turn in range(1, 1 + _OTHER_SECRETS):
            items = [
                {**each.inputs, **self._secrets(each, len(batch) + turn + item, turn)}
                for item, each in enumerate(batch)
            ]
            entropies = (derive(SEED_BYTES, self.seed, "other", turn, i) for i in range(len(batch)))
            yield items, [self.oracle.source(entropy) for entropy in entropies]

    def _secrets(self, example: Example, donor: int, key_owner: int) -> dict[str, bytes]:
        kind = self.configuration.implementation.kind
        secrets = {}
        for field in self.operation.inputs:
            if is_secret(field, kind):
                size = len(example.inputs[field.name])
                owner = key_owner if field.shared else donor
                value = self.oracle.value(self.operation, field, owner)
                secrets[field.name] = (value + derive(size, self.seed, field.name, owner))[:size]
        return secrets
