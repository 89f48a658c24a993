"""Gets and wraps outside baselines, for `peers` and for `reproduce`."""

import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import InputError, UnavailableError
from pqbatch.plugins.runner import Launch
from pqbatch.wrap.crates import fetch_crates
from pqbatch.wrap.install import Wrapped, wrap, wrap_library
from pqbatch.wrap.peers import Peer


@contextmanager
def installer(peers: Sequence[Peer], launch: Launch) -> Iterator[Callable[[Peer], Wrapped]]:
    """Yield a function that adds one of these peers. Their crates are asked for at most once."""
    with tempfile.TemporaryDirectory(prefix="pqbatch-peers-") as scratch:

        @functools.cache
        def unpacked() -> Path | Exception:
            try:
                paths.require_writable(paths.user_plugins() / launch.target)
                return fetch_crates({peer.crate for peer in peers if peer.crate}, Path(scratch))
            except (InputError, UnavailableError) as error:
                return error

        def install(peer: Peer) -> Wrapped:
            if not peer.crate:
                return wrap_library(peer, launch)
            if isinstance(crates := unpacked(), Exception):
                raise crates
            return wrap(
                crates / peer.crate.folder_name / peer.folder, launch, str(peer), peer.flags
            )

        yield install
