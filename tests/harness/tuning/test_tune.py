"""tune: its fits on made-up times, and its table on a real sweep."""

import csv
import json
import os
import re

import numpy as np
import pandas as pd
import pytest

from pqbatch.errors import InputError
from pqbatch.tuning import models, sweeps
from support.shortcuts import SHORT_TIMING

THREADS = [2**k for k in range(3, 12)]
# Key generation of 65,536 items on an RTX 4090, from the notes of jiahaoxiang2000/sphincs-plus.
PUBLISHED = """keygen_blocks,keygen_threads,batch,keygen_ms,sign_ms
128,64,8192,20.61,560.05
128,64,65536,166.08,3977.61
512,32,65536,142.64,3960.43
128,256,65536,114.10,3977.45
128,512,65536,118.62,3959.67
"""


def noisy_curve(rng, gamma):
    return [50 + 4000 / t + gamma * t + rng.normal(0, 3) for t in THREADS]


def test_the_interval_of_the_optimum_covers_the_truth_95_times_in_100():
    rng = np.random.default_rng(1)
    optima = [models.fit_overhead(THREADS, noisy_curve(rng, 0.1)).optimum for _ in range(1000)]
    assert 0.93 <= np.mean([each.low <= 200 <= each.high for each in optima]) <= 0.97


def test_a_curve_with_no_minimum_is_rarely_given_one():
    rng = np.random.default_rng(2)
    fits = [models.fit_overhead(THREADS, noisy_curve(rng, 0)) for _ in range(1000)]
    assert np.mean([fit.optimum is not None for fit in fits]) <= 0.04


def test_three_points_fit_anything_and_so_determine_nothing():
    assert models.fit_overhead([1, 2, 4, 4], [9, 5, 7, 7]) is None


def test_the_wave_model_finds_a_planted_machine():
    def simulated(batch, t):
        return sum(max(7, min(t, batch - done) * 7 / 100) for done in range(0, batch, t))

    times = [simulated(5000, t) for t in THREADS]
    fit = models.fit_waves(5000, THREADS, times)
    assert (fit.latency, fit.knee) == pytest.approx((7, 100), rel=0.01)
    assert list(fit.predicted) == pytest.approx(times, rel=0.01)

    by_batch = {batch: simulated(batch, 256) for batch in (50, 100, 256, 300, 512, 700)}
    assert list(models.staircase_errors(256, by_batch)) == pytest.approx([0, 0, 0])
    by_batch[512] /= 1.1
    assert models.staircase_errors(256, by_batch)[1] == pytest.approx(0.1)


def test_the_published_points_do_not_determine_gamma(lab):
    (lab.folder / "clean.csv").write_text(PUBLISHED)
    found = lab("tune", "--from", "clean.csv").stdout
    assert "gamma is undetermined" in found
    assert "alpha = 100." in found
    assert "Best measured: blocks=128 threads=256" in found
    assert "no setting was varied for sign" in found
    assert not list(lab.plugins.iterdir())

    saved = PUBLISHED.replace(",", ";").replace(".", ",").replace("keygen_ms", "Keygen (ms)")
    (lab.folder / "saved.csv").write_text(f"\ufeffRTX 4090\n\n{saved};;;;\n", newline="\r\n")
    assert lab("tune", "--from", "saved.csv").stdout == found


def test_the_whole_published_table_gives_the_same_answer(lab, vectors):
    table = vectors.parent / "papers/sphincs_gpu_throughput.csv"
    if not table.exists():
        pytest.skip("the published table is not beside the official vectors")
    found = lab("tune", "--from", table).stdout
    assert "gamma is undetermined" in found
    assert "t* = " not in found


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (
            "primitive,implementation,operation,batch,threads,knobs,status,metric,cycles_per_item,"
            "ns_per_item,ns_per_item_low,ns_per_item_high\n"
            "p,i,op,8,1,,ok,cycles,9,,,\np,i,op,8,2,,ok,cycles,5,,,\n",
            "counted cycles",
        ),
        ("a,b\n1,2\n", "no header with a time"),
        ("threads,time_ms\n1,2\n", "one column batch"),
        ("batch,threads,time_ms\n8,1,2\n", "no two settings"),
        ("batch,threads,time_ms\n8,1,2\n8,x,1\n", "line 3: threads is 'x'"),
        ('batch,threads,time_ms\n"8,000",1,2\n', "line 2: batch must be a whole number"),
    ],
)
def test_a_table_that_cannot_be_fitted(lab, text, phrase):
    (lab.folder / "times.csv").write_text(text)
    assert phrase in lab.refuses("tune", "--from", "times.csv")


