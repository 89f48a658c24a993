"""Chooses what the drivers are to run: for each primitive, its implementations and operations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from models.sidh import PRIMES
from pqbatch.errors import InputError
from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation, Operation
from pqbatch.plugins.primitives import Primitive

_QUICK_SIGNING_BLOCKS = 1000  # ML-DSA needs fewer, and SLH-DSA over a hundred times as many


@dataclass(frozen=True)
class Target:
    primitive: Primitive
    reference: Implementation
    widest: Implementation  # makes the valid inputs
    implementations: tuple[Implementation, ...]
    sanitized: tuple[Implementation, ...]  # those of them that are also built with sanitizers
    folder: Path  # of that build

    def in_widest_plugin(self) -> "Target":
        """Return it with only one plug-in to be built with sanitizers."""
        kept = (each for each in self.sanitized if each.plugin.path == self.widest.plugin.path)
        return replace(self, sanitized=tuple(kept))

    @property
    def name(self) -> str:
        return self.primitive.name

    @property
    def operations(self) -> list[Operation]:
        """All, but that what is costly and serves only known answers is left to cheaper sets."""
        return [
            each
            for each in self.reference.operations.values()
            if each.timed or not self.primitive.is_costly(each.name)
        ]

    @property
    def fuzzed_operations(self) -> list[Operation]:
        """All that take an input, but for slow signing, which only hashes its inputs."""
        return [each for each in self.operations if each.inputs and not self._signs_slowly(each)]

    def _signs_slowly(self, operation: Operation) -> bool:
        signs = self.primitive.kind is kinds.SIGNATURE and operation.inputs and operation.outputs
        floor = self.primitive.floor.get("sign", {})
        return bool(signs) and not 0 < sum(floor.values()) < _QUICK_SIGNING_BLOCKS

    def arguments(self, operations: Iterable[Operation]) -> list[str]:
        """Return the command line that target.h reads."""
        words = [f"--reference={_place(self.reference)}", f"--maker={_place(self.widest)}"]
        words += [f"--release={_place(each)}" for each in self.implementations]
        words += [f"--sanitized={_place(each, self.folder)}" for each in self.sanitized]
        for operation in operations:
            costly = self.primitive.is_costly(operation.name) or self._signs_slowly(operation)
            words.append(f"--{'costly-' if costly else ''}operation={operation.index}")
        if modulus := PRIMES.get(self.name.rpartition("-")[2]):
            words.append(f"--modulus={modulus:x}")
        return words


def _place(implementation: Implementation, folder: Path | None = None) -> str:
    path = implementation.plugin.path
    return f"{implementation.index}:{folder / path.name if folder else path}"


def plugin_names(targets: Iterable[Target]) -> set[str]:
    return {each.plugin.path.stem for target in targets for each in target.sanitized}


def choose(catalog: Catalog, patterns: Sequence[str], folder: Path) -> list[Target]:
    """Return the targets that can run here, and print what cannot."""
    runnable: list[Implementation] = []
    skipped: dict[tuple[str, str], int] = {}
    for each in catalog.select(patterns):
        if reason := _why_not(catalog, each):
            key = each.plugin.path.stem, reason
            skipped[key] = skipped.get(key, 0) + 1
        else:
            runnable.append(each)
    for (plugin, reason), count in skipped.items():
        print(f"skipped  {count} of the implementations in {plugin}: {reason}", flush=True)
    if not runnable:
        raise InputError("nothing that was chosen can run here")

    targets = []
    for name, group in groupby(runnable, lambda each: each.primitive):
        chosen = tuple(group)
        primitive = catalog.primitive(name)
        usable = [each for each in catalog.of_primitive(name) if not _why_not(catalog, each)]
        reference = catalog.implementations[f"{name}/{primitive.reference}"]
        widest = max(usable, key=lambda each: (each.lanes, len(each.cpu_features)))
        targets.append(Target(primitive, reference, widest, chosen, chosen, folder))
    return targets


def _why_not(catalog: Catalog, implementation: Implementation) -> str:
    if implementation.name == "cuda":
        return "tests/README.md has the checks of GPU code"
    return catalog.why_not_runnable(implementation)
