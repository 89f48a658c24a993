"""Reads a CSV file as people and spreadsheets save it."""

import csv
import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pqbatch import fileio
from pqbatch.errors import InputError

_MAX_BYTES = 256 << 20
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50
_NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_NUMBER = re.compile(r"\+?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Header(NamedTuple):
    line: int  # from 1
    separator: str
    columns: list[str]


def read_lines(
    path: Path, is_header: Callable[[Sequence[str]], bool], wanted: str
) -> tuple[list[str], Header]:
    """Return all lines of a file, and its header, which may lie under a title."""
    lines = fileio.read_text(path, _MAX_BYTES).split("\n")
    try:
        for number, line in enumerate(lines[:_MOST_TITLE_LINES], start=1):
            for separator in _SEPARATORS:
                columns = _column_names(next(_reader([line], separator), []))
                if len(columns) > 1 and is_header(columns):
                    return lines, Header(number, separator, columns)
    except csv.Error as error:
        raise InputError(f"{path} is not CSV: {error}") from None
    raise InputError(f"{path} has no header with {wanted}")


def whole_number(cell: str) -> float | None:
    """Return NaN for a cell with no value, and None for one that is no plain whole number."""
    text = cell.strip().lower()
    if text in _NO_VALUE:
        return math.nan
    # 1,000 and 1.000 are whole numbers either way, but not the same one.
    if not _NUMBER.fullmatch(text) or _GROUPED.fullmatch(text):
        return None
    value = float(text.replace(",", "."))
    return value if value.is_integer() else None


@dataclass(frozen=True)
class CsvFile:
    path: Path
    columns: list[str]  # in lower case, with _ for spaces and punctuation
    rows: dict[int, dict[str, str]]  # those that are not empty, by line number

    @staticmethod
    def read(path: Path, is_header: Callable[[Sequence[str]], bool], wanted: str) -> "CsvFile":
        """`wanted` says in words what `is_header` looks for."""
        lines, header = read_lines(path, is_header, wanted)
        try:
            rows = _rows(path, lines, header.line - 1, header.separator, header.columns)
        except csv.Error as error:
            raise InputError(f"{path} is not CSV: {error}") from None
        return CsvFile(path, header.columns, rows)

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def require_single(self, names: Iterable[str], required: Collection[str] = ()) -> None:
        for name in names:
            if (count := self.columns.count(name)) > 1 or (name in required and not count):
                raise InputError(f"{self.path} must have one column {name}, not {count}")

    def require_one_decimal_mark(self, names: Collection[str]) -> None:
        """With both marks in use, one of them groups thousands, and 1.234 could mean either."""
        examples = {
            mark: f"{cell!r} on line {line}"
            for line, cells in self.rows.items()
            for name, cell in cells.items()
            for mark in ".,"
            if name in names and mark in cell
        }
        if len(examples) > 1:
            raise InputError(
                f"{self.path} has numbers with a point ({examples['.']}) and with a comma "
                f"({examples[',']}); save it with no thousands separators"
            )

    def number(self, line: int, name: str) -> float:
        """Return NaN for a cell or column with no value."""
        cell = self.rows[line].get(name, "").lower()
        if cell in _NO_VALUE:
            return math.nan
        if not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell.replace(",", "."))):
            raise InputError(
                f"{self.place(line)}: {name} is {cell!r}, not a plain number with no sign, unit or "
                "separators"
            )
        return value

    def count(self, line: int, name: str, least: int = 1) -> int:
        cell, value = self.rows[line].get(name, ""), self.number(line, name)
        if whole_number(cell) is None or not value >= least:
            raise InputError(
                f"{self.place(line)}: {name} must be a whole number from {least} with no "
                f"separators, not {cell!r}"
            )
        return int(value)


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _column_names(cells: Iterable[str]) -> list[str]:
    return ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]


def _rows(
    path: Path, lines: list[str], start: int, separator: str, header: list[str]
) -> dict[int, dict[str, str]]:
    reader = _reader((f"{line}\n" for line in lines[start + 1 :]), separator)
    named = max(index for index, name in enumerate(header) if name) + 1
    rows = {}
    for cells in reader:
        line = start + 1 + reader.line_num
        if "".join(cells).strip() and not (
            _column_names(cells[:1]) == header[:1] and _column_names(cells) == header
        ):
            if len(cells) < named or "".join(cells[len(header) :]).strip():
                raise InputError(f"{path}, line {line}: {len(cells)} cells under {named} headings")
            rows[line] = {name: cell.strip() for name, cell in zip(header, cells, strict=False)}
    return rows
