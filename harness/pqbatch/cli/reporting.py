"""pqbatch report"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch import paths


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
            help="ns, us, ms, s, ticks, cycles or instructions. [default: one that fits the run]",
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
