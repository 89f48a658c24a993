"""What the schemes' data tell the check is true of the independent models."""

import hashlib
import random

import numpy as np
import pytest

from models.mlkem import XOF_BLOCK, MlKem, Q, decode
from models.saber import Saber
from pqbatch.check.alterations import Flip
from pqbatch.check.crafted import edited
from pqbatch.check.oracle import Example
from pqbatch.plugins.crafted_cases import low_bits

SIZES = [512, 768, 1024]
THREE_BLOCKS = 3 * XOF_BLOCK * 8 // 12  # of candidates


def candidates_needed(rho, k):
    streams = (hashlib.shake_128(rho + bytes([j, i])) for i in range(k) for j in range(k))
    return [np.flatnonzero(decode(s.digest(5 * XOF_BLOCK), 12) < Q)[255] + 1 for s in streams]


@pytest.mark.parametrize("size", SIZES)
def test_the_seeds_need_extra_blocks_and_give_their_digest(catalog, size):
    model, case = MlKem(size), catalog.primitive(f"ml-kem-{size}").crafted[2]
    digest, needs = hashlib.sha256(), []
    for coins in case.coins:
        ek, dk = model.keygen(coins.ljust(32, b"\0"), bytes(32))
        ct, ss = model.encaps(ek, bytes(32))
        digest.update(ek + dk + ct + ss + model.decaps(dk, ct))
        needs.append(candidates_needed(ek[-32:], model.k))
    assert digest.hexdigest() == case.sha256
    is_long = np.array(needs) > THREE_BLOCKS
    assert is_long.any(axis=0).all() and is_long.sum(axis=1).max() >= 2
    assert {THREE_BLOCKS, THREE_BLOCKS + 1} <= set(np.ravel(needs))


@pytest.mark.parametrize("size", SIZES)
def test_kyber_has_the_harmless_bits_of_ml_kem(catalog, size):
    assert (
        catalog.primitive(f"kyber{size}").harmless == catalog.primitive(f"ml-kem-{size}").harmless
    )


@pytest.mark.parametrize("size", SIZES)
def test_the_model_refuses_every_edited_key(catalog, size):
    model, own = MlKem(size), catalog.implementations[f"ml-kem-{size}/portable"]
    ek, dk = model.keygen(bytes(32), bytes(32))
    honest = Example({"pk": ek, "sk": dk}, b"", None)
    modulus, hashes = (
        [each.inputs for each in edited(case, own.operations[case.operations[0]], None, honest)]
        for case in catalog.primitive(own.primitive).crafted[:2]
    )
    assert {np.argmax(decode(each["pk"][:-32], 12)) for each in modulus} == set(
        range(256 * model.k)
    )
    assert all(model.encaps(each["pk"], bytes(32)) is None for each in modulus)
    assert all(model.decaps(each["sk"], b"") is None for each in hashes)
    assert len({each["sk"] for each in hashes}) == 512


@pytest.mark.parametrize(
    "name", [*(f"ml-kem-{s}" for s in SIZES), "lightsaber", "saber", "firesaber"]
)
def test_harmless_bits_leave_the_message_alone_even_in_pairs(catalog, name):
    chance = random.Random(name)
    model = MlKem(int(name[7:])) if name.startswith("ml") else Saber(name)
    pk, sk = model.keygen(*(chance.randbytes(32) for _ in range(2 if name.startswith("ml") else 3)))
    ct, _ = model.encaps(pk, chance.randbytes(32))
    bits = list(low_bits(catalog.primitive(name).harmless["ct"]))
    assert {bit // 8 for bit in bits} == set(range(len(ct)))
    assert {bit % 64 for bit in bits} == set(range(64))
    for _ in range(100):
        changed = Flip("ct", tuple(chance.sample(bits, 2))).apply(ct)
        assert model.decrypt(sk, changed) == model.decrypt(sk, ct)
