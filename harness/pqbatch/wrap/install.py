"""Builds outside code, checks it, and only then adds it to the user's plug-ins."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pqbatch.base import paths
from pqbatch.check.checker import Checker
from pqbatch.check.verdict import Verdict
from pqbatch.errors import DisputeError, InputError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.runner import Launch
from pqbatch.toolchain.companions import companions
from pqbatch.wrap import naming

_SEED = 1


@dataclass(frozen=True)
class Wrapped:
    implementation: Implementation
    verdict: Verdict
    path: Path | None  # where it was saved, if it was
    notes: Sequence[str] = ()  # what was guessed or chosen, and what to try


def install(
    name: str, launch: Launch, build: Callable[[Catalog, Path], None], keep: bool = True
) -> Wrapped:
    destination = naming.plugin_path(name, launch.target)
    catalog = Catalog.discover(launch, leave_out=destination)
    if (taken := catalog.implementations.get(name)) and not taken.plugin.unbuilt:
        raise InputError(f"{name} is already in {taken.plugin.path}; choose another --name")

    with scratch_beside(destination) as built:
        build(catalog, built)
        (implementation,) = catalog.add_plugin(built)
        verdict, is_kept = _judge(implementation, catalog)
        if is_kept and keep:
            _move(built, destination)
    return Wrapped(implementation, verdict, destination if is_kept and keep else None)


def _move(built: Path, destination: Path) -> None:
    """An earlier plug-in of that name keeps what it needs until it is replaced."""
    earlier = set(companions(destination))
    kept = {each.replace(destination.with_name(each.name)) for each in companions(built)}
    built.replace(destination)
    for each in earlier - kept:
        each.unlink()


@contextmanager
def scratch_beside(destination: Path) -> Iterator[Path]:
    """Yield a place to build it in. The system's temporary folder may forbid running code."""
    paths.require_writable(destination.parent)
    with tempfile.TemporaryDirectory(prefix=".wrap-", dir=destination.parent) as scratch:
        yield Path(scratch, destination.name)


def _judge(newcomer: Implementation, catalog: Catalog) -> tuple[Verdict, bool]:
    """Return its verdict, and whether to keep it.

    Code in a dispute is kept, since the one that came first has no better claim to be timed.
    """
    with Checker(catalog, _SEED) as checker:
        # Those that are there have been compared with each other.
        verdict = checker.check(newcomer.configure(), most_rivals=1)
    if verdict.fault:
        verdict.fault.repeat = ()  # there may be no plug-in to check again
    is_sound = not any(each.fault for each in checker.verdicts.values())
    return verdict, is_sound or isinstance(verdict.fault, DisputeError)
