"""Reads a stored run, also after its summary.csv went through a spreadsheet."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from pqbatch.base.csvfile import CsvFile
from pqbatch.errors import InputError
from pqbatch.plugins.case_name import CaseName
from pqbatch.results import archive, stand_ins
from pqbatch.results.columns import (
    CASE_COLUMNS,
    CLOCKS,
    FOUR_CALLS,
    IMPORTED_COLUMNS,
    INSTRUCTIONS,
    MACHINE_MARK,
    MEDIANS,
    ROW_KEY,
    SAMPLES_FILE,
    STATUSES,
    SUMMARY_COLUMNS,
    SUMMARY_FILE,
    TIME,
)
from pqbatch.results.environment import Environment, read_environment
from pqbatch.results.samples import read_samples

_COLUMNS = SUMMARY_COLUMNS | IMPORTED_COLUMNS
_EMPTY_ROW = {name: "" if kind is str else math.nan for name, kind in _COLUMNS.items()}
_REQUIRED = (*CASE_COLUMNS, "status", "ns_per_item", "ns_per_item_low", "ns_per_item_high")
_NAMES = (
    *CASE_COLUMNS,
    "status",
    "metric",
    "baseline",
    "gain_baseline",
    "single_item_baseline",
    "block",
)


@dataclass(frozen=True)
class Run:
    folder: Path  # or archive
    environment: Environment
    # summary.csv, with NaN for a missing number, "" for missing text, and a column `case` spelled
    # as the baseline columns are. In a merged or imported run a case may have several rows, one
    # for each machine, date and revision.
    summary: pd.DataFrame

    @property
    def is_counted(self) -> bool:
        return is_counted(self.summary)

    @property
    def is_imported(self) -> bool:
        return "imported" in self.environment

    @property
    def is_rehearsal(self) -> bool:
        plugins = self.environment.get("plugins", {}).values()
        return any(plugin.get("source") == stand_ins.SOURCE for plugin in plugins)

    @property
    def method(self) -> str:
        """How its slices became figures; empty if another tool made them."""
        earlier = FOUR_CALLS if self.is_counted else MEDIANS
        return "" if self.is_imported else str(self.environment.get("method", earlier))

    @property
    def budget_s(self) -> float | None:
        found = re.search(r"--budget (\d[\d.e+-]*)s", str(self.environment.get("command")))
        return self.environment.get("budget_s") or (float(found[1]) if found else None)

    @property
    def name(self) -> str:
        return name_of(self.folder)

    @property
    def has_samples(self) -> bool:
        with archive.opened(self.folder) as folder:
            return (folder / SAMPLES_FILE).exists()

    def samples(self) -> pd.DataFrame:
        with archive.opened(self.folder) as folder:
            return read_samples(folder)

    @property
    def machine(self) -> dict[str, Any]:
        described: dict[str, Any] = self.environment.get("machine", {})
        return described


def name_of(place: Path) -> str:
    return place.resolve().name.removesuffix(archive.SUFFIX)


def by_machine(runs: Iterable[Run]) -> list[Run]:
    """Return the runs, with any that holds several machines or metrics split into one for each."""
    parts = []
    for run in runs:
        groups = run.summary.groupby(["machine", "metric"], sort=False)
        if groups.ngroups < 2:
            parts.append(run)
            continue
        described = {each["cpu"]: each for each in run.environment.get("machines", [])}
        for (cpu, _), rows in groups:
            environment = run.environment | {"machine": described.get(cpu, {"cpu": cpu})}
            parts.append(Run(run.folder, environment, rows.reset_index(drop=True)))
    return parts


def samples_of(run: Run) -> pd.DataFrame:
    """Return the slices of one of `by_machine`'s runs, with groups named as in a run of its own."""
    samples = run.samples()
    here = MACHINE_MARK + next(iter(run.summary["machine"]), "").lower()
    groups = {name: name.removesuffix(here) for name in samples["group"].unique()}
    ours = [name for name, group in groups.items() if MACHINE_MARK not in group]
    samples = samples[samples["group"].isin(ours)]
    return samples.assign(group=samples["group"].map(groups))


