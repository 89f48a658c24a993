"""Saber's kernels against the official digests and an independent model."""

import hashlib
import random

import pytest

from models.saber import PARAMETERS, Saber
from pqbatch.check.kat.records import file_text, official_requests
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.randomness import NistGenerator

OFFICIAL = {
    "lightsaber": (1568, "d15eabf67e7a00aa1429369d2dd3c54a091c3bc33c733a7c50963b4d3b68f347"),
    "saber": (2304, "4066d962d8e71dad0b389d321771dd509cd273ec266e032029995516fb351053"),
    "firesaber": (3040, "f1cbf649d410da9fdb32dfeb7963b2b6e91c199c3e7208ed487116aa1462978a"),
}
VARIANTS = ["portable", "avx2", "avx2 paper", "avx2-x4", "avx2-x4 paper", "avx512-x8"]
VARIANTS += ["neon", "neon paper", "neon-x2", "neon-x2 paper", "neon-sha3-x2"]


@pytest.fixture(params=[f"{name}/{variant}" for name in PARAMETERS for variant in VARIANTS])
def configuration(request, catalog):
    name, _, technique = request.param.partition(" ")
    implementation = catalog.implementations.get(name)
    if implementation is None or catalog.why_not_runnable(implementation):
        pytest.skip(f"{name} cannot run on this CPU")
    return implementation.configure({"technique": technique} if technique else {})


@pytest.fixture
def call(configuration, catalog):
    def run(name, items, seeds=None):
        operation = configuration.implementation.operations[name]
        generators = [NistGenerator(seed) for seed in seeds or [bytes(48)] * len(items)]
        results = executor.run(configuration, operation, items, generators)
        assert [result.status for result in results] == [0] * len(items)
        return [tuple(result.outputs.values()) for result in results]

    with Executor(catalog.launch) as executor:
        yield run


@pytest.mark.shortcuts("least_check")
def test_check_passes_everything_that_runs_here(lab):
    assert " 0 failed" in lab("check", "*saber", "saber-gost").stdout


def test_kat_generate_reproduces_the_official_file(lab, catalog, configuration):
    text = lab("kat", "generate", *configuration.arguments()).stdout
    name = configuration.implementation.primitive
    digest = OFFICIAL[name][1] if name in OFFICIAL else catalog.primitive(name).kat_file_sha256
    assert hashlib.sha256(text.encode()).hexdigest() == digest


def test_the_digests_of_the_gost_variant_are_the_models_with_nettle(catalog):
    model, primitive = Saber("saber-gost"), catalog.primitive("saber-gost")
    records = list(official_requests(catalog.implementations["saber-gost/portable"], 100))
    for record in records:
        draw = NistGenerator(record.values["seed"]).draw
        pk, sk = model.keygen(draw(32), draw(32), draw(32))
        ct, ss = model.encaps(pk, draw(32))
        record.values |= {"pk": pk, "sk": sk, "ct": ct, "ss": ss}
    assert records[0].sha256() == primitive.kat_sha256
    text = file_text(primitive.kat_title, records)
    assert hashlib.sha256(text.encode()).hexdigest() == primitive.kat_file_sha256


@pytest.mark.parametrize("name", OFFICIAL)
def test_kat_check_passes_the_official_file(lab, vectors, name):
    done = lab("kat", "check", name, vectors / f"saber/PQCkemKAT_{OFFICIAL[name][0]}.rsp")
    assert "100 records" in done.stdout


@pytest.mark.parametrize("name", OFFICIAL)
def test_the_floors_are_the_models_permutations(catalog, name):
    pk, sk = Saber(name).keygen(*[bytes(32)] * 3)
    ct, _ = Saber(name).encaps(pk, bytes(32))
    arguments = {"keygen": [bytes(32)] * 3, "encaps": (pk, bytes(32)), "decaps": (sk, ct)}
    for operation, given in arguments.items():
        model = Saber(name)
        getattr(model, operation)(*given)
        assert catalog.primitive(name).floor[operation] == {"keccak-f1600": model.permutations}


def test_every_batch_size_up_to_two_groups_agrees_with_the_model(configuration, call):
    model, rng = Saber(configuration.implementation.primitive), random.Random(1)
    seeds = [rng.randbytes(48) for _ in range(2 * configuration.implementation.lanes)]
    keys = [model.keygen(*map(NistGenerator(seed).draw, [32] * 3)) for seed in seeds]
    sent = [
        model.encaps(pk, NistGenerator(s).draw(32)) for (pk, _), s in zip(keys, seeds, strict=True)
    ]
    items = [{"pk": pk, "sk": sk, "ct": ct} for (pk, sk), (ct, _) in zip(keys, sent, strict=True)]
    for size in range(1, len(seeds) + 1):
        assert call("keygen", items[:size], seeds[:size]) == keys[:size]
        assert call("encaps", items[:size], seeds[:size]) == sent[:size]
        assert call("decaps", items[:size]) == [(ss,) for _, ss in sent[:size]]


@pytest.mark.parametrize("operation", ["decaps", "decaps-samekey"])
def test_a_change_in_any_byte_gives_the_rejection_key(configuration, call, operation):
    model, rng = Saber(configuration.implementation.primitive), random.Random(2)
    pk, sk = model.keygen(*(rng.randbytes(32) for _ in range(3)))
    ct, ss = model.encaps(pk, rng.randbytes(32))
    cts, expected = [], []
    for byte in range(len(ct)):
        cts.append(ct[:byte] + bytes([ct[byte] ^ 1 << byte % 8]) + ct[byte + 1 :])
        expected.append(model.h(sk[-32:] + model.h(cts[-1])))
        # Honest items fall in every lane in turn, beside rejected ones.
        if byte % 4 == 0:
            cts.append(ct)
            expected.append(ss)
    assert call(operation, [{"sk": sk, "ct": each} for each in cts]) == [(key,) for key in expected]


def test_extreme_public_keys_and_ciphertexts_agree_with_the_model(configuration, call):
    model, rng = Saber(configuration.implementation.primitive), random.Random(3)
    pk, sk = model.keygen(*(rng.randbytes(32) for _ in range(3)))
    ct, _ = model.encaps(pk, bytes(32))
    # Ten-bit coefficients that are all 0, all 1023, all 512 and all 511.
    patterns = [b"\x00", b"\xff", b"\x00\x02\x08\x20\x80", b"\xff\xfd\xf7\xdf\x7f"]
    pks, cts = ([(each * len(like))[: len(like)] for each in patterns] for like in (pk, ct))
    x = NistGenerator(bytes(48)).draw(32)
    assert call("encaps", [{"pk": each} for each in pks]) == [model.encaps(each, x) for each in pks]
    decapsulated = call("decaps", [{"sk": sk, "ct": each} for each in cts])
    assert decapsulated == [(model.decaps(sk, each),) for each in cts]
