"""Writes CSV, and reads it as people and spreadsheets save it."""

import csv
import functools
import io
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.errors import InputError

MAX_BYTES = 256 << 20
_SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
_SNIFFED_CHARACTERS = 1024  # csv.Sniffer takes quadratic time
_NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_NUMBER = re.compile(r"\+?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"\+?[1-9]\d{0,2}[.,]\d{3}")

_IsHeader = Callable[[Sequence[str]], bool]
Rows = Iterator[tuple[int, list[str]]]  # the cells of each, with the number of its last line


def separator_of(header: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = []  # so the most frequent wins, and a heading may hold a comma
    try:  # it would take apostrophes for quotes
        return sniffer.sniff(header[:_SNIFFED_CHARACTERS].replace("'", ""), _SEPARATORS).delimiter
    except csv.Error:
        return ","  # it has one cell


def split(path: Path, lines: Iterable[str], separator: str, first_line: int = 1) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    try:
        for cells in reader:
            yield first_line + reader.line_num - 1, cells
    except csv.Error as error:
        raise InputError(f"{path} is not CSV: {error}") from None


def joined(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_written, row) for row in rows)
    return text.getvalue()


def _written(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.13g}"
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value  # or a spreadsheet would evaluate it


def column_names(cells: Iterable[str]) -> list[str]:
    """Return headings in lower case, with _ for spaces and punctuation."""
    return ["_".join(re.findall(r"(?:[^\W_]|%)+", cell.lower())) for cell in cells]


def has_columns(line: str, names: Sequence[str]) -> bool:
    """Say whether a line of any file is a header with these."""
    if names[0] not in line.lower():
        return False
    ((_, cells),) = split(Path(), [line[:_SNIFFED_CHARACTERS]], separator_of(line))
    return set(names) <= set(column_names(cells))


def whole_number(cell: str) -> float | None:
    """Return NaN for a cell with no value, and None for one that is no plain whole number."""
    if cell.isdecimal():
        return float(cell)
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
    columns: list[str]
    separator: str
    rows: dict[int, dict[str, str]] = field(default_factory=dict)  # by line number

    @staticmethod
    def read(path: Path, is_header: _IsHeader, wanted: str, last_needed: str = "") -> "CsvFile":
        """`wanted` says in words what `is_header` looks for."""
        file, rows = CsvFile.begin(path, fileio.read_text(path, MAX_BYTES), is_header, wanted)
        file.add(file.whole(rows, last_needed))
        return file

    @staticmethod
    def begin(path: Path, text: str, is_header: _IsHeader, wanted: str) -> "tuple[CsvFile, Rows]":
        """Find the header, which may lie under a title, and return the rows after it unread."""
        lines = (found[0] for found in re.finditer(r".*\n|.+", text))
        cause = ""
        for number, line in enumerate(itertools.islice(lines, MOST_TITLE_LINES), start=1):
            separator = separator_of(line)
            columns = column_names(next(split(path, [line], separator))[1])
            if len(columns) > 1 and is_header(columns):
                return CsvFile(path, columns, separator), split(path, lines, separator, number + 1)
            pieces = re.split(f"[{_SEPARATORS}]", line[:_SNIFFED_CHARACTERS])
            if len(pieces) > len(columns) and is_header(column_names(pieces)):
                cause = f"; line {number} mixes separators, so quote any heading that holds one"
        raise InputError(f"{path} has no header with {wanted}{cause}")

    def whole(self, rows: Iterable[tuple[int, list[str]]], last_needed: str = "") -> Rows:
        """Leave out empty rows and repeats of the header. Refuse a row that is too long, or that
        ends before the column `last_needed`, which by default is the last."""
        names, width = self.columns, len(self.columns)
        named = max(index for index, name in enumerate(names) if name) + 1
        needed = names.index(last_needed) + 1 if last_needed else named
        is_first_name = functools.cache(lambda cell: column_names([cell]) == names[:1])
        for line, cells in rows:
            if not any(map(str.strip, cells)):
                continue
            if is_first_name(cells[0]) and column_names(cells) == names:
                continue
            if len(cells) < needed or any(map(str.strip, cells[width:])):
                raise InputError(f"{self.place(line)}: {len(cells)} cells under {named} headings")
            yield line, cells if len(cells) == width else [*cells, *[""] * width][:width]

    def add(self, rows: Rows) -> None:
        for line, cells in rows:
            self.rows[line] = dict(zip(self.columns, map(str.strip, cells), strict=True))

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
