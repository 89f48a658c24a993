"""pqm4's benchmarks.csv: tables of speed, stack, hashing and size, one under another."""

import csv
import re
from collections.abc import Iterator

from pqbatch import paths
from pqbatch.csvfile import CsvFile
from pqbatch.errors import InputError
from pqbatch.importing.source import MAX_ROWS, MAX_TEXT_BYTES, Source, operation_name
from pqbatch.results.summary import Row

_TITLE = re.compile(r"\b(evaluation|schemes)$", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;\t|]")
_OPERATION = re.compile(r"(key_generation|encapsulation|decapsulation|sign|verify)_(.+)")
_OF_AN_OPERATION = {
    "cycles_mean": "cycles_per_item",
    "cycles_min": "least",
    "cycles_max": "most",
    "bytes": "stack_bytes",
    "%": "hashing_percent",
}
_OF_THE_CODE = ("text_bytes", "data_bytes", "bss_bytes")
_SCHEME = re.compile(r"(.*?)(?:\(([0-9]{1,9}) executions?\))?", re.IGNORECASE | re.DOTALL)


def is_header(line: str) -> bool:
    return {"scheme", "implementation"} <= {
        cell.strip('" ') for cell in _SEPARATOR.split(line.lower())
    }


def read(source: Source) -> None:
    operations: dict[tuple[str, str, str], Row] = {}
    sizes: dict[tuple[str, str], Row] = {}
    for table in _tables(source):
        for line, cells in table.rows.items():
            scheme, executions = _scheme(cells["scheme"])
            code = (scheme, cells["implementation"].lower())
            for name in table.columns:
                if name in _OF_THE_CODE:
                    _put(sizes.setdefault(code, {}), name, table, line, name)
                elif (match := _OPERATION.fullmatch(name)) and match[2] in _OF_AN_OPERATION:
                    row = operations.setdefault((*code, match[1]), {})
                    _put(row, _OF_AN_OPERATION[match[2]], table, line, name)
                    row |= {"observations": executions} if executions else {}
    for (scheme, implementation, operation), row in operations.items():
        source.add(
            "arm",
            primitive=scheme,
            implementation=implementation,
            operation=operation_name(operation),
            metric="cycles",
            source_name=f"{scheme} {implementation}",
            statistic="mean",
            **row,
            **sizes.get((scheme, implementation), {}),
        )
    source.facts["Board and compiler"] = "not in the file"


def _scheme(cell: str) -> tuple[str, int]:
    match = _SCHEME.fullmatch(cell)
    assert match  # the pattern takes any text
    return match[1].strip().lower(), int(match[2] or 0)


def _put(row: Row, column: str, table: CsvFile, line: int, name: str) -> None:
    if column in row:
        raise InputError(f"{table.place(line)}: a second {name} for this scheme and implementation")
    if table.number(line, name) >= 0:
        is_whole = column != "hashing_percent"
        row[column] = table.count(line, name, least=0) if is_whole else table.number(line, name)


def _tables(source: Source) -> Iterator[CsvFile]:
    path = source.path
    text = paths.read_text(path, MAX_TEXT_BYTES)
    if text.count("\n") > 4 * MAX_ROWS:
        raise InputError(f"{path} has more than {4 * MAX_ROWS} lines")
    lines = text.split("\n")
    if not (header := next(filter(is_header, lines), None)):
        raise InputError(f"{path} has no header with the columns Scheme and Implementation")
    separator = _SEPARATOR.findall(header)[0]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    table = None
    try:
        for cells in ([cell.strip() for cell in row] for row in reader):
            names = ["_".join(re.findall(r"[a-z0-9%]+", cell.lower())) for cell in cells]
            if {"scheme", "implementation"} <= set(names):
                yield from filter(None, [table])
                table = CsvFile(path, names, {})
            elif table and any(cells) and not any(map(_TITLE.search, cells)):
                named = max(index for index, name in enumerate(table.columns) if name) + 1
                if len(cells) < named or any(cells[named:]):
                    raise InputError(
                        f"{table.place(reader.line_num)}: {sum(map(bool, cells))} cells under "
                        f"{named} headings"
                    )
                table.rows[reader.line_num] = dict(zip(table.columns, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{path} is not CSV: {error}") from None
    yield from filter(None, [table])
