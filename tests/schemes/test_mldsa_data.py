"""What ML-DSA's data tell the check is true of the model, and of another library."""

import hashlib

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import mldsa

from models import mldsa_cheat
from models.mldsa import PARAMETERS, MlDsa, pure
from support import ROOT

MEAN_ATTEMPTS = {44: 4.25, 65: 5.1, 87: 3.85}  # FIPS 204, table 1


def xi_and_rnd(case):
    return [(c[:32], c[32:]) for c in (each.ljust(64, b"\0") for each in case.coins or [b""])]


def permutations(size, operation, *arguments):
    model = MlDsa(size)
    getattr(model, operation)(*arguments)
    return model.permutations


@pytest.mark.parametrize("size", PARAMETERS)
def test_the_digests_are_the_models(catalog, size):
    model = MlDsa(size)
    cases = [case for case in catalog.primitive(f"ml-dsa-{size}").crafted if case.sha256]
    assert len(cases) >= 2
    for case in cases:
        whole, public = hashlib.sha256(), hashlib.sha256()
        for xi, rnd in xi_and_rnd(case):
            pk, sk = model.keygen(xi)
            sig = model.sign(sk, pure(case.inputs["msg"]), rnd) if case.inputs else b""
            whole.update(pk + sk + sig)
            public.update(pk + sig)
        assert (whole.hexdigest(), public.hexdigest()) == (case.sha256, case.public_sha256)


@pytest.mark.parametrize("size", PARAMETERS)
def test_each_bound_alone_decides_an_attempt_on_either_side(catalog, size):
    model, case = MlDsa(size), catalog.primitive(f"ml-dsa-{size}").crafted[1]
    deciding = set()
    for xi, rnd in xi_and_rnd(case):
        pk, sk = model.keygen(xi)
        mu = model.mu(pk, pure(case.inputs["msg"]))
        for excess in map(model.excess, model.attempts(model.read_key(sk), mu, rnd)):
            failing = [pair for pair in excess.items() if pair[1] > 0]
            deciding.update(failing if len(failing) == 1 else [] if failing else excess.items())
    assert deciding >= {(test, by) for test in ("z", "-z", "r0", "-r0", "hints") for by in (0, 1)}


def test_one_seed_needs_a_third_block_for_a_secret(catalog):
    primitive = catalog.primitive("ml-dsa-65")
    ((xi, _),) = xi_and_rnd(primitive.crafted[2])
    assert permutations(65, "keygen", xi) == primitive.floor["keygen"]["keccak-f1600"] + 1


def test_the_forgeries_are_what_the_cheat_makes():
    assert (ROOT / "schemes/mldsa/forgeries.toml").read_text() == mldsa_cheat.toml()


@pytest.mark.parametrize("size", PARAMETERS)
def test_each_forgery_fails_one_test_alone_and_another_library_rejects_it(catalog, size):
    model, message = MlDsa(size), pure(mldsa_cheat.MESSAGE)
    own_pk, sk = model.keygen(bytes(32))
    cases = {case.what: case for case in catalog.primitive(f"ml-dsa-{size}").crafted}
    for test, what in mldsa_cheat.WHAT.items():
        pk, sig = cases[what].inputs.get("pk", own_pk), cases[what].inputs.get("sig")
        if ending := cases[what].endings.get("sig"):
            sig = model.sign(sk, message)[: -len(ending)] + ending
        assert model.faults(pk, model.mu(pk, message), sig) == {test}
        theirs = getattr(mldsa, f"MLDSA{size}PublicKey").from_public_bytes(pk)
        with pytest.raises(InvalidSignature):
            theirs.verify(sig, mldsa_cheat.MESSAGE)


@pytest.mark.parametrize("size", PARAMETERS)
def test_the_floors_are_the_models_permutations(catalog, size):
    model, message = MlDsa(size), pure(bytes(32))
    pk, sk = model.keygen(bytes(32))
    key, mu = model.read_key(sk), model.mu(pk, message)
    attempts = len(list(model.attempts(key, mu, bytes(32))))
    # The matrix, mu and the seed of the masks are hashed once.
    once = permutations(size, "read_key", sk) + 2
    attempt = (permutations(size, "sign", sk, message) - once) / attempts
    seed = model.h(bytes(32) + bytes([model.k, model.l]), 96)[32:]
    secrets = sum(permutations(size, "secret", seed, n) for n in range(model.k + model.l))
    fewest = (model.k + model.l) * model.eta // 2
    expected = {
        "keygen": permutations(size, "keygen", bytes(32)) - secrets + fewest,
        "sign": round(once + MEAN_ATTEMPTS[size] * attempt),
        "verify": permutations(size, "verify", pk, message, model.sign(sk, message)),
    }
    floor = catalog.primitive(f"ml-dsa-{size}").floor
    assert floor == {name: {"keccak-f1600": count} for name, count in expected.items()}
