"""pqbatch import"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base.progress import say
from pqbatch.results.columns import REPORT_FILE, SUMMARY_FILE


def import_command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What the other tool wrote.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new run's folder.")],
    format_name: Annotated[
        str,
        typer.Option(
            "--from",
            metavar="FORMAT",
            show_default=False,
            help="gbench, supercop, pqm4, liboqs or liboqs-history. [default: as its content says]",
        ),
    ] = "",
    machine: Annotated[
        str,
        typer.Option(
            metavar="NAME", show_default=False, help="What it ran on. [default: as the file says]"
        ),
    ] = "",
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Only that primitive/implementation; repeatable."),
    ] = None,
) -> None:
    """Make a run of the results of Google Benchmark, SUPERCOP, pqm4 or liboqs, unchecked."""
    from pqbatch.formats.importing.store import import_file
    from pqbatch.report.advice import warnings
    from pqbatch.report.run_tables import machine_counts

    run = import_file(file, out, format_name.strip().lower(), machine, only or ())
    print(f"Imported {file} into {out}", *machine_counts(run), sep="\n  ", flush=True)
    for warning in warnings(run):
        say(f"warning: {warning}")
    say(f"\nCSV:    {out / SUMMARY_FILE}\nReport: {out / REPORT_FILE}")
