"""Runs ACVP cases on an implementation, by the rules in its scheme's data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pqbatch.check.kat.acvp_file import AcvpCase, value_of
from pqbatch.check.kat.names import squash
from pqbatch.check.kat.trials import (
    Answer,
    CannotRunError,
    Step,
    Trial,
    is_key_check,
    key_check,
    operation_for,
    run_in_every_lane,
)
from pqbatch.errors import FaultError
from pqbatch.plugins.descriptors import Configuration, Implementation, Operation
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import Primitive


@dataclass
class AcvpTally:
    passed: int = 0
    has_seed_keys: bool = False
    not_run: dict[str, list[AcvpCase]] = field(default_factory=dict)  # by reason

    def __str__(self) -> str:
        left = (f"{name_cases(cases)} not run: {why}" for why, cases in self.not_run.items())
        seeds = ["no secret key was compared, since its own is a seed"] * self.has_seed_keys
        return "; ".join([f"{self.passed} case{'s' * (self.passed != 1)} passed", *seeds, *left])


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
    return _is(case.get("parameterSet"), primitive.aliases.get("acvp", primitive.name))


def check_cases(
    executor: Executor,
    configuration: Configuration,
    primitive: Primitive,
    cases: Iterable[AcvpCase],
) -> AcvpTally:
    tally = AcvpTally(has_seed_keys=bool(configuration.implementation.seed_bytes))
    by_trial: dict[Trial, AcvpCase] = {}
    for case in cases:
        try:
            by_trial[_prepare(configuration.implementation, primitive, case)] = case
        except CannotRunError as reason:
            tally.not_run.setdefault(str(reason), []).append(case)

    excuses: dict[Trial, str] = {}
    for outcome in run_in_every_lane(executor, configuration, list(by_trial)):
        if found := outcome.mismatch:
            what = f"{found.step.operation.name} disagrees with the known answers"
            place = f"tcId {by_trial[outcome.trial]['tcId']}, {found.how}"
            raise FaultError(str(configuration.implementation), what, place)
        for _, excuse in outcome.excused:
            excuses[outcome.trial] = excuse
    for trial, excuse in excuses.items():
        tally.not_run.setdefault(excuse, []).append(by_trial[trial])
    tally.passed = len(by_trial) - len(excuses)
    return tally


def _is(theirs: object, ours: object) -> bool:
    return squash(str(theirs)) == squash(str(ours))


def _prepare(implementation: Implementation, primitive: Primitive, case: AcvpCase) -> Trial:
    if not primitive.acvp:
        raise CannotRunError(f"the data of {primitive.name} has no acvp rules")
    rules = [r for r in primitive.acvp if all(_is(case.get(k), v) for k, v in r.when.items())]
    names = {ours: theirs for rule in rules for ours, theirs in rule.fields.items()}
    knobs = {name: value for rule in rules for name, value in rule.knobs.items()}
    wanted = next((rule.operation for rule in rules if rule.operation), None)
    if wanted is None:
        asked = dict.fromkeys(key for rule in primitive.acvp if rule.operation for key in rule.when)
        stated = [f"{key} {str(case[key])[:40]!r}" for key in asked if case.get(key) is not None]
        kind = ", ".join(stated) or f"no {' or '.join(asked)}"
        raise CannotRunError(f"no operation serves a case with {kind}")

    steps: list[Step] = []
    seed_names = [name for rule in rules for name in rule.keys_from]
    if seed_names and seed_names[0] not in case and "seed" in case:
        seed_names = ["seed"]  # the parts, joined
    if seed_names and (seed_names[0] in case or names.get("sk", "sk") not in case):
        seed = b"".join(value_of(case, name) for name in seed_names)
        steps.append(Step(implementation.operations["keygen"], coins=seed))
    made = {each.name for step in steps for each in step.operation.outputs}

    excuse = ""
    if is_key_check(wanted) and not made:
        key = wanted.removeprefix("check-")
        step, excuse = key_check(implementation, wanted, value_of(case, names.get(key, key)))
    else:
        context = value_of(case, "context") if case.get("context") else b""
        operation = operation_for(implementation, wanted, context)
        if lacking := knobs.keys() - implementation.knobs:
            raise CannotRunError(f"this code has no knob {', '.join(sorted(lacking))}")
        needed = [each.name for each in operation.inputs if each.name not in made]
        inputs = {name: value_of(case, names.get(name, name)) for name in needed}
        coins = b"".join(value_of(case, name) for rule in rules for name in rule.random)
        step = Step(operation, inputs, _answers(operation, names, case), coins, knobs)

    if implementation.seed_bytes and "sk" in step.given:
        raise CannotRunError("this code takes a secret key only as its seed")
    for each in step.operation.inputs:
        if (
            each.name in step.given
            and not each.variable
            and len(step.given[each.name]) != each.size
        ):
            raise CannotRunError(f"{each.name} does not have {each.size} bytes")
    if not step.answers and not isinstance(case.get("testPassed"), bool):
        raise CannotRunError("there is no expected result; give it with --expected")
    return Trial([*steps, step], must_fail=case.get("testPassed") is False, excuse=excuse)


def _answers(operation: Operation, names: Mapping[str, str], case: AcvpCase) -> dict[str, Answer]:
    answers = {}
    for each in (each for each in operation.outputs if not each.is_seed):
        theirs = names.get(each.name, each.name)
        if theirs in case:
            answers[each.name] = Answer(value_of(case, theirs))
        elif f"{theirs}Sha256" in case:
            answers[each.name] = Answer(value_of(case, f"{theirs}Sha256"), ("SHA-256",))
    return answers
