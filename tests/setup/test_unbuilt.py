"""What the build had to leave out is listed and skipped, with the command that adds it."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from pqbatch.base import paths
from pqbatch.errors import InputError
from pqbatch.measure.plan import make_plan
from pqbatch.measure.request import Request
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from support import ROOT
from support.builds import BUILD, build, cached

OPTIONAL = ["hashes-cuda", "slhdsa-cuda", "sidh-gmp"]
REASON = "it is a test; `make it` adds it"


@pytest.fixture(scope="session")
def native(tmp_path_factory):
    """A build with portable code alone, whatever this machine has."""
    folder = tmp_path_factory.mktemp("native")
    for part in ("plugins", "unbuilt"):
        (folder / part).mkdir()
    for pattern in ("*.toml", "*-portable.so"):
        for file in paths.built_in_plugins().glob(pattern):
            (folder / "plugins" / file.name).symlink_to(file)
    for name in OPTIONAL:
        build(f"{name}-unbuilt")
        shutil.copy(BUILD / f"unbuilt/{name}-unbuilt.so", folder / "unbuilt")
        (folder / f"unbuilt/{name}-unbuilt.txt").write_text(f"{REASON}\n")
    return folder


@pytest.fixture
def user_folder(native, monkeypatch, tmp_path):
    monkeypatch.setattr(paths, "built_in_plugins", lambda target="": native / "plugins")
    monkeypatch.setenv("PQBATCH_PLUGINS", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def pqbatch(user_folder):
    def run(*arguments):
        patch = f"paths.built_in_plugins = lambda target='': Path('{paths.built_in_plugins()}')"
        imports = "from pathlib import Path; from pqbatch.base import paths; import pqbatch.cli"
        program = f"{imports}; {patch}; pqbatch.cli.main()"
        return subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)

    return run


def test_list_says_that_it_cannot_run_and_why(pqbatch):
    text = " ".join(pqbatch("list", "sha256-block", "fpmul-p32").split())
    assert "sha256-block/cuda 4 no blocks threads" in text
    assert f"cuda: not built: {REASON}" in text
    assert f"gmp, cuda: not built: {REASON}" in " ".join(pqbatch("list").split())
    (described,) = json.loads(pqbatch("list", "fpmul-p32/gmp", "--json"))
    assert (described["built"], described["runnable"]) == (False, False)


def test_check_has_one_skipped_row_for_it(pqbatch):
    row, total = pqbatch("check", "slh-dsa-sha2-128f/cuda").splitlines()
    assert row == f"skipped slh-dsa-sha2-128f/cuda  not built: {REASON}"
    assert total.startswith("0 ok, 0 failed, 1 skipped")


def test_run_skips_it_and_takes_its_knobs(pqbatch):
    pqbatch("run", "slh-dsa-sha2-128f/cuda", "--knob=level=0,3", "--op=sign", "--out=run")
    rows = pd.read_csv("run/summary.csv")
    assert set(zip(rows["status"], rows["detail"], strict=True)) == {
        ("skipped", f"not built: {REASON}")
    }


def test_it_is_neither_in_the_quick_suite_nor_anyones_judge(user_folder):
    catalog = Catalog.discover(Launch())
    assert "fp2inv-p751/single-gmp" in catalog.implementations
    cases = make_plan(Request(), catalog).cases()
    assert cases
    assert not [case for case in cases if case.implementation.plugin.unbuilt]
    assert [each.name for each in catalog.of_primitive("fpmul-p32")] == ["portable"]


def test_a_users_code_of_the_same_name_wins(user_folder, native):
    theirs = user_folder / "theirs.so"
    catalog = Catalog.discover(Launch())
    shutil.copy(native / "unbuilt/hashes-cuda-unbuilt.so", theirs)  # here it counts as code
    catalog.add_plugin(theirs)
    for each in (catalog, Catalog.discover(Launch())):
        assert not each.broken
        assert each.implementations["sha256-block/cuda"].plugin.path == theirs
        assert not each.why_not_runnable(each.implementations["sha256-block/cuda"])
        assert each.why_not_runnable(each.implementations["slh-dsa-sha2-128f/cuda"])


def test_it_does_not_hide_that_a_users_plugin_is_broken(user_folder):
    (user_folder / "sha256-block+cuda.so").write_text("not code")
    with pytest.raises(InputError, match="not a usable plug-in"):
        Catalog.discover(Launch()).answer_for(["sha256-block/cuda"])


@pytest.mark.parametrize("name", OPTIONAL)
def test_it_is_described_as_the_real_code_is(native, name):
    def described(path):
        found = Catalog.schemes_only(Launch()).add_plugin(path)
        return [{**vars(each), "plugin": None} for each in found]

    real, stand_in = paths.built_in_plugins() / f"{name}.so", f"{name}-unbuilt.so"
    assert real.exists() != (paths.unbuilt_plugins() / stand_in).exists()
    if not real.exists():
        pytest.skip(f"{name} was not built")
    assert described(real) == described(native / "unbuilt" / stand_in)


def test_gmp_is_built_wherever_the_compiler_has_it(native):
    command = [cached("CMAKE_CXX_COMPILER"), "-xc++", "-E", "-", "-o", os.devnull]
    if subprocess.run(command, input=b"#include <gmpxx.h>", check=False).returncode:
        pytest.skip("needs GMP")
    assert "sidh-gmp-kernels" in (BUILD / "compile_commands.json").read_text()


@pytest.mark.parametrize(
    ("kind", "advice"),
    [
        ("-DCHECKOUT=1", "get it, and the next `./run_bench.sh` builds it"),
        ("-DSKBUILD=2", "get it, then run `pip install --force-reinstall .`"),
        ("-DCMAKE_CROSSCOMPILING=1", "on an aarch64 machine, get it, then run `./run_bench.sh`"),
    ],
)
def test_the_advice_suits_the_kind_of_build(native, tmp_path, kind, advice):
    script = tmp_path / "advice.cmake"
    script.write_text(
        f'include("{ROOT}/cmake/Unbuilt.cmake")\npqbatch_how_to_add(a "get it")\nmessage("${{a}}")'
    )
    command = [cached("CMAKE_COMMAND"), kind, "-DCMAKE_SYSTEM_PROCESSOR=aarch64", "-P", script]
    assert advice in subprocess.run(command, capture_output=True, text=True, check=True).stderr
