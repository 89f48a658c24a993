"""The answer that a run ends with, on made-up runs whose true costs are known."""

import csv

import pytest

from pqbatch.report.answer import answer_table, answers, headline
from pqbatch.report.rendering import render
from pqbatch.report.run_tables import topics
from pqbatch.report.screen import last_screen
from pqbatch.report.table import Table, markdown_lines
from pqbatch.results.reading import load_run
from support.summarised_runs import summarised_run, sweep


def table_of(run):
    table = answer_table(answers(run, topics(run, None)), run)
    return {row[0]: dict(zip(table.headings, row, strict=True)) for row in table.rows}


def cells(row):
    gain = row["batching gain [95%]"].partition(" [")[0]
    return row["fastest here"], row["batch"], gain, row["against, at batch 1"]


def test_the_answer_is_the_fastest_code_at_the_smallest_batch_that_has_the_gain(tmp_path):
    costs = sweep("p/slow encaps", {1: 9000, 4: 1500, 16: 1500})
    costs |= sweep("p/fast encaps", {1: 2000, 4: 1000, 16: 990})
    run = summarised_run(tmp_path / "run", [costs])
    (row,) = table_of(run).values()
    # The slow code gains three times as much, and is still not the one to use.
    assert cells(row) == ("fast", "4", "2.00x", "fast")
    assert row["per item"].endswith(" µs")
    assert headline(answers(run, topics(run, None))).startswith("Batching pays: 2.00x for p encaps")


def test_code_that_gains_nothing_is_used_one_item_at_a_time(tmp_path):
    run = summarised_run(tmp_path / "run", [sweep("p/a sign", {1: 1000, 4: 1000, 16: 999})])
    assert cells(table_of(run)["p sign"]) == ("a", "1", "none", "")
    assert "did not show that batching pays" in last_screen(run)


@pytest.mark.parametrize(("cost", "fastest"), [(1001, {"a ≈ b", "b ≈ a"}), (1060, {"a"})])
def test_a_lead_is_claimed_only_if_the_pairs_show_it(tmp_path, cost, fastest):
    """The machine drifts by far more than 6%, so the two costs alone could not show it."""
    run = summarised_run(tmp_path / "run", [{"p/a sign": 1000, "p/b sign": cost}])
    assert table_of(run)["p sign"]["fastest here"] in fastest
    assert table_of(run)["p sign"]["batching gain [95%]"] == "only batch 1 was timed"


def test_code_for_one_item_does_not_win_merely_because_a_batch_was_too_briefly_timed(tmp_path):
    costs = {"p/single op": 1000} | sweep("p/wide op", {1: 1200, 8: 100})
    run = summarised_run(tmp_path / "run", [costs])
    run.summary.loc[run.summary["batch"] == 8, "detail"] = "too few rounds to tell"
    assert cells(table_of(run)["p op"]) == ("single ≈ wide at 8", "1", "cannot tell", "")


def test_batches_that_lose_to_code_for_one_item_gain_nothing(tmp_path):
    costs = {"p/single op": 1000} | sweep("p/wide op", {1: 1200, 8: 1200})
    run = summarised_run(tmp_path / "run", [costs])
    assert cells(table_of(run)["p op"]) == ("single", "1", "none", "")


def test_a_batch_that_leaves_lanes_empty_is_not_advised_as_final(tmp_path):
    run = summarised_run(tmp_path / "run", [sweep("p/x8 op", {1: 900, 4: 300})], lanes=8)
    assert table_of(run)["p op"]["batch"] == "4 or more"
    assert "x8 has 8 lanes, and no batch that fills them was timed." in last_screen(run)


def test_the_baseline_of_a_threaded_batch_gets_no_answer_of_its_own(tmp_path):
    run = summarised_run(tmp_path / "run", [{"p/a op": 100, "p/a op batch=8 threads=2": 400}])
    assert list(table_of(run)) == ["p op, 2 threads"]


def test_more_threads_or_a_shorter_message_never_pass_for_faster_code(tmp_path):
    costs = {f"p/a sign bytes={size}": cost for size, cost in ((1, 100), (999, 500))}
    costs |= {f"p/b sign bytes={size}": cost for size, cost in ((1, 200), (999, 300))}
    costs |= {"p/b sign bytes=1 batch=2": 400, "p/b sign bytes=1 batch=2 threads=2": 100}
    found = table_of(summarised_run(tmp_path / "run", [costs]))
    assert {title: row["fastest here"] for title, row in found.items()} == {
        "p sign, bytes=1": "a",
        "p sign, bytes=999": "b",
        "p sign, 2 threads": "b bytes=1",
    }


