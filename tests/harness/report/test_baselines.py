"""Speedups against another baseline, held to samples.csv and to what `run` stored."""

import io
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pqbatch import analysis
from pqbatch.errors import InputError
from pqbatch.plugins.case_name import CaseName
from pqbatch.report.rendering import render
from pqbatch.report.view import View
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import load_run, records
from support import ROOT, seeded_runs
from support.made_up_runs import make_run
from support.summarised_runs import summarised_run, sweep

ENDS = ["speedup", "speedup_low", "speedup_high"]
COSTS = sweep("p/theirs sign", {1: 3000, 4: 2800}) | sweep("p/ours sign", {1: 2000, 4: 1000})


def by_case(run, baseline, **view):
    (shown,) = View(baseline=baseline, **view).applied([run])
    return {row["case"].replace(" threads=1", ""): row for row in records(shown.summary)}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    groups = [COSTS | {"block/theirs iterate batch=8": 80}]
    return summarised_run(tmp_path_factory.mktemp("pairs") / "run", groups, helpers=["block"])


def test_a_speedup_is_the_ratio_of_means_over_the_rounds_that_both_have(tmp_path):
    folder = make_run(tmp_path / "run", [COSTS], noise=0.05)
    samples = pd.read_csv(folder / "samples.csv", dtype={"ns": "Int64"})
    samples.loc[samples.sample(15, random_state=1).index, "ns"] = None  # interrupted slices
    samples.to_csv(folder / "samples.csv", index=False)

    fours = samples.query("batch == 4").astype({"ns": float})
    paired = fours.pivot(index=["process", "round"], columns="implementation", values="ns").dropna()
    means = paired.groupby("process").mean()
    ratio = means["theirs"].mean() / means["ours"].mean()
    shares = means / means.mean()
    error = 1.15 * stats.sem(shares["theirs"] - shares["ours"])  # as docs/method.md has it
    reach = math.exp(stats.t.ppf(0.975, len(means) - 1) * error)
    expected = pytest.approx([ratio, ratio / reach, ratio * reach], rel=1e-9)

    view = View(baseline="theirs")
    flat = pd.read_csv(io.StringIO(render(view.applied([load_run(folder)]), "csv", view=view)))
    rows = analysis.against(analysis.select(analysis.load(folder), "p/ours"), " Theirs ")
    for table in (flat, rows):
        (row,) = records(table.query("implementation == 'ours' and batch == 4"))
        assert [row[name] for name in ENDS] == expected
        assert row["baseline"] == "p/theirs sign batch=4 threads=1"


def test_it_is_what_a_run_with_that_baseline_stores_and_every_format_shows_it(tmp_path, run):
    stored = summarised_run(tmp_path / "run", [COSTS], baseline="theirs").summary
    view = View(baseline="theirs")
    (anew,) = view.applied([run])
    columns = ["case", "baseline", *ENDS, "gain_baseline", "gain"]
    pd.testing.assert_frame_equal(anew.summary[columns][: len(stored)], stored[columns])
    assert list(anew.summary.query("primitive == 'block'")["baseline"]) == [""]
    for format_name in ("text", "md", "latex"):
        assert "2.80" in render([anew], format_name, view=view)
        assert "2.80" not in render([run], format_name).replace("2.80 ", "")


def test_counts_are_compared_call_by_call_as_a_run_does(tmp_path):
    run = load_run(seeded_runs.store(tmp_path / "run", metric="instructions", processes=2))
    (row,) = records(run.summary.query("implementation == 'four'"))
    found = Pairs(run).speedup(seeded_runs.WIDE, seeded_runs.SINGLE, 0.95)
    assert list(found) == pytest.approx([row[name] for name in ENDS])


def test_the_counts_of_release_0_1_get_the_ranges_that_it_gave():
    run = load_run(ROOT / "results/reference/sapphire-rapids/aarch64")
    pairs, rows = Pairs(run), list(records(run.summary.query("speedup > 1")))
    assert rows
    for row in rows:
        found = pairs.speedup(CaseName.of(row), CaseName.parse(row["baseline"]), 0.95)
        assert list(found) == pytest.approx([row[name] for name in ENDS])


