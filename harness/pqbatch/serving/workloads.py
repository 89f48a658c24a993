"""The times of single calls in a stored run, for each operation that a server might batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pqbatch.catalog import match_names
from pqbatch.descriptors import MESSAGE_BYTES
from pqbatch.errors import InputError, unknown_name
from pqbatch.kinds import SAME_KEY
from pqbatch.report.tables import series_name
from pqbatch.results.columns import CASE_COLUMNS, SAMPLES_FILE
from pqbatch.results.reading import Run, records, samples_of
from pqbatch.serving.queue import Times


@dataclass(frozen=True)
class Workload:
    title: str
    services: dict[str, dict[int, Times]]  # by implementation, with its knobs
    has_single_calls: bool
    fewest_calls: int
    shares_a_key: bool


def workloads(run: Run, patterns: Sequence[str], operations: Sequence[str]) -> list[Workload]:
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

    slices = _slices(run)
    found = []
    # A shorter message is other work, and not a faster way to do the same.
    lengths = rows["knobs"].str.extract(rf"(?:^| )({MESSAGE_BYTES.name}=\d+)")[0].fillna("")
    tasks = rows.groupby([rows["primitive"], rows["operation"], lengths], sort=False)
    for (primitive, operation, length), own in tasks:
        if own.groupby("implementation")["batch"].nunique().max() < 2 and not patterns:
            continue
        services: dict[str, dict[int, Times]] = {}
        calls_in_a_slice = set()
        for row in records(own):
            typical = np.array([row["ns_per_item"] * row["batch"]]), 0
            times, calls = slices.get(tuple(row[name] for name in CASE_COLUMNS), typical)
            services.setdefault(series_name(row), {})[row["batch"]] = times
            calls_in_a_slice.add(calls)
        fewest = min(len(times) for service in services.values() for times in service.values())
        shares_a_key = str(operation).endswith(SAME_KEY)
        title, is_single = f"{primitive} {operation} {length}".strip(), calls_in_a_slice == {1}
        found.append(Workload(title, services, is_single, fewest, shares_a_key))
    if not found:
        raise InputError(f"{run.folder} has only one batch size; run it with --batch 1,2,4,8,16")
    return found


def _slices(run: Run) -> dict[object, tuple[Times, int]]:
    """Return each case's time of a call in every slice, and the most calls in one."""
    if not (run.folder / SAMPLES_FILE).exists():
        return {}
    samples = samples_of(run).query("ns > 0")
    return {
        case: ((rows["ns"] / rows["calls"]).to_numpy(float), int(rows["calls"].max()))
        for case, rows in samples.groupby(list(CASE_COLUMNS))
    }
