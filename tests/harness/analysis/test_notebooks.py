"""The notebooks run, and they and the manual show what the reference run gives."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from pqbatch import analysis
from pqbatch.report.table import markdown_lines
from pqbatch.report.titles import machine_title
from pqbatch.results.reading import load_run
from support import ROOT
from support.made_up_runs import make_run
from support.marks import full

NAMES = ["saber", "fp2-inversion", "sphincs", "any-run"]
# These open on one run, and that of ML-DSA on another.
(REFERENCE,) = {
    re.search(r"results/reference/[\w-]+", (ROOT / f"notebooks/{name}.ipynb").read_text())[0]
    for name in NAMES
}


def executed(name, monkeypatch, tmp_path, run=None):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4)
    if run:
        (cell,) = [cell for cell in notebook.cells if REFERENCE in cell.source]
        cell.source = cell.source.replace(f"../{REFERENCE}", str(run))
    return NotebookClient(notebook, resources={"metadata": {"path": ROOT / "notebooks"}}).execute()


def shown(notebook, kind):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output["data"][kind] for output in outputs if kind in output.get("data", {})]


@pytest.mark.parametrize("name", [*NAMES, "ml-dsa"])
@pytest.mark.long
def test_a_notebook_runs_and_is_stored_with_its_results(name, monkeypatch, tmp_path):
    stored = nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4)
    fresh = executed(name, monkeypatch, tmp_path)
    assert shown(stored, "text/markdown") == shown(fresh, "text/markdown"), "run `make notebooks`"
    assert len(shown(stored, "image/png")) == len(shown(fresh, "image/png")) > 0


@pytest.mark.parametrize("name", [NAMES[0], *map(full, NAMES[1:-1]), NAMES[-1]])
@pytest.mark.long
def test_one_variable_chooses_another_run(name, monkeypatch, tmp_path):
    run = make_run(tmp_path / "other", [{"p/one op": 10, "p/one op batch=4": 20}])
    tables = "".join(shown(executed(name, monkeypatch, tmp_path, run), "text/markdown"))
    assert tables
    reference = load_run(ROOT / REFERENCE)
    assert reference.machine["cpu"] not in tables and machine_title(reference) not in tables


def test_the_manual_has_the_verdicts_of_the_reference_run():
    table = analysis.papers(ROOT / REFERENCE).verdicts()
    rows = [line for line in markdown_lines(table) if line.startswith("|")]
    assert "\n".join(rows) in (ROOT / "docs/reproduce-a-paper.md").read_text()
    assert sum(file.stat().st_size for file in (ROOT / REFERENCE).rglob("*")) < 8_000_000


def test_speedups_by_batch_size_name_their_baseline():
    rows = analysis.select(analysis.load(ROOT / REFERENCE), "saber/avx2-x4", "encaps")
    rows = rows.query("knobs == ''")
    table = analysis.speedup_table(rows)
    (line,) = table.rows
    cells = dict(zip(table.headings, line, strict=True))
    (baseline,) = set(rows["baseline"])
    assert f"saber/{cells['against']} threads=1" == baseline
    assert cells["batch 8"].startswith(f"{rows.query('batch == 8')['speedup'].item():.2f}x [")


def test_the_sentences_on_a_reproduction_are_about_its_own_papers():
    stored = ROOT / "tests/promises/release_0_1/made/runs/reproduction"
    own = {file.stem for file in stored.glob("papers/*.toml")}
    papers = analysis.papers(stored)
    told = {name for name in papers.frame()["paper"] if f"{name}:" in str(papers.summary())}
    assert told == own != set(papers.frame()["paper"])
