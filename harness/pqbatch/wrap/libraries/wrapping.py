"""`wrap` for a library that an adapter serves: the user's adapter, or one of ours."""

import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.wrap import naming
from pqbatch.wrap.adapters import Adapter, adapter_for, read_adapter
from pqbatch.wrap.built_library import BuiltLibrary, find_libraries
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.hints import Hints, UnsureError
from pqbatch.wrap.install import Wrapped
from pqbatch.wrap.libraries.plugins import OpenLibrary, open_library
from pqbatch.wrap.peers import usual_among

_MOST_UNASKED = 6
_MOST_NAMED = 12


@dataclass(frozen=True)
class Adapted:
    adapter: Adapter
    library: BuiltLibrary | None


def find_adapted(directory: Path | None, hints: Hints, compiler: Compiler) -> Adapted | None:
    """Return None for code that must be called by its header."""
    own = directory and (directory / paths.ADAPTER_FILE).is_file() and read_adapter(directory)
    if not own and (hints.functions or hints.routine or not hints.library):
        return None
    libraries = find_libraries(hints.library, compiler) if hints.library else []
    if own:
        fitting = [each for each in libraries if own.library and own.library.is_it(each)]
        return Adapted(own, next(iter(fitting or libraries), None))
    found = [Adapted(adapter, each) for each in libraries if (adapter := adapter_for(each))]
    files = [str(each.library.file) for each in found if each.library]
    if len(files) > 1:
        raise UnsureError(f"the library could be {' or '.join(files[:4])}", library=files[0])
    return next(iter(found), None)


def wrap_adapted(
    adapted: Adapted, launch: Launch, name: str, flags: Sequence[str], hints: Hints, suffix: str
) -> Iterator[Wrapped]:
    """The primitive of `name` may be a glob. Without one, take the usual ones."""
    if name and "/" not in name:
        naming.checked(name)
    implementation = (name.partition("/")[2] or naming.slug(adapted.adapter.name)) + suffix
    compiler = Compiler("", hints.compiler)
    with open_library(adapted.adapter, launch, compiler, adapted.library, flags) as library:
        chosen = _choose(library, hints.primitive, launch)
        others = [each for each in library.primitives if each not in chosen]
        for primitive in chosen:
            wrapped = library.add(primitive, implementation, hints.claims_constant_time)
            notes = [f"Read as {wrapped.implementation.plugin.source}"] * (primitive == chosen[0])
            if others and not hints.primitive and primitive == chosen[-1]:
                notes.append(f"It also has {_listed(others)}; --name {others[0]}/ adds that one.")
            yield replace(wrapped, notes=notes)


def _choose(library: OpenLibrary, pattern: str, launch: Launch) -> list[str]:
    own = library.primitives
    if pattern:
        spelled = naming.library_scheme(pattern, Catalog.schemes_only(launch).primitives())
        if found := fnmatch.filter(own, pattern) or [each for each in own if each == spelled]:
            return found
        raise unknown_name(f"scheme of {library.title or 'this library'}", pattern, own)
    if not usual_among(own) and len(own) > _MOST_UNASKED:
        raise UnsureError(f"{library.title} has {_listed(own)}", primitive=own[0])
    if not own:
        raise InputError("this build of the library has no KEM or signature scheme")
    return usual_among(own) or own


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
