"""adapter.toml: which primitives an adapter has, and how its library is found or built."""

import fnmatch
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

from pqbatch.base import paths
from pqbatch.base.datafile import ByName, FileModel, LowerCase, NotInFile, OneOrMany
from pqbatch.base.progress import say
from pqbatch.errors import InputError
from pqbatch.plugins.descriptors import NAME
from pqbatch.wrap.built_library import BuiltLibrary
from pqbatch.wrap.crates import Crate

# The file that tells each language, the first that is there.
_LANGUAGES = {"Cargo.toml": "Rust", "go.mod": "Go", "adapter.c": "C"}


class _Build(FileModel):
    tools: ByName[str] = {}  # the programs that it needs, with their least versions if any
    seconds: int = 0  # roughly, on two cores
    native: bool = False  # it is built for this very processor


class LibraryCrate(_Build):
    """A crate that carries the source of a C library."""

    name: str
    version: str
    sha256: str
    build: str  # a shell script that fills $PREFIX/lib and $PREFIX/include
    lacks: OneOrMany[LowerCase] = ()  # primitives

    @property
    def crate(self) -> Crate:
        return Crate(name=self.name, version=self.version, sha256=self.sha256)


class CLibrary(FileModel):
    file: str  # as -l names it
    symbol: str  # one that it defines, and that other libraries of that name do not
    installed: str = ""  # as pkg-config asks for it
    crate: LibraryCrate | None = None  # if it is not installed

    def mistakes(self) -> Iterator[str]:
        if not (self.installed or self.crate):
            yield "say where the library comes from, with installed or crate"

    def is_it(self, library: BuiltLibrary) -> bool:
        return library.stem == self.file and self.symbol in library.defined


class Adapter(_Build):
    folder: NotInFile[Path] = Path()
    language: NotInFile[str] = ""
    primitives: OneOrMany[LowerCase]  # names or globs
    flags: OneOrMany[str] = ()  # for the C compiler, rustc or `go build`
    cpu_features: ByName[OneOrMany[LowerCase]] = {}  # by architecture
    library: CLibrary | None = None

    @property
    def name(self) -> str:
        return self.folder.name.lower()

    def primitives_among(self, known: Iterable[str]) -> list[str]:
        names = list(known)
        found = (fnmatch.filter(names, glob) or [glob] for glob in self.primitives)
        return [*dict.fromkeys(n for each in found for n in each if NAME.fullmatch(n))]


def read_adapter(folder: Path) -> Adapter:
    adapter = Adapter.from_toml(folder / paths.ADAPTER_FILE)
    found = [language for file, language in _LANGUAGES.items() if (folder / file).is_file()]
    if not found:
        raise InputError(f"{folder} has none of {', '.join(_LANGUAGES)}")
    return adapter.replace(folder=folder.resolve(), language=found[0])


def all_adapters() -> dict[str, Adapter]:
    """A user's adapter takes the place of ours of the same name."""
    return {each.name: each for each in filter(None, map(_unless_broken, paths.adapters()))}


@functools.cache
def _unless_broken(folder: Path) -> Adapter | None:
    try:
        return read_adapter(folder)
    except InputError as error:
        say(f"warning: the adapter {folder.name} is left out: {error}")
        return None


def adapter_for(library: BuiltLibrary) -> Adapter | None:
    adapters = all_adapters().values()
    return next((each for each in adapters if each.library and each.library.is_it(library)), None)
