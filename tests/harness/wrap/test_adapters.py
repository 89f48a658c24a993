"""A user's adapter: keys from bytes, loaded and as seeds, and the table that has them all."""

import re
import shutil

import pandas as pd
import pytest

from support import TOYS
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts("least_check", "no_built_ins", "blank_pictures", *SHORT_TIMING)
IMPORT = 10_000  # instructions


def adapter(lab, name, *flags, home=None, extra=""):
    lab.environment["PQBATCH_CACHE"] = str(lab.folder / "a cache")
    folder = (home or lab.folder) / name
    folder.mkdir(parents=True)
    shutil.copy(TOYS / "toy.h", folder)
    shutil.copy(TOYS / "toy_adapter.c", folder / "adapter.c")
    text = f'format_version = 1\nprimitives = "Toy-KEM"\nflags = {list(flags)}\n{extra}'
    (folder / "adapter.toml").write_text(text)
    return folder


@pytest.fixture
def two_libraries(lab):
    adapter(lab, "Expanded", home=lab.plugins / "peers")
    assert "+self" in lab("peers", "toy-kem").stdout
    # It comes first by name, and must still be the one that is judged.
    assert "reference:expanded" in lab("wrap", adapter(lab, "a-seed", "-DSEED_KEY")).stdout


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_the_import_of_a_key_counts_once_for_each_key_or_not_at_all(lab, two_libraries):
    cases = [
        "toy-kem",
        "--op",
        "keygen,encaps,decaps,decaps-samekey,decaps-loaded",
        "--batch",
        "1,4",
    ]
    lab("run", *cases, "--metric", "instructions", "--out", "out")
    rows = pd.read_csv(lab.folder / "out/summary.csv", keep_default_na=False)
    assert len(rows) == 2 * 5 * 2
    for row in rows.itertuples():
        variant = row.operation.partition("-")[2]
        imports = {"": row.operation != "keygen", "samekey": 1 / row.batch, "loaded": 0}[variant]
        assert 0 < row.instructions_per_item - imports * IMPORT < 1500, row
        assert (row.library, row.setup) == ("Toys 1.2", "by hand")
        assert row.baseline.split()[1] == row.operation
    forms = rows.groupby(["implementation", "operation"]).key_form.first()
    assert list(forms["expanded"][["keygen", "decaps", "decaps-loaded"]]) == ["", "bytes", "loaded"]
    assert list(forms["a-seed"][["keygen", "encaps", "decaps"]]) == ["seed", "bytes", "seed"]


def test_one_table_has_every_library_and_keeps_loaded_keys_apart(lab, two_libraries):
    printed = lab("run", "toy-kem", "--baseline", "expanded", "--out", "out").stdout
    assert re.search(r"^  a-seed \(seed key\) +1( +[\d.]+x ±\d+%){5}$", printed, re.MULTILINE)
    assert re.search(
        r"batch +keygen +encaps +decaps +encaps-loaded +decaps-loaded +library", printed
    )
    for name in (r"a-seed \(seed key\)", "expanded"):
        assert re.search(rf"^  {name} +1( +[\d.,]+){{5}} +Toys 1.2$", printed, re.MULTILINE)
    assert "encaps-loaded" in (lab.folder / "out/report.html").read_text()
    rows = pd.read_csv(lab.folder / "out/summary.csv")
    assert set(rows[~rows.operation.str.endswith("samekey")].batch) == {1}
    assert re.search(r"expanded +toy-kem .* 1 of 1", lab("peers", "--list").stdout)
    paper = lab("report", "out", "--format", "md").stdout
    assert "a-seed (seed key)" in paper and "Toys 1.2" in paper and "one key" not in paper


def test_a_peer_is_renewed_but_never_takes_the_place_of_the_users_own_build(lab):
    adapter(lab, "toys", home=lab.plugins / "peers")
    plugin = lab.plugins / "toy-kem+toys.so"
    lab("peers", "toy-kem")
    assert lab("peers", "toy-kem").stdout.startswith("ok")
    peers_build = plugin.read_bytes()

    lab("wrap", adapter(lab, "toys", "-DSEED_KEY"))
    own_build = plugin.read_bytes()
    said = lab("peers", "toy-kem").stdout
    assert said.startswith("kept") and "unwrap toy-kem/toys" in said
    assert plugin.read_bytes() == own_build != peers_build

    lab("unwrap", "toy-kem/toys")
    assert not list(lab.plugins.glob("toy-kem*"))
    assert lab("peers", "toy-kem").stdout.startswith("ok")


def test_a_library_with_no_loaded_keys_does_not_lose_by_its_absence(lab):
    lab("wrap", adapter(lab, "loading"))
    lab("wrap", adapter(lab, "bytes", "-DLOADS=0"))
    cases = ["--op", "decaps-samekey,decaps-loaded", "--batch", 1]
    answer = lab("run", "toy-kem", *cases, "--out", "out").stdout.partition("What batching")[2]
    assert "decaps-samekey" in answer and "decaps-loaded" not in answer
    rows = pd.read_csv(lab.folder / "out/summary.csv")
    assert list(rows[rows.implementation == "bytes"].operation) == ["decaps-samekey"]


@pytest.mark.parametrize(
    ("flaws", "fault"),
    [
        (["-DDEAF"], "decaps-samekey disagrees"),
        (["-DSEED_KEY", "-DOTHER_SEED"], "keygen disagrees"),
    ],
)
def test_a_fault_in_a_loaded_key_or_a_seed_is_found(lab, flaws, fault):
    lab("wrap", adapter(lab, "expanded"))
    assert fault in lab("wrap", adapter(lab, "flawed", *flaws), status=1).stderr


def test_what_an_adapter_lacks_is_named(lab):
    home = lab.plugins / "peers"
    adapter(lab, "new-tool", home=home, extra='tools = { cc = "999.1" }')
    adapter(lab, "no-tool", home=home, extra='tools = { absent-tool = "" }')
    missing = '[library]\nfile = "x"\nsymbol = "y"\ninstalled = "libabsent >= 2"'
    adapter(lab, "no-library", home=home, extra=missing)
    adapter(lab, "broken", home=home, extra="[")
    done = lab("peers", "toy-kem", status=2)
    said = done.stdout
    assert done.stderr.count("the adapter broken is left out") == 1
    for reason in ("needs cc 999.1 or later", "needs absent-tool", "libabsent >= 2"):
        assert reason in said and reason in " ".join(lab("peers", "--list").stdout.split())
    folder = adapter(lab, "sound")
    assert "choose from: toy-kem" in lab.refuses("wrap", folder, "--name", "absent/")
    assert "--lanes does not apply" in lab.refuses("wrap", folder, "--lanes=4")
    (folder / "adapter.toml").write_text("format_version = 1\nprimitive = []")
    assert "did you mean primitives" in lab.refuses("wrap", folder)
