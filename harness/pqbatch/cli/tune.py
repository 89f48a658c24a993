"""pqbatch tune"""

import math
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base.progress import say
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import ExitStatus, InputError, exit_status
from pqbatch.measure.request import Request
from pqbatch.report.table import Table, terminal


def command(
    patterns: options.Patterns = None,
    op: options.Operations = None,
    batch: options.Batches = None,
    threads: options.Threads = None,
    knob: options.Knobs = None,
    stored: Annotated[
        Path | None,
        option(
            "CSV",
            "Fit the models to the times in this CSV file or run. Nothing is measured or saved.",
            "--from",
        ),
    ] = None,
    seed: options.Seed = None,
    budget: options.Budget = None,
    out: options.RunFolder = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Finish the same command after an interruption.")
    ] = False,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Find the best number of threads or values of knobs, and save them for `run --tuned`.

    It times every combination of the values given with --threads and --knob. If neither has several
    values, it varies the number of threads.
    """
    request = options.request(patterns, op, batch, threads, knob, budget)
    if stored:
        if patterns or threads or knob or out or resume:
            raise InputError("--from takes only --op and --batch besides")
        _fit_stored(stored, request)
        return ExitStatus.FINE
    if not patterns:
        raise InputError("name what to tune, or give --from CSV")
    catalog = options.open_catalog("", "", timeout, request.patterns)
    from pqbatch.measure import tuning_table
    from pqbatch.report import advice
    from pqbatch.report.run_tables import untimed_table
    from pqbatch.results import stand_ins
    from pqbatch.tuning import findings
    from pqbatch.tuning.tune import tune

    result, sweeps = tune(request, catalog, out, seed, resume)
    tables = [
        table
        for sweep in sweeps
        for table in findings.sweep_tables(sweep, sorted(sweep.batch_ns), result.budget_s)
    ]
    tables.append(untimed_table(result))
    warnings = [*[stand_ins.NOTICE] * result.is_rehearsal, *advice.warnings(result)]
    print(terminal(f"Tuning on {catalog.machine.device}", tables, warnings), end="")
    failed = result.environment.get("failed") or catalog.load_faults
    if not sweeps and not failed:
        raise InputError("no two settings of a case could be timed, so nothing was saved")
    is_saved = any(math.isfinite(each.more_budget) for s in sweeps for each in s.advice.values())
    saved = tuning_table.table_path() if is_saved else "none was saved"
    say(f"\nRun:      {result.folder}\nSettings: {saved}")
    return exit_status(failed)


def _fit_stored(path: Path, request: Request) -> None:
    from pqbatch.tuning.findings import sweep_tables
    from pqbatch.tuning.sweeps import from_file

    tables: list[Table] = []
    unvaried = []
    for sweep in from_file(path):
        if sweep.operation in (request.operations or [sweep.operation]):
            compared = sorted(batch for batch, times in sweep.batch_ns.items() if len(times) > 1)
            # The models are of a batch that keeps every thread busy, hence the largest.
            batches = (
                [b for b in compared if b in request.batches] if request.batches else compared[-1:]
            )
            tables += sweep_tables(sweep, batches) if batches else []
            unvaried += [sweep.title] * (not batches)
    if not tables:
        raise InputError(
            f"{path} has no two settings for one operation and batch of those asked for"
        )
    notes = [f"no setting was varied for {', '.join(unvaried)}"] * bool(unvaried)
    print(terminal("Fits to stored times", tables, notes), end="")
