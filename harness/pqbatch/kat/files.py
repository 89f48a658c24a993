"""Holds an implementation to the records of a .rsp file."""

from collections.abc import Sequence

from pqbatch import kinds
from pqbatch.comparison import describe_draws
from pqbatch.descriptors import Configuration, Implementation
from pqbatch.errors import FaultError
from pqbatch.execution import Executor
from pqbatch.kat.records import Record, record_difference, respond, steps
from pqbatch.kat.rsp import FileRecord


def why_unfit(implementation: Implementation, records: Sequence[FileRecord]) -> str:
    """Say where the records are not of this primitive's shape; empty if they are."""
    fields = {f.name: f for step in steps(implementation) for f in step.inputs + step.outputs}
    sizes = {name: None if each.variable else each.size for name, each in fields.items()}
    if implementation.kind is kinds.SIGNATURE:
        sizes = {"pk": sizes["pk"], "sk": sizes["sk"], "msg": None, "sm": None}
    for entry in records:
        values = entry.record.values
        for name, size in sizes.items():
            if name not in values:
                line = max(entry.lines.values())
                return f"line {line}: no {name}; is it cut short, or for another kind of scheme?"
            if size is not None and len(values[name]) != size:
                return (
                    f"line {entry.lines[name]}: {name} has {len(values[name])} bytes, and "
                    f"{implementation.primitive}'s has {size}; is it cut short, or for another "
                    "parameter set?"
                )
    return ""


def check_records(
    executor: Executor, configuration: Configuration, records: Sequence[FileRecord]
) -> None:
    requests = [
        Record(e.record.count, {k: v for k, v in e.record.values.items() if k in ("seed", "msg")})
        for e in records
    ]
    for entry, got in zip(records, respond(executor, configuration, requests), strict=True):
        known = {name: v for name, v in entry.record.values.items() if name in got.values}
        if found := record_difference(got, Record(got.count, known)):
            name, how = found
            raise FaultError(
                str(configuration.implementation),
                "disagrees with the known answers",
                f"record {got.count} (line {entry.lines[name]}), {how}",
                f"Its requests for randomness were {describe_draws(got.draws.get(name, ()))}.",
            )
