"""pqbatch wrap, pqbatch peers"""

import fnmatch
import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.catalog import as_glob
from pqbatch.cli import options
from pqbatch.cli.checking import print_verdict
from pqbatch.errors import InputError, UnavailableError, exit_status, unknown_name
from pqbatch.progress import say, stage
from pqbatch.wrap.install import wrap
from pqbatch.wrap.peers import Peer, fetch_crates, pinned_peers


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
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Build an unmodified PQClean implementation as a plug-in, and check it.

    The code runs with your rights. The plug-in goes to the folder PQBATCH_PLUGINS.
    """
    try:
        flags = shlex.split(cflags)
    except ValueError as error:
        raise InputError(f"cannot read --cflags {cflags!r}: {error}") from None
    wrapped = wrap(folder, options.launch("", timeout), name.lower(), flags)
    print_verdict(wrapped.implementation.configure(), wrapped.verdict)
    say("No plug-in was added." if wrapped.verdict.fault else f"Saved as {wrapped.path}")
    return exit_status(wrapped.verdict.fault)


def peers_command(
    patterns: options.Patterns = None, timeout: options.Timeout = options.DEFAULT_TIMEOUT
) -> int:
    """Get the pinned outside baselines with cargo, and wrap them."""
    launch = options.launch("", timeout)
    peers = _select_peers(patterns or ["*"])
    width = max(len(str(peer)) for peer in peers)
    faults = []
    with tempfile.TemporaryDirectory(prefix="pqbatch-peers-") as scratch:
        crates = {peer.crate for peer in peers}
        say(f"getting {', '.join(sorted(crate.folder_name for crate in crates))}")
        unpacked = fetch_crates(crates, Path(scratch))
        with stage("wrapping", len(peers)) as progress:
            for peer in peers:
                progress.begin(str(peer))
                folder = unpacked / peer.crate.folder_name / peer.folder
                try:
                    wrapped = wrap(folder, launch, str(peer), peer.flags)
                except UnavailableError:
                    print(f"{'skipped':8}{peer!s:{width}}  it is for another architecture")
                    continue
                print_verdict(wrapped.implementation.configure(), wrapped.verdict, width)
                faults.append(wrapped.verdict.fault)
    return exit_status(any(faults))


def _select_peers(patterns: list[str]) -> list[Peer]:
    peers = {str(peer): peer for peer in pinned_peers()}
    chosen: list[str] = []
    for pattern in patterns:
        chosen += (matches := fnmatch.filter(peers, as_glob(pattern)))
        if not matches:
            known = peers if "/" in pattern else [peer.primitive for peer in peers.values()]
            raise unknown_name("peer", pattern, known)
    return [peer for name, peer in peers.items() if name in chosen]
