"""A full disk, a kill at any write, and two commands with one destination.

/dev/full, or a limit on the size of files, stands in for the disk. See also test_resume.py.
"""

import errno
import functools
import os
import resource
import shlex
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

from pqbatch.base import fileio
from pqbatch.errors import InputError
from pqbatch.fleet.merging import merge
from pqbatch.formats.exporting.supercop import write_tree
from pqbatch.measure import budget, run
from pqbatch.measure.request import Request
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.report import rendering
from pqbatch.tuning.tune import tune
from pqbatch.wrap.starter import write_starter
from support import quick_runs
from support.repositories import BUILD, Project
from support.seeded_runs import store

measure = quick_runs.measure
RUN_FILES = ["environment.json", "report.html", "samples.csv", "summary.csv"]


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with mock.patch("sys.dont_write_bytecode", True):  # or an import would leave half a .pyc
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def states_after_a_kill(folder):
    """Collect a copy of the folder at each write, with the last bytes of that write missing."""
    copies = []

    def copy_instead_of_syncing(descriptor):
        copies.append(shutil.copytree(folder, folder.with_name(f"killed-{len(copies)}")))
        written = copies[-1] / Path(f"/proc/self/fd/{descriptor}").readlink().name
        os.truncate(written, written.stat().st_size - 5)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", copy_instead_of_syncing)
        yield copies


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.setattr(rendering, "render", lambda *_: "a page" * 5000)
    return [store(tmp_path / name) for name in "ab"]


def test_a_run_that_is_killed_at_any_write_keeps_every_finished_process(lab, measure, monkeypatch):
    monkeypatch.setattr(
        budget, "allot", lambda groups, _: dict.fromkeys(groups, budget.Effort(2, 2))
    )
    lab.add_toy()
    axes = {"operations": ("keygen",)}
    with states_after_a_kill(lab.folder / "out") as states:
        whole = measure("toy/plain", **axes)
    kept_counts = set()
    for state in states:
        resumed = measure("toy/plain", out=state.name, resume=True, **axes)
        (row,) = resumed.summary.itertuples()
        assert (row.status, len(resumed.samples)) == ("ok", row.processes * row.rounds)
        assert names(state) == RUN_FILES
        kept_counts.add(whole.samples.merge(resumed.samples)["process"].nunique())
    assert kept_counts == set(range(1 + whole.summary["processes"].item()))


def test_a_merge_that_is_killed_at_any_write_is_whole_or_can_be_repeated(tmp_path, runs):
    with states_after_a_kill(tmp_path / "all") as states:
        whole = merge(runs, tmp_path / "all").summary
    *unfinished, without_page = states
    assert any("samples.csv" in names(state) for state in unfinished)
    for state in unfinished:
        assert merge(runs, state).summary.equals(whole)
        assert names(state) == RUN_FILES
    assert run.load_run(without_page).summary.equals(whole)


def test_a_merge_onto_a_full_disk_says_what_it_kept(tmp_path, runs):
    out = tmp_path / "all"
    with room_for(2000), pytest.raises(InputError, match="nothing of it was kept"):
        merge(runs, out)
    assert names(out) == []
    with room_for(20000), pytest.raises(InputError, match=r"whole but for this page.* report "):
        merge(runs, out)
    assert list(pd.read_csv(out / "summary.csv")["processes"]) == [10, 10]


def test_a_run_that_could_write_nothing_does_not_offer_to_resume(lab, measure):
    lab.add_toy()
    with room_for(100), pytest.raises(InputError, match="; choose another --out"):
        measure("toy/plain")


@pytest.mark.shortcuts("no_built_ins")
@pytest.mark.usefixtures("measure")
def test_tune_keeps_its_sweep_when_the_settings_cannot_be_saved(lab):
    lab.add_toy()
    (lab.plugins / ".tuning.json.part").symlink_to("/dev/full")
    request = Request(("toy/plain",), ("keygen",), (1,), knobs={"style": ("plain", "fancy")})
    with pytest.raises(InputError, match=r"tuning.json: No space .* holds what was") as refusal:
        tune(request, Catalog.discover(Launch()), lab.folder / "out", seed=1)
    samples = (lab.folder / "out/samples.csv").read_bytes()
    lab(*shlex.split(str(refusal.value).partition("to finish: ")[2])[1:])
    assert "toy/plain" in (lab.plugins / "tuning.json").read_text()
    assert (lab.folder / "out/samples.csv").read_bytes() == samples


