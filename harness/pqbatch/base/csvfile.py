"""Reads a CSV file as people and spreadsheets save it."""

import csv
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pqbatch.base import fileio
from pqbatch.errors import InputError

_MAX_BYTES = 256 << 20
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50
_NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_NUMBER = re.compile(r"\+?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"\+?[1-9]\d{0,2}[.,]\d{3}")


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
    separator: str = ","

    @staticmethod
    def read(
        path: Path, is_header: Callable[[Sequence[str]], bool], wanted: str, last_needed: str = ""
    ) -> "CsvFile":
        """`wanted` says in words what `is_header` looks for. A row must reach the column
        `last_needed`, which by default is the last."""
        lines, header = read_lines(path, is_header, wanted)
        try:
            rows = _rows(path, lines, header, last_needed)
        except csv.Error as error:
            raise InputError(f"{path} is not CSV: {error}") from None
        return CsvFile(path, header.columns, rows, header.separator)

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def require_single(self, names: Iterable[str], required: Collection[str] = ()) -> None:
        for name in names:
            if (count := self.columns.count(name)) > 1 or (name in required and not count):
                raise InputError(f"{self.path} must have one column {name}, not {count}")

    def require_one_decimal_mark(self, names: Collection[str]) -> None:
        """Refuse these columns of numbers if a point or comma in them may group thousands."""
        examples: dict[str, str] = {}
        has_plain_fraction = False
        for line, _, cell in self._cells(names):
            for mark in (mark for mark in ".," if mark in cell):
                examples[mark] = f"{cell!r} on line {line}"
                has_plain_fraction = has_plain_fraction or not _GROUPED.fullmatch(cell)
        if len(examples) > 1:
            raise InputError(
                f"{self.path} has numbers with a point ({examples['.']}) and with a comma "
                f"({examples[',']}); save it with no thousands separators"
            )
        if examples and not has_plain_fraction:
            self._require_no_thousands(names, *examples)

    def _require_no_thousands(self, names: Collection[str], mark: str) -> None:
        """Every number with the mark is like 2,400. It is taken for a fraction only with the mark
        that goes with the separator, and in a column that has three decimal places throughout."""
        is_usual_mark = mark == ("," if self.separator == ";" else ".")
        with_whole_numbers = {name for _, name, cell in self._cells(names) if cell.isdecimal()}
        for line, name, cell in self._cells(names):
            # Programs print 2.401 beside 640, but those that drop zeros never print 2.400.
            is_shortest_form = self.separator == "," and not cell.endswith("0")
            is_uneven = name in with_whole_numbers and not is_shortest_form
            if mark in cell and (is_uneven or not is_usual_mark):
                raise InputError(
                    f"{self.place(line)}: {name} is {cell!r}, and its "
                    f"{'comma' if mark == ',' else 'point'} may group thousands; write "
                    f"{cell.replace(mark, '')}, or {cell}0 if it is a fraction"
                )

    def _cells(self, names: Collection[str]) -> Iterator[tuple[int, str, str]]:
        for line, cells in self.rows.items():
            yield from ((line, name, cell) for name, cell in cells.items() if name in names)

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
    path: Path, lines: list[str], header: Header, last_needed: str
) -> dict[int, dict[str, str]]:
    names = header.columns
    reader = _reader((f"{line}\n" for line in lines[header.line :]), header.separator)
    named = max(index for index, name in enumerate(names) if name) + 1
    needed = names.index(last_needed) + 1 if last_needed else named
    rows = {}
    for cells in reader:
        line = header.line + reader.line_num
        if "".join(cells).strip() and not (
            _column_names(cells[:1]) == names[:1] and _column_names(cells) == names
        ):
            if len(cells) < needed or "".join(cells[len(names) :]).strip():
                raise InputError(f"{path}, line {line}: {len(cells)} cells under {named} headings")
            rows[line] = {name: cell.strip() for name, cell in zip(names, cells, strict=False)}
    return rows
