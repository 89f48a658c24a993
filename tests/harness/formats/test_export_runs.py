"""Runs as Google Benchmark's JSON and as pqm4's tables."""

import csv
import io
import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pqbatch.formats.exporting import pqm4
from pqbatch.formats.importing.source import Source
from pqbatch.formats.importing.store import read_source
from pqbatch.results.reading import load_run
from support.shortcuts import SHORT_TIMING
from support.summarised_runs import summarised_run

COMPARE = Path("/usr/share/benchmark/compare.py")  # Debian's libbenchmark-tools
ENCAPS = "toy/wide/encaps/batch:4/manual_time"


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
    lab.add_toy("swapped_lanes")
    lab.add("toy_others")
    options = ["--op", "keygen,encaps,sign", "--batch", "1,4", "--budget", "1s", "--out", "run"]
    lab("run", "toy", "toysig/wide", *options, status=1)
    return lab


def slices(lab, implementation, operation, batch):
    rows = pd.read_csv(lab.folder / "run/samples.csv")
    case = ["toy", implementation, operation, batch]
    rows = rows[(rows[["primitive", "implementation", "operation", "batch"]] == case).all(axis=1)]
    return rows.dropna(subset="ns").assign(per_call=rows.ns / rows.calls)


def tables(text):
    """Return each row of pqm4's CSV under its title and kind, by its headings."""
    found, title, kind, headings = {}, "", "", []
    for row in csv.reader(io.StringIO(text)):
        assert len(row) == 11
        if row[0].endswith("Evaluation"):
            title = row[0].split()[0]
        elif row[0].endswith("Schemes"):
            kind = row[0].split()[0]
        elif row[0] == "Scheme":
            headings = row
            found[title, kind] = {}
        else:
            found[title, kind][row[0].split()[0], row[1]] = dict(zip(headings, row, strict=True))
    return found


def test_each_process_is_a_repetition_of_whole_calls_and_failed_code_has_no_time(lab):
    done = lab("export", "gbench", "run")
    benchmarks = json.loads(done.stdout)["benchmarks"]
    times = [each["real_time"] for each in benchmarks if each["name"] == ENCAPS]
    calls = slices(lab, "wide", "encaps", 4).groupby("process").per_call
    assert times == pytest.approx(list(calls.mean().dropna()))
    summary = pd.read_csv(lab.folder / "run/summary.csv")
    (latency,) = summary.query(
        "implementation == 'wide' and operation == 'encaps' and batch == 4"
    ).batch_latency_ns
    assert statistics.mean(times) == pytest.approx(latency)
    assert not any("swapped_lanes" in each["name"] for each in benchmarks)
    assert "toy/swapped_lanes encaps batch=4 threads=1 is left out; failed" in done.stderr


@pytest.mark.skipif(not COMPARE.exists(), reason="libbenchmark-tools is not installed")
def test_compare_py_finds_a_run_that_takes_twice_as_long(lab):
    shutil.copytree(lab.folder / "run", lab.folder / "slow")
    samples = pd.read_csv(lab.folder / "run/samples.csv", dtype=str)
    samples.assign(ns=samples.ns.astype("Int64") * 2).to_csv(
        lab.folder / "slow/samples.csv", index=False
    )
    for name in ("run", "slow"):
        lab("export", "gbench", name, "--out", f"{name}.json")
    command = [sys.executable, COMPARE, "-d", "diff.json", "benchmarks", "run.json", "slow.json"]
    subprocess.run(command, cwd=lab.folder, check=True, capture_output=True)
    (found,) = (
        e for e in json.loads((lab.folder / "diff.json").read_text()) if e["name"] == ENCAPS
    )
    assert [each["time"] for each in found["measurements"]] == pytest.approx(
        [1.0] * len(found["measurements"])
    )
    assert found["utest"]["nr_of_repetitions"] >= 3


def test_pqm4s_tables_warn_only_of_left_out_operations_that_were_asked_for(tmp_path):
    costs = {"p/a keygen": 900, "p/a fold": 50, "block/x iterate": 10}
    run = summarised_run(tmp_path / "run", [costs], helpers=["block"])
    _, warnings = pqm4.read_entries(run, pqm4.choose_unit("ns", run))
    assert warnings == ["pqm4 has no column for fold"]


def test_pqm4s_eight_tables_hold_the_slices_of_one_item_and_the_profile(lab):
    found = tables(lab("export", "pqm4", "run", "--unit", "ns").stdout)
    titles = ["Speed", "Memory", "Hashing", "Size"]
    assert list(found) == [(title, kind) for title in titles for kind in ("Key", "Signature")]
    row = found["Speed", "Key"]["toy", "wide batch=4"]
    per_item = slices(lab, "wide", "encaps", 4).per_call / 4
    for statistic in ("mean", "min", "max"):
        expected = per_item.agg(statistic)
        assert int(row[f"Encapsulation [ns] ({statistic})"]) == pytest.approx(expected, abs=0.51)
    assert row["Decapsulation [ns] (mean)"] == ""
    assert int(found["Memory", "Signature"]["toysig", "wide"]["Sign [bytes]"]) > 0
    size = found["Size", "Key"]["toy", "plain"]
    parts = [int(size[f"{name} [bytes]"]) for name in (".text", ".data", ".bss")]
    assert int(size["Total [bytes]"]) == sum(parts) > 0
    assert found["Hashing", "Key"] == {}


@pytest.mark.parametrize("unit", ["ns", "us", "ticks"])
def test_import_reads_the_tables_back_in_their_unit(lab, tmp_path, unit):
    run = load_run(lab.folder / "run")
    chosen = pqm4.choose_unit(unit, run)
    entries, _ = pqm4.read_entries(run, chosen)
    (tmp_path / "back.csv").write_text(pqm4.render(entries, {"toysig"}, chosen, "csv", ""))
    source = Source(tmp_path / "back.csv")
    read_source(source)
    rows = {row["case"]: row for row in source.rows.values()}
    assert rows.keys() == set(run.summary.query("status == 'ok'")["case"])
    row, timed = rows["toy/wide encaps batch=4 threads=1"], slices(lab, "wide", "encaps", 4)
    per_item = timed[chosen.clock] / timed.calls / 4
    found = [row[f"{chosen.clock}_per_item"], row["least"], row["most"]]
    assert found == pytest.approx(list(per_item.agg(["mean", "min", "max"])), abs=0.51)
    assert row["metric"] == ("ticks" if unit == "ticks" else "time")


def test_a_build_that_is_gone_has_its_speed_alone(lab, new_lab):
    done = new_lab()("export", "pqm4", lab.folder / "run", "--format", "md")
    assert "### Speed Evaluation: Signature Schemes" in done.stdout
    assert "Memory" not in done.stdout
    assert "toy/wide has only its speed: the build that was timed is not here" in done.stderr
