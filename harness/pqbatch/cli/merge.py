"""pqbatch merge"""

from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base.progress import say
from pqbatch.cli.options import option
from pqbatch.cli.status_lines import say_files
from pqbatch.errors import exit_status


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Folders or archives of runs.")
    ],
    out: Annotated[Path, option("DIR", "The merged run's folder.")],
) -> int:
    """Join runs, such as the parts that `run --shard` made, into one. Rows keep their machine."""
    from pqbatch.fleet.merging import merge
    from pqbatch.report.run_tables import machine_counts
    from pqbatch.results import stand_ins
    from pqbatch.results.environment import missing_shards

    merged = merge(folders, out)
    runs = f"{len(folders)} run{'s' * (len(folders) > 1)}"
    print(f"Merged {runs} into {out}", *machine_counts(merged), sep="\n  ", flush=True)
    if merged.is_rehearsal:
        say(f"warning: {stand_ins.NOTICE}")
    for lacking in missing_shards(merged.environment):
        say(f"warning: this is only part of a sweep: it lacks shard {lacking}")
    say_files(out)
    return exit_status(merged.environment["failed"])
