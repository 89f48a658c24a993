"""pqbatch report"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base import fileio
from pqbatch.cli import options
from pqbatch.cli.options import option


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Folders or archives of runs.")
    ],
    format_name: Annotated[
        str, option("FORMAT", "text, md, latex, html or csv.", "--format")
    ] = "text",
    unit: Annotated[
        str,
        option(
            "U", "ns, us, ms, s, ticks, cycles or instructions. [default: one that fits the run]"
        ),
    ] = "",
    out: options.OutFile = None,
    files: options.FilesFolder = None,
    quartiles: Annotated[
        bool,
        typer.Option(
            "--quartiles", help="Add SUPERCOP's stabilized quartiles of each case's slices."
        ),
    ] = False,
) -> None:
    """Tables and plots from stored runs. If the first is a reproduction, its verdicts lead."""
    from pqbatch.papers.stored import Reproduction, has_run, is_reproduction
    from pqbatch.report.files import require_empty, write_files
    from pqbatch.report.rendering import chapters, render
    from pqbatch.results.reading import load_run

    if not (files and out and out.parent == files):  # a folder that is yet to be made
        fileio.require_new(out)
    require_empty(files)
    runs = [load_run(each) for each in folders if has_run(each) or not is_reproduction(each)]
    leading = Reproduction.load(folders).chapters() if is_reproduction(folders[0]) else []
    text = render(runs, format_name.lower(), unit, leading, quartiles)
    if files:
        with fileio.locked(files):
            require_empty(files)
            write_files([*leading, *chapters(runs, unit, quartiles)], files)
    fileio.deliver(text, out)
