"""Shards split a sweep without separating rivals, and merging loses and invents nothing."""

import json
import math
import shutil

import pandas as pd
import pytest
from scipy import stats

from pqbatch.errors import InputError
from pqbatch.fleet.merging import merge
from pqbatch.measure.plan import make_plan
from pqbatch.measure.request import Request, Shard
from pqbatch.report import advice, quartiles
from pqbatch.results.reading import by_machine, load_run
from support.seeded_runs import COSTS, SINGLE, WIDE, environment, store
from support.shortcuts import SHORT_TIMING


@pytest.mark.parametrize("count", [1, 2, 5, 200])
def test_every_case_has_its_row_in_one_shard_beside_all_it_is_compared_with(catalog, count):
    whole = make_plan(Request(), catalog)
    numbers = range(1, count + 1) if count < 200 else [*range(1, len(whole.groups) + 1), count]
    shards = [make_plan(Request(shard=Shard(number, count)), catalog) for number in numbers]
    rows = [case for plan in shards for case, home in plan.homes.items() if home in plan.groups]
    assert sorted(map(str, rows)) == sorted(map(str, whole.cases()))
    assert any(whole.floors.values())
    for plan in shards:
        for name, group in plan.groups.items():
            assert group == whole.groups[name]
            assert set(group) <= set(plan.cases())  # so the guests are checked too
    sizes = [sum(map(len, plan.groups.values())) for plan in shards]
    assert max(sizes) - min(sizes) <= max(map(len, whole.groups.values()))


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
def test_shards_merge_into_the_whole_sweep(lab):
    lab.add_toy()
    command = ("run", "toy", "--op", "keygen,decaps", "--batch", "4", "--budget", "0.5s")
    for number in (1, 2, 3):
        shown = lab(*command, "--shard", f"{number}/3", "--out", number).stdout
    assert "shard 3 of 3, and empty" in shown
    assert "--shard 2/3" in environment(lab.folder / "2")["command"]
    assert "lacks shard 2 of 3" in lab("merge", 1, 3, "--out", "part").stderr
    assert "lacks shard 2 of 3" in " ".join(advice.warnings(load_run(lab.folder / "part")))
    assert "warning" not in lab("merge", "part", 2, "--out", "all").stderr
    for name in ("summary.csv", "samples.csv"):
        first, second, merged = (
            (lab.folder / folder / name).read_text().splitlines() for folder in ("1", "2", "all")
        )
        assert merged == first + second[1:]
    assert "count twice" in lab.refuses("merge", "all", 1, "--out", "again")
    assert not (lab.folder / "again").exists()


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("--shard 0/2", "I from 1 to N"),
        ("--shard 3/2", "I from 1 to N"),
        ("--shards 2", "need --on slurm"),
        ("--on slurm --shard 1/2", "--shards N"),
        ("--on slurm --slurm array=1-9", "cannot set array"),
        ("--on slrum", "did you mean slurm"),
    ],
)
def test_bad_options_are_refused(lab, words, phrase):
    assert phrase in lab.refuses("run", *words.split())
    assert not (lab.folder / "results").exists()


def per_item(folder, measure):
    slices = pd.read_csv(folder / "samples.csv")
    slices["cost"] = slices[measure] / slices["calls"] / slices["batch"]
    return slices.pivot(index=["process", "round"], columns="implementation", values="cost")


def test_pooled_figures_are_those_of_all_the_processes(tmp_path):
    runs = [
        store(tmp_path / "a", processes=5, rounds=6),
        store(tmp_path / "b", {SINGLE: 9900, WIDE: 3100}, processes=7, spread=0.05),
    ]
    merge(runs, tmp_path / "ab")
    merged = merge([tmp_path / "ab", store(tmp_path / "c")], tmp_path / "all")
    row = merged.summary.set_index("implementation").loc["four"]
    costs = per_item(tmp_path / "all", "ns")
    assert row["processes"] == 17 == len(costs.groupby("process"))
    assert row["mean_ns_per_item"] == pytest.approx(costs["four"].mean(), rel=0.01)
    means = costs.groupby("process").mean()
    for name, (above, below) in {
        "ns_per_item": (means["four"], 0 * means["four"] + 1),
        "gain": (means["one"], means["four"]),
        "over_floor": (means["four"], means["one"] / 4),
    }.items():
        value = above.sum() / below.sum()
        error = 1.15 * stats.sem(above - value * below) / above.mean()
        assert row[name] == pytest.approx(value, rel=1e-9)
        reach = math.log(row[f"{name}_high"] / value)
        assert reach == pytest.approx(stats.t.ppf(0.975, 16) * error, rel=0.1)
    assert row["batch_latency_ns"] == pytest.approx(4 * row["ns_per_item"])


