"""Cuts known answers into batches that fill an implementation's lanes."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import TypeVar

from pqbatch.plugins.descriptors import Implementation, Operation

_Item = TypeVar("_Item")


def batches(
    items: Sequence[_Item], implementation: Implementation, operations: Sequence[Operation]
) -> Iterator[Sequence[_Item]]:
    """Yield two full groups of lanes and a tail at a time, where the operations allow that."""
    limits = [each.max_batch for each in operations if each.max_batch]
    size = min([2 * implementation.lanes + 1, *limits])
    return (items[first : first + size] for first in range(0, len(items), size))


def in_every_lane(
    items: Sequence[_Item], implementation: Implementation, operations: Sequence[Operation]
) -> Iterator[Sequence[_Item]]:
    """As `batches`, but items that are too few to reach the last lane are repeated."""
    enough = list(islice(cycle(items), max(len(items), implementation.lanes)))
    return batches(enough, implementation, operations)
