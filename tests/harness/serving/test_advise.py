"""The model of a batching server against queueing theory, and the advice that it gives."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pqbatch.results.reading import load_run
from pqbatch.serving.answer import answer
from pqbatch.serving.policies import MOST_LOAD, RESERVE, Demand, Offer, advise
from pqbatch.serving.queue import simulate
from pqbatch.serving.served import served_operations
from pqbatch.serving.spells import Spells
from support.made_up_runs import make_run

pytestmark = pytest.mark.shortcuts("few_requests")

US = 1e3
# Its quantiles, so that the sample adds no error of its own.
EXPONENTIAL = stats.expon.ppf((np.arange(20_000) + 0.5) / 20_000, scale=10 * US)
MANY = 400_000


def fixed(**us_by_size):
    return {int(size[1:]): np.array([us * US]) for size, us in us_by_size.items()}


@pytest.mark.parametrize("calls", [np.array([10 * US]), np.array([5 * US] * 9 + [55 * US])])
def test_one_at_a_time_is_pollaczek_and_khinchine(calls):
    rate = 60_000 / 1e9
    load = rate * calls.mean()
    waiting = rate * (calls**2).mean() / (2 * (1 - load))
    outcome = simulate({1: calls}, 1, 0, 60_000, 1, None, MANY)
    assert outcome.mean == pytest.approx(waiting + calls.mean(), rel=0.02)
    assert outcome.busy_cores == pytest.approx(load, rel=0.01)


def test_the_percentiles_of_m_m_1():
    outcome = simulate({1: EXPONENTIAL}, 1, 0, 50_000, 1, None, MANY)
    latency = stats.expon(scale=1e9 / (100_000 - 50_000))
    assert [outcome.p50, outcome.tail] == pytest.approx(latency.ppf([0.5, 1 - 1 / 300]), rel=0.03)


def test_several_cores_are_erlang_c():
    cores, load = 4, 3.0
    queued = load**cores / math.factorial(cores) / (1 - load / cores)
    chance = queued / (queued + sum(load**k / math.factorial(k) for k in range(cores)))
    outcome = simulate({1: EXPONENTIAL}, 1, 0, load * 100_000, cores, None, MANY)
    assert outcome.mean == pytest.approx(10 * US * (1 + chance / (cores - load)), rel=0.03)


def test_filling_a_batch_takes_half_its_gaps_on_average():
    outcome = simulate(fixed(n8=0.001), 8, math.inf, 10_000, 1)
    assert (outcome.mean, outcome.mean_batch) == (pytest.approx(3.5 * 100 * US, rel=0.01), 8)


def test_a_wait_that_runs_out_gathers_what_arrives_in_it():
    outcome = simulate(fixed(n64=0.001), 64, 300 * US, 10_000, 1)
    assert outcome.mean_batch == pytest.approx(1 + 3, rel=0.01)
    # The first waits it all, and the others half.
    assert outcome.mean == pytest.approx(300 * US * (1 + 3 / 2) / 4, rel=0.01)


def test_taking_what_waits_is_baileys_bulk_queue():
    # With exponential calls and no wait, the queue's length is geometric in the root r of
    # mu r^(B+1) - (lambda + mu) r + lambda.
    batch, rate, mu = 4, 2.5, 1.0
    roots = np.roots([mu, *[0] * (batch - 1), -(rate + mu), rate])
    (r,) = [root.real for root in roots if abs(root.imag) < 1e-9 and 0 < root.real < 0.999]
    idle = 1 / (1 + rate / mu / (1 - r))
    waiting = idle * rate / mu * r / (1 - r) ** 2 / rate
    outcome = simulate({batch: EXPONENTIAL}, batch, 0, rate * 100_000, 1, None, MANY)
    assert outcome.mean == pytest.approx(10 * US * (waiting + 1), rel=0.03)


def test_a_partial_batch_costs_the_next_measured_size():
    outcome = simulate(fixed(n1=10, n8=50), 8, 0, 1, 1)
    assert outcome.tail == pytest.approx(10 * US)
    assert simulate(fixed(n8=50), 8, 0, 1, 1).p50 == pytest.approx(50 * US)


def test_requests_that_arrive_in_a_pause_wait_for_its_end():
    # The CPU is away for 1 ms in every 10, so one request in 300 has 29/30 of that before it.
    spells = Spells(9000 * US, np.ones(1), np.array([1000 * US]))
    outcome = simulate(fixed(n1=0.001), 1, 0, 10_000, 1, spells)
    assert (outcome.p50, outcome.tail) == pytest.approx((1, 967 * US), rel=0.02)


def test_a_server_may_sit_out_two_turns_of_another_program():
    # So the CPU is away for 8 ms in every 20, and one request in 300 has 119/120 of that before it.
    spells = Spells(12_000 * US, np.ones(1), np.array([4000 * US]))
    outcome = simulate(fixed(n1=0.001), 1, 0, 10_000, 1, spells)
    assert (spells.paused_share, outcome.tail) == pytest.approx((0.25, 7933 * US), rel=0.01)


def test_another_core_serves_while_one_is_paused():
    spells = Spells(6000 * US, np.ones(1), np.array([500 * US]))
    assert simulate(fixed(n1=1), 1, 0, 10_000, 2, spells).tail < 3 * US


def test_a_slow_spell_builds_the_queue_that_a_fluid_would():
    # For 20 ms in every 200 the core serves half of what arrives, and the last request waits 10.
    spells = Spells(1000 * US, np.array([1.0] * 9 + [10.0]).repeat([10] * 9 + [1]), np.zeros(91))
    work_us = 100 / 91
    outcome = simulate(fixed(n1=work_us), 1, 0, 200_000, 1, spells)
    assert outcome.tail > 50 * simulate(fixed(n1=work_us), 1, 0, 200_000, 1).tail
    assert 5000 * US < outcome.tail < 10_000 * US


WIDE = fixed(n1=20, n4=22, n8=24, n16=48)
LANES = [Offer("one", 1, fixed(n1=15)), *(Offer("wide", size, WIDE) for size in (4, 8, 16))]


def test_the_smallest_batch_that_saves_the_cpu_is_chosen_within_the_budget():
    advice = advise(LANES, Demand(500 * US, 40_000, 1))
    assert (advice.chosen.offer, advice.cores) == (LANES[2], 1)
    assert 0 < advice.chosen.wait_ns < advice.chosen.p99 <= 500 * US
    assert advice.chosen.busy_cores == pytest.approx(40_000 * 3e-6, rel=0.03)


def test_batching_is_refused_where_no_batch_would_fill():
    assert advise(LANES, Demand(100 * US, 200, 1)).chosen.offer.batch == 1


def test_the_fewest_cores_that_meet_the_budget_are_found():
    demand = Demand(15 * US, 550_000, 2)
    advice = advise([Offer("one", 1, fixed(n1=10))], demand)
    assert advice.policies[0].outcome is None
    slower = fixed(n1=10 * RESERVE)
    p99 = [simulate(slower, 1, 0, 550_000, advice.cores - n).tail for n in (0, 1)]
    assert p99[0] <= demand.latency_ns < p99[1]


def test_no_budget_is_so_loose_that_cores_may_be_kept_nearly_full():
    advice = advise([Offer("one", 1, fixed(n1=10))], Demand(1e6 * US, 730_000, 1))
    assert advice.cores == math.ceil(7.3 / MOST_LOAD)


def test_a_core_that_is_shared_is_given_less():
    # Away 1 ms for 3 of work, and in a server 3 for 3: calls may take half of what is left.
    spells = Spells(3000 * US, np.ones(1), np.array([1000 * US]))
    offers = [Offer("one", 1, fixed(n1=10))]
    cores = [advise(offers, Demand(1e6 * US, rate, 1), spells).cores for rate in (24e3, 26e3)]
    assert cores == [1, 2]


@pytest.mark.parametrize("seed", range(4))
def test_a_plain_loop_in_a_noisy_run_is_not_batched(tmp_path, seed):
    loops = {f"p/{name} op batch={n}": (20_000 + seed) * n for name in "ab" for n in (1, 2, 4, 8)}
    run = load_run(make_run(tmp_path / "run", [loops], noise=0.3, seed=seed))
    (served,) = served_operations(run, [], [])
    assert [(each.implementation, each.pays) for each in served.offers] == [
        ("a", size == 1) for size in (1, 2, 4, 8)
    ]
    demand = Demand(1e5 * US, 1000, 1)
    said = answer(served, advise(served.offers, demand, served.spells), demand, run)
    assert said.startswith("Do not batch, with a:")
    assert "cannot tell" in said


@pytest.fixture
def stored(lab):
    costs = {1: 20_000, 4: 22_000, 8: 24_000}
    operations = ("encaps", "encaps-samekey")
    groups = [{f"p/wide {op} batch={n}": ns for n, ns in costs.items()} for op in operations]
    return make_run(lab.folder / "run", groups)


@pytest.mark.parametrize(
    ("latency", "rate", "phrase"),
    [
        ("500 µs", 20_000, "Batch up to 8 and wait at most"),
        ("0.1ms", 100, "Do not batch"),
        ("500us", 600_000, "This rate needs more cores: 5."),
        ("10us", 100, "No number of cores"),
    ],
)
def test_the_answer_in_words(lab, stored, latency, rate, phrase):
    said = lab("advise", stored, "--latency", latency, "--rate", rate, "--op", "encaps").stdout
    assert phrase in said
    assert "again with --per-call" in said
    assert "TLS" not in said


def test_each_message_length_gets_an_answer_of_its_own(lab):
    costs = {"batch=1 message_bytes=32": 20_000, "batch=4 message_bytes=32": 22_000}
    costs |= {"batch=1 message_bytes=9999": 900_000, "batch=4 message_bytes=9999": 3_500_000}
    run = make_run(
        lab.folder / "run", [{f"p/wide verify {case}": ns for case, ns in costs.items()}]
    )
    said = lab("advise", run, "--latency", "500us", "--rate", 20_000).stdout
    short, _, long = said.partition("p verify message_bytes=9999")
    assert "p verify message_bytes=32" in short
    assert "No number of cores" not in short
    assert "No number of cores" in long


@pytest.mark.shortcuts(
    "few_inputs", "no_extra_processes", "least_check", "blank_pictures", "no_built_ins"
)
def test_single_calls_are_recorded_and_give_a_table_and_a_plot(lab):
    lab.add_toy()
    options = ("--op", "encaps-samekey", "--batch", "1,4", "--per-call", "--budget", "5s")
    lab("run", "toy/wide", *options, "--out", "run")
    samples = pd.read_csv(lab.folder / "run/samples.csv")
    assert set(samples["calls"]) == {1}
    assert samples["round"].max() >= 29
    said = lab("advise", "run", "--latency", "1ms", "--rate", "1e4", "--files", "print").stdout
    assert "--per-call" not in said
    assert "A TLS server encapsulates to a different key each time" in " ".join(said.split())
    assert len(list(lab.folder.glob("print/*/advice-toy-encaps-samekey.*"))) == 6


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (("--latency", "500"), "needs a unit"),
        (("--rate", "nan"), "--rate takes"),
        (("--only", "q"), "unknown pattern"),
        (("--op", "sign"), "unknown operation"),
    ],
)
def test_bad_input_is_refused(lab, stored, options, phrase):
    assert phrase in lab.refuses("advise", stored, "--latency", "1ms", "--rate", "9", *options)
