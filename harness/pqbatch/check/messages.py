"""Signs and verifies messages of the lengths at which hashing, or a narrow integer, goes wrong."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pqbatch.check.allowance import growing_steps
from pqbatch.check.alterations import Flip
from pqbatch.check.batches import Batches
from pqbatch.check.oracle import LONGEST_USUAL_MESSAGE, BeyondLimitsError, Example
from pqbatch.plugins.execution import Calling

# Past 2^16, and past 2^8 for a scheme that takes none so long.
_LONG = ((1 << 16) + (1 << 8) + 5, (1 << 8) + 5)
_POWERS = (255, 256, 257, 65_535, 65_536)
# SHA-2's blocks with and without their padding, and the rates of SHA-3 and SHAKE.
_BLOCKS = (56, 64, 72, 104, 112, 128, 136, 168)
_EDGES = [block + step for step in (0, -1, 1) for block in _BLOCKS]
# A scheme hashes other bytes first, so an edge may be at any length. These cover a whole block.
_SHORT = list(dict.fromkeys([*_EDGES, *range(LONGEST_USUAL_MESSAGE + 1)]))


def takes_messages(batches: Batches) -> bool:
    return any(each.name == "msg" and each.variable for each in batches.operation.inputs)


def check_long_message(batches: Batches) -> None:
    for length in _LONG:
        with suppress(BeyondLimitsError):
            return _compare(batches, [length])
    return None


def message_lengths(batches: Batches) -> Iterator[int]:
    """Batches of mixed lengths, and then each length alone and in a whole group."""
    steps, lanes = growing_steps(batches.operation, batches.lanes), batches.fitting(batches.lanes)
    for lengths, is_mixed in ((_SHORT[: len(_EDGES)], True), (_POWERS, False), (_SHORT, True)):
        pending = list(lengths)
        while pending:
            yield (size := min(next(steps), len(pending)) if is_mixed else lanes)
            with suppress(BeyondLimitsError):
                _compare(batches, pending[:size] if is_mixed else pending[:1] * size)
            del pending[: size if is_mixed else 1]
    for length in _SHORT if lanes > 1 else ():
        yield lanes + 1
        _compare(batches, [length] * lanes)
        _compare(batches, [length], Calling.SINGLY)


def _compare(batches: Batches, lengths: Sequence[int], calling: Calling = Calling.TOGETHER) -> None:
    honest = batches.oracle.with_messages(batches.operation, lengths)
    batches.compare(
        [replace(e, oddity=f"a message of {_length(e)} bytes") for e in honest], calling
    )
    if "msg" in batches.spoiler.fields(batches.operation):
        # Where signer and verifier drop the same bytes, only this shows it.
        flips = [(each, Flip("msg", (8 * _length(each) - 8,))) for each in honest if _length(each)]
        if flips:
            batches.compare(batches.spoiler.spoil_each(flips), calling)


def _length(example: Example) -> int:
    return len(example.inputs["msg"])
