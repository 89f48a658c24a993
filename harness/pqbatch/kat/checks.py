"""For each kind of file, the check that `kat check` makes of one configuration."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pqbatch import kinds
from pqbatch.catalog import Catalog
from pqbatch.descriptors import Configuration, Implementation
from pqbatch.errors import InputError, UnavailableError
from pqbatch.execution import Executor
from pqbatch.kat import acvp, digests, files, records
from pqbatch.kat.acvp_file import read_acvp
from pqbatch.kat.digest_file import DigestFile, read_digests
from pqbatch.kat.rsp import FileRecord, read_req, read_rsp
from pqbatch.table import one_line

# Says what passed. Raises UnavailableError if the file is not for this one.
Check = Callable[[Executor, Configuration], str]


def reference_of(configuration: Configuration, catalog: Catalog) -> Configuration:
    """Return the scheme's reference or its plainest code, if that can do the same; else itself."""
    implementation, settings = configuration.implementation, configuration.output_settings()
    declared = catalog.sibling(
        implementation, catalog.primitive(implementation.primitive).reference
    )
    judge = declared or catalog.of_primitive(implementation.primitive)[0]
    is_able = settings.keys() <= judge.knobs.keys() and not catalog.why_not_runnable(judge)
    return judge.configure(settings) if is_able else configuration


def _where_it_fits(
    configurations: Sequence[Configuration], why_unfit: Callable[[Implementation], str], run: Check
) -> Check:
    unfit = {each: why_unfit(each.implementation) for each in configurations}
    if all(unfit.values()):
        raise InputError(unfit[configurations[0]])

    def check(executor: Executor, configuration: Configuration) -> str:
        if unfit[configuration]:
            raise UnavailableError(unfit[configuration])
        return run(executor, configuration)

    return check


def _other_owner(nistkat: str, implementation: Implementation, catalog: Catalog) -> str:
    """Tell apart primitives of equal sizes, by the known digest of their record 0."""
    owners = {
        each.primitive
        for each in catalog.implementations.values()
        if nistkat == catalog.kat_sha256(each)
    }
    if not owners or implementation.primitive in owners:
        return ""
    return f"it is for another parameter set: {min(owners)}, not {implementation.primitive}"


def rsp_check(configurations: Sequence[Configuration], catalog: Catalog, file: Path) -> Check:
    entries = read_rsp(file)
    first_line, first_digest = min(entries[0].lines.values()), entries[0].record.sha256()

    def why_unfit(implementation: Implementation) -> str:
        if reason := files.why_unfit(implementation, entries):
            return f"{file}, {reason}"
        reason = _other_owner(first_digest, implementation, catalog)
        return reason and f"{file}, line {first_line}: {reason}"

    def check(executor: Executor, configuration: Configuration) -> str:
        reference = reference_of(configuration, catalog)
        return files.check_records(executor, configuration, entries, reference)

    return _where_it_fits(configurations, why_unfit, check)


def why_unanswerable(file: Path, requests: Sequence[FileRecord], by: Implementation) -> str:
    """Say why the requests of a file are not for an implementation; empty if they are."""
    first = requests[0]
    if ("msg" in first.lines) == (by.kind is kinds.SIGNATURE):
        return ""
    has = "a" if "msg" in first.lines else "no"
    line = max(first.lines.values())
    return f"{file}, line {line}: a request with {has} msg is not for a {by.kind.name}"


def req_check(configurations: Sequence[Configuration], catalog: Catalog, file: Path) -> Check:
    """A .req has no answers, so the reference gives them, one item at a time."""
    requests = read_req(file)
    answers: dict[Configuration, list[FileRecord]] = {}

    def check(executor: Executor, configuration: Configuration) -> str:
        reference = reference_of(configuration, catalog)
        if reference not in answers:
            with Executor(catalog.launch) as own:
                require_first_record(own, reference, catalog)
                answers[reference] = [
                    FileRecord(records.respond_together(own, reference, [e.record])[0], e.lines)
                    for e in requests
                ]
        checked = files.check_records(executor, configuration, answers[reference], reference)
        return f"{checked}, as {reference} answers them one at a time"

    return _where_it_fits(configurations, lambda by: why_unanswerable(file, requests, by), check)


def require_first_record(
    executor: Executor, configuration: Configuration, catalog: Catalog
) -> bool:
    """Hold it to the known digest of record 0. Return False if none applies."""
    known = catalog.kat_sha256(configuration.implementation)
    if not known or configuration.output_settings():
        return False
    reference = reference_of(configuration, catalog)
    digests.require_digest(executor, configuration, digests.NISTKAT, known, reference)
    return True


def digest_check(
    configurations: Sequence[Configuration], catalog: Catalog, file: Path, only: str = ""
) -> Check:
    found = read_digests(file, only)

    def why_unfit(implementation: Implementation) -> str:
        if reason := _why_other_sizes(found, implementation):
            return reason
        for name, claim in found.digests.items():
            if not digests.applies_to(name, implementation):
                return f"{claim.place}: a {implementation.kind.name} has no {name}"
            if reason := _other_owner(claim.value, implementation, catalog):
                return f"{claim.place}: {reason}"
            theirs = catalog.our_name("supercop", found.folder)
            if name in digests.SUPERCOP and theirs not in (found.folder, implementation.primitive):
                return f"{claim.place}: it is for another parameter set: {theirs}"
        return ""

    def check(executor: Executor, configuration: Configuration) -> str:
        reference = reference_of(configuration, catalog)
        bundle = digests.bundle_for(found.api_h, configuration.implementation)
        for name, claim in found.digests.items():
            digests.require_digest(executor, configuration, name, claim.value, reference, bundle)
        return ", ".join(found.digests)

    return _where_it_fits(configurations, why_unfit, check)


def _why_other_sizes(found: DigestFile, implementation: Implementation) -> str:
    made = (each for operation in implementation.operations.values() for each in operation.outputs)
    sizes = {each.name: str(each.size) for each in made}
    for name, claim in found.lengths.items():
        if claim.value != sizes.get(name):
            ours = f"{implementation.primitive}'s has {sizes[name]}" if name in sizes else ""
            return (
                f"{claim.place}: {name} has {claim.value[:20]} bytes, and "
                f"{ours or f'a {implementation.kind.name} has none'}; is it for another "
                "parameter set?"
            )
    return ""


def acvp_check(
    configurations: Sequence[Configuration], catalog: Catalog, file: Path, expected: Path | None
) -> Check:
    cases = read_acvp(file, expected)
    chosen = {each.implementation.primitive for each in configurations}
    primitives = [catalog.primitive(name) for name in chosen]
    others = [case for case in cases if not any(acvp.is_for(p, case) for p in primitives)]
    sets = one_line(", ".join(dict.fromkeys(str(case.get("parameterSet")) for case in others)))
    if len(others) == len(cases):
        raise InputError(f"{file} has no case for the implementations named; it is for {sets}")
    if others:
        print(f"{acvp.name_cases(others)} not run: they are for {sets}")

    def check(executor: Executor, configuration: Configuration) -> str:
        primitive = catalog.primitive(configuration.implementation.primitive)
        own = [case for case in cases if acvp.is_for(primitive, case)]
        tally = acvp.check_cases(executor, configuration, primitive, own)
        if not tally.passed:
            raise UnavailableError(str(tally) if own else "the file has no case for it")
        return str(tally)

    return check
