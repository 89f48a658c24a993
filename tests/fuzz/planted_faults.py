"""The sweeps and the fuzzer find each kind of fault that planted.cpp can have.

`make sanitize-quick` runs these. `make test` does not, as they need the sanitizers' builds.
"""

import shlex
import subprocess
from pathlib import Path

import pytest

from fuzz import fuzzing, runner_threads
from fuzz.builds import ADDRESS, ROOT, THREAD, compiler
from fuzz.sweeps import sweep
from fuzz.targets import choose
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch

PRIMITIVES = """
format_version = 1
primitives.toy-p128 = { kind = "map", reference = "portable" }
primitives.careless = { kind = "kem", reference = "portable" }
primitives.gullible = { kind = "signature", reference = "portable" }
"""
SEEDED = "-seed=1", "-runs=3000"
UNTIL_FOUND = "-seed=1", "-runs=200000"  # so many that no compiler's edges make it a matter of luck


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """Gives the toy's target for a build and a pattern."""
    ADDRESS.make(["sweep", "fuzzer"], 1)
    THREAD.make(["sweep", runner_threads.RUNNER], 1)
    folder = tmp_path_factory.mktemp("planted")
    for name, flags in {
        "": ["-O1"],
        ADDRESS.name: ADDRESS.flags,
        THREAD.name: THREAD.flags,
    }.items():
        (folder / name).mkdir(exist_ok=True)
        command = [compiler(), "-std=c++17", "-shared", "-fPIC", "-fvisibility=hidden", *flags]
        files = [ROOT / "tests/fuzz/planted.cpp", "-o", folder / name / "planted.so"]
        subprocess.run([*command, f"-I{ROOT}", f"-I{ROOT}/harness/include", *files], check=True)
    (folder / "planted.toml").write_text(PRIMITIVES)
    catalog = Catalog.of_folders(Launch(), [folder])
    return lambda build, name="toy-p128/planted": choose(catalog, [name], folder / build.name)[0]


def failure(outcome):
    assert not outcome.passed, outcome
    return outcome.detail


def test_without_a_fault_all_pass_and_foreign_code_is_skipped(target, tmp_path, capsys):
    for build in ADDRESS, THREAD:
        assert sweep(build, target(build, "toy-p128")).passed
    assert "skipped  1 of the implementations in planted: this CPU lacks" in capsys.readouterr().out
    assert fuzzing.fuzz(target(ADDRESS), tmp_path / "corpus", tmp_path, *SEEDED).passed


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("WRONG_LANE", "disagrees with the reference: item 3, y byte 0"),
        ("PARTIAL_GROUP", "status: got 1, expected 0"),
        ("STALE_STATE", "batch 7 then 5"),
        ("KNOB", "mix idle=2"),
        ("READ_PAST_ITEM", "AddressSanitizer: use-after-poison"),
        ("READ_PAST_MESSAGE", "AddressSanitizer: use-after-poison"),
        ("UNSEEN_OVERRUN", "wrote outside its output y"),
        ("INPUT_CHANGED", "wrote in or beside its input x"),
        ("ALIGNED_LOAD", "runtime error: load of misaligned address"),
        ("SIGNED_OVERFLOW", "runtime error: signed integer overflow"),
        ("LEAK", "LeakSanitizer: detected memory leaks"),
    ],
)
def test_the_sweep_finds(target, monkeypatch, fault, report):
    toy = target(ADDRESS)
    monkeypatch.setenv("PLANTED", fault)
    assert report in failure(sweep(ADDRESS, toy))


def test_a_forgery_is_found_though_all_agree(target):
    assert "verify accepts a forgery" in failure(sweep(ADDRESS, target(ADDRESS, "gullible")))


def test_an_ignored_edit_of_a_ciphertext_is_found_though_all_agree(target, tmp_path):
    outcome = fuzzing.fuzz(target(ADDRESS, "careless"), tmp_path / "corpus", tmp_path, *SEEDED)
    assert "the secret of the valid one" in failure(outcome)


def test_the_threaded_sweep_finds_a_race(target, monkeypatch):
    monkeypatch.setenv("PLANTED", "RACE")
    assert "ThreadSanitizer: data race" in failure(sweep(THREAD, target(THREAD)))


@pytest.mark.skipif(not runner_threads.has_two_cpus(), reason="needs two CPUs")
def test_a_threaded_run_finds_a_race(target, monkeypatch):
    monkeypatch.setenv("PLANTED", "RACE")
    outcome = runner_threads.run_on_two_threads([target(THREAD)])
    assert "ThreadSanitizer: data race" in failure(outcome)


def test_the_fuzzer_finds_a_lost_carry_and_replays_it(target, monkeypatch, tmp_path):
    toy = target(ADDRESS)
    monkeypatch.setenv("PLANTED", "LOST_CARRY")
    found = failure(fuzzing.fuzz(toy, tmp_path / "corpus", tmp_path / "findings", *UNTIL_FOUND))
    finding = Path(shlex.split(found.rpartition("REPLAY=")[2])[0])
    assert "disagrees with the reference" in failure(fuzzing.replay(toy, finding))
    monkeypatch.delenv("PLANTED")
    assert fuzzing.replay(toy, finding).passed
