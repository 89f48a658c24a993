"""Sets each claim beside what the runs measured of it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pqbatch.errors import InputError
from pqbatch.papers import counts, verdicts
from pqbatch.papers.evidence import Evidence
from pqbatch.papers.gaps import Gaps
from pqbatch.papers.paper import (
    LATENCY,
    MEAN,
    MEDIAN,
    OPERATIONS,
    Claim,
    Exhibit,
    Paper,
    Rivals,
    call_ratio,
)
from pqbatch.results import statistics
from pqbatch.results.columns import MEDIANS
from pqbatch.results.statistics import FEWEST_PROCESSES, Estimate, Rounds


@dataclass(frozen=True)
class Measurement:
    pair: Rivals
    ratio: Estimate
    costs: tuple[float, float]  # of one call of each: nanoseconds, instructions or operations
    source: Evidence | None = None
    processes: int = 0
    pairs: int = 0
    statistic: str = ""  # of times

    @property
    def is_ample(self) -> bool:
        source = self.source
        return not source or (
            self.processes >= FEWEST_PROCESSES and all(map(source.is_ample, self.pair))
        )


@dataclass(frozen=True)
class Prediction:
    """What the change of one step can do for the whole, from its count and its measured cost."""

    pair: Rivals
    share: Estimate  # of the baseline's time
    speedup: Estimate


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: str
    reason: str = ""
    like: Measurement | None = None  # the paper's own technique
    best: Measurement | None = None
    authors: Measurement | None = None
    instructions: Measurement | None = None
    prediction: Prediction | None = None


@dataclass(frozen=True)
class Judged:
    paper: Paper
    exhibit: Exhibit
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Judge:
    """Runs count in the order given: a later one only fills in what the earlier ones lack."""

    sources: Sequence[Evidence]
    gaps: Gaps = field(default_factory=Gaps)

    def judge(self, papers: Iterable[Paper]) -> list[Judged]:
        return [
            Judged(paper, exhibit, tuple(self._find(exhibit, claim) for claim in exhibit.claims))
            for paper in papers
            for exhibit in paper.exhibits
        ]

    def _find(self, exhibit: Exhibit, claim: Claim) -> Finding:
        if exhibit.quantity == OPERATIONS:
            return _counted_finding(exhibit, claim)
        fitting = [
            source
            for source in self.sources
            if exhibit.architecture in ("", source.machine.get("architecture"))
        ]
        found = [m for each in fitting if (m := _measure(each, exhibit, claim.pairs))]
        timed = [m for m in found if m.source and not m.source.is_counted]
        instructions = next((m for m in found if m not in timed), None)
        if not timed:
            gap = self.gaps.explain(exhibit, claim, [s for s in fitting if not s.is_counted])
            return Finding(claim, *gap, instructions=instructions)
        like = next((m for m in timed if m.is_ample), timed[0])
        assert like.source
        prediction = _predict(like.source, claim, like.pair)
        return Finding(
            claim,
            *_decide(exhibit, claim, like, prediction),
            like=like,
            best=_best(like.source, exhibit, claim, like),
            authors=_measure(like.source, exhibit, claim.authors),
            instructions=instructions,
            prediction=prediction,
        )


def _decide(
    exhibit: Exhibit, claim: Claim, like: Measurement, prediction: Prediction | None = None
) -> tuple[str, str]:
    if not like.is_ample:
        effort = f"only {like.processes} processes and {like.pairs} pairs"
        return verdicts.INCONCLUSIVE, f"{effort}; raise --budget"
    limits = verdicts.band(claim.ratio, claim.tolerance, claim.two_sided)
    verdict = verdicts.verdict(like.ratio, limits, claim.two_sided, exhibit.quantity == LATENCY)
    if verdict == verdicts.INCONCLUSIVE:
        return verdict, "the interval crosses the edge of the band; more pairs may settle it"
    is_one_sided_speedup = not claim.two_sided and exhibit.quantity != LATENCY
    if (
        prediction
        and is_one_sided_speedup
        and verdicts.is_disputed(like.ratio, prediction.speedup, limits)
    ):
        return verdicts.INCONCLUSIVE, "the counts support it, and the times only narrowly do not"
    return verdict, ""


def _counted_finding(exhibit: Exhibit, claim: Claim) -> Finding:
    pair = claim.pairs[0]
    try:
        baseline, case = (counts.operations(each, exhibit.counted) for each in pair)
    except InputError as error:
        raise InputError(f"{claim.place}: {error}") from None
    ratio = call_ratio(OPERATIONS, pair, baseline, case)
    like = Measurement(pair, Estimate(ratio, ratio, ratio), (baseline, case))
    return Finding(claim, *_decide(exhibit, claim, like), like=like)


def _statistic(source: Evidence, published: str = "") -> str:
    """Return the paper's if it names one, and else the run's own. Counts have none."""
    own = MEDIAN if source.run.method == MEDIANS else MEAN
    return "" if source.is_counted else published or own


def _ratio(above: Rounds, below: Rounds, statistic: str) -> Estimate:
    if statistic == MEDIAN:
        return statistics.typical(above / below)
    if statistic == MEAN:
        return statistics.paired_ratio(above, below)
    return statistics.ratio(above.ravel(), below.ravel())


def _measure(source: Evidence, exhibit: Exhibit, choices: Iterable[Rivals]) -> Measurement | None:
    for pair in choices:
        if not (rounds := source.paired(pair)):
            continue
        baseline, case = rounds
        pairs = int(np.sum(case > 0))
        scale = call_ratio(exhibit.quantity, pair, 1, 1)
        above, below = (case, baseline) if exhibit.quantity == LATENCY else (baseline, case)
        statistic = _statistic(source, exhibit.statistic)
        if statistic == MEAN and source.run.method == MEDIANS:
            # Its slices hold interruptions, whose weight a geometric mean over processes limits.
            means = statistics.process_means(scale * above, below) / statistics.process_means(below)
            ratio = statistics.typical(means[:, np.newaxis])
        else:
            ratio = _ratio(scale * above, below, statistic)
        first, second = (_ratio(each, each / each, statistic).value for each in rounds)
        if not math.isnan(ratio.value):
            return Measurement(pair, ratio, (first, second), source, len(case), pairs, statistic)
    return None


def _best(
    source: Evidence, exhibit: Exhibit, claim: Claim, like: Measurement
) -> Measurement | None:
    """Return the best of our cases against the same baseline. A two-sided claim has no best."""
    if claim.two_sided:
        return None
    others = (_measure(source, exhibit, [Rivals(like.pair.baseline, case)]) for case in claim.best)
    sign = -1 if exhibit.quantity == LATENCY else 1
    return max([like, *filter(None, others)], key=lambda each: sign * each.ratio.value)


def _predict(source: Evidence, claim: Claim, whole: Rivals) -> Prediction | None:
    for part in claim.part:
        if rounds := source.paired([whole.baseline, *part]):
            total, before, after = (
                cost / case.batch
                for cost, case in zip(rounds, [whole.baseline, *part], strict=True)
            )
            remaining = total - claim.part_count * (before - after)
            if not (remaining <= 0).any():
                share = _ratio(claim.part_count * before, total, _statistic(source))
                return Prediction(part, share, _ratio(total, remaining, _statistic(source)))
    return None
