"""Which cases may be measured, and whose outputs they are held to."""

import platform
from dataclasses import replace

import pytest

from pqbatch.check.admission import admit
from pqbatch.check.checker import Checker
from pqbatch.check.references import trusted_reference
from pqbatch.errors import UnavailableError
from pqbatch.plugins.case import Case
from pqbatch.plugins.runner import Launch
from support.builds import discover
from support.shortcuts import take_here


@pytest.fixture(autouse=True)
def _shortcuts(monkeypatch):
    take_here(monkeypatch, "least_check", "no_built_ins")


def admitted(catalog, *names, threads=1):
    configurations = (catalog.implementations[f"toy/{name}"].configure() for name in names)
    cases = [Case(each, "encaps", 1, threads) for each in configurations]
    return admit(catalog, cases, 1, Case.obstacle).values()


def test_a_case_is_refused_for_a_fault_or_for_an_obstacle(lab):
    lab.add_toy("swapped_lanes")
    catalog = discover(lab.plugins, Launch())
    sound, wrong = admitted(catalog, "wide", "swapped_lanes")
    assert (sound.refusal, sound.fault, str(sound.reference)) == ("", None, "toy/plain")
    assert wrong.fault.culprit == "toy/swapped_lanes"
    assert wrong.refusal == str(wrong.fault)
    (crowded,) = admitted(catalog, "wide", threads=2)
    assert "threads" in crowded.refusal
    assert crowded.fault is None


def test_a_case_whose_reference_is_wrong_carries_that_fault(lab):
    lab.add_toy("swapped_lanes")
    data = lab.plugins / "toy.toml"
    data.write_text(data.read_text().replace('"plain"', '"swapped_lanes"'))
    (skipped,) = admitted(discover(lab.plugins, Launch()), "wide")
    assert skipped.refusal == "its reference toy/swapped_lanes failed"
    assert skipped.fault.culprit == "toy/swapped_lanes"


def test_an_unknown_reference_is_named_and_no_other_is_taken_on_trust(lab):
    lab.add_toy()
    data = lab.plugins / "toy.toml"
    data.write_text(data.read_text().replace('"plain"', '"plian"'))
    catalog = discover(lab.plugins, Launch())
    (skipped,) = admitted(catalog, "wide")
    assert "unknown reference 'plian'" in skipped.refusal
    wide = skipped.case.configuration
    with Checker(catalog, 1) as checker, pytest.raises(UnavailableError, match="plian"):
        checker.unproven_oracle(wide, wide.implementation.operations["encaps"])


def test_known_answers_and_the_check_prefer_the_same_code_without_lanes(lab):
    lab.add("toy_kem")
    catalog = discover(lab.plugins, Launch())
    needs = ("asimd",) if platform.machine() == "aarch64" else ("sse2",)
    plain = catalog.implementations["toy/plain"]
    catalog.implementations["toy/plain"] = replace(plain, cpu_features=needs)
    assert catalog.of_primitive("toy")[0].name == "wide"  # since it needs nothing of the CPU
    (wide,) = admitted(catalog, "wide")
    trusted = trusted_reference(wide.case.configuration, catalog)
    assert str(wide.reference) == str(trusted) == "toy/plain"
