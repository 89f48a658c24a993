"""wrap on a toy laid out as PQClean's tree is, and peers on the real thing."""

import json
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pqbatch.wrap.crates import fetch_crates
from pqbatch.wrap.peers import select_peers
from support import ROOT
from support.marks import full
from support.pqclean_toy import API, KEM, META, MIX, RANDOMBYTES
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts("least_check")

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@pytest.fixture
def folder(lab):
    tree = lab.folder / "PQ Clean"
    files = {
        "crypto_kem/their-toy/META.yml": META,
        "crypto_kem/their-toy/ref/api.h": API,
        "crypto_kem/their-toy/ref/kem.c": KEM,
        "common/mix.c": MIX,
        "common/randombytes.h": RANDOMBYTES,
        "common/randombytes.c": "#error the harness serves the randomness",
    }
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    return tree / "crypto_kem/their-toy/ref"


def described(lab, name):
    (entry,) = json.loads(lab("list", name, "--json").stdout)
    return entry


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures", "no_built_ins")
def test_a_known_scheme_gets_our_name_and_is_held_to_our_reference(lab, folder):
    lab.add_toy()
    before = sorted(folder.parents[2].rglob("*"))
    assert "toy/pqclean-ref  kat+roundtrip+reference:plain" in lab("wrap", folder).stdout
    assert sorted(folder.parents[2].rglob("*")) == before
    lab(
        "run",
        "toy/wide",
        "--op",
        "encaps",
        "--batch",
        "4",
        "--baseline",
        "pqclean-ref",
        "--out",
        "o",
    )
    assert "toy/pqclean-ref encaps batch=4" in (lab.folder / "o/summary.csv").read_text()


def test_an_unknown_scheme_keeps_its_name_and_is_held_to_its_own_digest(lab, folder):
    lab("wrap", folder)
    assert "their-toy/pqclean-ref  kat+roundtrip+self" in lab("check", "their-toy").stdout


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures", "no_built_ins")
def test_a_known_scheme_under_another_name_is_held_to_ours(lab, folder):
    lab.add_toy()
    data = lab.plugins / "toy.toml"
    data.write_text(data.read_text().replace("their-toy", "unheard-of"))
    done = lab("wrap", folder)
    assert "toy/pqclean-ref  kat+roundtrip+reference:plain" in done.stdout
    assert "It calls itself their-toy, and gives toy's known answer" in done.stderr
    done = lab("wrap", folder, "--name", "mine/a", "--kat", "none")
    assert "mine/a  kat+roundtrip+reference:toy/plain" in done.stdout
    lab("run", "mine", "--op", "decaps", "--batch", "4")


def test_wrong_code_is_not_added_and_does_not_replace_what_was_there(lab, folder):
    lab("wrap", folder)
    before = {file: file.read_bytes() for file in lab.plugins.iterdir()}
    assert len(before) == 3  # the plug-in, its recipe, and its mark as the user's own
    done = lab("wrap", folder, "--cflags=-DSHIFT=31", status=1)
    assert "disagrees with the known answer" in done.stderr
    assert {file: file.read_bytes() for file in lab.plugins.iterdir()} == before


@x86_only
def test_it_is_built_for_its_declared_instruction_set_and_says_what_that_needs(lab, folder):
    platforms = "    supported_platforms:\n      - {architecture: x86_64, required_flags: [avx2]}\n"
    (folder.parent / "META.yml").write_text(META + platforms)
    lab("wrap", folder, "--name", "mine/fast", "--cflags=-madx")
    entry = described(lab, "mine/fast")
    assert entry["flags"] == "-O3 -mavx2 -mbmi -mbmi2 -mpopcnt -madx"
    assert {"avx2", "bmi2", "adx"} <= set(entry["cpu_features"])
    assert "avx512f" not in entry["cpu_features"]


@pytest.mark.parametrize(
    ("file", "text", "options", "phrase"),
    [
        ("kem.c", KEM + "#error broken", [], "kem.c:15:2: error"),
        ("../META.yml", "a: [", [], "is not YAML"),
        ("../META.yml", "type: kem", [], "has no nistkat-sha256"),
        ("../META.yml", META.replace("name: ref", "name: x"), [], "no implementation named ref"),
        ("kem.c", KEM, ["--name", "saber/portable"], "already in"),
        ("kem.c", KEM, ["--name", "saber/mine"], "another scheme or version"),
        ("kem.c", KEM, ["--name", "../a/b"], "is no name"),
    ],
    ids=range(7),
)
def test_what_cannot_be_wrapped_is_refused_with_the_cause(lab, folder, file, text, options, phrase):
    (folder / file).write_text(text)
    assert phrase in lab.refuses("wrap", folder, *options)
    assert list(lab.plugins.iterdir()) == []


