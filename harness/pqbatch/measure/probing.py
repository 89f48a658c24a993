"""Tries one case, to see roughly what it takes to load and to call."""

import time
from collections.abc import Callable
from typing import NamedTuple

from pqbatch.measure.bench import Bench, Calls, CaseUnavailableError, Slice
from pqbatch.measure.budget import LONGEST_WARMED_NS, SLICE_NS
from pqbatch.measure.workload import Workload
from pqbatch.plugins.case import Case

_GROWTH = 8
_MOST_CALLS = 1 << 24
# A first call that takes this much longer than the second has done more than chance would explain.
_SLOW_START = 1.25
# Past this, only the first of a series of batch sizes is called twice.
_LONGEST_REPEATED_NS = 1_000_000_000


class Probe(NamedTuple):
    timed_ns: float
    wall_ns: float
    create_s: float = 0.0  # the plug-in's `create`
    inputs_s: float = 0.0  # laying out a batch in the runner's memory
    first_call_ns: float = 0.0  # beyond a later call's time
    on_device: bool = False


def probe(
    bench: Bench, case: Case, workload: Workload, least_slice_ns: float, expected_ns: float = 0
) -> Probe:
    """`expected_ns` is the longest that a call should take, if a smaller batch has shown that."""
    loading = bench.load({case: workload})

    def attempt(calls: int) -> Probe:
        started_ns = time.monotonic_ns()
        expected_s = 1e-5 * calls + 0.1 + max(case.operation.expected_item_s, expected_ns / 1e9)
        (sample,) = bench.round([Slice(case, Calls(0, calls))], expected_s)
        wall_ns = time.monotonic_ns() - started_ns - sample.lost_ns
        timed_ns, on_device = sample.totals["ns"] or 0, bool(sample.totals["device_ns"])
        return Probe(timed_ns / calls, max(wall_ns, timed_ns) / calls, on_device=on_device)

    first = later = attempt(1)
    is_repeated = first.timed_ns < _LONGEST_REPEATED_NS or not expected_ns or first.on_device
    if first.timed_ns >= LONGEST_WARMED_NS and is_repeated:
        later = min(first, attempt(1))  # a pause may have struck either
    if later.timed_ns < LONGEST_WARMED_NS:
        later = _of_quick_calls(case, attempt, least_slice_ns)
    is_slow_to_start = later.on_device or first.timed_ns > _SLOW_START * later.timed_ns
    return later._replace(
        create_s=loading.create_s,
        inputs_s=loading.inputs_s,
        first_call_ns=max(0, first.wall_ns - later.wall_ns) * is_slow_to_start,
    )


def _of_quick_calls(case: Case, attempt: Callable[[int], Probe], least_slice_ns: float) -> Probe:
    """A fast kernel or a coarse clock needs many calls before the time means anything."""

    def reading(calls: int, earlier: Probe) -> Probe:
        """No time on a coarse clock shows quick calls; a fine one has only stepped back."""
        found = attempt(calls)
        return found if found.timed_ns or least_slice_ns else earlier

    calls, enough_ns, shown = 1, max(SLICE_NS, least_slice_ns) / 4, Probe(0, 0)
    while True:
        shown = reading(calls, shown)
        if shown.timed_ns * calls >= enough_ns:  # perhaps only by a pause, so it must be so twice
            again = reading(calls, shown)
            shown = shown._replace(
                timed_ns=min(shown.timed_ns, again.timed_ns),
                wall_ns=min(shown.wall_ns, again.wall_ns),
            )
        if shown.timed_ns * calls >= enough_ns:
            return shown
        if calls >= _MOST_CALLS and not shown.timed_ns:
            raise CaseUnavailableError(case, f"the clock did not advance in {calls} calls")
        calls *= _GROWTH
