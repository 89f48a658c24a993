"""A stand-in's times are marked wherever they show, and never pass for measurements."""

import json

import pandas as pd
import pytest

from pqbatch import analysis
from pqbatch.errors import InputError
from pqbatch.papers.stored import Reproduction, is_reproduction
from pqbatch.results.reading import load_run
from support import ROOT
from support.seeded_runs import COSTS, store

pytestmark = pytest.mark.shortcuts("no_built_ins")

MARK = "Rehearsal (planted times)"
STAND_IN = {"p-1": {"source": "stand-in"}, "q-1": {"source": None}}
PAPER = """format_version = 1
citation = "A paper"
[[tables]]
title = "Four"
needs = "a p"
claims = [{ baseline = "p/one op", case = "p/four op batch=4", ratio = 3 }]
"""
REFERENCES = sorted((ROOT / "results/reference").iterdir())


@pytest.fixture
def lab(lab):
    costs = COSTS | {("p", "four", "op", 1, 1, ""): 9000.0}
    store(lab.folder / "planted", costs, rounds=20, plugins=STAND_IN)
    store(lab.folder / "real", costs, rounds=20, plugins={"p-1": {"source": "no stand-in"}})
    (lab.folder / "mine.toml").write_text(PAPER)
    return lab


def test_every_table_and_plot_of_a_rehearsal_says_so(lab):
    done = lab("reproduce", "mine.toml", "--with", "planted", "--out", "out")
    assert done.stdout.split("\n\n")[-1].startswith("warning: This is a rehearsal")
    assert done.stdout.startswith(f"{MARK}: Four")
    out = lab.folder / "out"
    (row,) = pd.read_csv(out / "verdicts.csv").itertuples()
    assert (row.verdict, row.machine) == ("reproduced", f"{MARK}: X")
    files = [out / "report.html", *out.glob("tables/*"), *out.glob("plots/*.svg")]
    assert {file.suffix for file in files} == {".html", ".md", ".csv", ".tex", ".svg"}
    assert [file for file in files if "rehearsal" not in file.read_text().lower()] == []


@pytest.mark.shortcuts("few_requests")
@pytest.mark.parametrize(
    "command",
    [
        "report {}",
        "report {} --format csv",
        "compare {0} {0}",
        "advise {} --latency 1ms --rate 1000",
    ],
)
def test_other_commands_say_so_of_a_rehearsal_alone(lab, command):
    assert MARK in lab(*command.format("planted").split()).stdout
    assert "ehearsal" not in lab(*command.format("real").split()).stdout


def test_python_marks_what_it_makes_of_a_rehearsal(lab):
    for name, is_rehearsal in (("planted", True), ("real", False)):
        rows = analysis.load(lab.folder / name)
        papers = analysis.papers(lab.folder / name, files=[lab.folder / "mine.toml"])
        shown = [analysis.speedup_table(rows), analysis.advice_table(rows)]
        shown += [analysis.plot_cost(rows), papers.verdicts("mine"), papers.plot("mine", "Four")]
        assert ("rehearsal" in str(papers.summary("mine"))) == is_rehearsal
        assert {MARK in each.title for each in shown} == set(rows["rehearsal"]) == {is_rehearsal}


@pytest.mark.shortcuts("blank_pictures")
def test_a_rehearsal_goes_only_with_rehearsals(lab):
    both = ("--with", "real", "--with", "planted")
    assert "planted is a rehearsal" in lab.refuses("reproduce", "mine.toml", *both)
    assert "one is a rehearsal" in lab.refuses("merge", "real", "planted", "--out", "all")
    assert "one is a rehearsal" in lab("compare", "real", "planted", status=4).stdout
    assert "is a rehearsal" in lab.refuses("export", "gbench", "planted")
    with pytest.raises(InputError, match="never mixed"):
        analysis.papers(lab.folder / "real", lab.folder / "planted")

    store(lab.folder / "again", plugins=STAND_IN)
    assert "This is a rehearsal" in lab("merge", "planted", "again", "--out", "all").stderr
    assert load_run(lab.folder / "all").is_rehearsal


def test_real_code_is_not_timed_to_go_with_a_rehearsal(lab):
    lab.add_toy()
    paper = PAPER.replace("p/one op", "toy/plain keygen").replace("p/four op", "toy/wide keygen")
    (lab.folder / "mine.toml").write_text(paper)
    assert "this run is a real" in lab.refuses("reproduce", "mine.toml", "--with", "planted")
    assert not (lab.folder / "results").exists()


def unpublishable(place):
    """Return what is wrong with a reference. Counts under an emulator are no times."""
    reproduction = Reproduction.load([place])
    assert reproduction.runs
    assert reproduction.judged or not is_reproduction(place)
    timed = [run for run in reproduction.runs if not run.is_counted]
    machines = [each for run in timed for each in run.environment.get("machines", [run.machine])]
    found = ["rehearsal"] * reproduction.is_rehearsal
    return found + ["emulated"] * any(machine.get("emulator") for machine in machines)


@pytest.mark.parametrize("place", REFERENCES, ids=lambda place: place.name)
def test_every_reference_opens_and_was_measured_on_real_hardware(place):
    assert unpublishable(place) == []


def test_a_rehearsal_or_an_emulated_run_would_be_no_reference(lab):
    assert unpublishable(lab.folder / "planted") == ["rehearsal"]
    file = lab.folder / "real/environment.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"machine": {"emulator": "qemu"}}))
    assert unpublishable(lab.folder / "real") == ["emulated"]
