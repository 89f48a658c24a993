"""Finds roughly how long a call of each case takes. No result is drawn from these times."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pqbatch.measure.bench import Bench
from pqbatch.measure.budget import Pace
from pqbatch.measure.dealing import Dealer
from pqbatch.measure.probing import Probe, probe
from pqbatch.measure.recall import RecallTest, unseen_calls
from pqbatch.measure.workload import Workload
from pqbatch.plugins.case import Case

# A call that may take longer is tried only where the smaller ones say little about it.
_ALWAYS_TRIED_NS = 100_000_000
_GROWTH = 8
# A long call is not tried for so small a step, or where each item was seen to cost this share of
# the items before it.
_NEAR, _IN_PROPORTION = 1.5, 0.8
# A slice spans this many steps of a coarse clock, so that rounding moves it by 5% at most.
_STEPS_IN_A_SLICE = 20
# A slow first call is left untimed if it would add this share to a call.
_NEGLIGIBLE_START = 0.02
# On a CPU, a shorter wait for loading is as likely the scheduler's doing as the plug-in's.
_LEAST_LOAD_S = 0.1

_Series = dict[int, Probe]  # by batch size


@dataclass
class Findings:
    """What has been tried, which holds for other groups of rivals too."""

    series: dict[Case, _Series] = field(default_factory=dict)  # by the smallest case of each
    savings: dict[Case, float] = field(default_factory=dict)  # see RecallTest


class Calibrator:
    def __init__(
        self,
        bench: Bench,
        most_items: int,
        budget_s: float,
        findings: Findings | None = None,
        tests_recall: bool = True,
        device_budget_s: float = 0,
    ) -> None:
        self._bench = bench
        self._most_items = most_items
        self._budget_s, self._device_budget_s = budget_s, device_budget_s or budget_s
        self._least_slice_ns = _STEPS_IN_A_SLICE * bench.clock_step_ns()
        findings = findings or Findings()
        self._series = findings.series
        self._recall = RecallTest(bench, findings.savings) if tests_recall else None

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
        if smallest not in self._series:
            first = probe(self._bench, smallest, workload, self._least_slice_ns)
            self._series[smallest] = {smallest.batch: first}
        tried = self._series[smallest]
        while size := self._next_size(case, tried):
            step, longest_ns = replace(case, batch=size), _estimate(tried, size).wall_ns
            tried[size] = probe(self._bench, step, workload, self._least_slice_ns, longest_ns)

    def _next_size(self, case: Case, tried: _Series) -> int | None:
        last = max(size for size in tried if size <= case.batch)
        size, known = min(case.batch, last * _GROWTH), tried[last]
        if size == last or known.timed_ns * size / last <= _ALWAYS_TRIED_NS:
            return size if size > last else None
        if case.batch <= _NEAR * last or max(tried) > case.batch:
            return None
        # A case needs three processes.
        longest_ns = 1e9 * (self._device_budget_s if known.on_device else self._budget_s) / 3
        if not (before := max((each for each in tried if 2 * each <= last), default=0)):
            is_parallel = case.implementation.lanes > 1 or case.operation.shares_work
            fits = known.timed_ns <= longest_ns
            return min(size, 2 * last) if fits and (is_parallel or known.on_device) else None
        item_ns = max(0, known.timed_ns - tried[before].timed_ns) / (last - before)
        # A device's times keep their pauses, and one of those can look like proportion.
        is_proportional = item_ns * last >= _IN_PROPORTION * known.timed_ns and not known.on_device
        fits = known.timed_ns + item_ns * (size - last) <= longest_ns
        return size if fits and not is_proportional else None

    def _pace(self, case: Case, dealer: Dealer, items: int) -> Pace:
        tried = self._series[replace(case, batch=case.threads)]
        found, saving = _estimate(tried, case.batch), 1.0
        if self._recall:
            paces = {replace(case, batch=size): self._resolved(tried[size]) for size in tried}
            saving = self._recall.saving(paces, dealer, items)
        first_call_ns = max(found.first_call_ns, tried[case.threads].first_call_ns)
        start_s = self._start_s(tried[case.threads]) + found.inputs_s
        load_s = found.create_s + found.first_call_ns / 1e9
        least_s = 0 if found.on_device else _LEAST_LOAD_S
        pace = replace(
            self._resolved(found._replace(first_call_ns=first_call_ns), saving),
            items=items,
            item_s=dealer.item_s,
            start_s=start_s * (start_s > least_s),
            load_s=load_s * (load_s > least_s),
        )
        if saving == 1:
            return pace
        call_s = case.batch * dealer.item_s
        return replace(pace, unseen_calls=unseen_calls(case, pace), unseen_call_s=call_s)

    def _start_s(self, own: Probe) -> float:
        """A device starts in the first `create` of a process, whichever plug-in makes that."""
        firsts = (tried[case.batch] for case, tried in self._series.items())
        return max(
            each.create_s for each in firsts if each is own or each.on_device & own.on_device
        )

    def _resolved(self, found: Probe, scale: float = 1) -> Pace:
        timed_ns, wall_ns = scale * found.timed_ns, scale * found.wall_ns
        return Pace(
            timed_ns,
            wall_ns,
            least_calls=max(1, math.ceil(self._least_slice_ns / timed_ns)),
            on_device=found.on_device,
            starts_slowly=found.on_device or found.first_call_ns > _NEGLIGIBLE_START * timed_ns,
        )


def _estimate(tried: _Series, batch: int) -> Probe:
    """Between the sizes that were tried, on a straight line; beyond them, a call in proportion."""
    sizes = sorted(tried)
    first, *others = (tried[size] for size in sizes)
    probes = [first._replace(create_s=0), *others]  # the first one's is counted as a start
    scale = max(1, batch / sizes[-1])
    pinning = scale if first.on_device and others else 1  # a device pins the whole batch

    def at_batch(name: str) -> float:
        return float(np.interp(batch, sizes, [getattr(each, name) for each in probes]))

    return first._replace(
        timed_ns=scale * at_batch("timed_ns"),
        wall_ns=scale * at_batch("wall_ns"),
        create_s=pinning * at_batch("create_s"),
        inputs_s=pinning * at_batch("inputs_s"),
        first_call_ns=pinning * at_batch("first_call_ns"),
    )
