"""Runs that pqbatch 0.1 stored open whole, say how they were summarised, and are not mixed."""

import json
import shutil

import pandas as pd
import pytest

from pqbatch import analysis
from pqbatch.errors import InputError
from pqbatch.fleet.merging import merge
from pqbatch.fleet.side_by_side import compare
from pqbatch.report import history
from pqbatch.report.rendering import render
from pqbatch.results.reading import load_run
from support import ROOT
from support.seeded_runs import environment, store
from support.shortcuts import SHORT_TIMING

REFERENCE = ROOT / "results/reference/sapphire-rapids"
HEADER = (
    "primitive,implementation,operation,batch,threads,knobs,status,ns_per_item,ns_per_item_low,"
    "ns_per_item_high,gain_baseline,gain,gain_low,gain_high,processes,rounds\n"
)


def as_earlier(folder):
    stored = environment(folder)
    del stored["method"]
    (folder / "environment.json").write_text(json.dumps(stored))
    samples = pd.read_csv(folder / "samples.csv", dtype=str).drop(columns="lost_ns")
    samples.to_csv(folder / "samples.csv", index=False)
    return folder


@pytest.mark.parametrize(("folder", "method"), [(".", "medians"), ("aarch64", "four calls")])
def test_every_stored_figure_is_read_as_it_was_written(folder, method):
    run, stored = load_run(REFERENCE / folder), pd.read_csv(REFERENCE / folder / "summary.csv")
    assert set(run.summary["method"]) == {method}
    numbers = stored.select_dtypes("number").dropna(axis="columns", how="all")
    pd.testing.assert_frame_equal(run.summary[numbers.columns], numbers, check_dtype=False)
    assert "as pqbatch 0.1" in render([run])


def test_its_gains_no_longer_take_the_credit_for_an_instruction_set():
    rows = analysis.select(analysis.load(REFERENCE), "saber/avx512-x8", "encaps")
    rows = rows.query("knobs == ''")
    stored = rows.set_index("batch")["gain"]
    ((*_, use, _, _, break_even, gain, against),) = analysis.advice_table(rows).rows
    assert stored[1] > 1.1
    assert gain.startswith(f"{stored[int(use)] / stored[1]:.2f}x")
    assert (against, break_even != "1") == ("avx512-x8, batch 1", True)


def test_a_table_of_hash_blocks_gives_one():
    run = load_run(REFERENCE)
    row = run.summary.query("primitive == 'sha256-block' and status == 'ok'").iloc[0]
    table = render([run]).partition("sha256-block iterate\n")[2].partition("\n\n")[0]
    assert "ns/block" in table
    assert f" {row['ns_per_item'] / 256:.3g} " in table


@pytest.mark.parametrize(
    ("gain", "effort"),
    [("1.07,0.94,1.23", "10,16"), ("3.73,2.05,6.79", "8,2"), ("3.73,2.05,6.79", "3,20")],
)
def test_noise_or_little_effort_gets_no_advice(tmp_path, gain, effort):
    baseline = "p/loop op batch=1 threads=1"
    rows = [f"p,loop,op,1,1,,ok,100,90,110,{baseline},1,1,1,{effort}\n"]
    rows.append(f"p,loop,op,4,1,,ok,30,29,31,{baseline},{gain},{effort}\n")
    (tmp_path / "summary.csv").write_text(HEADER + "".join(rows))
    stored = {"format_version": 1, "finished": "then", "command": "run p --budget 12s --seed 1"}
    (tmp_path / "environment.json").write_text(json.dumps(stored))
    text = render([load_run(tmp_path)])
    advised = [line.split()[3] for line in text.splitlines() if line.startswith("  p op ")]
    assert advised == ["1", "1"]  # in the table of each implementation, and in the answer
    assert "cannot tell" in text and "takes about --budget 200s" in " ".join(text.split())
    assert "3.73" not in text


def test_methods_are_never_mixed_unsaid(tmp_path):
    old, new = as_earlier(store(tmp_path / "old", spread=0)), store(tmp_path / "new", spread=0)
    # One slice in five is slow, which moves a mean and no median.
    samples = pd.read_csv(new / "samples.csv")
    samples.loc[samples["round"] == 0, "ns"] *= 6
    samples.to_csv(new / "samples.csv", index=False)
    summary = pd.read_csv(new / "summary.csv")
    summary[summary.filter(regex="^ns_per_item").columns] *= 2
    summary.to_csv(new / "summary.csv", index=False)

    found = compare(load_run(old), load_run(new))
    assert [each.verdict for each in found.differences] == ["alike"] * 2
    assert "by medians and B by means. Here the costs of both are medians" in str(found.warnings)
    with pytest.raises(InputError, match="summarised by medians and the other by means"):
        merge([old, new], tmp_path / "both")
    (sides,) = history.tables([load_run(old), load_run(new)])
    assert [row[1] for row in sides.rows] == ["X, x86_64, by medians", "X, x86_64"]


def test_two_earlier_runs_merge_into_one_of_their_method(tmp_path):
    runs = [as_earlier(store(tmp_path / name)) for name in "ab"]
    costs = [load_run(run).summary["ns_per_item"] for run in runs]
    merged = merge(runs, tmp_path / "both")
    assert merged.method == "medians"
    assert list(merged.summary["ns_per_item"]) == pytest.approx((costs[0] * costs[1]) ** 0.5)


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
def test_an_unfinished_earlier_run_is_shown_and_not_resumed(lab):
    lab.add_toy()
    command = ("run", "toy/plain", "--op", "keygen", "--batch", "1", "--out", "out")
    lab(*command)
    folder = as_earlier(lab.folder / "out")
    lab(*command, "--resume")
    (folder / "environment.json").write_text(json.dumps(environment(folder) | {"finished": None}))
    before = shutil.copytree(folder, lab.folder / "before")
    assert "begun by an earlier method" in lab.refuses(*command, "--resume")
    assert all(file.read_bytes() == (folder / file.name).read_bytes() for file in before.iterdir())
    assert "toy keygen" in lab("report", "out").stdout
