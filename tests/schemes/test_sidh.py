"""SIDH, SIKE and the signature against the official digests and a model on Python's integers."""

import functools
import hashlib
import itertools
import random

import pandas as pd
import pytest

from models.sidh import EXPONENTS, Sidh, Yoo, shake, times
from pqbatch.check.kat.records import Record, official_requests, respond
from pqbatch.plugins.execution import OK, REJECTED, Executor
from pqbatch.plugins.randomness import NistGenerator
from support.marks import full
from support.shortcuts import SHORT_TIMING

BACKENDS = ["portable", "mulx", "ifma-x8", "emulated"]
SECRET_KEY_BYTES = {"p434": 374, "p503": 434, "p610": 524, "p751": 644}
sidh_of = functools.cache(Sidh)


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture
def find(backend, with_emulated_ifma):
    def implementation(primitive):
        found = with_emulated_ifma.implementations.get(f"{primitive}/{backend}")
        if found is None or with_emulated_ifma.why_not_runnable(found):
            pytest.skip(f"{backend} cannot run here")
        return found

    return implementation


@pytest.fixture
def executor(catalog):
    with Executor(catalog.launch) as running:
        yield running


@pytest.fixture
def call(find, executor):
    def run(primitive, operation, items, **knobs):
        implementation = find(primitive)
        configuration = implementation.configure({k: str(v) for k, v in knobs.items()})
        generators = [NistGenerator(bytes([item]) * 48) for item in range(len(items))]
        return executor.run(configuration, implementation.operations[operation], items, generators)

    return run


def first_request(catalog, primitive):
    (request,) = official_requests(catalog.implementations[f"{primitive}/portable"], 1)
    return request.values, NistGenerator(request.values["seed"])


@pytest.mark.parametrize(
    "primitive",
    [*(f"{s}-{p}" for s in ("sidh", "sike") for p in EXPONENTS), "yoo-p434", full("yoo-p751")],
)
def test_record_0_has_its_digest(catalog, find, executor, primitive):
    implementation = find(primitive)
    (record,) = respond(executor, implementation.configure(), official_requests(implementation, 1))
    assert record.sha256() == catalog.primitive(primitive).kat_sha256


@pytest.mark.parametrize("prime", EXPONENTS)
def test_the_digests_of_sidh_are_the_models(catalog, prime):
    model = sidh_of(prime)
    values, generator = first_request(catalog, f"sidh-{prime}")
    for side in "ab":
        scalar = model.trim(side, generator.draw(model.scalar_size(side)))
        values |= {f"pk_{side}": model.public(side, scalar), f"sk_{side}": scalar}
    values["ss"] = model.shared("a", values["sk_a"], values["pk_b"])
    assert Record(0, values).sha256() == catalog.primitive(f"sidh-{prime}").kat_sha256


@pytest.mark.full
@pytest.mark.parametrize("prime", ["p434", "p751"])
def test_the_digests_of_the_signature_are_the_models(catalog, prime):
    model = Yoo(prime)
    values, generator = first_request(catalog, f"yoo-{prime}")
    values["pk"], values["sk"] = model.keygen(generator)
    values["sm"] = model.sign(values["sk"], values["msg"], generator) + values["msg"]
    assert Record(0, values).sha256() == catalog.primitive(f"yoo-{prime}").kat_sha256


@pytest.mark.parametrize("prime", ["p434", *map(full, ["p503", "p610", "p751"])])
@pytest.mark.parametrize("backend", BACKENDS[:3])
def test_kat_generate_reproduces_the_official_file(lab, catalog, find, prime):
    text = lab("kat", "generate", find(f"sike-{prime}")).stdout
    digest = hashlib.sha256(text.encode()).hexdigest()
    assert digest == catalog.primitive(f"sike-{prime}").kat_file_sha256


@pytest.mark.parametrize("prime", EXPONENTS)
def test_the_digests_of_sike_are_of_the_official_files(catalog, vectors, prime):
    data = (vectors / f"sike/PQCkemKAT_{SECRET_KEY_BYTES[prime]}.rsp").read_bytes()
    data, primitive = data.replace(b"\r\n", b"\n"), catalog.primitive(f"sike-{prime}")
    assert hashlib.sha256(data).hexdigest() == primitive.kat_file_sha256
    assert hashlib.sha256(data.split(b"\n\n")[1] + b"\n").hexdigest() == primitive.kat_sha256


