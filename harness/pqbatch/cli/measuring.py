"""pqbatch run, pqbatch report"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch import paths
from pqbatch.cli import options
from pqbatch.errors import exit_status
from pqbatch.progress import say
from pqbatch.results.columns import REPORT_FILE, SUMMARY_FILE
from pqbatch.timing.request import DEFAULT_BUDGET_S, Request


def run_command(
    patterns: options.Patterns = None,
    op: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Operations.")] = None,
    batch: options.Batches = None,
    threads: Annotated[
        list[str] | None,
        typer.Option(metavar="N,N", help="Threads that each batch is split among."),
    ] = None,
    knob: options.Knobs = None,
    baseline: Annotated[
        str,
        typer.Option(
            metavar="IMPL",
            show_default=False,
            help="Give speedups against it at the same batch size, in place of the batching gain.",
        ),
    ] = "",
    seed: options.Seed = None,
    budget: Annotated[
        str, typer.Option(metavar="TIME", help="Time for the timed rounds; they shrink to fit.")
    ] = f"{DEFAULT_BUDGET_S:g}s",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run's folder. [default: results/runs/DATE-TIME]"),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish an interrupted run.")] = False,
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Check, time, and write CSV and a report. With no PATTERN, the quick suite."""
    request = Request(
        patterns=tuple(patterns or ()),
        operations=options.parse_list("--op", op),
        batches=options.parse_counts("--batch", batch),
        threads=options.parse_counts("--threads", threads),
        knobs=options.parse_knobs(knob),
        baseline=baseline.strip().lower().rpartition("/")[2],
        budget_s=options.parse_seconds("--budget", budget),
    )
    catalog = options.open_catalog(emulator, timeout)
    from pqbatch.report.formats import render
    from pqbatch.run import run

    result = run(request, catalog, out, seed, resume)
    print(render([result]), end="", flush=True)
    say(f"\nCSV:    {result.folder / SUMMARY_FILE}\nReport: {result.folder / REPORT_FILE}")
    return exit_status(result.environment.get("failed") or catalog.load_faults)


def report_command(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of runs.")],
    format_name: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="text, md, latex, html or csv.")
    ] = "text",
    unit: Annotated[
        str,
        typer.Option(
            metavar="U",
            show_default=False,
            help="ns, us, ms, s, ticks, cycles or instructions. [default: a fitting unit of time]",
        ),
    ] = "",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write to a new file, not standard output.")
    ] = None,
) -> None:
    """Tables and plots from stored runs."""
    from pqbatch.report.formats import render
    from pqbatch.results.reading import load_run

    paths.require_new(out)
    paths.deliver(render([load_run(folder) for folder in folders], format_name.lower(), unit), out)
