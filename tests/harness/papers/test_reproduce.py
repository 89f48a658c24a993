"""`reproduce` from a user's paper file to its folder, on toy plug-ins."""

import json
import signal

import pandas as pd
import pytest

from support.made_up_runs import make_run
from support.marks import full
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")

PAPER = """format_version = 1
citation = "A <i>toy</i> paper"

[[machines]]
name = "Abacus"
clock = "1 Hz"

[[tables]]
title = "Table 1"
baseline = ["toy/plain {operation}", "toy/plain {operation}"]
case = ["toy/absent {operation} batch=4", "toy/wide {operation} batch=4 style=fancy"]
authors_baseline = "toy/plain {operation} batch=2"
authors_case = "toy/wide {operation} batch=8"
claims = [{ operation = "keygen", ratio = 1000 }, { operation = "encaps", ratio = 0.001 }]

[[tables]]
title = "Table 2"
slow = true
claims = [{ baseline = "toy/plain decaps", case = "toy/wide decaps batch=4", ratio = 1000 }]

[[tables]]
title = "Table 3"
needs = "a quantum computer"
claims = [{ baseline = "toy/plain decaps", case = "toy/quantum decaps", ratio = 9 }]
"""
COMMAND = ("reproduce", "mine.toml", "--quick", "--budget", "4s")


def flat(text):
    return " ".join(text.split())


@pytest.fixture
def lab(lab):
    lab.add_toy()
    (lab.folder / "mine.toml").write_text(PAPER)
    return lab


@pytest.mark.shortcuts(without="blank_pictures")
def test_a_paper_file_becomes_verdicts_a_page_and_files_for_print(lab):
    done = lab(*COMMAND, "--out", "out")
    out = lab.folder / "out"
    verdicts = pd.read_csv(out / "verdicts.csv")
    assert list(verdicts["verdict"]) == [
        *("not reproduced", "exceeded", "inconclusive", "not measurable here")
    ]
    assert list(verdicts["reason"][2:]) == [
        "the slow tables are left out by --quick. Run it without --quick",
        "toy/quantum is not installed. The paper file says that it needs a quantum computer",
    ]
    assert verdicts["case"][0] == "toy/wide keygen batch=4 threads=1 style=fancy"
    assert verdicts["authors"][:2].notna().all()
    # The run's own summary reaches the same figure by another road.
    summary = pd.read_csv(out / "summary.csv").query("operation == 'keygen' and batch == 4")
    assert verdicts["like_for_like"][0] == pytest.approx(summary["speedup"].item())
    assert "authors' code" in done.stdout
    assert len(done.stdout.splitlines()) < 25
    assert "Of its 4 claims, 1 came out better than published, 1 was not" in flat(done.stdout)

    page = (out / "report.html").read_text()
    opening = [
        "The source is A &lt;i&gt;toy",
        "Measured against published",
        "tolerance band",
        "Abacus",
    ]
    assert sorted(opening, key=page.partition("<h1")[2].index) == opening
    assert page == lab("report", "out", "--format", "html").stdout
    assert {path.suffix for path in out.glob("tables/mine-table-1.*")} == {".md", ".csv", ".tex"}
    assert {path.suffix for path in out.glob("plots/mine-table-1.*")} == {".pdf", ".svg", ".png"}

    assert "already holds a reproduction" in lab.refuses(*COMMAND, "--out", "out")
    samples = (out / "samples.csv").read_bytes()
    make_run(lab.folder / "lab2", [{"toy/plain decaps": 90, "toy/quantum decaps": 10}], cpu="Q1")
    lab(*COMMAND, "--out", "out", "--resume", "--with", "lab2")
    filled = pd.read_csv(out / "verdicts.csv").iloc[3]
    assert (filled["verdict"], filled["machine"]) == ("reproduced", "Q1")
    assert (out / "samples.csv").read_bytes() == samples


