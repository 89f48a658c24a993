"""Turns the knobs and batch sizes on a command line into what can be run, or a clear error."""

import itertools
import math
from collections.abc import Mapping, Sequence

from pqbatch.base.memory import memory_bytes
from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins.descriptors import Configuration, Implementation, Operation

# A batch under one key is timed under this many keys in turn, each with inputs of its own.
SHARED_KEYS = 4
_MAX_COMBINATIONS = 10_000
# What the harness keeps for an item besides its fields: status, lengths, seed and stream.
_ITEM_OVERHEAD_BYTES = 64


def configure_all(
    implementations: Sequence[Implementation], knobs: Mapping[str, Sequence[str]]
) -> list[Configuration]:
    """Return each implementation with every combination of the values of the knobs that it has."""
    known = {name for implementation in implementations for name in implementation.knobs}
    for name in knobs.keys() - known:
        raise unknown_name("knob", name, known)
    if (count := math.prod(map(len, knobs.values()))) > _MAX_COMBINATIONS:
        raise InputError(f"the knobs make {count} combinations; the limit is {_MAX_COMBINATIONS}")
    settings = [dict(zip(knobs, row, strict=True)) for row in itertools.product(*knobs.values())]
    return list(dict.fromkeys(each.configure(s) for each in implementations for s in settings))


def item_bytes(operation: Operation, message_bytes: int) -> int:
    inputs = [each for each in operation.inputs if not each.shared]
    fields = [*inputs * (SHARED_KEYS if operation.shared_inputs else 1), *operation.outputs]
    return _ITEM_OVERHEAD_BYTES + sum(each.size or message_bytes for each in fields)


def require_memory(batch: int, bytes_per_item: int, subject: str) -> None:
    allowed = memory_bytes() // 2
    if batch * bytes_per_item > allowed:
        raise InputError(
            f"a batch of {batch} is too large: the limit for {subject} is "
            f"{allowed // bytes_per_item}, from {bytes_per_item} bytes an item in half of this "
            f"machine's {memory_bytes() / 2**30:.1f} GiB"
        )
