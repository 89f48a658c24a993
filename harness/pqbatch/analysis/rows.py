"""Stored runs as one DataFrame, whose rows can be selected and set against another baseline."""

import fnmatch
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from pqbatch.errors import InputError
from pqbatch.papers.stored import runs_in
from pqbatch.plugins.catalog import as_glob
from pqbatch.report import baselines
from pqbatch.results.reading import Run, by_machine, load_run

_OF_A_SPEEDUP = ["baseline", "speedup", "speedup_low", "speedup_high", "detail"]


def load(*folders: str | Path) -> pd.DataFrame:
    """Return the rows of each summary.csv, with `run`, `folder`, `case` and `rehearsal` added."""
    runs = by_machine(runs_in([Path(folder) for folder in folders]))
    if not runs:
        raise InputError("there is no run in what was named")
    names = [run.name for run in runs]
    is_clear = len(set(names)) == len({run.folder.resolve() for run in runs})
    parts = [
        run.summary.assign(
            run=run.name if is_clear else str(run.folder),
            folder=str(run.folder.absolute()),
            rehearsal=run.is_rehearsal,
        )
        for run in runs
    ]
    return pd.concat(parts, ignore_index=True)


def select(
    rows: pd.DataFrame,
    pattern: str = "*",
    operation: str = "*",
    batch: int | Iterable[int] | None = None,
) -> pd.DataFrame:
    """Return the measured rows that match a PATTERN as commands take it, a glob, and some sizes."""
    owners = rows["primitive"] + "/" + rows["implementation"]
    chosen = owners.isin(fnmatch.filter(set(owners), as_glob(pattern.strip())))
    operations = fnmatch.filter(set(rows["operation"]), operation.strip().lower())
    chosen &= rows["operation"].isin(operations) & (rows["status"] == "ok")
    if batch is not None:
        sizes = list(batch) if isinstance(batch, Iterable) else [batch]
        if any(isinstance(size, str) for size in sizes):
            raise InputError(f"batch takes a number or a list of numbers, not {batch!r}")
        chosen &= rows["batch"].isin(sizes)
    return rows[chosen]


def against(rows: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Return the rows with speedups against an implementation or KNOB=VALUE, from stored pairs.

    The baseline need not be among the rows.
    """
    if rows.empty:
        return rows
    baseline = baselines.parse_baseline(baseline)
    numbered = rows.reset_index(drop=True).assign(**{baselines.ASKED_BASELINE: baseline})
    parts = list(stored_runs(numbered))
    baselines.require_baseline(baseline, [run for run, _ in parts], set(rows["primitive"]))
    for run, own in (part for part in parts if not part[0].is_imported):
        anew = baselines.against(run, baseline, set(own["case"])).summary.set_index("case")
        for column in _OF_A_SPEEDUP:
            numbered.loc[own.index, column] = own["case"].map(anew[column])
    return numbered.set_axis(rows.index)


def stored_runs(rows: pd.DataFrame) -> Iterator[tuple[Run, pd.DataFrame]]:
    """Yield each run of one machine that the rows came from, with its share of them."""
    if "folder" not in rows:
        raise InputError("these rows lack the column `folder`, which `load` gives them")
    for folder, own in rows.groupby("folder", sort=False):
        for run in by_machine([load_run(Path(str(folder)))]):
            machine, metric = run.summary.iloc[0][["machine", "metric"]]
            if len(share := own[(own["machine"] == machine) & (own["metric"] == metric)]):
                yield run, share
