"""Faults that were reported of other benchmarks. Each test's name says what pqbatch does instead.

Further known traps are tested with the code that avoids them, under tests/harness/:

- A clock wraps, and is corrected: ../native/runner/clocks_test.cpp.
- Ticks are reported as cycles: report/test_report.py, fleet/test_compare.py.
- An emulator gives times: plugins/test_emulated.py.
- Noise raises alarms over a suite, unless its cases share one risk: gate/test_gate_rule.py.
- The baseline ran on another processor: fleet/test_compare.py.
- A gate passes a slowdown or a lost case: gate/test_regress.py.
- A wrong lane passes the round trip: wrap/test_wrap_lanes.py, wrap/test_wrap_layouts.py.
- A median hides slow calls, or a cache of keys wins because keys repeat: measure/test_means.py.
- The best of many noisy figures is advised: results/test_choosing.py.
- A table omits its machine or flags, or a speedup its baseline: measure/test_run.py.
- A misspelt or missing CPU feature drops the fast code: cli/test_bad_input.py and
  plugins/test_emulated.py.
"""

import os
import platform

import pandas as pd
import pytest

from pqbatch import analysis
from pqbatch.check.checker import Checker
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from support import quick_runs
from support.made_up_runs import make_run

measure = quick_runs.measure
KEYGEN = {"operations": ("keygen",)}
PAPER = """format_version = 1
citation = "A. Writer"
statistic = "STATISTIC"
machines = [{ name = "Board", processor = "Cortex-M4", compiler = "gcc 10" }]

[[tables]]
title = "Table 1"
claims = [{ baseline = "p/old sign", case = "p/new sign", ratio = 2 }]
"""


@pytest.fixture
def odd_machine(lab, monkeypatch):
    """Return a function that gives every later runner the flaw that a flag names."""
    lab.add_toy()

    def preload(flag):
        library = lab.add("odd_machine", flag).rename(lab.folder / "odd.so")
        monkeypatch.setenv("LD_PRELOAD", str(library))

    return preload


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 can be made to trap it")
def test_a_tick_register_that_traps_is_passed_over_and_the_run_says_so(odd_machine, measure):
    odd_machine("-DTICKS_TRAP")
    run = measure("toy/plain", **KEYGEN)
    clocks = run.environment["machine"]["clocks"]
    assert (clocks["ticks"], clocks["ns"]) == ("none: reading rdtsc traps", "CLOCK_MONOTONIC")
    assert list(run.summary["status"]) == ["ok"]
    assert run.summary["ticks_per_item"].isna().all()


def test_a_slice_in_which_the_clock_steps_back_is_rejected_and_counted(odd_machine, measure):
    odd_machine("-DBACK_EVERY=29")
    run = measure("toy/plain", per_call=True, **KEYGEN)
    rejected = (run.samples["ns"].isna() & (run.samples["lost_ns"] == 0)).sum()
    assert 0 < rejected < len(run.samples)
    assert run.samples["ns"].dropna().between(1, 600e9).all()  # the step is an hour
    assert run.summary["detail"].item().startswith(f"{rejected} slices were rejected")


def test_a_kernel_far_below_the_clocks_step_is_looped_until_it_shows(odd_machine, measure):
    odd_machine("-DSTEP_NS=10000")
    run = measure("toy/plain", **KEYGEN)
    elapsed = run.samples[["ns", "lost_ns"]].sum(axis="columns")
    assert ((elapsed > 0) & (elapsed % 10000 == 0)).all()
    assert (run.samples["calls"] > 1).all()


@pytest.mark.parametrize(
    ("error", "reason"), [("EPERM", "perf_event_paranoid"), ("ENOENT", "no hardware counters")]
)
def test_counters_that_cannot_be_opened_leave_empty_cells(odd_machine, measure, error, reason):
    odd_machine(f"-DCOUNTER_ERROR={error}")
    run = measure("toy/plain", **KEYGEN)
    for counter in ("cycles", "instructions"):
        assert reason in run.environment["machine"]["clocks"][counter]
        assert run.samples[counter].isna().all()
        assert run.summary[f"{counter}_per_item"].isna().all()


