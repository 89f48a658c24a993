"""Why a claim has no measurement. A reason follows "because", and goes on to say what to do."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pqbatch.check.verdict import reference_failed
from pqbatch.measure.rows import UNFINISHED
from pqbatch.papers.evidence import Evidence
from pqbatch.papers.paper import Claim, Exhibit
from pqbatch.papers.verdicts import INCONCLUSIVE, NOT_MEASURABLE
from pqbatch.plugins.case_name import CaseName

_ELSEWHERE = "Run reproduce on a machine that can, and name its archive with --with"
_NOT_INSTALLED = " is not installed"
_PROCESSORS = {"x86_64": "an x86-64 processor", "aarch64": "an ARM processor"}


class Gap(NamedTuple):
    verdict: str  # NOT_MEASURABLE if something is lacking, INCONCLUSIVE if the run fell short
    reason: str


def not_installed(case: CaseName) -> str:
    return case.owner + _NOT_INSTALLED


def cannot_run(case: CaseName, why: str) -> str:
    """The primitive is left out, so that one cause reads the same for all of a paper's schemes."""
    return f"this machine cannot run the {case.implementation} code ({why}). {_ELSEWHERE}"


@dataclass(frozen=True)
class Gaps:
    """What was known of the machine before anything was timed."""

    architecture: str = ""
    obstacles: Mapping[str, str] = field(default_factory=dict)  # by the case that could not run
    left_out: Collection[str] = ()  # the cases of the claims that --quick passed over

    def explain(self, exhibit: Exhibit, claim: Claim, timed: Sequence[Evidence]) -> Gap:
        """`timed` has the runs that could have measured the claim."""
        fits = exhibit.architecture in ("", self.architecture)
        by_pair = [
            [self.obstacles[name] for name in map(str, pair) if name in self.obstacles]
            for pair in claim.pairs
        ]
        obstacles = [reason for reasons in by_pair for reason in reasons]
        # Another claim may share some of its cases, so one obstacle alone proves nothing.
        if fits and all(by_pair):
            return _lacking(exhibit, obstacles)
        if fits and exhibit.is_slow and str(claim.pairs[0].case) in self.left_out:
            return Gap(
                INCONCLUSIVE, "the slow tables are left out by --quick. Run it without --quick"
            )
        for gap in (gap for source in timed for gap in _setbacks(source, claim)):
            return gap
        if not fits:
            return Gap(
                NOT_MEASURABLE,
                f"the experiment needs {_PROCESSORS[exhibit.architecture]}. "
                "Run reproduce on one, and name its archive with --with",
            )
        if obstacles:
            return _lacking(exhibit, obstacles)
        return Gap(INCONCLUSIVE, "no run timed the baseline and the case in pairs")


def _lacking(exhibit: Exhibit, obstacles: Sequence[str]) -> Gap:
    """The file's word on what is needed is a guess, so it is given only where nothing is known."""
    reason = min(obstacles, key=lambda each: each.endswith(_NOT_INSTALLED))
    if reason.endswith(_NOT_INSTALLED) and exhibit.needs:
        reason += f". The paper file says that it needs {exhibit.needs}"
    return Gap(NOT_MEASURABLE, reason)


def _setbacks(source: Evidence, claim: Claim) -> Iterator[Gap]:
    """Yield what befell the cases of a pair that the run set out to time. Wrong code is first."""
    for pair in claim.pairs:
        rows = {case: row for case in pair if (row := source.row(case))}
        if len(rows) == len(pair):
            for case, row in sorted(rows.items(), key=lambda each: each[1]["status"] != "failed"):
                if row["status"] != "ok":
                    yield _setback(case, row, source.run.environment.get("failed") or ())


def _setback(case: CaseName, row: Mapping[str, Any], failed: Collection[str]) -> Gap:
    detail = row["detail"]
    if row["status"] == "failed":
        return Gap(
            INCONCLUSIVE, f"{case.owner} failed its check ({detail}). Mend it, and run again"
        )
    for reference in (name for name in failed if reference_failed(name) in detail):
        return Gap(
            INCONCLUSIVE, f"{reference}, the reference, failed its check. Mend it, and run again"
        )
    if detail == UNFINISHED:
        return Gap(INCONCLUSIVE, "the run is unfinished. Its command with --resume finishes it")
    if row["proof"]:  # it passed its check, so it does run on that machine
        return Gap(INCONCLUSIVE, f"the experiment was skipped ({detail})")
    return Gap(NOT_MEASURABLE, cannot_run(case, detail))