def test_pooled_counts_are_those_of_all_the_calls(tmp_path):
    runs = [store(tmp_path / name, metric="instructions", processes=1) for name in "ab"]
    row = merge(runs, tmp_path / "all").summary.set_index("implementation").loc["four"]
    counts = per_item(tmp_path / "all", "instructions")
    value, error = counts["four"].mean(), 1.15 * stats.sem(counts["four"])
    expected = [value, value * math.exp(stats.t.ppf(0.975, 9) * error / value)]
    assert list(row[["instructions_per_item", "instructions_per_item_high"]]) == pytest.approx(
        expected
    )
    assert row["gain"] == pytest.approx(counts["one"].sum() / counts["four"].sum(), rel=1e-9)
    assert row["over_floor"] == pytest.approx(4 / row["gain"], rel=1e-9)


def test_runs_with_one_seed_had_the_same_inputs_and_narrow_no_interval(tmp_path):
    runs = [store(tmp_path / name, seed=1) for name in "ab"]
    for run in runs:
        (run / "environment.json").write_text(json.dumps(environment(run) | {"seed": 1}))
    columns = ["gain", "gain_high", "distinct_inputs"]
    merged = merge(runs, tmp_path / "all").summary[columns].to_numpy()
    assert merged == pytest.approx(load_run(runs[0]).summary[columns].to_numpy())


def test_rows_of_different_machines_stay_apart(tmp_path):
    slow = {case: 10 * cost for case, cost in COSTS.items()}
    x86 = store(tmp_path / "a", cpu="Xeon")
    arm = store(tmp_path / "b", slow, cpu="Neoverse", architecture="aarch64")
    merge([x86, arm], tmp_path / "both")
    merged = merge([tmp_path / "both", store(tmp_path / "c", cpu="Xeon")], tmp_path / "all")
    xeon, neoverse = by_machine([merged])
    assert neoverse.machine == {"cpu": "Neoverse", "architecture": "aarch64"}
    assert neoverse.summary.equals(load_run(arm).summary)
    assert list(xeon.summary["processes"]) == [10, 10]
    assert quartiles.table(neoverse).rows == quartiles.table(load_run(arm)).rows
    groups = pd.read_csv(tmp_path / "all/samples.csv").groupby("group")["process"].nunique()
    assert groups.to_dict() == {"p op @ neoverse": 5, "p op @ xeon": 10}


def test_code_that_failed_in_one_run_loses_its_figures_from_all(tmp_path):
    broken = {"status": "failed", "detail": "it crashed"}
    runs = [store(tmp_path / "a"), store(tmp_path / "b", {SINGLE: 1}, row=broken)]
    merged = merge(runs, tmp_path / "all")
    single, wide = merged.summary.to_dict("records")
    assert (single["status"], single["detail"]) == ("failed", "it crashed")
    assert math.isnan(single["ns_per_item"])
    assert (wide["status"], wide["baseline"]) == ("ok", "")
    assert math.isnan(wide["speedup"])
    assert set(pd.read_csv(tmp_path / "all/samples.csv")["implementation"]) == {"four"}
    assert merged.environment["failed"] == ["p/one"]


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"row": {"build": "p-2"}}, "two builds, p-1 and p-2"),
        ({"row": {"baseline": "p/other op batch=1 threads=1"}}, "different baselines"),
        ({"metric": "instructions"}, "one is in ns and the other in instructions"),
        ({"machine": {"cpu": "Y"}}, "different CPUs"),
        ({"machine": {"cpu": "X", "architecture": "x86_64", "gpu": ["H100"]}}, "different GPUs"),
        ({"imported": {"tool": "pqm4"}}, "the other by pqm4"),
        ({"selection": ["--per-call"]}, "different slices, about 1 ms and single calls"),
        ({"method": "medians"}, "summarised by means and the other by medians"),
        ({"finished": None}, "is unfinished"),
    ],
)
def test_unlike_runs_are_refused(tmp_path, changes, phrase):
    with pytest.raises(InputError, match=phrase):
        merge([store(tmp_path / "a"), store(tmp_path / "b", **changes)], tmp_path / "all")
    assert not (tmp_path / "all").exists()


def test_a_copy_is_the_same_run_and_nothing_is_overwritten(tmp_path):
    run = store(tmp_path / "a")
    for twin in (run, shutil.copytree(run, tmp_path / "copy")):
        with pytest.raises(InputError, match="count twice"):
            merge([run, twin], tmp_path / "all")
    with pytest.raises(InputError, match="already holds a run"):
        merge([run, store(tmp_path / "b")], run)


def test_damaged_samples_leave_no_half_of_a_run(tmp_path):
    runs = [store(tmp_path / name) for name in "ab"]
    (runs[1] / "samples.csv").write_text("nothing\n")
    with pytest.raises(InputError, match=r"samples\.csv"):
        merge(runs, tmp_path / "all")
    assert not list((tmp_path / "all").iterdir())
