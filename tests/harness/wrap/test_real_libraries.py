"""The adapters that come with pqbatch, on the real libraries. They need cargo, go and the
registries, and take minutes."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from pqbatch.wrap.adapters import all_adapters

pytestmark = pytest.mark.shortcuts("blank_pictures")
KNOWN = "kat+roundtrip+reference:portable"


@pytest.fixture(autouse=True)
def _with_network(lab):
    lab.allow_network()


@pytest.mark.long
def test_a_c_a_rust_and_a_go_library_share_one_table(lab):
    probe = ["pkg-config", "--exists", "libcrypto >= 3.5"]
    has_openssl = shutil.which(probe[0]) and subprocess.run(probe, check=False).returncode == 0
    names = ["openssl" if has_openssl else "liboqs", "graviola", "go"]
    peers = [f"ml-kem-768/{name}" for name in names]
    assert lab("peers", *peers).stdout.count(KNOWN) == 3

    operations = ["--op", "keygen,encaps,decaps,decaps-loaded", "--batch", 1]
    done = lab("run", *peers, "ml-kem-768/portable", *operations, "--budget=4s", "--out", "out")
    for name in ("graviola", "go"):
        row = rf"^  {name} \(seed key\) +1( +[\d.]+){{4}} +modulus +{name} \d"
        assert re.search(row, done.stdout, re.MULTILINE | re.IGNORECASE)
    rows = pd.read_csv(lab.folder / "out/summary.csv").query("primitive == 'ml-kem-768'")
    assert set(rows.status) == {"ok"}
    checks = rows.set_index(["implementation", "operation"]).input_checks
    assert list(checks[names[0]][["encaps", "decaps"]]) == ["modulus", "hash"]

    lab("kat", "generate", "ml-kem-768", "--count", 2, "--out", "ours.rsp")
    assert (
        "keygen, encaps, decaps; not used: sk" in lab("kat", "check", peers[2], "ours.rsp").stdout
    )
    assert "is a seed" in lab("kat", "generate", peers[2], status=2).stderr
    assert "runtime hides" in lab("profile", peers[2], status=2).stderr


@pytest.mark.parametrize("name", ["openssl", "aws-lc"])
@pytest.mark.full
def test_a_librarys_hybrid_gives_our_bytes_and_makes_every_check(lab, name):
    assert re.search(
        rf"{re.escape(KNOWN)}\+spoiled:[\w/]+$",
        lab("peers", f"x25519mlkem768/{name}").stdout,
        re.MULTILINE,
    )


@pytest.mark.parametrize("name", all_adapters())
@pytest.mark.full
def test_each_library_gives_the_known_answers_of_its_usual_primitives(lab, name):
    lines = lab("peers", name).stdout.splitlines()
    assert any(line.startswith("ok") for line in lines)
    for line in lines:
        assert re.match(r"ok +\S+ +kat\+roundtrip\+|skipped .* does not have", line)
