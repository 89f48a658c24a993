"""A plug-in that prints, exits or allocates without end is named, and costs only its own rows."""

import tracemalloc

import pytest

from pqbatch.base import memory
from pqbatch.check.checker import Checker
from pqbatch.errors import InputError
from pqbatch.measure import budget
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.wrap.sanitizers import Sanitizers
from support import quick_runs

measure = quick_runs.measure
TOO_MUCH = "decaps took too much memory (over "


def fault_of(name, catalog):
    with Checker(catalog, 1) as checker:
        return str(checker.check(catalog.implementations[name].configure()).fault)


@pytest.mark.parametrize(
    ("flaw", "phrases"),
    [
        ("endless_malloc", [TOO_MUCH, "PQBATCH_MEMORY allows more) at batch size 1"]),
        ("late_malloc", [TOO_MUCH, "while being timed"]),
        ("late_exit", ["decaps exited (status 0) while being timed"]),
        ("killed", ["decaps was killed (as happens when the machine runs out of memory)"]),
    ],
)
def test_it_is_stopped_and_its_rivals_keep_their_rows(lab, measure, monkeypatch, flaw, phrases):
    monkeypatch.setenv("PQBATCH_MEMORY", "50M")
    lab.add_toy(flaw)
    run = measure("toy", operations=("keygen", "decaps"))
    is_flawed = run.summary["implementation"] == flaw
    assert list(run.summary[is_flawed]["status"]) == ["failed"] * 2
    assert all(phrase in run.summary[is_flawed]["detail"].iloc[0] for phrase in phrases)
    assert list(run.summary[~is_flawed]["status"]) == ["ok"] * 4
    assert set(run.samples["implementation"]) == {"plain", "wide"}


def test_a_large_batch_is_not_held_against_a_plugin(lab, measure, monkeypatch):
    monkeypatch.setenv("PQBATCH_MEMORY", "20M")
    monkeypatch.setattr(memory, "LOOK_EVERY_S", 0.005)
    monkeypatch.setattr(
        budget, "allot", lambda groups, _: dict.fromkeys(groups, budget.Effort(2, 1))
    )
    lab.add_toy()
    run = measure("toy/plain", operations=("encaps",), batches=(1_000_000,))
    assert set(run.summary["status"]) == {"ok"}


@pytest.mark.parametrize(
    ("text", "size"), [("500M", 500 << 20), (" 1.5 GiB", 3 << 29), ("2gb", 2 << 30)]
)
def test_the_limit_is_read_as_people_write_it(monkeypatch, text, size):
    monkeypatch.setenv("PQBATCH_MEMORY", text)
    assert memory.allowance() == size


@pytest.mark.parametrize("text", ["500", "0G", "-1G", "lots"])
def test_a_limit_that_is_no_size_is_refused(monkeypatch, text):
    monkeypatch.setenv("PQBATCH_MEMORY", text)
    with pytest.raises(InputError, match="like 500M or 16G"):
        memory.allowance()


@pytest.mark.usefixtures("measure")
def test_endless_printing_is_a_hang_and_is_not_kept(lab):
    lab.add_toy("endless_print")
    catalog = Catalog.discover(Launch(timeout_s=1))
    tracemalloc.start()
    try:
        fault = fault_of("toy/endless_print", catalog)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "decaps hung (no answer in " in fault
    assert "after printing: s" in fault
    assert peak < 2 << 20


@pytest.mark.usefixtures("measure")
def test_endless_printing_does_not_fill_the_sanitizers_log(lab, monkeypatch):
    monkeypatch.setattr("pqbatch.wrap.sanitizers._MOST_LOG_BYTES", 4096)
    lab.add_toy("endless_print")
    log = lab.folder / "log"
    try:
        launch = Sanitizers("", Launch(timeout_s=1), log).launch
    except InputError as reason:
        pytest.skip(str(reason))
    assert "File size limit exceeded" in fault_of("toy/endless_print", Catalog.discover(launch))
    assert log.stat().st_size == 4096


def test_a_plugin_that_prints_is_timed_with_one_warning(lab, measure, capfd):
    lab.add_toy("chatty")
    run = measure("toy", operations=("decaps",))
    assert set(run.summary["status"]) == {"ok"}
    out, err = capfd.readouterr()
    assert out == ""
    assert [line for line in err.splitlines() if " ok" in line or "warning" in line] == [
        "warning: toy/chatty prints, and its times will include that; its last line: ok"
    ]
