"""Reads a built library with its header as if it were a folder, one with nothing to compile."""

import re
from collections.abc import Sequence
from pathlib import Path

from pqbatch.errors import InputError
from pqbatch.wrap.built_library import BuiltLibrary, find_libraries
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.folder import Folder, SourcePart
from pqbatch.wrap.headers import find_header
from pqbatch.wrap.hints import Hints, UnsureError, has_level, level_of

# Where a project keeps its header, it may keep its build so many folders further down.
_MOST_LEVELS_UP = 3


def read_library(directory: Path | None, hints: Hints, compiler: Compiler) -> Folder:
    """`directory`, if there is one, is where its headers are."""
    library = _choose(find_libraries(hints.library, compiler), hints)
    here = Path.cwd()
    folders = [*filter(None, [directory and directory.absolute()]), *library.include_folders]
    headers = [_located(name, [*folders, here]) for name in hints.headers]
    if not (headers or hints.routine):
        above = (each for each in library.file.parents[:_MOST_LEVELS_UP] if _is_project(each))
        folders = folders or list(above)[:1] or [library.file.parent]
        headers = [*filter(None, [find_header(folders, here, library.file)])]
        if not headers:
            raise InputError(f"no header near {library.file} declares a scheme; give --header FILE")
    includes = [*dict.fromkeys([*folders, *(header.parent for header in headers)])]
    return Folder(
        layout="library",
        path=library.file.parent,
        parts=[SourcePart([], includes)],
        provenance=library.provenance,
        scheme=library.stem,
        variety=library.stem,
        api_headers=[str(header) for header in headers],
        flags=[flag for flag in library.cflags if not flag.startswith("-I")],
        library=library,
    )


def _is_project(folder: Path) -> bool:
    """A build folder has a Makefile too, but no licence."""
    return any(re.match(r"(?i)licen[sc]e|copying|readme|\.git$", f.name) for f in folder.iterdir())


def _located(name: str, folders: Sequence[Path]) -> Path:
    for file in (folder / name for folder in folders):
        if file.is_file():
            return file
    raise InputError(f"there is no header {name} in {' or '.join(map(str, folders))}")


def _choose(found: Sequence[BuiltLibrary], hints: Hints) -> BuiltLibrary:
    level = level_of(hints.primitive)
    fitting = [each for each in found if has_level(each.stem, level)] or found
    if len(fitting) > 1:
        names = [_short(each.file) for each in fitting]
        likeliest = next((name for name in names if level_of(Path(name).stem)), names[0])
        raise UnsureError(f"the library could be {' or '.join(names[:4])}", library=likeliest)
    return fitting[0]


def _short(file: Path) -> str:
    here = Path.cwd()
    return str(file.relative_to(here) if file.is_relative_to(here) else file)
