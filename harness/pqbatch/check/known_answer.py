"""Holds an implementation to a published digest, and tells a known scheme by its first record."""

import re
from dataclasses import dataclass

from pqbatch.check.differences import compare_draws
from pqbatch.check.kat import digests
from pqbatch.check.kat.records import Record, official_requests, record_difference, respond
from pqbatch.check.seed_keys import SeedKeys
from pqbatch.errors import FaultError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration, Implementation, Plugin
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import Primitive

_CHECKSUM = re.compile(
    rf"{digests.SMALL} ([0-9a-f]{{64}})(?: \(([1-9]\d?) to a call, step ([1-9]\d{{0,8}})\))?$"
)


@dataclass(frozen=True)
class PublishedChecksum:
    """The SUPERCOP checksum that wrapped code carries, at the end of its plug-in's `source`."""

    digest: str
    bundle: digests.Bundle

    def __str__(self) -> str:
        how = f" ({self.bundle.items} to a call, step {self.bundle.bare_factor})"
        return f"{digests.SMALL} {self.digest}{how * (self.bundle != digests.SINGLE)}"

    @staticmethod
    def of(plugin: Plugin) -> "PublishedChecksum | None":
        if not (found := _CHECKSUM.search(plugin.source)):
            return None
        return PublishedChecksum(found[1], digests.Bundle(int(found[2] or 1), int(found[3] or 1)))

    def require(self, executor: Executor, configuration: Configuration) -> None:
        digests.require_digest(
            executor, configuration, digests.SMALL, self.digest, bundle=self.bundle
        )


def first_record(executor: Executor, configuration: Configuration) -> Record:
    implementation, changing = configuration.implementation, configuration.output_settings()
    standard = {name: text for name, text in configuration.settings if name not in changing}
    requests = official_requests(implementation, 1)
    return next(respond(executor, implementation.configure(standard), requests))


def require_published(
    executor: Executor, configuration: Configuration, reference: Implementation, scheme: Primitive
) -> str:
    """Return which digest it gave, as `proof` names it. The reference explains a mismatch."""
    implementation = configuration.implementation
    digest = scheme.kat_sha256 or implementation.kat_sha256
    # The digest covers the expanded secret key, which only other code can make of a seed.
    if digest and not reference.seed_bytes:
        record = first_record(executor, configuration)
        if implementation.seed_bytes:
            with executor.another() as own:
                keys = SeedKeys(own, configuration.judged_by(reference))
                record.values = dict(keys.expanded([record.values])[0])
        if record.sha256() != digest:
            executor.close()  # wrong code may have damaged its process
            right = (
                record
                if reference is implementation
                else first_record(executor, reference.configure())
            )
            evidence = _evidence(record, right, digest)
            raise FaultError(str(implementation), "disagrees with the known answer", *evidence)
        if not configuration.output_settings():
            return "kat"
    if checksum := PublishedChecksum.of(implementation.plugin):
        checksum.require(executor, configuration)
        return "checksum"
    return ""


def _evidence(record: Record, right: Record, digest: str) -> list[str]:
    if right.sha256() != digest or not (found := record_difference(record, right)):
        return [f"SHA-256 of record 0: got {record.sha256()}, expected {digest}"]
    name, how = found
    ours, theirs = record.draws.get(name, ()), right.draws.get(name, ())
    return [f"item 0, {how}", *[compare_draws(ours, theirs)] * (ours != theirs)]


def recognise(implementation: Implementation, catalog: Catalog) -> Primitive | None:
    """Return the scheme with a named reference whose record 0 it gives, whatever it is called."""
    known = {
        each.kat_sha256: each
        for each in catalog.primitives()
        if each.kind is implementation.kind and each.reference and each.kat_sha256
    }
    if not known or not implementation.kind.chain or catalog.why_not_runnable(implementation):
        return None
    if digest := catalog.kat_sha256(implementation):
        return known.get(digest)
    with Executor(catalog.launch) as executor:
        return known.get(first_record(executor, implementation.configure()).sha256())
