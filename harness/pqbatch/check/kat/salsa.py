"""The Salsa20 core, and what SUPERCOP's tests build on it: their inputs and their checksum."""

import struct
from collections.abc import Iterable
from operator import itemgetter

# The checksum takes a block for every 16 bytes, so a round's four quarters run at once: an integer
# holds one diagonal of the matrix, a word in each 64 bits.
_DIAGONALS = (0, 5, 10, 15, 4, 9, 14, 3, 8, 13, 2, 7, 12, 1, 6, 11)
_to_diagonals = itemgetter(*_DIAGONALS)
_from_diagonals = itemgetter(*map(_DIAGONALS.index, range(16)))
_PACKED, _SPREAD = struct.Struct("<16I"), struct.Struct("<" + "I4x" * 16)
_WORDS = sum(0xFFFFFFFF << 64 * lane for lane in range(4))
_TWICE = (1 << 32) + 1  # a word beside its copy, shifted right, is a rotation

_INPUT_KEY = b"generate inputs for test vectors"


def core(key: bytes, block: bytes) -> bytes:
    """Return the 64 bytes of Salsa20/20 for a 32-byte key, and 16 bytes as nonce and counter."""
    matrix = b"expa" + key[:16] + b"nd 3" + block + b"2-by" + key[16:] + b"te k"
    start = int.from_bytes(_SPREAD.pack(*_to_diagonals(_PACKED.unpack(matrix))), "little")
    a, b, c, d = (start >> shift & _WORDS for shift in (0, 256, 512, 768))
    for _ in range(20):
        b ^= (a + d & _WORDS) * _TWICE >> 32 - 7 & _WORDS
        c ^= (b + a & _WORDS) * _TWICE >> 32 - 9 & _WORDS
        d ^= (c + b & _WORDS) * _TWICE >> 32 - 13 & _WORDS
        a ^= (d + c & _WORDS) * _TWICE >> 32 - 18 & _WORDS
        # Transposes the matrix, so that columns and rows take turns.
        b, c, d = (
            (d >> 64 | d << 192) & _WORDS,
            (c >> 128 | c << 128) & _WORDS,
            (b >> 192 | b << 64) & _WORDS,
        )
    end = start + (a | b << 256 | c << 512 | d << 768)
    return _PACKED.pack(*_from_diagonals(_SPREAD.unpack(end.to_bytes(128, "little"))))


class Inputs:
    """Messages and choices. Each draw has a nonce of its own, an empty one too."""

    def __init__(self) -> None:
        self._nonce = 0

    def draw(self, length: int) -> bytes:
        counters = (struct.pack("<QQ", self._nonce, i) for i in range(-(-length // 64)))
        drawn = b"".join(core(_INPUT_KEY, counter) for counter in counters)[:length]
        self._nonce += 1
        return drawn

    def below(self, bound: int) -> int:
        return int.from_bytes(self.draw(8), "little") % bound


def checksum(values: Iterable[bytes]) -> str:
    state = bytes(32)
    for value in values:
        whole = len(value) // 16 * 16
        for start in range(0, whole, 16):
            state = core(state, value[start : start + 16])[:32]
        padded = (value[whole:] + b"\x01").ljust(16, b"\0")
        state = core(bytes([state[0] ^ 1]) + state[1:], padded)[:32]
    return state.hex()
