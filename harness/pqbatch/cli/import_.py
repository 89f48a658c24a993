"""pqbatch import"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base.progress import say
from pqbatch.cli.options import option
from pqbatch.cli.status_lines import say_files


def command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file that the other tool wrote.")
    ],
    out: Annotated[Path, option("DIR", "The new run's folder.")],
    format_name: Annotated[
        str,
        option(
            "FORMAT",
            "The file's format: gbench, supercop, pqm4, liboqs or liboqs-history. [default: "
            "recognised from its content]",
            "--from",
        ),
    ] = "",
    machine: Annotated[
        str, option("NAME", "The machine that the results are from. [default: as the file says]")
    ] = "",
    only: Annotated[
        list[str] | None,
        option(
            "PATTERN", "Import only the implementations that match, as in 'saber*'. Repeatable."
        ),
    ] = None,
) -> None:
    """Store results of Google Benchmark, SUPERCOP, pqm4 or liboqs as a run, for `report`.

    pqbatch has not checked the code behind them, and marks every row as unchecked.
    """
    from pqbatch.formats.importing.store import import_file
    from pqbatch.report.advice import warnings
    from pqbatch.report.run_tables import machine_counts

    run = import_file(file, out, format_name.strip().lower(), machine, only or ())
    print(f"Imported {file} into {out}", *machine_counts(run), sep="\n  ", flush=True)
    for warning in warnings(run):
        say(f"warning: {warning}")
    say_files(out)
