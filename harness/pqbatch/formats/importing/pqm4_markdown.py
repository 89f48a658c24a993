"""pqm4's benchmarks.md, put in the rows that its benchmarks.csv has."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pqbatch.errors import InputError

# It heads cells like "AVG: 1,100 <br /> MIN: 1,000 <br /> MAX: 1,200".
_SPEED_HEADING = re.compile(r".*\[cycles\]", re.IGNORECASE)
_SPEEDS = re.compile(
    r"\s*<br\s*/?>\s*".join(rf"{label}:\s*([^\s<]+)" for label in ("avg", "min", "max")),
    re.IGNORECASE,
)
_STATISTICS = ("mean", "min", "max")
# pqm4 always groups thousands with commas here.
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def is_markdown(lines: Sequence[str]) -> bool:
    return any(map(_is_rule, lines))


def _is_rule(line: str) -> bool:
    return "-" in line and "|" in line and not line.strip("|-: \t")


def as_csv_rows(path: Path, lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the cells of each line of a table."""
    speed_columns: set[int] = set()
    has_borders = False
    for number, line in enumerate(map(str.strip, lines), start=1):
        parts = re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
        if (len(parts) < 2 and not line.startswith("|")) or _is_rule(line):
            continue
        cells = [re.sub(r"\\(.)", r"\1", part.strip()) for part in parts]
        if is_header := "implementation" in map(str.lower, cells):
            speed_columns = {i for i, cell in enumerate(cells) if _SPEED_HEADING.fullmatch(cell)}
            has_borders = line.endswith("|")
        elif has_borders and not line.endswith("|"):
            raise InputError(f"{path}, line {number}: this row has no last |; is it cut short?")
        row = []
        for column, cell in enumerate(cells):
            if column not in speed_columns:
                row.append(cell if is_header else _plain(cell))
            elif is_header:
                row += [f"{cell} ({statistic})" for statistic in _STATISTICS]
            else:
                row += _speeds(cell, f"{path}, line {number}")
        yield number, row


def _speeds(cell: str, place: str) -> list[str]:
    if found := _SPEEDS.fullmatch(cell):
        return [_plain(figure) for figure in found.groups()]
    if ":" in cell:
        raise InputError(f"{place}: {cell!r} is not like 'AVG: 2 <br /> MIN: 1 <br /> MAX: 3'")
    return [_plain(cell), "", ""]


def _plain(cell: str) -> str:
    return cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell.removesuffix("%").rstrip()