def test_peers_says_what_it_needs_when_cargo_is_missing(lab):
    (lab.folder / "cc").symlink_to(shutil.which("cc"))
    lab.environment["PATH"] = str(lab.folder)
    assert "cargo is not installed" in lab("peers", status=2).stdout
    lines = lab("peers", "ml-kem-768", status=2).stdout.splitlines()
    assert len(lines) == 9
    assert all(re.match(r"skipped .*(cargo|go,).* not installed", line) for line in lines)


@x86_only
@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo, and its registry")
@pytest.mark.long
def test_the_pinned_peers_wrap_and_agree_with_our_reference(lab):
    lab.allow_network()
    done = lab("peers", "saber/pqclean-avx2", "ml-kem-768/pqclean-clean")
    assert "kat+roundtrip+reference:portable" in done.stdout
    assert done.stdout.count("+no-modulus-check+no-hash-check") == 1
    assert described(lab, "saber/pqclean-avx2")["flags"] == "-O3 -mavx2 -mbmi -mbmi2 -mpopcnt"
    assert described(lab, "ml-kem-768/pqclean-clean")["runnable"]


LAX_ML_DSA = [
    ("sign.c", "seedbuf[SEEDBYTES + 0] = K", "seedbuf[32] = 0", "disagrees with the known answer"),
    ("sign.c", "(&z, GAMMA1 - BETA)", "(&z, GAMMA1 - BETA + 1)", "past its upper bound"),
    ("sign.c", "i < CTILDEBYTES; ", "i < CTILDEBYTES - 1; ", "only in its last byte"),
    ("packing.c", "sig[j] <= sig", "sig[j] < sig", "a hint index that is repeated"),
    ("packing.c", "sig[j] <= sig", "sig[j] == sig", "indices out of order"),
    ("packing.c", " || sig[OMEGA + i] > OMEGA", "", "one hint too many"),
    ("packing.c", "sig[OMEGA + i] < k || ", "", "a count of hints that goes down"),
    ("packing.c", "if (sig[j])", "if (0)", "not padded with zeros"),
]


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo, and its registry")
@pytest.mark.parametrize("size", [44, full(65), full(87)])
@pytest.mark.long
def test_ml_dsa_must_give_the_known_answer_and_make_each_of_the_verifiers_tests(lab, size):
    crate = select_peers(["ml-kem-768"], "x86_64")[0].crate
    (lab.folder / "crates").mkdir()
    crates = fetch_crates({crate}, lab.folder / "crates")
    folder = crates / crate.folder_name / f"pqclean/crypto_sign/ml-dsa-{size}/clean"
    assert "kat+roundtrip+reference:portable" in lab("wrap", folder, "--cflags=-O1").stdout
    for file, old, new, phrase in LAX_ML_DSA:
        sound = (folder / file).read_text()
        head, found, tail = sound.rpartition(old)  # the verifier comes after the signer
        assert found
        (folder / file).write_text(head + new + tail)
        assert phrase in lab("wrap", folder, "--cflags=-O1", "--kat=none", status=1).stderr
        (folder / file).write_text(sound)
    if platform.machine() == "x86_64" and "avx2" in Path("/proc/cpuinfo").read_text():
        assert "past its upper bound" in lab("wrap", folder.parent / "avx2", status=1).stderr


@x86_only
@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo, and its registry")
@pytest.mark.full
def test_a_few_families_of_the_pinned_crates_wrap_and_check():
    # Assembly, PQClean's other generator, functions that are macros, and varying signatures.
    few = [
        "*/ntruhps2048509/avx2",
        "*/hqc-128/clean",
        "*/ml-dsa-44/clean",
        "*mlkem*/falcon-512/clean",
    ]
    printed = subprocess.check_output(
        [sys.executable, ROOT / "scripts/wrap_crates.py", *few], text=True
    )
    assert printed.count("kat+roundtrip") == len(few)
