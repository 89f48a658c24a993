"""pqbatch report"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base import fileio
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import InputError


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Folders or archives of runs.")
    ],
    format_name: Annotated[
        str,
        option(
            "FORMAT",
            "text and html have everything; md and latex have a paper's table for each "
            "primitive; csv has a row for each case.",
            "--format",
        ),
    ] = "text",
    only: Annotated[
        list[str] | None,
        option("PATTERN", "Show only the primitives or implementations that match. Repeatable."),
    ] = None,
    op: Annotated[list[str] | None, option("A,B", "Show only these operations.")] = None,
    batch: Annotated[
        list[str] | None,
        option("N,N", "Show only these batch sizes, and in a paper's table each of them."),
    ] = None,
    baseline: Annotated[
        str,
        option(
            "IMPL|KNOB=VALUE",
            "Give speedups against that, as `run --baseline` does, from the stored pairs.",
        ),
    ] = "",
    name: Annotated[
        list[str] | None,
        option(
            "NAME=TEXT",
            "Show an implementation as that text; in a paper's table also a primitive, an "
            "operation or `machine`. Repeatable.",
        ),
    ] = None,
    unit: Annotated[
        str,
        option(
            "U",
            "ns, us, ms, s, ticks, cycles or instructions; kcycles, Mcycles and so on for "
            "thousands and millions. [default: one that fits the run]",
        ),
    ] = "",
    width: Annotated[
        str,
        option(
            "W",
            "Fit a paper's tables and the plots of --files to lncs, column, page, or a length "
            "such as 85mm.",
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
    """Show stored runs, or make a paper's tables and plots of them.

    If the first is a reproduction, its verdicts lead, unless cases are selected.
    """
    from pqbatch.papers.stored import Reproduction, has_run, is_reproduction
    from pqbatch.report.baselines import parse_baseline
    from pqbatch.report.files import require_empty, write_files
    from pqbatch.report.plots import parse_width
    from pqbatch.report.rendering import chapters_for_files, render
    from pqbatch.report.view import View, parse_names
    from pqbatch.results.reading import load_run

    format_name = format_name.strip().lower()
    view = View(
        patterns=options.parse_list("--only", only),
        operations=options.parse_list("--op", op),
        batches=options.parse_counts("--batch", batch),
        baseline=parse_baseline(baseline),
        names=parse_names(name or ()),
        width=parse_width(width) if width else 0,
    )
    if width and not files and format_name != "latex":
        raise InputError("--width is for print; add --format latex, or --files for the plots")
    if not (files and out and out.parent == files):  # a folder that is yet to be made
        fileio.require_new(out)
    require_empty(files)
    stored = [load_run(each) for each in folders if has_run(each) or not is_reproduction(each)]
    runs = view.applied(stored)
    has_verdicts = is_reproduction(folders[0]) and not view.is_selective
    leading = Reproduction.load(folders).chapters() if has_verdicts else []
    text = render(runs, format_name, unit, leading, quartiles, view)
    if files:
        with fileio.locked(files):
            require_empty(files)
            own = chapters_for_files(runs, unit, quartiles, view)
            write_files([*leading, *own], files, view.width)
    fileio.deliver(text, out)
