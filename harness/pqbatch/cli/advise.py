"""pqbatch advise"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base import fileio
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import InputError

_FORMATS = ("text", "md", "latex", "html")
_RATES_PER_S = (0.001, 1e9)


def command(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR",
            help="The folder of a run. One made with `run --per-call` shows its slow calls best.",
        ),
    ],
    latency: Annotated[
        str,
        option("TIME", "The time within which 99 requests in 100 must be answered, as in 500us."),
    ],
    rate: Annotated[float, option("N", "The mean number of requests that arrive in a second.")],
    cores: Annotated[int, option("N", "The number of cores that serve the requests.", min=1)] = 1,
    only: Annotated[
        list[str] | None,
        option("PATTERN", "Consider only the implementations that match. Repeatable."),
    ] = None,
    op: options.Operations = None,
    format_name: Annotated[str, option("FORMAT", "text, md, latex or html.", "--format")] = "text",
    out: options.OutFile = None,
    files: options.FilesFolder = None,
) -> None:
    """Say what batch size a server should use, and how long it may wait to fill a batch.

    It simulates the server with the times of a stored run, and measures nothing.
    """
    from pqbatch.report.files import require_empty, write_files
    from pqbatch.report.rehearsals import marked_chapter
    from pqbatch.report.rendering import render
    from pqbatch.results.reading import by_machine, load_run
    from pqbatch.serving.answer import advice_chapter
    from pqbatch.serving.policies import MOST_CORES, Demand
    from pqbatch.serving.served import served_operations

    if not latency.strip()[-1:].isalpha():
        raise InputError(f"--latency needs a unit, as in 500us or 2ms, not {latency!r}")
    if not _RATES_PER_S[0] <= rate <= _RATES_PER_S[1] or cores > MOST_CORES:
        raise InputError(
            f"--rate takes 0.001 to 1e9 requests a second, and --cores up to {MOST_CORES}"
        )
    format_name = options.parse_choice("format", format_name, _FORMATS)
    demand = Demand(1e9 * options.parse_seconds("--latency", latency), rate, cores)
    fileio.require_new(out)
    require_empty(files)
    stored = load_run(folder)
    chapters = [
        advice_chapter(
            run, served_operations(run, only or [], options.parse_list("--op", op)), demand
        )
        for run in by_machine([stored])
    ]
    if stored.is_rehearsal:
        chapters = list(map(marked_chapter, chapters))
    if files:
        write_files(chapters, files)
    fileio.deliver(render([], format_name, leading=chapters), out)
