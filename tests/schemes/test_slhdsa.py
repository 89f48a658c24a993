"""SLH-DSA and SPHINCS+ against published digests, OpenSSL's outputs and NIST's ACVP files."""

import hashlib
import json
import shutil
import subprocess

import pandas as pd
import pytest

from pqbatch.check.kat import records
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.randomness import NistGenerator
from support.marks import full
from support.published_digests import OPENSSL_SLH_DSA
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts("least_check")

# n, d, h', a and k of FIPS 205, table 2.
SETS = {
    "128s": (16, 7, 9, 12, 14),
    "128f": (16, 22, 3, 6, 33),
    "192s": (24, 7, 9, 14, 17),
    "192f": (24, 22, 3, 8, 33),
    "256s": (32, 8, 8, 14, 22),
    "256f": (32, 17, 4, 9, 35),
}
SUITES = [f"{family}-{size}" for family in ("sha2", "shake") for size in SETS]
PRIMITIVES = [f"{standard}-{suite}" for standard in ("slh-dsa", "sphincs") for suite in SUITES]
ACVP_FILES = ["acvp-keyGen.json", "acvp-sigGen-digests.json", "acvp-sigVer-subset.json"]
OK, REJECTED, ERROR = range(3)


def on_this_cpu(catalog, name):
    found = catalog.of_primitive(name)
    return [each for each in found if each.name != "cuda" and not catalog.why_not_runnable(each)]


class Counting:
    def draw(self, length):
        return bytes(range(length))


def call(catalog, implementation, name, items, **knobs):
    with Executor(catalog.launch) as executor:
        configuration, operation = implementation.configure(knobs), implementation.operations[name]
        return executor.run(configuration, operation, items, [Counting()] * len(items))


def check_first_record(catalog, each):
    with Executor(catalog.launch) as executor:
        (record,) = records.respond(executor, each.configure(), records.official_requests(each, 1))
    assert record.sha256() == catalog.primitive(each.primitive).kat_sha256, each


# OpenSSL's signatures below cover the other `s` sets of SLH-DSA.
@pytest.mark.parametrize(
    "name", [name if name.endswith(("f", "-128s")) else full(name) for name in PRIMITIVES]
)
def test_every_implementation_gives_the_first_record(catalog, name):
    for each in on_this_cpu(catalog, name):
        check_first_record(catalog, each)


@pytest.mark.parametrize("name", ["neon", "neon-sha2", "neon-sha3"])
def test_arm_code_gives_the_first_record_of_a_set_with_sha512(cross_catalog, name):
    check_first_record(cross_catalog, cross_catalog.implementations[f"slh-dsa-sha2-192f/{name}"])


def test_the_sphincs_digests_are_the_published_ones(catalog, vectors):
    published = pd.read_csv(vectors / "slhdsa/sphincsplus-3.1-simple-kat.csv")
    assert len(published) == len(SUITES)
    for name, *_, first, whole in published.itertuples(index=False):
        primitive = catalog.primitive(catalog.our_name("pqclean", name))
        assert (primitive.kat_sha256, primitive.kat_file_sha256) == (first, whole)


@pytest.mark.full
@pytest.mark.parametrize("suite", SUITES)
def test_every_implementation_gives_the_whole_file(catalog, lab, suite):
    for each in on_this_cpu(catalog, f"sphincs-{suite}"):
        digest = hashlib.sha256(lab("kat", "generate", each).stdout.encode()).hexdigest()
        assert digest == catalog.primitive(each.primitive).kat_file_sha256, each


@pytest.mark.parametrize("suite", SUITES)
def test_a_deterministic_signature_with_a_context_is_openssls(catalog, suite):
    widest = on_this_cpu(catalog, f"slh-dsa-{suite}")[-1]
    (keys,) = call(catalog, widest, "keygen", [{}])
    item = {**keys.outputs, "msg": b"message", "context": b"context"}
    (signed,) = call(catalog, widest, "sign-context", [item], hedged="0")
    assert hashlib.sha256(signed.outputs["sig"]).hexdigest() == OPENSSL_SLH_DSA[suite]


@pytest.mark.shortcuts("least_check")
@pytest.mark.parametrize("name", ["slh-dsa-sha2-128f", "sphincs-shake-128f"])
def test_check_passes(lab, name):
    assert " 0 failed" in lab("check", name).stdout


@pytest.mark.full
@pytest.mark.parametrize("name", PRIMITIVES)
def test_check_passes_every_set(lab, name):
    assert " 0 failed" in lab("check", name).stdout


@pytest.mark.parametrize("suite", ["sha2-128f", "shake-128f"])
def test_bad_lengths_fail_their_own_item_and_read_nothing_beyond_it(catalog, suite):
    for each in on_this_cpu(catalog, f"slh-dsa-{suite}"):
        (keys,) = call(catalog, each, "keygen", [{}])
        good = {**keys.outputs, "msg": b"", "context": bytes(255)}
        too_long = {**good, "context": bytes(256)}
        signed = call(catalog, each, "sign-context", [too_long, good, too_long])
        assert [result.status for result in signed] == [ERROR, OK, ERROR]

        sig = signed[1].outputs["sig"]
        items = [{**good, "sig": sig}, {**too_long, "sig": sig}, {**good, "sig": sig + b"\0"}]
        statuses = [result.status for result in call(catalog, each, "verify-context", items)]
        assert statuses == [OK, ERROR, REJECTED]
        # Alone in its batch, a short signature ends where the inaccessible page begins.
        for length in (0, 1, len(sig) - 1):
            (result,) = call(catalog, each, "verify-context", [{**good, "sig": sig[:length]}])
            assert result.status == REJECTED


