"""pqbatch compare, pqbatch merge"""

import re
from pathlib import Path
from typing import Annotated

import typer

from pqbatch import table
from pqbatch.cli import options
from pqbatch.errors import InputError, exit_status
from pqbatch.progress import say
from pqbatch.results.columns import REPORT_FILE, SUMMARY_FILE

app = typer.Typer()


@app.command("compare")
def compare_command(
    first: Annotated[Path, typer.Argument(metavar="DIR", help="Run A, the earlier one.")],
    second: Annotated[Path, typer.Argument(metavar="DIR", help="Run B.")],
    format_name: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="text, md or latex.")
    ] = "text",
    fail_above: Annotated[
        str,
        typer.Option(
            metavar="P%",
            show_default=False,
            help="Exit with 3 if B is slower by more than that, and with 1 if it has failed or "
            "lost a case.",
        ),
    ] = "",
) -> int:
    """Set two stored runs side by side, unpaired. Across different CPUs, exit with 4."""
    show = table.DOCUMENTS[options.parse_choice("format", format_name, table.DOCUMENTS)]
    percent = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*%", fail_above.strip())
    if fail_above and not percent:
        raise InputError(f"--fail-above takes a percentage, like 10%, not {fail_above!r}")
    from pqbatch.fleet.comparing import compare
    from pqbatch.results.reading import load_run

    runs = load_run(first), load_run(second)
    found = compare(*runs, float(percent[1]) / 100) if percent else compare(*runs)
    print(show(found.heading, found.tables, found.warnings), end="")
    return found.status(gated=bool(percent))


@app.command("merge")
def merge_command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Folders or archives of runs.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The merged run's folder.")],
) -> int:
    """Join shards or other runs into one. Each row keeps its machine."""
    from pqbatch.fleet.merging import merge
    from pqbatch.report.tables import machine_counts
    from pqbatch.results import stand_ins
    from pqbatch.results.environment import missing_shards

    merged = merge(folders, out)
    print(f"Merged {len(folders)} runs into {out}", *machine_counts(merged), sep="\n  ", flush=True)
    if merged.is_rehearsal:
        say(f"warning: {stand_ins.NOTICE}")
    for lacking in missing_shards(merged.environment):
        say(f"warning: this is only part of a sweep: it lacks shard {lacking}")
    say(f"\nCSV:    {out / SUMMARY_FILE}\nReport: {out / REPORT_FILE}")
    return exit_status(merged.environment["failed"])
