"""The standard table, on made-up runs whose true costs are known, and set in real classes."""

import re
import shlex
from dataclasses import replace

import pytest

from pqbatch import analysis
from pqbatch.errors import InputError
from pqbatch.report import titles
from pqbatch.report.paper_table import paper_tables
from pqbatch.report.rendering import render
from pqbatch.report.units import parse_unit
from pqbatch.report.view import View, parse_names
from pqbatch.results.reading import Run
from support import ROOT
from support.latex import compile_latex
from support.release import examples
from support.summarised_runs import summarised_run, sweep

TIMES = "\N{MULTIPLICATION SIGN}"
OPERATIONS = {"decaps": 3, "encaps": 2, "keygen": 1}  # stored as a spreadsheet would sort them
XEON = "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    groups = [
        sweep(f"ml-kem-768/plain {name}", dict.fromkeys((1, 4, 16), 40_000 * n))
        | sweep(f"ml-kem-768/single {name}", dict.fromkeys((1, 4, 16), 10_000 * n))
        | sweep(f"ml-kem-768/twin {name}", dict.fromkeys((1, 4, 16), 10_000 * n))
        | sweep(f"ml-kem-768/wide {name}", {1: 12_000 * n, 4: 4_000 * n, 16: 3_990 * n})
        for name, n in OPERATIONS.items()
    ]
    groups[0] |= {"block/plain iterate batch=8": 80, "block/wide iterate batch=8": 20}
    run = summarised_run(tmp_path_factory.mktemp("paper") / "run", groups, helpers=["block"])
    plugins = {"b": {"compiler": "GNU 12.2.0", "flags": "-O2 -O3 -mavx2"}}
    # The cost of a case is made its true one, which the drift of the machine had raised.
    true = {f"{case} threads=1": ns for group in groups for case, ns in group.items()}
    ns = run.summary["case"].map(true) / run.summary["batch"]
    summary = run.summary.assign(
        build="b",
        ns_per_item=ns,
        ns_per_item_low=ns / 1.0712,
        ns_per_item_high=ns * 1.0712,
        cycles_per_item=3 * ns,
        single_item_baseline=run.summary["gain_baseline"].str.replace(
            r"/\w+", "/single", regex=True
        ),
    )
    environment = run.environment | {"plugins": plugins, "machine": {"cpu": XEON}}
    return replace(run, environment=environment, summary=summary)


def tables(run, unit="", **options):
    view = View(**options)
    (shown,) = view.applied([run])
    return paper_tables(shown, parse_unit(unit) if unit else None, view)


def test_each_implementation_has_a_line_at_the_size_to_use(run):
    (table,) = tables(run)
    assert table.headings[::2] == ["Implementation", "KeyGen [µs]", "Encaps [µs]", "Decaps [µs]"]
    assert [" ".join(row).replace(TIMES, "x") for row in table.rows] == [
        "plain 1 40.00 0.25x 80.00 0.25x 120.0 0.25x",
        "single 1 10.00 1.00x 20.00 1.00x 30.0 1.00x",
        "twin 1 10.00 ≈1x 20.00 ≈1x 30.0 ≈1x",
        "wide 4 4.00 2.50x 8.00 2.50x 12.0 2.50x",
    ]
    assert table.whole_caption == (
        "ML-KEM-768 on Intel Xeon Gold 6148 at 2.40 GHz. Mean time in µs per item, and speedup "
        "over single at batch 1. Compiled with GCC 12.2.0 at -O3."
    )
    assert table.label == "tab:ml-kem-768:intel-xeon-gold-6148:gcc:us"
    assert "times within ±7.2%" in table.notes[0]
    assert table.notes[1].startswith("≈1\N{MULTIPLICATION SIGN} marks")


def test_a_baseline_names_a_unit_and_a_selection(run):
    names = parse_names([" Wide = This work", "plain=Theirs", "keygen=Gen", "machine=our server"])
    options = {"baseline": "plain", "patterns": ("*/wide",), "operations": ("keygen",)}
    (table,) = tables(run, "Kilocycles", names=names, **options)
    assert table.headings == ["Implementation", "Gen [kcycles]", "Gen speedup"]
    assert [row[:2] for row in table.rows] == [["Theirs", "120.0"], ["This work", "12.0"]]
    assert float(table.rows[1][2].rstrip(TIMES)) == pytest.approx(10, rel=0.002)
    assert table.title == "ML-KEM-768 on our server"
    assert "thousands of cycles per item in batches of 4, and speedup over Theirs." in table.caption
    assert "Speedups are ratios of times." in table.notes


