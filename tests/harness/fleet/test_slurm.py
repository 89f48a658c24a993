"""Sweeps on a real Slurm of one node, which one_node_slurm.sh starts on a loopback of its own."""

import json
import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest

from support import ROOT

pytestmark = [pytest.mark.long, pytest.mark.shortcuts("blank_pictures", "no_built_ins")]

SWEEP = ("run", "toy", "--batch", "1,4", "--budget", "1s", "--on", "slurm")
TWO_GROUPS = (*SWEEP, "--op", "keygen,decaps")
ISOLATED = ["unshare", "--net", "--uts"]


@pytest.fixture(scope="module")
def cluster():
    for program in ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare"):
        if not shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin"):
            pytest.skip(f"{program} is not installed")
    if subprocess.run([*ISOLATED, "true"], capture_output=True, check=False).returncode:
        pytest.skip("a network of the test's own needs root")
    command = [*ISOLATED, ROOT / "tests/support/one_node_slurm.sh"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as script:
        home = script.stdout.readline().decode().strip()
        assert home, "the cluster did not start"
        yield {"SLURM_CONF": f"{home}/slurm.conf", "PATH": f"{home}/bin:{os.environ['PATH']}"}


@pytest.fixture
def lab(lab, cluster):
    lab.add_toy()
    lab.environment |= cluster
    return lab


def slurm(lab, *command):
    return subprocess.check_output(command, env=lab.environment, text=True)


def submitted_job(process):
    return next(line for line in process.stderr if line.startswith("Submitted job")).split()[2][:-1]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_after_a_lost_job_only_its_shard_is_submitted_again(lab):
    out = lab.folder / "a sweep"
    with lab.start(*TWO_GROUPS, "--out", out, "--slurm", "hold") as process:
        job = submitted_job(process)
        queued = slurm(lab, "squeue", "--noheader", "--array", "--format=%i %h").splitlines()
        slurm(lab, "scancel", f"{job}_1")
        slurm(lab, "scontrol", "release", f"{job}_0")
        said = process.communicate()[1]
    assert sorted(queued) == [f"{job}_0 NO", f"{job}_1 NO"]  # one array, and no node is shared
    assert process.returncode == 2
    assert "Shard 2/2 did not finish: its job never started" in said
    assert "1 of 2 shards did not finish" in said
    assert "shards are not all in" in lab.refuses("report", out)
    assert "another command" in lab.refuses(*SWEEP, "--out", out, "--resume")
    first = contents(out / "shards/1")

    # As if the lost job had begun on a node with another processor.
    begun = json.loads(first["environment.json"]) | {"finished": None, "machine": {"cpu": "Z80"}}
    (out / "shards/2").mkdir()
    (out / "shards/2/environment.json").write_text(json.dumps(begun))
    done = lab(*TWO_GROUPS, "--out", out, "--resume")
    assert "Submitting shard 2 of 2" in done.stderr
    assert contents(out / "shards/1") == first
    assert "toy keygen" in done.stdout
    assert "toy decaps" in done.stdout
    shards = pd.concat(pd.read_csv(out / f"shards/{n}/summary.csv") for n in (1, 2))
    summary = pd.read_csv(out / "summary.csv")
    assert list(summary["status"]) == ["ok"] * 8
    assert list(summary["speedup"]) == list(shards["speedup"])
    environment = json.loads((out / "environment.json").read_text())
    assert {source["seed"] for source in environment["sources"]} == {environment["seed"]}
    assert (out / "report.html").exists()
    assert "Submitting" not in lab(*TWO_GROUPS, "--out", out, "--resume").stderr


def test_jobs_outlive_the_command_and_are_not_submitted_twice(lab):
    command = (*SWEEP, "--op", "encaps", "--slurm", "hold")
    lab.add_toy("swapped_lanes")
    with lab.start(*command) as process:
        job = submitted_job(process)
        process.send_signal(signal.SIGINT)
        assert "scancel --name pqbatch-" in process.communicate()[1]
    assert process.returncode == 130
    with lab.start(*command, "--resume") as process:
        assert process.stderr.readline() == "waiting for jobs: 1 pending\n"
        slurm(lab, "scontrol", "release", job)
        shown, said = process.communicate()
    assert "Submit" not in said
    assert process.returncode == 1
    assert "toy/swapped_lanes FAILED" in shown


@pytest.mark.full
def test_a_job_that_is_cancelled_midway_keeps_what_it_measured(lab):
    command = (*TWO_GROUPS, "--shards", "1", "--budget", "20s", "--out", "out")
    checkpoint = lab.folder / "out/shards/1/checkpoint.json"
    with lab.start(*command) as process:
        job = submitted_job(process)
        while not checkpoint.exists() or not json.loads(checkpoint.read_text())["processes_done"]:
            assert process.poll() is None
            time.sleep(0.02)
        slurm(lab, "scancel", job)
        assert "Shard 1/1 did not finish" in process.communicate()[1]
    first_process = "operation == 'keygen' and process == 0"
    before = pd.read_csv(checkpoint.with_name("samples.csv")).query(first_process)
    lab(*command, "--resume")
    assert set(pd.read_csv(lab.folder / "out/summary.csv")["status"]) == {"ok"}
    after = pd.read_csv(lab.folder / "out/samples.csv").query(first_process)
    assert list(after["ns"]) == list(before["ns"]) != []


def test_what_slurm_refuses_is_passed_on(lab):
    done = lab(*TWO_GROUPS, "--slurm", "partition=absent", status=2)
    assert "invalid partition" in done.stderr.lower()
