"""pqbatch unwrap"""

from typing import Annotated

import typer

from pqbatch.cli import options
from pqbatch.toolchain.companions import companions
from pqbatch.wrap import naming


def command(
    patterns: Annotated[
        list[str],
        typer.Argument(
            metavar="PATTERN...",
            help="The implementations to remove, as in saber/mine or '*/pqclean-*'.",
        ),
    ],
    target: options.Target = "",
) -> None:
    """Remove plug-ins that wrap or peers added. Their sources and stored runs are left alone."""
    launch = options.launch(target, "", options.DEFAULT_TIMEOUT)
    for name, file in naming.select_wrapped(patterns, launch.target).items():
        for each in [file, *companions(file)]:
            each.unlink()
        naming.remove_unused_data(name.partition("/")[0])
        print(f"removed {name}")
