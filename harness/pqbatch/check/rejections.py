"""Tells a KEM's rejection from its acceptance, where there is no other code to compare with.

Where the secret is hashed with the ciphertext, as in Saber, an accepted forgery gives another
secret than the honest item does. But only a rejection depends on the rejection key.

This needs the scheme's word on which bytes are compared with a re-encryption. In NTRU, Classic
McEliece and hybrids, a changed ciphertext may be a valid one for another secret.
"""

import math
from collections.abc import Sequence

from pqbatch.check.alterations import Flip
from pqbatch.check.batches import Batches
from pqbatch.check.oracle import Example
from pqbatch.plugins.crafted_cases import low_bits
from pqbatch.plugins.execution import OK, Result
from pqbatch.plugins.primitives import Primitive

# Two hashes differ in fewer than n/2 - sqrt(this n) of their n bits once in 2^45 (Hoeffding).
_IMPROBABLE = 45 * math.log(2) / 2
# Its rejection is taken for a hash once so many changes of key have altered this share of it.
_HASH_LIKE_ITEMS, _HASH_LIKE_SHARE = 4, 0.35


class Rejections:
    def __init__(self, batches: Batches, scheme: Primitive) -> None:
        self._batches = batches
        self._rejection_byte = scheme.records.rejection_byte
        self._compared = {bit // 8 for bit in low_bits(scheme.harmless["ct"])}
        self._honest = batches.oracle.example(batches.operation, 0)
        self._hash_like = 0
        self._has_status = False  # for a rejection

    def require(self, spoiled: Sequence[Example]) -> None:
        """Raise a FaultError if the reference accepted any of these alterations of item 0."""
        forgeries = {
            each.oddity: each
            for each in spoiled
            if isinstance(each.oddity, Flip) and each.oddity.bits[0] // 8 in self._compared
        }
        unrefused = {how: each for how, each in forgeries.items() if each.expected.status == OK}
        self._has_status |= len(unrefused) < len(forgeries)
        if self._rejection_byte is None:
            for how in unrefused if self._has_status else ():
                self._refuse(how, "the status is OK, though it rejects other such changes")
        elif unrefused:
            others = self._under_another_key(self._rejection_byte, list(unrefused.values()))
            for (how, example), other in zip(unrefused.items(), others, strict=True):
                self._require_change(how, example.expected.outputs["ss"], other.outputs["ss"])

    def _under_another_key(self, byte: int, examples: Sequence[Example]) -> list[Result]:
        sk = self._honest.inputs["sk"]
        key = Flip("sk", (8 * (byte % len(sk)),)).apply(sk)
        items = [{**each.inputs, "sk": key} for each in examples]
        entropies = [each.entropy for each in examples]
        return self._batches.oracle.answers(self._batches.operation, items, entropies)

    def _require_change(self, how: Flip, one: bytes, other: bytes) -> None:
        changed = (int.from_bytes(one, "little") ^ int.from_bytes(other, "little")).bit_count()
        bits = 8 * len(one)
        self._hash_like += changed > _HASH_LIKE_SHARE * bits
        is_hash = self._hash_like >= _HASH_LIKE_ITEMS
        if not changed:
            self._refuse(how, "the secret does not depend on the rejection key")
        elif is_hash and changed < bits / 2 - math.sqrt(_IMPROBABLE * bits):
            share = f"{changed} of the secret's {bits} bits"
            self._refuse(how, f"another rejection key changes only {share}")

    def _refuse(self, how: Flip, sign: str) -> None:
        self._batches.spoiler.refuse_unless_excused(self._honest, how, sign)
