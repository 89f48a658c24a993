"""Google Benchmark's JSON and CSV."""

import json
import math
import re
import statistics
from collections import Counter
from pathlib import Path
from typing import Any

from pqbatch.base import fileio
from pqbatch.base.csvfile import MOST_TITLE_LINES
from pqbatch.base.datafile import AnyTable, Many, OpenModel
from pqbatch.errors import InputError
from pqbatch.formats.importing import gbench_csv
from pqbatch.formats.importing.source import MAX_FIGURE, MAX_TEXT_BYTES, Source, operation_name
from pqbatch.results.columns import UNKNOWN_MACHINE
from pqbatch.results.summary import Row

Entry = dict[str, Any]

_JSON_KEY = re.compile(r'"(context|benchmarks)"')
_CONSOLE_HEADER = re.compile(r"\bBenchmark +Time +CPU +Iterations\b")
_NS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
_COUNTERS = {"CYCLES": "cycles_per_item", "INSTRUCTIONS": "instructions_per_item"}
_AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)", re.DOTALL)
_COMPLEXITY = ("BigO", "RMS")
# Parts of a name that say how it was timed, and not what.
_TIMING = re.compile(r"(real|manual|process)_time|(min_time|min_warmup_time|iterations|repeats):.*")
_SIZE = re.compile(r"(batch|batch_size|threads):([1-9][0-9]{0,8})")
_FACTS = {
    "Program": "executable",
    "Google Benchmark": "library_version",
    "Its build type": "library_build_type",
    "CPUs": "num_cpus",
    "MHz": "mhz_per_cpu",
    "Load average": "load_avg",
}


class _BenchmarkName(OpenModel):
    name: str
    aggregate_name: str = ""


class _BenchmarkOutput(OpenModel):
    context: AnyTable = {}
    benchmarks: Many[_BenchmarkName]


def is_its_line(line: str) -> bool:
    return bool(
        _JSON_KEY.search(line) or gbench_csv.is_header(line) or _CONSOLE_HEADER.search(line)
    )


def read(source: Source) -> None:
    path = source.path
    content = _content(path)
    context = _BenchmarkOutput.from_table(content, path).context
    source.facts |= {label: str(context[key]) for label, key in _FACTS.items() if key in context}
    if context.get("cpu_scaling_enabled"):
        source.note("Google Benchmark found the CPU's frequency scaling on.")
    host = {
        "machine": str(context.get("host_name") or "").strip() or UNKNOWN_MACHINE,
        "date": str(context.get("date") or ""),
    }
    seen: Counter[str] = Counter()
    for name, entries in _by_benchmark(content["benchmarks"]).items():
        case = _case(name)
        seen[str(case)] += 1
        if (count := seen[str(case)]) > 1:  # they differ in letter case, or in how they were timed
            case["knobs"] += f" variant={count}"
        figures = _figures(entries, case["batch"], f"{path}, benchmark {name!r}")
        source.add(source_name=name, **case, **figures, **host)


def _content(path: Path) -> dict[str, Any]:
    text = fileio.read_text(path, MAX_TEXT_BYTES)
    if not text.lstrip().startswith("{"):
        if any(map(gbench_csv.is_header, text.split("\n", MOST_TITLE_LINES)[:MOST_TITLE_LINES])):
            return gbench_csv.as_json(path, text)
        what = "neither Google Benchmark's JSON nor its CSV"
        if _CONSOLE_HEADER.search(text):
            what = "Google Benchmark's table for the console, whose times are rounded"
        elif _JSON_KEY.search(text):
            what = "not an object of JSON, or has other output before it"
        raise InputError(f"{path} is {what}; import the file that --benchmark_out=FILE writes")
    try:
        content: dict[str, Any] = json.loads(text)
    except (ValueError, RecursionError) as error:
        is_unclosed = text.count("{") > text.count("}")
        cause = "; a benchmark that was stopped leaves it cut short" * is_unclosed
        raise InputError(f"{path} is not valid JSON: {error}{cause}") from None
    if "benchmarks" not in content:
        raise InputError(f"{path} is JSON, but not Google Benchmark's: it has no benchmarks")
    return content


