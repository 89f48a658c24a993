"""Runs ACVP cases on an implementation, by the rules in its scheme's data."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pqbatch.comparison import byte_difference
from pqbatch.descriptors import Configuration, Operation
from pqbatch.errors import FaultError
from pqbatch.execution import OK, REJECTED, Executor, Result, Values, status_name
from pqbatch.kat.acvp_file import AcvpCase, CannotRunError, value_of
from pqbatch.kat.lanes import in_every_lane
from pqbatch.primitives import Primitive
from pqbatch.randomness import Supply


@dataclass
class Tally:
    passed: int = 0
    not_run: dict[str, list[AcvpCase]] = field(default_factory=dict)  # by reason

    def __str__(self) -> str:
        left = (f"{name_cases(cases)} not run: {why}" for why, cases in self.not_run.items())
        return "; ".join([f"{self.passed} cases passed", *left])


@dataclass(frozen=True)
class _Job:
    number: int
    inputs: Values
    randomness: bytes
    status: int
    outputs: Mapping[str, bytes]
    output_sha256: Mapping[str, bytes]

    def difference(self, got: Result) -> str:
        if got.status != self.status:
            return f"status: got {status_name(got.status)}, expected {status_name(self.status)}"
        for name, expected in self.outputs.items():
            if found := byte_difference(name, got.outputs[name], expected):
                return found
        for name, expected in self.output_sha256.items():
            if (digest := hashlib.sha256(got.outputs[name]).digest()) != expected:
                return f"SHA-256 of {name}: got {digest.hex()}, expected {expected.hex()}"
        return ""


def name_cases(cases: Sequence[AcvpCase]) -> str:
    """Count cases, and name them by ranges of tcId."""
    ranges: list[list[int]] = []
    for number in sorted(int(case["tcId"]) for case in cases):
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    names = [f"{first}-{last}" if first < last else str(first) for first, last in ranges]
    return f"{len(cases)} (tcId {', '.join(names)})"


def is_for(primitive: Primitive, case: AcvpCase) -> bool:
    return str(case.get("parameterSet")).lower() == primitive.aliases.get("acvp", "").lower()


def check_cases(
    executor: Executor,
    configuration: Configuration,
    primitive: Primitive,
    cases: Iterable[AcvpCase],
) -> Tally:
    tally = Tally()
    alike: dict[tuple[Configuration, Operation], list[_Job]] = defaultdict(list)
    for case in cases:
        try:
            setting, operation, job = _prepare(configuration, primitive, case)
            alike[setting, operation].append(job)
        except CannotRunError as reason:
            tally.not_run.setdefault(str(reason), []).append(case)

    for (setting, operation), jobs in alike.items():
        for batch in in_every_lane(jobs, configuration.implementation, [operation]):
            sources = [Supply(job.randomness) for job in batch]
            results = executor.run(setting, operation, [job.inputs for job in batch], sources)
            for job, result in zip(batch, results, strict=True):
                if found := job.difference(result):
                    what = f"{operation.name} disagrees with the known answers"
                    culprit = str(configuration.implementation)
                    raise FaultError(culprit, what, f"tcId {job.number}, {found}")
        tally.passed += len(jobs)
    return tally


def _prepare(
    configuration: Configuration, primitive: Primitive, case: AcvpCase
) -> tuple[Configuration, Operation, _Job]:
    implementation = configuration.implementation
    rules = [r for r in primitive.acvp if all(case.get(k) == v for k, v in r.when.items())]
    names = {ours: theirs for rule in rules for ours, theirs in rule.fields.items()}
    knobs = {name: value for rule in rules for name, value in rule.knobs.items()}
    wanted = next((rule.operation for rule in rules if rule.operation), None)
    if wanted is None:
        raise CannotRunError("no operation serves this kind of case")
    if (
        lacking := {wanted} - implementation.operations.keys()
        or knobs.keys() - implementation.knobs
    ):
        raise CannotRunError(f"it has no {', '.join(sorted(lacking))}")
    operation = implementation.operations[wanted]

    inputs = {
        each.name: value_of(case, names.get(each.name, each.name)) for each in operation.inputs
    }
    for each in operation.inputs:
        if not each.variable and len(inputs[each.name]) != each.size:
            raise CannotRunError(f"{each.name} does not have {each.size} bytes")
    outputs, digests = {}, {}
    for each in operation.outputs:
        theirs = names.get(each.name, each.name)
        if theirs in case:
            outputs[each.name] = value_of(case, theirs)
        elif f"{theirs}Sha256" in case:
            digests[each.name] = value_of(case, f"{theirs}Sha256")
    if not outputs and not digests and not isinstance(case.get("testPassed"), bool):
        raise CannotRunError("there is no expected result; give it with --expected")

    job = _Job(
        number=int(case["tcId"]),
        inputs=inputs,
        randomness=b"".join(value_of(case, name) for rule in rules for name in rule.random),
        status=REJECTED if case.get("testPassed") is False else OK,
        outputs=outputs,
        output_sha256=digests,
    )
    return implementation.configure(dict(configuration.settings) | knobs), operation, job
