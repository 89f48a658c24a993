"""The ratio of two mean costs, an interval that may be looked at after every process, and verdicts.

Each pair of processes gives the ratio of its two means. The interval is for the median of those,
and is widened to take in the ratio of the means of all calls: a slow call so rare that most
processes miss it then keeps the case open, until longer processes meet it.

Suppose that m is the median of the processes' ratios. A gambler who stakes on each next ratio being
above m, as if that had the chance p, multiplies the stake by 2p when it is and by 2(1 - p) when it
is not. The game is fair, so by Ville's inequality the chance of ever holding 1/risk times the stake
is at most `risk`, however often one looks. The interval leaves out each m at which that is now so,
and the mirror image of that. Nothing is assumed of the distribution, so a busy machine's outliers
and skew cannot make it too narrow, and with few processes it is unbounded.
"""

import functools
import itertools
import math
import statistics
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

# The chance that an interval ever lies wholly above its true ratio; likewise below. Any case could
# be called slower or faster by chance, so for those verdicts the cases share it. A false pass
# needs only the slower case's interval to be wrong.
RISK = 0.01
CONFIDENCE = 1 - 2 * RISK
# The share of the stake for each p. Bold bets end a clear case soon, and mild ones a noisy case.
_STAKES = {1.0: 0.4, 0.9: 0.3, 0.75: 0.2, 0.62: 0.1}


class GateVerdict(Enum):
    """In the order in which reports list them."""

    WRONG = "wrong"
    LOST = "lost"
    SLOWER = "slower"
    INCONCLUSIVE = "inconclusive"
    WAIVED = "waived"
    FASTER = "faster"
    NEW = "new"
    SKIPPED = "skipped"
    UNCHANGED = "unchanged"


class Ratio(NamedTuple):
    """HEAD's cost over BASE's."""

    value: float
    low: float
    high: float
    # Ends that hold for all of the suite's cases at once.
    suite_low: float
    suite_high: float
    median: float  # of the processes' ratios, which a few wild ones cannot move


class Observation(NamedTuple):
    """What one pair of processes spent on the same calls."""

    base: float
    head: float
    calls: int

    @property
    def ratio(self) -> float:
        return self.head / self.base


@functools.cache
def _excluded_at_each_end(processes: int, cases: int) -> int:
    """Return r: the interval runs from the r-th least ratio to the r-th greatest, if r > 0."""

    def fortune(losses: int) -> float:
        wins = processes - losses
        return sum(s * (2 * p) ** wins * (2 - 2 * p) ** losses for p, s in _STAKES.items())

    return next(losses for losses in itertools.count() if fortune(losses) < cases / RISK)


def fewest_processes(cases: int) -> int:
    return next(n for n in itertools.count(1) if _excluded_at_each_end(n, cases))


def estimate(observations: Sequence[Observation], cases: int) -> Ratio:
    """Return the ratio of the means, with its interval in a suite of `cases`."""
    ordered = sorted(observations, key=lambda each: each.ratio)
    ratios = [0.0, *(each.ratio for each in ordered), math.inf]
    # What happened in one process alone may be a pause that the kernel could not see.
    kept = ordered[1:-1] or ordered
    value = sum(each.head for each in kept) / sum(each.base for each in kept)
    ranks = (_excluded_at_each_end(len(ordered), among) for among in (1, cases))
    own, suite = ((min(ratios[rank], value), max(ratios[-1 - rank], value)) for rank in ranks)
    return Ratio(value, *own, *suite, statistics.median(ratios))


def judge(ratio: Ratio, threshold: float) -> GateVerdict:
    limit = 1 + threshold
    if ratio.suite_low > 1 and min(ratio.value, ratio.median) > limit:
        return GateVerdict.SLOWER
    if ratio.suite_high < 1 and ratio.value < 1 / limit:
        return GateVerdict.FASTER
    return GateVerdict.UNCHANGED if ratio.high <= limit else GateVerdict.INCONCLUSIVE


def is_settled(ratio: Ratio, threshold: float) -> bool:
    """Say whether more processes would be unlikely to change the verdict.

    An alarm is not taken at the first look that allows it: an estimate that has only strayed past
    the threshold gets the time to come back.
    """
    limit = 1 + threshold
    if ratio.value < 1 / limit:
        return ratio.suite_high < 1
    return ratio.high <= limit or ratio.suite_low > limit
