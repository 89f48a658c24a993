"""Estimates with 95% intervals, the process being the independent unit.

Each function takes an array with a row per process and a column per round; NaN marks a slice that
has no value.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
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
    return _interval(medians.mean(), standard_error, len(medians) - 1)


def _interval(
    log: float, standard_error: float, freedom: float, confidence: float = CONFIDENCE
) -> Estimate:
    margin = stdtrit(freedom, (1 + confidence) / 2) * standard_error
    return Estimate(math.exp(log), math.exp(log - margin), math.exp(log + margin))


def _standard_error(estimate: Estimate, processes: float) -> float:
    """Return that of the logarithm, from which `typical` made the interval."""
    margin = math.log(estimate.high / estimate.value)
    return float(margin / stdtrit(processes - 1, (1 + CONFIDENCE) / 2))


def pooled(estimates: Sequence[Estimate], processes: Sequence[float]) -> Estimate:
    """Return what `typical` gives for the processes of several of its estimates together."""
    counts = np.array(processes)
    logs = np.log([estimate.value for estimate in estimates])
    errors = np.array(list(map(_standard_error, estimates, processes)))
    total, centre = counts.sum(), np.average(logs, weights=counts)
    squares = (counts * ((counts - 1) * errors**2 + (logs - centre) ** 2)).sum()
    return _interval(centre, math.sqrt(squares / (total - 1) / total), total - 1)


def unpaired_ratio(
    estimates: Sequence[Estimate], processes: Sequence[float], confidence: float = CONFIDENCE
) -> Estimate:
    """Return the second of two of `typical`'s estimates over the first, with Welch's interval."""
    ratio = estimates[1].value / estimates[0].value
    variances = np.array(list(map(_standard_error, estimates, processes))) ** 2
    if not variances.any():
        return Estimate(ratio, ratio, ratio)
    freedom = variances.sum() ** 2 / (variances**2 / (np.array(processes) - 1)).sum()
    return _interval(math.log(ratio), math.sqrt(variances.sum()), freedom, confidence)


def speedup(baseline_per_item: Rounds, per_item: Rounds) -> Estimate:
    """Return the typical ratio within a round, from which the machine's drift cancels."""
    return typical(baseline_per_item / per_item)


def process_means(values: Rounds, other: Rounds) -> Rounds:
    """Return each process as one round: its mean over the rounds in which both have a value."""
    is_paired = ~np.isnan(values + other)
    with np.errstate(invalid="ignore"):  # a process with no such round gives NaN
        means: Rounds = np.where(is_paired, values, 0).sum(axis=1) / is_paired.sum(axis=1)
    return means[:, np.newaxis]


def exact_ratio(counts: Rounds, other_counts: Rounds) -> Estimate:
    """Return the ratio of the totals, between the least and the greatest ratio of a round."""
    ratios = counts / other_counts
    low, high = float(ratios.min()), float(ratios.max())
    return Estimate(min(max(float(counts.sum() / other_counts.sum()), low), high), low, high)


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
