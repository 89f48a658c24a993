"""Each command once as a user has it: the installed program, in a new process, with no shortcut.

A test's name starts with its command. Budgets are small, so none relies on a ratio being found.
"""

import base64
import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest

from models import toy as toy_model
from pqbatch.cli.overview import COMMANDS
from support import wrap_toys
from support.made_up_runs import make_run
from support.seeded_runs import COSTS, store

BUDGET = ("--budget", "2s")
PAPER = """format_version = 1
citation = "A toy paper"
[[tables]]
title = "Four"
claims = [{ baseline = "toy/plain keygen", case = "toy/wide keygen batch=4", ratio = 1000 }]
"""


@pytest.fixture(scope="module")
def real_lab(new_lab):
    def make():
        lab = new_lab()
        lab.may_fork = False
        lab.add_toy()
        return lab

    return make


@pytest.fixture
def lab(real_lab):
    return real_lab()


@pytest.fixture(scope="module")
def timed(real_lab):
    lab = real_lab()
    lab.done = lab("run", "toy/wide", "--op", "encaps", "--batch", "4", *BUDGET, "--out", "run")
    return lab


@pytest.fixture(scope="module")
def wrapped(real_lab):
    lab = real_lab()
    lab.done = lab("wrap", wrap_toys.loose(lab, wrap_toys.KEM), "--name", "toy/mine")
    return lab


def costs_ns(folder):
    summary = pd.read_csv(folder / "summary.csv")
    assert set(summary["status"]) == {"ok"}
    assert (summary["ns_per_item"] > 0).all()
    return summary.set_index(["implementation", "batch"])["ns_per_item"]


def assert_is_drawn(svg):
    assert ElementTree.fromstring(svg).findall(".//{http://www.w3.org/2000/svg}path")


def assert_page_has_pictures(page):
    pictures = re.findall(r'data:image/svg\+xml;base64,([^"]*)', page.read_text())
    assert pictures
    for picture in pictures:
        assert_is_drawn(base64.b64decode(picture))


def assert_plots_are_fit_for_print(folder):
    drawings = list(folder.glob("plots/*.svg"))
    assert drawings
    for svg in drawings:
        assert_is_drawn(svg.read_bytes())
        assert svg.with_suffix(".pdf").read_bytes().startswith(b"%PDF-")
        assert svg.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def commands():
    for name, entry in COMMANDS.items():
        yield from [f"{name} {each.name}" for each in entry.subcommands] or [name]


@pytest.mark.parametrize("command", list(commands()))
def test_this_file_has_a_test_of_every_command(command):
    prefix = re.sub(r"\W", "_", f"test {command} ")
    assert any(name.startswith(prefix) for name in globals()), f"add {prefix}... to this file"


def test_list_shows_built_in_code_and_the_users(lab):
    shown = lab("list", "saber/portable", "toy/wide").stdout
    assert re.search(r"saber/portable +1 +yes", shown)
    assert re.search(r"toy/wide +4 +yes", shown)


def test_check_spoils_inputs_and_finds_a_wrong_lane(lab):
    lab.add_toy("swapped_lanes")
    options = ["--batch", "4", "--knob", "style=plain"]
    shown = lab("check", "toy/wide", "toy/swapped_lanes", *options, status=1).stdout
    assert re.search(r"ok +toy/wide .*kat\+roundtrip\+reference:plain\+spoiled:", shown)
    assert re.search(r"failed +toy/swapped_lanes", shown)


def test_run_writes_figures_and_a_page_with_pictures(timed):
    assert list(costs_ns(timed.folder / "run").index) == [("plain", 1), ("wide", 1), ("wide", 4)]
    assert re.search(r"wide +4 +\d", timed.done.stdout)
    assert_page_has_pictures(timed.folder / "run/report.html")


def test_report_writes_tables_and_plots_for_print(timed):
    assert re.search(r"wide +4 +\d", timed("report", "run", "--files", "print").stdout)
    assert len(pd.read_csv(timed.folder / "print/tables/run-toy-encaps.csv")) == 3
    assert_plots_are_fit_for_print(timed.folder / "print")


def test_export_gbench_gives_the_times_of_a_run(timed):
    benchmarks = json.loads(timed("export", "gbench", "run").stdout)["benchmarks"]
    repetitions = [each for each in benchmarks if each["run_type"] == "iteration"]
    assert "toy/wide/encaps/batch:4/manual_time" in {each["name"] for each in repetitions}
    assert all(each["real_time"] > 0 for each in repetitions)


def test_export_pqm4_gives_speed_stack_and_size(timed):
    tables = timed("export", "pqm4", "run", "--unit", "ns").stdout
    figures = re.findall(r"^toy[^,]*,wide batch=4,+([1-9]\d*)", tables, re.MULTILINE)
    assert len(figures) == 3, tables


def test_export_supercop_writes_a_folder_with_its_checksums(lab):
    folder = lab.folder / lab("export", "supercop", "tree", "saber/portable").stdout.strip()
    assert "crypto_kem_keypair" in (folder / "kem.cpp").read_text()
    assert re.fullmatch(r"[0-9a-f]{64}\n", (folder.parent / "checksumsmall").read_text())


