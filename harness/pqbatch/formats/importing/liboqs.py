"""What liboqs's speed programs print, and the history of its CI as a table."""

import math
import re
from collections.abc import Sequence
from datetime import date

from pqbatch.base import fileio
from pqbatch.base.csvfile import CsvFile
from pqbatch.errors import InputError
from pqbatch.formats.importing.source import MAX_TEXT_BYTES, Source, operation_name
from pqbatch.results.columns import UNKNOWN_MACHINE
from pqbatch.results.summary import Row

HEADER = re.compile(r"\boperation\s*\|\s*iterations\b", re.IGNORECASE)
HISTORY_COLUMNS = ("date", "commit", "name", "cycles")

_FACTS = ("Target platform", "Compiler", "Compile options", "OQS version", "Git commit")
_FACTS_BY_KEY = {
    label.lower(): label
    for label in (*_FACTS, "OpenSSL enabled", "AES", "SHA-2", "SHA-3", "OQS build flags")
} | {"cpu exts active": "CPU extensions", "cpu exts compile-time": "CPU extensions"}
_CELLS = 7
_NUMBER = re.compile(r"[0-9]{1,18}(\.[0-9]+)?")
_X86 = re.compile(r"x86|amd64|i.86", re.IGNORECASE)
_NS_PER_US = 1000
# Elsewhere liboqs reads only the low 32 bits of the counter, and a call that outlasts them loses a
# multiple of 2^32 counts.
_WIDE_COUNTER = re.compile(r"aarch64|arm64|i.86|.*windows", re.IGNORECASE)
_COUNTER_PERIOD = 1 << 32
_MOST_GHZ = 6.5
# Counts over time understate a counter's rate by the cost of reading the time of day, which is
# under this share of a call of this length.
_RATE_MARGIN, _RATE_CALL_NS = 1.1, 10_000


def read_speed(source: Source) -> None:
    facts: dict[str, str] = {}
    started = algorithm = counter = ""
    rows: list[tuple[str, Row]] = []  # with their platforms
    lines = fileio.read_text(source.path, MAX_TEXT_BYTES).split("\n")
    for number, line in enumerate(map(str.strip, lines), start=1):
        label, _, value = line.partition(":")
        cells = [cell.strip() for cell in line.removeprefix("|").split("|")]
        if label.lower() in _FACTS_BY_KEY:
            facts[_FACTS_BY_KEY[label.lower()]] = value.strip()
        elif line.lower().startswith("started at "):
            started = line[len("started at ") :]
        elif line.lower().startswith("ended at "):
            counter = ""
        elif HEADER.search(line) and len(cells) >= _CELLS:
            algorithm, counter = "", _counter(source, cells[5], facts)
        elif not counter or len(cells) < 2 or not line.strip("|-: "):
            continue
        elif not any(cells[1:]):
            algorithm = cells[0]
        else:
            place = f"{source.path}, line {number}"
            figures = _figures(cells[1:], counter, place)
            if not algorithm:
                raise InputError(f"{place}: no row above {cells[0]!r} names its algorithm")
            platform = facts.get("Target platform", "")
            case = {
                "primitive": algorithm,
                "implementation": "liboqs",
                "operation": operation_name(cells[0]),
                "machine": f"{UNKNOWN_MACHINE} ({platform})" if platform else UNKNOWN_MACHINE,
                "build": facts.get("Compiler", ""),
                "source_name": f"{algorithm} {cells[0]}",
                "date": started,
                "revision": facts.get("OQS version", "").partition(" ")[0],
            }
            rows.append((platform, case | figures))
    for column in ("ticks_per_item", "cycles_per_item"):
        narrow = [r for platform, r in rows if column in r and not _WIDE_COUNTER.match(platform)]
        _drop_overflowed(source, narrow, column)
    for platform, row in rows:
        source.add(platform.partition("-")[0], **row)
    source.facts |= facts


def _drop_overflowed(source: Source, rows: Sequence[Row], column: str) -> None:
    """Leave out the counts of a 32-bit counter wherever one call may have outlasted it."""
    rates_ghz = [
        row[column] / row["ns_per_item"]
        for row in rows
        if row["ns_per_item"] >= _RATE_CALL_NS and not _may_overflow(row, _MOST_GHZ)
    ]
    most_ghz = _RATE_MARGIN * max(rates_ghz, default=0) or _MOST_GHZ
    for row in (row for row in rows if _may_overflow(row, most_ghz)):
        del row[column]
        row["detail"] = "its count is left out, since a call may have outlasted liboqs's counter"
        source.note(
            "liboqs reads 32 bits of the counter here, so the slowest operations have a time and "
            "no count."
        )


def _may_overflow(row: Row, ghz: float) -> bool:
    calls = row["observations"]
    # No one of n values is over sqrt(n - 1) deviations above their mean (Samuelson's inequality).
    # For two calls liboqs prints a deviation of 0.
    excess_ns = row["ns_per_item"] if calls == 2 else row["stdev"] * math.sqrt(max(calls - 1, 0))
    return bool((row["ns_per_item"] + excess_ns) * ghz >= _COUNTER_PERIOD)


def _counter(source: Source, heading: str, facts: dict[str, str]) -> str:
    """Return the clock of the last two columns."""
    if "cycles" not in heading.lower():
        return "ns"
    if not _X86.match(facts.get("Target platform", "")):
        return "cycles"
    source.note("liboqs's CPU cycles are shown as ticks: on x86 it reads the fixed-rate TSC.")
    return "ticks"


def _figures(cells: Sequence[str], counter: str, place: str) -> Row:
    numbers = cells[: _CELLS - 1]
    if len(numbers) < _CELLS - 1 or not all(map(_NUMBER.fullmatch, numbers)):
        raise InputError(f"{place}: this row does not have six plain numbers; is it cut short?")
    iterations, _, mean_us, stdev_us, mean_count, stdev_count = map(float, numbers)
    row: Row = {"statistic": "mean", "observations": iterations}
    if counter == "ns":  # the finer of its two clocks
        return row | {"ns_per_item": mean_count, "stdev": stdev_count}
    times = {"ns_per_item": mean_us * _NS_PER_US, "stdev": stdev_us * _NS_PER_US}
    return row | times | {f"{counter}_per_item": mean_count}


def read_history(source: Source) -> None:
    wanted = f"the columns {', '.join(HISTORY_COLUMNS)}"
    file = CsvFile.read(source.path, set(HISTORY_COLUMNS).issubset, wanted)
    file.require_single(HISTORY_COLUMNS)
    for line, cells in file.rows.items():
        when = cells["date"].replace("/", "-")
        try:
            date.fromisoformat(when[:10])
        except ValueError:
            raise InputError(
                f"{file.place(line)}: the date is {cells['date']!r}; write it as YYYY-MM-DD"
            ) from None
        *algorithm, operation = cells["name"].split() or [""]
        if not algorithm:
            raise InputError(
                f"{file.place(line)}: the name is {cells['name']!r}, not like 'NAME keygen'"
            )
        has_cost = file.number(line, "cycles") > 0
        source.add(
            primitive=" ".join(algorithm),
            implementation="liboqs",
            operation=operation_name(operation),
            metric="cycles",
            cycles_per_item=file.count(line, "cycles") if has_cost else 0,
            source_name=" ".join([*algorithm, operation]),
            date=when,
            revision=cells["commit"].lower(),
            statistic="mean",
        )
    source.note(
        "The file names neither machine nor counter: either may change between commits. On x86-64 "
        "liboqs undercounts a call of over 2^32 cycles, and without times that cannot be seen."
    )
