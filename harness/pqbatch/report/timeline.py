"""The measured rows of many runs, by machine and in order of time."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pqbatch.results.earlier import NOTICES
from pqbatch.results.likeness import machine_name
from pqbatch.results.reading import Run, by_machine, clock_of, moments

_REVISION_CHARACTERS = 8


@dataclass(frozen=True)
class Timeline:
    """What one tool measured on one machine, by one clock and method."""

    machine: str
    architecture: str
    tool: str  # of imported rows; empty for ours
    points: list[str]  # a label for each run or imported revision, oldest first
    rows: pd.DataFrame  # in that order, with the index of their point in a column `point`

    @property
    def title(self) -> str:
        words = [self.machine, self.architecture * (self.architecture not in self.machine)]
        words.append(f"imported from {self.tool}, unchecked" if self.tool else "")
        words.append("instruction counts" * (clock_of(self.rows) == "instructions"))
        method = self.rows["method"].iloc[0]
        words.append(f"by {method}" if method in NOTICES else "")
        return ", ".join(filter(None, words))

    def repeated(self) -> pd.DataFrame:
        """Return the rows of the cases that have a history."""
        return self.rows[self.rows["case"].duplicated(keep=False)]

    def latest(self) -> pd.DataFrame:
        return self.rows.drop_duplicates("case", keep="last")


def timelines(runs: Sequence[Run]) -> list[Timeline]:
    """Return x86 machines first. A run that is named twice counts once."""
    distinct = {run.folder.resolve(): run for run in runs}.values()
    tables: dict[tuple[str, ...], list[pd.DataFrame]] = {}
    for run in by_machine(distinct):
        rows = run.summary[run.summary["status"] == "ok"]
        if rows.empty:
            continue
        if not run.is_imported:
            rows = rows.assign(
                date=str(run.environment.get("started") or ""),
                revision=str(run.environment.get("source_revision") or ""),
            )
        key = (
            machine_name(run),
            str(run.machine.get("architecture") or ""),
            str(run.environment.get("imported", {}).get("tool", "")),
            clock_of(rows),
            run.method,
            str(run.machine.get("clocks", {}).get("instructions")) * run.is_counted,
            str(run.machine.get("gpu") or ""),
        )
        tables.setdefault(key, []).append(rows.assign(run=str(run.folder), run_name=run.name))
    found = [Timeline(key[0], key[1], key[2], *_in_order(rows)) for key, rows in tables.items()]
    return sorted(found, key=lambda each: not each.architecture.startswith("x86"))


def _in_order(tables: list[pd.DataFrame]) -> tuple[list[str], pd.DataFrame]:
    rows = pd.concat(tables, ignore_index=True)
    rows = rows.assign(moment=moments(rows["date"])).sort_values("moment", kind="stable")
    rows["point"] = rows.groupby(["run", "date", "revision"], sort=False).ngroup()
    firsts = rows.drop_duplicates("point")
    days = firsts["moment"].dt.strftime("%Y-%m-%d").fillna(firsts["run_name"])
    revisions = firsts["revision"].map(_short)
    labels = (days + " " + revisions).str.strip()
    if labels.duplicated().any():
        times = firsts["moment"].dt.strftime(" %H:%M").fillna("")
        labels = (days + times + " " + revisions).str.strip()
    return list(labels), rows


def _short(revision: str) -> str:
    commit = revision.removesuffix("-dirty")
    return commit[:_REVISION_CHARACTERS] + "+" * (commit != revision)
