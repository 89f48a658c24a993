"""Slurm's side of a sweep: the job array, what a job does, and the queue."""

import math
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from pqbatch.base.progress import say
from pqbatch.base.text import decode
from pqbatch.errors import InputError
from pqbatch.measure.request import Request
from pqbatch.plugins.machine import Machine
from pqbatch.plugins.runner import Launch
from pqbatch.results.columns import ENVIRONMENT_FILE
from pqbatch.results.environment import read_environment

_OUR_OPTIONS = {"array", "job_name", "output", "error", "nodes", "ntasks", "ntasks_per_node"}
# For checking and calibration, which the budget leaves out.
_SPARE_MINUTES = 30
_LONGEST_PAUSE_S = 30.0
_MOST_SILENCES = 5


def require_slurm() -> None:
    try:
        import submitit  # noqa: F401
    except ImportError:
        raise InputError("--on slurm needs submitit: pip install submitit") from None
    for program in ("sbatch", "squeue", "srun"):
        if not shutil.which(program):
            raise InputError(f"--on slurm needs Slurm's {program}; run it on a login node")


def sbatch_options(request: Request, texts: Sequence[str]) -> dict[str, Any]:
    """Return our defaults under what the user gave as NAME, NAME=VALUE or NAME=no."""
    options: dict[str, Any] = {
        "exclusive": True,  # a neighbour on the node would move the times
        "cpus_per_task": max(request.threads, default=1),
        "time": _SPARE_MINUTES + math.ceil(2 * request.budget_s / 60),
        "signal": "TERM@10",  # before the time limit, a shard stops as it does on Ctrl-C
    }
    for text in texts:
        if not (match := re.fullmatch(r"(?:--)?([a-z][a-z_-]+)(?:=(.+))?", text.strip())):
            raise InputError(f"--slurm takes a long option of sbatch, as in time=90, not {text!r}")
        if (name := match[1].replace("-", "_")) in _OUR_OPTIONS:
            raise InputError(f"--slurm cannot set {match[1]}, which pqbatch sets for its shards")
        options[name] = match[2] or True
    return {name: value for name, value in options.items() if value != "no"}


def submit(
    name: str, jobs: dict[Path, list[str]], launch: Launch, logs: Path, options: dict[str, Any]
) -> list[Path]:
    """Submit the words of `run` for each shard's folder, as one array. Return the jobs' logs."""
    import submitit

    if "%" in str(logs.absolute()):
        raise InputError(f"Slurm would expand the % in {logs.absolute()}; choose another --out")
    executor = submitit.SlurmExecutor(logs.absolute())
    executor.update_parameters(
        job_name=name,
        ntasks_per_node=1,
        stderr_to_stdout=True,
        wckey=None,
        additional_parameters=options,
    )
    folders = [folder.absolute() for folder in jobs]
    try:
        submitted = executor.map_array(_job, folders, jobs.values(), [launch] * len(jobs))
    except submitit.core.utils.FailedJobError as error:
        raise InputError(f"Slurm refused the jobs: {str(error).strip()}") from None
    say(f"Submitted job {submitted[0].job_id.partition('_')[0]}; its logs go to {logs}")
    return [job.paths.stdout for job in submitted]


def _job(folder: Path, words: list[str], launch: Launch) -> NoReturn:
    """Become the shard's `run`, so that Slurm's signals reach it and Slurm sees its status."""
    if (folder / ENVIRONMENT_FILE).exists():
        stored = read_environment(folder)
        cpu = stored.get("machine", {}).get("cpu")
        if not stored.get("finished") and cpu != Machine.probe(launch).cpu:
            say(f"This shard was begun on another processor, {cpu}, so it starts again.")
            shutil.rmtree(folder)
    command = [sys.executable, "-m", "pqbatch", *words, "--out", str(folder), "--resume"]
    os.execv(sys.executable, command)


def watch(name: str) -> Iterator[list[str]]:
    """Yield the states of the jobs of that name, ever more seldom, until none is in the queue.

    submitit's own watcher asks sacct, which a cluster without accounting lacks, and would then wait
    for a lost job for ever.
    """
    query = ["squeue", "--noheader", "--array", "--all", f"--name={name}", "--format=%T"]
    # These would filter the answer.
    environment = {key: text for key, text in os.environ.items() if not key.startswith("SQUEUE_")}
    pause_s, silences = 1.0, 0
    while True:
        answer = subprocess.run(query, capture_output=True, env=environment, check=False)
        silences = silences + 1 if answer.returncode else 0
        if silences >= _MOST_SILENCES:
            raise InputError(f"squeue does not answer: {decode(answer.stderr).strip()}")
        if not silences:
            if not (states := decode(answer.stdout).lower().split()):
                return
            yield states
        time.sleep(pause_s)
        pause_s = min(1.1 * pause_s, _LONGEST_PAUSE_S)