def times_read(folder, separator, cells):
    rows = [["batch", "threads", "keygen_us"], *(["64", t, c] for t, c in enumerate(cells, 1))]
    with (folder / "times.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    (sweep,) = sweeps.from_file(folder / "times.csv")
    return [ns / 1000 for ns in sweep.batch_ns[64].values()]


@pytest.mark.parametrize(
    ("separator", "cells", "mark"),
    [
        (",", "3,600 1,850 930", "comma"),
        (",", "3,601 1,851", "comma"),
        (",", "3.600 1.851 930", "point"),
        (";", "3,601 1,851 930", "comma"),
        (";", "3.601 1.851", "point"),
        ("\t", "3.601 1.851 930", "point"),
        ("\t", "3,601 1,851", "comma"),
    ],
)
def test_a_mark_that_may_group_thousands_is_named(tmp_path, separator, cells, mark):
    with pytest.raises(InputError, match=f"line 2: keygen_us is '3.60.', and its {mark} may"):
        times_read(tmp_path, separator, cells.split())


@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        (",", "3.600 1.850"),
        (",", "3.601 1.851 1"),
        (",", "3,600 1,85 1"),
        (";", "3,600 1,850"),
        (";", "3.600 0.930 1"),
        ("\t", "3.600 1.850"),
    ],
)
def test_three_decimal_places_are_read_where_the_file_shows_what_they_are(
    tmp_path, separator, cells
):
    expected = [float(cell.replace(",", ".")) for cell in cells.split()]
    assert times_read(tmp_path, separator, cells.split()) == pytest.approx(expected)


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
def test_the_advised_setting_is_saved_by_batch_range_and_used(lab):
    lab.add("toy_kem", "-DWITH_SPINS")
    assert "run `tune`" in lab.refuses("run", "toy/wide", "--tuned")
    axes = ["--op", "keygen", "--knob", "spins=1,2,4,8", "--budget", "3s"]
    found = lab("tune", "toy/wide", *axes, "--batch", "4,64", "--out", "sweep").stdout
    assert found.count("gamma = ") == 2

    best = dict(zip((4, 64), re.findall(r"Use (spins=\d)", found), strict=True))
    table = json.loads((lab.plugins / "tuning.json").read_text())
    assert table["format_version"] == 1
    assert [(e["batch_from"], e["batch_to"]) for e in table["settings"]] == [(1, 16), (17, 0)]

    axes = ["--op", "keygen,decaps", "--batch", "16,17", "--budget", "2s"]
    lab("run", "toy/wide", *axes, "--tuned", "--out", "tuned")
    rows = pd.read_csv(lab.folder / "tuned/summary.csv").query("implementation == 'wide'")
    rows = rows.set_index(["operation", "batch"])
    assert [rows.loc[("keygen", n), "knobs"] for n in (16, 17)] == [best[4], best[64]]
    assert "no tuned setting" in rows.loc[("decaps", 16), "detail"]
    assert "gamma = " in lab("tune", "--from", "sweep").stdout

    for entry in table["settings"]:
        entry["device"] = "another card"
    (lab.plugins / "tuning.json").write_text(json.dumps(table))
    assert "has nothing for these cases" in lab.refuses("run", "toy/wide", "--tuned")


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_with_no_knob_it_sweeps_the_threads(lab):
    lab.add_toy()
    found = lab("tune", "toy/wide", "--op", "keygen", "--batch", "512", "--budget", "3s").stdout
    assert "--threads=2" in found
    assert (lab.plugins / "tuning.json").exists()


@pytest.mark.shortcuts("no_built_ins")
def test_a_knob_that_changes_the_job_is_not_tuned(lab):
    lab.add("toy_others")
    assert "changes the job" in lab.refuses("tune", "toysig", "--knob", "message_bytes=1,99")
