"""ML-DSA's kernels against NIST's vectors, an independent model and another library."""

import functools
import hashlib
import itertools
import random

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

from models.mldsa import PARAMETERS, D, MlDsa, pre_hashed, pure
from models.mlkem import encode, spoil
from pqbatch.check.kat.acvp_file import read_acvp
from pqbatch.plugins.execution import OK, REJECTED, Executor
from pqbatch.plugins.randomness import Supply
from support.lattices import IMPLEMENTATIONS, assert_no_division, runnable_implementation
from support.marks import full

ERROR = 2
SHA256_OID = bytes.fromhex("0609608648016503040201")
ACVP_CASES = {"keyGen": 17, "sigGen": 30, "sigVer": 20}  # of each set


class Dsa:
    """One implementation."""

    def __init__(self, executor, implementation, size):
        self.executor, self.implementation, self.size = executor, implementation, size
        self.lanes, self.model = implementation.lanes, MlDsa(size)
        self.schedules = [{}, *[{"refill": "0"}] * ("refill" in implementation.knobs)]

    def call(self, name, items, coins="rnd", **knobs):
        sources = [Supply(each.get(coins, b"")) for each in items]
        operation = self.implementation.operations[name]
        return self.executor.run(self.implementation.configure(knobs), operation, items, sources)

    def keygen(self, items):
        return [result.outputs for result in self.call("keygen", items, "xi")]

    def sign(self, items, form="", **knobs):
        """An item that is refused gives its status."""
        return [r.status or r.outputs["sig"] for r in self.call(f"sign{form}", items, **knobs)]

    def verify(self, items, form=""):
        return [result.status for result in self.call(f"verify{form}", items)]

    def assert_signs_and_verifies(self, items, form=""):
        for knobs in self.schedules:
            assert self.sign(items, form, **knobs) == [each["sig"] for each in items]
        assert self.verify(items, form) == [OK] * len(items)


# The sets share their code, so under an emulator one of them has to do for `make test`.
@pytest.fixture(
    params=[
        full(f"{size}/{name}") if "neon" in name and size != 44 else f"{size}/{name}"
        for size in PARAMETERS
        for name in IMPLEMENTATIONS
    ]
)
def dsa(request):
    catalog, implementation = runnable_implementation(request, f"ml-dsa-{request.param}")
    with Executor(catalog.launch) as executor:
        yield Dsa(executor, implementation, int(request.param[:2]))


@functools.cache
def keys(size, number):
    xi = random.Random(number).randbytes(32)
    return dict(zip(("xi", "pk", "sk"), (xi, *MlDsa(size).keygen(xi)), strict=True))


@functools.cache
def signature(size, key, encoded, rnd):
    return MlDsa(size).sign(keys(size, key)["sk"], encoded, rnd)


def item(size, number, key=None, length=None):
    chance, key = random.Random(f"m{number}"), number if key is None else key
    rnd, msg = chance.randbytes(32), chance.randbytes(3 * number if length is None else length)
    return {**keys(size, key), "msg": msg, "rnd": rnd, "sig": signature(size, key, pure(msg), rnd)}


@pytest.mark.shortcuts("least_check")
def test_check_passes_everything_that_runs_here(lab):
    assert " 0 failed" in lab("check", "ml-dsa-*").stdout


@pytest.mark.parametrize("target", ["native", "aarch64"])
@pytest.mark.parametrize(("file", "cases"), ACVP_CASES.items())
def test_kat_check_passes_every_acvp_case(request, lab, vectors, file, cases, target):
    catalog = request.getfixturevalue("catalog" if target == "native" else "cross_catalog")
    done = lab(
        "kat", "check", "ml-dsa-*", vectors / f"mldsa/acvp-{file}.json", *catalog.launch.options()
    )
    runnable = [each for each in catalog.select(["ml-dsa-*"]) if not catalog.why_not_runnable(each)]
    assert done.stdout.count(f" {cases} cases passed\n") == len(runnable) >= 3


def acvp_items(vectors, file, size):
    """Return them by the form of the operation."""
    names = {"message": "msg", "signature": "sig", "seed": "xi"}
    forms = {}
    for case in read_acvp(vectors / f"mldsa/acvp-{file}.json", None):
        if case["parameterSet"] == f"ML-DSA-{size}":
            given = case.keys() & {*names, "pk", "sk", "rnd", "mu", "context"}
            fields = {names.get(name, name): bytes.fromhex(case[name]) for name in given}
            form = "-mu" if "mu" in case else "-context" if "context" in case else "-internal"
            forms.setdefault(form, []).append({**fields, "is_valid": case.get("testPassed")})
    assert sum(map(len, forms.values())) == ACVP_CASES[file]
    return forms


def test_every_acvp_case_passes_in_every_lane(dsa, vectors):
    def shifted(file):
        for form, items in acvp_items(vectors, file, dsa.size).items():
            yield from ((form, items[:1] * shift + items) for shift in range(dsa.lanes))

    for _, items in shifted("keyGen"):
        assert dsa.keygen(items) == [{"pk": each["pk"], "sk": each["sk"]} for each in items]
    for form, items in shifted("sigGen"):
        assert dsa.sign(items, form) == [each["sig"] for each in items]
    for form, items in shifted("sigVer"):
        assert dsa.verify(items, form) == [OK if each["is_valid"] else REJECTED for each in items]


