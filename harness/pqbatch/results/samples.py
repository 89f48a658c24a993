"""Reads samples.csv, also after it went through a spreadsheet. A million rows take seconds."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from pqbatch.base import fileio
from pqbatch.base.csvfile import MAX_BYTES, CsvFile, whole_number
from pqbatch.base.text import text_of
from pqbatch.errors import InputError
from pqbatch.results.columns import CASE_COLUMNS, SAMPLE_COLUMNS, SAMPLES_FILE, TOTALS

# The least value of each column that must have one.
_COUNTS = {"batch": 1, "threads": 1, "process": 0, "round": 0, "order": 0, "calls": 1}
_REQUIRED = [name for name in SAMPLE_COLUMNS if name not in TOTALS]
_SLICE = [*CASE_COLUMNS, "group", "process", "round"]


def read_samples(folder: Path, is_unfinished: bool = False) -> pd.DataFrame:
    """Return a row for each slice, indexed by its line, with NaN for what was not measured.

    A kill may have cut the last line of an unfinished run, and a run of any length can go on.
    """
    path = folder / SAMPLES_FILE
    if is_unfinished:
        cells = _read_cells(path, text_of(path).rpartition("\n")[0])
    else:
        cells = _read_cells(path, fileio.read_text(path, MAX_BYTES))
    samples = pd.DataFrame(index=cells.index)
    for name in SAMPLE_COLUMNS:
        if name in _COUNTS or name in TOTALS:
            samples[name] = _numbers(path, cells[name], name) if name in cells else np.nan
        else:
            samples[name] = _names(path, cells[name], name)
    for line in samples.index[samples.duplicated(_SLICE)][:1]:
        raise InputError(f"{path}, line {line}: a second row for the same case, process and round")
    return samples.astype(dict.fromkeys(_COUNTS, "int64"))


def _read_cells(path: Path, text: str) -> pd.DataFrame:
    file, rows = CsvFile.begin(
        path, text, lambda names: "primitive" in names and "round" in names, "primitive and round"
    )
    file.require_single(SAMPLE_COLUMNS, _REQUIRED)
    ours = [index for index, name in enumerate(file.columns) if name in SAMPLE_COLUMNS]
    # Most cells repeat, and the garbage collector stops visiting a tuple of texts.
    kept = {
        line: tuple(map(sys.intern, cells))
        for line, cells in file.whole(rows, "calls")
        if any(cells[index].strip() for index in ours)  # else it is a note at the side
    }
    return pd.DataFrame(list(kept.values()), list(kept), file.columns, dtype=object)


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
