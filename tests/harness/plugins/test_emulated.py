"""Older processors skip the wide code and run the rest."""

import json
import platform
import shutil

import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="needs qemu-x86_64 on x86-64 (sudo apt-get install qemu-user)",
)


@pytest.mark.shortcuts("least_check")
def test_a_run_on_nehalem_checks_portable_skips_the_wide_code_and_gives_no_times(lab):
    lab(
        "run",
        "lightsaber",
        "--batch",
        "4",
        "--emulator",
        "qemu-x86_64 -cpu Nehalem",
        "--out",
        "out",
    )
    table = pd.read_csv(lab.folder / "out/summary.csv")
    assert set(table["status"]) == {"skipped"}
    assert table["ns_per_item"].isna().all()
    rows = table.groupby("implementation").first()
    assert "yields no times" in rows.loc["portable", "detail"]
    assert rows.loc["portable", "proof"].startswith("kat")
    for name in ("avx2", "avx2-x4", "avx512-x8"):
        assert rows.loc[name, "detail"].startswith("this CPU lacks")


def test_every_plugin_describes_itself_on_the_oldest_x86_64(lab):
    listed = json.loads(lab("list", "--json", "--emulator", "qemu-x86_64 -cpu qemu64").stdout)
    # A device's code is found wanting only when it is set up.
    backends = {each["implementation"].split("-")[-1] for each in listed if each["runnable"]}
    assert backends - {"cuda", "gmp"} == {"portable"}


@pytest.mark.shortcuts("least_check")
def test_avx2_code_uses_nothing_that_haswell_lacks(lab):
    done = lab("check", "lightsaber", "--batch", "7", "--emulator", "qemu-x86_64 -cpu Haswell")
    assert "5 ok, 0 failed, 1 skipped" in done.stdout
    haswell = ["--emulator", "qemu-x86_64 -cpu Haswell"]
    done = lab("kat", "generate", "sphincs-sha2-128f/avx2", "--count", "1", *haswell)
    assert "has the known SHA-256" in done.stderr
    assert "lacks sha_ni" in lab.refuses("kat", "generate", "sphincs-sha2-128f/shani", *haswell)