@pytest.mark.shortcuts("few_inputs", "least_check", "no_built_ins")
def test_the_gate_shows_a_verdict_that_it_cannot_write_and_keeps_others_out(lab):
    lab.add("toy_loop")
    command = ["regress", lab.plugins, lab.plugins, "--budget", "1us", "--out", "out"]
    with fileio.locked(lab.folder / "out"):
        assert "another pqbatch is writing to out" in lab.refuses(*command)
    (lab.folder / "out/.regress.json.part").symlink_to("/dev/full")
    done = lab(*command, status=2)
    assert "1 inconclusive" in done.stdout
    assert "cannot write out/regress.json: No space left on device" in done.stderr


def test_the_gate_does_not_blame_head_for_a_build_that_found_the_disk_full(lab):
    project = Project(lab)
    project.write("pqbatch.toml", BUILD.replace('"$PQBATCH_PLUGINS/$name.so"', "a; cp a /dev/full"))
    assert "ran out of disk space" in lab("regress", "HEAD", status=2).stderr


def test_results_that_standard_output_cannot_take_are_an_error(lab):
    with Path("/dev/full").open("w") as full, lab.start("--version", stdout=full) as process:
        said = process.communicate()[1]
    assert said == "error: cannot write to standard output: No space left on device\n"
    assert process.returncode == 2


def test_an_export_that_ran_out_of_room_is_finished_by_repeating_it(tmp_path):
    files = {Path("a/small.h"): "x", Path("a/large.h"): "y" * 9000}
    with room_for(4000), pytest.raises(InputError, match=r"large.h: .*adds what is missing"):
        write_tree(tmp_path, files)
    assert names(tmp_path / "a") == ["small.h"]
    write_tree(tmp_path, files)
    assert {place: (tmp_path / place).read_text() for place in files} == files


def test_a_starter_that_ran_out_of_room_can_be_written_again(tmp_path, catalog):
    with room_for(1000), pytest.raises(InputError, match="cannot write"):
        write_starter("mine", tmp_path, catalog)
    assert names(tmp_path) == []
    write_starter("mine", tmp_path, catalog)
    assert "mine" in (tmp_path / "plugin.c").read_text()


@pytest.mark.parametrize("has_links", [True, False])
def test_a_result_file_is_whole_or_absent_and_never_replaces_one(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "as on FAT")

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    out = tmp_path / "answers.rsp"
    with room_for(4000), pytest.raises(InputError, match=r"cannot write .*answers.rsp"):
        fileio.deliver("x" * 9000, out)
    assert names(tmp_path) == []
    fileio.require_new(out)
    fileio.deliver("of the command that finished first", out)
    with pytest.raises(InputError, match="already exists"):
        fileio.deliver("of the other", out)
    assert out.read_text() == "of the command that finished first"
    assert names(tmp_path) == [out.name]


def test_a_file_that_could_not_be_written_is_refused_before_the_work(lab):
    line = lab.refuses("kat", "generate", "saber", "--out", "nowhere/saber.rsp")
    assert "cannot write nowhere/saber.rsp: No such file" in line


def test_a_folder_that_is_being_written_keeps_out_other_commands(tmp_path, runs):
    out = tmp_path / "all"
    with fileio.locked(out):
        for write in (lambda: merge(runs, out), lambda: write_tree(out, {Path("api.h"): ""})):
            with pytest.raises(InputError, match="another pqbatch is writing"):
                write()
    assert names(out) == []


def test_runs_that_start_together_get_a_folder_each_or_a_message(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new_folder = functools.partial(run.default_folder, False, "", bool)
    assert len({new_folder() for _ in range(3)}) == 3
    shutil.rmtree("results/runs")
    Path("results/runs").symlink_to("/a/disk/that/is/not/mounted")
    with pytest.raises(InputError, match="name another folder with --out"):
        new_folder()
