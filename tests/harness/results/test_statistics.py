"""Estimates and budgets, on seeded synthetic samples and no clock."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqbatch.measure import budget
from pqbatch.results import statistics


def shared_machine(rng, true_speedup, processes, rounds, slow_share=0.0):
    """Return two rivals' costs under common drift, per-process bias and jitter. The first takes
    ten times as long on `slow_share` of its inputs, which are in its mean."""
    drift = np.exp(np.cumsum(rng.normal(0, 0.05, processes * rounds))).reshape(processes, rounds)

    def rival(cost, share):
        bias = np.exp(rng.normal(0, 0.01, (processes, 1)))
        jitter = np.exp(rng.normal(0, 0.02, drift.shape))
        inputs = (1 + 9 * rng.binomial(10, share, drift.shape) / 10) / (1 + 9 * share)
        return cost * drift * bias * jitter * inputs

    return rival(true_speedup, slow_share), rival(1, 0)


@pytest.mark.parametrize("slow_share", [0, 0.05])
@pytest.mark.parametrize("effort", [(10, 20), (5, 6)])
def test_the_interval_covers_the_truth_95_times_in_100(effort, slow_share):
    rng = np.random.default_rng(1)
    rivals = (shared_machine(rng, 2, *effort, slow_share) for _ in range(1000))
    estimates = [statistics.paired_ratio(*each) for each in rivals]
    assert 0.94 <= np.mean([each.low <= 2 <= each.high for each in estimates]) <= 0.99
    assert np.mean([each.value for each in estimates]) == pytest.approx(2, rel=0.005)


def test_pairing_removes_drift_that_the_plain_times_keep():
    slow, fast = shared_machine(np.random.default_rng(2), 2, 10, 20)
    plain = statistics.mean(statistics.process_means(fast))
    assert statistics.paired_ratio(slow, fast).margin < plain.margin / 3


def test_more_rounds_do_not_hide_differences_between_processes():
    biased, ones = np.array([[1.0], [1.1], [0.9]]), np.ones((3, 500))
    few = statistics.paired_ratio(biased, ones[:, :1])
    assert statistics.paired_ratio(np.tile(biased, 500), ones) == pytest.approx(few)


def test_a_dropped_slice_takes_its_partner_with_it_and_one_process_is_no_estimate():
    above = np.array([[2, math.nan], [math.nan, math.nan], [8, 8]])
    below = np.array([[1, 1000], [1000, 1000], [4, 4.0]])
    assert statistics.paired_ratio(above, below) == pytest.approx((2, 2, 2))
    assert math.isnan(statistics.paired_ratio(above[:2], below[:2]).value)


call_times = st.floats(1, 1e11).map(lambda ns: budget.Pace(ns, 1.1 * ns + 50))
groups = st.dictionaries(st.text("abc", min_size=1), st.lists(call_times, min_size=1, max_size=9))


@given(groups, st.floats(0.01, 1e4))
def test_what_is_kept_fits_the_budget_and_the_budget_named_fits_everything(times, budget_s):
    named = {g: {(g, index): ns for index, ns in enumerate(each)} for g, each in times.items()}
    everything = list(map(budget.Schedule, named.values()))
    dropped, needed_s = budget.cases_over_budget(everything, budget_s)
    kept = {
        group: budget.Schedule({case: pace for case, pace in paces.items() if case not in dropped})
        for group, paces in named.items()
    }
    efforts = budget.allot(kept, budget_s)
    planned_s = sum(each.seconds(efforts[name]) for name, each in kept.items())
    # A group that has lost cases still starts its processes, and its slices may be cut otherwise.
    assert planned_s <= 1.5 * budget_s + 0.1 * sum(len(each.calls) for each in kept.values())
    assert budget.cases_over_budget(everything, needed_s)[0] == []
    named_budget = budget.allot(dict(zip(named, everything, strict=True)), needed_s)
    for (processes, rounds), group in zip(named_budget.values(), everything, strict=True):
        for case, calls in group.calls.items():
            slice_ms = calls * group.paces[case].timed_ns / 1e6
            assert processes >= 5 and processes * rounds * max(1, slice_ms) >= 24


def test_a_baseline_that_does_not_fit_takes_no_cheap_case_with_it():
    costs = {"baseline": 2e8, "other baseline": 2.1e8, "cheap": 1e4}
    groups = [budget.Schedule({name: budget.Pace(ns, ns)}) for name, ns in costs.items()]
    dropped, _ = budget.cases_over_budget(groups, 1, ["baseline", "other baseline"])
    assert dropped == ["other baseline"]


def test_a_costly_group_is_cut_before_a_cheap_one_and_like_groups_alike():
    costs = {"cheap": 1e4, "costly": 1e9, "one": 1e8, "other": 1e8}
    groups = {name: budget.Schedule({name: budget.Pace(ns, ns)}) for name, ns in costs.items()}
    efforts = budget.allot(groups, budget_s=20)
    assert (efforts["cheap"], efforts["costly"]) == ((10, 20), (5, 1))
    assert efforts["one"] == efforts["other"]


def test_further_processes_go_to_the_plan_and_then_to_the_widest_interval():
    def next_of(remaining_s=9, **standings):
        return budget.most_in_need(
            {name: budget.Standing(*each) for name, each in standings.items()}, remaining_s
        )

    assert next_of(wide=(10, 10, 0.2, 1), lucky=(6, 10, 0.001, 1)) == "lucky"
    assert next_of(wide=(20, 10, 0.2, 1), narrow=(10, 10, 0.02, 1)) == "wide"
    assert next_of(0.5, wide=(20, 10, 0.2, 1), narrow=(10, 10, 0.02, 0.1)) == "narrow"
    assert next_of(precise=(10, 10, 0.009, 1), near=(30, 10, 0.02, 1)) is None