def test_the_pure_and_pre_hash_interfaces_sign_what_the_standard_spells_out(catalog):
    oid, digest = bytes.fromhex("0609608648016503040201"), hashlib.sha256(b"message").digest()
    long_message = NistGenerator(bytes(48)).draw(100_000)
    for each in on_this_cpu(catalog, "slh-dsa-sha2-128f"):
        (keys,) = call(catalog, each, "keygen", [{}])
        item = {
            **keys.outputs,
            "msg": long_message,
            "context": b"ctx",
            "oid": oid,
            "digest": digest,
        }
        for operation, encoded in {
            "sign": b"\0\0" + long_message,
            "sign-context": b"\0\3ctx" + long_message,
            "sign-prehash": b"\1\3ctx" + oid + digest,
        }.items():
            internal = call(catalog, each, "sign-internal", [{**item, "msg": encoded}])
            assert call(catalog, each, operation, [item]) == internal


def check_acvp(catalog, lab, path, suite, groups):
    cases = sum(len(g["tests"]) for g in groups if g["parameterSet"].lower() == f"slh-dsa-{suite}")
    lines = lab("kat", "check", f"slh-dsa-{suite}", path).stdout.splitlines()
    for each in on_this_cpu(catalog, f"slh-dsa-{suite}"):
        assert ["ok", str(each), str(cases), "cases", "passed"] in map(str.split, lines)


@pytest.mark.parametrize("file", ACVP_FILES)
@pytest.mark.parametrize("suite", ["sha2-128f", "sha2-256f", "shake-192f"])
def test_a_sample_of_acvp(catalog, lab, vectors, file, suite):
    content = json.loads((vectors / "slhdsa" / file).read_text())
    groups = content["testGroups"] = [{**g, "tests": g["tests"][:2]} for g in content["testGroups"]]
    (lab.folder / file).write_text(json.dumps(content))
    check_acvp(catalog, lab, file, suite, groups)


@pytest.mark.full
@pytest.mark.parametrize("file", ACVP_FILES)
@pytest.mark.parametrize("suite", SUITES)
def test_all_of_acvp(catalog, lab, vectors, file, suite):
    path = vectors / "slhdsa" / file
    check_acvp(catalog, lab, path, suite, json.loads(path.read_text())["testGroups"])


@pytest.mark.parametrize("suite", SUITES)
def test_the_floors_follow_from_the_parameters(catalog, suite):
    family, size = suite.split("-")
    n, d, height, a, k = SETS[size]
    chains = 2 * n + 3

    def blocks(nodes):
        """Of one hash of that many nodes, after the cached block."""
        if family == "shake":
            return (n + 32 + nodes * n) // 136 + 1
        block, padding = (64, 9) if n == 16 else (128, 17)
        return -(-(22 + nodes * n + padding) // block)

    # F and PRF take a block each; the rest is H and T.
    tree_f, tree_h = 2**height * chains * 16, 2**height * blocks(chains) + 2**height - 1
    expected = {
        "keygen": (tree_f, tree_h),
        "sign": (d * tree_f + k * 2 ** (a + 1), d * tree_h + k * (2**a - 1) + blocks(k)),
        "verify": (k + d * chains * 7.5, d * (blocks(chains) + height) + k * a + blocks(k)),
    }
    for standard in ("slh-dsa", "sphincs"):
        for operation, (f_blocks, h_blocks) in expected.items():
            floor = catalog.primitive(f"{standard}-{suite}").floor[operation]
            # A checksum's top digit is small, so its chain is longer than the average.
            tolerance = 0.04 if operation == "verify" else 0
            assert sum(floor.values()) == pytest.approx(f_blocks + h_blocks, rel=tolerance)
            assert floor.get("sha512-block", 0) == h_blocks * (family == "sha2" and n > 16)


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures")
def test_a_run_gives_each_floor_from_the_blocks_timed_beside_it(lab):
    axes = ["--op", "keygen", "--batch", "2", "--budget", "3s", "--out", "out"]
    lab("run", "slh-dsa-sha2-192f/portable", *axes)
    assert "How near the floor?" in lab("report", "out").stdout
    samples = pd.read_csv(lab.folder / "out/samples.csv").query("batch > 1")
    samples["cost"] = samples["ns"] / samples["calls"] / samples["batch"]
    cost = samples.pivot_table("cost", ["process", "round"], "primitive")
    floor = (6528 * cost["sha256-block"] + 87 * cost["sha512-block"]) / 256
    both = pd.concat([cost["slh-dsa-sha2-192f"], floor], axis="columns").dropna()
    measured, expected = both.groupby("process").mean().sum()
    row = pd.read_csv(lab.folder / "out/summary.csv").query("batch == 2").iloc[0]
    assert row["over_floor"] == pytest.approx(measured / expected)


def test_openssl_as_a_peer_agrees_with_our_reference(lab):
    probe = ["pkg-config", "--exists", "libcrypto >= 3.5"]
    if not shutil.which("pkg-config") or subprocess.run(probe, check=False).returncode:
        pytest.skip("needs OpenSSL 3.5 or later, found through pkg-config")
    assert "kat+roundtrip+reference:portable" in lab("peers", "slh-dsa-sha2-128f/openssl").stdout
    assert "1 ok" in lab("check", "slh-dsa-sha2-128f/openssl", "--knob", "hedged=0").stdout
