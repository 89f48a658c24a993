"""pqbatch wrap, pqbatch peers"""

import functools
import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.cli import options
from pqbatch.cli.checking import print_status, print_verdict
from pqbatch.errors import InputError, UnavailableError, exit_status
from pqbatch.progress import say, stage
from pqbatch.wrap.crates import fetch_crates
from pqbatch.wrap.install import wrap, wrap_library
from pqbatch.wrap.peers import select_peers

app = typer.Typer()


@app.command("wrap")
def wrap_command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Such as PQClean/crypto_kem/ml-kem-768/avx2.")
    ],
    name: Annotated[
        str,
        typer.Option(
            metavar="PRIMITIVE/IMPL",
            show_default=False,
            help="[default: our name for the scheme, and pqclean-FOLDER]",
        ),
    ] = "",
    cflags: Annotated[
        str,
        typer.Option(
            metavar="FLAGS",
            show_default=False,
            help="Added after -O3 and the flags of its declared instruction set.",
        ),
    ] = "",
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Build an unmodified PQClean implementation as a plug-in, and check it.

    The code runs with your rights. The plug-in goes to the folder PQBATCH_PLUGINS.
    """
    try:
        flags = shlex.split(cflags)
    except ValueError as error:
        raise InputError(f"cannot read --cflags {cflags!r}: {error}") from None
    wrapped = wrap(folder, options.launch(target, "", timeout), name.lower(), flags)
    print_verdict(wrapped.implementation.configure(), wrapped.verdict)
    unchecked = ", unchecked: it is checked wherever it can run" * (wrapped.verdict.status != "ok")
    say(f"Saved as {wrapped.path}{unchecked}" if wrapped.path else "No plug-in was added.")
    return exit_status(wrapped.path is None)


@app.command("peers")
def peers_command(
    patterns: options.Patterns = None,
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Wrap the outside baselines: pinned crates through cargo, and installed libraries.

    With no PATTERN, the usual ones; '*' names all.
    """
    launch = options.launch(target, "", timeout)
    peers = select_peers(patterns or [], launch.architecture)
    width = max(len(str(peer)) for peer in peers)
    saved = []
    with tempfile.TemporaryDirectory(prefix="pqbatch-peers-") as scratch:
        crates = {peer.crate for peer in peers if peer.crate}
        unpacked = functools.cache(lambda: fetch_crates(crates, Path(scratch)))
        with stage("wrapping", len(peers)) as progress:
            for peer in peers:
                progress.begin(str(peer))
                try:
                    if peer.crate:
                        folder = unpacked() / peer.crate.folder_name / peer.folder
                        wrapped = wrap(folder, launch, str(peer), peer.flags)
                    else:
                        wrapped = wrap_library(peer, launch)
                except UnavailableError as reason:
                    print_status("skipped", str(peer), width, str(reason))
                    continue
                print_verdict(wrapped.implementation.configure(), wrapped.verdict, width)
                saved.append(wrapped.path)
    if not saved:
        raise InputError("no peer could be added")
    return exit_status(None in saved)
