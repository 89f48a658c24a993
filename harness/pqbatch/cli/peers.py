"""pqbatch peers"""

from collections.abc import Sequence
from typing import Annotated

import typer

from pqbatch.base.progress import say, stage
from pqbatch.cli import options
from pqbatch.cli.status_lines import print_status, print_verdict
from pqbatch.errors import ExitStatus, InputError, UnavailableError, command_line, exit_status
from pqbatch.plugins.runner import Launch
from pqbatch.toolchain.companions import own_mark_path
from pqbatch.wrap import naming
from pqbatch.wrap.peers import Peer, select_peers


def command(
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATTERN]...",
            help="Primitives, libraries or globs, as in ml-kem-768, aws-lc or 'ml-dsa-*/openssl'.",
        ),
    ] = None,
    show: Annotated[
        bool,
        typer.Option("--list", help="Show the libraries, their sources and their build times."),
    ] = False,
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Add other projects' code to compare with: OpenSSL, AWS-LC, liboqs, Rust crates, Go, PQClean.

    Each is pinned or is the system's, and is checked before it is added. With no PATTERN, it adds
    what is quick to add: PQClean's usual schemes, and the libraries that are installed.
    """
    from pqbatch.wrap.peer_list import is_ready, peer_table

    launch = options.launch(target, "", timeout)
    peers = select_peers(patterns or ["*"] * show, launch.architecture)
    if show:
        print(peer_table(peers, launch))
        return ExitStatus.FINE
    if patterns:
        return _add(peers, launch)
    ready = [peer for peer in peers if is_ready(peer, launch)]
    status = _add(ready, launch)
    if others := dict.fromkeys(peer.project for peer in peers if peer not in ready):
        say(
            f"Left out, since they must be built: {', '.join(others)}. "
            f"`{command_line(['peers', 'ml-kem-768'])}` adds them all for one primitive."
        )
    return status


def _is_taken_by_user(peer: Peer, launch: Launch) -> bool:
    plugin = naming.plugin_path(str(peer), launch.target)
    return plugin.exists() and own_mark_path(plugin).exists()


def _add(peers: Sequence[Peer], launch: Launch) -> ExitStatus:
    from pqbatch.wrap.peer_install import installer

    width = max(len(str(peer)) for peer in peers)
    added, wrong = [], False
    errors: dict[str, InputError] = {}
    with installer(peers, launch) as install, stage("adding", len(peers)) as progress:
        for peer in peers:
            progress.begin(str(peer))
            if _is_taken_by_user(peer, launch):
                removal = command_line(["unwrap", peer, *launch.options()])
                remark = f"your own build has this name; `{removal}` makes room for the peer"
                print_status("kept", str(peer), width, remark)
                added.append(peer.primitive)
                continue
            try:
                wrapped = install(peer)
            except (UnavailableError, InputError) as reason:
                print_status("skipped", str(peer), width, str(reason))
                errors |= {peer.project: reason} if isinstance(reason, InputError) else {}
                continue
            print_verdict(wrapped.implementation.configure(), wrapped.verdict, width)
            wrong |= bool(wrapped.verdict.fault) or not wrapped.path
            added.append(peer.primitive)
    if errors and not wrong:
        raise InputError(f"could not add {', '.join(errors)}: {next(iter(errors.values()))}")
    if not added:
        raise InputError("no peer could be added")
    if len(set(added)) == 1 and not (wrong or launch.target):
        say(f"To compare them: {command_line(['run', added[0]])}")
    return exit_status(wrong)
