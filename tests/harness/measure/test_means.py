"""Figures against the truth, for plug-ins whose costs a simulated clock makes known."""

import json
import shutil

import pandas as pd
import pytest

from pqbatch.measure import budget, dealing
from pqbatch.measure.plan import make_plan
from pqbatch.measure.request import Request
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.report.rendering import render
from pqbatch.results.reading import load_run
from support import quick_runs

pytestmark = pytest.mark.shortcuts("few_inputs", "least_check", "no_built_ins")

measure = quick_runs.measure
MAP = {"operations": ("map",)}
US = 1000


@pytest.fixture
def simulate(lab, monkeypatch):
    """Return a function that gives every later runner the simulated clock."""
    (lab.plugins / "toy.toml").write_text(
        'format_version = 1\n[primitives.toycost]\nkind = "map"\nreference = "steady"\n'
    )
    lab.add("toy_costs")
    for allowance in ("DEAL_S", "USUAL_DEAL_S"):  # or a busy machine would make fewer items
        monkeypatch.setattr(dealing, allowance, 1e6)

    def preload(*flags):
        library = lab.add("odd_machine", "-DSIMULATED", *flags).rename(lab.folder / "odd.so")
        monkeypatch.setenv("LD_PRELOAD", str(library))
        lab.environment["LD_PRELOAD"] = str(library)

    return preload


def rows_of(run):
    return run.summary.set_index(["implementation", "batch"])


def holds(row, column, truth):
    return row[f"{column}_low"] <= truth <= row[f"{column}_high"]


def test_the_gain_is_against_the_faster_way_to_do_one_item(simulate, measure):
    simulate()
    run = measure("toycost/wider", "toycost/padded", batches=(4,), **MAP)
    rows = rows_of(run)
    expected = {("wider", 1): 1, ("wider", 4): 4, ("padded", 1): 0.5, ("padded", 4): 2}
    assert rows["gain"].to_dict() == pytest.approx({("steady", 1): 1, **expected}, rel=1e-3)
    assert rows.loc[("wider", 4), "gain_baseline"] == "toycost/wider map batch=1 threads=1"
    assert rows.loc[("padded", 4), "gain_baseline"] == "toycost/steady map batch=1 threads=1"
    assert rows.loc[("wider", 4), "single_item_speedup"] == pytest.approx(1.25, rel=1e-3)
    advised = [line.split() for line in render([load_run(run.folder)]).splitlines()]
    assert ["toycost", "map", "wider", "4", "20.0", "µs", "80.0", "µs", "4"] in [
        words[:9] for words in advised
    ]


@pytest.mark.usefixtures("measure", "simulate")
def test_a_baselines_own_baseline_is_not_timed():
    request = Request(("toycost/varied",), ("map",), (4,), baseline="wider")
    cases = make_plan(request, Catalog.discover(Launch())).cases()
    timed = {(case.implementation.name, case.batch) for case in cases}
    assert timed == {("varied", 4), ("varied", 1), ("wider", 4)}


@pytest.mark.parametrize("per_call", [False, True])
def test_a_plain_loop_whose_cost_varies_gains_nothing(simulate, measure, monkeypatch, per_call):
    simulate()
    monkeypatch.setattr(budget, "ROUNDS", (120,))
    monkeypatch.setattr(budget, "PER_CALL_ROUNDS", (600,))
    rows = rows_of(measure("toycost/varied", batches=(1, 16), per_call=per_call, **MAP))
    assert rows.loc[("varied", 16), "gain"] == pytest.approx(1, abs=0.05)
    for batch in (1, 16):
        assert holds(rows.loc[("varied", batch)], "ns_per_item", 1600 * US)


def test_a_rare_slow_input_counts_in_full(simulate, measure, monkeypatch):
    simulate()
    monkeypatch.setattr(budget, "ROUNDS", (100,))
    (row,) = measure("toycost/rare", **MAP).summary.to_dict("records")
    assert holds(row, "ns_per_item", 200 * US), row
    assert row["ns_per_item"] > 140 * US
    assert "dropped" not in str(row["detail"])


@pytest.mark.parametrize("operation", ["map", "map-samekey"])
def test_a_cache_of_keys_gets_no_speedup(simulate, measure, operation):
    simulate()
    run = measure("toycost/cached", operations=(operation,), baseline="steady")
    rows = rows_of(run)
    assert rows.loc[("cached", 1), "speedup"] == pytest.approx(1, rel=1e-3)
    assert "given none twice" in rows.loc[("cached", 1), "detail"]
    assert pd.isna(rows.loc[("steady", 1), "detail"])


