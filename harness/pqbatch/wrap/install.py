"""Builds outside code, checks it, and only then adds it to the user's plug-ins."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pqbatch import paths
from pqbatch.catalog import Catalog
from pqbatch.check import Checker, Verdict
from pqbatch.descriptors import NAME, Implementation
from pqbatch.errors import InputError
from pqbatch.runner import Launch
from pqbatch.wrap.build import build_plugin
from pqbatch.wrap.pqclean import PQCleanFolder, read_folder

_SEED = 1


@dataclass(frozen=True)
class Wrapped:
    implementation: Implementation
    verdict: Verdict
    path: Path  # where it now is, unless it failed


def wrap(directory: Path, launch: Launch, name: str = "", flags: Sequence[str] = ()) -> Wrapped:
    """`name` is PRIMITIVE/IMPLEMENTATION, and either part may be left empty for the usual one."""
    folder = read_folder(directory)
    name = _full_name(folder, name, launch)
    destination = paths.user_plugins().resolve() / f"{name.replace('/', '+')}.so"
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=destination.parent).close()
    except OSError as error:
        raise InputError(
            f"cannot write to the plug-in folder {destination.parent}: {error.strerror}; "
            "set PQBATCH_PLUGINS to another"
        ) from None
    catalog = Catalog.discover(launch, leave_out=destination)
    _require_free_name(folder, name, catalog)

    # Beside the destination, since the system's temporary folder may forbid running code.
    with tempfile.TemporaryDirectory(prefix=".wrap-", dir=destination.parent) as scratch:
        built = Path(scratch, destination.name)
        build_plugin(folder, name, flags, catalog.machine, built)
        (implementation,) = catalog.add_plugin(built)
        with Checker(catalog, _SEED) as checker:
            verdict = checker.check(implementation.configure())
        if verdict.fault:
            verdict.fault.repeat = ()  # there is no plug-in to check again
        else:
            built.replace(destination)
    return Wrapped(implementation, verdict, destination)


def _full_name(folder: PQCleanFolder, name: str, launch: Launch) -> str:
    primitive, slash, implementation = name.partition("/")
    primitive = primitive or Catalog.schemes_only(launch).our_name("pqclean", folder.scheme.lower())
    implementation = implementation or f"pqclean-{folder.path.name.lower()}"
    if (name and not slash) or not (NAME.fullmatch(primitive) and NAME.fullmatch(implementation)):
        raise InputError(
            f"{name or f'{primitive}/{implementation}'!r} is no name; give --name "
            "PRIMITIVE/IMPLEMENTATION, each part 1 to 64 of a-z 0-9 . _ -"
        )
    return f"{primitive}/{implementation}"


def _require_free_name(folder: PQCleanFolder, name: str, catalog: Catalog) -> None:
    if taken := catalog.implementations.get(name):
        raise InputError(f"{name} is already in {taken.plugin.path}; choose another --name")
    primitive = name.partition("/")[0]
    for rival in catalog.of_primitive(primitive):
        digest = catalog.primitive(primitive).kat_sha256 or rival.kat_sha256
        if digest and digest != folder.kat_sha256:
            raise InputError(
                f"its META.yml has another digest than {rival}, so it is another scheme or "
                f"version; name a primitive for it, as in --name {name.replace('/', '-other/')}"
            )
