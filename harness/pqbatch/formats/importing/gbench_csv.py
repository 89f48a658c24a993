"""Google Benchmark's CSV, put in the form that its JSON has."""

import math
import re
from pathlib import Path
from typing import Any

from pqbatch.base.csvfile import CsvFile, has_columns
from pqbatch.errors import InputError

_COLUMNS = ("name", "iterations", "real_time", "time_unit", "error_occurred", "error_message")
_FIGURES = {"real_time": "real_time", "cycles": "CYCLES", "instructions": "INSTRUCTIONS"}
# The lines above the header, by the keys of the JSON's context.
_CONTEXT = {
    "date": r"(\d{4}-\d\d-\d\d[T ][\d:+-]+)",
    "executable": r'Running (.*[^\s,;"])',
    "num_cpus": r"Run on \((\d+) X ",
    "mhz_per_cpu": r"Run on \(\d+ X ([\d.]+) MHz",
    "cpu_scaling_enabled": r"\W*WARNING\W* (CPU scaling is enabled)",
    "library_build_type": r"\W*WARNING\W* Library was built as (DEBUG)",
}
_CONTEXT_CHARACTERS = 4096


def is_header(line: str) -> bool:
    return has_columns(line, _COLUMNS)


def as_json(path: Path, text: str) -> dict[str, Any]:
    # The row of a benchmark that failed ends before the counters.
    file = CsvFile.read(
        path, set(_COLUMNS).issubset, ", ".join(_COLUMNS), last_needed="error_message"
    )
    file.require_single([*_COLUMNS, *_FIGURES])
    file.require_one_decimal_mark(_FIGURES)
    context = {
        key: found[1]
        for key, pattern in _CONTEXT.items()
        if (found := re.search(f'^"?{pattern}', text[:_CONTEXT_CHARACTERS], re.MULTILINE))
    }
    # An aggregate is NAME_STATISTIC, and gives its number of repetitions as its iterations.
    listed = {(cells["name"], cells["iterations"]) for cells in file.rows.values()}
    entries = []
    for line, cells in file.rows.items():
        name, count = cells["name"], cells["iterations"]
        stem, _, statistic = name.rpartition("_")
        entry = {"name": name, "run_type": "iteration"} | _outcome(file, line)
        is_fit = statistic in ("BigO", "RMS") and not count
        if is_fit or {(f"{stem}_mean", count), (f"{stem}_stddev", count)} <= listed:
            entry |= {"aggregate_name": statistic, "repetitions": file.number(line, "iterations")}
        entries.append(entry)
    return {"context": context, "benchmarks": entries}


def _outcome(file: CsvFile, line: int) -> dict[str, Any]:
    cells = file.rows[line]
    failed, message = cells["error_occurred"].lower(), cells["error_message"]
    if failed not in ("", "true", "false"):
        raise InputError(f"{file.place(line)}: error_occurred is {failed!r}, not true or false")
    if failed == "true":
        return {"error_occurred": True, "error_message": message}
    if failed == "false" and math.isnan(file.number(line, "real_time")):
        return {"skipped": True, "skip_message": message}
    figures = {key: file.number(line, column) for column, key in _FIGURES.items()}
    return figures | {"time_unit": cells["time_unit"], "label": cells.get("label")}
