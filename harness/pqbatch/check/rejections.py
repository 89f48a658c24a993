"""Tells a KEM's rejection from its acceptance, where there is no other code to compare with.

Where the secret is hashed with the ciphertext, as in Saber, an accepted forgery gives another
secret than the honest item does. But only a rejection depends on the rejection key.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

from pqbatch.check.alterations import Flip, Swap
from pqbatch.check.batches import Batches
from pqbatch.errors import FaultError
from pqbatch.execution import OK, Result
from pqbatch.oracle import Example

# The first spoiled items show how it rejects.
_SAMPLES, _FEW = 32, 4
# A rejection key has 16 bytes or more, and lies near one end of the secret key.
_KEY_BYTES, _PLACES_FROM_EACH_END = 16, 6
# Two hashes differ in fewer than n/2 - sqrt(this n) of their n bits once in 2^45 (Hoeffding).
_IMPROBABLE = 45 * math.log(2) / 2
_HASH_LIKE_SHARE = 0.35


class Rejections:
    def __init__(self, batches: Batches, rejection_byte: int | None) -> None:
        self._batches = batches
        self._named_byte = rejection_byte
        self._samples: list[Example] | None = []
        self._is_explicit = False
        self._other_key = b""  # the secret key, with another rejection key
        self._is_hashed = False

    def require(self, spoiled: Sequence[Example]) -> None:
        """Raise a FaultError if the reference accepted any of these alterations of item 0."""
        if self._samples is not None:
            self._samples += spoiled
            if len(self._samples) < _SAMPLES:
                return
            spoiled, self._samples = self._samples, None
            self._observe(spoiled)
        for example in (
            each for each in spoiled if self._is_explicit and each.expected.status == OK
        ):
            self._refuse(example, "the status is OK, though it rejects other such changes")
        implicit = [each for each in spoiled if each.expected.status == OK]
        if not (self._other_key and implicit):
            return
        for example, other in zip(implicit, self._under(self._other_key, implicit), strict=True):
            changed, bits = _distance(example.expected, other)
            if not changed:
                self._refuse(example, "the secret does not depend on the rejection key")
            elif self._is_hashed and changed < bits / 2 - math.sqrt(_IMPROBABLE * bits):
                share = f"{changed} of the secret's {bits} bits"
                self._refuse(example, f"another rejection key changes only {share}")

    def _observe(self, samples: Sequence[Example]) -> None:
        implicit = [each for each in samples if each.expected.status == OK]
        self._is_explicit = not implicit
        if implicit and (key := self._find_other_key(implicit[:_FEW])):
            self._other_key = key
            pairs = zip(implicit, self._under(key, implicit), strict=True)
            distances = [_distance(example.expected, other) for example, other in pairs]
            like_hashes = sum(changed > _HASH_LIKE_SHARE * bits for changed, bits in distances)
            self._is_hashed = like_hashes >= _FEW

    def _find_other_key(self, spoiled: Sequence[Example]) -> bytes:
        """Look for a byte that the honest item does not depend on, and a spoiled one does."""
        honest = self._batches.oracle.example(self._batches.operation, 0)
        sk = honest.inputs["sk"]

        def changed_at(byte: int) -> bytes:
            return Flip("sk", (8 * (byte % len(sk)),)).apply(sk)

        if self._named_byte is not None:
            return changed_at(self._named_byte)
        steps = range(0, min(len(sk), _PLACES_FROM_EACH_END * _KEY_BYTES), _KEY_BYTES)
        for key in (changed_at(byte) for step in steps for byte in (-1 - step, step)):
            with suppress(FaultError):  # a damaged key is not the code's to survive
                if self._under(key, [honest]) == [honest.expected] and any(
                    self._under(key, [each])[0].outputs != each.expected.outputs for each in spoiled
                ):
                    return key
        return b""

    def _under(self, key: bytes, examples: Sequence[Example]) -> list[Result]:
        items = [{**each.inputs, "sk": key} for each in examples]
        entropies = [each.entropy for each in examples]
        return self._batches.oracle.answers(self._batches.operation, items, entropies)

    def _refuse(self, example: Example, sign: str) -> None:
        assert isinstance(example.oddity, Flip | Swap)
        honest = self._batches.oracle.example(self._batches.operation, 0)
        self._batches.spoiler.refuse_unless_excused(honest, example.oddity, sign)


def _distance(one: Result, other: Result) -> tuple[int, int]:
    """Return in how many bits two secrets differ, and how many they have."""
    a, b = (int.from_bytes(each.outputs["ss"], "little") for each in (one, other))
    return (a ^ b).bit_count(), 8 * len(one.outputs["ss"])
