"""Runs an implementation on the seeds of known-answer records, as NIST's programs do."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pqbatch.check.differences import byte_difference
from pqbatch.check.kat.lanes import batches
from pqbatch.check.kat.transcript import Transcript
from pqbatch.errors import FaultError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration, Implementation, Operation
from pqbatch.plugins.execution import OK, Executor, status_name
from pqbatch.plugins.randomness import GENERATORS, SEED_BYTES

OFFICIAL_COUNT = 100
# Record i signs a message of this many bytes, times i + 1.
_MESSAGE_STEP = 33
# The line that gives a field's length, just before it.
_LENGTH_LINES = {"msg": "mlen", "sm": "smlen"}


@dataclass
class Record:
    count: int
    values: dict[str, bytes]  # in the order of a .rsp file, from the seed on
    draws: dict[str, tuple[int, ...]] = field(default_factory=dict)  # by field, of its operation

    def text(self) -> str:
        lines = [f"count = {self.count}"]
        for name, value in self.values.items():
            if name in _LENGTH_LINES:
                lines.append(f"{_LENGTH_LINES[name]} = {len(value)}")
            lines.append(f"{name} = {value.hex().upper() or '00'}")
        return "".join(f"{line}\n" for line in lines)

    def sha256(self) -> str:
        return hashlib.sha256(self.text().encode()).hexdigest()


def official_requests(implementation: Implementation, count: int) -> Iterator[Record]:
    """Yield the first records of NIST's .req file."""
    master = GENERATORS[implementation.kat_generator](bytes(range(SEED_BYTES)))
    for index in range(count):
        values = {"seed": master.draw(SEED_BYTES)}
        if implementation.kind is kinds.SIGNATURE:
            values["msg"] = master.draw(_MESSAGE_STEP * (index + 1))
        yield Record(index, values)


def file_text(title: str, records: Iterable[Record]) -> str:
    return f"# {title}\n\n" + "".join(f"{record.text()}\n" for record in records)


def request_text(implementation: Implementation, requests: Iterable[Record]) -> str:
    """Return a .req file: no title, and the outputs' names with no values."""
    outputs = dict.fromkeys(made.name for step in steps(implementation) for made in step.outputs)
    names = ["pk", "sk", "smlen", "sm"] if implementation.kind is kinds.SIGNATURE else outputs
    blanks = "".join(f"{name} =\n" for name in names)
    return "".join(f"{request.text()}{blanks}\n" for request in requests)


def steps(implementation: Implementation) -> list[Operation]:
    """Return the operations that make a record, in order."""
    operations = implementation.operations
    if implementation.kind is kinds.SIGNATURE and "sign-attached" in operations:
        return [operations["keygen"], operations["sign-attached"]]
    plain = [name for name, each in operations.items() if each.timed and not each.shared_inputs]
    return [operations[name] for name in implementation.kind.chain or plain]


def respond(
    executor: Executor, configuration: Configuration, requests: Iterable[Record]
) -> Iterator[Record]:
    """Yield the full records. The first goes alone; the rest fill every lane and leave a tail."""
    implementation = configuration.implementation
    pending = list(requests)
    for part in (pending[:1], pending[1:]):
        for batch in batches(part, implementation, steps(implementation)):
            yield from respond_together(executor, configuration, batch)


def respond_together(
    executor: Executor | Transcript, configuration: Configuration, requests: Sequence[Record]
) -> list[Record]:
    implementation = configuration.implementation
    records = [Record(request.count, dict(request.values)) for request in requests]
    generators = [GENERATORS[implementation.kat_generator](r.values["seed"]) for r in requests]
    for operation in steps(implementation):
        for record, generator in zip(records, generators, strict=True):
            for given in operation.inputs:
                if given.name not in record.values:
                    record.values[given.name] = generator.draw(given.size)
        results = executor.run(configuration, operation, [r.values for r in records], generators)
        for item, (record, result) in enumerate(zip(records, results, strict=True)):
            found = "" if result.status == OK else f"status: got {status_name(result.status)}"
            for name, value in result.outputs.items():
                record.draws.setdefault(name, result.draws)
                found = found or byte_difference(name, value, record.values.setdefault(name, value))
            if found:
                what = f"{operation.name} fails the round trip on a known-answer seed"
                place = f"record {record.count}, {found}"
                raise FaultError(str(implementation), what, place, *place_in(item, len(records)))
    for record in records:
        if implementation.kind is kinds.SIGNATURE and "sig" in record.values:
            record.values["sm"] = record.values.pop("sig") + record.values["msg"]
            record.draws["sm"] = record.draws.pop("sig")
    return records


def place_in(item: int, batch: int) -> list[str]:
    return [f"It was item {item} of a batch of {batch}."] * (batch > 1)


def record_difference(got: Record, expected: Record) -> tuple[str, str] | None:
    """Return the first field of `expected` that differs, and how."""
    for name, value in expected.values.items():
        if found := byte_difference(name, got.values.get(name, b""), value):
            return name, found
    return None
