"""Reads a stored run, also after its summary.csv went through a spreadsheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pqbatch.csvfile import CsvFile
from pqbatch.errors import InputError
from pqbatch.results.columns import (
    CASE_COLUMNS,
    INSTRUCTIONS,
    METRICS,
    STATUSES,
    SUMMARY_COLUMNS,
    SUMMARY_FILE,
    TIME,
    case_label,
)
from pqbatch.results.environment import Environment, read_environment

_REQUIRED = (*CASE_COLUMNS, "status", "ns_per_item", "ns_per_item_low", "ns_per_item_high")
_NAMES = (*CASE_COLUMNS, "status", "metric", "baseline", "gain_baseline")


@dataclass(frozen=True)
class Run:
    folder: Path
    environment: Environment
    # summary.csv, with NaN for a missing number, "" for missing text, and a column `case` spelled
    # as the baseline columns are.
    summary: pd.DataFrame

    @property
    def is_counted(self) -> bool:
        return is_counted(self.summary)


def is_counted(rows: pd.DataFrame) -> bool:
    """Say whether rows of one run hold counts of instructions, and no times."""
    return bool((rows["metric"] == INSTRUCTIONS).any())


def load_run(folder: Path) -> Run:
    if folder.is_file():
        raise InputError(f"{folder} is a file; name the run's folder, {folder.parent}")
    environment = read_environment(folder)
    if not (folder / SUMMARY_FILE).is_file():
        raise InputError(f"{folder} has no {SUMMARY_FILE}")
    return Run(folder, environment, read_summary(folder / SUMMARY_FILE))


def read_summary(path: Path) -> pd.DataFrame:
    file = CsvFile.read(
        path,
        lambda names: "primitive" in names and "implementation" in names,
        "the columns primitive and implementation",
    )
    file.require_single(SUMMARY_COLUMNS, _REQUIRED)
    file.require_one_decimal_mark(
        {name for name, kind in SUMMARY_COLUMNS.items() if kind is not str}
    )
    cases = {}
    for line in file.rows:
        row = _typed_row(file, line)
        label = case_label(*(row[name] for name in CASE_COLUMNS))
        if label in cases:
            raise InputError(f"{file.place(line)}: a second row for {label}")
        cases[label] = {**row, "case": label}
    if not cases:
        raise InputError(f"{path} has no rows")
    if len({row["metric"] for row in cases.values()}) > 1:
        raise InputError(f"{path} mixes times and counts of instructions; keep them in two runs")
    return pd.DataFrame(list(cases.values()))


def _typed_row(file: CsvFile, line: int) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, kind in SUMMARY_COLUMNS.items():
        cell = file.rows[line].get(name, "")
        if kind is str:
            row[name] = cell.lower() if name in _NAMES else cell
        else:
            row[name] = file.count(line, name) if name in CASE_COLUMNS else file.number(line, name)
    place = file.place(line)
    if row["status"] not in STATUSES:
        raise InputError(f"{place}: status is {row['status']!r}, not {' or '.join(STATUSES)}")
    for name in ("primitive", "implementation", "operation"):
        if not row[name]:
            raise InputError(f"{place}: {name} is empty")
    row["metric"] = row["metric"] or TIME
    if row["metric"] not in METRICS:
        raise InputError(f"{place}: metric is {row['metric']!r}, not {' or '.join(METRICS)}")
    cost = "ns_per_item" if row["metric"] == TIME else "instructions_per_item"
    if row["status"] == "ok" and not row[cost] > 0:
        raise InputError(f"{place}: the status is ok, but {cost} is not above 0")
    return row
