"""Means and their ratios, with 95% intervals.

`Units` are independent observations: the mean of each process, or each counted call. `Rounds` has a
row per process and a column per round. In both, NaN marks what has no value.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

Rounds = NDArray[np.float64]
Units = NDArray[np.float64]

CONFIDENCE = 0.95
# Student's interval is a little too narrow for means of skewed costs, and where more is measured
# while an interval looks wide. benchmarks/accuracy.py shows that this makes up for both.
WIDENING = 1.15
# Less effort yields no ratio: one disturbed process can move an interval and leave it narrow. A
# slice counts once for each millisecond that it lasts, and at least once.
FEWEST_PROCESSES, FEWEST_SLICES = 5, 24
# A gain under this is within what the placement of code in memory alone can cause.
LEAST_REAL_GAIN = 1.03


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return self.high / self.value - 1


NOTHING = Estimate(math.nan, math.nan, math.nan)


def is_ample(processes: float, slices: float, slice_ns: float) -> bool:
    """Say whether so much effort on a case may yield a ratio."""
    return processes >= FEWEST_PROCESSES and slices * max(1, slice_ns / 1e6) >= FEWEST_SLICES


def interval(
    value: float, error: float, freedom: float, confidence: float = CONFIDENCE
) -> Estimate:
    """Return Student's interval on the logarithm, whose standard error is `error`."""
    reach = math.exp(min(stdtrit(freedom, (1 + confidence) / 2) * error, 100))
    return Estimate(value, value / reach, value * reach)


def standard_error(estimate: Estimate, units: float) -> float:
    """Return the `error` from which a 95% interval over so many units was made."""
    reach = math.log(estimate.high / estimate.value)
    return float(reach / stdtrit(units - 1, (1 + CONFIDENCE) / 2))


def _influences(units: Units) -> tuple[float, Units]:
    """Return the mean, and what each unit adds to the error of its logarithm."""
    count, centre = np.count_nonzero(~np.isnan(units)), float(np.nanmean(units))
    return centre, np.nan_to_num(units / centre - 1) / math.sqrt(count * (count - 1))


def mean(units: Units) -> Estimate:
    return ratio(units, np.where(np.isnan(units), np.nan, 1.0))


def ratio(above: Units, below: Units, confidence: float = CONFIDENCE) -> Estimate:
    """Return the ratio of the means. What moves both values of a unit together cancels."""
    count = min(np.count_nonzero(~np.isnan(units)) for units in (above, below))
    if count < 2:
        return NOTHING
    (top, raising), (bottom, lowering) = _influences(above), _influences(below)
    error = WIDENING * float(np.linalg.norm(raising - lowering))
    return interval(top / bottom, error, int(count) - 1, confidence)


def process_means(values: Rounds, other: Rounds | float = 0.0) -> Units:
    """Return each process's mean over the rounds in which `other` has a value too.

    Slices of one process share its inputs, its memory layout and its moment, so only the spread
    between processes says how far a result can be trusted.
    """
    is_paired = ~np.isnan(values + other)
    with np.errstate(invalid="ignore"):  # a process with no such round gives NaN
        means: Units = np.where(is_paired, values, 0).sum(axis=1) / is_paired.sum(axis=1)
    return means


def paired_ratio(above: Rounds, below: Rounds, confidence: float = CONFIDENCE) -> Estimate:
    """Return the ratio of two mean costs that were timed in the same rounds."""
    return ratio(process_means(above, below), process_means(below, above), confidence)


def typical(values: Rounds, confidence: float = CONFIDENCE) -> Estimate:
    """Return the geometric mean of the processes' medians.

    This is for a paper whose figures are medians, and for runs that kept no record of
    interruptions, from whose slices no mean can be had.
    """
    logs = np.log(values[~np.isnan(values).all(axis=1)])
    if len(logs) < 2:
        return NOTHING
    medians = np.nanmedian(logs, axis=1)
    error = medians.std(ddof=1) / math.sqrt(len(medians))
    return interval(math.exp(medians.mean()), error, len(medians) - 1, confidence)


def pooled(
    estimates: Sequence[Estimate], units: Sequence[float], weights: Sequence[float] | None = None
) -> Estimate:
    """Return the estimate that the units of several give together.

    For means of ratios, `weights` are their denominators; for plain means, ones. Without them the
    estimates are `typical`'s.
    """
    counts, values = np.array(units), np.array([each.value for each in estimates])
    errors = np.array(list(map(standard_error, estimates, units)))
    if weights is None:
        centre = math.exp(np.average(np.log(values), weights=counts))
        within, between = errors, np.log(values / centre)
    else:
        shares = np.array(weights) / np.average(weights, weights=counts)
        centre = float(np.average(values * shares, weights=counts))
        within = shares * errors * values / centre
        between = WIDENING * shares * (values / centre - 1)
    total, squares = counts.sum(), (counts * ((counts - 1) * within**2 + between**2)).sum()
    return interval(centre, math.sqrt(squares / (total - 1) / total), total - 1)


def unpaired_ratio(
    estimates: Sequence[Estimate], units: Sequence[float], confidence: float = CONFIDENCE
) -> Estimate:
    """Return the second of two estimates over the first, with Welch's interval."""
    value = estimates[1].value / estimates[0].value
    variances = np.array(list(map(standard_error, estimates, units))) ** 2
    if not variances.any():
        return Estimate(value, value, value)
    freedom = variances.sum() ** 2 / (variances**2 / (np.array(units) - 1)).sum()
    return interval(value, math.sqrt(variances.sum()), freedom, confidence)


def stabilized_quartiles(samples: ArrayLike) -> tuple[float, float, float]:
    """Return SUPERCOP's StQ1, StQ2 and StQ3 of a flat list of samples.

    They are the means of the second and third, fourth and fifth, and sixth and seventh eighths.
    """
    eighths = np.sort(np.asarray(samples, dtype=float)).repeat(8).reshape(8, -1)
    first, second, third = eighths[1:7].reshape(3, -1).mean(axis=1)
    return float(first), float(second), float(third)


def noise(values: Rounds) -> float:
    """Return the spread of the middle 80% of slices, as a fraction of their median."""
    low, median, high = np.nanpercentile(values, [10, 50, 90])
    return float((high - low) / median)
