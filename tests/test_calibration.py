"""Calibration on a simulated clock that moves in steps."""

from types import SimpleNamespace

import pytest

from pqbatch.timing.bench import CaseUnavailableError, Sample
from pqbatch.timing.calibration import Calibrator

STEP_NS = 10_000


class SteppedBench:
    """Probe number `odd_probe` reads `extra_ns` too long. Like the runner's, 0 comes as None."""

    def __init__(self, call_ns, odd_probe=0, extra_ns=0):
        self.call_ns, self.odd_probe, self.extra_ns, self.probes = call_ns, odd_probe, extra_ns, 0

    def clock_step_ns(self):
        return STEP_NS

    def load(self, _):
        pass

    def round(self, slices, _):
        self.probes += 1
        ns = slices[0].timed[1] * self.call_ns // STEP_NS * STEP_NS
        ns += self.extra_ns * (self.probes == self.odd_probe)
        return [Sample({"ns": ns or None}, 0, False)]


class AnyCase:
    operation = SimpleNamespace(expected_item_s=0)


def pace_on(bench):
    return Calibrator(bench, 1, tests_recall=False)._try(AnyCase(), None)


@pytest.mark.parametrize("extra_ns", [STEP_NS, 100 * STEP_NS], ids=["a step", "a pause"])
def test_no_one_probe_can_make_a_quick_call_seem_slow(extra_ns):
    for odd_probe in range(1, 10):
        pace = pace_on(SteppedBench(10, odd_probe, extra_ns))
        assert pace.timed_ns == pytest.approx(10, rel=0.05), odd_probe


def test_a_clock_that_stands_still_is_named():
    with pytest.raises(CaseUnavailableError, match="the clock did not advance"):
        pace_on(SteppedBench(0))
