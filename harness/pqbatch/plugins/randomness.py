"""The deterministic generators that plug-ins draw from while they are checked."""

import hashlib
import io
import secrets
from collections.abc import Callable
from typing import Protocol

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

SEED_BYTES = 48


class Generator(Protocol):
    def draw(self, length: int) -> bytes: ...


class NistGenerator:
    """The AES-256 CTR_DRBG of NIST's known-answer programs, with no derivation function."""

    def __init__(self, seed: bytes) -> None:
        self._key, self._counter = bytes(32), 0
        self._seed = seed  # taken in at the first request, since most items make none

    def draw(self, length: int) -> bytes:
        if seed := self._seed:
            self._seed = b""
            self._rekey(bytes(a ^ b for a, b in zip(self._stream(SEED_BYTES), seed, strict=True)))
        # The key changes after every request, from the blocks that follow those handed out.
        padded = -(-length // 16) * 16
        stream = self._stream(padded + SEED_BYTES)
        self._rekey(stream[padded:])
        return stream[:length]

    def _stream(self, length: int) -> bytes:
        first = ((self._counter + 1) % (1 << 128)).to_bytes(16, "big")
        return Cipher(algorithms.AES(self._key), modes.CTR(first)).encryptor().update(bytes(length))

    def _rekey(self, material: bytes) -> None:
        self._key, self._counter = material[:32], int.from_bytes(material[32:], "big")


class ShakeGenerator:
    """SHAKE256 of the seed and the byte 1, read on from request to request."""

    def __init__(self, seed: bytes) -> None:
        self._sponge = hashlib.shake_256(seed + b"\x01")
        self._position = 0

    def draw(self, length: int) -> bytes:
        self._position += length
        return self._sponge.digest(self._position)[self._position - length :]


class Supply:
    """Given bytes and then zeros, however the requests split them."""

    def __init__(self, supply: bytes) -> None:
        self._stream = io.BytesIO(supply)

    def draw(self, length: int) -> bytes:
        return self._stream.read(length).ljust(length, b"\0")


GENERATORS: dict[str, Callable[[bytes], Generator]] = {
    "nist": NistGenerator,
    "shake256": ShakeGenerator,
}


def timed_stream(seed: int, length: int) -> bytes:
    """Return the first bytes that the runner gives a timed item; see runner/seeded_stream.h."""
    words = []
    for index in range(1, -(-length // 8) + 1):
        word = (seed + index * 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        words.append((word ^ word >> 31).to_bytes(8, "little"))
    return b"".join(words)[:length]


def fresh_seed() -> int:
    return secrets.randbelow(1 << 31)


def derive(length: int, *labels: object) -> bytes:
    """Return bytes that depend on the labels alone, on every machine and Python."""
    return hashlib.shake_128("/".join(map(str, labels)).encode()).digest(length)


def derive_number(bound: int, *labels: object) -> int:
    return int.from_bytes(derive(16, *labels), "little") % bound
