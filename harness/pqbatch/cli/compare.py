"""pqbatch compare"""

import re
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import InputError
from pqbatch.report import table


def command(
    first: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of run A, the earlier one.")
    ],
    second: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of run B.")],
    format_name: Annotated[str, option("FORMAT", "text, md or latex.", "--format")] = "text",
    fail_above: Annotated[
        str,
        option(
            "P%",
            "Exit with status 3 if B is slower than A by more than this, as in 10%, and with 1 "
            "if something that A timed has failed or is missing in B.",
        ),
    ] = "",
) -> int:
    """Set two stored runs side by side.

    They were not timed together, so a change in the machine's load looks like a change in the code;
    `regress` avoids that. Runs from different processors are not comparable, and give status 4.
    """
    show = table.DOCUMENTS[options.parse_choice("format", format_name, table.DOCUMENTS)]
    percent = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*%", fail_above.strip())
    if fail_above and not percent:
        raise InputError(f"--fail-above takes a percentage, like 10%, not {fail_above!r}")
    from pqbatch.fleet.side_by_side import compare
    from pqbatch.results.reading import load_run

    runs = load_run(first), load_run(second)
    found = compare(*runs, float(percent[1]) / 100) if percent else compare(*runs)
    print(show(found.heading, found.tables, found.warnings), end="")
    return found.status(gated=bool(percent))
