"""Proves both builds correct, and closes every pair that cannot or need not be measured."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from pqbatch.check.examination import BEFORE_TIMING
from pqbatch.check.parallel import check_all
from pqbatch.check.verdict import Verdict, reference_failed
from pqbatch.gate.sequential import GateVerdict
from pqbatch.gate.sides import Side
from pqbatch.gate.suite import BuildPair
from pqbatch.plugins.case import Case
from pqbatch.plugins.descriptors import Configuration
from pqbatch.results.columns import spell_checks

Obstacle = Callable[[Case], str]  # why a correct case cannot be measured here; empty if it can


def admit(
    pairs: Sequence[BuildPair], base: Side, head: Side, obstacle: Obstacle, seed: int
) -> None:
    of_head = _check(head, (pair.head for pair in pairs), seed)
    of_base = _check(base, (pair.base for pair in pairs if pair.head), seed)
    for pair in pairs:
        if pair.head is None:
            pair.lose("HEAD does not have it")
            continue
        now = of_head[pair.head.configuration]
        before = of_base[pair.base.configuration] if pair.base else None
        if fault := _fault(pair.head, of_head):
            pair.close(GateVerdict.WRONG, fault)
        elif before and (lost := _lost_checks(pair, before, now)):
            pair.close(GateVerdict.WRONG, lost)
        elif pair.base is None or before is None:
            if base.troubles:
                pair.close(GateVerdict.INCONCLUSIVE, "BASE did not build or load in full")
            else:
                pair.close(GateVerdict.NEW, now.detail and f"unchecked: {now.detail}")
        else:
            head_reason = now.detail or obstacle(pair.head)
            base_reason = before.detail or obstacle(pair.base)
            if base_reason and head_reason:
                pair.close(GateVerdict.SKIPPED, head_reason)
            elif base_reason:
                pair.close(GateVerdict.NEW, f"in BASE, {base_reason}")
            elif head_reason:
                pair.lose(f"only BASE can be measured here: {head_reason}")
            else:
                pair.verdicts = (before, now)
                if omitted := now.omitted_checks(pair.head.operation_name):
                    pair.notes.append(f"it leaves out {spell_checks(' '.join(omitted))}")
                _choose_references(pair, (base, head), (before, now))


def _check(side: Side, cases: Iterable[Case | None], seed: int) -> dict[Configuration, Verdict]:
    configurations, title = (
        (case.configuration for case in cases if case),
        f"checking {side.origin.role}",
    )
    return dict(check_all(side.catalog, configurations, seed, BEFORE_TIMING, title))


def _fault(case: Case, verdicts: Mapping[Configuration, Verdict]) -> str:
    """Return its own fault, or that of the reference for whose sake it was skipped."""
    own = verdicts[case.configuration]
    faults = (verdict.fault for verdict in verdicts.values() if verdict.fault)
    judges = (fault for fault in faults if reference_failed(fault.culprit) in own.detail)
    return str(own.fault or next(judges, ""))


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


def _choose_references(pair: BuildPair, sides: Sequence[Side], verdicts: Sequence[Verdict]) -> None:
    """Hold HEAD to BASE's outputs, since a change to a lone or a reference implementation passes
    every check that has no digest; unless the outputs were meant to change."""
    old, new = pair.cases
    own = [v.references[case.operation_name] for v, case in zip(verdicts, pair.cases, strict=True)]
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
    pair.references = (own[0], own[1] if reasons else own[0])


def _interface(case: Case) -> list[tuple[str, int, bool, bool]]:
    fields = case.operation.inputs + case.operation.outputs
    return [(each.name, each.size, each.shared, each.variable) for each in fields]
