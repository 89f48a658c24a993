"""An interval for the median that may be looked at after every process, and the verdict from it.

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

# The chance that any interval of a suite ever lies wholly above its true ratio; likewise below.
SUITE_RISK = 0.01
CONFIDENCE = 1 - 2 * SUITE_RISK
# The share of the stake for each p. Bold bets end a clear case soon, and mild ones a noisy case.
_STAKES = {1.0: 0.4, 0.9: 0.3, 0.75: 0.2, 0.62: 0.1}


class Outcome(Enum):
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


@functools.cache
def _excluded_at_each_end(processes: int, cases: int) -> int:
    """Return r: the interval runs from the r-th least ratio to the r-th greatest, if r > 0."""

    def fortune(losses: int) -> float:
        wins = processes - losses
        return sum(s * (2 * p) ** wins * (2 - 2 * p) ** losses for p, s in _STAKES.items())

    return next(losses for losses in itertools.count() if fortune(losses) < cases / SUITE_RISK)


def fewest_processes(cases: int) -> int:
    return next(n for n in itertools.count(1) if _excluded_at_each_end(n, cases))


def estimate(ratios: Sequence[float], cases: int) -> Ratio:
    """Return the median of one ratio per process, with its interval in a suite of `cases`."""
    ordered = sorted(ratios)
    rank = _excluded_at_each_end(len(ordered), cases)
    low, high = (ordered[rank - 1], ordered[-rank]) if rank else (0.0, math.inf)
    return Ratio(statistics.median(ordered), low, high)


def judge(ratio: Ratio, threshold: float) -> Outcome:
    limit = 1 + threshold
    if ratio.low > 1 and ratio.value > limit:
        return Outcome.SLOWER
    if ratio.high < 1 and ratio.value < 1 / limit:
        return Outcome.FASTER
    return Outcome.UNCHANGED if ratio.high <= limit else Outcome.INCONCLUSIVE


def is_settled(ratio: Ratio, threshold: float) -> bool:
    """Say whether more processes would be unlikely to change the verdict.

    An alarm is not taken at the first look that allows it: an estimate that has only strayed past
    the threshold gets the time to come back.
    """
    limit = 1 + threshold
    if ratio.value < 1 / limit:
        return ratio.high < 1
    return ratio.high <= limit or ratio.low > limit
