"""pqbatch peers"""

import functools
import tempfile
from pathlib import Path

from pqbatch.base.progress import stage
from pqbatch.cli import options
from pqbatch.cli.status_lines import print_status, print_verdict
from pqbatch.errors import InputError, UnavailableError, exit_status
from pqbatch.wrap.crates import fetch_crates
from pqbatch.wrap.peers import select_peers


def command(
    patterns: options.Patterns = None,
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Wrap the outside baselines: pinned crates through cargo, and installed libraries.

    With no PATTERN, the usual ones; '*' names all.
    """
    from pqbatch.wrap.install import wrap, wrap_library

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
                saved.append(None if wrapped.verdict.fault else wrapped.path)
    if not saved:
        raise InputError("no peer could be added")
    return exit_status(None in saved)
