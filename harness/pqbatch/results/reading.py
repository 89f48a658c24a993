"""Reads a stored run, also after its summary.csv went through a spreadsheet."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pqbatch import paths
from pqbatch.errors import InputError
from pqbatch.results.columns import (
    CASE_COLUMNS,
    STATUSES,
    SUMMARY_COLUMNS,
    SUMMARY_FILE,
    case_label,
)
from pqbatch.results.environment import Environment, read_environment

_MAX_BYTES = 256 << 20
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50
_NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_REQUIRED = (*CASE_COLUMNS, "status", "ns_per_item", "ns_per_item_low", "ns_per_item_high")
_NUMBER = re.compile(r"\+?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")

Cells = dict[str, str]


@dataclass(frozen=True)
class Run:
    folder: Path
    environment: Environment
    # summary.csv, with NaN for a missing number, "" for missing text, and a column `case` spelled
    # as the baseline columns are.
    summary: pd.DataFrame


def load_run(folder: Path) -> Run:
    if folder.is_file():
        raise InputError(f"{folder} is a file; name the run's folder, {folder.parent}")
    environment = read_environment(folder)
    if not (folder / SUMMARY_FILE).is_file():
        raise InputError(f"{folder} has no {SUMMARY_FILE}")
    return Run(folder, environment, read_summary(folder / SUMMARY_FILE))


def read_summary(path: Path) -> pd.DataFrame:
    rows = _read_cells(path)
    _require_one_decimal_mark(path, rows)
    cases = {}
    for line, cells in rows.items():
        row = _typed_row(f"{path}, line {line}", cells)
        label = case_label(*(row[name] for name in CASE_COLUMNS))  # type: ignore[arg-type]
        if label in cases:
            raise InputError(f"{path}, line {line}: a second row for {label}")
        cases[label] = {**row, "case": label}
    if not cases:
        raise InputError(f"{path} has no rows")
    return pd.DataFrame(list(cases.values()))


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _read_cells(path: Path) -> dict[int, Cells]:
    """Return the known columns of each row that is not empty, by line number."""
    lines = paths.read_text(path, _MAX_BYTES).splitlines(keepends=True)
    try:
        start, separator = _find_header(path, lines)
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=separator != "\t")
        header = [_column_name(cell) for cell in next(reader)]
        for name in SUMMARY_COLUMNS:
            if header.count(name) > 1 or (name in _REQUIRED and name not in header):
                raise InputError(f"{path} must have one column {name}, not {header.count(name)}")
        rows = {}
        for cells in reader:
            line = start + reader.line_num
            if "".join(cells).strip() and [_column_name(cell) for cell in cells] != header:
                if len(cells) < len(header) or "".join(cells[len(header) :]).strip():
                    raise InputError(
                        f"{path}, line {line}: {len(cells)} cells under {len(header)} headings"
                    )
                rows[line] = {name: cell.strip() for name, cell in zip(header, cells, strict=False)}
    except csv.Error as error:
        raise InputError(f"{path} is not CSV: {error}") from None
    return rows


def _find_header(path: Path, lines: list[str]) -> tuple[int, str]:
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if {"primitive", "implementation"} <= set(map(_column_name, cells)):
                return index, separator
    raise InputError(f"{path} has no header with the columns primitive and implementation")


def _require_one_decimal_mark(path: Path, rows: dict[int, Cells]) -> None:
    """With both marks in use, one of them groups thousands, and 1.234 could mean either."""
    examples = {
        mark: f"{cell!r} on line {line}"
        for line, cells in rows.items()
        for name, cell in cells.items()
        for mark in ".,"
        if SUMMARY_COLUMNS.get(name, str) is not str and mark in cell
    }
    if len(examples) > 1:
        raise InputError(
            f"{path} has numbers with a point ({examples['.']}) and with a comma "
            f"({examples[',']}); save it with no thousands separators"
        )


def _typed_row(place: str, cells: Cells) -> dict[str, str | float]:
    row: dict[str, str | float] = {}
    for name, kind in SUMMARY_COLUMNS.items():
        cell = cells.get(name, "")
        if kind is str:
            is_name = name in (*CASE_COLUMNS, "status", "baseline", "gain_baseline")
            row[name] = cell.lower() if is_name else cell
        else:
            row[name] = _number(place, name, cell.lower())
    if row["status"] not in STATUSES:
        raise InputError(f"{place}: status is {row['status']!r}, not {' or '.join(STATUSES)}")
    for name in ("primitive", "implementation", "operation"):
        if not row[name]:
            raise InputError(f"{place}: {name} is empty")
    for name in ("batch", "threads"):
        if not float(row[name]).is_integer() or not row[name]:
            raise InputError(f"{place}: {name} must be a whole number from 1, not {cells[name]!r}")
        row[name] = int(row[name])
    if row["status"] == "ok" and not float(row["ns_per_item"]) > 0:
        raise InputError(f"{place}: the status is ok, but ns_per_item is not above 0")
    return row


def _number(place: str, name: str, cell: str) -> float:
    if cell in _NO_VALUE:
        return math.nan
    if not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell.replace(",", "."))):
        raise InputError(
            f"{place}: {name} is {cell!r}, not a plain number with no sign, unit or separators"
        )
    return value
