"""A folder of outside code, whatever its layout, and the reading of its files."""

import glob
import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.errors import InputError
from pqbatch.wrap.built_library import BuiltLibrary
from pqbatch.wrap.compiler import CXX_SUFFIXES

SUPPORT = Path(__file__).with_name("support")  # what every layout's code may include
SOURCE_SUFFIXES = (".c", ".S", ".s", *CXX_SUFFIXES)
# The largest implementations in SUPERCOP have some hundreds of files, and tables of 20 MB.
MAX_FILES = 2000
MAX_FILE_BYTES = 128 << 20
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)
# A comment, or a literal, within which none begins.
_COMMENT = re.compile(
    r"""/\*.*?\*/|//(?:\\\n|[^\n])*|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')""", re.S
)


@dataclass(frozen=True)
class SourcePart:
    """Sources that are compiled alike. Only those that the scheme's functions need are linked."""

    sources: Sequence[Path]
    includes: Sequence[Path] = ()
    defines: Sequence[str] = ()
    headers: Mapping[str, str] = field(default_factory=dict)  # generated, by name
    spare: bool = False  # one that does not compile is a fault only if it is needed
    guessed: bool = False  # it may hold programs, and rival versions of a function


@dataclass(frozen=True)
class Folder:
    layout: str
    path: Path
    parts: Sequence[SourcePart]  # its own sources first; of two definitions the earlier is used
    provenance: str
    scheme: str  # as the layout names it; empty if only its CRYPTO_ALGNAME does
    variety: str  # the implementation, likewise; empty if that depends on the scheme's name
    api_headers: Sequence[str] = ("api.h",)
    function_prefix: str = ""
    size_prefix: str = "CRYPTO_"
    headers: Mapping[str, str] = field(default_factory=dict)  # generated, for every part
    flags: Sequence[str] = ()  # after -O3
    is_for_this_cpu: bool = False  # its own build would use -march=native
    declared_features: Sequence[str] = ()
    kat_sha256: str = ""
    kat_generator: str = "nist"
    checksum: str = ""  # SUPERCOP's checksumsmall
    claims_constant_time: bool = False
    library: BuiltLibrary | None = None  # that holds the code, in place of sources


def read_source(path: Path) -> str:
    if path.is_symlink() and not path.exists():
        raise InputError(
            f"{path} is a link to {path.readlink()}, which is missing; keep the tree whole, or "
            "copy the folder with `cp -rL`"
        )
    return fileio.read_text(path, MAX_FILE_BYTES, errors="replace")


def without_comments(path: Path) -> str:
    return _COMMENT.sub(lambda found: found[1] or " ", read_source(path))


def files_in(folder: Path, suffixes: Sequence[str] = SOURCE_SUFFIXES) -> list[Path]:
    """Return links as they are, since a linked source includes the headers beside the link."""
    found = (file for file in folder.iterdir() if file.suffix in suffixes)
    return sorted(file for file in found if not file.name.startswith(".") and not file.is_dir())


def require_few(files: Sequence[Path], folder: Path) -> None:
    if len(files) > MAX_FILES:
        raise InputError(
            f"{folder} has more than the limit of {MAX_FILES} sources; wrap one implementation's "
            "folder, or name the files with --source"
        )


def named_sources(folder: Path, patterns: Sequence[str]) -> list[Path]:
    found: list[Path] = []
    for pattern in patterns:
        if (folder / pattern).is_file():
            found.append(folder / pattern)
            continue
        matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
        sources = [folder / each for each in matches if each.endswith(SOURCE_SUFFIXES)]
        if not sources:
            raise InputError(f"--source {pattern} names no C, C++ or assembly file in {folder}")
        found += sources
    require_few(found, folder)
    return list(dict.fromkeys(found))


def inclusions(files: Iterable[Path], folder: Path) -> dict[str, Path | None]:
    """Return all that the files may include, at any depth and under any condition, with its place
    if it is their own."""
    found: dict[str, Path | None] = {}
    pending, seen = list(files), set()
    while pending:
        file = pending.pop()
        for name in _named_in(file):
            own = next((d / name for d in (file.parent, folder) if (d / name).is_file()), None)
            found[name] = found.get(name) or own
            if own and own.resolve() not in seen:
                seen.add(own.resolve())
                pending.append(own)
    return found


def _named_in(file: Path) -> list[str]:
    # Tables of megabytes include nothing, and would be slow to clear of comments.
    return _INCLUDE.findall(without_comments(file)) if "include" in read_source(file) else []


def fingerprint(sources: Sequence[Path], folder: Path) -> str:
    """Return a short digest of the sources and of their own headers."""
    included = sorted(filter(None, inclusions(sources, folder).values()))
    digest = hashlib.sha256()
    for file in [*sources, *included]:
        digest.update(file.read_bytes())
    return f"files {digest.hexdigest()[:16]}"
