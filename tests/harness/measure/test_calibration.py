"""Calibration on simulated machines."""

import itertools
import math
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from pqbatch.measure import calibration, probing
from pqbatch.measure.bench import CaseUnavailableError, Loading, Sample
from pqbatch.measure.budget import Effort, Schedule

STEP_NS, MS = 10_000, 1_000_000


@dataclass(frozen=True)
class AnyCase:
    batch: int = 1
    threads: int = 1
    name: str = ""
    operation = SimpleNamespace(expected_item_s=0, shares_work=False)
    implementation = SimpleNamespace(lanes=4)


class SteppedBench:
    """Probe number `odd_probe` reads `extra_ns` too long. Like the runner's, 0 comes as None."""

    def __init__(self, call_ns, odd_probe=0, extra_ns=0):
        self.call_ns, self.odd_probe, self.extra_ns, self.probes = call_ns, odd_probe, extra_ns, 0

    def load(self, _):
        return Loading(0, 0)

    def round(self, slices, _):
        self.probes += 1
        ns = slices[0].timed[1] * self.call_ns // STEP_NS * STEP_NS
        ns += self.extra_ns * (self.probes == self.odd_probe)
        return [Sample({"ns": ns or None, "device_ns": None}, 0, False)]


def probe_on(bench):
    return probing.probe(bench, AnyCase(), None, 20 * STEP_NS)


@pytest.mark.parametrize("extra_ns", [STEP_NS, 100 * STEP_NS], ids=["a step", "a pause"])
def test_no_one_probe_can_make_a_quick_call_seem_slow(extra_ns):
    for odd_probe in range(1, 10):
        found = probe_on(SteppedBench(10, odd_probe, extra_ns))
        assert found.timed_ns == pytest.approx(10, rel=0.05), odd_probe


def test_a_clock_that_stands_still_is_named():
    with pytest.raises(CaseUnavailableError, match="the clock did not advance"):
        probe_on(SteppedBench(0))


class ModelBench:
    """A call takes `call_ms(batch)`. The first load of all, and the first call, take more."""

    def __init__(self, call_ms, on_device=False, start_s=0, first_call_ms=0):
        self.call_ms, self.on_device = call_ms, on_device
        self.start_s, self.first_call_ms, self.spent_ms = start_s, first_call_ms, 0

    def clock_step_ns(self):
        return 0

    def load(self, _):
        loading, self.start_s = Loading(0, self.start_s), 0
        return loading

    def round(self, slices, _):
        ms = slices[0].timed[1] * self.call_ms(slices[0].case.batch) + self.first_call_ms
        self.first_call_ms, self.spent_ms = 0, self.spent_ms + ms
        return [Sample({"ns": ms * MS, "device_ns": self.on_device or None}, 0, False)]


class AnyDealer:
    item_s = 0

    def affordable(self, *_):
        return 1

    def for_process(self, *_):
        return None


def paces_on(bench, *cases, budget_s=45, findings=None):
    calibrator = calibration.Calibrator(bench, 1, budget_s, findings, tests_recall=False)
    return calibrator.calibrate(dict.fromkeys(cases, AnyDealer()))


@pytest.mark.parametrize("wave", [4, 1000, 16384])
@pytest.mark.parametrize("on_device", [False, True])
def test_time_that_is_flat_up_to_a_wave_is_not_scaled_by_the_batch(wave, on_device):
    def stairs(batch):
        return 490 * math.ceil(batch / wave)

    cases = [AnyCase(batch) for batch in (1, wave // 2, wave, wave + 1, 3 * wave, 4 * wave)]
    for case, pace in paces_on(ModelBench(stairs, on_device), *cases).items():
        assert 0.5 <= pace.timed_ns / MS / stairs(case.batch) <= 1.5, case


def test_no_one_pause_makes_a_cards_flat_time_seem_to_grow():
    for paused in range(20):
        calls = itertools.count()
        bench = ModelBench(lambda _, c=calls, p=paused: 31 + 40 * (next(c) == p), True, 0, 80)
        (pace,) = paces_on(bench, AnyCase(1024)).values()
        assert pace.timed_ns <= 71 * MS, paused


def test_long_calls_in_proportion_are_not_tried():
    bench = ModelBench(lambda batch: 200 * batch)
    (pace,) = paces_on(bench, AnyCase(64)).values()
    assert pace.timed_ns == 64 * 200 * MS
    assert bench.spent_ms <= 6 * 200


def test_a_call_far_past_the_budget_is_not_tried():
    bench = ModelBench(lambda batch: 500 + batch, on_device=True)
    (pace,) = paces_on(bench, AnyCase(1 << 20), budget_s=10).values()
    assert pace.timed_ns > 1e12
    assert bench.spent_ms < 20_000


def test_every_process_is_charged_a_devices_start():
    """In calibration only the first plug-in has paid it."""
    findings, first, second = calibration.Findings(), AnyCase(name="a"), AnyCase(name="b")
    bench = ModelBench(lambda _: 1, on_device=True, start_s=0.5)
    together = paces_on(bench, first, second, findings=findings)
    alone = paces_on(ModelBench(None), second, findings=findings)
    for paces in (together, alone):
        assert 10 * 0.5 < Schedule(paces).seconds(Effort(10, 1)) < 10 * 0.6


@pytest.mark.parametrize(("start_s", "charged_s"), [(0.03, 0), (2, 2)])
def test_code_on_a_cpu_is_charged_a_slow_start_and_no_mere_delay(start_s, charged_s):
    (pace,) = paces_on(ModelBench(lambda _: 1, start_s=start_s), AnyCase()).values()
    assert pace.start_s == charged_s


@pytest.mark.parametrize(("first_call_ms", "is_primed"), [(0, False), (30, True), (3000, True)])
def test_a_slow_first_call_of_long_ones_is_left_untimed(first_call_ms, is_primed):
    bench = ModelBench(lambda _: 50, first_call_ms=first_call_ms)
    (pace,) = paces_on(bench, AnyCase()).values()
    assert (pace.timed_ns, pace.starts_slowly) == (50 * MS, is_primed)
