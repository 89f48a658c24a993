"""What a run writes. Nothing here asserts how fast anything is."""

import hashlib
import json
import math
import os
import pty
import re
import shlex

import pandas as pd
import pytest
from scipy import stats

from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from support.shortcuts import SHORT_TIMING, take_here

pytestmark = pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")

CONTRACT = """primitive implementation operation batch threads knobs status detail ns_per_item
ns_per_item_low ns_per_item_high batch_latency_ns items_per_s ticks_per_item cycles_per_item
instructions_per_item device_ns_per_item metric machine build proof baseline speedup speedup_low
speedup_high"""
QUICK = ("--budget", "2s", "--out", "out")


def summary(lab):
    return pd.read_csv(lab.folder / "out/summary.csv")


def samples(lab):
    return pd.read_csv(lab.folder / "out/samples.csv")


def environment(lab):
    return json.loads((lab.folder / "out/environment.json").read_text())


@pytest.fixture(scope="module")
def toy_run(new_lab):
    lab = new_lab("fewest_rounds", "least_check", "no_built_ins")
    lab.add_toy()
    lab.done = lab("run", "toy/wide", "--op", "decaps,encaps-samekey", "--batch", "3,8", *QUICK)
    return lab


def test_the_folder_holds_the_promised_files_and_columns(toy_run):
    names = {path.name for path in (toy_run.folder / "out").iterdir()}
    assert names == {"samples.csv", "summary.csv", "environment.json", "report.html"}
    table = summary(toy_run)
    assert list(table.columns[:25]) == CONTRACT.split()
    assert set(table["status"]) == {"ok"}
    assert (table["ns_per_item_low"] <= table["ns_per_item"]).all()
    assert (table["ns_per_item"] <= table["ns_per_item_high"]).all()
    assert list(table["batch_latency_ns"]) == pytest.approx(table["ns_per_item"] * table["batch"])
    assert list(table["items_per_s"]) == pytest.approx(1e9 / table["ns_per_item"])


def test_the_declared_baseline_is_timed_unasked_and_named_in_full(toy_run):
    rows = summary(toy_run).query("operation == 'decaps'")
    cases = list(zip(rows["implementation"], rows["batch"], strict=True))
    assert cases == [("plain", 1), ("wide", 1), ("wide", 3), ("wide", 8)]
    faster = rows.query("batch == 1").sort_values("ns_per_item")["implementation"].iloc[0]
    assert set(rows["baseline"][1:]) == {f"toy/{faster} decaps batch=1 threads=1"}
    judges = ["self", *["reference:plain"] * 3]
    assert list(rows["proof"].str.partition("+spoiled:")[0]) == [
        f"kat+roundtrip+{j}" for j in judges
    ]


def test_the_speedup_and_its_interval_follow_from_the_samples(toy_run):
    slices = samples(toy_run).query("operation == 'decaps'")
    row = summary(toy_run).query("operation == 'decaps' and batch == 8").iloc[0]
    slices = slices.assign(cost=slices["ns"] / slices["calls"] / slices["batch"])
    costs = slices.pivot_table("cost", ["process", "round"], ["implementation", "batch"])
    single = row["baseline"].split()[0].removeprefix("toy/")
    means = costs[[(single, 1), ("wide", 8)]].dropna().groupby("process").mean().to_numpy()
    value = means[:, 0].sum() / means[:, 1].sum()
    error = 1.15 * stats.sem(means[:, 0] - value * means[:, 1]) / means[:, 0].mean()
    reach = math.exp(stats.t.ppf(0.975, len(means) - 1) * error)
    expected = [value, value / reach, value * reach]
    assert list(row[["speedup", "speedup_low", "speedup_high"]]) == pytest.approx(expected)


def test_every_round_has_every_rival_in_changing_order(toy_run):
    rounds = samples(toy_run).query("operation == 'decaps'").groupby(["process", "round"])
    orders = [tuple(slices.sort_values("order")["batch"]) for _, slices in rounds]
    assert len(orders) >= 6
    assert {tuple(sorted(order)) for order in orders} == {(1, 1, 3, 8)}
    assert len(set(orders)) > 1


