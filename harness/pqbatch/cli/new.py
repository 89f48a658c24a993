"""pqbatch new"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base.progress import say
from pqbatch.cli.options import option
from pqbatch.errors import command_line
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.wrap.starter import write_starter


def command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", help="The name of what it computes, as `list` and `run` will call it."
        ),
    ],
    out: Annotated[Path | None, option("DIR", "The folder to make. [default: NAME]")] = None,
) -> None:
    """Write a small batched plug-in with its Makefile, to start your own from."""
    name = name.lower()
    folder = out or Path(name)
    write_starter(name, folder, Catalog.discover(Launch()))
    say(f"Wrote {folder}. To build and time it:")
    print(shlex.join(["make", "-C", str(folder), "install"]))
    print(command_line(["run", name]))
