"""Times against settings, from a run or from anyone's CSV file."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from pqbatch.base.csvfile import CsvFile
from pqbatch.errors import InputError
from pqbatch.plugins.case_name import CaseName
from pqbatch.results.choosing import Choice
from pqbatch.results.columns import SUMMARY_FILE
from pqbatch.results.reading import clock_of, read_summary

# Names and values. The harness's own thread count has this name, and a knob has its own.
CPU_THREADS = "--threads"
Setting = tuple[tuple[str, str], ...]

_TIME_COLUMN = re.compile(r"(?:(.+)_)?(ns|us|µs|ms|s|seconds)")
_NS = {"ns": 1, "us": 1e3, "µs": 1e3, "ms": 1e6, "s": 1e9, "seconds": 1e9}
_SETTING_COLUMNS = ("blocks", "threads", "t")


@dataclass(frozen=True)
class SettingTimes:
    subject: str  # an implementation, or nothing for a plain CSV file
    operation: str
    batch_ns: dict[int, dict[Setting, float]]  # the whole batch's time, by batch and setting
    advice: dict[int, Choice[Setting]] = field(default_factory=dict)  # where times were paired

    @property
    def title(self) -> str:
        return f"{self.subject} {self.operation}".strip()

    def varied(self) -> set[str]:
        """Return the names that have more than one value."""
        settings = [dict(setting) for times in self.batch_ns.values() for setting in times]
        names = {name for setting in settings for name in setting}
        return {name for name in names if len({setting.get(name) for setting in settings}) > 1}

    def best(self, batch: int) -> Setting:
        return min(self.batch_ns[batch], key=self.batch_ns[batch].__getitem__)


def spell(setting: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"{name}={value}" for name, value in setting)


def thread_count(setting: Setting, varied: set[str]) -> int:
    """Return t: the product of the launch shape and of any other integer that was varied."""
    factors = (v for name, v in setting if name in varied or name in _SETTING_COLUMNS)
    return math.prod(int(value) for value in factors if value.isdecimal())


def from_summary(summary: pd.DataFrame) -> list[SettingTimes]:
    if (clock := clock_of(summary)) != "ns":
        raise InputError(f"that run counted {clock}, and tuning needs times")
    points = []
    for row in summary[summary["status"] == "ok"].to_dict("records"):
        case = CaseName.of(row)
        setting = (*case.settings.items(), (CPU_THREADS, str(case.threads)))
        batch_ns = row["ns_per_item"] * case.batch
        points.append((case.owner, case.operation, case.batch, setting, batch_ns))
    return _collect(points)


def from_file(path: Path) -> list[SettingTimes]:
    """Read a run, or a table of `batch`, settings, and times in columns such as `sign_ms`."""
    path = path / SUMMARY_FILE if path.is_dir() else path
    wanted = "a time (such as time_ms or sign_us) and blocks, threads or t"
    file = CsvFile.read(path, lambda names: "primitive" in names or bool(_series(names)), wanted)
    if "ns_per_item" in file.columns:
        return from_summary(read_summary(path))
    series = _series(file.columns)
    used = {"batch", *series, *(name for settings in series.values() for name in settings)}
    file.require_single(used, required=["batch"])
    file.require_one_decimal_mark(series)
    points = []
    for column, settings in series.items():
        operation, _, unit = column.rpartition("_")
        for line in file.rows:
            if not math.isnan(time := file.number(line, column)):
                if time == 0:
                    raise InputError(f"{file.place(line)}: {column} is 0")
                names = (name.removeprefix(f"{operation}_") for name in settings)
                values = (str(file.count(line, name, least=0)) for name in settings)
                setting = tuple(sorted(zip(names, values, strict=True)))
                batch = file.count(line, "batch")
                points.append(("", operation or "time", batch, setting, time * _NS[unit]))
    return _collect(points)


def _series(columns: Sequence[str]) -> dict[str, list[str]]:
    """Return each column of times, with the columns of settings that apply to it."""
    series = {}
    for column in columns:
        if match := _TIME_COLUMN.fullmatch(column):
            own = [f"{match[1]}_{name}" for name in _SETTING_COLUMNS]
            series[column] = [name for name in columns if name in (*own, *_SETTING_COLUMNS)]
    return series if any(series.values()) else {}


def _collect(points: Iterable[tuple[str, str, int, Setting, float]]) -> list[SettingTimes]:
    """Repeats of one setting are averaged: they are no further evidence for a model's shape."""
    repeats: dict[tuple[str, str, int, Setting], list[float]] = defaultdict(list)
    for subject, operation, batch, setting, ns in points:
        repeats[subject, operation, batch, setting].append(ns)
    sweeps: dict[tuple[str, str], SettingTimes] = {}
    for (subject, operation, batch, setting), times in repeats.items():
        sweep = sweeps.setdefault((subject, operation), SettingTimes(subject, operation, {}))
        sweep.batch_ns.setdefault(batch, {})[setting] = statistics.fmean(times)
    return list(sweeps.values())