@pytest.mark.parametrize("size", PARAMETERS)
def test_the_model_passes_acvp(vectors, size):
    model = MlDsa(size)
    for each in acvp_items(vectors, "sigGen", size)["-context"]:
        assert (
            model.sign(each["sk"], pure(each["msg"], each["context"]), each["rnd"]) == each["sig"]
        )
    for each in acvp_items(vectors, "sigVer", size)["-internal"]:
        assert model.verify(each["pk"], each["msg"], each["sig"]) == each["is_valid"]


@pytest.mark.parametrize("size", PARAMETERS)
def test_the_model_agrees_with_the_cryptography_package(size):
    ours = item(size, 1)
    theirs = getattr(mldsa, f"MLDSA{size}PrivateKey").from_seed_bytes(ours["xi"])
    assert theirs.public_key().public_bytes_raw() == ours["pk"]
    theirs.public_key().verify(ours["sig"], ours["msg"])
    assert MlDsa(size).verify(ours["pk"], pure(b"m", b"c"), theirs.sign(b"m", b"c"))


def test_every_batch_size_up_to_two_groups_agrees_with_the_model(dsa):
    for count in range(1, 2 * dsa.lanes + 2):
        items = [item(dsa.size, number) for number in range(count)]
        assert dsa.keygen(items) == [{"pk": each["pk"], "sk": each["sk"]} for each in items]
        dsa.assert_signs_and_verifies(items)
        dsa.assert_signs_and_verifies([item(dsa.size, n, key=0) for n in range(count)], "-samekey")


def test_long_messages_share_the_lanes_with_short_ones(dsa):
    # With tr and the header, these end about the edges of the four blocks that are staged at once.
    lengths = [477, 0, 478, 100_000, 479, 70, 1021, 1022, 1023, 69]
    dsa.assert_signs_and_verifies([item(dsa.size, n, 0, size) for n, size in enumerate(lengths)])


def test_each_interface_signs_what_the_standard_spells_out(dsa):
    given = {**item(dsa.size, 9), "context": b"c" * 255, "oid": SHA256_OID}
    given["digest"] = hashlib.sha256(given["msg"]).digest()
    given["mu"] = dsa.model.mu(given["pk"], b"M'")
    for form, encoded in {
        "-context": pure(given["msg"], given["context"]),
        "-prehash": pre_hashed(given["digest"], SHA256_OID, given["context"]),
        "-internal": given["msg"],
        "-mu": b"M'",
    }.items():
        hedged, deterministic = (
            signature(dsa.size, 9, encoded, r) for r in (given["rnd"], bytes(32))
        )
        dsa.assert_signs_and_verifies([{**given, "sig": hedged}] * 2, form)
        assert dsa.sign([given], form, hedged="0") == [deterministic]


def test_a_bad_item_fails_alone(dsa):
    good = {**item(dsa.size, 0), "context": b""}
    sk, sig, last_s = good["sk"], good["sig"], -32 * D * dsa.model.k - 1
    too_long = {"context": bytes(256)}
    unsigned = [(too_long, ERROR)]
    unsigned += [({"sk": sk[:at] + b"\xff" + sk[at + 1 :]}, REJECTED) for at in (128, last_s)]
    invalid = [(too_long, ERROR), ({"msg": b"other"}, REJECTED), ({"sig": sig[:-1]}, REJECTED)]
    invalid += [({"sig": each}, REJECTED) for each in (b"", sig + b"\0", spoil(sig, len(sig) - 1))]
    for run, fine, cases in ((dsa.sign, sig, unsigned), (dsa.verify, OK, invalid)):
        for (change, status), place in itertools.product(cases, range(dsa.lanes + 1)):
            items, expected = [good] * (dsa.lanes + 1), [fine] * (dsa.lanes + 1)
            items[place], expected[place] = {**good, **change}, status
            assert run(items, "-context") == expected
    assert dsa.sign([{**good, **unsigned[1][0]}] * 3, "-samekey") == [REJECTED] * 3


@functools.cache
def hopeless_key():
    """Its t0 is so large that nearly every attempt needs too many hints. Return it, and two values
    of rnd with their results: one needs hundreds of attempts, and one more than 1,024."""
    model, honest = MlDsa(44), keys(44, 0)
    t0 = np.random.default_rng(0).integers(2, size=256 * model.k) * ((1 << D) - 1)
    sk = honest["sk"][: -32 * D * model.k] + encode(t0, D)
    key, mu = model.read_key(sk), model.mu(honest["pk"], pure(b""))
    rnds = [bytes([8]) * 32, bytes([9]) * 32]
    too_many, many = (list(itertools.islice(model.attempts(key, mu, r), 1025)) for r in rnds)
    assert 256 < len(many) <= 1024 < len(too_many)
    return sk, list(zip(rnds, [REJECTED, model.encode_signature(many[-1])], strict=True))


@pytest.mark.parametrize("dsa", ["44/portable", "44/avx2-x4", "44/avx512-x8"], indirect=True)
def test_signing_gives_up_after_1024_attempts_and_holds_up_no_other_item(dsa):
    (sk, cases), good = hopeless_key(), item(44, 0)
    items = [{"sk": sk, "msg": b"", "rnd": rnd} for rnd, _ in cases] + [good] * dsa.lanes
    assert dsa.sign(items) == [result for _, result in cases] + [good["sig"]] * dsa.lanes


def test_no_plug_in_has_a_division(catalog):
    assert_no_division(catalog, "ml-dsa-65")
