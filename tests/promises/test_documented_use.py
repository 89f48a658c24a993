"""The commands, Python names and C libraries of release 0.1 work, and so do today's examples."""

import ast
import os
import re
import subprocess

import numpy as np
import pytest

from pqbatch import analysis
from pqbatch.errors import InputError
from support import ROOT
from support.installed_library import HOST, STRICT, Installed, run
from support.release import (
    MADE,
    RELEASE,
    RUNS,
    SHIPPED,
    add_starter,
    evaluate,
    examples,
    old_and_new_examples,
    read_csv,
)
from support.shortcuts import SHORT_TIMING

REFERENCE = "results/reference/sapphire-rapids"
OLD_HEADERS = SHIPPED / "library"
SIGNATURES = {".pdf": b"%PDF", ".png": b"\x89PNG", ".svg": b"<?xml"}


def test_every_command_has_its_options(lab):
    lost = []
    for line in (MADE / "options.txt").read_text().splitlines():
        _, *command = line.partition(" --")[0].split()
        offered = re.findall(r"^  (?:-\w, )?(--[\w-]+)", lab(*command, "--help").stdout, re.M)
        lost += [(*command, each) for each in re.findall(r"--\S+", line) if each not in offered]
    assert lost == []


@pytest.mark.parametrize("text", examples(RELEASE / "docs", "python", "python"), ids=["0.1"])
def test_the_example_of_analysis(text, tmp_path, monkeypatch, capsys):
    (tmp_path / "results").symlink_to(ROOT / "results")
    monkeypatch.chdir(tmp_path)
    exec(text, names := {})

    rows = read_csv(ROOT / REFERENCE / "summary.csv")
    wanted = [row for row in rows if (row["primitive"], row["operation"]) == ("saber", "encaps")]
    costs = [float(row["ns_per_item"]) for row in wanted if row["status"] == "ok"]
    assert list(names["saber"].query("metric == 'time'")["ns_per_item"]) == pytest.approx(costs)
    assert "avx2-x4" in (tmp_path / "speedups.tex").read_text()
    for suffix in (".pdf", ".png"):
        assert (tmp_path / f"cost{suffix}").read_bytes().startswith(SIGNATURES[suffix])
    printed = capsys.readouterr().out
    assert all(row["paper"] in printed for row in read_csv(ROOT / REFERENCE / "verdicts.csv"))


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
@pytest.mark.parametrize("text", old_and_new_examples("results", "python"))
def test_the_example_of_pandas_on_a_new_run(text, lab, monkeypatch):
    add_starter(lab)
    lab("run", "mine", "--batch", "1,8", "--out", "results/runs/NAME")
    monkeypatch.chdir(lab.folder)
    exec(text, names := {})
    table = eval(ast.unparse(ast.parse(text).body[-1]), names)
    rows = [row for row in read_csv(lab.folder / "results/runs/NAME/summary.csv") if row["speedup"]]
    assert rows
    for row in rows:
        cell = table.loc[("invert", int(row["batch"])), row["implementation"]]
        assert cell == pytest.approx(float(row["speedup"]))


def test_the_functions_of_analysis(tmp_path):
    rows = analysis.load(RUNS / "finished", RUNS / "reproduction")
    stored = read_csv(RUNS / "reproduction/summary.csv")
    (batched,) = (row for row in stored if row["batch"] == "8")
    mine = analysis.select(rows, pattern="mine", operation="inv*")
    assert list(mine["run"]) == ["reproduction"] * len(stored)
    assert "mine/batched invert batch=8 threads=1" in list(mine["case"])

    table = analysis.speedup_table(mine)
    (line,) = (line for line in table.rows if "batched" in " ".join(line))
    speedup = f"{float(batched['speedup']):.2f}x"
    assert dict(zip(table.headings, line, strict=True))["batch 8"].startswith(speedup)
    assert all(isinstance(note, str) for note in table.notes)
    for suffix in (".md", ".csv", ".tex"):
        table.save(tmp_path / f"table{suffix}")
        assert speedup[:-1] in (tmp_path / f"table{suffix}").read_text()
    assert f"{float(batched['ns_per_item']):.3g} ns" in str(analysis.advice_table(mine))
    analysis.plot_speedup(mine).save(tmp_path / "plot.svg")
    assert (tmp_path / "plot.svg").read_bytes().startswith(SIGNATURES[".svg"])
    with pytest.raises(InputError):
        analysis.load(tmp_path / "absent")


