"""The outside code that `peers` can add: PQClean's folders, and the libraries with an adapter."""

import fnmatch
import functools
from collections.abc import Iterator, Sequence

from pydantic import Field

from pqbatch.base import paths
from pqbatch.base.datafile import ByName, Many, NotInFile, OpenModel
from pqbatch.errors import unknown_name
from pqbatch.plugins.catalog import as_glob
from pqbatch.plugins.primitives import read_primitives
from pqbatch.wrap.adapters import Adapter, all_adapters
from pqbatch.wrap.crates import Crate

PQCLEAN = "pqclean"


class Peer(OpenModel):
    """In the file, one build stands for all the primitives of its family."""

    primitive: NotInFile[str] = ""
    implementation: str = Field(alias="name")
    is_usual: NotInFile[bool] = True  # else only when a pattern names its primitive
    architecture: str = ""  # empty for any
    # Either a PQClean folder within a crate,
    crate: NotInFile[Crate | None] = None
    folder: str = ""
    flags: Many[str] = ()
    # or a library.
    adapter: NotInFile[Adapter | None] = None

    def __str__(self) -> str:
        return f"{self.primitive}/{self.implementation}"

    @property
    def project(self) -> str:
        return self.adapter.name if self.adapter else PQCLEAN

    @property
    def origin(self) -> str:
        if self.crate:
            return f"the crate {self.crate.folder_name}, with cargo"
        return f"the library {self.project}"


class _PeerFamily(OpenModel):
    crate: str = ""
    primitives: Many[str] = ()
    on_request: Many[str] = ()
    builds: Many[Peer] = ()


class _PeersFile(OpenModel):
    usual: Many[str] = ()
    crates: ByName[Crate] = {}
    peers: Many[_PeerFamily] = ()


@functools.cache
def _file() -> _PeersFile:
    return _PeersFile.from_toml(paths.NATIVE / "peers/peers.toml")


def usual_among(primitives: Sequence[str]) -> list[str]:
    return [name for name in primitives if name in _file().usual]


def all_peers() -> dict[str, Peer]:
    return {str(peer): peer for peer in [*_pqcleans(), *_libraries()]}


def select_peers(patterns: Sequence[str], architecture: str) -> list[Peer]:
    """A pattern may also be a project's name. With none, return the usual peers of them all."""
    peers = all_peers()
    fitting = {name for name, peer in peers.items() if peer.architecture in ("", architecture)}
    chosen = {name for name in fitting if peers[name].is_usual and not patterns}
    for pattern in patterns:
        matches = [n for n, p in peers.items() if p.project == pattern.lower() and p.is_usual]
        if not (matches := matches or fnmatch.filter(peers, as_glob(pattern))):
            alone = (word for peer in peers.values() for word in (peer.primitive, peer.project))
            raise unknown_name("peer", pattern, peers if "/" in pattern else alone)
        # What is only for another architecture is kept, to be skipped with that reason.
        chosen.update(fitting.intersection(matches) or matches)
    return [peer for name, peer in peers.items() if name in chosen]


def _pqcleans() -> Iterator[Peer]:
    crates = {name: crate.replace(name=name) for name, crate in _file().crates.items()}
    for family in _file().peers:
        for primitive in (*family.primitives, *family.on_request):
            for build in family.builds:
                yield build.replace(
                    primitive=primitive,
                    is_usual=primitive in family.primitives,
                    crate=crates[family.crate],
                    folder=build.folder.replace("{primitive}", primitive),
                )


def _libraries() -> Iterator[Peer]:
    files = sorted(paths.built_in_plugins().glob("*.toml"))
    known = [primitive.name for file in files for primitive in read_primitives(file)]
    for name, adapter in all_adapters().items():
        own = adapter.primitives_among(known)
        usual = usual_among(own) or own
        for primitive in own:
            yield Peer(name=name).replace(
                primitive=primitive, is_usual=primitive in usual, adapter=adapter
            )