def test_cases_of_other_rounds_get_no_speedup(tmp_path):
    groups = [{"p/theirs sign": 3000, "p/beside sign": 1500}, {"p/apart sign": 1000}]
    run = load_run(make_run(tmp_path / "run", groups))
    rows = by_case(run, "theirs")
    assert rows["p/beside sign batch=1"]["speedup"] == pytest.approx(2, rel=0.01)
    apart = rows["p/apart sign batch=1"]
    assert np.isnan([apart[name] for name in ENDS]).all()
    assert "not timed in the same rounds" in apart["detail"]
    for asked in ("", "theirs"):
        table = analysis.paper_table(analysis.load(run.folder), baseline=asked)
        speedups = {row[0]: row[2:] for row in table.rows}
        assert "3.00" not in str(speedups) and "0.33" not in str(speedups)
        assert "same rounds" in " ".join(table.notes)


def test_too_few_processes_give_no_speedup(tmp_path):
    run = load_run(make_run(tmp_path / "run", [COSTS], processes=3))
    row = by_case(run, "theirs")["p/ours sign batch=4"]
    assert math.isnan(row["speedup"]) and "too few rounds" in row["detail"]


def test_a_size_that_the_baseline_lacks_is_set_against_the_nearest_and_says_so(tmp_path):
    costs = sweep("p/theirs sign", {2: 3000, 4: 2000, 64: 500})
    costs |= sweep("p/ours sign", {1: 1500, 16: 1000})
    run = load_run(make_run(tmp_path / "run", [costs]))
    rows = by_case(run, "theirs")
    assert " batch=2 " in rows["p/ours sign batch=1"]["baseline"]
    assert " batch=4 " in rows["p/ours sign batch=16"]["baseline"]
    table = analysis.paper_table(analysis.load(run.folder), baseline="theirs", every_batch=True)
    assert "ours at batch 16 is compared with batch 4." in table.notes


@pytest.fixture(scope="module")
def with_knobs(tmp_path_factory):
    costs = {"p/ours sign": 100, "p/ours sign way=slow": 400, "p/ours sign bytes=999": 250}
    costs |= {"p/theirs sign": 300, "p/theirs sign bytes=999": 500}
    defaults = {"p/ours": {"way": "fast", "bytes": "32"}, "p/theirs": {"bytes": "32"}}
    return load_run(make_run(tmp_path_factory.mktemp("knobs") / "run", [costs], defaults=defaults))


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [
        ("theirs", [3, 0.75, 2, 1, 1]),
        ("way=slow", [4, 1, math.nan, math.nan, math.nan]),
        ("bytes=32", [1, 1, 0.4, 1, 0.6]),
    ],
)
def test_a_baseline_does_the_same_job_but_for_the_named_knob(with_knobs, baseline, expected):
    speedups = [row["speedup"] for row in by_case(with_knobs, baseline).values()]
    assert speedups == pytest.approx(expected, rel=0.01, nan_ok=True)


@pytest.mark.parametrize(
    ("baseline", "phrase"),
    [
        ("their", "unknown baseline implementation 'their'; did you mean theirs"),
        ("p/theirs", "an implementation alone, as in theirs"),
        ("wax=slow", "unknown knob 'wax'; did you mean way"),
        ("way=other", "unknown value of knob way 'other'; choose from: fast, slow"),
    ],
)
def test_an_unknown_baseline_is_refused(with_knobs, baseline, phrase):
    with pytest.raises(InputError, match=phrase):
        by_case(with_knobs, baseline)


def test_a_baseline_with_no_pairs_is_refused_with_the_cause(tmp_path, run):
    is_theirs = run.summary["implementation"] == "theirs"
    skipped = run.summary.copy()
    skipped.loc[is_theirs, ["status", "detail"]] = "skipped", "this CPU lacks avx9"
    with pytest.raises(InputError, match="theirs was not measured: this CPU lacks avx9"):
        by_case(replace(run, summary=skipped), "theirs")
    with pytest.raises(InputError, match="is imported, so none of its cases were timed in pairs"):
        by_case(replace(run, environment={"imported": {}}), "theirs")
    with pytest.raises(InputError, match=r"has no samples\.csv"):
        by_case(replace(run, folder=tmp_path), "theirs")


def test_a_selection_keeps_what_it_is_set_against(run):
    rows = by_case(run, "theirs", patterns=("p/ours",), batches=(4,))
    assert list(rows) == ["p/theirs sign batch=4", "p/ours sign batch=1", "p/ours sign batch=4"]
