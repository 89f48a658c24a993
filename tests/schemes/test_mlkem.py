"""ML-KEM's kernels against NIST's vectors, an independent model and another library."""

import functools
import itertools
import random
from hashlib import sha3_512, shake_256

import pytest
from cryptography.exceptions import UnsupportedAlgorithm

from models.mlkem import PARAMETERS, MlKem, Q, decode, encode, sample_entry, spoil
from pqbatch.check.kat.acvp_file import read_acvp
from pqbatch.plugins.execution import OK, REJECTED, Executor
from support.lattices import IMPLEMENTATIONS, assert_no_division, runnable_implementation


class Supply:
    """One request's randomness."""

    def __init__(self, data):
        self.data = data

    def draw(self, length):
        assert length == len(self.data)
        return self.data


class Kem:
    """One implementation. An item that is refused gives None."""

    def __init__(self, executor, implementation, size):
        self.executor, self.implementation, self.size = executor, implementation, size
        self.lanes, self.model = implementation.lanes, MlKem(size)

    def call(self, name, items, coins=None):
        operation = self.implementation.operations[name]
        sources = [Supply(each) for each in coins or [b""] * len(items)]
        results = self.executor.run(self.implementation.configure(), operation, items, sources)
        assert {result.status for result in results} <= {OK, REJECTED}
        return [tuple(r.outputs.values()) if r.status == OK else None for r in results]

    def keygen(self, seeds):
        return self.call("keygen", [{}] * len(seeds), seeds)

    def encaps(self, eks, ms, name="encaps"):
        return self.call(name, [{"pk": ek} for ek in eks], ms)

    def decaps(self, dks, cts, name="decaps"):
        items = [{"sk": dk, "ct": ct} for dk, ct in zip(dks, cts, strict=True)]
        return [each and each[0] for each in self.call(name, items)]

    def assert_agrees(self, items):
        seeds, eks, dks, ms, cts, secrets = map(list, zip(*items, strict=True))
        assert self.keygen(seeds) == list(zip(eks, dks, strict=True))
        assert self.encaps(eks, ms) == list(zip(cts, secrets, strict=True))
        assert self.decaps(dks, cts) == secrets


@pytest.fixture(params=[f"{size}/{name}" for size in PARAMETERS for name in IMPLEMENTATIONS])
def kem(request):
    catalog, implementation = runnable_implementation(request, f"ml-kem-{request.param}")
    with Executor(catalog.launch) as executor:
        yield Kem(executor, implementation, int(request.param.split("/")[0]))


def seed_of(number):
    return random.Random(number).randbytes(64)


@functools.cache
def item(size, number):
    """The model's seed, ek, dk, m, ct and ss."""
    model, seed, m = MlKem(size), seed_of(number), random.Random(f"m{number}").randbytes(32)
    ek, dk = model.keygen(seed[:32], seed[32:])
    return seed, ek, dk, m, *model.encaps(ek, m)


@functools.cache
def long_entries(size, number):
    """The entries of that item's matrix that take more than three blocks."""
    k = MlKem(size).k
    rho = sha3_512(seed_of(number)[:32] + bytes([k])).digest()[:32]
    return {(i, j) for i in range(k) for j in range(k) if sample_entry(rho, i, j)[1] > 3}


def first_item(size, wanted):
    return item(size, next(n for n in itertools.count() if wanted(long_entries(size, n))))


@pytest.mark.shortcuts("least_check")
def test_check_passes_everything_that_runs_here(lab):
    assert " 0 failed" in lab("check", "ml-kem-*").stdout


@pytest.mark.parametrize("target", ["native", "aarch64"])
@pytest.mark.parametrize(("file", "cases"), [("keyGen", 17), ("encapDecap", 38)])
def test_kat_check_passes_every_acvp_case(request, lab, vectors, file, cases, target):
    catalog = request.getfixturevalue("catalog" if target == "native" else "cross_catalog")
    prompt, expected = (vectors / f"mlkem/{file}-{p}.json" for p in ("prompt", "expectedResults"))
    done = lab(
        "kat", "check", "ml-kem-*", prompt, "--expected", expected, *catalog.launch.options()
    )
    runnable = [each for each in catalog.select(["ml-kem-*"]) if not catalog.why_not_runnable(each)]
    assert done.stdout.count(f" {cases} cases passed\n") == len(runnable) >= 3


def test_acvps_bad_keys_are_refused_by_the_operations_themselves(kem, vectors):
    files = (vectors / f"mlkem/encapDecap-{part}.json" for part in ("prompt", "expectedResults"))
    cases = [c for c in read_acvp(*files) if c["parameterSet"] == f"ML-KEM-{kem.size}"]
    *_, m, ct, _ = item(kem.size, 0)
    for name, run, other in (("ek", kem.encaps, m), ("dk", kem.decaps, ct)):
        checks = [case for case in cases if "testPassed" in case and name in case]
        results = run([bytes.fromhex(case[name]) for case in checks], [other] * len(checks))
        assert [each is not None for each in results] == [case["testPassed"] for case in checks]
        assert None in results


@pytest.mark.parametrize("size", [768, 1024])
def test_the_model_agrees_with_the_cryptography_package(size):
    mlkem = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mlkem")
    seed, ek, dk, _, ct, ss = item(size, 0)
    try:
        theirs = getattr(mlkem, f"MLKEM{size}PrivateKey").from_seed_bytes(seed)
    except UnsupportedAlgorithm:
        pytest.skip("this build of cryptography has no ML-KEM")
    assert theirs.public_key().public_bytes_raw() == ek
    assert theirs.decapsulate(ct) == ss
    assert theirs.decapsulate(spoil(ct, 5)) == MlKem(size).decaps(dk, spoil(ct, 5)) != ss


