"""The rounds of one process: every rival once per round, in seeded and changing order."""

import random
from collections.abc import Mapping
from typing import Any

from pqbatch.results.columns import CASE_COLUMNS
from pqbatch.timing.bench import Bench, Slice
from pqbatch.timing.budget import Pace, round_seconds
from pqbatch.timing.case import Case


def time_process(
    bench: Bench, paces: Mapping[Case, Pace], rounds: int, seed: str
) -> list[dict[str, Any]]:
    """Return a row for each slice, with all columns of samples.csv but group and process."""
    shuffler = random.Random(seed)
    cases = list(paces)
    # Loading order decides where each plug-in lies in memory, so it changes too.
    shuffler.shuffle(cases)
    bench.load(cases)
    slices = [Slice(case, paces[case].calls, paces[case].warm_up_calls) for case in cases]
    round_s = round_seconds(paces)
    rows = []
    for round_index in range(rounds):
        shuffler.shuffle(slices)
        samples = bench.round(slices, shuffler.getrandbits(32), round_s)
        for order, (each, sample) in enumerate(zip(slices, samples, strict=True)):
            named = dict(zip(CASE_COLUMNS, each.case.key, strict=True))
            place = {"round": round_index, "order": order, "calls": sample.calls}
            rows.append({**named, **place, **sample.totals})
    return rows
