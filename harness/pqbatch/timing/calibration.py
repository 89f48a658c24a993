"""Finds roughly how long a call of each case takes. No result is drawn from these times."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace

from pqbatch.timing.bench import Bench, Calls, CaseUnavailableError, Slice
from pqbatch.timing.budget import SLICE_NS, Pace
from pqbatch.timing.case import Case
from pqbatch.timing.dealing import Dealer
from pqbatch.timing.recall import RecallTest, unseen_calls
from pqbatch.timing.workload import Workload

# A call expected to take longer is not tried: it is one slice whatever it takes, and it may be far
# beyond the budget.
_LONGEST_TRIED_NS = 100_000_000
# A first call may be this slow only because it is the first, as when an emulator translates it.
_LONGEST_START_NS = 1_000_000_000
_PROBE_GROWTH = 8
_MOST_CALLS = 1 << 24
# A slice spans this many steps of a coarse clock, so that rounding moves it by 5% at most.
_STEPS_IN_A_SLICE = 20


class Calibrator:
    def __init__(self, bench: Bench, most_items: int, tests_recall: bool = True) -> None:
        self._bench = bench
        self._most_items = most_items
        self._least_slice_ns = _STEPS_IN_A_SLICE * bench.clock_step_ns()
        self._recall = RecallTest(bench) if tests_recall else None
        # For each series of batch sizes, by its smallest case: those that were tried, in order.
        self._tried: dict[Case, dict[Case, Pace]] = {}

    def calibrate(self, dealers: Mapping[Case, Dealer]) -> dict[Case, Pace]:
        largest = {dealers[case]: case.batch for case in sorted(dealers, key=lambda c: c.batch)}
        items = {each: each.affordable(batch, self._most_items) for each, batch in largest.items()}
        for case in sorted(dealers, key=lambda case: case.batch):
            dealer = dealers[case]
            self._approach(case, dealer.for_process(case.operation, 0, items[dealer]))
        return {case: self._pace(case, dealer, items[dealer]) for case, dealer in dealers.items()}

    def _approach(self, case: Case, workload: Workload) -> None:
        """Fixed costs make small batches a poor guide to large ones, so go there in steps."""
        smallest = replace(case, batch=case.threads)
        if smallest not in self._tried:
            self._tried[smallest] = {smallest: self._try(smallest, workload)}
        tried = self._tried[smallest]
        while (last := _nearest(tried, case)).batch < case.batch:
            step = replace(case, batch=min(case.batch, last.batch * _PROBE_GROWTH))
            if tried[last].timed_ns * step.batch / last.batch > _LONGEST_TRIED_NS:
                break
            tried[step] = self._try(step, workload)

    def _pace(self, case: Case, dealer: Dealer, items: int) -> Pace:
        tried = self._tried[replace(case, batch=case.threads)]
        nearest = _nearest(tried, case)
        saving = self._recall.saving(tried, dealer, items) if self._recall else 1
        scale = saving * case.batch / nearest.batch
        pace = self._resolved(tried[nearest].timed_ns * scale, tried[nearest].wall_ns * scale)
        pace = replace(pace, items=items, item_s=dealer.item_s)
        if saving == 1:
            return pace
        call_s = case.batch * dealer.item_s
        return replace(pace, unseen_calls=unseen_calls(case, pace), unseen_call_s=call_s)

    def _resolved(self, timed_ns: float, wall_ns: float) -> Pace:
        return Pace(timed_ns, wall_ns, max(1, math.ceil(self._least_slice_ns / timed_ns)))

    def _try(self, case: Case, workload: Workload) -> Pace:
        self._bench.load({case: workload})

        def attempt(calls: int) -> tuple[float, float]:
            started_ns = time.monotonic_ns()
            expected_s = 1e-5 * calls + 0.1 + case.operation.expected_item_s
            (sample,) = self._bench.round([Slice(case, Calls(0, calls))], expected_s)
            wall_ns = time.monotonic_ns() - started_ns - sample.lost_ns
            return (sample.totals["ns"] or 0) / calls, wall_ns / calls

        first = Pace(*attempt(1))
        if not first.warm_up_calls and first.timed_ns < _LONGEST_START_NS:
            first = Pace(*attempt(1))
        if not first.warm_up_calls:
            return self._resolved(first.timed_ns, first.wall_ns)

        def reading(calls: int, earlier: tuple[float, float]) -> tuple[float, float]:
            """No time on a coarse clock shows quick calls; a fine one has only stepped back."""
            found = attempt(calls)
            return found if found[0] or self._least_slice_ns else earlier

        # A fast kernel or a coarse clock needs many calls before the time means anything.
        calls, enough_ns, shown = 1, max(SLICE_NS, self._least_slice_ns) / 4, (0.0, 0.0)
        while True:
            shown = reading(calls, shown)
            if shown[0] * calls >= enough_ns:  # perhaps only by a pause, so it must be so twice
                again = reading(calls, shown)
                shown = min(shown[0], again[0]), min(shown[1], again[1])
            if shown[0] * calls >= enough_ns:
                return self._resolved(*shown)
            if calls >= _MOST_CALLS and not shown[0]:
                raise CaseUnavailableError(case, f"the clock did not advance in {calls} calls")
            calls *= _PROBE_GROWTH


def _nearest(tried: Mapping[Case, Pace], case: Case) -> Case:
    return max((each for each in tried if each.batch <= case.batch), key=lambda each: each.batch)