def test_what_was_not_measured_is_empty_and_the_environment_says_why(toy_run):
    table, clocks = summary(toy_run), environment(toy_run)["machine"]["clocks"]
    assert table["device_ns_per_item"].isna().all()
    for clock in ("ticks", "cycles", "instructions"):
        column = table[f"{clock}_per_item"]
        assert (column.isna() if clocks[clock].startswith("none: ") else column > 0).all()


def test_every_row_leads_to_its_processor_compiler_flags_code_clock_and_seed(toy_run):
    stored = environment(toy_run)
    assert stored["format_version"] == 1
    assert f"--seed {stored['seed']}" in stored["command"]
    assert stored["machine"]["clocks"]["ns"] == "CLOCK_MONOTONIC"
    assert "source_revision" in stored
    sha256 = hashlib.sha256((toy_run.plugins / "toy_kem.so").read_bytes()).hexdigest()
    for row in summary(toy_run).itertuples():
        build = stored["plugins"][row.build]
        assert (build["compiler"], build["flags"]) == ("=cc <b>1</b>", "-O2")
        assert build["sha256"] == sha256
        assert row.machine == stored["machine"]["cpu"] != ""


def test_results_go_to_stdout_and_plain_progress_to_stderr(toy_run):
    assert "What batching buys here" in toy_run.done.stdout
    assert toy_run.done.stderr.startswith("checking: toy\ntiming: 2 operations\n")
    assert "\x1b" not in toy_run.done.stdout + toy_run.done.stderr


def test_a_plugins_text_stays_text_in_the_page(toy_run):
    page = (toy_run.folder / "out/report.html").read_text()
    assert "&lt;script&gt;toy" in page
    assert "&lt;b&gt;1" in page
    assert not re.search(r"<script|<b>|(src|href)=\"(?!data:|#)", page)


@pytest.mark.shortcuts(without="no_built_ins")
def test_a_terminal_gets_a_progress_bar(lab):
    lab.add_toy()
    lab.environment["TERM"] = "xterm"
    screen, terminal = pty.openpty()
    with lab.start("check", "toy/plain", "saber/portable", stderr=terminal) as process:
        assert "3 ok" in process.communicate()[0]
    shown = os.read(screen, 1 << 16).decode(errors="replace")
    os.close(screen)
    os.close(terminal)
    assert re.search(r"checking.*50%", shown)
    assert "2 primitives" not in shown


def test_a_chosen_baseline_is_matched_in_batch_and_knobs(lab):
    lab.add_toy()
    axes = ["--op", "keygen", "--batch", "4", "--knob", "style=plain,fancy"]
    lab("run", "toy/wide", *axes, "--baseline", "plain", *QUICK)
    row = summary(lab).query("implementation == 'wide' and knobs == 'style=fancy'").iloc[-1]
    assert row["baseline"] == "toy/plain keygen batch=4 threads=1 style=fancy"
    assert row["single_item_baseline"] == "toy/plain keygen batch=1 threads=1 style=fancy"


@pytest.mark.parametrize(
    ("flaw", "phrase"),
    [
        ("swapped_lanes", "item 1, ciphertext (ct) byte"),
        ("rarely_wrong", "while being timed at batch size 1; item 0, shared secret (ss) byte 2"),
        ("late_crash", "decaps crashed (Segmentation fault"),
        ("late_hang", "decaps hung"),
    ],
)
def test_a_broken_plugin_costs_all_its_own_rows_and_no_others(lab, flaw, phrase):
    lab.add_toy(flaw)
    timeout = ["--timeout", "2s"] * (flaw == "late_hang")
    operations = f"keygen,{'encaps' if flaw == 'swapped_lanes' else 'decaps'}"
    done = lab("run", "toy", "--op", operations, "--batch", "1", *timeout, *QUICK, status=1)
    table = summary(lab)
    broken = table["implementation"] == flaw
    assert list(table[broken]["status"]) == ["failed"] * 2
    assert table[broken][["ns_per_item", "speedup", "ticks_per_item"]].isna().all(axis=None)
    assert all(phrase in detail for detail in table[broken]["detail"])
    assert list(table[~broken]["status"]) == ["ok"] * 4
    assert set(samples(lab)["implementation"]) == {"plain", "wide"}
    assert "No timings were saved for this implementation." in done.stderr
    lab(*shlex.split(done.stderr.partition("To reproduce: pqbatch")[2].splitlines()[0]), status=1)


