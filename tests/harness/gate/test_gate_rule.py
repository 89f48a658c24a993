"""The gate's statistics and its stopping rule, on seeded synthetic samples."""

import math

import numpy as np
import pytest

from pqbatch.gate.measuring import MOST_PROCESSES
from pqbatch.gate.sequential import (
    RISK,
    GateVerdict,
    Observation,
    Ratio,
    estimate,
    fewest_processes,
    is_settled,
    judge,
)

# Logarithms of ratios, each with a median of 0.
NOISES = {
    "quiet": lambda rng, n: rng.normal(0, 0.005, n),
    "heavy tails": lambda rng, n: 0.008 * rng.standard_cauchy(n).clip(-60, 60),
    "skewed": lambda rng, n: 0.015 * (rng.exponential(1, n) - math.log(2)),
    "two layouts": lambda rng, n: rng.choice([-0.02, 0.02], n) + rng.normal(0, 0.01, n),
    "a busy spell": lambda rng, n: rng.normal(0, np.where(np.arange(n) < 12, 0.2, 0.01)),
}


def observed(ratios):
    return [Observation(1, ratio, 1) for ratio in ratios]


def gate(rng, noise, true_ratio, cases):
    """Return one case's verdict, and the processes that it took."""
    ratios = observed((true_ratio * np.exp(NOISES[noise](rng, MOST_PROCESSES))).tolist())
    for count in range(1, MOST_PROCESSES + 1):
        if is_settled(ratio := estimate(ratios[:count], cases), 0.03):
            break
    return judge(ratio, 0.03), count


@pytest.mark.parametrize("cases", [1, 30, 1000])
def test_the_exact_chance_of_ever_missing_the_median_is_within_the_risk(cases):
    # Ratios lie below their median as a fair coin falls. Follow every path of that coin.
    alive, missed = np.array([1.0]), 0.0
    for processes in range(1, MOST_PROCESSES + 1):
        alive = np.convolve(alive, [0.5, 0.5])  # by the number of ratios below the median
        rank = int(estimate(observed(range(1, processes + 1)), cases).suite_low)
        missed += alive[:rank].sum()
        alive[:rank] = 0
    assert RISK / 4 < cases * missed <= RISK


def test_few_processes_decide_nothing_however_well_they_agree():
    assert 8 <= fewest_processes(1) < fewest_processes(30) < fewest_processes(1000) < 20
    ratio = estimate(observed([2.0] * (fewest_processes(30) - 1)), 30)
    assert ratio == (2, 2, 2, 0, math.inf, 2)
    assert estimate(observed([1.0] * (fewest_processes(1) - 1)), 30)[:3] == (1, 0, math.inf)
    assert judge(ratio, 0.03) is GateVerdict.INCONCLUSIVE
    assert not is_settled(ratio, 0.03)


def test_swapping_the_sides_inverts_the_interval():
    ratios = np.exp(np.random.default_rng(1).normal(0.1, 0.05, 41))
    value, low, high, *_ = estimate(observed(ratios), 30)
    swapped = estimate([Observation(ratio, 1, 1) for ratio in ratios], 30)
    assert swapped[:3] == pytest.approx((1 / value, 1 / high, 1 / low))


def test_a_slowdown_that_most_processes_miss_is_neither_unchanged_nor_faster():
    ratio = estimate(observed([0.95] * 16 + [3.0] * 4), 1)
    assert ratio.value == pytest.approx((15 * 0.95 + 3 * 3) / 18)
    assert judge(ratio, 0.03) is GateVerdict.INCONCLUSIVE
    assert not is_settled(ratio, 0.03)


def test_one_pause_that_the_kernel_did_not_see_changes_nothing():
    assert judge(estimate(observed([1.0] * 19 + [50.0]), 1), 0.03) is GateVerdict.UNCHANGED


@pytest.mark.parametrize(
    ("ratio", "outcome"),
    [
        ((1.04, 1.001, 1.2), GateVerdict.SLOWER),
        ((1.04, 0.999, 1.2), GateVerdict.INCONCLUSIVE),
        ((1.02, 1.01, 1.029), GateVerdict.UNCHANGED),
        ((1.02, 1.01, 1.031), GateVerdict.INCONCLUSIVE),
        ((0.96, 0.9, 0.999), GateVerdict.FASTER),
        ((0.96, 0.9, 1.001), GateVerdict.UNCHANGED),
        ((0.98, 0.975, 0.99), GateVerdict.UNCHANGED),
    ],
)
def test_verdicts(ratio, outcome):
    assert judge(Ratio(*ratio, *ratio[1:], ratio[0]), 0.03) is outcome


@pytest.mark.parametrize("noise", NOISES)
def test_the_same_code_passes_and_five_percent_is_caught(noise):
    rng = np.random.default_rng(8)
    assert {gate(rng, noise, 1.0, 30)[0] for _ in range(300)} == {GateVerdict.UNCHANGED}
    assert {gate(rng, noise, 1.05, 30)[0] for _ in range(40)} == {GateVerdict.SLOWER}
    assert {gate(rng, noise, 0.9, 30)[0] for _ in range(40)} == {GateVerdict.FASTER}


def test_only_an_open_case_is_measured_longer_and_one_below_the_threshold_is_no_alarm():
    rng = np.random.default_rng(3)
    assert gate(rng, "quiet", 1.0, 30)[1] == fewest_processes(1)
    outcomes, counts = zip(*(gate(rng, "heavy tails", 1.025, 30) for _ in range(50)), strict=True)
    assert GateVerdict.SLOWER not in outcomes
    assert np.median(counts) > 3 * fewest_processes(30)
