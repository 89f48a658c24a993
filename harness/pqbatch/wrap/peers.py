"""The outside baselines that the schemes name in peers.toml."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pqbatch.base import paths
from pqbatch.base.datafile import Table
from pqbatch.plugins.catalog import match_names
from pqbatch.wrap.crates import Crate

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Peer:
    primitive: str
    implementation: str
    by_default: bool  # else only when a pattern names it
    architecture: str  # empty for any
    flags: tuple[str, ...]
    # Either a PQClean folder within a crate,
    crate: Crate | None
    folder: str
    # or an installed library, as pkg-config asks for it, and our plug-in source that calls it.
    library: str
    adapter: str

    def __str__(self) -> str:
        return f"{self.primitive}/{self.implementation}"


def select_peers(patterns: Sequence[str], architecture: str) -> list[Peer]:
    peers = {str(peer): peer for peer in _read_peers()}
    fitting = {name for name, peer in peers.items() if peer.architecture in ("", architecture)}
    chosen = {name for name in fitting if peers[name].by_default and not patterns}
    for pattern in patterns:
        matches = match_names("peer", pattern, peers)
        # What is only for another architecture is kept, to be skipped with that reason.
        chosen.update(fitting.intersection(matches) or matches)
    return [peer for name, peer in peers.items() if name in chosen]


def _read_peers() -> Iterator[Peer]:
    top = Table.load(paths.NATIVE / "peers.toml", _FORMAT_VERSION)
    pins = top.table("crates")
    crates = {
        name: Crate(name, pins.table(name).get("version", str), pins.table(name).get("sha256", str))
        for name in pins.names()
    }
    for family in top.tables("peers"):
        usual = family.get_list("primitives", str)
        for primitive in (*usual, *family.get_list("on_request", str)):
            for each in family.tables("builds"):
                yield Peer(
                    primitive=primitive,
                    implementation=each.get("name", str),
                    by_default=primitive in usual,
                    architecture=each.get("architecture", str, ""),
                    flags=each.get_list("flags", str),
                    crate=crates.get(family.get("crate", str, "")),
                    folder=each.get("folder", str, "").format(primitive=primitive),
                    library=each.get("library", str, ""),
                    adapter=each.get("adapter", str, ""),
                )
