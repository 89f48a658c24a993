"""A run as Google Benchmark's JSON, in which each process is one repetition."""

import json
import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pqbatch import __version__
from pqbatch.formats.exporting import slices
from pqbatch.report.units import find_unit
from pqbatch.results.columns import MEDIANS
from pqbatch.results.reading import Run

FORMAT_VERSION = 1
_AGGREGATES = {"mean": statistics.mean, "median": statistics.median, "stddev": statistics.stdev}

Entry = dict[str, Any]


def render(run: Run) -> str:
    find_unit("ns", [run])
    families: dict[str, int] = {}
    instances: Counter[str] = Counter()
    benchmarks = []
    for row, timed in slices.measured(run, "ns"):
        family = f"{row['primitive']}/{row['implementation']}/{row['operation']}"
        name = "/".join([family, *_arguments(row)])
        identity = {
            "name": name,
            "family_index": families.setdefault(family, len(families)),
            "per_family_instance_index": instances[family],
            "run_name": name,
        }
        instances[family] += 1
        benchmarks += [identity | entry for entry in _entries(name, row, timed)]
    return json.dumps({"context": _context(run), "benchmarks": benchmarks}, indent=2) + "\n"


def _arguments(row: Mapping[str, Any]) -> list[str]:
    knobs = [knob.replace("=", ":") for knob in row["knobs"].split()]
    threads = [f"threads:{row['threads']}"] * (row["threads"] > 1)
    return [f"batch:{row['batch']}", *knobs, "manual_time", *threads]


def _entries(name: str, row: Mapping[str, Any], timed: pd.DataFrame | None) -> Iterator[Entry]:
    """Yield the repetitions and their aggregates. An iteration is one call, of the whole batch."""
    if timed is None:
        repetitions = [(1, row["ns_per_item"])]
    else:
        repetitions = [
            (int(process["calls"].sum()), _process_cost(process["cost"], row["method"]))
            for _, process in timed.groupby("process")
        ]
    shared = {"repetitions": len(repetitions), "threads": row["threads"], "time_unit": "ns"}
    remarks = [row["proof"], row["library"], "seed key" * (row["key_form"] == "seed")]
    shared |= {"label": ", ".join(filter(None, remarks))}
    times = [ns_per_item * row["batch"] for _, ns_per_item in repetitions]
    for index, ((calls, ns_per_item), ns) in enumerate(zip(repetitions, times, strict=True)):
        kind = {"run_type": "iteration", "repetition_index": index, "iterations": calls}
        yield shared | kind | _times(ns) | {"items_per_second": 1e9 / ns_per_item}
    for aggregate, function in _AGGREGATES.items() if len(times) > 1 else ():
        kind = {"run_type": "aggregate", "aggregate_name": aggregate, "aggregate_unit": "time"}
        named = {"name": f"{name}_{aggregate}", "iterations": len(times)}
        yield shared | kind | named | _times(function(times))


def _process_cost(costs: "pd.Series[float]", method: str) -> float:
    """As in the run's own statistics."""
    return math.exp(np.median(np.log(costs))) if method == MEDIANS else float(costs.mean())


def _times(ns: float) -> Entry:
    # compare.py needs both, and only the first was measured.
    return {"real_time": ns, "cpu_time": ns}


def _context(run: Run) -> Entry:
    environment, machine = run.environment, run.machine
    context = {
        "date": environment.get("started"),
        "host_name": machine.get("cpu"),
        "executable": environment.get("command"),
        "num_cpus": machine.get("cores"),
        "json_schema_version": 1,
        "pqbatch_format_version": FORMAT_VERSION,
        "pqbatch_version": __version__,
        "source_revision": environment.get("source_revision"),
        "note": "cpu_time repeats real_time; only wall time was measured",
        "left_out": "; ".join(slices.left_out(run)),
    }
    return {key: value for key, value in context.items() if value}
