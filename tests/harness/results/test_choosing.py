"""Advice rests on evidence: the rule, and the report's and `tune`'s use of it."""

import math

import numpy as np
import pytest

from pqbatch.plugins.case_name import CaseName
from pqbatch.results import statistics
from pqbatch.results.choosing import budget_to_try, choose
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import load_run
from support.made_up_runs import make_run


def choice_among(rng, costs, noise, processes=10):
    means = np.array(costs)[:, None] * rng.lognormal(0, noise, (len(costs), processes))

    def speedup(one, other, confidence):
        return statistics.ratio(means[other], means[one], confidence)

    return choose(range(len(costs)), speedup)


@pytest.mark.parametrize("noise", [0.02, 0.3])
def test_among_six_that_are_alike_the_first_is_kept_99_times_in_100(noise):
    rng = np.random.default_rng(1)
    assert sum(choice_among(rng, [1] * 6, noise).chosen != 0 for _ in range(500)) <= 5


def test_a_gain_of_15_percent_is_taken_at_the_first_option_that_has_it():
    rng = np.random.default_rng(2)
    chosen = [choice_among(rng, [1.15, 1.15, 1, 1, 0.99], 0.02).chosen for _ in range(100)]
    assert chosen.count(2) >= 95


def test_the_budget_that_is_asked_for_settles_the_doubt():
    rng = np.random.default_rng(3)
    doubts = [choice_among(rng, [1, 1], 0.2).more_budget for _ in range(40)]
    more = np.median([doubt for doubt in doubts if doubt])
    again = [choice_among(rng, [1, 1], 0.2, math.ceil(10 * more)).more_budget for _ in range(40)]
    assert np.count_nonzero(doubts) > 25
    assert np.count_nonzero(again) <= 2


def test_a_winner_that_another_may_well_beat_is_marked_as_in_doubt():
    def speedup(one, other, _):
        lead = 1.2 if other else 2
        return statistics.Estimate(lead, 0.9 if other else 1.8, 1.6 if other else 2.2)

    choice = choose([0, 1, 2], speedup)
    assert (choice.chosen, choice.more_budget > 1) == (1, True)


def test_a_budget_is_named_in_round_figures():
    assert budget_to_try(3.7, 45) == "about --budget 200s"
    assert budget_to_try(3.7, None) == "about 4 times the budget"


@pytest.mark.parametrize(("processes", "cost", "threads"), [(10, 50, 2), (10, 99, 1), (4, 50, 1)])
def test_a_setting_is_left_unless_paired_rounds_show_a_better(tmp_path, processes, cost, threads):
    costs = {"p/i op batch=8": 100_000, "p/i op batch=8 threads=2": 1000 * cost}
    pairs = Pairs(load_run(make_run(tmp_path / "run", [costs], processes, noise=0.05)))
    settings = [CaseName("p", "i", "op", 8, count, "") for count in (1, 2)]
    assert choose(settings, pairs.speedup).chosen == settings[threads - 1]
