"""The generators behind PQClean's test vectors and SUPERCOP's checksums. None is secure."""

from collections.abc import Iterator
from itertools import count

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

_WORD = (1 << 32) - 1
_PI = [int(digit) for digit in "31415926535897932384626433832795"]
_GOLDEN_RATIO = 0x9E3779B9
_SURF_ROTATIONS = (5, 7, 9, 13) * 3


class Stream:
    """Hands out the bytes of blocks in order, so splitting a request changes nothing."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._left = bytearray()

    def draw(self, length: int) -> bytes:
        while len(self._left) < length:
            self._left += next(self._blocks)
        taken = bytes(self._left[:length])
        del self._left[:length]
        return taken


def surf_stream() -> Stream:
    """Return `notrandombytes`: SURF keyed with the digits of pi, on a counter from 1."""
    return Stream(map(_surf_block, count(1)))


def _surf_block(counter: int) -> bytes:
    """Return the low byte of each of the eight output words, last word first."""
    state = [(counter >> 32 * i) & _WORD ^ key for i, key in enumerate(_PI[12:24])]
    output = _PI[24:]
    for number in range(1, 33):
        for i, bits in enumerate(_SURF_ROTATIONS):
            before = state[i - 1]
            rotated = before << bits | before >> (32 - bits)
            state[i] = state[i] + ((before ^ _PI[i]) + number * _GOLDEN_RATIO ^ rotated) & _WORD
        if number % 16 == 0:
            output = [word ^ mask for word, mask in zip(output, state[4:], strict=True)]
    return bytes(word & 0xFF for word in reversed(output))


def supercop_stream() -> Stream:
    """Return `knownrandombytes`: ChaCha20 from a zero key, which each 768 bytes replace."""
    return Stream(_chacha_blocks())


def _chacha_blocks() -> Iterator[bytes]:
    key = bytes(32)
    while True:
        block = Cipher(algorithms.ChaCha20(key, bytes(16)), None).encryptor().update(bytes(768))
        key = block[:32]
        yield block[32:]
