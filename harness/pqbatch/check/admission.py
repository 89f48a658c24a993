"""The one way to a figure: a case is admitted once its code has passed the check."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from pqbatch.check.examination import Depth
from pqbatch.check.parallel import check_all
from pqbatch.check.verdict import Verdict, reference_failed
from pqbatch.errors import FaultError
from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration

Obstacle = Callable[[Case], str]  # why a correct case cannot be measured here; empty if it can


@dataclass(frozen=True)
class Admission:
    case: Case
    verdict: Verdict
    refusal: str  # why it gets no figure; empty if it is admitted
    fault: FaultError | None  # its own, or that of the reference for whose sake it was skipped

    @property
    def reference(self) -> Configuration:
        """The code whose outputs it is held to while it is measured."""
        return self.verdict.references[self.case.operation_name]

    @property
    def omitted_checks(self) -> str:
        return " ".join(self.verdict.omitted_checks(self.case.operation_name))


def admit(
    catalog: Catalog,
    cases: Collection[Case],
    seed: int,
    obstacle: Obstacle,
    every_operation: bool = True,
    title: str = "checking",
) -> dict[Case, Admission]:
    """Without `every_operation`, code that judges no other is checked in its cases' alone."""
    operations: dict[Configuration, set[str]] = {}
    for case in cases:
        operations.setdefault(case.configuration, set()).add(case.operation_name)
    depth = Depth(timed_only=True, operations={} if every_operation else operations)
    verdicts = dict(check_all(catalog, operations, seed, depth, title))
    faults = [verdict.fault for verdict in verdicts.values() if verdict.fault]
    admissions = {}
    for case in cases:
        verdict = verdicts[case.configuration]
        refusal = obstacle(case) if verdict.status == "ok" else verdict.detail
        admissions[case] = Admission(case, verdict, refusal, _fault_behind(verdict, faults))
    return admissions


def _fault_behind(verdict: Verdict, faults: Iterable[FaultError]) -> FaultError | None:
    of_judges = (fault for fault in faults if reference_failed(fault.culprit) in verdict.detail)
    return verdict.fault or next(of_judges, None)
