"""X25519 and the hybrid against RFC 7748 and the `cryptography` package."""

import functools
import random

import pytest

from models.mlkem import spoil
from models.x25519 import SMALL_ORDER, Hybrid, P, agree, public_key
from pqbatch.check.kat.records import Record, official_requests
from pqbatch.plugins.execution import OK, REJECTED, Executor
from pqbatch.plugins.randomness import NistGenerator, Supply
from support.lattices import assert_no_division, runnable_implementation
from support.marks import full

CURVES = ["portable", "avx2-x4", "avx512-x8", "ifma-x8"]
NINE = (9).to_bytes(32, "little")


def calls_of(request, name):
    """Yield a function that runs a batch. An item that is refused gives None."""
    catalog, implementation = runnable_implementation(request, name)

    def call(operation, coins=None, **columns):
        rows = zip(*columns.values(), strict=True) if columns else [()] * len(coins)
        items = [dict(zip(columns, row, strict=True)) for row in rows]
        sources = [Supply(each) for each in coins or [b""] * len(items)]
        code = implementation.configure(), implementation.operations[operation]
        results = executor.run(*code, items, sources)
        assert {result.status for result in results} <= {OK, REJECTED}
        outputs = [tuple(r.outputs.values()) if r.status == OK else None for r in results]
        return [each[0] if each and len(each) == 1 else each for each in outputs]

    with Executor(catalog.launch) as executor:
        yield call


@pytest.fixture(params=CURVES)
def curve(request):
    yield from calls_of(request, f"x25519/{request.param}")


@pytest.fixture(params=[*CURVES, "neon-x2", "neon-sha3-x2"])
def hybrid(request):
    yield from calls_of(request, f"x25519mlkem768/{request.param}")


def strings(label, count, size=32):
    generator = random.Random(label)
    return [generator.randbytes(size) for _ in range(count)]


@functools.cache
def exchange(number):
    """The model's coins, pk, sk, coins, ct and ss."""
    first, second = strings(f"a{number}", 1, 96)[0], strings(f"b{number}", 1, 64)[0]
    pk, sk = Hybrid().keygen(first)
    return first, pk, sk, second, *Hybrid().encaps(pk, second)


@pytest.mark.shortcuts("least_check")
def test_check_passes_everything_that_runs_here(lab):
    assert " 0 failed" in lab("check", "x25519*").stdout


@pytest.mark.parametrize("count", [*range(1, 12), 64, 65, 131])
def test_a_batch_agrees_with_the_cryptography_package(curve, count):
    keys, peers = strings("sk", count), strings("half of these are on the twist", count)
    assert curve("keygen-a", keys) == [(public_key(sk), sk) for sk in keys]
    assert curve("agree-a", sk_a=keys, pk_b=peers) == list(map(agree, keys, peers))


def test_every_entry_of_the_table_is_used_with_both_signs(curve):
    keys = strings("table", 400)
    order = 2**252 + 27742317777372353535851937790883648493
    scalars = (int.from_bytes(sk, "little") & 2**254 - 8 | 2**254 for sk in keys)
    signed = [(k + order + 2**256 - 1) // 2 for k in scalars]
    # Clamping leaves the first and the last digit four values each, or fewer.
    assert all(len({n >> 4 * row & 15 for n in signed}) == 16 for row in range(1, 63))
    assert curve("keygen-b", keys) == [(public_key(sk), sk) for sk in keys]


def test_extreme_scalars_and_points(curve):
    numbers = [2, 9, P - 2, P + 2, P + 18, 2**255 + 9, 2**256 - 1, 2**204 - 1, 2**254, 2**51 - 1]
    peers = [u.to_bytes(32, "little") for u in numbers for _ in range(3)]
    keys = [bytes([byte]) * 32 for byte in (0, 0xFF, 0x55)] * len(numbers)
    assert curve("agree-b", sk_b=keys, pk_a=peers) == list(map(agree, keys, peers))


def test_the_rfcs_thousand_iterations(curve):
    k = u = NINE
    for _ in range(1000):
        k, u = curve("agree-a", sk_a=[k], pk_b=[u])[0], k
    assert k.hex() == "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"


def test_a_point_of_small_order_fails_its_own_item(curve):
    bad = [*SMALL_ORDER, *(u[:31] + bytes([u[31] | 0x80]) for u in SMALL_ORDER)]
    peers = [each for u in bad for each in (u, NINE, NINE)]
    keys = strings("sk", len(peers))
    expected = [public_key(sk) if u == NINE else None for sk, u in zip(keys, peers, strict=True)]
    assert curve("agree-a", sk_a=keys, pk_b=peers) == expected == list(map(agree, keys, peers))
    assert curve("agree-a", sk_a=keys[: len(bad)], pk_b=bad) == [None] * len(bad)


@pytest.mark.parametrize("count", [1, 2, 3, 9, full(66)])
def test_the_hybrid_agrees_with_the_model(hybrid, count):
    first, pks, sks, second, cts, secrets = zip(*map(exchange, range(count)), strict=True)
    assert hybrid("keygen", first) == list(zip(pks, sks, strict=True))
    assert hybrid("encaps", second, pk=pks) == list(zip(cts, secrets, strict=True))
    assert hybrid("decaps", sk=sks, ct=cts) == list(secrets)


def test_a_fault_in_either_half_fails_its_own_item(hybrid):
    _, pk, sk, coins, ct, ss = exchange(0)
    pks = [b"\xff\xff" + pk[2:], pk, *(k for u in SMALL_ORDER for k in (pk[:-32] + u, pk, pk))]
    assert hybrid("encaps", [coins] * len(pks), pk=pks) == [
        (ct, ss) if each == pk else None for each in pks
    ]
    pairs = [(spoil(sk, 2350), ct), (sk, spoil(ct, 0)), (sk, spoil(ct, 1100)), (sk, ct)]
    pairs += [pair for u in SMALL_ORDER for pair in ((sk, ct[:-32] + u), (sk, ct))]
    sks, cts = zip(*pairs, strict=True)
    expected = list(map(Hybrid().decaps, sks, cts))
    assert hybrid("decaps", sk=sks, ct=cts) == expected
    assert expected.count(None) == 1 + len(SMALL_ORDER)


def test_the_digests_and_the_crafted_cases_are_the_models(catalog):
    (request,) = official_requests(catalog.implementations["x25519/portable"], 1)
    draw = NistGenerator(request.values["seed"]).draw
    a, b = draw(32), draw(32)
    values = {"pk_a": public_key(a), "sk_a": a, "pk_b": public_key(b), "sk_b": b}
    values["ss"] = agree(a, values["pk_b"])
    assert Record(0, request.values | values).sha256() == catalog.primitive("x25519").kat_sha256

    draw = NistGenerator(request.values["seed"]).draw
    pk, sk = Hybrid().keygen(draw(64) + draw(32))
    ct, ss = Hybrid().encaps(pk, draw(32) + draw(32))
    record = Record(0, request.values | {"pk": pk, "sk": sk, "ct": ct, "ss": ss})
    assert record.sha256() == catalog.primitive("x25519mlkem768").kat_sha256

    given = [case.inputs for case in catalog.primitive("x25519").crafted if "sk_a" in case.inputs]
    assert all(agree(each["sk_a"], each["pk_b"]) == each.get("ss") for each in given)
    assert {each["pk_b"] for each in given if "ss" not in each} == set(SMALL_ORDER)


def test_no_plug_in_has_a_division(catalog):
    assert_no_division(catalog, "x25519")