@pytest.mark.parametrize("side", "ab")
def test_extreme_scalars_agree_with_the_model(call, side):
    model, other = sidh_of("p434"), "b" if side == "a" else "a"
    size = model.scalar_size(side)
    scalars = [bytes(size), b"\1" + bytes(size - 1), b"\xff" * size, bytes(size - 1) + b"\xff"]
    key = model.public(other, random.Random(1).randbytes(size + 1))
    items = [{f"sk_{side}": scalar, f"pk_{other}": key} for scalar in scalars]
    got = [result.outputs["ss"] for result in call("sidh-p434", f"agree-{side}", items)]
    assert got == [model.shared(side, scalar, key) for scalar in scalars]


def plus_p(model, data):
    """The same values, with the first out of range."""
    size = len(bytes(model.fp2(0))) // 2
    return (int.from_bytes(data[:size], "little") + model.p).to_bytes(size, "little") + data[size:]


def bad_keys(model, honest, of_the_other_side):
    n = model.fp2
    # On A = 2, x(P) = 2 and x(2P) = 1/8, and P - 2P has the x of P.
    singular = bytes(n(2)) + bytes(n(1) / n(8)) + bytes(n(2))
    rng = random.Random(2)
    arbitrary = b"".join(bytes(n(rng.randrange(model.p), rng.randrange(model.p))) for _ in range(3))
    zeros, ones = bytes(len(honest)), b"\xff" * len(honest)
    return [plus_p(model, honest), singular, arbitrary, zeros, ones, of_the_other_side]


@pytest.mark.parametrize("batch_inversions", [0, 1])
@pytest.mark.parametrize("side", "ab")
@pytest.mark.parametrize("prime", ["p434", full("p610")])
def test_a_bad_key_is_refused_in_its_own_lane_alone(call, prime, side, batch_inversions):
    model, other = sidh_of(prime), "b" if side == "a" else "a"
    scalar, theirs = (random.Random(s).randbytes(model.scalar_size(s)) for s in (side, other))
    honest = model.public(other, theirs)
    keys = [honest, *bad_keys(model, honest, model.public(side, scalar)), honest, honest]
    items = [{f"sk_{side}": scalar, f"pk_{other}": key} for key in keys]
    results = call(f"sidh-{prime}", f"agree-{side}", items, batch_inversions=batch_inversions)
    assert [result.status for result in results] == [OK, *[REJECTED] * 6, OK, OK]
    assert {r.outputs["ss"] for r in results if r.status == OK} == {
        model.shared(side, scalar, honest)
    }


@pytest.mark.parametrize("batch_inversions", [0, 1])
def test_a_bad_ciphertext_gives_the_hash_of_z_in_its_own_lane_alone(call, batch_inversions):
    keys = call("sike-p434", "keygen", [{}])[0].outputs
    sent, refused = call("sike-p434", "encaps", [keys, {"pk": bytes(330)}])
    assert refused.status == REJECTED
    ct = sent.outputs["ct"]
    bad = [c0 + ct[330:] for c0 in bad_keys(sidh_of("p434"), ct[:330], keys["pk"])]
    bad += [ct[:i] + bytes([ct[i] ^ 1]) + ct[i + 1 :] for i in (329, 330, 345)]
    items = [{"sk": keys["sk"], "ct": each} for each in [ct, *bad, ct]]
    results = call("sike-p434", "decaps", items, batch_inversions=batch_inversions)
    ss = sent.outputs["ss"]
    expected = [ss, *(shake(16, keys["sk"][:16], each) for each in bad), ss]
    assert [result.outputs["ss"] for result in results] == expected


