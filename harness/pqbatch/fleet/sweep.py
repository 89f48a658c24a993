"""A run whose shards are jobs on a cluster. The shards' folders say what is done."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pqbatch.base.datafile import Many, OpenModel
from pqbatch.base.progress import say, task
from pqbatch.base.text import text_of
from pqbatch.errors import InputError, command_line
from pqbatch.fleet import slurm
from pqbatch.fleet.merging import Merger
from pqbatch.measure.plan import make_plan
from pqbatch.measure.request import Request, Shard
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.randomness import fresh_seed
from pqbatch.report.rendering import with_report
from pqbatch.results.columns import ENVIRONMENT_FILE, REPORT_FILE, SWEEP_FILE
from pqbatch.results.destination import default_folder, is_resumed
from pqbatch.results.environment import read_environment
from pqbatch.results.folder import RunFolder
from pqbatch.results.reading import Run, load_run

DEFAULT_SHARDS = 8


class Sweep(OpenModel):
    """What sweep.json holds."""

    job_name: str
    selection: Many[str] = ()
    seed: int
    shards: int
    builds: Many[str] = ()

    @staticmethod
    def read(folder: Path) -> "Sweep":
        return Sweep.from_json(folder / SWEEP_FILE)


def run_on_slurm(
    request: Request,
    catalog: Catalog,
    out: Path | None = None,
    seed: int | None = None,
    resume: bool = False,
    shards: int | None = None,
    sbatch: Sequence[str] = (),
) -> Run:
    """Submit the shards that are not finished, wait for them, and merge them all in `out`."""
    request = replace(request, is_budget_default=False)  # a job's time is asked for beforehand
    options = slurm.sbatch_options(request, sbatch)
    slurm.require_slurm()
    plan = make_plan(replace(request, tuned=False), catalog)  # the nodes have their own tuning
    out = out or default_folder(resume, SWEEP_FILE, partial(_is_uncollected, request))
    with RunFolder(out) as folder:
        stored = _stored_sweep(out) if is_resumed(out, resume) else None
        sweep = Sweep(
            job_name=stored.job_name if stored else f"pqbatch-{uuid.uuid4().hex[:8]}",
            selection=tuple(request.selection()),
            seed=seed if seed is not None else stored.seed if stored else fresh_seed(),
            shards=min(shards or (stored.shards if stored else DEFAULT_SHARDS), len(plan.groups)),
            builds=tuple(sorted({case.implementation.plugin.build for case in plan.cases()})),
        )
        if stored and (reason := _why_not_resumable(stored, sweep)):
            raise InputError(f"cannot resume {out}: {reason}")
        if (out / ENVIRONMENT_FILE).exists():
            say(f"{out} is already finished; a larger budget needs a new run.")
            return with_report(out)
        folder.write_json(SWEEP_FILE, sweep.as_table())

        words = [*request.words(), *catalog.launch.options(), "--on", "slurm"]
        words += ["--shards", str(sweep.shards), *(f"--slurm={option}" for option in sbatch)]
        again = command_line([*words, "--out", out, "--resume"])
        try:
            lost = _carry_out(sweep, request, catalog, out, options)
        except KeyboardInterrupt:
            say(f"Stopped waiting; the jobs go on. To collect them: {again}")
            say(f"To cancel them: scancel --name {sweep.job_name}")
            raise
        if lost:
            raise InputError(
                f"{lost} of {sweep.shards} shards did not finish, and {out} holds what was done; "
                f"to submit only what is missing: {again}"
            )
        merged = Merger([load_run(path) for path in _shard_folders(out, sweep).values()])
        return merged.write(folder, {"command": command_line([*words, "--seed", sweep.seed])})


def _carry_out(
    sweep: Sweep, request: Request, catalog: Catalog, out: Path, options: dict[str, Any]
) -> int:
    """Return how many shards are still unfinished when their jobs have left the queue."""
    folders = _shard_folders(out, sweep)
    _wait(sweep)  # for the jobs of a command that was interrupted
    missing = [shard for shard, path in folders.items() if not _is_finished(path)]
    if not missing:
        return 0
    say(f"Submitting shard {', '.join(str(shard.number) for shard in missing)} of {sweep.shards}")
    common = ["--seed", str(sweep.seed), *catalog.launch.options()]
    jobs = {folders[shard]: [*replace(request, shard=shard).words(), *common] for shard in missing}
    logs = slurm.submit(sweep.job_name, jobs, catalog.launch, out / "logs", options)
    _wait(sweep)
    lost = {s: log for s, log in zip(missing, logs, strict=True) if not _is_finished(folders[s])}
    for shard, log in lost.items():
        say(f"Shard {shard} did not finish: {_last_words(log)}")
    return len(lost)


def _wait(sweep: Sweep) -> None:
    with task("waiting for jobs") as progress:
        for states in slurm.watch(sweep.job_name):
            news = ", ".join(f"{count} {state}" for state, count in sorted(Counter(states).items()))
            progress.reach(1 - len(states) / sweep.shards, news)


def _last_words(log: Path) -> str:
    if not log.exists():
        return "its job never started, or its node cannot write to this folder"
    lines = text_of(log).strip().splitlines() or ["nothing"]
    last = next((line for line in reversed(lines) if line.startswith("error: ")), lines[-1])
    return f"{log} says {last!r}"


def _shard_folders(out: Path, sweep: Sweep) -> dict[Shard, Path]:
    numbers = range(1, sweep.shards + 1)
    return {Shard(number, sweep.shards): out / "shards" / str(number) for number in numbers}


def _is_finished(folder: Path) -> bool:
    return (folder / ENVIRONMENT_FILE).exists() and bool(read_environment(folder).get("finished"))


def _stored_sweep(out: Path) -> Sweep:
    if not (out / SWEEP_FILE).exists():
        raise InputError(f"cannot resume {out}: it was not made with --on slurm")
    return Sweep.read(out)


def _why_not_resumable(stored: Sweep, present: Sweep) -> str:
    if present.replace(builds=stored.builds) != stored:
        words = ["run", *stored.selection, "--on", "slurm", "--shards", stored.shards]
        return f"it was made by another command: {command_line([*words, '--seed', stored.seed])}"
    if changed := set(stored.builds) ^ set(present.builds):
        return f"its plug-ins have changed: {', '.join(sorted(changed))}"
    return ""


def _is_uncollected(request: Request, folder: Path) -> bool:
    done = (folder / REPORT_FILE).exists()
    return not done and Sweep.read(folder).selection == tuple(request.selection())
