"""The one rule that turns a published ratio and a measured interval into a verdict."""

import math

from pqbatch.results.statistics import FEWEST_PROCESSES, Estimate

REPRODUCED, EXCEEDED, NOT_REPRODUCED, INCONCLUSIVE, NOT_MEASURABLE = VERDICTS = (
    *("reproduced", "exceeded", "not reproduced", "inconclusive", "not measurable here"),
)
TOLERANCE = 0.10

RULE = (
    f"A claim's tolerance band reaches {TOLERANCE:.0%} either side of the published ratio, or half "
    "the way to 1 if that is less, so that a ratio of 1 is never inside it. The result is "
    "better than published if the 95% interval of the like-for-like ratio lies wholly on the good "
    "side of the band, not reproduced if it lies wholly on the bad side, and reproduced if no part "
    f"of it is on the bad side. Otherwise, or with under {FEWEST_PROCESSES} processes or few "
    "rounds, it is inconclusive. So is a claim that the speedup from counts supports, unless an "
    "interval twice as wide would still refute it. "
    "Where a ratio is marked 'about', the claim fails if the measured "
    "ratio is too high or too low: the interval must lie inside the whole band. A verdict is about "
    "the technique as pqbatch builds it, on the machine named, and not about the authors' code or "
    "their measurements."
)


def band(published: float, tolerance: float, two_sided: bool) -> tuple[float, float]:
    reach = 1 + tolerance
    if not two_sided:
        reach = min(reach, math.sqrt(max(published, 1 / published)))
    return published / reach, published * reach


def verdict(
    measured: Estimate, limits: tuple[float, float], two_sided: bool, lower_is_better: bool
) -> str:
    low, high = measured.low, measured.high
    least, most = limits
    if lower_is_better:
        low, high, least, most = -high, -low, -most, -least
    if high < least:
        return NOT_REPRODUCED
    if low > most:
        return NOT_REPRODUCED if two_sided else EXCEEDED
    return REPRODUCED if low >= least and (high <= most or not two_sided) else INCONCLUSIVE


def is_disputed(timed: Estimate, predicted: Estimate, limits: tuple[float, float]) -> bool:
    """Say whether counts support a speedup that the times refute by no more than chance might."""
    least = limits[0]
    return timed.high < least <= min(predicted.high, timed.high + (timed.high - timed.value))