def test_a_run_that_was_given_a_baseline_keeps_it(run):
    environment = run.environment | {"selection": ["ml-kem-768", "--baseline", "plain"]}
    (table,) = tables(replace(run, environment=environment))
    assert table.rows == tables(run, baseline="plain")[0].rows != tables(run)[0].rows


def test_selected_sizes_each_get_a_line_and_the_baseline_is_always_shown(run):
    (table,) = tables(run, patterns=("*/wide",), batches=(4, 16))
    assert [row[:2] for row in table.rows] == [["single", "1"], ["wide", "4"], ["wide", "16"]]


def test_a_helper_has_a_table_only_if_it_is_selected(run):
    assert "block" not in render([run], "md")
    (table,) = tables(run, patterns=("block",))
    assert table.rows[1] == ["wide", "2.50", f"4.00{TIMES}"]


def test_a_longer_message_is_never_set_against_a_shorter_one(tmp_path):
    costs = {f"p/a sign bytes={size}": cost for size, cost in ((1, 100), (999, 500))}
    costs |= {f"p/b sign bytes={size}": cost for size, cost in ((1, 200), (999, 2000))}
    (table,) = tables(summarised_run(tmp_path / "run", [costs]))
    assert [(row[0], row[2][:4]) for row in table.rows] == [
        ("a (bytes=1)", "1.00"),
        ("b (bytes=1)", "0.50"),
        ("a (bytes=999)", "1.00"),
        ("b (bytes=999)", "0.25"),
    ]
    assert "over a with the same settings" in table.caption


def test_with_no_samples_only_the_stored_speedups_are_given(run, tmp_path):
    (table,) = tables(replace(run, folder=tmp_path))
    assert not any(TIMES in cell for row in table.rows for cell in row)
    assert table.notes[-1].startswith("There are no speedups")


def test_what_was_left_out_failed_or_planted_is_marked(run, tmp_path):
    summary = run.summary.copy()
    summary.loc[summary["case"].str.contains("/wide encaps"), "omitted_checks"] = "modulus"
    summary.loc[summary["implementation"] == "twin", ["status", "detail"]] = "failed", "it is wrong"
    plugins = {"b": {"source": "stand-in"}}
    changed = replace(run, summary=summary, environment=run.environment | {"plugins": plugins})
    markdown = render([changed], "md")
    assert "| wide (no modulus check) " in markdown
    assert "ml-kem-768/twin FAILED" in markdown
    printed = " ".join(compile_latex(tmp_path, render([changed], "latex")).split())
    assert "Table 1: Rehearsal (planted times): ML-KEM-768" in printed
    assert re.search(r"wide ?a 4 .* a ?Leaves out the standard.s modulus check", printed)


@pytest.mark.parametrize(
    ("document_class", "options", "inches"),
    [("llncs", "", 0), ("article", "twocolumn", 0), ("article", "twocolumn", 229 / 72.27)],
)
def test_it_fits_the_page_with_one_line_to_a_row(run, tmp_path, document_class, options, inches):
    """The names grow until the operations must be dealt to several tabulars."""
    views = [View(names={"wide": "Wide" + "m" * n}, width=inches) for n in range(0, 13, 2)]
    latex = render([run, replace(run)], "latex", view=View(width=inches))
    for view in views:
        own = render(view.applied([run]), "latex", "cycles", view=view)
        latex += re.sub(r"\\label.*", "", own)
    printed = compile_latex(tmp_path, latex, document_class, options)
    assert re.search(rf"wide +4 +4\.00 +2\.50{TIMES} +8\.00 +2\.50{TIMES} +12\.0 +2\.50", printed)
    assert len(re.findall(r"Widem* +4 +12,000 +2\.50", printed)) == len(views)
    assert "(R)" not in printed


def test_a_table_too_long_for_a_page_goes_on_under_one_label(tmp_path):
    run = summarised_run(tmp_path / "run", [{f"p/code{n} sign": 100 + n for n in range(40)}])
    printed = compile_latex(tmp_path, render([run], "latex"), "llncs")
    assert len(re.findall(r"^ *code\d+ ", printed, re.M)) == 40
    assert "(continued)" in printed and "Table 2" not in printed


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"patterns": ("ml-kem-76",)}, "unknown pattern 'ml-kem-76'; did you mean ml-kem-768"),
        ({"operations": ("sign",)}, "unknown operation 'sign'"),
        ({"batches": (3,)}, "no selected case has batch 3; choose from: 1, 4, 8, 16"),
        ({"names": {"wyde": "Ours"}}, "'wyde'; did you mean wide"),
        ({"names": {"wide": "twin"}}, "would both be shown as 'twin'"),
    ],
)
def test_a_choice_that_the_run_lacks_is_refused(run, options, phrase):
    with pytest.raises(InputError, match=phrase):
        tables(run, **options)


