"""Builds outside code, checks it, and only then adds it to the user's plug-ins."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqbatch import paths
from pqbatch.catalog import Catalog
from pqbatch.check import Checker, Verdict
from pqbatch.descriptors import NAME, Implementation
from pqbatch.errors import InputError, UnavailableError
from pqbatch.runner import Launch
from pqbatch.wrap.build import build_plugin
from pqbatch.wrap.library import build_adapter, library_flags
from pqbatch.wrap.peers import Peer
from pqbatch.wrap.pqclean import PQCleanFolder, read_folder

_SEED = 1


@dataclass(frozen=True)
class Wrapped:
    implementation: Implementation
    verdict: Verdict
    path: Path | None  # where it now is, unless it or its reference failed


def wrap(directory: Path, launch: Launch, name: str = "", flags: Sequence[str] = ()) -> Wrapped:
    """Add a PQClean folder. Either part of `name`, PRIMITIVE/IMPLEMENTATION, may be left empty."""
    folder = read_folder(directory, launch.architecture)
    name = _full_name(folder, name, launch)

    def build(catalog: Catalog, output: Path) -> None:
        _require_same_scheme(folder, name, catalog)
        build_plugin(folder, name, flags, catalog, output)

    return install(name, launch, build)


def wrap_library(peer: Peer, launch: Launch) -> Wrapped:
    if launch.target:
        raise UnavailableError(f"it calls an installed library, so it needs a real {launch.target}")
    flags = [*peer.flags, *library_flags(peer.library)]
    return install(
        str(peer),
        launch,
        lambda _, output: build_adapter(peer.adapter, peer.primitive, flags, output),
    )


def install(name: str, launch: Launch, build: Callable[[Catalog, Path], None]) -> Wrapped:
    destination = (paths.user_plugins() / launch.target).resolve() / f"{name.replace('/', '+')}.so"
    paths.require_writable(destination.parent)
    catalog = Catalog.discover(launch, leave_out=destination)
    if taken := catalog.implementations.get(name):
        raise InputError(f"{name} is already in {taken.plugin.path}; choose another --name")

    # Beside the destination, since the system's temporary folder may forbid running code.
    with tempfile.TemporaryDirectory(prefix=".wrap-", dir=destination.parent) as scratch:
        built = Path(scratch, destination.name)
        build(catalog, built)
        (implementation,) = catalog.add_plugin(built)
        with Checker(catalog, _SEED) as checker:
            verdict = checker.check(implementation.configure())
        # Its own, or its reference's.
        fault = next((each.fault for each in checker.verdicts.values() if each.fault), None)
        fault = verdict.fault or (fault if verdict.status == "skipped" else None)
        if verdict.fault:
            verdict.fault.repeat = ()  # there is no plug-in to check again
        if not fault:
            built.replace(destination)
    return Wrapped(implementation, verdict, None if fault else destination)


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


def _require_same_scheme(folder: PQCleanFolder, name: str, catalog: Catalog) -> None:
    primitive = name.partition("/")[0]
    for rival in catalog.of_primitive(primitive):
        digest = catalog.primitive(primitive).kat_sha256 or rival.kat_sha256
        if digest and digest != folder.kat_sha256:
            raise InputError(
                f"its META.yml has another digest than {rival}, so it is another scheme or "
                f"version; name a primitive for it, as in --name {name.replace('/', '-other/')}"
            )
