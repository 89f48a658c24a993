"""Holds an implementation to the records of a .rsp file."""

from collections.abc import Sequence

from pqbatch import kinds
from pqbatch.comparison import compare_draws, describe_draws, difference
from pqbatch.descriptors import Configuration, Implementation
from pqbatch.errors import FaultError
from pqbatch.execution import OK, Executor, Result
from pqbatch.kat.lanes import in_every_lane
from pqbatch.kat.records import Record, place_in, record_difference, respond_together, steps
from pqbatch.kat.rsp import FileRecord
from pqbatch.randomness import Supply

_HEADLINE = "disagrees with the known answers"
_HINT = "is it cut short, or for another parameter set?"


def why_unfit(implementation: Implementation, records: Sequence[FileRecord]) -> str:
    """Say where the records are not of this primitive's shape; empty if they are."""
    fields = {f.name: f for step in steps(implementation) for f in step.inputs + step.outputs}
    sizes = {name: None if each.variable else each.size for name, each in fields.items()}
    if implementation.kind is kinds.SIGNATURE:
        sizes = {"pk": sizes["pk"], "sk": sizes["sk"], "msg": None, "sm": None}
    for entry in records:
        values, last_line = entry.record.values, max(entry.lines.values())
        for name, size in sizes.items():
            if name not in values:
                return (
                    f"line {last_line}: no {name}; is it cut short, or for another kind of scheme?"
                )
            if size is not None and len(values[name]) != size:
                return (
                    f"line {entry.lines[name]}: {name} has {len(values[name])} bytes, and "
                    f"{implementation.primitive}'s has {size}; {_HINT}"
                )
        if "sm" in sizes:
            made = steps(implementation)[1].outputs[0]
            length = len(values["sm"]) - len(values["msg"])
            if length > made.size or (length < made.size and not made.variable):
                return (
                    f"line {entry.lines['sm']}: sm has a signature of {length} bytes, and "
                    f"{implementation.primitive}'s has {made.size}; {_HINT}"
                )
        if not entry.record.is_repeatable and not _can_open(implementation, entry.record):
            return f"line {last_line}: this record has no seed"
    return ""


def _can_open(implementation: Implementation, record: Record) -> bool:
    if implementation.kind is kinds.SIGNATURE:
        return record.values["sm"].endswith(record.values["msg"])
    return implementation.kind is kinds.KEM


def check_records(
    executor: Executor,
    configuration: Configuration,
    records: Sequence[FileRecord],
    reference: Configuration | None = None,
) -> str:
    """Return what was checked. The reference serves only to explain a mismatch."""
    implementation = configuration.implementation
    counted = f"{len(records)} record{'s' * (len(records) > 1)}"
    if not all(entry.record.is_repeatable for entry in records):
        return f"{counted} with no seed: {_open_records(executor, configuration, records)} alone"
    for batch in [records[:1], *in_every_lane(records, implementation, steps(implementation))]:
        made = respond_together(executor, configuration, [e.record.request() for e in batch])
        for item, (entry, got) in enumerate(zip(batch, made, strict=True)):
            if found := _difference(got, entry):
                name, how = found
                raise FaultError(
                    str(implementation),
                    _HEADLINE,
                    _place(entry, name, how),
                    *place_in(item, len(batch)),
                    *_causes(executor, implementation, got, entry, name, reference),
                )
    return counted


def _difference(got: Record, entry: FileRecord) -> tuple[str, str] | None:
    known = {name: value for name, value in entry.record.values.items() if name in got.values}
    return record_difference(got, Record(got.count, known))


def _place(entry: FileRecord, name: str, how: str) -> str:
    line = entry.lines.get(name) or max(entry.lines.values())
    return f"record {entry.record.count} (line {line}), {how}"


def _causes(
    executor: Executor,
    implementation: Implementation,
    got: Record,
    entry: FileRecord,
    name: str,
    reference: Configuration | None,
) -> list[str]:
    if reference is None or reference.implementation is implementation:
        return [f"Its requests for randomness were {describe_draws(got.draws.get(name, ()))}."]
    executor.close()  # wrong code may have damaged its process
    (right,) = respond_together(executor, reference, [entry.record.request()])
    # A request too many or too few shows only in the next operation's output.
    unlike = (each for each, draws in got.draws.items() if draws != right.draws.get(each, draws))
    suspect = next(unlike, name)
    causes = [compare_draws(got.draws.get(suspect, ()), right.draws.get(suspect, ()), suspect)]
    if _difference(right, entry):
        causes.append(
            f"The reference {reference} disagrees with this record too; is the file damaged, or "
            "for another version of the scheme?"
        )
    return causes


def _open_records(
    executor: Executor, configuration: Configuration, records: Sequence[FileRecord]
) -> str:
    """Run the one operation that draws no randomness, and return its name."""
    implementation = configuration.implementation
    is_kem = implementation.kind is kinds.KEM
    operation = implementation.operations["decaps" if is_kem else "verify"]
    for batch in in_every_lane(records, implementation, [operation]):
        items = [entry.record.values for entry in batch]
        if not is_kem:
            items = [{**each, "sig": each["sm"].removesuffix(each["msg"])} for each in items]
        results = executor.run(configuration, operation, items, [Supply(b"") for _ in batch])
        for entry, item, got in zip(batch, items, results, strict=True):
            if found := difference(got, Result(OK, item, got.draws)):
                place = _place(entry, "ss" if is_kem else "sm", found[0])
                raise FaultError(str(implementation), f"{operation.name} {_HEADLINE}", place)
    return operation.name
