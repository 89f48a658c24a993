"""pqbatch run"""

from dataclasses import replace
from typing import Annotated

import typer

from pqbatch.cli import options
from pqbatch.errors import InputError, exit_status, unknown_name
from pqbatch.progress import say
from pqbatch.results.columns import METRICS, REPORT_FILE, SUMMARY_FILE, TIME


def run_command(
    patterns: options.Patterns = None,
    op: options.Operations = None,
    batch: options.Batches = None,
    threads: options.Threads = None,
    knob: options.Knobs = None,
    baseline: Annotated[
        str,
        typer.Option(
            metavar="IMPL|KNOB=VALUE",
            show_default=False,
            help="Give speedups against that implementation, or against each with that setting, "
            "at the same batch size, in place of the batching gain.",
        ),
    ] = "",
    tuned: Annotated[bool, typer.Option("--tuned", help="Use what `tune` saved.")] = False,
    metric: Annotated[
        str,
        typer.Option(
            metavar="M", help="time, or instructions: counted by qemu, the hardware or valgrind."
        ),
    ] = TIME,
    seed: options.Seed = None,
    budget: options.Budget = options.DEFAULT_BUDGET,
    out: options.RunFolder = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish an interrupted run.")] = False,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Check, time, and write CSV and a report. With no PATTERN, the quick suite."""
    request = replace(
        options.request(patterns, op, batch, threads, knob, budget),
        baseline=baseline.strip().lower(),
        tuned=tuned,
        metric=metric.strip().lower(),
    )
    if request.metric not in METRICS:
        raise unknown_name("metric", metric, METRICS)
    if request.metric == TIME and options.launch(target, emulator, timeout).target:
        raise InputError(
            f"{target} is emulated here, and emulated time is no measurement; add --metric "
            "instructions"
        )
    catalog = options.open_catalog(target, emulator, timeout)
    from pqbatch.report.formats import render
    from pqbatch.run import run

    result = run(request, catalog, out, seed, resume)
    print(render([result]), end="", flush=True)
    say(f"\nCSV:    {result.folder / SUMMARY_FILE}\nReport: {result.folder / REPORT_FILE}")
    return exit_status(result.environment.get("failed") or catalog.load_faults)
