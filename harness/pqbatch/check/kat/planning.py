"""Turns a record into the operations that its fields allow."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pqbatch.check.kat import names
from pqbatch.check.kat.coins import Appetite, Coins, Randomness, find_randomness
from pqbatch.check.kat.entries import Entry
from pqbatch.check.kat.prehash import pre_hash
from pqbatch.check.kat.reading import Reading
from pqbatch.check.kat.records import steps
from pqbatch.check.kat.trials import (
    ANY_HASH,
    Answer,
    CannotRunError,
    Step,
    Trial,
    key_check,
    operation_for,
)
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Implementation, Operation
from pqbatch.plugins.primitives import RecordRules
from pqbatch.plugins.randomness import SEED_BYTES

ROUND_TRIP = "a round trip with its keys"
_NOT_DETERMINISTIC = "no randomness is given, and the signature is not the deterministic one"


@dataclass
class RecordPlan:
    reading: Reading
    trial: Trial
    used: list[Entry]
    left_out: dict[str, str]  # why, by what was not run
    doubts: list[Entry]  # not understood, and may change the result


def plan_record(
    implementation: Implementation, rules: RecordRules, reading: Reading, appetite: Appetite
) -> RecordPlan:
    planner = _Planner(implementation, rules, reading)
    if reading.misfit:
        planner.left_out[""] = reading.misfit
    elif implementation.kind is kinds.KEM:
        planner.randomness = find_randomness(reading, rules, "encaps", appetite)
        planner.plan_kem()
    elif implementation.kind is kinds.SIGNATURE:
        planner.randomness = find_randomness(reading, rules, "sign", appetite)
        planner.plan_signature()
    else:
        planner.plan_chain()
    seed = planner.randomness.seed
    if seed:  # it may stand in for coins that could not be placed
        planner.doubts += [c.entry for c in reading.coins.values() if c.entry not in planner.used]
    trial = Trial(
        planner.steps, seed.data if seed else bytes(SEED_BYTES), reading.must_fail, planner.excuse
    )
    return RecordPlan(reading, trial, planner.used, planner.left_out, planner.doubts)


class _Planner:
    def __init__(
        self, implementation: Implementation, rules: RecordRules, reading: Reading
    ) -> None:
        self._implementation = implementation
        self._operations = implementation.operations
        self._rules = rules
        self._reading = reading
        self._fields = reading.fields
        self._made: set[str] = set()
        self.randomness = Randomness()
        self.steps: list[Step] = []
        self.used: list[Entry] = []
        self.left_out: dict[str, str] = {}
        self.doubts = list(reading.doubts)
        self.excuse = ""

    def _has(self, *wanted: str) -> bool:
        return all(name in self._fields or name in self._made for name in wanted)

    def _answers_any(self, *outputs: str) -> bool:
        return any(name in self._fields or name in self._reading.digests for name in outputs)

    def _given(self, *wanted: str) -> dict[str, bytes]:
        found = {name: self._fields[name] for name in wanted if name in self._fields}
        self.used += [value.entry for value in found.values()]
        return {name: value.data for name, value in found.items()}

    def _answers(self, outputs: Iterable[str]) -> dict[str, Answer]:
        answers = {}
        for name in outputs:
            if value := self._fields.get(name):
                answers[name] = Answer(value.data, line=value.entry.line)
            elif value := self._reading.digests.get(name):
                answers[name] = Answer(value.data, ANY_HASH, value.entry.line)
            self.used += [value.entry] if value else []
        return answers

    def _coins(self, operation: str) -> Coins | None:
        return self.randomness.by_operation.get(operation) or self.randomness.seed

    def _add_random(self, step: Step, coins: Coins) -> None:
        name = coins.entries[0].spelling
        excuse = f"{name} is not its randomness, though as long" if coins.is_guess else ""
        data = None if coins is self.randomness.seed else coins.data
        self.steps.append(replace(step, coins=data, excuse=excuse))
        self.used += coins.entries
        self._made |= {made.name for made in step.operation.outputs}

    def _plan_keys(self, further_answers: bool) -> None:
        coins = self._coins("keygen")
        if coins and self._reading.must_fail:
            if not self._answers_any("pk", "sk"):
                self._add_random(Step(self._operations["keygen"]), coins)
        elif coins and (further_answers or self._answers_any("pk", "sk")):
            step = Step(self._operations["keygen"], answers=self._answers(["pk", "sk"]))
            self._add_random(step, coins)

    def plan_kem(self) -> None:
        encaps, decaps = self._operations["encaps"], self._operations["decaps"]
        self._plan_keys(self._answers_any("ct", "ss") or bool(self._reading.further_pairs))
        if self._reading.must_fail:
            self._plan_kem_refusal()
            return
        coins = self._coins("encaps")
        is_sure = False
        if coins and self._has("pk") and self._answers_any("ct", "ss"):
            self._add_random(Step(encaps, self._given("pk"), self._answers(["ct", "ss"])), coins)
            is_sure = not coins.is_guess
        elif {"pk", "sk"} <= self._fields.keys() and not self._made:
            self.steps.append(Step(encaps, self._given("pk"), title=ROUND_TRIP))
            self.steps.append(Step(decaps, self._given("sk"), agrees=True, title=ROUND_TRIP))
        if self._has("sk") and (is_sure or {"ct", "ss"} <= self._fields.keys()):
            given = self._given("sk", "ct")
            self.steps.append(Step(decaps, given, self._answers(["ss"]), agrees=is_sure))
        for ct, ss in self._reading.further_pairs if self._has("sk") else ():
            answer = Answer(ss.data, line=ss.entry.line)
            self.steps.append(Step(decaps, self._given("sk") | {"ct": ct.data}, {"ss": answer}))
            self.used += [ct.entry, ss.entry]
        if not self.steps and self._reading.source.verdict:
            self._plan_key_checks()

    def _plan_key_checks(self) -> None:
        for name, key in self._given("pk", "sk").items():
            step, excuse = key_check(self._implementation, f"check-{name}", key)
            self.steps.append(step)
            if name == "pk" or "ct" not in self._fields:
                self.excuse = self.excuse or excuse

    def _plan_kem_refusal(self) -> None:
        """Such a record does not say which field is bad, so any refusal will do."""
        encaps, decaps = self._operations["encaps"], self._operations["decaps"]
        opens = self._has("sk") and "ct" in self._fields
        if opens:
            self.steps.append(Step(decaps, self._given("sk", "ct"), self._answers(["ss"])))
            if (byte := self._rules.rejection_byte) is None:
                self.excuse = "its decaps gives no sign of a rejection"
            else:
                given = self._given("sk", "ct")
                self.steps.append(Step(decaps, given, agrees=True, altered_sk_byte=byte))
        coins = self.randomness.by_operation.get("encaps")
        # In code with no check of the key, other outputs would pass for a refusal of the key.
        encapsulates = not opens and self._has("pk") and "check-pk" in self._operations
        if coins and encapsulates and self._answers_any("ct", "ss"):
            self._add_random(Step(encaps, self._given("pk"), self._answers(["ct", "ss"])), coins)
        self._plan_key_checks()
        if not opens and not self._answers_any("pk", "sk"):
            self.steps.clear()

    def plan_signature(self) -> None:
        is_signed = self._answers_any("sig", "sm")
        self._plan_keys(is_signed and self._has("msg"))
        try:
            if is_signed:
                self._plan_signing()
        except CannotRunError as reason:
            self.left_out["sign, verify"] = str(reason)
        if self._reading.must_fail and not any(not s.operation.outputs for s in self.steps):
            self.steps.clear()

    def _plan_signing(self) -> None:
        message, signatures = self._message_and_signatures()
        interface, inputs = self._interface(message)
        context = inputs.get("context", b"")
        sign, verify = (
            operation_for(self._implementation, f"{name}{interface}", context)
            for name in ("sign", "verify")
        )
        self.used += [self._fields[n].entry for n in names.FREE_FORM if n in self._fields]
        self.used += self._reading.settings.values()
        is_compared = False
        if self._has("sk") and not self._reading.must_fail:
            is_compared = self._plan_sign(sign, verify, inputs)
        if not self._has("pk"):
            return
        shape = next(each for each in verify.inputs if each.name == "sig")
        for name, signature in signatures.items():
            if not shape.variable and len(signature) != shape.size:
                raise CannotRunError("its signature has a length that this code cannot be given")
            self.steps.append(Step(verify, self._given("pk") | inputs | {"sig": signature}))
            self._given(name)
        if not signatures and not is_compared:
            self.left_out["verify"] = "its sm does not end with its msg"

    def _plan_sign(self, sign: Operation, verify: Operation, inputs: Mapping[str, bytes]) -> bool:
        """Return whether another signature than the record's would be a fault."""
        if sign.name == "sign" and "sm" in self._fields:
            sign = self._operations.get("sign-attached", sign)
        outputs = {made.name for made in sign.outputs} | ({"sm"} if "msg" in inputs else set())
        step = Step(sign, self._given("sk") | dict(inputs), self._answers(sorted(outputs)))
        stated = self._reading.settings.get("deterministic")
        is_deterministic = bool(stated and _is_on(stated))
        coins = self._coins("sign")
        if coins and not (is_deterministic and coins is self.randomness.seed):
            self._add_random(step, coins)
            return not coins.is_guess
        knobs = self._rules.deterministic
        is_able = knobs is not None and knobs.keys() <= self._implementation.knobs.keys()
        if is_able:
            step = replace(step, coins=b"", knobs=knobs or {})
        is_sure = is_deterministic and is_able
        self.steps.append(step if is_sure else replace(step, excuse=_NOT_DETERMINISTIC))
        if not is_sure and "pk" in self._fields and "pk" not in self._made:
            if sign.name == "sign-attached":
                self.steps.append(Step(self._operations["sign"], step.given, title=ROUND_TRIP))
            self.steps.append(Step(verify, self._given("pk") | dict(inputs), title=ROUND_TRIP))
        return is_sure

    def _message_and_signatures(self) -> tuple[bytes, dict[str, bytes]]:
        signed = self._fields.get("sm")
        if "msg" in self._fields:
            message = self._fields["msg"].data
        elif signed:
            shape = self._operations["sign"].outputs[0]
            message = signed.data[shape.size :]
            self.doubts += [signed.entry] * shape.variable  # where the signature ends is a guess
        else:
            raise CannotRunError("it has a signature and no message")
        signatures = {"sig": self._fields["sig"].data} if "sig" in self._fields else {}
        if signed and signed.data.endswith(message):
            signatures["sm"] = signed.data[: len(signed.data) - len(message)]
        return message, signatures

    def _interface(self, message: bytes) -> tuple[str, dict[str, bytes]]:
        """Return the suffix of the operations that the record is for, and their inputs."""
        settings = self._reading.settings
        context = self._fields["context"].data if "context" in self._fields else b""
        if "mu" in settings and _is_on(settings["mu"]):
            raise CannotRunError("it signs an external mu")
        if stated := settings.get("interface"):
            if stated.unquoted.lower() in ("internal", "raw") and not context:
                return "-internal", {"msg": message}
            if stated.unquoted.lower() not in ("external", "pure"):
                self.doubts.append(stated)
        stated = settings.get("prehash") or settings.get("hash")
        if stated and _is_on(stated):
            operation_for(self._implementation, "sign-prehash")
            digest, oid = pre_hash(settings.get("hash", stated).unquoted, message)
            return "-prehash", {"digest": digest, "oid": oid, "context": context}
        return "-context" if context else "", {"msg": message, "context": context}

    def plan_chain(self) -> None:
        """Plan a key agreement or a map: all of it from a seed, else what needs no randomness."""
        seed = self._reading.coins.get("seed")
        if self._reading.must_fail:
            self.left_out[""] = f"a {self._implementation.kind.name} rejects nothing"
            return
        if seed and len(seed.data) == SEED_BYTES:
            self.randomness.seed = Coins(seed.data, [seed.entry])
        for operation in steps(self._implementation):
            inputs, outputs = operation.shape
            if coins := self.randomness.seed:
                drawn = [name for name in inputs if name not in self._made]
                step = Step(operation, answers=self._answers([*drawn, *outputs]), agrees=True)
                self._add_random(step, coins)
            elif inputs and self._has(*inputs) and self._answers_any(*outputs):
                self.steps.append(Step(operation, self._given(*inputs), self._answers(outputs)))
        if not any(step.answers for step in self.steps):
            self.steps.clear()


def _is_on(setting: Entry) -> bool:
    text = setting.unquoted.lower()
    return text not in ("", "0", "none", "pure") and names.says_yes(text) is not False