def own_slices(run: Run) -> dict[CaseName, pd.DataFrame]:
    """Return the slices behind each case's row.

    A block function is also timed beside the schemes that use it, and may be timed only there.
    """
    found = {}
    for cells, slices in samples_of(run).groupby(list(CASE_COLUMNS), sort=False):
        case = CaseName._make(cells)
        groups, own = list(slices["group"]), f"{case.primitive} {case.operation}"
        found[case] = slices[slices["group"] == (own if own in groups else groups[0])]
    return found


def records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    names = list(table.columns)
    return (dict(zip(names, row, strict=True)) for row in table.to_numpy(object).tolist())


def moments(dates: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    """Return ISO dates and times as UTC, with NaT for any other text."""
    return pd.to_datetime(dates, utc=True, format="ISO8601", errors="coerce")


def in_order_of_time(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Revisions of one date keep the order in which they first occur."""
    snapshots = list(dict.fromkeys((row["date"], row["revision"]) for row in rows))
    times = moments(pd.Series([date for date, _ in snapshots])).sort_values(kind="stable")
    ranks = {snapshots[index]: rank for rank, index in enumerate(times.index)}
    return sorted(rows, key=lambda row: ranks[row["date"], row["revision"]])


def clock_of(rows: pd.DataFrame) -> str:
    """Return the clock that holds the cost of rows of one metric."""
    return CLOCKS[next(iter(rows["metric"]), TIME)]


def is_counted(rows: pd.DataFrame) -> bool:
    """Say whether rows of one run hold counts of instructions, and no times."""
    return bool((rows["metric"] == INSTRUCTIONS).any())


def load_run(place: Path) -> Run:
    """Read a run's folder, or the archive of a reproduction."""
    with archive.opened(place) as folder:
        return replace(_read_run(folder), folder=place)


def _read_run(folder: Path) -> Run:
    environment = read_environment(folder)
    if not (folder / SUMMARY_FILE).is_file():
        raise InputError(f"{folder} has no {SUMMARY_FILE}")
    # A sweep with fewer groups than shards leaves some with nothing.
    summary = read_summary(folder / SUMMARY_FILE, may_be_empty="shard" in environment)
    run = Run(folder, environment, summary)
    summary["method"] = run.method
    return run


def read_summary(path: Path, may_be_empty: bool = False) -> pd.DataFrame:
    file = CsvFile.read(
        path,
        lambda names: "primitive" in names and "implementation" in names,
        "the columns primitive and implementation",
    )
    file.require_single(_COLUMNS, _REQUIRED)
    file.require_one_decimal_mark({name for name, kind in _COLUMNS.items() if kind is not str})
    cases = {}
    for line in list(file.rows):
        row = _typed_row(file, line)
        del file.rows[line]  # which halves the memory that a long file takes
        row["case"] = str(CaseName.of(row))
        if (key := tuple(row[name] for name in ROW_KEY)) in cases:
            raise InputError(f"{file.place(line)}: a second row for {row['case']}")
        cases[key] = row
    if not cases:
        if not may_be_empty:
            raise InputError(f"{path} has no rows")
        return pd.DataFrame([{**_EMPTY_ROW, "case": ""}])[:0]
    if len({row["metric"] == INSTRUCTIONS for row in cases.values()}) > 1:
        raise InputError(f"{path} mixes times and counts of instructions; keep them in two runs")
    return pd.DataFrame(list(cases.values()))


def _typed_row(file: CsvFile, line: int) -> dict[str, Any]:
    row: dict[str, Any] = dict(_EMPTY_ROW)
    for name, cell in file.rows[line].items():
        if _COLUMNS.get(name) is str:
            row[name] = cell.lower() if name in _NAMES else cell
        elif name in CASE_COLUMNS:
            row[name] = file.count(line, name)
        elif cell and name in _COLUMNS:
            row[name] = file.number(line, name)
    place = file.place(line)
    if row["status"] not in STATUSES:
        raise InputError(f"{place}: status is {row['status']!r}, not {' or '.join(STATUSES)}")
    for name in ("primitive", "implementation", "operation"):
        if not row[name]:
            raise InputError(f"{place}: {name} is empty")
    row["metric"] = row["metric"] or TIME
    if row["metric"] not in CLOCKS:
        raise InputError(f"{place}: metric is {row['metric']!r}, not {' or '.join(CLOCKS)}")
    cost = f"{CLOCKS[row['metric']]}_per_item"
    if row["status"] == "ok" and not row[cost] > 0:
        raise InputError(f"{place}: the status is ok, but {cost} is not above 0")
    return row
