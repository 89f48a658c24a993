"""The outside baselines that the schemes name in peers.toml."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from pqbatch.base import paths
from pqbatch.base.datafile import ByName, Many, NotInFile, OpenModel
from pqbatch.plugins.catalog import match_names
from pqbatch.wrap.crates import Crate


class Peer(OpenModel):
    """In the file, one build stands for all the primitives of its family."""

    primitive: NotInFile[str] = ""
    implementation: str = Field(alias="name")
    by_default: NotInFile[bool] = True  # else only when a pattern names it
    architecture: str = ""  # empty for any
    flags: Many[str] = ()
    # Either a PQClean folder within a crate,
    crate: NotInFile[Crate | None] = None
    folder: str = ""
    # or an installed library, as pkg-config asks for it, and our plug-in source that calls it.
    library: str = ""
    adapter: str = ""

    def __str__(self) -> str:
        return f"{self.primitive}/{self.implementation}"


class _PeerFamily(OpenModel):
    crate: str = ""
    primitives: Many[str] = ()
    on_request: Many[str] = ()
    builds: Many[Peer] = ()


class _PeersFile(OpenModel):
    crates: ByName[Crate] = {}
    peers: Many[_PeerFamily] = ()


def all_peers() -> dict[str, Peer]:
    return {str(peer): peer for peer in _read_peers()}


def select_peers(patterns: Sequence[str], architecture: str) -> list[Peer]:
    peers = all_peers()
    fitting = {name for name, peer in peers.items() if peer.architecture in ("", architecture)}
    chosen = {name for name in fitting if peers[name].by_default and not patterns}
    for pattern in patterns:
        matches = match_names("peer", pattern, peers)
        # What is only for another architecture is kept, to be skipped with that reason.
        chosen.update(fitting.intersection(matches) or matches)
    return [peer for name, peer in peers.items() if name in chosen]


def _read_peers() -> Iterator[Peer]:
    file = _PeersFile.from_toml(paths.NATIVE / "peers.toml")
    crates = {name: crate.replace(name=name) for name, crate in file.crates.items()}
    for family in file.peers:
        for primitive in (*family.primitives, *family.on_request):
            for build in family.builds:
                yield build.replace(
                    primitive=primitive,
                    by_default=primitive in family.primitives,
                    crate=crates.get(family.crate),
                    folder=build.folder.format(primitive=primitive),
                )
