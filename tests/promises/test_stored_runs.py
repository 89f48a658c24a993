"""The runs, reproductions and paper files of release 0.1 open whole."""

import shutil

import pytest

from pqbatch import analysis
from pqbatch.results.reading import by_machine, load_run, samples_of
from support import ROOT
from support.release import (
    CASE,
    MADE,
    RUNS,
    WRITTEN,
    add_starter,
    assert_holds,
    assert_holds_cells,
    old_and_new_examples,
    only,
    parse_toml,
    read_csv,
    read_json,
)
from support.shortcuts import SHORT_TIMING


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("name", ["finished", "unfinished", "merged", "imported", "reproduction"])
def test_every_cell_and_key_of_a_run_is_read(name):
    folder = RUNS / name
    assert_holds_cells(analysis.load(folder), read_csv(folder / "summary.csv"))
    (run,) = by_machine([load_run(folder)])
    assert_holds(run.environment, read_json(folder / "environment.json"))
    assert_holds_cells(samples_of(run), read_csv(folder / "samples.csv"))


def test_the_flat_report_has_the_columns_and_costs_that_it_had(lab):
    lab("report", RUNS / "finished", "--format", "csv", "--out", "flat.csv")
    new, old = read_csv(lab.folder / "flat.csv"), read_csv(MADE / "report.csv")
    assert list(new[0])[: len(old[0])] == list(old[0])
    # Ratios and advice follow today's rules.
    kept = ["run", "machine", *CASE, "status", "proof", *(c for c in old[0] if c.startswith("ns_"))]
    assert only(kept, new) == only(kept, old)


@pytest.mark.shortcuts("no_built_ins")
def test_an_unfinished_run_is_shown_and_left_alone_by_resume(lab):
    add_starter(lab)
    folder = shutil.copytree(RUNS / "unfinished", lab.folder / "out")
    _, *command = read_json(folder / "environment.json")["command"].split()
    assert "begun by an earlier method" in lab.refuses(*command, "--out", "out", "--resume")
    assert contents(folder).items() >= contents(RUNS / "unfinished").items()
    shown = lab("report", "out").stdout
    for row in read_csv(folder / "summary.csv"):
        assert f"mine/{row['implementation']}" in shown and row["detail"] in shown


@pytest.mark.parametrize(
    "folder",
    [RUNS / "reproduction", ROOT / "results/reference/sapphire-rapids"],
    ids=lambda f: f.name,
)
def test_a_reproduction_gets_the_verdicts_that_it_stored(folder):
    stored, frame = read_csv(folder / "verdicts.csv"), analysis.papers(folder).frame()
    frame = frame[frame["paper"].isin({row["paper"] for row in stored})]
    # A reason is prose, which may be put in other words. It must still name the cause.
    for reason, row in zip(frame["reason"], stored, strict=True):
        cause = row.pop("reason").split("; ")[-1]
        assert cause in reason and bool(cause) == bool(reason)
    assert_holds_cells(frame, stored)


def test_a_report_shows_all_that_a_paper_file_says(lab):
    shown = " ".join(lab("report", RUNS / "reproduction").stdout.split())
    paper = parse_toml((WRITTEN / "mine.toml").read_text())
    texts = [paper["citation"], *paper["caveats"], *paper["machines"][0].values()]
    for table in paper["tables"]:
        texts += [table.get(key, "") for key in ("title", "unit", "note", "doubt", "needs")]
        texts += [claim.get("label", "") for claim in table["claims"]]
    assert [text for text in texts if text not in shown] == []


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
def test_a_paper_file_is_reproduced_again_with_the_same_claims(lab):
    add_starter(lab)
    lab("reproduce", WRITTEN / "mine.toml", "--seed", "1", "--out", "out")
    folders = lab.folder / "out", RUNS / "reproduction"
    new, old = (read_csv(each / "verdicts.csv") for each in folders)
    assert list(new[0])[: len(old[0])] == list(old[0])
    claims = ["paper", "table", "claim", "baseline", "case", "published", "band_low", "band_high"]
    assert only(claims, new) == only(claims, old)
    new, old = (read_json(each / "reproduction.json") for each in folders)
    varying = ("pqbatch_version", "started", "finished", "machine")
    assert_holds(new, old | {key: new[key] for key in varying})


@pytest.mark.parametrize("text", old_and_new_examples("papers", "toml", now="reproduce-a-paper"))
def test_the_paper_file_of_the_docs(tmp_path, text):
    (tmp_path / "eight.toml").write_text(text)
    frame = analysis.papers(RUNS / "finished", files=[tmp_path / "eight.toml"]).frame()
    (table,) = parse_toml(text)["tables"]
    found = frame.query("paper == 'eight'").to_dict("records")
    for row, claim in zip(found, table["claims"], strict=True):
        assert (row["table"], row["claim"]) == (table["title"], claim["operation"])
        assert row["case"] == f"{table['case'].format(**claim)} threads=1"
        ratio = claim.get("ratio") or 8 * claim["baseline_figure"] / claim["figure"]
        assert row["published"] == pytest.approx(ratio)


def test_advice_to_use_batch_1_shows_no_other_batch_s_cost():
    rows = analysis.select(analysis.load(RUNS / "finished"), "step-a")
    assert sorted(rows["batch"]) == [5, 16]
    assert analysis.advice_table(rows).rows[0][2:6] == ["1", "", "", "cannot tell"]
