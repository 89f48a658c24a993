"""The times of single calls in a stored run, for each operation that a server might batch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import match_names
from pqbatch.plugins.descriptors import MESSAGE_BYTES
from pqbatch.plugins.kinds import SAME_KEY
from pqbatch.report.run_tables import series_name
from pqbatch.results.choosing import choose, confidence_among, is_shown
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import Run, own_slices, records
from pqbatch.serving.policies import Offer
from pqbatch.serving.spells import Spells, Times

# No call is taken to be quicker than this share of the mean.
_QUICKEST = 0.1


@dataclass(frozen=True)
class ServedOperation:
    title: str
    offers: list[Offer]  # one for each batch size, in order
    spells: Spells | None
    more_budget: float  # see Choice
    has_single_calls: bool
    fewest_calls: int
    shares_a_key: bool


def served_operations(
    run: Run, patterns: Sequence[str], operations: Sequence[str]
) -> list[ServedOperation]:
    """With no pattern, leave out what no implementation ran at two batch sizes."""
    rows = run.summary.query("status == 'ok' and threads == 1 and ns_per_item > 0")
    if rows.empty:
        raise InputError(f"{run.folder} has no times on one thread; `run --per-call` makes them")
    owners = rows["primitive"] + "/" + rows["implementation"]
    known = set(owners)
    chosen = {
        name for each in patterns for name in match_names("pattern for this run", each, known)
    }
    rows = rows[owners.isin(chosen)] if patterns else rows
    for name in set(operations).difference(rows["operation"]):
        raise unknown_name("operation", name, rows["operation"])
    rows = rows[rows["operation"].isin(operations)] if operations else rows

    slices, pairs = own_slices(run) if run.has_samples else {}, Pairs(run)
    # A shorter message is other work, and not a faster way to do the same.
    lengths = rows["knobs"].str.extract(rf"(?:^| )({MESSAGE_BYTES.name}=\d+)")[0].fillna("")
    tasks = rows.groupby([rows["primitive"], rows["operation"], lengths], sort=False)
    found = [
        _served(f"{primitive} {operation} {length}".strip(), own, slices, pairs)
        for (primitive, operation, length), own in tasks
        if patterns or own.groupby("implementation")["batch"].nunique().max() > 1
    ]
    if not found:
        raise InputError(f"{run.folder} has only one batch size; run it with --batch 1,2,4,8,16")
    return found


def _served(
    title: str, rows: pd.DataFrame, slices: dict[CaseName, pd.DataFrame], pairs: Pairs
) -> ServedOperation:
    cases = {CaseName.of(row): row for row in records(rows)}
    timed = {case: slices[case] for case in cases if case in slices and any(slices[case]["ns"] > 0)}
    calls, spells = _calls_and_spells(timed) if timed else ({}, None)
    services: dict[str, dict[int, Times]] = {}
    by_size: dict[int, list[CaseName]] = {}
    for case, row in cases.items():
        times = calls.get(case, np.array([row["ns_per_item"] * row["batch"]]))
        services.setdefault(series_name(row), {})[row["batch"]] = times
        by_size.setdefault(row["batch"], []).append(case)

    # A run lists the plainest implementation first.
    picks = [choose(by_size[size], pairs.speedup) for size in sorted(by_size)]
    # Unpaired figures cannot choose, but a server should not be sized on the slowest of them.
    served = [
        min(rivals, key=lambda case: cases[case]["ns_per_item"])
        if math.isinf(pick.more_budget)
        else pick.chosen
        for pick, (_, rivals) in zip(picks, sorted(by_size.items()), strict=True)
    ]
    offers, confidence, best = [], confidence_among(len(served)), served[0]
    for case in served:
        found = pairs.speedup(case, best, confidence)
        if math.isnan(found.value):  # as for two sizes from runs that were merged
            found = pairs.speedup(case, served[0], confidence)
        pays = case == best or is_shown(found)
        best = case if pays else best
        name = series_name(cases[case])
        offers.append(Offer(name, cases[case]["batch"], services[name], pays))
    sizes = choose(served, pairs.speedup)
    return ServedOperation(
        title,
        offers,
        spells,
        max(each.more_budget for each in (sizes, *picks)),
        has_single_calls=len(timed) == len(cases)
        and all(set(each["calls"]) == {1} for each in timed.values()),
        fewest_calls=min(len(times) for each in services.values() for times in each.values()),
        shares_a_key=rows["operation"].iloc[0].endswith(SAME_KEY),
    )


def _calls_and_spells(timed: dict[CaseName, pd.DataFrame]) -> tuple[dict[CaseName, Times], Spells]:
    """Split the slices' spread into what the cases of a round had in common, and each one's own."""
    by_round = [each.set_index(["process", "round"]) for each in timed.values()]
    ns, calls, lost = (
        pd.concat([each[name] for each in by_round], axis="columns").sort_index().to_numpy(float)
        for name in ("ns", "calls", "lost_ns")
    )
    call_ns = np.where(ns > 0, ns / calls, np.nan)
    means = np.nanmean(call_ns, axis=0)
    paces = pd.DataFrame(call_ns / means).median(axis="columns").fillna(1).to_numpy()
    own = call_ns / paces[:, np.newaxis]
    # A slice of n calls has 1/n of one call's variance.
    own = 1 + (own / np.nanmean(own, axis=0) - 1) * np.sqrt(calls)
    times = {}
    for case, mean, shares in zip(timed, means, own.T, strict=True):
        kept = shares[~np.isnan(shares)].clip(min=_QUICKEST)
        times[case] = mean * kept / kept.mean()
    return times, Spells(float(np.nanmean(ns, axis=0).sum()), paces, np.nansum(lost, axis=1))
