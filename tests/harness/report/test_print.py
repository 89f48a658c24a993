"""Tables and plots as files for a paper, and samples that went through a spreadsheet."""

import csv
import re

import pandas as pd
import pytest

from pqbatch import analysis
from pqbatch.errors import InputError
from pqbatch.papers.stored import Reproduction
from pqbatch.report.rendering import render
from pqbatch.report.styles import distinct_styles
from pqbatch.report.table import Table
from pqbatch.results.samples import read_samples
from support import ROOT
from support.latex import compile_latex
from support.made_up_runs import make_run
from support.spreadsheets import resave

REFERENCE = ROOT / "results/reference/sapphire-rapids"
AWKWARD = r"""=1+1 \input{/x} $a_b^c$ 50% #1 & ~ <b>|"q"` --op [x]* é 中"""


def test_every_table_of_the_reference_run_compiles_and_fits_the_page(tmp_path):
    reproduction = Reproduction.load([REFERENCE])
    latex = render(reproduction.runs, "latex", leading=reproduction.chapters())
    printed = compile_latex(tmp_path, latex, "llncs")
    assert len(re.findall(r"Table \d+\. ", printed)) == latex.count(r"\caption") > 40
    assert {"102,870", "15,744,477,032", "15,565,738,003"} <= set(printed.split())


def test_awkward_names_stay_text_in_every_format(tmp_path):
    table = Table(AWKWARD, [AWKWARD, "n"], "lr", [[AWKWARD, "1"]], [AWKWARD])
    for suffix in ("md", "csv", "tex"):
        table.save(tmp_path / f"t.{suffix}")
    with (tmp_path / "t.csv").open() as file:
        assert [row[0] for row in csv.reader(file)] == [f"'{AWKWARD}"] * 2
    markdown = (tmp_path / "t.md").read_text()
    assert markdown.count(r"\\input{/x} \$a\_b^c\$ 50% #1 \& \~ \<b\>\|") == 4
    printed = " ".join(compile_latex(tmp_path, r"\input{t}").split())
    for piece in ("input{/x}", "50% #1 &", "<b>|", "--op", "U+4E2D"):
        assert printed.count(piece) == 4, piece


def test_a_plot_is_saved_in_three_formats_whatever_its_names(tmp_path):
    run = make_run(tmp_path / "run", [{"p/name op": 10, "p/name op batch=4": 20}])
    rows = analysis.load(run).assign(implementation=r"_$\bad{$<b>中")
    files = [tmp_path / f"plot.{suffix}" for suffix in ("pdf", "svg", "png")]
    analysis.plot_cost(rows).save(*files)
    pdf, svg, png = (file.read_bytes() for file in files)
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf
    assert b"ns per item" in svg
    assert b"<b>" not in svg
    assert png.startswith(b"\x89PNG")
    with pytest.raises(InputError, match="unknown image format 'gif'"):
        analysis.plot_cost(rows).save(tmp_path / "plot.gif")


def test_rivals_can_be_told_apart_without_colour(catalog, cross_catalog):
    for each in (catalog, cross_catalog):
        for primitive in {one.primitive for one in each.select([])}:
            looks = distinct_styles([rival.name for rival in each.of_primitive(primitive)])
            assert len({(look["marker"], look["linestyle"]) for look in looks}) == len(looks)


@pytest.mark.shortcuts("blank_pictures")
def test_report_writes_files_into_a_new_folder_only(lab):
    make_run(lab.folder / "run", [{"p/one op": 10, "p/one op batch=4": 20}])
    lab("report", "run", "--files", "print")
    assert len(list(lab.folder.glob("print/*/run-p-op.*"))) == 6
    tables = {file.stem: file.read_text() for file in lab.folder.glob("print/tables/*.tex")}
    assert {"run-p", "run-which-batch-size-should-i-use"} <= tables.keys()
    assert len({re.search(r"\\label.*", text)[0] for text in tables.values()}) == len(tables)
    assert "not empty" in lab.refuses("report", "run", "--files", "print")


THROUGH_A_SPREADSHEET = {
    "bom and crlf": lambda text: "\ufeff" + resave(text),
    "semicolons": lambda text: re.sub(r";1000;", ";1000,00;", resave(text, delimiter=";")),
    "tabs, all quoted": lambda text: resave(text, delimiter="\t", quoting=csv.QUOTE_ALL),
    "exponents": lambda text: text.replace(",1000,", ",1.00E+03,"),
    "title and empty rows": lambda text: "Mine\n,,\n" + text.replace("\n", "\n\n,,,\n"),
    "capitals": lambda text: text.upper().replace(",G0,", ",g0,"),
    "columns": lambda text: resave(text, lambda rows: [["x", *row[::-1]] for row in rows]),
    "header twice": lambda text: text + text.splitlines()[0],
}


@pytest.fixture
def stored(tmp_path):
    return make_run(tmp_path / "run", [{"p/one op": 10, "p/four op batch=4 k=v": 20}])


@pytest.mark.parametrize("variant", THROUGH_A_SPREADSHEET)
def test_samples_that_went_through_a_spreadsheet_are_the_same(stored, variant):
    clean, file = pd.read_csv(stored / "samples.csv"), stored / "samples.csv"
    file.write_text(THROUGH_A_SPREADSHEET[variant](file.read_text()), newline="")
    samples = read_samples(stored).reset_index(drop=True)
    pd.testing.assert_frame_equal(samples, clean.fillna({"knobs": ""}), check_dtype=False)


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lambda text: text.replace(",1000,", ',"1,000",'), "line 2: calls must be a whole number"),
        (lambda text: text.replace(",1000,", ",0,"), "line 2: calls must be a whole number from 1"),
        (lambda text: text.replace("process", "p"), "one column process"),
        (lambda text: text + text.splitlines()[5], "line 82: a second row"),
        (lambda text: text + "p,one,op,1", "line 82: 4 cells under 17 headings"),
        (
            lambda text: text + "Total,,,200,80,,,40,9,40,80000,9",
            "line 82: implementation is empty",
        ),
        (lambda text: text + ",,,200,80,,,40,9,40,80000,9", "line 82: primitive is empty.*totals"),
        (lambda text: text.replace(",g0,", ", ,", 1), "line 2: group is empty"),
        (lambda text: text + "x," * 20, "line 82"),
        (lambda text: "", "no header"),
    ],
)
def test_damaged_samples_are_refused_with_the_cause(stored, change, phrase):
    file = stored / "samples.csv"
    file.write_text(change(file.read_text()))
    with pytest.raises(InputError, match=phrase):
        read_samples(stored)


def test_a_note_in_a_column_beside_the_samples_is_no_sample(stored):
    clean, file = read_samples(stored), stored / "samples.csv"
    header, *rows = file.read_text().splitlines()
    note = "," * header.count(",") + ",rerun on Monday"
    file.write_text("\n".join([header + ",notes", *(row + "," for row in rows), note]))
    assert read_samples(stored).equals(clean)
