"""Finds code that is faster on inputs that it has seen before, as a cache of keys makes it.

Going round a few hundred items would flatter such code, since a server sees no key twice.
"""

import math
import statistics
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from pqbatch.measure.bench import Bench, Calls, Slice
from pqbatch.measure.budget import SLICE_NS, Pace
from pqbatch.measure.dealing import Dealer
from pqbatch.measure.workload import Workload
from pqbatch.plugins.case import Case
from pqbatch.plugins.configurations import SHARED_KEYS

# In a slice. New inputs are costly to make.
_MOST_UNSEEN_ITEMS, _MOST_UNSEEN_KEYS = 256, 8
# A trial counts for a repeat that is this much faster.
_LEAST_SAVING = 1.05
# In a shorter slice, the branch predictor's memory of the harness's own loop would show.
_SHORT_SLICE_NS, _SHORT_SLICE_SAVING = 20_000, 2
# Most trials this short meet no interrupt. The second is what making a trial's inputs may take.
_TRIAL_NS, _TRIAL_DEAL_S = 100_000, 0.05
_LARGEST_BATCH, _LONGEST_BATCH_NS = 16, 5_000_000
# A coarse clock needs longer slices. Past so many times the usual, their inputs cannot be made.
_COARSE_ALLOWANCE = 32
# The lead in trials that decides each way. Long calls are steadier, and get by with less.
_LEADS, _LEADS_IF_LONG, _MOST_TRIALS = (-3, 8), (-1, 3), 40


def unseen_calls(case: Case, pace: Pace) -> int:
    """Return the most calls in a slice whose inputs must all be new."""
    most = _MOST_UNSEEN_KEYS if case.operation.shared_inputs else _MOST_UNSEEN_ITEMS // case.batch
    return max(1, min(most, math.ceil(SLICE_NS / pace.timed_ns)))


class UnseenInputs:
    """So many calls' inputs, of which no two have an item or a key in common."""

    def __init__(self, case: Case, dealer: Dealer, first_deck: int, calls: int) -> None:
        keys = calls if case.operation.shared_inputs else 1
        decks, items = range(first_deck, first_deck + keys), calls // keys * case.batch
        self.workload: Workload = dealer.deal(case.operation, decks, items)
        self._stride = 1 if case.operation.shared_inputs else case.batch  # see TimedCase::seek
        self._used = 0

    def take(self, calls: int) -> Calls:
        self._used += calls
        return Calls((self._used - calls) * self._stride, calls)


class RecallTest:
    """Times new inputs and then the same again, until one result has a clear lead."""

    def __init__(self, bench: Bench, savings: dict[Case, float]) -> None:
        """`savings` has the results so far, and gets those to come."""
        self._bench = bench
        # What each plug-in has seen, besides the first process's decks that calibration uses.
        self._used_decks: Counter[Path] = Counter()
        self._savings = savings

    def saving(self, tried: Mapping[Case, Pace], dealer: Dealer, items: int) -> float:
        """Return what a series of batch sizes gains by going round so many items; at least 1."""

        def is_cheap(case: Case) -> bool:
            is_short = tried[case].timed_ns < _LONGEST_BATCH_NS
            return is_short and case.batch * dealer.item_s < _TRIAL_DEAL_S

        single, *others = sorted(tried, key=lambda case: case.batch)
        most = max(_LARGEST_BATCH, single.implementation.lanes)
        batched = [c for c in others if c.batch <= most and is_cheap(c)]
        full = [case for case in batched if case.batch >= single.implementation.lanes > 1]
        tested = [single, *(full[:1] or batched[-1:])]
        for case in tested:
            if case not in self._savings:
                self._savings[case] = self._test(case, tried[case], dealer, items)
        return max(self._savings[case] for case in tested)

    def _test(self, case: Case, pace: Pace, dealer: Dealer, items: int) -> float:
        if pace.least_calls > _COARSE_ALLOWANCE * unseen_calls(case, pace):
            return 1
        affordable = int(_TRIAL_DEAL_S / (2 * case.batch * dealer.item_s))
        # No more than would be gone round, or a small cache could hold those and not these.
        circle = SHARED_KEYS if case.operation.shared_inputs else items // case.batch
        wanted = min(unseen_calls(case, pace), math.ceil(_TRIAL_NS / pace.timed_ns))
        calls = max(pace.least_calls, min(wanted, affordable, circle))
        is_short = calls * pace.timed_ns < _SHORT_SLICE_NS
        least = _SHORT_SLICE_SAVING if is_short else _LEAST_SAVING
        cleared, convicted = _LEADS if pace.timed_ns < 10 * SLICE_NS else _LEADS_IF_LONG
        savings: list[float] = []
        lead = 0
        while cleared < lead < convicted and len(savings) < _MOST_TRIALS:
            savings.append(self._trial(case, pace, dealer, calls))
            lead += 1 if savings[-1] > least else -1
        return statistics.median(savings) if lead > 0 else 1

    def _trial(self, case: Case, pace: Pace, dealer: Dealer, calls: int) -> float:
        plugin = case.implementation.plugin.path
        warm_up_calls = calls * pace.warm_up_calls or int(pace.starts_slowly)
        keys = SHARED_KEYS if case.operation.shared_inputs else 1
        inputs = UnseenInputs(case, dealer, keys + self._used_decks[plugin], warm_up_calls + calls)
        self._used_decks[plugin] += len(inputs.workload.decks)
        self._bench.unload()
        self._bench.load({case: inputs.workload})
        warm_ups = [Slice(case, inputs.take(warm_up_calls))] if warm_up_calls else []
        timed = Slice(case, inputs.take(calls))
        expected_s = 3 * calls * max(pace.wall_ns / 1e9, case.operation.expected_item_s)
        *_, new, again = self._bench.round([*warm_ups, timed, timed], expected_s)
        new_ns, again_ns = new.totals["ns"], again.totals["ns"]
        return new_ns / again_ns if new_ns and again_ns else 1