@pytest.mark.parametrize(("text", "phrase"), [("wide", "takes NAME=TEXT"), ("wide= ", "is empty")])
def test_a_name_needs_its_text(text, phrase):
    with pytest.raises(InputError, match=phrase):
        parse_names([text])


@pytest.mark.parametrize(
    ("said", "title"),
    [
        ("cc (Debian 12.2.0-14+deb12u1) 12.2.0", "GCC 12.2.0"),
        ("aarch64-linux-gnu-gcc-13 (Ubuntu 13.2.0-23ubuntu4) 13.2.0", "GCC 13.2.0"),
        ("Debian clang version 14.0.6", "Clang 14.0.6"),
        ("AppleClang 15.0.0", "Apple Clang 15.0.0"),
        ("nvcc 13.4.92", "nvcc 13.4.92"),
    ],
)
def test_compilers_have_their_usual_names(said, title):
    assert titles.compiler_title({"compiler": said}) == title
    native = {"compiler": said, "flags": "-O2 -Ix -march=native -O3"}
    assert titles.compiler_title(native) == f"{title} at -O3 -march=native"


@pytest.mark.parametrize(
    ("cpu", "title"),
    [
        ("AMD EPYC 7763 64-Core Processor", "AMD EPYC 7763 with H100"),
        (
            "Intel(R) Xeon(R) CPU E5-2690 v4 @ 2.60GHz",
            "Intel Xeon E5-2690 v4 at 2.60 GHz with H100",
        ),
    ],
)
def test_processors_have_their_usual_names(run, cpu, title):
    described = Run(run.folder, {"machine": {"cpu": cpu, "gpu": ["H100"]}}, run.summary)
    assert titles.machine_title(described, has_device=True) == title


def test_python_gives_the_table_of_the_command(run, lab):
    words = ["--only", "*/Wide", "--op", "keygen", "--baseline", "Plain", "--name", "plain=A & B"]
    done = lab(
        "report", run.folder, "--format", "latex", "--width", "column", "--unit", "ms", *words
    )
    rows = analysis.select(analysis.load(run.folder), "*/wide", "keygen")
    options = {"baseline": "plain", "names": {"plain": "A & B"}, "unit": "ms", "width": "column"}
    analysis.paper_table(rows, **options).save(lab.folder / "table.tex")
    assert (lab.folder / "table.tex").read_text() in done.stdout
    assert "\n  A \\& B & 0.0" in done.stdout
    assert "--width is for print" in lab.refuses("report", run.folder, "--width", "lncs")
    with pytest.raises(InputError, match="of one primitive, and these rows have ml-kem-768, block"):
        analysis.paper_table(analysis.load(run.folder))


def test_a_plot_from_python_has_the_width_and_the_names(run):
    rows = analysis.select(analysis.load(run.folder), "*/wide", "keygen", batch=[1, 4])
    plot = analysis.plot_speedup(rows, baseline="plain", names={"wide": "Ours"}, width="85mm")
    svg = plot.image("svg").decode()
    assert float(re.search(r'width="([\d.]+)pt"', svg)[1]) == pytest.approx(85 / 25.4 * 72)
    assert ">Ours<" in svg and ">ML-KEM-768 KeyGen<" in svg
    assert plot.caption.startswith("Each is against plain.")


@pytest.mark.shortcuts("blank_pictures")
def test_the_examples_of_the_page(lab, monkeypatch, capsys):
    costs = {"portable": (9000, 9000), "avx2": (3000, 3000), "avx2-x4": (3000, 1500)}
    groups = [
        {
            f"saber/{name} {operation} batch={batch}": batch * ns
            for name, own in costs.items()
            for batch, ns in zip((1, 4), own, strict=True)
        }
        for operation in ("keygen", "encaps")
    ]
    summarised_run(lab.folder / "results/runs/NAME", groups)
    for text in examples(ROOT / "docs", "tables-for-a-paper", "sh"):
        # A made-up run has no ticks.
        lab(*shlex.split(text.replace("\\\n", "").replace("kticks", "us"))[1:])
    (latex,) = examples(ROOT / "docs", "tables-for-a-paper", "latex")
    table, plot = re.findall(r"\{(print/.*?)\}", latex)
    runs = lab.folder / "results/runs"
    assert (runs / f"{table}.tex").exists() and (runs / f"{plot}.pdf").exists()

    monkeypatch.chdir(lab.folder)
    exec(*examples(ROOT / "docs", "tables-for-a-paper", "python"), {})
    assert re.search(
        r"This work & [\d.]+ & (6\.00|5\.99|6\.01)", (lab.folder / "saber.tex").read_text()
    )
    assert "saber/avx2-x4 encaps batch=4" in capsys.readouterr().out
