"""Gets and wraps outside baselines, for `peers` and for `reproduce`."""

import fnmatch
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pqbatch.base import paths
from pqbatch.errors import InputError, UnavailableError
from pqbatch.plugins.runner import Launch
from pqbatch.wrap.adapters import Adapter
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.crates import fetch_crates
from pqbatch.wrap.folders import wrap
from pqbatch.wrap.install import Wrapped
from pqbatch.wrap.libraries.building import crate_needed
from pqbatch.wrap.libraries.plugins import open_library
from pqbatch.wrap.peers import Peer

_Made = TypeVar("_Made")


@contextmanager
def installer(peers: Sequence[Peer], launch: Launch) -> Iterator[Callable[[Peer], Wrapped]]:
    """Yield a function that adds one of these peers. Each project is got or built at most once."""
    outcomes: dict[str, Any] = {}

    def once(project: str, make: Callable[[], _Made]) -> _Made:
        if project not in outcomes:
            try:
                paths.require_writable(paths.user_plugins() / launch.target)
                outcomes[project] = make()
            except (InputError, UnavailableError) as error:
                outcomes[project] = error
        if isinstance(outcomes[project], Exception):
            raise outcomes[project]
        made: _Made = outcomes[project]
        return made

    with ExitStack() as stack:

        def unpack() -> Path:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="pqbatch-peers-"))
            return fetch_crates({peer.crate for peer in peers if peer.crate}, Path(scratch))

        def install(peer: Peer) -> Wrapped:
            if adapter := peer.adapter:
                _require_primitive(adapter, peer.primitive)
                opened = open_library(adapter, launch, Compiler())
                library = once(peer.project, lambda: stack.enter_context(opened))
                return library.add(peer.primitive, peer.implementation)
            assert peer.crate
            folder = once(peer.project, unpack) / peer.crate.folder_name / peer.folder
            return wrap(folder, launch, str(peer), peer.flags)

        yield install


def _require_primitive(adapter: Adapter, primitive: str) -> None:
    """So that nothing is built in vain."""
    crate = crate_needed(adapter, Compiler())
    if crate and any(fnmatch.fnmatchcase(primitive, glob) for glob in crate.lacks):
        raise UnavailableError(
            f"the crate {crate.crate.folder_name} does not have sound code for it; "
            f"install a later {adapter.name}"
        )