def test_a_counter_that_only_one_plugin_has_is_kept_in_either_order(lab, measure):
    lab.add("toy_others")
    alone = measure("toymap/host", out="alone")
    both = measure("toymap/host", "toymap/mock-device", per_call=True)
    assert list(both.summary.columns) == list(alone.summary.columns)
    assert list(both.samples.columns) == list(alone.samples.columns)
    slices = dict(list(both.samples.dropna(subset="ns").groupby("implementation")))
    assert set(slices["mock-device"]["order"]) == {0, 1}
    assert (slices["mock-device"]["device_ns"] == 7 * slices["mock-device"]["calls"]).all()
    assert slices["host"]["device_ns"].isna().all()


@pytest.mark.usefixtures("measure")
@pytest.mark.parametrize(
    ("flaw", "phrases"),
    [
        ("copied_lane", ["decaps disagrees", "item 2, ", "what item 0 should have"]),
        ("swapped_coins", ["disagrees with the known answer"]),
    ],
)
def test_no_two_lanes_or_coins_get_the_same_bytes(lab, flaw, phrases):
    lab.add_toy(flaw)
    catalog = Catalog.discover(Launch())
    with Checker(catalog, 1) as checker:
        fault = checker.check(catalog.implementations[f"toy/{flaw}"].configure()).fault
    assert all(phrase in str(fault) for phrase in phrases), fault


def test_a_devices_time_includes_its_copies_and_one_not_waited_for_fails(lab, measure):
    lab.add("toy_device", "-pthread")
    rows = measure("toyasync").summary.set_index("implementation")
    waits = rows.loc["waits"]
    assert waits["device_ns_per_item"] == pytest.approx(100_000)
    assert waits["ns_per_item"] - waits["device_ns_per_item"] >= 400_000  # it sleeps so long
    assert rows.loc["hasty", "status"] == "failed"
    assert "never written" in rows.loc["hasty", "detail"]


def test_rivals_get_the_same_inputs_in_a_round_and_others_in_the_next(lab, measure, monkeypatch):
    # On a busy machine it would make fewer items.
    monkeypatch.setattr("pqbatch.measure.dealing.DEAL_S", 1e6)
    monkeypatch.setattr("pqbatch.measure.dealing.USUAL_DEAL_S", 1e6)
    lab.add("toy_device", "-pthread")
    samples = measure("toyvaried", per_call=True).samples
    seen = samples.pivot_table("device_ns", ["process", "round"], "implementation").dropna()
    assert seen["one"].equals(seen["other"])
    assert seen["one"].nunique() > min(len(seen), 100) / 2


def test_timing_takes_no_cpu_from_a_plugin_or_from_the_caller(lab, measure):
    allowed = os.sched_getaffinity(0)
    lab.add("toy_device", "-pthread")
    samples = measure("toycpus").samples
    assert set((samples["device_ns"] / samples["calls"]).dropna()) == {len(allowed)}
    assert os.sched_getaffinity(0) == allowed


@pytest.mark.parametrize(("statistic", "ratio"), [("median", 2), ("mean", 4)])
def test_a_paper_is_judged_by_its_own_statistic_beside_its_machine(tmp_path, statistic, ratio):
    run = make_run(tmp_path / "run", [{"p/old sign": 1, "p/new sign": 1}])
    samples = pd.read_csv(run / "samples.csv")
    # One signature in four is slow, so that the mean is twice the median.
    costs = {"old": [200, 200, 200, 1000], "new": [100] * 4}
    samples["ns"] = [costs[each.implementation][each.round] for each in samples.itertuples()]
    samples.to_csv(run / "samples.csv", index=False)
    (tmp_path / "mine.toml").write_text(PAPER.replace("STATISTIC", statistic))
    papers = analysis.papers(run, files=[tmp_path / "mine.toml"])
    assert papers.frame().query("paper == 'mine'")["like_for_like"].item() == pytest.approx(ratio)
    published, here = papers.machines("mine").rows
    assert {"Cortex-M4", "gcc 10"} <= set(published)
    assert {"Made-up CPU", "cc 1"} <= set(here)
