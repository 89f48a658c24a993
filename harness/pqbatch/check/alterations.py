"""Ways to spoil one input of an item, in the order in which they are worth trying."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pqbatch.plugins import kinds

_WORD_BITS = 64
# What a loop over vectors leaves at either end, and where encodings keep counts and padding.
_END_BYTES = 64
# Between two changes that cancel in a sum over bytes, words or vectors. 0 is any such distance.
_PAIR_DISTANCES = (1, 2, 4, 8, 16, 32, 64, 0)
_PARTNERS_TRIED = 40
_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2


class Flip(NamedTuple):
    """Bits are numbered from the lowest of the first byte."""

    field: str
    bits: tuple[int, ...]

    def apply(self, value: bytes) -> bytes:
        changed = bytearray(value)
        for bit in self.bits:
            changed[bit // 8] ^= 1 << bit % 8
        return bytes(changed)

    def __str__(self) -> str:
        places = [f"bit {bit % 8} of byte {bit // 8}" for bit in self.bits]
        which = " and ".join(places) if len(places) <= 2 else f"{len(places)} bits"
        return f"{which} of the {kinds.field_title(self.field)} changed"


class Swap(NamedTuple):
    """Another value in the field's place."""

    field: str
    value: bytes
    words: str  # with {} for the field

    def apply(self, _: bytes) -> bytes:
        return self.value

    def __str__(self) -> str:
        return self.words.format(kinds.field_title(self.field))


Alteration = Flip | Swap


def spread(count: int, offset: int = 0) -> Iterator[int]:
    """Yield 0 to count - 1: the last, the first, and the rest so that any part lies evenly."""
    yield from dict.fromkeys((count - 1, 0) if count else ())
    inner = count - 2
    stride = next(
        s for s in itertools.count(round(inner * _GOLDEN_SECTION)) if math.gcd(s, inner) == 1
    )
    yield from (1 + (offset + step * stride) % inner for step in range(inner))


def other_lengths(field: str, value: bytes) -> list[Swap]:
    longer = Swap(field, value + b"\x01", "the {} one byte longer")
    return [longer, Swap(field, value[:-1], "the {} one byte shorter")] if value else [longer]


def blanks(field: str, value: bytes, is_variable: bool) -> list[Swap]:
    swaps = [Swap(field, bytes(len(value)), "a {} of zeros")]
    swaps += [Swap(field, b"\xff" * len(value), "a {} of ones")]
    swaps += [Swap(field, b"", "an empty {}")] * is_variable
    return [each for each in swaps if each.value != value]


class FieldFlips:
    """Every change to one field that the whole check makes, those that tell most first.

    These are the ends, each bit position of a word, one bit of every byte, changes that could
    cancel and, if `every_bit`, all other bits. Only a change that leaves a KEM's decrypted message
    alone reaches its comparison, so bits that are known to be `harmless` are preferred.
    """

    def __init__(
        self, field: str, size: int, seed: int, every_bit: bool, harmless: Sequence[int] = ()
    ) -> None:
        self._field, self._size = field, size
        self._random = random.Random(f"{seed}/{field}")
        self._offset = self._random.randrange(1 << 32)
        self._every_bit = every_bit
        self._pool: Sequence[int] = [bit for bit in harmless if bit < 8 * size] or range(8 * size)
        self._in_pool = self._pool if isinstance(self._pool, range) else set(self._pool)
        self._firsts = dict.fromkeys([*self._ends(), *self._word_positions()] if size else ())
        self._first_bytes = {bit // 8 for bit in self._firsts}
        self._several = list(dict.fromkeys(self._cancelling() if size else ()))

    def __len__(self) -> int:
        return (8 * self._size if self._every_bit else self.leading) + len(self._several)

    @property
    def leading(self) -> int:
        """How many of the first reach every byte."""
        return len(self._firsts) + self._size - len(self._first_bytes)

    @property
    def telling(self) -> int:
        """How many of the first also have a pair at each position and distance."""
        return self.leading + min(len(self._several), _WORD_BITS * len(_PAIR_DISTANCES) + 16)

    def __iter__(self) -> Iterator[Flip]:
        def bytes_in_turn() -> Iterator[int]:
            return spread(self._size, self._offset)

        one_each = (self._bit_of(byte) for byte in bytes_in_turn() if byte not in self._first_bytes)
        yield from (Flip(self._field, (bit,)) for bit in itertools.chain(self._firsts, one_each))
        yield from (Flip(self._field, bits) for bits in self._several)
        for turn, byte in itertools.product(range(8), bytes_in_turn()) if self._every_bit else ():
            bit = 8 * byte + (byte + turn) % 8
            if bit not in self._firsts and (byte in self._first_bytes or bit != self._bit_of(byte)):
                yield Flip(self._field, (bit,))

    def _bit_of(self, byte: int) -> int:
        # From word to word, the choice goes through all positions.
        bits = (8 * byte + (self._offset + byte + byte // 8 + turn) % 8 for turn in range(8))
        first = next(bits)
        return (
            first
            if first in self._in_pool
            else next(filter(self._in_pool.__contains__, bits), first)
        )

    def _ends(self) -> Iterator[int]:
        last = self._size - 1
        yield from (8 * byte + bit for bit in (0, 7, *range(1, 7)) for byte in (last, 0))

    def _word_positions(self) -> Iterator[int]:
        yield from (bit for position in range(_WORD_BITS) for bit in self._at(position, 1))
        for step in range(min(_END_BYTES, self._size)):
            yield from map(self._bit_of, (self._size - 1 - step, step))

    def _at(self, position: int, count: int, period: int = _WORD_BITS) -> list[int]:
        """Return up to so many bits of the pool, each at that position of some word."""
        bits: Sequence[int] = range(position, 8 * self._size, period)
        if not isinstance(self._pool, range):
            bits = [bit for bit in bits if bit in self._in_pool]
        return self._random.sample(bits, min(count, len(bits)))

    def _cancelling(self) -> Iterator[tuple[int, ...]]:
        # A sum over bytes wraps at 256, and so does a count of them.
        for position in range(8):
            for count in {256, 256 >> position}:
                if len(bits := self._at(position, count, period=8)) == count:
                    yield tuple(sorted(bits))
        for _ in range(4 if self._every_bit else 1):
            for distance, position in itertools.product(_PAIR_DISTANCES, range(_WORD_BITS)):
                for bit in self._at(position, 1):
                    yield from self._pair(bit, 8 * distance)

    def _pair(self, bit: int, stride: int) -> Iterator[tuple[int, ...]]:
        if stride:
            partners = [
                bit + sign * n * stride for n in range(1, _PARTNERS_TRIED) for sign in (1, -1)
            ]
        else:
            partners = [*self._at(bit % 8, 2, period=8)]
        for partner in partners:
            if partner != bit and partner in self._in_pool:
                yield min(bit, partner), max(bit, partner)
                return
