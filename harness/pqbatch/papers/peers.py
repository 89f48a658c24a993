"""Adds the outside baselines that a paper needs, and says why it could not add the rest."""

from collections.abc import Sequence

from pqbatch.base.progress import say
from pqbatch.base.text import one_line
from pqbatch.errors import FaultError, InputError, UnavailableError, command_line
from pqbatch.plugins.catalog import Catalog
from pqbatch.wrap.peers import Peer


def add_peers(peers: Sequence[Peer], catalog: Catalog) -> dict[str, str]:
    """Add them to the user's plug-ins and to the catalog. Return why each failed that did."""
    from pqbatch.wrap.peer_install import installer

    failures = {}
    with installer(peers, catalog.launch) as install:
        for peer in peers:
            say(f"A paper compares with {peer}. Getting it from {peer.origin}.")
            try:
                wrapped = install(peer)
                if fault := wrapped.verdict.fault:
                    raise fault
                if not wrapped.path:
                    raise UnavailableError(wrapped.verdict.detail)
                catalog.add_plugin(wrapped.path)
            except (FaultError, InputError, UnavailableError) as error:
                failures[str(peer)] = one_line(str(error))
                say(f"warning: {peer} could not be added: {error}\n  The rest goes on without it.")
            else:
                say(f"Added {peer}; `{command_line(['unwrap', peer])}` removes it.")
    return failures
