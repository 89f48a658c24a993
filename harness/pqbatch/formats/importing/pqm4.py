"""pqm4's benchmarks.csv and .md: tables of speed, stack, hashing and size, one under another."""

import re
from collections.abc import Sequence

from pqbatch.base import csvfile, fileio
from pqbatch.base.csvfile import CsvFile
from pqbatch.errors import InputError, unknown_name
from pqbatch.formats.importing import pqm4_markdown
from pqbatch.formats.importing.source import MAX_ROWS, MAX_TEXT_BYTES, Source, operation_name
from pqbatch.report.units import UNITS, Unit
from pqbatch.results.columns import CLOCKS
from pqbatch.results.summary import Row

_TITLE = re.compile(r"\b(evaluation|schemes)$", re.IGNORECASE)
_MOST_LINES_ABOVE = 1000  # the first table
_OPERATION = re.compile(r"(key_generation|encapsulation|decapsulation|sign|verify)_(.+)")
_SPEED = re.compile(r"(.+)_(mean|min|max)")
_OF_AN_OPERATION = {"bytes": "stack_bytes", "%": "hashing_percent"}
_METRICS = {clock: metric for metric, clock in CLOCKS.items()}
# What `export pqm4` puts after an implementation's name.
_SETTING = re.compile(r"[a-z0-9._-]+=\S+")
_AXIS = re.compile(r"(batch|threads)=([1-9][0-9]{0,17})")
_OF_THE_CODE = ("text_bytes", "data_bytes", "bss_bytes")
_NAMING_COLUMNS = ("scheme", "implementation")
_OTHER_COLUMNS = (*_NAMING_COLUMNS, "total_bytes")
_SCHEME = re.compile(r"(.*?)(?:\(([0-9]{1,9}) executions?\))?", re.IGNORECASE | re.DOTALL)


def is_header(line: str) -> bool:
    return csvfile.has_columns(line, _NAMING_COLUMNS)


def read(source: Source) -> None:
    tables = _tables(source)
    unit = _unit(source, tables)
    speeds = {"mean": f"{unit.clock}_per_item", "min": "least", "max": "most"}
    of_an_operation = _OF_AN_OPERATION | {f"{unit.name}_{k}": name for k, name in speeds.items()}
    operations: dict[tuple[str, str, str], Row] = {}
    sizes: dict[tuple[str, str], Row] = {}
    for table in tables:
        figures = filter(_OPERATION.fullmatch, table.columns)
        table.require_one_decimal_mark({n for n in figures if unit.scale > 1 or n.endswith("%")})
        for line, cells in table.rows.items():
            scheme, executions = _scheme(cells["scheme"])
            code = (scheme, cells["implementation"].lower())
            for name in filter(cells.get, table.columns):
                if name in _OF_THE_CODE:
                    _put(sizes.setdefault(code, {}), name, table, line, name)
                elif (match := _OPERATION.fullmatch(name)) and match[2] in of_an_operation:
                    row = operations.setdefault((*code, match[1]), {})
                    scale = 1 if match[2] in _OF_AN_OPERATION else unit.scale
                    _put(row, of_an_operation[match[2]], table, line, name, scale)
                    row |= {"observations": executions} if executions else {}
                elif name and name not in _OTHER_COLUMNS:
                    source.note(f"pqm4 has no column {name}, so it was not imported.")
    for (scheme, implementation, operation), row in operations.items():
        source.add(
            "arm" if unit.name == "cycles" else "",  # pqm4 itself has no other unit
            primitive=scheme,
            operation=operation_name(operation),
            metric=_METRICS[unit.clock],
            source_name=f"{scheme} {implementation}",
            statistic="mean",
            **_case(implementation),
            **row,
            **sizes.get((scheme, implementation), {}),
        )
    source.facts["Board and compiler"] = "not in the file"


def _unit(source: Source, tables: Sequence[CsvFile]) -> Unit:
    """Return the one unit of the tables of speed."""
    headings = (_OPERATION.fullmatch(name) for table in tables for name in table.columns)
    speeds = (_SPEED.fullmatch(heading[2]) for heading in headings if heading)
    name, *others = sorted({speed[1] for speed in speeds if speed}) or ["cycles"]
    if others:
        raise InputError(f"{source.path} has speeds in {name} and in {others[0]}; keep one unit")
    if name not in UNITS:
        raise InputError(f"{source.path}: {unknown_name('unit of speed', name, UNITS)}")
    return UNITS[name]


def _case(cell: str) -> Row:
    """Read `avx2-x4 style=old batch=4`. A `threads` before `batch` is a knob."""
    words = cell.split()
    case: Row = {}
    for axis in ("threads", "batch"):
        if len(words) > 1 and (match := _AXIS.fullmatch(words[-1])) and match[1] == axis:
            case[axis] = int(words.pop().partition("=")[2])
    knobs: list[str] = []
    while len(words) > 1 and _SETTING.fullmatch(words[-1]):
        knobs.append(words.pop())
    return case | {"implementation": " ".join(words), "knobs": " ".join(reversed(knobs))}


def _scheme(cell: str) -> tuple[str, int]:
    match = _SCHEME.fullmatch(cell)
    assert match  # the pattern takes any text
    return match[1].strip().lower(), int(match[2] or 0)


def _put(row: Row, column: str, table: CsvFile, line: int, name: str, scale: float = 1) -> None:
    if column in row:
        raise InputError(f"{table.place(line)}: a second {name} for this scheme and implementation")
    if table.number(line, name) >= 0:
        if column == "hashing_percent" or scale > 1:
            row[column] = table.number(line, name) * scale
        else:
            row[column] = table.count(line, name, least=0)


def _tables(source: Source) -> list[CsvFile]:
    path = source.path
    text = fileio.read_text(path, MAX_TEXT_BYTES)
    if text.count("\n") > 4 * MAX_ROWS:
        raise InputError(f"{path} has more than {4 * MAX_ROWS} lines")
    lines = text.split("\n")
    if not (header := next(filter(is_header, lines[:_MOST_LINES_ABOVE]), None)):
        raise InputError(f"{path} has no header with the columns Scheme and Implementation")
    separator = csvfile.separator_of(header)
    rows = csvfile.split(path, lines, separator)
    if pqm4_markdown.is_markdown(lines):
        rows, separator = pqm4_markdown.as_csv_rows(path, lines), ","
    tables = []
    for line, cells in rows:
        if set(_NAMING_COLUMNS) <= set(names := csvfile.column_names(cells)):
            while not names[-1]:  # a figure under no heading shows that the row has slipped
                names.pop()
            tables.append(CsvFile(path, names, separator))
        elif tables and not any(_TITLE.search(cell.strip()) for cell in cells):
            tables[-1].add(tables[-1].whole([(line, cells)]))
    return tables
