"""pqbatch peers"""

from typing import Annotated

import typer

from pqbatch.base.progress import stage
from pqbatch.cli import options
from pqbatch.cli.status_lines import print_status, print_verdict
from pqbatch.errors import InputError, UnavailableError, exit_status
from pqbatch.wrap.peers import select_peers


def command(
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATTERN]...",
            help="Peers by name or glob, as in saber or 'ml-kem-768/pqclean-*'.",
        ),
    ] = None,
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Add other projects' code to compare with: PQClean's, through cargo, and OpenSSL's.

    Each version is pinned, and the code is checked before it is added. With no PATTERN, the usual
    ones are added; '*' names them all.
    """
    from pqbatch.wrap.peer_install import installer

    launch = options.launch(target, "", timeout)
    peers = select_peers(patterns or [], launch.architecture)
    width = max(len(str(peer)) for peer in peers)
    saved = []
    with installer(peers, launch) as install, stage("wrapping", len(peers)) as progress:
        for peer in peers:
            progress.begin(str(peer))
            try:
                wrapped = install(peer)
            except UnavailableError as reason:
                print_status("skipped", str(peer), width, str(reason))
                continue
            print_verdict(wrapped.implementation.configure(), wrapped.verdict, width)
            saved.append(None if wrapped.verdict.fault else wrapped.path)
    if not saved:
        raise InputError("no peer could be added")
    return exit_status(None in saved)
