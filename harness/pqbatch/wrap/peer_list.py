"""What each project of peers would take to add on this machine."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from pqbatch.errors import UnavailableError, command_line
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.primitives import Primitive
from pqbatch.plugins.runner import Launch
from pqbatch.report.table import Table
from pqbatch.wrap import naming
from pqbatch.wrap.adapters import Adapter
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.libraries.building import (
    crate_needed,
    installed_copy,
    locked_versions,
    require_tools,
    rough_time,
)
from pqbatch.wrap.peers import Peer


def is_ready(peer: Peer, launch: Launch) -> bool:
    """Say whether it can be added without building a whole library."""
    with suppress(UnavailableError):
        if peer.adapter:
            installed_copy(peer.adapter.library, Compiler())
        return not (peer.adapter and launch.target)
    return False


def peer_table(peers: Sequence[Peer], launch: Launch) -> Table:
    projects: dict[str, list[Peer]] = {}
    for peer in peers:
        projects.setdefault(peer.project, []).append(peer)
    added = naming.wrapped_plugins(launch.target)
    described = {each.name: each for each in Catalog.schemes_only(launch).primitives()}
    rows, notes = [], []
    for project, own in projects.items():
        crates = dict.fromkeys(f"{p.crate.name} {p.crate.version}" for p in own if p.crate)
        source, time = ", ".join(crates), "5 s for each"
        try:
            if adapter := own[0].adapter:
                source, time = _source(adapter)
                require_tools(adapter, crate_needed(adapter, Compiler()))
        except UnavailableError as reason:
            time = "cannot"
            notes.append(f"{project} would be skipped: {reason}.")
        count = sum(str(peer) in added for peer in own)
        rows.append([project, _families(own, described), source, time, f"{count} of {len(own)}"])
    notes.append(
        f"Times are for two cores. `{command_line(['peers', 'ml-kem-768'])}` adds them all for one "
        f"primitive, and `{command_line(['peers', 'aws-lc'])}` adds one library's usual primitives."
    )
    headings = ["peer", "schemes", "from", "to build", "added"]
    return Table("Peers", headings, "llllr", rows, notes, prose_widths={"schemes": 24, "from": 36})


def _families(peers: Sequence[Peer], described: Mapping[str, Primitive]) -> str:
    families: dict[str, dict[str, None]] = {}
    for peer in peers:
        family = (
            described[peer.primitive].family_name if peer.primitive in described else peer.primitive
        )
        families.setdefault(family, {})[peer.primitive] = None
    return ", ".join(
        family if len(own) > 1 else next(iter(own)) for family, own in families.items()
    )


def _source(adapter: Adapter) -> tuple[str, str]:
    """Return where it would come from, and how long that would take."""
    time = rough_time(adapter.seconds) * bool(adapter.seconds)
    if adapter.language == "Rust":
        pinned = locked_versions(adapter, direct_only=True)
        return ", ".join(map(" ".join, pinned.items())), time
    if adapter.language == "Go" or not adapter.library:
        return "the installed Go" if adapter.language == "Go" else str(adapter.folder), time
    if crate := crate_needed(adapter, Compiler()):
        return f"{crate.name} {crate.version}", rough_time(crate.seconds)
    return f"the installed {installed_copy(adapter.library, Compiler()).file.name}", "ready"
