"""Reads samples.csv, also after it went through a spreadsheet. A million rows take seconds."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from pqbatch.base.csvfile import CsvFile, read_lines, whole_number
from pqbatch.errors import InputError
from pqbatch.results.columns import CASE_COLUMNS, SAMPLE_COLUMNS, SAMPLES_FILE, TOTALS

# The least value of each column that must have one.
_COUNTS = {"batch": 1, "threads": 1, "process": 0, "round": 0, "order": 0, "calls": 1}
_REQUIRED = [name for name in SAMPLE_COLUMNS if name not in TOTALS]
_SLICE = [*CASE_COLUMNS, "group", "process", "round"]


def read_samples(folder: Path) -> pd.DataFrame:
    """Return a row for each slice, indexed by its line, with NaN for what was not measured."""
    path = folder / SAMPLES_FILE
    cells = _read_cells(path)
    samples = pd.DataFrame(index=cells.index)
    for name in SAMPLE_COLUMNS:
        if name in _COUNTS or name in TOTALS:
            samples[name] = _numbers(path, cells[name], name) if name in cells else np.nan
        else:
            samples[name] = _names(path, cells[name], name)
    for line in samples.index[samples.duplicated(_SLICE)][:1]:
        raise InputError(f"{path}, line {line}: a second row for the same case, process and round")
    return samples.astype(dict.fromkeys(_COUNTS, "int64"))


def _read_cells(path: Path) -> pd.DataFrame:
    lines, header = read_lines(
        path, lambda names: "primitive" in names and "round" in names, "primitive and round"
    )
    CsvFile(path, header.columns, {}).require_single(SAMPLE_COLUMNS, _REQUIRED)
    try:
        # With the header as a row, the parser refuses any row that is longer.
        cells = pd.read_csv(
            io.BytesIO("\n".join(lines).encode()),
            sep=header.separator,
            skiprows=header.line - 1,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=header.separator != "\t",
        )
    except pd.errors.ParserError as error:
        raise InputError(f"{path} is not CSV: {str(error).rpartition('error: ')[2]}") from None
    cells = cells.set_axis(cells.index + header.line).set_axis(header.columns, axis="columns")
    cells = cells[[name for name in SAMPLE_COLUMNS if name in header.columns]]
    heading = cells["round"].iloc[0]
    unusual = cells[cells["round"].isin(["", heading])]
    is_no_slice = (unusual == "").all(axis="columns") | (unusual["round"] == heading)
    rows: pd.DataFrame = cells.drop(unusual.index[is_no_slice])
    return rows


def _names(path: Path, cells: "pd.Series[str]", name: str) -> "pd.Series[str]":
    fold = str if name == "group" else str.lower
    codes, distinct = pd.factorize(cells)
    for cell in distinct:
        if not cell.strip() and name != "knobs":
            raise InputError(
                f"{path}, line {cells.eq(cell).idxmax()}: {name} is empty; delete any row that is "
                "not a slice, such as one of totals"
            )
    values = np.array([fold(cell.strip()) for cell in distinct], object)
    return pd.Series(values[codes], cells.index)


def _numbers(path: Path, cells: "pd.Series[str]", name: str) -> "pd.Series[float]":
    codes, distinct = pd.factorize(cells)
    values = [whole_number(cell) for cell in distinct]
    for cell, value in zip(distinct, values, strict=True):
        if value is None or value > 2**62 or (name in _COUNTS and not value >= _COUNTS[name]):
            raise InputError(
                f"{path}, line {cells.eq(cell).idxmax()}: {name} must be a whole number from "
                f"{_COUNTS.get(name, 0)} with no separators, not {cell!r}"
            )
    return pd.Series(np.array(values, float)[codes], cells.index)