def test_time_off_the_cpu_is_taken_out_and_recorded(simulate, measure):
    simulate()
    (row,) = measure("toycost/paused", **MAP).summary.to_dict("records")
    assert row["ns_per_item"] == pytest.approx(100 * US, rel=1e-3)
    assert row["mean_ns_per_item"] > 300 * US


def test_a_pause_that_no_repeat_shows_is_dropped(lab, simulate, measure, monkeypatch):
    simulate()
    monkeypatch.setattr(budget, "ROUNDS", (20,))
    monkeypatch.setenv("TOY_STALL_MARK", str(lab.folder / "stalled"))
    run = measure("toycost/stalled", **MAP)
    (row,) = run.summary.to_dict("records")
    assert row["ns_per_item"] == pytest.approx(100 * US, rel=1e-3)
    assert row["detail"] == "1 slices were dropped for having been interrupted"
    assert run.samples["lost_ns"].max() > 100_000 * US


def test_a_coarse_clock_gets_slices_that_it_can_time(simulate, measure):
    simulate("-DSTEP_NS=1000000")
    (row,) = measure("toycost/steady", per_call=True, **MAP).summary.to_dict("records")
    assert row["ns_per_item"] == pytest.approx(100 * US, rel=0.02)


def test_too_little_effort_yields_costs_and_no_ratio(simulate, measure, monkeypatch):
    simulate()
    monkeypatch.setattr(
        budget, "allot", lambda groups, _: dict.fromkeys(groups, budget.Effort(8, 2))
    )
    run = measure("toycost/wider", batches=(4,), **MAP)
    row = rows_of(run).loc[("wider", 4)]
    assert row["ns_per_item"] == pytest.approx(20 * US, rel=1e-3)
    assert row[["speedup", "gain"]].isna().all()
    assert row["detail"] == "too few rounds to tell"
    assert "cannot tell" in render([load_run(run.folder)])


def gate(lab, case, *options, head=("-DHEAD",), status):
    for name, flags in (("base", ()), ("head", head)):
        shutil.copytree(lab.plugins, lab.folder / name)
        lab.add("toy_costs", *flags, name="built").replace(lab.folder / name / "toy_costs.so")
    lab(
        "regress",
        "base",
        "head",
        "--only",
        case,
        "--seed",
        1,
        "--out",
        "o",
        *options,
        status=status,
    )
    (found,) = json.loads((lab.folder / "o/regress.json").read_text())["cases"]
    return found


@pytest.mark.parametrize("flags", [(), ("-DSTEP_NS=1000000",)])
def test_the_gate_catches_a_slowdown_in_a_minority_of_calls(lab, simulate, flags):
    simulate(*flags)
    case = gate(lab, "toycost/gated map", status=3)
    assert case["ratio_low"] < 1.3 < case["ratio_high"]
    assert case["ratio"] == pytest.approx(1.3, abs=0.08)


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
@pytest.mark.usefixtures("simulate")
class TestCounts:
    @pytest.mark.shortcuts("fewest_rounds", "blank_pictures")
    def test_seeds_agree_within_their_intervals(self, lab):
        found = []
        for seed in (1, 2):
            options = ["--batch", 1, "--metric", "instructions", "--seed", seed, "--out", seed]
            options += ["--budget", "1s"]
            lab("run", "toycost/varied", "toycost/cached", "toycost/steady", "--op=map", *options)
            rows = pd.read_csv(lab.folder / f"{seed}/summary.csv").set_index("implementation")
            found.append(rows.loc["varied"].filter(regex="^instructions_per_item").to_numpy())
            counts = rows["instructions_per_item"]
            assert counts["cached"] >= counts["steady"]
        (first, low, high), (second, other_low, other_high) = found
        assert first != second
        assert max(low, other_low) < min(high, other_high)
        assert 1.005 < high / first < 1.1

    def test_the_gate_counts_enough_inputs_to_meet_the_slow_ones(self, lab):
        case = gate(lab, "toycost/gated map", "--metric", "instructions", status=3)
        assert 1.1 < case["ratio_low"] < case["ratio_high"] < 1.4