def test_a_reference_that_is_rarely_wrong_gets_the_blame_and_not_its_rivals(
    lab, monkeypatch, capsys
):
    take_here(monkeypatch, "least_check")
    # On a busy machine it would make too few items to reach its wrong one.
    monkeypatch.setattr("pqbatch.measure.dealing.DEAL_S", 1e6)
    monkeypatch.setattr("pqbatch.measure.dealing.USUAL_DEAL_S", 1e6)
    lab.add_toy("rarely_wrong")
    data = lab.plugins / "toy.toml"
    data.write_text(data.read_text().replace('"plain"', '"rarely_wrong"'))
    catalog = Catalog.of_folders(Launch(), [lab.plugins])
    run(Request(("toy/wide",), ("decaps",), (4,), budget_s=2), catalog, lab.folder / "out")
    assert "toy/rarely_wrong decaps" in capsys.readouterr().err
    assert set(summary(lab)["detail"]) == {"its reference toy/rarely_wrong failed"}


def test_threads_split_a_batch_or_say_why_they_cannot(lab):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    lab.add_toy()
    axes = ["--op", "encaps", "--batch", "1,9", "--threads", "2,5000"]
    lab("run", "toy/wide", *axes, "--budget", "20s", "--out", "out")
    rows = summary(lab).query("implementation == 'wide'").set_index(["batch", "threads"])
    assert rows.loc[(9, 2), "status"] == "ok"
    assert math.isnan(rows.loc[(9, 2), "cycles_per_item"])
    assert "cannot be split among 2 threads" in rows.loc[(1, 2), "detail"]
    assert "5000 threads need as many CPUs" in rows.loc[(9, 5000), "detail"]


def test_a_device_reports_its_own_time_beside_the_hosts(lab):
    lab.add("toy_others")
    lab("run", "toymap", "--batch", "8,17", *QUICK)
    rows = summary(lab).set_index(["implementation", "batch"])
    assert rows.loc[("mock-device", 8), "device_ns_per_item"] == pytest.approx(7)
    assert rows.loc[("mock-device", 8), "setup"] == "room for 8"
    assert "yields no times" in rows.loc[("shim", 8), "detail"]
    assert math.isnan(rows.loc[("host", 8), "device_ns_per_item"])
    assert rows.loc[("mock-device", 17), "detail"] == "it takes batches of at most 16"


def test_signatures_are_timed_at_each_message_length(lab):
    lab.add("toy_others")
    lab("run", "toysig/wide", "--batch", "5", "--knob", "message_bytes=0,33", *QUICK)
    table = summary(lab).query("batch == 5")
    assert set(table["status"]) == {"ok"}
    assert len(table) == 6
    assert set(table["knobs"]) == {"message_bytes=0", "message_bytes=33"}


def test_a_skipped_row_has_its_reason_and_is_no_formula(lab):
    lab.add_toy("no_device")
    lab("run", "toy/no_device", "--op", "keygen", "--batch", "4", *QUICK)
    row = summary(lab).query("implementation == 'no_device'").iloc[0]
    assert (row["status"], row["detail"]) == ("skipped", "'=no <i>card</i> & no driver")


@pytest.mark.shortcuts(without="no_built_ins")
@pytest.mark.shortcuts(without="fewest_rounds")
def test_a_case_beyond_the_budget_is_skipped_with_the_budget_it_needs(lab):
    lab("run", "firesaber/portable", "--op", "keygen", "--batch", "1,100000", *QUICK)
    small, large = summary(lab).query("primitive == 'firesaber'").itertuples()
    assert (small.status, large.status) == ("ok", "skipped")
    assert re.search(r"needs about --budget \d+s", large.detail)


def test_google_benchmarks_environment_variables_change_nothing(lab):
    lab.add_toy()
    lab.environment |= {"BENCHMARK_FILTER": "nothing", "BENCHMARK_REPETITIONS": "3"}
    lab("run", "toy/plain", "--op", "keygen", "--batch", "1", *QUICK)
    assert list(summary(lab)["status"]) == ["ok"]
