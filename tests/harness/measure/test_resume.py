"""Interrupted runs leave valid files and can be finished; finished ones are never overwritten."""

import json
import resource
import shlex
import signal
from pathlib import Path

import pandas as pd
import pytest

from support.marks import full
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")

COMMAND = ("run", "toy", "--op", "keygen,encaps,decaps", "--batch", "1,4", "--budget", "3s")


def interrupt(lab, signal_number, *arguments):
    with lab.start(*COMMAND, *arguments) as process:
        lab.wait_for_a_first_figure(process)
        process.send_signal(signal_number)
        return process.communicate()[1], process.returncode


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_whole(folder):
    summary, samples = pd.read_csv(folder / "summary.csv"), pd.read_csv(folder / "samples.csv")
    assert list(summary["status"]) == ["ok"] * 12
    assert not samples.duplicated(
        ["implementation", "operation", "batch", "process", "round"]
    ).any()
    assert len(samples) == (summary["processes"] * summary["rounds"]).sum()
    assert json.loads((folder / "environment.json").read_text())["finished"]
    assert sorted(contents(folder)) == [
        "environment.json",
        "report.html",
        "samples.csv",
        "summary.csv",
    ]


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL, full(signal.SIGINT)])
def test_the_same_command_with_resume_finishes_an_interrupted_run(lab, signal_number):
    lab.add_toy()
    stderr, status = interrupt(lab, signal_number)
    if signal_number != signal.SIGKILL:
        assert status == 130
        assert "stopped while timing: toy " in stderr
        assert "--resume" in stderr
        assert "Traceback" not in stderr
    (folder,) = (lab.folder / "results/runs").iterdir()
    before = pd.read_csv(folder / "summary.csv")
    assert set(before.query("operation == 'keygen'")["status"]) == {"ok"}
    assert "unfinished" in before.iloc[-1]["detail"]
    assert "unfinished" in lab("report", folder).stdout

    lines = (folder / "samples.csv").read_text().splitlines(keepends=True)
    kept = "".join(line for line in lines if ",encaps," not in line and ",decaps," not in line)

    # As a kill in the middle of a write would leave it: a row that does not count, and half a row.
    with (folder / "samples.csv").open("a") as file:
        file.write("toy,wide,decaps,4,1,,toy decaps,9,0,0,1,5,,,,\ntoy,wide,dec")
    lab(*COMMAND, "--resume")
    assert_whole(folder)
    assert (folder / "samples.csv").read_text().startswith(kept)


def test_a_run_is_not_resumed_with_anything_changed(lab):
    lab.add_toy()
    interrupt(lab, signal.SIGINT, "--out", "out", "--seed", "5")
    before = contents(lab.folder / "out")
    resume = ("--out", "out", "--resume")
    assert "another command" in lab.refuses("run", "toy", "--batch", "2", *resume)
    assert "another command" in lab.refuses(*COMMAND, "--seed", "6", *resume)
    lab.add("toy_kem", "-O2")
    assert "plug-ins have changed" in lab.refuses(*COMMAND, *resume)
    assert contents(lab.folder / "out") == before


def test_a_finished_run_is_never_overwritten(lab):
    lab.add_toy()
    command = ("run", "toy/plain", "--op", "keygen", "--batch", "1", "--out", "out")
    lab(*command)
    before = contents(lab.folder / "out")
    assert "already holds a run" in lab.refuses(*command)
    assert "toy keygen" in lab(*command, "--resume").stdout
    assert contents(lab.folder / "out") == before


def test_two_runs_cannot_share_a_folder(lab):
    lab.add_toy()
    with lab.start(*COMMAND, "--out", "out") as first:
        first.stderr.readline()
        first.send_signal(signal.SIGSTOP)
        try:
            assert "another pqbatch is writing" in lab.refuses(*COMMAND, "--out", "out", "--resume")
        finally:
            first.kill()


def test_a_disk_that_fills_loses_nothing_that_was_done(lab):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    lab.add_toy()
    lab.environment["PYTHONDONTWRITEBYTECODE"] = "1"  # or Python would leave half a .pyc file
    done = lab(*COMMAND, "--out", "out", status=2, preexec_fn=limit_file_size)
    assert "cannot write out/" in done.stderr
    assert pd.read_csv(lab.folder / "out/samples.csv")["lost_ns"].notna().all()
    # The command that it names finishes the run, though its progress goes to a full disk too.
    with Path("/dev/full").open("w") as full:
        again = shlex.split(done.stderr.partition("to finish: pqbatch")[2])
        with lab.start(*again, stderr=full) as process:
            assert "toy keygen" in process.communicate()[0]
    assert process.returncode == 0
    assert_whole(lab.folder / "out")


def test_a_plugin_that_is_replaced_during_a_run_is_not_timed(lab):
    lab.add_toy()
    other = lab.add("toy_kem", "-O2", name="other").rename(lab.folder / "other")
    with lab.start(*COMMAND, "--out", "out") as process:
        next(line for line in process.stderr if line.startswith("timing"))
        other.replace(lab.plugins / "toy_kem.so")
        assert "toy_kem.so was replaced" in process.communicate()[1]
    assert process.returncode == 2


def test_a_group_whose_samples_were_cut_is_timed_again(lab):
    lab.add_toy()
    interrupt(lab, signal.SIGINT, "--out", "out")
    samples = lab.folder / "out/samples.csv"
    samples.write_text("".join(samples.read_text().splitlines(keepends=True)[:8]))
    lab(*COMMAND, "--out", "out", "--resume")
    assert_whole(lab.folder / "out")