class Signer:
    """Knows a key, and can cheat in one round. The other rounds are honest and all alike."""

    def __init__(self, prime):
        self.model = model = Yoo(prime)
        self.pk, self.sk = model.keygen(NistGenerator(bytes(48)))
        scalars = (random.Random(k).randbytes(model.scalar_size("a")) for k in range(2))
        self.honest, self.other = (model.round(self.sk, model.trim("a", s)) for s in scalars)

    def sign(self, opened, pk=None, **changes):
        """Return an item whose challenge is right, and opens that response of the changed round."""
        at = self.model.rounds - 1
        rounds = [self.honest] * at + [self.honest | changes]
        key, messages = pk or self.pk, (b"%d" % attempt for attempt in itertools.count())
        items = (
            {"pk": key, "msg": m, "sig": self.model.assemble(key, m, rounds)} for m in messages
        )
        return next(i for i in items if i["sig"][at // 8] >> at % 8 == (opened == "image"))


signer_of = functools.cache(Signer)


def cheats(signer):
    model, honest, other = signer.model, signer.honest, signer.other
    n = model.fp2
    (a24,), (x,) = n.read(honest["curve"]), n.read(honest["image"])
    tripled = times(3, (x, n(1)), (a24, n(1)))
    for opened in ("scalar", "image"):
        for name in ("curve", "j", opened):
            yield f"another {name}, {opened} opened", signer.sign(opened, **{name: other[name]})
        for name in {"curve", "j", opened} - {"scalar"}:
            changed = {name: plus_p(model, honest[name])}
            yield f"{name} out of range, {opened} opened", signer.sign(opened, **changed)
    # A walk that collapses ends in 0/0, which the division takes to 0.
    zero = bytes(n(0))
    yield "short order", signer.sign("image", image=bytes(tripled[0] / tripled[1]), j=zero)
    yield "order 2", signer.sign("image", image=zero, j=zero)
    yield "singular curve", signer.sign("image", curve=zero, j=zero)
    yield "key out of range", signer.sign("scalar", pk=plus_p(model, signer.pk))


@pytest.mark.parametrize("backend", ["mulx", "ifma-x8", full("portable"), full("emulated")])
def test_a_cheating_signer_is_caught_in_the_one_round_that_is_wrong(call):
    signer = signer_of("p434")
    names, items = zip(("honest", signer.sign("image")), *cheats(signer), strict=True)
    results = call("yoo-p434", "verify", items)
    assert [name for name, r in zip(names, results, strict=True) if r.status != REJECTED] == [
        "honest"
    ]


@pytest.mark.parametrize("backend", ["mulx"])
def test_a_scalar_with_a_spare_bit_set_is_refused(call):
    signer = signer_of("p751")
    scalar = signer.honest["scalar"]
    items = [
        signer.sign("scalar", scalar=scalar[:-1] + bytes([scalar[-1] | bit])) for bit in (0, 16)
    ]
    assert [result.status for result in call("yoo-p751", "verify", items)] == [OK, REJECTED]


def test_a_change_to_any_part_of_a_signature_is_refused(call):
    item = signer_of("p434").sign("scalar")
    sig, items = item["sig"], []
    # The challenge, and both ends of every field in rounds of both kinds.
    ends = [
        18 + 357 * t + at
        for t in (0, 1, 2, 3, 143)
        for at in (0, 109, 110, 219, 220, 246, 247, 356)
    ]
    for i in [0, 17, *ends]:
        items.append(item | {"sig": sig[:i] + bytes([sig[i] ^ 1]) + sig[i + 1 :]})
    items += [item | {"sig": each} for each in (b"", sig[:-1], sig + b"\0")]
    items += [item | {"msg": item["msg"] + b"\0"}, item | {"pk": item["pk"][::-1]}, item]
    statuses = [result.status for result in call("yoo-p434", "verify", items)]
    assert statuses == [REJECTED] * (len(items) - 1) + [OK]


@pytest.mark.parametrize("backend", ["mulx", "ifma-x8", full("portable"), full("emulated")])
def test_threads_and_unbatched_inversions_change_no_byte(call):
    signer, knobs = signer_of("p434"), {"round_threads": 3, "batch_inversions": 0}
    item = {"pk": signer.pk, "sk": signer.sk, "msg": b""}
    (plain,), (turned,) = (call("yoo-p434", "sign", [item], **k) for k in ({}, knobs))
    assert plain.outputs == turned.outputs
    assert call("yoo-p434", "verify", [item | plain.outputs], **knobs)[0].status == OK


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures")
def test_list_and_the_report_say_that_it_is_a_workload_only(lab):
    assert lab("list", "sike-p434", "yoo-p434").stdout.count("-p434: a workload only") == 2
    assert "workload" not in lab("list", "fp2inv-p751").stdout
    axes = ["--op", "keygen", "--batch", 2, "--budget", "2s", "--out", "run"]
    text = lab("run", "sike-p434/portable", *axes, "--baseline", "batch_inversions=0").stdout
    assert "a workload only" in text
    assert "a workload only" in (lab.folder / "run/report.html").read_text()
    summary = pd.read_csv(lab.folder / "run/summary.csv").query("batch == 2")
    assert len(summary) == 2
    label = "sike-p434/portable keygen batch=2 threads=1 batch_inversions=0"
    assert set(summary["baseline"]) == {label}


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures")
def test_a_baseline_setting_must_be_one_that_exists(lab):
    assert "batch_inversions" in lab.refuses("run", "sike-p434", "--baseline", "batch_inversion=0")
    assert "from 0 to 1" in lab.refuses("run", "sike-p434", "--baseline", "batch_inversions=2")
