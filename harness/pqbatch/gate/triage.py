"""Proves both builds correct, and closes every pair that cannot or need not be measured."""

from collections.abc import Sequence

from pqbatch.check.admission import Obstacle, admit
from pqbatch.check.verdict import Verdict
from pqbatch.gate.sequential import GateVerdict
from pqbatch.gate.sides import Side
from pqbatch.gate.suite import BuildPair
from pqbatch.plugins.case import Case
from pqbatch.results.columns import spell_checks


def triage(
    pairs: Sequence[BuildPair], base: Side, head: Side, obstacle: Obstacle, seed: int
) -> None:
    in_head = [pair.head for pair in pairs if pair.head]
    in_base = [pair.base for pair in pairs if pair.head and pair.base]
    of_head, of_base = (
        admit(side.catalog, cases, seed, obstacle, title=f"checking {side.origin.role}")
        for side, cases in ((head, in_head), (base, in_base))
    )
    for pair in pairs:
        if pair.head is None:
            pair.lose("HEAD does not have it")
            continue
        now, before = of_head[pair.head], of_base[pair.base] if pair.base else None
        if now.fault:
            pair.close(GateVerdict.WRONG, str(now.fault))
        elif before and (lost := _lost_checks(pair, before.verdict, now.verdict)):
            pair.close(GateVerdict.WRONG, lost)
        elif before is None and base.troubles:
            pair.close(GateVerdict.INCONCLUSIVE, "BASE did not build or load in full")
        elif before is None:
            pair.close(GateVerdict.NEW, now.verdict.detail and f"unchecked: {now.verdict.detail}")
        elif before.refusal and now.refusal:
            pair.close(GateVerdict.SKIPPED, now.refusal)
        elif before.refusal:
            pair.close(GateVerdict.NEW, f"in BASE, {before.refusal}")
        elif now.refusal:
            pair.lose(f"only BASE can be measured here: {now.refusal}")
        else:
            pair.verdicts = (before.verdict, now.verdict)
            if now.omitted_checks:
                pair.notes.append(f"it leaves out {spell_checks(now.omitted_checks)}")
            judged_as = before if _must_match_base(pair, base, head) else now
            pair.references = (before.reference, judged_as.reference)


def _lost_checks(pair: BuildPair, before: Verdict, now: Verdict) -> str:
    """Say which input checks BASE makes and HEAD does not, in any operation: they cost time."""
    if now.status != "ok" or any(waiver.changed_output for waiver in pair.waivers):
        return ""
    lost = [
        f"{operation} no longer makes {spell_checks(name)}"
        for operation, checks in before.input_checks.items()
        for name, is_made in checks.items()
        if is_made and operation in now.references
        if not now.input_checks.get(operation, {}).get(name)
    ]
    return "; ".join(lost)


def _must_match_base(pair: BuildPair, *sides: Side) -> bool:
    """Hold HEAD to BASE's outputs, since a change to a lone or a reference implementation passes
    every check that has no digest; unless the outputs were meant to change."""
    old, new = pair.cases
    digests = [
        side.catalog.kat_sha256(case.implementation)
        for side, case in zip(sides, pair.cases, strict=True)
    ]
    reasons = [waiver.reason for waiver in pair.waivers if waiver.changed_output]
    if all(digests) and digests[0] != digests[1]:
        reasons.append("it declares another known answer")
    if _interface(old) != _interface(new):
        reasons.append("its fields changed")
    if reasons:
        pair.notes.append(f"outputs not compared with BASE's: {reasons[0]}")
    return not reasons


def _interface(case: Case) -> list[tuple[str, int, bool, bool]]:
    fields = case.operation.inputs + case.operation.outputs
    return [(each.name, each.size, each.shared, each.variable) for each in fields]
