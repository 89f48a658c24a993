"""For each kind of file, the check that `kat check` makes of one configuration."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from pqbatch.base.text import one_line
from pqbatch.check.kat import acvp, digests, records
from pqbatch.check.kat.acvp_file import read_acvp
from pqbatch.check.kat.digest_file import DigestFile, read_digests
from pqbatch.check.kat.reading import Reading, UnfitError, read_for
from pqbatch.check.kat.record_check import RecordCheck, count_records, spell_names
from pqbatch.check.kat.rsp import FileRecord, read_req, read_rsp
from pqbatch.check.kat.sections import sort_records
from pqbatch.check.references import is_declared, trusted_reference
from pqbatch.errors import FaultError, InputError, UnavailableError
from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration, Implementation
from pqbatch.plugins.execution import Executor

# Says what passed. Raises UnavailableError if the file is not for this one.
Check = Callable[[Executor, Configuration], str]


class UndecidedError(Exception):
    """Two implementations differ, and nothing says which is right."""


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


def _record_check(
    executor: Executor, configuration: Configuration, catalog: Catalog, file_name: str = ""
) -> RecordCheck:
    rules = catalog.primitive(configuration.implementation.primitive).record_rules
    peer = trusted_reference(configuration, catalog)
    is_reference = is_declared(str(peer.implementation), catalog)
    return RecordCheck(executor, configuration, rules, peer, is_reference, file_name)


def _readings(
    implementation: Implementation, catalog: Catalog, found: Sequence[FileRecord]
) -> list[Reading]:
    rules = catalog.primitive(implementation.primitive).record_rules
    return [read_for(implementation, rules, record) for record in found]


def rsp_check(configurations: Sequence[Configuration], catalog: Catalog, file: Path) -> Check:
    found = read_rsp(file)
    known = {e.primitive: catalog.primitive(e.primitive) for e in catalog.implementations.values()}
    chosen = {each.implementation.primitive for each in configurations}
    parts = {name: sort_records(found, known[name], known.values()) for name in chosen}

    def why_unfit(implementation: Implementation) -> str:
        own, others = parts[implementation.primitive]
        if not own:
            sets = one_line(spell_names(others))
            return f"{file} has no record for {implementation.primitive}; it is for {sets}"
        try:
            readings = _readings(implementation, catalog, own)
        except UnfitError as reason:
            return f"{file}, {reason}"
        if not any(each.fields or each.digests for each in readings):
            spellings = spell_names(entry.spelling for entry in own[0].entries)
            return (
                f"{file}, line {own[0].line}: none of {one_line(spellings)} is a field of a "
                f"{implementation.kind.name}; is it for another kind of scheme, or a .req file?"
            )
        owner = _other_owner(own[0].record.sha256(), implementation, catalog)
        return owner and f"{file}, line {own[0].first_line}: {owner}"

    def check(executor: Executor, configuration: Configuration) -> str:
        own, others = parts[configuration.implementation.primitive]
        readings = _readings(configuration.implementation, catalog, own)
        tally = _record_check(executor, configuration, catalog, file.stem).run(readings)
        if not tally.passed:
            raise UnavailableError(str(tally))
        left = f"; {count_records(len(others))} not run: for {spell_names(others)}"
        return f"{tally}{left if others else ''}"

    return _where_it_fits(configurations, why_unfit, check)


def why_unanswerable(file: Path, requests: Sequence[FileRecord], by: Implementation) -> str:
    """Say why the requests of a file are not for an implementation; empty if they are."""
    has_message = "msg" in requests[0].record.values
    if has_message == (by.kind is kinds.SIGNATURE):
        return ""
    has = "a" if has_message else "no"
    return f"{file}, line {requests[0].line}: a request with {has} msg is not for a {by.kind.name}"


def req_check(configurations: Sequence[Configuration], catalog: Catalog, file: Path) -> Check:
    """A .req has no answers, so the reference gives them, one item at a time."""
    requests, unused = read_req(file)

    @functools.cache
    def answers_of(judge: Configuration) -> list[FileRecord]:
        with Executor(catalog.launch) as own:
            require_first_record(own, judge, catalog)
            made = [records.respond_together(own, judge, [e.record])[0] for e in requests]
        return [request.answered(answer) for request, answer in zip(requests, made, strict=True)]

    def hold_to(executor: Executor, configuration: Configuration, judge: Configuration) -> None:
        try:
            answers = answers_of(judge)
        except FaultError as fault:
            if judge.implementation is configuration.implementation:
                raise
            raise UnavailableError(f"nothing gives the answers, since {fault.headline}") from None
        readings = _readings(configuration.implementation, catalog, answers)
        _record_check(executor, configuration, catalog).run(readings)

    def check(executor: Executor, configuration: Configuration) -> str:
        judge = trusted_reference(configuration, catalog)
        is_itself = judge.implementation is configuration.implementation
        try:
            hold_to(executor, configuration, judge)
        except FaultError as fault:
            if is_itself or is_declared(str(judge.implementation), catalog):
                raise
            # It is still wrong if it misses the known digest, or its lanes differ from each other.
            executor.close()
            hold_to(executor, configuration, configuration)
            where = "".join(fault.evidence[:1])
            raise UndecidedError(
                f"it differs from {judge}, and either may be wrong: {where}; "
                f'reference = "NAME" in the data of {judge.implementation.primitive} names the one '
                "to trust"
            ) from None
        left = f"; not used: {spell_names(unused)}" if unused else ""
        by = "it" if is_itself else judge
        return f"{count_records(len(requests))}, as {by} answers them one at a time{left}"

    return _where_it_fits(configurations, lambda by: why_unanswerable(file, requests, by), check)


def require_first_record(
    executor: Executor, configuration: Configuration, catalog: Catalog
) -> bool:
    """Hold it to the known digest of record 0. Return False if none applies."""
    known = catalog.kat_sha256(configuration.implementation)
    if not known or configuration.output_settings():
        return False
    reference = trusted_reference(configuration, catalog)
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
        reference = trusted_reference(configuration, catalog)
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
