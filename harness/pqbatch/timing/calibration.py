"""Finds roughly how long a call of each case takes. No result is drawn from these times."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pqbatch.timing.bench import Bench, Slice
from pqbatch.timing.budget import SLICE_NS, Pace
from pqbatch.timing.case import Case

# A call expected to take longer is not tried: it is one slice whatever it takes, and it may be far
# beyond the budget.
_LONGEST_TRIED_NS = 100_000_000
# A first call may be this slow only because it is the first, as when an emulator translates it.
_LONGEST_START_NS = 1_000_000_000
_PROBE_GROWTH = 8
_MOST_CALLS = 1 << 18


def calibrate(bench: Bench, cases: Sequence[Case]) -> dict[Case, Pace]:
    paces = {}
    latest: dict[Case, tuple[int, Pace]] = {}  # the largest batch tried, for each series of sizes
    for case in sorted(cases, key=lambda case: case.batch):
        smallest = replace(case, batch=case.threads)
        batch, pace = latest.get(smallest) or (smallest.batch, _find_pace(bench, smallest))
        # Fixed costs make small batches a poor guide to large ones, so approach in steps.
        while batch < case.batch:
            step = min(case.batch, batch * _PROBE_GROWTH)
            if pace.timed_ns * step / batch > _LONGEST_TRIED_NS:
                break
            batch, pace = step, _find_pace(bench, replace(case, batch=step))
        latest[smallest] = batch, pace
        paces[case] = Pace(*(ns * case.batch / batch for ns in pace))
    return paces


def _find_pace(bench: Bench, case: Case) -> Pace:
    bench.load([case])

    def attempt(calls: int) -> Pace:
        started_ns = time.monotonic_ns()
        expected_s = 1e-5 * calls + 0.1 + case.operation.expected_item_s
        (sample,) = bench.round([Slice(case, calls)], position=0, expected_s=expected_s)
        wall_ns = time.monotonic_ns() - started_ns
        return Pace((sample.totals["ns"] or 1) / sample.calls, wall_ns / sample.calls)

    calls, pace = 1, attempt(1)
    if not pace.warm_up_calls and pace.timed_ns < _LONGEST_START_NS:
        pace = attempt(1)
    if not pace.warm_up_calls:
        return pace
    # A fast kernel or a coarse clock needs many calls before the time means anything.
    while (pace := attempt(calls)).timed_ns * calls < SLICE_NS / 4 and calls < _MOST_CALLS:
        calls *= _PROBE_GROWTH
    return Pace(*map(min, pace, attempt(calls)))
