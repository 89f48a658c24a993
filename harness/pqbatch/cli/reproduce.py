"""pqbatch reproduce"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base import paths
from pqbatch.base.progress import say
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import command_line, exit_status
from pqbatch.results.columns import REPORT_FILE

_BUDGET, _QUICK_BUDGET = "420s", "40s"
_BUILT_IN = sorted(file.stem for file in paths.NATIVE.glob("papers/*.toml"))


def command(
    papers: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PAPER]...",
            help=f"Built-in papers ({', '.join(_BUILT_IN)}) or paper files.",
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Take fewer rounds, and leave out the slow tables.")
    ] = False,
    others: Annotated[
        list[Path] | None,
        option(
            "RUN", "A run's folder or archive, which fills in what this machine lacks.", "--with"
        ),
    ] = None,
    seed: options.Seed = None,
    budget: Annotated[
        str,
        option(
            "TIME",
            f"Time for the timed rounds. [default: {_BUDGET}, or {_QUICK_BUDGET} with "
            "--quick, and what a GPU needs]",
        ),
    ] = "",
    out: options.RunFolder = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Finish the same command after an interruption.")
    ] = False,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Repeat a paper's experiments, and say which of its claims hold on this machine.

    With no PAPER, all the built-in ones are tried. If a paper compares with code that `peers` can
    add, that is added first, which needs cargo and the network.
    """
    budget_s = options.parse_seconds("--budget", budget or (_QUICK_BUDGET if quick else _BUDGET))
    from pqbatch.papers.chapters import brief_tables
    from pqbatch.papers.reading import find_papers
    from pqbatch.papers.reproduce import Order, reproduce
    from pqbatch.report.files import PLOTS, TABLES
    from pqbatch.report.rehearsals import marked_if
    from pqbatch.report.table import terminal

    order = Order(
        find_papers(papers or []), papers or [], quick, budget_s, others or [], not budget
    )
    catalog = options.open_catalog("", "", timeout)
    result, archive = reproduce(order, catalog, out, seed, resume)
    # The sentences go last, since the end stays in view.
    for table in brief_tables(result.judged):
        print(marked_if(result.is_rehearsal, table), end="\n\n")
    answer = result.chapters()[0]
    print(terminal(answer.title, [], answer.warnings, answer.lead), end="", flush=True)
    folder = result.folder
    say(
        f"\nEvery table and plot: {folder / REPORT_FILE}, or `{command_line(['report', folder])}`\n"
        f"As files: {folder / TABLES}, {folder / PLOTS}. "
        "For a paper's width, give `report` --files and --width."
    )
    if archive:
        say(
            f"Archive: {archive}\nTo contribute this machine, commit that file under "
            "results/reference/, or send it to someone who will.\nOn another machine, "
            f"`{command_line(['reproduce', '--with', archive.name])}` fills in its verdicts."
        )
    elif result.is_rehearsal:
        say("\nA rehearsal yields no archive to contribute.")
    own = (run for run in result.runs if folder in (run.folder, run.folder.parent))
    return exit_status(catalog.load_faults or any(run.environment.get("failed") for run in own))
