"""Stack, code size and the share of hashing, on code whose figures are known."""

import fnmatch
import io

import pandas as pd
import pytest

from pqbatch.base import paths
from pqbatch.base.datafile import read_toml
from pqbatch.errors import FaultError
from pqbatch.plugins.case import Case
from pqbatch.plugins.runner import Launch
from pqbatch.profile import footprints
from pqbatch.toolchain.symbols import read_symbols
from support.builds import discover, require_arm
from support.shortcuts import take_here

pytestmark = pytest.mark.shortcuts("least_check")


def profile(lab, *arguments, **options):
    done = lab("profile", *arguments, "--format", "csv", **options)
    return pd.read_csv(io.StringIO(done.stdout)).set_index("implementation")


@pytest.mark.shortcuts("no_built_ins")
@pytest.mark.parametrize("architecture", ["", "aarch64"])
def test_each_implementation_of_a_file_gets_its_own_stack_heap_and_code(lab, architecture):
    lab.target = require_arm().target if architecture else ""
    lab.add("toy_footprint")
    rows = profile(lab, "toyprint", "--target", architecture)
    assert rows.stack_bytes["light"] < 256
    assert 200_000 <= rows.stack_bytes["heavy"] < 200_400
    assert dict(rows.heap_bytes) == {"light": 0, "heavy": 5000 + 1920 + 80}
    assert rows.text_bytes["light"] < 1000
    assert 40_000 < rows.text_bytes["heavy"] - rows.text_bytes["light"] < 40_700
    assert rows.hashing_percent.isna().all()


def test_assembly_that_declares_no_function_and_a_stripped_file_count_whole(lab):
    plain, labelled, stripped = (
        read_symbols(lab.add("toy_footprint")),
        read_symbols(lab.add("toy_loop")),
        read_symbols(lab.add("toy_footprint", "-s", name="stripped")),
    )
    assert labelled.undeclared_bytes > plain.undeclared_bytes
    assert plain.undeclared_bytes < 1000 < 40_000 < stripped.code_bytes([])


@pytest.mark.shortcuts("no_built_ins")
def test_wrong_code_gets_no_figures(lab):
    lab.add_toy("swapped_lanes")
    assert set(profile(lab, "toy", "--op", "encaps", status=1).index) == {"plain", "wide"}


def test_a_hash_based_signature_is_nearly_all_hashing_and_saber_is_not(lab):
    patterns = ["lightsaber/portable", "slh-dsa-shake-128f/portable"]
    shares = profile(lab, *patterns, "--op", "keygen").set_index("primitive").hashing_percent
    assert 2 < shares["lightsaber"] < 80 < shares["slh-dsa-shake-128f"]


def test_every_name_of_a_hash_function_is_still_that_of_some_code():
    names = {
        function.name
        for plugin in paths.built_in_plugins().glob("*.so")
        for function in read_symbols(plugin).functions
    }
    for glob in read_toml(paths.NATIVE / "hashing.toml", 1)["functions"]:
        may_be_inlined = "Suite" in glob
        assert may_be_inlined or fnmatch.filter(names, glob), glob


def test_code_that_fails_in_one_operation_has_no_figures_in_later_ones(lab, monkeypatch):
    def footprint(bench, case, *_):
        if str(case.implementation) == "toy/wide" and case.operation_name == "keygen":
            raise FaultError("toy/wide", "crashed")
        return "figures"

    take_here(monkeypatch, "least_check", "no_built_ins")
    monkeypatch.setattr(footprints, "_footprint", footprint)
    lab.add_toy()
    catalog = discover(lab.plugins, Launch())
    configurations = [each.configure() for each in catalog.of_primitive("toy")]
    cases = [Case(each, name, 1) for each in configurations for name in ("keygen", "encaps")]
    found = footprints.measure(cases, catalog, seed=1)
    assert [case.name.owner for case in found.footprints] == ["toy/plain"] * 2
    assert found.culprits == {"toy/wide"}
