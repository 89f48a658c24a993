"""Holds an implementation to the records of a .rsp file, and says what was and was not run."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pqbatch.check.differences import compare_draws, describe_draws
from pqbatch.check.kat import names
from pqbatch.check.kat.coins import measure_appetite
from pqbatch.check.kat.entries import SECTION
from pqbatch.check.kat.planning import ROUND_TRIP, RecordPlan, plan_record
from pqbatch.check.kat.reading import Reading, names_other_interface, read_for
from pqbatch.check.kat.records import place_in
from pqbatch.check.kat.trials import Mismatch, TrialResult, run_in_every_lane, run_together
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import RecordRules

_MOST_NAMES = 8


def spell_names(spellings: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(spellings))
    more = f" and {len(distinct) - _MOST_NAMES} more" if len(distinct) > _MOST_NAMES else ""
    return ", ".join(distinct[:_MOST_NAMES]) + more


def count_records(count: int) -> str:
    return f"{count} record{'s' * (count != 1)}"


@dataclass
class RecordTally:
    passed: int = 0
    rejected: int = 0
    operations: Counter[str] = field(default_factory=Counter)
    # By what was not run (empty for the whole record) and why: the records' numbers.
    not_run: dict[tuple[str, str], list[int]] = field(default_factory=lambda: defaultdict(list))
    unused: list[str] = field(default_factory=list)

    def add(self, plan: RecordPlan, outcome: TrialResult | None) -> None:
        record, steps = plan.reading.source, plan.trial.steps
        excused = outcome.excused if outcome else []
        run = [step for step in steps if not any(step is other for other, _ in excused)]
        checks = (step.answers or step.title or not step.operation.outputs for step in run)
        if outcome and outcome.refuser:
            run = [outcome.refuser]
        elif not any(checks) and not record.verdict:
            run = []
        reasons = [*((step.operation.name, why) for step, why in excused), *plan.left_out.items()]
        left_out = {(what if run else "", why): None for what, why in reasons}
        if not run and not left_out:
            left_out["", f"no operation can be checked with {_fields_of(plan.reading)} alone"] = (
                None
            )
        for key in left_out:
            self.not_run[key].append(record.count)
        if run:
            self.passed += 1
            self.rejected += plan.trial.must_fail
            self.operations.update(list(dict.fromkeys(s.title or s.operation.name for s in run)))
            used = set(map(id, plan.used))
            coins = {id(each.entry): len(each.data) for each in plan.reading.coins.values()}
            self.unused += [
                f"{e.spelling} of {coins[id(e)]} bytes" if id(e) in coins else e.spelling
                for e in record.entries
                if id(e) not in used and e.name not in (SECTION, *names.PARAMETER_SETS)
            ]

    def __str__(self) -> str:
        parts = [self._what_passed()] if self.passed else []
        for (what, why), counts in self.not_run.items():
            which = f"record {counts[0]}"
            if len(counts) > 1:
                which = f"{count_records(len(counts))} (from record {counts[0]})"
            parts.append(
                f"{what} not run for {which}: {why}" if what else f"{which} not run: {why}"
            )
        return "; ".join(parts + [f"not used: {spell_names(self.unused)}"] * bool(self.unused))

    def _what_passed(self) -> str:
        shown = [
            name if count == self.passed else f"{name} ({count})"
            for name, count in sorted(self.operations.items(), key=lambda e: e[0] == ROUND_TRIP)
        ]
        alone = " alone" * (len(shown) == 1)
        rejected = f", {self.rejected} rightly rejected" * bool(self.rejected)
        return f"{count_records(self.passed)}{rejected}: {', '.join(shown)}{alone}"


def _fields_of(reading: Reading) -> str:
    entries = reading.source.entries
    return spell_names(entry.spelling for entry in entries if entry.holds_data())


@dataclass(frozen=True)
class RecordCheck:
    executor: Executor
    configuration: Configuration
    rules: RecordRules
    peer: Configuration  # the reference or a rival, or itself; it only explains a mismatch
    peer_is_reference: bool
    file_name: str = ""

    def run(self, readings: Sequence[Reading]) -> RecordTally:
        """Raise UnavailableError for a mismatch that a field not understood could explain."""
        plans = self._plan(self.configuration, readings)
        by_trial = {plan.trial: plan for plan in plans if plan.trial.steps}
        trials = list(by_trial)
        outcomes = {}
        alone = run_together(self.executor, self.configuration, trials[:1]) if trials else []
        doubted = ""
        for part in (alone, run_in_every_lane(self.executor, self.configuration, trials)):
            for outcome in part:
                if outcome.mismatch:
                    plan = by_trial[outcome.trial]
                    if not doubted or not self._doubts(plan, outcome.mismatch):
                        doubted = self._blame(plan, outcome, outcome.mismatch)
                elif outcome.excused or outcome.trial not in outcomes:
                    outcomes[outcome.trial] = outcome
        if doubted:
            raise UnavailableError(doubted)
        tally = RecordTally()
        for plan in plans:
            tally.add(plan, outcomes.get(plan.trial))
        return tally

    def _plan(self, configuration: Configuration, readings: Sequence[Reading]) -> list[RecordPlan]:
        # Code that draws too little must not turn the file's coins into a field left unused.
        standard = self.peer if self.peer_is_reference else configuration
        appetite = functools.cache(functools.partial(measure_appetite, self.executor, standard))
        implementation = configuration.implementation
        return [plan_record(implementation, self.rules, each, appetite) for each in readings]

    def _doubts(self, plan: RecordPlan, mismatch: Mismatch) -> list[str]:
        doubts = [f"{e.spelling} (line {e.line})" for e in plan.doubts]
        answer = mismatch.step.answers.get(mismatch.field)
        if answer and answer.hashes:
            doubts.append(f"the hash function that shortened {mismatch.field}")
        is_signature = self.configuration.implementation.kind is kinds.SIGNATURE
        if is_signature and names_other_interface(self.file_name) and not plan.reading.settings:
            doubts.append("the interface in the file's name")
        return doubts

    def _blame(self, plan: RecordPlan, outcome: TrialResult, mismatch: Mismatch) -> str:
        """Raise the fault, or return why the mismatch is none."""
        record, step = plan.reading.source, mismatch.step
        answer = step.answers.get(mismatch.field)
        place = f"record {record.count} (line {answer.line if answer else record.line})"
        peers = self._peers_outcome(plan)
        doubts = self._doubts(plan, mismatch)
        if doubts and (peers is None or peers.mismatch):
            return (
                f"cannot judge: {step.operation.name} disagrees with {place}, but "
                f"{spell_names(doubts)} could be the cause, and {'are' if doubts[1:] else 'is'} "
                "not understood"
            )
        how = mismatch.how
        if step.title:
            how = f"its pk and sk fail a round trip, {how}"
        elif plan.trial.must_fail:
            how = f"which must be rejected, {how}"
        raise FaultError(
            str(self.configuration.implementation),
            f"{step.operation.name} disagrees with the known answers",
            f"{place}, {how}",
            *place_in(outcome.item, outcome.batch),
            *self._causes(outcome, mismatch, peers),
        )

    def _peers_outcome(self, plan: RecordPlan) -> TrialResult | None:
        if self.peer.implementation is self.configuration.implementation:
            return None
        self.executor.close()  # wrong code may have damaged its process
        try:
            reading = read_for(self.peer.implementation, self.rules, plan.reading.source)
            (theirs,) = self._plan(self.peer, [reading])
            if theirs.left_out or not theirs.trial.steps:
                return None
            (outcome,) = run_together(self.executor, self.peer, [theirs.trial])
        except (FaultError, UnavailableError):
            return None  # a fault of the peer's own must not take this one's place
        return outcome

    def _causes(
        self, outcome: TrialResult, mismatch: Mismatch, peers: TrialResult | None
    ) -> list[str]:
        causes = []
        ours, theirs = outcome.draws, peers.draws if peers else {}
        # A request too many or too few shows only in the next operation's output.
        suspect = next((n for n in ours if ours[n] != theirs.get(n, ours[n])), mismatch.field)
        if peers and self.peer_is_reference and (ours.get(suspect) or theirs.get(suspect)):
            causes.append(compare_draws(ours.get(suspect, ()), theirs.get(suspect, ()), suspect))
        elif ours.get(suspect):
            causes.append(f"Its requests for randomness were {describe_draws(ours[suspect])}.")
        if peers and peers.mismatch:
            peer = f"The reference {self.peer}" if self.peer_is_reference else self.peer
            causes.append(
                f"{peer} disagrees with this record too; is the file damaged, or for another "
                "version of the scheme?"
            )
        elif mismatch.step.operation.name == "verify" and not (
            peers or outcome.trial.must_fail or mismatch.step.title
        ):
            causes.append(
                "If the file signs with a context, a pre-hash or the internal interface, its "
                "records must say so: ctx, hashAlg, or interface = internal."
            )
        return causes
