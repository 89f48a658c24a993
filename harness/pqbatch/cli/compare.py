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
    first: Annotated[Path, typer.Argument(metavar="DIR", help="Run A, the earlier one.")],
    second: Annotated[Path, typer.Argument(metavar="DIR", help="Run B.")],
    format_name: Annotated[str, option("FORMAT", "text, md or latex.", "--format")] = "text",
    fail_above: Annotated[
        str,
        option(
            "P%",
            "Exit with 3 if B is slower by more than that, and with 1 if it has failed or "
            "lost a case.",
        ),
    ] = "",
) -> int:
    """Set two stored runs side by side, unpaired. Across different CPUs, exit with 4."""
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
