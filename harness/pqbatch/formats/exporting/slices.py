"""What the exports of a run have in common: one machine, and each measured case's slices."""

from typing import Any

import pandas as pd

from pqbatch.errors import InputError
from pqbatch.plugins.case_name import CaseName
from pqbatch.results.columns import SAMPLES_FILE
from pqbatch.results.reading import Run, by_machine, own_slices


def only_machine(run: Run) -> Run:
    """Refuse a run in which a case may stand twice; the other formats cannot say which is which."""
    if run.is_rehearsal:
        raise InputError(f"{run.folder} is a rehearsal, and a stand-in's times are not exported")
    first, *others = by_machine([run])
    if others or first.summary["case"].duplicated().any():
        raise InputError(
            f"{run.folder} holds several machines, metrics or dates; export the runs that it was "
            "made of"
        )
    if not any(first.summary["status"] == "ok"):
        raise InputError(f"{run.folder} has no case that was measured")
    return first


def left_out(run: Run) -> list[str]:
    rows = run.summary[run.summary["status"] != "ok"]
    return [f"{row.case} is left out; {row.status}: {row.detail}" for row in rows.itertuples()]


def measured(run: Run, clock: str) -> list[tuple[dict[Any, Any], pd.DataFrame | None]]:
    """Return each ok row with its slices, if not imported. Their `cost` is that of one item."""
    rows = run.summary[run.summary["status"] == "ok"].to_dict("records")
    if run.is_imported:
        return [(row, None) for row in rows]
    by_case = own_slices(run)
    pairs: list[tuple[dict[Any, Any], pd.DataFrame | None]] = []
    for row in rows:
        slices = by_case.get(CaseName.of(row))
        if slices is None:
            raise InputError(f"{run.folder / SAMPLES_FILE} has no slice of {row['case']}")
        costs = slices[clock] / (slices["calls"] * slices["batch"])
        pairs.append((row, slices.assign(cost=costs).dropna(subset="cost")))
    return pairs