def test_tune_times_each_setting(lab):
    axes = ["--op", "keygen", "--batch", "4", "--knob", "style=plain,fancy"]
    shown = lab("tune", "toy/wide", *axes, *BUDGET, "--out", "sweep").stdout
    assert set(re.findall(r"style=(\w+) +1 +\d", shown)) == {"plain", "fancy"}
    assert len(costs_ns(lab.folder / "sweep")[[("wide", 4)]]) == 2


def test_reproduce_times_a_claim_and_draws_it(lab):
    (lab.folder / "mine.toml").write_text(PAPER)
    lab("reproduce", "mine.toml", *BUDGET, "--out", "out")
    out = lab.folder / "out"
    assert {("plain", 1), ("wide", 4)} <= set(costs_ns(out).index)
    assert pd.read_csv(out / "verdicts.csv")["verdict"].item() in ("not reproduced", "inconclusive")
    assert_page_has_pictures(out / "report.html")
    assert_plots_are_fit_for_print(out)


def test_advise_simulates_a_server_that_must_batch(lab):
    make_run(lab.folder / "run", [{"p/four op": 10_000, "p/four op batch=4": 12_000}])
    shown = lab("advise", "run", "--latency", "1ms", "--rate", "1e5", "--files", "print").stdout
    assert re.search(r"p op +Batch up to 4 .* with four: p99 under \d", shown), shown
    assert_plots_are_fit_for_print(lab.folder / "print")


def test_regress_times_both_sides(lab):
    options = ["--only", "toy/plain keygen batch=1", "--threshold", "100000%", "--out", "out"]
    shown = lab("regress", lab.plugins, lab.plugins, *options).stdout
    assert shown.endswith("Passed: 1 unchanged\n")
    (case,) = json.loads((lab.folder / "out/regress.json").read_text())["cases"]
    assert 0 < case["ratio_low"] <= case["ratio"] <= case["ratio_high"]


def test_compare_finds_a_slower_run(lab):
    store(lab.folder / "a", spread=0)
    store(lab.folder / "b", {case: 2 * cost for case, cost in COSTS.items()}, spread=0)
    shown = lab("compare", "a", "b", "--fail-above", "10%", status=3).stdout
    assert len(re.findall(r" 2\.000 .* slower", shown)) == len(COSTS)


def test_merge_pools_two_runs(lab):
    lab("merge", *(store(lab.folder / name, processes=5) for name in "ab"), "--out", "both")
    assert list(costs_ns(lab.folder / "both")) == pytest.approx(list(COSTS.values()), rel=0.05)
    assert set(pd.read_csv(lab.folder / "both/summary.csv")["processes"]) == {10}
    assert_page_has_pictures(lab.folder / "both/report.html")


def test_import_makes_a_run_of_another_tools_file(lab):
    entry = {"name": "toy/avx2/enc/batch:4", "real_time": 8, "cpu_time": 8, "time_unit": "us"}
    (lab.folder / "theirs.json").write_text(json.dumps({"context": {}, "benchmarks": [entry]}))
    lab("import", "theirs.json", "--out", "run")
    assert costs_ns(lab.folder / "run").to_dict() == {("avx2", 4): 2000}
    assert "unchecked" in (lab.folder / "run/report.html").read_text()


def test_profile_measures_stack_and_code(lab):
    table = lab("profile", "toy/plain", "--op", "encaps", "--format", "csv").stdout
    (row,) = pd.read_csv(io.StringIO(table)).itertuples()
    assert row.stack_bytes > 0 and row.text_bytes > 0


def test_wrap_builds_and_checks_other_peoples_code(wrapped):
    assert re.search(r"ok +toy/mine +kat\+roundtrip\+reference:plain", wrapped.done.stdout)
    assert (wrapped.plugins / "toy+mine.so").read_bytes().startswith(b"\x7fELF")


def test_unwrap_removes_what_wrap_added(wrapped, lab):
    before = sorted(lab.plugins.iterdir())
    shutil.copytree(wrapped.plugins, lab.plugins, dirs_exist_ok=True)
    assert lab("unwrap", "toy/mine").stdout == "removed toy/mine\n"
    assert sorted(lab.plugins.iterdir()) == before


def test_new_writes_a_plugin_of_the_given_name(lab):
    assert "make -C mine install" in lab("new", "mine").stdout
    assert '"mine"' in (lab.folder / "mine/plugin.c").read_text()
    assert (lab.folder / "mine/Makefile").is_file()


def test_peers_wraps_an_installed_library_or_says_that_it_is_missing(lab):
    peer, probe = "slh-dsa-sha2-128f/openssl", ["pkg-config", "--exists", "libcrypto >= 3.5"]
    if shutil.which("pkg-config") and subprocess.run(probe, check=False).returncode == 0:
        assert re.match(rf"ok +{peer} +kat\+roundtrip\+reference:", lab("peers", peer).stdout)
    else:
        assert re.match(rf"skipped +{peer} .*libcrypto >= 3.5", lab("peers", peer, status=2).stdout)


def test_kat_generate_gives_the_models_records(lab):
    assert lab("kat", "generate", "toy", "--count", "2").stdout == toy_model.rsp(2)


def test_kat_check_passes_the_models_records(lab):
    (lab.folder / "toy.rsp").write_text(toy_model.rsp(5))
    assert re.search(r"ok +toy/wide +5 records", lab("kat", "check", "toy/wide", "toy.rsp").stdout)
