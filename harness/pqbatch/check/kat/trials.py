"""Runs known answers of any format: for each, a few operations and what they must give."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pqbatch.check.differences import byte_difference
from pqbatch.check.kat.lanes import in_every_lane
from pqbatch.plugins.descriptors import Configuration, Implementation, Operation
from pqbatch.plugins.execution import OK, REJECTED, Executor, Result, Values, status_name
from pqbatch.plugins.randomness import GENERATORS, SEED_BYTES, Generator, Supply

_ERROR = 2
_MAX_CONTEXT = 255  # bytes, in FIPS 204 and 205
_HASHES = {"SHA-256": "sha256", "SHA3-256": "sha3_256", "SHAKE256": "shake_256"}
ANY_HASH = tuple(_HASHES)
# Code with no operation for a key's check may still make it in the one that uses the key.
_KEY_USERS = {"check-pk": "encaps", "check-sk": "decaps"}
_LACKS = {
    "context": "takes no context",
    "internal": "has no internal interface",
    "prehash": "has no pre-hash interface",
    "mu": "takes no external mu",
}


class CannotRunError(Exception):
    """An answer that is counted and named, and never passed. The message says why."""


@dataclass(frozen=True)
class Answer:
    value: bytes
    hashes: tuple[str, ...] = ()  # if it is a digest of the output, or its start, by one of these
    line: int = 0

    def difference(self, name: str, got: bytes) -> str:
        if not self.hashes:
            return byte_difference(name, got, self.value)
        digests = [_digest(function, got, len(self.value)) for function in self.hashes]
        if self.value in digests:
            return ""
        return f"{self.hashes[0]} of {name}: got {digests[0].hex()}, expected {self.value.hex()}"


def _digest(function: str, data: bytes, length: int) -> bytes:
    hashed: Any = hashlib.new(_HASHES[function], data)
    return bytes(
        hashed.digest()[: max(length, 16)] if hashed.digest_size else hashed.digest(length)
    )


@dataclass(frozen=True)
class Step:
    operation: Operation
    given: Values = field(default_factory=dict)  # other inputs are earlier outputs, else drawn
    answers: Mapping[str, Answer] = field(default_factory=dict)
    coins: bytes | None = None  # None: from the trial's generator
    knobs: Mapping[str, str] = field(default_factory=dict)
    agrees: bool = False  # it must give again what an earlier step gave
    altered_sk_byte: int | None = None
    excuse: str = ""  # why other outputs than the answers would say nothing of the code
    title: str = ""  # in the result, if not the operation's name


@dataclass(frozen=True, eq=False)
class Trial:
    steps: Sequence[Step]
    seed: bytes = bytes(SEED_BYTES)
    must_fail: bool = False  # some step must refuse its inputs, or give another answer
    excuse: str = ""  # why it would say nothing of the code if none did


@dataclass(frozen=True)
class Mismatch:
    step: Step
    field: str  # empty for the status
    how: str


@dataclass
class TrialResult:
    trial: Trial
    item: int
    batch: int
    mismatch: Mismatch | None = None
    refuser: Step | None = None  # of a trial that must fail
    excused: list[tuple[Step, str]] = field(default_factory=list)
    draws: dict[str, tuple[int, ...]] = field(default_factory=dict)  # by output


def operation_for(implementation: Implementation, name: str, context: bytes = b"") -> Operation:
    """Return the operation, or the plain one where that does the same."""
    plain, _, interface = name.partition("-")
    if name not in implementation.operations and interface == "context" and not context:
        name = plain
    if name not in implementation.operations:
        raise CannotRunError(f"this code {_LACKS.get(interface, f'has no {name}')}")
    return implementation.operations[name]


def key_check(implementation: Implementation, name: str, key: bytes) -> tuple[Step, str]:
    """Return the step of check-pk or check-sk, and the excuse if it lets a bad key through."""
    key_name = name.removeprefix("check-")
    if name in implementation.operations:
        return Step(implementation.operations[name], {key_name: key}), ""
    user = implementation.operations[_KEY_USERS[name]]
    excuse = f"this code has no {name}, and its {user.name} accepts a key that should be refused"
    return Step(user, {key_name: key}), excuse


def is_key_check(name: str) -> bool:
    return name in _KEY_USERS


def run_in_every_lane(
    executor: Executor, configuration: Configuration, trials: Sequence[Trial]
) -> Iterator[TrialResult]:
    """Yield an outcome for each trial, or several if they are too few to fill the lanes."""
    alike: dict[object, list[Trial]] = defaultdict(list)
    for trial in trials:
        alike[tuple((s.operation.name, *s.knobs.items()) for s in trial.steps)].append(trial)
    for group in alike.values():
        operations = [step.operation for step in group[0].steps]
        for batch in in_every_lane(group, configuration.implementation, operations):
            yield from run_together(executor, configuration, batch)


def run_together(
    executor: Executor, configuration: Configuration, trials: Sequence[Trial]
) -> list[TrialResult]:
    """The trials must have the same operations and knobs."""
    implementation = configuration.implementation
    seeded = GENERATORS[implementation.kat_generator]
    runs = [_Attempt(TrialResult(t, i, len(trials)), seeded(t.seed)) for i, t in enumerate(trials)]
    for number, first in enumerate(trials[0].steps):
        going = [(run, run.outcome.trial.steps[number]) for run in runs if not run.is_over]
        if not going:
            break
        setting = implementation.configure(dict(configuration.settings) | dict(first.knobs))
        items = [run.inputs(step) for run, step in going]
        sources = [run.generator if s.coins is None else Supply(s.coins) for run, s in going]
        results = executor.run(setting, first.operation, items, sources)
        for (run, step), inputs, result in zip(going, items, results, strict=True):
            run.judge(step, inputs, result)
    return [run.finish() for run in runs]


@dataclass
class _Attempt:
    outcome: TrialResult
    generator: Generator
    made: dict[str, bytes] = field(default_factory=dict)
    is_over: bool = False

    def inputs(self, step: Step) -> Values:
        known = {**self.made, **step.given}
        inputs = {
            each.name: known[each.name] if each.name in known else self.generator.draw(each.size)
            for each in step.operation.inputs
        }
        if step.altered_sk_byte is not None:
            key = bytearray(inputs["sk"])
            key[step.altered_sk_byte % len(key)] ^= 1
            inputs["sk"] = bytes(key)
        return inputs

    def judge(self, step: Step, inputs: Values, result: Result) -> None:
        outcome = self.outcome
        if result.status != OK:
            self.is_over = True
            # Wrapped code has one way to fail. Verification errs only on a context past its limit.
            may_err = bool(step.operation.outputs) or len(inputs.get("context", b"")) > _MAX_CONTEXT
            is_refusal = result.status == REJECTED or (result.status == _ERROR and may_err)
            if outcome.trial.must_fail and is_refusal:
                outcome.refuser = step
            else:
                wanted = status_name(REJECTED if outcome.trial.must_fail else OK)
                how = f"status: got {status_name(result.status)}, expected {wanted}"
                outcome.mismatch = Mismatch(step, "", how)
            return
        outputs = dict(result.outputs)
        if "sig" in outputs and "msg" in inputs:
            outputs["sm"] = outputs["sig"] + inputs["msg"]
        for name in outputs:
            outcome.draws.setdefault(name, result.draws)
        earlier = {n: Answer(self.made[n]) for n in outputs if step.agrees and n in self.made}
        got = {**inputs, **outputs}
        self.made |= outputs
        for name, answer in (earlier | dict(step.answers)).items():
            if how := answer.difference(name, got[name]):
                self._differs(Mismatch(step, name, how), result)
                return

    def _differs(self, mismatch: Mismatch, result: Result) -> None:
        step, excuse = mismatch.step, mismatch.step.excuse
        if step.coins and not result.draws and step.operation.name.startswith("sign"):
            excuse = "this code signs with no randomness"
        if excuse:
            self.outcome.excused.append((step, excuse))
            return
        self.is_over = True
        if self.outcome.trial.must_fail:
            self.outcome.refuser = step
        else:
            self.outcome.mismatch = mismatch

    def finish(self) -> TrialResult:
        trial = self.outcome.trial
        if trial.must_fail and not self.is_over:
            if trial.excuse:
                self.outcome.excused += [(step, trial.excuse) for step in trial.steps]
            else:
                how = "status: got OK, expected REJECTED"
                self.outcome.mismatch = Mismatch(trial.steps[-1], "", how)
        return self.outcome
