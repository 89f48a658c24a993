"""Two models of the time T of a batch of N items that is spread over t threads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from pqbatch.results.statistics import CONFIDENCE, Estimate

Floats = NDArray[np.float64]

_KNEE_CANDIDATES = 2000


@dataclass(frozen=True)
class OverheadFit:
    """T(t) = alpha + beta/t + gamma t by least squares, with 95% intervals from the residuals."""

    alpha: Estimate
    beta: Estimate
    gamma: Estimate
    optimum: Estimate | None  # t* = sqrt(beta/gamma), if both are surely positive
    predicted: Floats


@dataclass(frozen=True)
class WaveFit:
    """T = floor(N/t) W(t) + W(N mod t), a wave of n items taking W(n) = max(latency, n cost)."""

    latency: float
    knee: float  # latency / cost: the threads that fill the machine
    predicted: Floats


def fit_overhead(threads: Sequence[int], times: Sequence[float]) -> OverheadFit | None:
    """Return None if fewer than four values of t leave no residual to judge three parameters by."""
    if len(set(threads)) < 4:
        return None
    t = np.array(threads, float)
    design = np.column_stack([np.ones_like(t), 1 / t, t])
    # The columns differ by ten orders of magnitude at a GPU's thread counts.
    scale = np.linalg.norm(design, axis=0)
    inverse = np.linalg.pinv(design / scale) / scale[:, None]
    values = inverse @ np.array(times)
    predicted = design @ values
    freedom = len(t) - 3
    variance = np.sum((np.array(times) - predicted) ** 2) / freedom
    # The covariance, times the square of Student's quantile.
    spread = stdtrit(freedom, (1 + CONFIDENCE) / 2) ** 2 * variance * inverse @ inverse.T
    alpha, beta, gamma = (
        Estimate(value, value - margin, value + margin)
        for value, margin in zip(values, np.sqrt(np.diag(spread)), strict=True)
    )
    determined = beta.low > 0 and gamma.low > 0
    optimum = _root_of_ratio(beta.value, gamma.value, spread[1:, 1:]) if determined else None
    return OverheadFit(alpha, beta, gamma, optimum, predicted)


def _root_of_ratio(beta: float, gamma: float, spread: Floats) -> Estimate:
    """Fieller's interval: the ratios r for which beta - r gamma is not surely other than 0."""
    a, b, c = gamma**2 - spread[1, 1], beta * gamma - spread[0, 1], beta**2 - spread[0, 0]
    half_width = math.sqrt(max(b * b - a * c, 0))
    ratios = (beta / gamma, (b - half_width) / a, (b + half_width) / a)
    return Estimate(*(math.sqrt(max(ratio, 0)) for ratio in ratios))


def fit_waves(batch: int, threads: Sequence[int], times: Sequence[float]) -> WaveFit | None:
    """Return None if fewer than three values of t leave nothing to judge two parameters by."""
    if len(set(threads)) < 3:
        return None
    t, measured = np.array(threads), np.array(times)
    knees = np.geomspace(min(t.min(), batch), min(t.max(), batch), _KNEE_CANDIDATES)[:, None]
    # For each knee, the times at a cost of 1; the best cost is then a linear fit.
    shapes = batch // t * np.maximum(knees, t) + (batch % t > 0) * np.maximum(knees, batch % t)
    costs = shapes @ measured / np.sum(shapes**2, axis=1)
    best = np.sum((costs[:, None] * shapes - measured) ** 2, axis=1).argmin()
    knee = float(knees[best, 0])
    return WaveFit(float(costs[best]) * knee, knee, costs[best] * shapes[best])


def staircase_errors(threads: int, times_by_batch: dict[int, float]) -> Floats:
    """Predict batches of several waves from those of one, with nothing fitted.

    Return the relative errors: none, unless a full single wave was measured.
    """
    single = sorted(batch for batch in times_by_batch if batch <= threads)
    several = np.array([batch for batch in times_by_batch if batch > threads], int)
    if threads not in single:
        return np.array([])
    last_wave = np.interp(several % threads, single, [times_by_batch[n] for n in single])
    predicted = several // threads * times_by_batch[threads] + (several % threads > 0) * last_wave
    errors: Floats = predicted / np.array([times_by_batch[n] for n in several]) - 1
    return errors