def _by_benchmark(entries: list[Entry]) -> dict[str, list[Entry]]:
    """Return the entries of each benchmark, each with its aggregate_name or an empty one."""
    benchmarks: dict[str, list[Entry]] = {}
    for entry in entries:
        name, aggregate = entry["name"], entry.get("aggregate_name", "")
        if aggregate:
            name = name.removesuffix(f"_{aggregate}")
        elif entry.get("run_type") != "iteration" and (match := _AGGREGATE.fullmatch(name)):
            name, aggregate = match.groups()  # early versions tell an aggregate by its name alone
        if aggregate not in _COMPLEXITY:
            benchmarks.setdefault(name, []).append(entry | {"aggregate_name": aggregate})
    return benchmarks


def _case(name: str) -> Row:
    """Read PRIMITIVE[[/IMPLEMENTATION]/OPERATION], with arguments anywhere."""
    words: list[str] = []
    knobs: list[str] = []
    sizes = {"batch": 1, "threads": 1}
    for part in filter(None, map(str.strip, name.lower().split("/"))):
        if size := _SIZE.fullmatch(part):
            sizes[size[1].removesuffix("_size")] = int(size[2])
        elif _TIMING.fullmatch(part):
            continue
        elif words and re.fullmatch(r"\w+[:=][^:]+", part):
            knobs.append(part.replace(":", "="))
        elif words and re.fullmatch(r"-?\d+", part):
            knobs.append(f"arg{len(knobs) + 1}={part}")
        else:
            words.append(part)
    primitive, *rest = words or [""]
    return {
        "primitive": primitive,
        "implementation": "-".join(rest[:-1]) or "imported",
        "operation": operation_name(rest[-1]) if rest else "run",
        "knobs": " ".join(knobs),
        **sizes,
    }


def _figures(entries: list[Entry], batch: int, place: str) -> Row:
    for status, flag, message in (
        ("failed", "error_occurred", "error_message"),
        ("skipped", "skipped", "skip_message"),
    ):
        for entry in entries:
            if entry.get(flag):
                return {"status": status, "detail": str(entry.get(message) or "no reason given")}

    def ns(entry: Entry) -> float:
        unit = str(entry.get("time_unit", "ns")).strip().lower()
        if unit not in _NS:
            raise InputError(f"{place}: time_unit is {unit!r}, not {' or '.join(_NS)}")
        if "real_time" not in entry:
            raise InputError(f"{place}: real_time is missing")
        return _number(entry, "real_time", place) * _NS[unit] / batch

    row: Row
    aggregates = {entry["aggregate_name"]: entry for entry in entries if entry["aggregate_name"]}
    if chosen := [entry for entry in entries if not entry["aggregate_name"] and ns(entry) > 0]:
        times = [ns(entry) for entry in chosen]
        row = {"statistic": "median" if len(times) > 1 else "mean", "observations": len(times)}
        row |= {"ns_per_item": statistics.median(times), "mean_ns_per_item": statistics.mean(times)}
        if len(times) > 1:
            row |= {"least": min(times), "most": max(times), "stdev": statistics.stdev(times)}
    elif centre := next((name for name in ("median", "mean") if name in aggregates), None):
        chosen = [aggregates[centre]]
        columns = {"min": "least", "max": "most", "stddev": "stdev", "mean": "mean_ns_per_item"}
        row = {
            column: ns(aggregates[name]) for name, column in columns.items() if name in aggregates
        }
        row |= {"statistic": centre, "ns_per_item": ns(chosen[0])}
        row["observations"] = _number(chosen[0], "repetitions", place) or math.nan
    else:
        return {}
    for counter, column in _COUNTERS.items():
        if counts := [count for entry in chosen if (count := _number(entry, counter, place)) > 0]:
            row[column] = statistics.median(counts) / batch
    return row | {"detail": str(chosen[0].get("label") or "")}


def _number(entry: Entry, key: str, place: str) -> float:
    """Return NaN for one that is absent or out of range."""
    value = entry.get(key)
    if value is not None and type(value) not in (int, float):
        raise InputError(f"{place}: {key} is {value!r}, not a number")
    return float(value) if value is not None and 0 <= value < MAX_FIGURE else math.nan