def test_code_without_the_knob_competes_at_each_of_its_values(tmp_path):
    costs = {"p/gpu sign level=1": 100, "p/gpu sign level=2": 900, "p/cpu sign": 500}
    found = table_of(summarised_run(tmp_path / "run", [costs]))
    assert [row["fastest here"] for row in found.values()] == ["gpu", "cpu"]


def test_a_named_baseline_gets_a_column(tmp_path):
    costs = sweep("p/theirs sign", {1: 3000, 4: 3000}) | sweep("p/ours sign", {1: 2000, 4: 1000})
    row = table_of(summarised_run(tmp_path / "run", [costs], baseline="theirs"))["p sign"]
    assert row["speedup over theirs"].startswith("3.00x")
    assert row["batching gain [95%]"].startswith("2.00x")


@pytest.fixture(scope="module")
def wide_run(tmp_path_factory):
    sizes = {1: 4000, 2: 3000, 4: 2000, 8: 2000}
    groups = [
        sweep(f"{name}/x {operation}", sizes) | sweep(f"{name}/y {operation}", {1: 9000, 8: 9000})
        for name, operations in (("field", ["invert"]), *((n, ["keygen", "sign"]) for n in "pqr"))
        for operation in operations
    ]
    groups[1] |= {"block/x iterate batch=8": 80}
    return summarised_run(tmp_path_factory.mktemp("wide") / "run", groups, helpers=["block"])


def test_a_wide_run_prints_its_answer_alone_and_the_report_has_everything(wide_run):
    screen = last_screen(wide_run)
    assert len(screen.splitlines()) < 20
    assert max(map(len, screen.splitlines())) <= 100
    assert screen.index("r sign") < screen.index("field invert")
    assert "block" not in screen
    assert "ns/item" not in screen
    assert "All 8 implementations passed their checks." in screen.replace("\n", " ")
    report = render([wide_run])
    assert all(text in report for text in ("block iterate", "µs/item", "What batching buys here"))


def test_a_narrow_run_prints_its_table_too(tmp_path):
    screen = last_screen(summarised_run(tmp_path / "run", [sweep("p/a sign", {1: 900, 4: 300})]))
    assert screen.index("ns/item") < screen.index("What batching buys here")


def test_what_failed_comes_last_and_what_was_skipped_is_said_once(tmp_path):
    folder = summarised_run(tmp_path / "run", [sweep("p/a sign", {1: 900, 4: 300})]).folder
    with (folder / "summary.csv").open("r+", newline="") as file:
        writer = csv.DictWriter(file, csv.DictReader(file).fieldnames)
        file.seek(0, 2)
        for name, batch, status, detail in [
            ("wide", 1, "skipped", "this CPU lacks f1, f2"),
            ("wide", 4, "skipped", "this CPU lacks f1, f2"),
            ("wider", 1, "skipped", "this CPU lacks f1, f3"),
            ("a", 64, "skipped", "it is too slow"),
            ("wrong", 1, "failed", "it signs with zeros"),
        ]:
            row = {"primitive": "p", "implementation": name, "operation": "sign", "threads": 1}
            writer.writerow(row | {"batch": batch, "status": status, "detail": detail})
    *_, lacks, slow, summing_up, failed = last_screen(load_run(folder)).splitlines()
    assert lacks == "Skipped wide, wider: this CPU lacks f1, f2, f3."
    assert slow == "Skipped some cases of p/a: it is too slow."
    assert summing_up.endswith("1 of 2 implementations passed their checks.")
    assert failed == "p/wrong FAILED and has no figures: it signs with zeros."


def test_a_column_of_prose_wraps_in_a_terminal_and_stays_one_line_in_markdown():
    table = Table("T", ["n", "why"], "rl", [["1", "one two three"]], prose_widths={"why": 7})
    assert str(table).splitlines()[2:] == ["    1  one two", "       three"]
    assert "| one two three |" in "\n".join(markdown_lines(table))
