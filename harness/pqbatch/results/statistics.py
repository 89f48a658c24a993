"""Estimates with 95% intervals, the process being the independent unit.

Each function takes an array with a row per process and a column per round; NaN marks a slice that
has no value.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Rounds = NDArray[np.float64]

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


NOTHING = Estimate(math.nan, math.nan, math.nan)


def typical(values: Rounds) -> Estimate:
    """Return the geometric mean of the processes' medians, with Student's interval.

    The median drops slices that were interrupted. Slices of one process share its memory layout
    and its moment, so only the spread between processes says how far the result can be trusted.
    """
    logs = np.log(values[~np.isnan(values).all(axis=1)])
    if len(logs) < 2:
        return NOTHING
    medians = np.nanmedian(logs, axis=1)
    standard_error = medians.std(ddof=1) / math.sqrt(len(medians))
    margin = stdtrit(len(medians) - 1, (1 + CONFIDENCE) / 2) * standard_error
    centre = medians.mean()
    return Estimate(math.exp(centre), math.exp(centre - margin), math.exp(centre + margin))


def speedup(baseline_per_item: Rounds, per_item: Rounds) -> Estimate:
    """Return the typical ratio within a round, from which the machine's drift cancels."""
    return typical(baseline_per_item / per_item)


def exact_ratio(counts: Rounds, other_counts: Rounds) -> Estimate:
    """Return the ratio of the totals, between the least and the greatest ratio of a round."""
    ratios = counts / other_counts
    low, high = float(ratios.min()), float(ratios.max())
    return Estimate(min(max(float(counts.sum() / other_counts.sum()), low), high), low, high)


def noise(values: Rounds) -> float:
    """Return the spread of the middle 80% of slices, as a fraction of their median."""
    low, median, high = np.nanpercentile(values, [10, 50, 90])
    return float((high - low) / median)
