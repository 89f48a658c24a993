"""Holds an implementation to a published digest, and tells a known scheme by its first record."""

from pqbatch.check.checksum import PublishedChecksum
from pqbatch.check.differences import compare_draws
from pqbatch.check.kat.records import Record, official_requests, record_difference, respond
from pqbatch.errors import FaultError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration, Implementation
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import Primitive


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
    if digest := scheme.kat_sha256 or implementation.kat_sha256:
        record = first_record(executor, configuration)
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
