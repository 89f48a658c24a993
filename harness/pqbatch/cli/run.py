"""pqbatch run"""

import re
from dataclasses import replace
from typing import Annotated

import typer

from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.cli.status_lines import say_files
from pqbatch.errors import InputError, exit_status
from pqbatch.measure.request import Shard
from pqbatch.results.columns import METRICS, TIME

_PLACES = ("local", "slurm")
_MOST_SHARDS = 1000  # as many as Slurm allows in an array by default


def command(
    patterns: options.Patterns = None,
    op: options.Operations = None,
    batch: options.Batches = None,
    threads: options.Threads = None,
    knob: options.Knobs = None,
    baseline: Annotated[
        str,
        option(
            "IMPL|KNOB=VALUE",
            "Give each speedup against that implementation at the same batch size. With "
            "KNOB=VALUE, set each implementation against itself with that setting. Without this "
            "option, a speedup is the batching gain.",
        ),
    ] = "",
    tuned: Annotated[
        bool, typer.Option("--tuned", help="Use the settings that `tune` saved.")
    ] = False,
    metric: Annotated[
        str, option("M", "Measure time, or count instructions with the hardware, valgrind or qemu.")
    ] = TIME,
    per_call: Annotated[
        bool,
        typer.Option(
            "--per-call",
            help="Time calls one by one, so that `advise` can see how slow the slowest are.",
        ),
    ] = False,
    seed: options.Seed = None,
    budget: options.Budget = None,
    out: options.RunFolder = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish an interrupted run.")] = False,
    shard: Annotated[
        str,
        option(
            "I/N",
            "Divide the cases into N parts and run only part I, counting from 1. Cases that are "
            "compared stay in one part, and `merge` joins the parts.",
        ),
    ] = "",
    on: Annotated[
        str, option("WHERE", "Run here (local), or submit the parts as a job array (slurm).")
    ] = "local",
    shards: Annotated[
        int | None,
        option(
            "N", "With --on slurm, submit at most N jobs. [default: 8]", min=1, max=_MOST_SHARDS
        ),
    ] = None,
    slurm: Annotated[
        list[str] | None,
        option("K=V", "Pass an option to sbatch, as in partition=arm. Repeatable."),
    ] = None,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Check, time, and write CSV and a report. With no PATTERN, the quick suite."""
    request = replace(
        options.request(patterns, op, batch, threads, knob, budget),
        baseline=baseline.strip().lower(),
        tuned=tuned,
        per_call=per_call,
        metric=options.parse_choice("metric", metric, METRICS),
        shard=_parse_shard(shard) if shard else None,
    )
    place = options.parse_choice("place for --on", on, _PLACES)
    if place == "slurm" and shard:
        raise InputError("--on slurm submits every shard; give their number with --shards N")
    if place != "slurm" and (shards or slurm):
        raise InputError("--shards and --slurm need --on slurm; one shard here is --shard I/N")
    if per_call and request.metric != TIME:
        raise InputError("--per-call is for times; instructions are always counted call by call")
    if request.metric == TIME and options.launch(target, emulator, timeout).target:
        raise InputError(
            f"{target} is emulated here, and emulated time is no measurement; add --metric "
            "instructions"
        )
    catalog = options.open_catalog(target, emulator, timeout, request.patterns)
    from pqbatch.fleet.sweep import run_on_slurm
    from pqbatch.measure.run import run
    from pqbatch.report.rendering import with_report
    from pqbatch.report.screen import last_screen

    if place == "slurm":
        result = run_on_slurm(request, catalog, out, seed, resume, shards, slurm or ())
    else:
        result = run(request, catalog, out, seed, resume, conclude=with_report)
    print(last_screen(result), end="", flush=True)
    say_files(result.folder)
    return exit_status(result.environment.get("failed") or catalog.load_faults)


def _parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= _MOST_SHARDS:
        raise InputError(
            f"--shard takes I/N, like 2/4, with I from 1 to N and N up to {_MOST_SHARDS}, "
            f"not {text!r}"
        )
    return Shard(int(match[1]), int(match[2]))