def test_the_tables_of_floors_and_predictions():
    rows, stored = analysis.load(ROOT / REFERENCE), read_csv(ROOT / REFERENCE / "summary.csv")
    for table, column in (
        (analysis.floor_table, "over_floor"),
        (analysis.prediction_table, "over_predicted"),
    ):
        row = next(row for row in stored if row[column])
        chosen = rows[np.isclose(rows[column], float(row[column]), rtol=1e-10)]
        assert f"{float(row[column]):.2f}x" in str(table(chosen))


def test_the_methods_of_papers():
    papers = analysis.papers(RUNS / "reproduction", files=())
    assert "Eight items" in str(papers.verdicts("mine"))
    assert "far too high" in str(papers.table(paper="mine", title="Eight"))
    assert "Xeon 6148" in str(papers.machines(paper="mine"))
    assert "alpha" in str(papers.model(paper="sphincs-gpu", title="Threads for"))
    for plot in (papers.plot_verdicts("mine"), papers.plot(paper="mine", title="Eight")):
        assert isinstance(plot, analysis.Plot)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    environment = {**os.environ, "PREFIX": str(folder / "prefix"), "TARGET": HOST, "DESTDIR": ""}
    run(ROOT / "scripts/install_library.sh", env=environment)
    return Installed(HOST, folder / "prefix", folder)


def flags_of(installed, library):
    """Return those for today's headers and those for the headers of 0.1, with today's library."""
    flags = installed.flags("--cflags", "--libs", f"pqbatch_{library}")
    flags.append(f"-Wl,-rpath,{installed.prefix}/lib")
    return flags, [f"-I{OLD_HEADERS}", *flags]


C_EXAMPLES = old_and_new_examples("library", "c", "link-the-libraries")


# Release 0.1 had no signatures and no X25519, so tests/library alone runs their examples.
@pytest.mark.parametrize(
    "text", [each for each in C_EXAMPLES if not re.search("_sign|x25519", each.values[0])]
)
def test_a_c_example_agrees_on_its_secrets(installed, text, tmp_path):
    (tmp_path / "example.c").write_text(text)
    for library in ["mlkem"] if "mlkem" in text else ["saber", "saber_gost"]:
        for flags in flags_of(installed, library):
            run("cc", *STRICT, "example.c", *flags, cwd=tmp_path)
            printed = subprocess.check_output([tmp_path / "a.out"], text=True)
            assert re.search(r"(portable|-x[248])$", printed)


@pytest.mark.parametrize("library", ["mlkem", "saber", "saber_gost"])
def test_a_library_has_its_functions_and_constants(installed, library, tmp_path):
    headers = ["pqbatch_mlkem.h"]
    if library != "mlkem":
        headers = ["pqbatch_saber.h", "api.h", "batch/batch_kem.h", "batch/batch2_kem.h"]
    text = "".join((OLD_HEADERS / name).read_text() for name in headers)
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)

    # Declared again, a function whose type has changed does not compile.
    declared = re.findall(rf"^(\w[^(\n]* (pqbatch_{library}_(?!gost)\w+)\([^;]*;)", text, re.M)
    assert len(declared) >= 9
    preamble = [f"#include <{name}>" for name in headers]
    preamble += [f"void* volatile at_{name} = {name};\n{again}" for again, name in declared]
    # The constants for the stack have grown; see the changelog.
    facts = re.findall(r"#define (\w+(?<!STACK_BYTES)) (?:[\d(]|PQBATCH_\w+$)", text, re.M)
    for name in re.findall(r"#define (\w+)\(set\)", text):
        facts += [f"{name}({size})" for size in (512, 768, 1024)]
    for alias, name in re.findall(r"#define (\w+) PQBATCH_SABER_FUNCTION\((\w+)\)", text):
        facts.append(f"{alias} == pqbatch_{library}_{name}")
    new, old = (
        evaluate(tmp_path, "\n".join(preamble), facts, flags)
        for flags in flags_of(installed, library)
    )
    assert new == old