def test_every_batch_size_up_to_two_groups_agrees_with_the_model(kem):
    for count in range(1, 2 * kem.lanes + 2):
        kem.assert_agrees([item(kem.size, number) for number in range(count)])


def test_matrices_that_need_extra_blocks(kem):
    last = kem.model.k - 1
    usual = first_item(kem.size, lambda entries: not entries)
    unlucky = [
        first_item(kem.size, lambda entries: (0, 0) in entries),
        first_item(kem.size, lambda entries: (last, last) in entries),
        first_item(kem.size, lambda entries: (0, last) in entries),
        first_item(kem.size, lambda entries: len(entries) > 1),
    ]
    for place in range(kem.lanes + 1):
        kem.assert_agrees([usual] * place + [unlucky[place % 4]] + [usual] * (kem.lanes - place))
    kem.assert_agrees(unlucky * 5)
    for _, ek, dk, m, ct, ss in unlucky:
        count = kem.lanes + 1
        assert kem.encaps([ek] * count, [m] * count, "encaps-samekey") == [(ct, ss)] * count
        assert kem.decaps([dk] * count, [ct] * count, "decaps-samekey") == [ss] * count


def test_a_coefficient_of_q_in_any_place_fails_its_own_item(kem):
    _, ek, _, m, ct, ss = item(kem.size, 0)
    # Three is prime to every width of register, so this visits every lane and every vector.
    eks = []
    for place in [*range(0, 256 * kem.model.k, 3), 256 * kem.model.k - 1]:
        t = decode(ek[:-32], 12)
        t[place] = 4095 if place % 2 else Q
        eks += [encode(t, 12) + ek[-32:]] + [ek] * (place % 2)
    assert kem.encaps(eks, [m] * len(eks)) == [(ct, ss) if each == ek else None for each in eks]
    assert kem.call("check-pk", [{"pk": each} for each in eks]) == [
        () if each == ek else None for each in eks
    ]
    count = kem.lanes + 1
    assert kem.encaps(eks[:1] * count, [m] * count, "encaps-samekey") == [None] * count


def test_a_key_that_does_not_match_its_hash_fails_its_own_item(kem):
    _, ek, dk, _, ct, ss = item(kem.size, 0)
    ek_start, hash_start = len(dk) - 64 - len(ek), len(dk) - 64
    dks = []
    for byte in [ek_start, hash_start - 33, hash_start - 1, *range(hash_start, hash_start + 32)]:
        dks += [spoil(dk, byte)] + [dk] * (byte % 2)
    assert kem.decaps(dks, [ct] * len(dks)) == [ss if each == dk else None for each in dks]
    count = kem.lanes + 1
    assert kem.decaps(dks[:1] * count, [ct] * count, "decaps-samekey") == [None] * count


@pytest.mark.parametrize("operation", ["decaps", "decaps-samekey"])
def test_a_change_in_any_word_of_a_ciphertext_gives_the_rejection_key(kem, operation):
    _, _, dk, _, ct, ss = item(kem.size, 0)
    cts = []
    for byte in [*range(0, len(ct), 7), len(ct) - 1]:
        cts += [spoil(ct, byte)] + [ct] * (byte % 4 == 0)
    expected = [ss if each == ct else shake_256(dk[-32:] + each).digest(32) for each in cts]
    assert kem.decaps([dk] * len(cts), cts, operation) == expected


def test_extreme_keys_and_ciphertexts_agree_with_the_model(kem):
    model, (_, ek, dk, m, ct, _) = kem.model, item(kem.size, 0)
    size = 256 * model.k
    eks = [encode([value] * size, 12) + ek[-32:] for value in (0, Q // 2, Q - 1)]
    assert kem.encaps(eks, [m] * 3) == [model.encaps(each, m) for each in eks]

    # A decapsulation key may hold coefficients from q up, which are read modulo q.
    def unreduced(data):
        numbers = decode(data, 12)
        return encode(numbers + Q * (numbers + Q < 4096), 12)

    s, z = dk[: len(ek) - 32], dk[-32:]
    dks = [model.decapsulation_key(unreduced(s), ek, z)]
    dks += [model.decapsulation_key(s, unreduced(ek[:-32]) + ek[-32:], z)]
    dks += [model.decapsulation_key(b"\xff" * len(s), b"\xff" * len(ek), z)]
    pairs = list(itertools.product(dks, [ct, bytes(len(ct)), b"\xff" * len(ct)]))
    assert kem.decaps(*zip(*pairs, strict=True)) == [model.decaps(*pair) for pair in pairs]


@pytest.mark.parametrize("size", PARAMETERS)
def test_the_floors_are_the_models_permutations(catalog, size):
    seed, ek, dk, m, ct, _ = first_item(size, lambda entries: not entries)
    arguments = {"keygen": (seed[:32], seed[32:]), "encaps": (ek, m), "decaps": (dk, ct)}
    for operation, given in arguments.items():
        model = MlKem(size)
        getattr(model, operation)(*given)
        floor = catalog.primitive(f"ml-kem-{size}").floor[operation]
        assert floor == {"keccak-f1600": model.permutations}


def test_no_plug_in_has_a_division(catalog):
    assert_no_division(catalog, "ml-kem-768")