@pytest.mark.parametrize("signal_number", [signal.SIGINT, full(signal.SIGKILL)])
def test_it_resumes_but_not_with_a_changed_paper(lab, signal_number):
    with lab.start(*COMMAND) as process:
        lab.wait_for_a_first_figure(process)
        process.send_signal(signal_number)
        said = process.communicate()[1]
    assert ("To finish: pqbatch reproduce mine.toml" in said) == (signal_number == signal.SIGINT)
    (out,) = (lab.folder / "results/runs").iterdir()
    before = pd.read_csv(out / "samples.csv").query("operation == 'keygen'")

    (lab.folder / "mine.toml").write_text(PAPER.replace("1000", "999"))
    assert "mine.toml has changed" in lab.refuses(*COMMAND, "--resume")
    (lab.folder / "mine.toml").write_text(PAPER)
    lab(*COMMAND, "--resume")
    after = pd.read_csv(out / "samples.csv").query("operation == 'keygen'")
    pd.testing.assert_frame_equal(after[: len(before)], before, check_dtype=False)
    assert list(pd.read_csv(out / "verdicts.csv")["verdict"][:2]) == ["not reproduced", "exceeded"]
    assert json.loads((out / "reproduction.json").read_text())["finished"]


def test_wrong_code_gets_no_verdict(lab):
    lab.add_toy("swapped_lanes")
    (lab.folder / "mine.toml").write_text(PAPER.replace("toy/wide", "toy/swapped_lanes"))
    lab(*COMMAND, "--out", "out", status=1)
    verdicts = pd.read_csv(lab.folder / "out/verdicts.csv")[:2]
    assert set(verdicts["verdict"]) == {"inconclusive"}
    assert verdicts["reason"].str.contains("toy/swapped_lanes failed its check").all()


def test_a_machine_that_can_measure_nothing_still_gets_the_published_tables(lab):
    (lab.folder / "mine.toml").write_text(PAPER.split("[[")[0] + "[[" + PAPER.split("[[")[-1])
    assert "needs a quantum computer" in flat(lab(*COMMAND, "--out", "out").stdout)
    assert "not measurable here" in lab("report", "out", "--format", "md").stdout
    assert "see verdicts.csv" in lab.refuses("report", "out", "--format", "csv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("toy/wide decaps", "toy/wyde decaps", "tables 2, claims 1: unknown implementation"),
        ("toy/wide decaps", "toy/wide sign", "tables 2, claims 1: unknown operation of toy/wide"),
        (
            "style=fancy",
            "stile=fancy",
            "tables 1, claims 1: unknown knob 'stile'; did you mean style",
        ),
        ("style=fancy", "style=x", "tables 1, claims 1: unknown value of knob style"),
    ],
)
def test_a_wrong_name_stops_it_before_anything_is_written(lab, old, new, message):
    (lab.folder / "mine.toml").write_text(PAPER.replace(old, new))
    assert message in lab.refuses(*COMMAND)
    assert not (lab.folder / "results").exists()


def test_a_count_of_no_operations_gives_no_ratio(lab):
    counts = "counts.trick.mul.multiply = [-3, 3]"
    (lab.plugins / "inv.toml").write_text(
        f'format_version = 1\n[primitives.inv]\nkind = "map"\n{counts}\n'
    )
    (lab.folder / "mine.toml").write_text(
        PAPER.split("[[")[0] + '[[tables]]\ntitle = "T"\nquantity = "operations"\n'
        'counted = "multiply"\nbaseline = "inv/trick op batch=2"\n'
        'claims = [{ case = "inv/trick op", ratio = 2 }]'
    )
    assert "counts 0 of multiply" in lab.refuses(*COMMAND)


def test_it_replaces_no_files_and_names_what_is_missing(lab):
    (lab.folder / "thesis/tables").mkdir(parents=True)
    assert "would replace" in lab.refuses(*COMMAND, "--out", "thesis")
    assert "did you mean saberx4" in lab.refuses("reproduce", "saber-x4")
    assert "no such folder" in lab.refuses(*COMMAND, "--with", "nowhere")
