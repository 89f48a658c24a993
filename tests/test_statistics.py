"""Estimates and budgets, on seeded synthetic samples and no clock."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqbatch.results import statistics
from pqbatch.timing import budget


def shared_machine(rng, true_speedup, processes, rounds):
    """Return two rivals' costs under common drift, per-process bias, jitter and interruptions."""
    drift = np.exp(np.cumsum(rng.normal(0, 0.05, processes * rounds))).reshape(processes, rounds)

    def rival(cost):
        bias = np.exp(rng.normal(0, 0.01, (processes, 1)))
        jitter = np.exp(rng.normal(0, 0.02, drift.shape))
        return cost * drift * bias * jitter * np.where(rng.random(drift.shape) < 0.05, 4, 1)

    return rival(true_speedup), rival(1)


@pytest.mark.parametrize("effort", [budget.EFFORTS[0], budget.EFFORTS[-1]])
def test_the_interval_covers_the_truth_95_times_in_100(effort):
    rng = np.random.default_rng(1)
    estimates = [statistics.speedup(*shared_machine(rng, 2, *effort)) for _ in range(1000)]
    assert 0.93 <= np.mean([each.low <= 2 <= each.high for each in estimates]) <= 0.99


def test_pairing_removes_drift_that_the_plain_times_keep():
    slow, fast = shared_machine(np.random.default_rng(2), 2, 10, 20)
    paired, plain = statistics.speedup(slow, fast), statistics.typical(fast)
    assert math.log(paired.high / paired.low) < math.log(plain.high / plain.low) / 3


def test_more_rounds_do_not_hide_differences_between_processes():
    biased = np.array([[1.0], [1.1], [0.9]])
    assert statistics.typical(np.tile(biased, 500)) == pytest.approx(statistics.typical(biased))


def test_missing_slices_are_left_out_and_one_process_is_no_estimate():
    values = np.array([[2, math.nan], [math.nan, math.nan], [8, 8]])
    assert statistics.typical(values).value == pytest.approx(4)
    assert math.isnan(statistics.typical(values[:2]).value)


call_times = st.floats(1, 1e11).map(lambda ns: budget.Pace(ns, 1.1 * ns + 50))
groups = st.dictionaries(st.text("abc", min_size=1), st.lists(call_times, min_size=1, max_size=9))


@given(groups, st.floats(0.01, 1e4))
def test_what_is_kept_fits_the_budget_and_the_budget_named_fits_everything(times, budget_s):
    named = {g: {(g, index): ns for index, ns in enumerate(each)} for g, each in times.items()}
    dropped, needed_s = budget.cases_over_budget(named, budget_s)
    kept = {g: {c: ns for c, ns in cases.items() if c not in dropped} for g, cases in named.items()}
    efforts = budget.allot(kept, budget_s)
    planned_s = sum(
        budget.group_seconds(budget.round_seconds(cases), efforts[name])
        for name, cases in kept.items()
        if cases
    )
    # Starting the processes of a group that has lost cases may take 0.06 s more than was charged.
    assert planned_s <= budget_s + 0.06 * len(kept)
    assert budget.cases_over_budget(named, needed_s)[0] == []


def test_a_costly_group_is_cut_before_a_cheap_one():
    cheap, costly = budget.Pace(1e4, 1e4), budget.Pace(1e9, 1e9)
    efforts = budget.allot({"cheap": {"a": cheap}, "costly": {"b": costly}}, budget_s=11)
    assert efforts == {"cheap": (10, 20), "costly": (5, 2)}
