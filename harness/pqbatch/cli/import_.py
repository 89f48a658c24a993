"""pqbatch import"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base.progress import say
from pqbatch.cli.options import option
from pqbatch.cli.status_lines import say_files


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What the other tool wrote.")],
    out: Annotated[Path, option("DIR", "The new run's folder.")],
    format_name: Annotated[
        str,
        option(
            "FORMAT",
            "gbench, supercop, pqm4, liboqs or liboqs-history. [default: as its content says]",
            "--from",
        ),
    ] = "",
    machine: Annotated[str, option("NAME", "What it ran on. [default: as the file says]")] = "",
    only: Annotated[
        list[str] | None, option("PATTERN", "Only that primitive/implementation; repeatable.")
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
    say_files(out)
