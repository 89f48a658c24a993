"""Several runs as one."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pqbatch.errors import InputError, command_line
from pqbatch.fleet.pooling import BASELINES, pool
from pqbatch.plugins.case_name import CaseName
from pqbatch.report.rendering import with_report
from pqbatch.results.columns import CASE_COLUMNS, MACHINE_MARK, ROW_KEY
from pqbatch.results.environment import Environment, identity, new_environment, sources
from pqbatch.results.folder import RunFolder, require_no_run
from pqbatch.results.likeness import slice_kind, why_other_machine, why_other_measure
from pqbatch.results.reading import Run, by_machine, in_order_of_time, load_run, records
from pqbatch.results.summary import Row

# The reasons for which implementations failed, by machine and implementation.
_Failures = dict[tuple[str, str], str]

_DESCRIPTION: tuple[str, ...] = (
    *CASE_COLUMNS,
    "metric",
    "machine",
    "build",
    "lanes",
    "shares_work",
    "cpu_features",
)
_DESCRIPTION += ("method", "block", "blocks_per_item", "omitted_checks")
_DESCRIPTION += ("input_checks", "key_form", "library")


def merge(folders: Sequence[Path], out: Path) -> Run:
    require_no_run(out)
    command = command_line(["merge", *folders])
    merged = Merger([load_run(folder) for folder in folders])
    with RunFolder(out) as folder:
        require_no_run(out)
        return merged.write(folder, {"command": command})


class Merger:
    """Making one refuses runs that cannot be merged, and writes nothing."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self._parts = [part for part in by_machine(runs) if not part.summary.empty]
        if not self._parts:
            raise InputError("these shards hold no cases; name the others too")
        _require_finished_and_distinct(runs)
        self._machines = _machines(self._parts)
        self._failures = _failures(runs)
        pooled = in_order_of_time([pool(rows) for rows in _rows_by_case(self._parts)])
        self._rows = list(map(self._judged, pooled))

    def write(self, folder: RunFolder, known: Environment) -> Run:
        """`known` is what the caller knows of the environment."""
        folder.write_whole(self._environment() | known, self._rows, self._samples())
        return with_report(folder.path)

    def _judged(self, row: Row) -> Row:
        """Code that failed in one run loses its figures from all runs on that machine."""
        if reason := self._failures.get((row["machine"], CaseName.of(row).owner)):
            kept = {name: row[name] for name in _DESCRIPTION}
            return kept | {"status": "failed", "detail": reason}
        for ratio, label in BASELINES.items():
            if (row["machine"], row[label].partition(" ")[0]) in self._failures:
                row = row | {"detail": f"its baseline {row[label]} failed", label: ""}
                row |= {f"{ratio}{end}": math.nan for end in ("", "_low", "_high")}
        return row

    def _samples(self) -> Iterator[Row]:
        """Processes are numbered on, so that slices of two runs are never taken for pairs."""
        processes: dict[str, int] = {}
        for run in (run for run in self._runs if not run.is_imported):
            earlier = dict(processes)
            cpus = {cpu.lower(): cpu for cpu in run.summary["machine"]}
            for row in records(run.samples()):
                group, _, place = row["group"].partition(MACHINE_MARK)
                place = place or next(iter(cpus), "")
                if (cpus.get(place), CaseName.of(row).owner) in self._failures:
                    continue
                if len(self._machines) > 1:
                    group += MACHINE_MARK + place
                process = earlier.get(group, 0) + row["process"]
                processes[group] = max(processes.get(group, 0), process + 1)
                yield row | {"group": group, "process": process}

    def _environment(self) -> Environment:
        stored = [run.environment for run in self._runs]
        originals = [source for each in stored for source in sources(each)]

        def common(key: str) -> Any:
            first, *rest = (each.get(key) for each in originals)
            return first if all(value == first for value in rest) else None

        def joined(key: str) -> dict[str, Any]:
            return {name: value for each in stored for name, value in each.get(key, {}).items()}

        machines = list(self._machines.values())
        environment = {
            **new_environment(),
            "source_revision": common("source_revision"),
            "metric": self._rows[0]["metric"],
            **({"method": method} if (method := self._parts[0].method) else {}),
            **({} if common("seed") is None else {"seed": common("seed")}),
            "started": min(str(each.get("started") or "") for each in stored) or None,
            "finished": max(str(each["finished"]) for each in stored),
            "failed": sorted({implementation for _, implementation in self._failures}),
            "machine": machines[0] if len(machines) == 1 else {"cpu": ", ".join(self._machines)},
            "machines": machines,
            "plugins": joined("plugins"),
            "warnings": joined("warnings"),
            "sources": [
                {key: value for key, value in each.items() if key != "plugins"}
                for each in originals
            ],
        }
        if imports := [each["imported"] for each in stored if "imported" in each]:
            notes = dict.fromkeys(note for each in imports for note in each.get("notes", []))
            files = ", ".join(str(each.get("file")) for each in imports)
            tool = imports[0].get("tool")
            environment["imported"] = {"tool": tool, "file": files, "notes": list(notes)}
        return environment


def _require_finished_and_distinct(runs: Sequence[Run]) -> None:
    holders: dict[str, Run] = {}
    for run in runs:
        if not run.environment.get("finished"):
            raise InputError(f"{run.folder} is unfinished; its command with --resume finishes it")
        for each in sources(run.environment):
            # An archive has its folder's id, and not all of the rest.
            source = str(each["id"]) if "id" in each and not run.is_imported else identity(each)
            if source in holders:
                raise InputError(
                    f"{holders[source].folder} and {run.folder} hold the same run, which would "
                    "count twice; leave one out"
                )
            holders[source] = run


def _refusal(first: Run, second: Run, reason: str) -> InputError:
    return InputError(
        f"cannot merge {first.folder} and {second.folder}: {reason}; `report` shows such runs "
        "side by side"
    )


def _machines(parts: Sequence[Run]) -> dict[str, dict[str, Any]]:
    """Return each machine's description, provided that one name means one machine."""
    firsts: dict[str, Run] = {}
    for part in parts:
        first = firsts.setdefault(part.summary["machine"].iloc[0], part)
        if reason := why_other_measure(parts[0], part):
            raise _refusal(parts[0], part, reason)
        if parts[0].method != part.method:
            methods = f"one was summarised by {parts[0].method} and the other by {part.method}"
            raise _refusal(parts[0], part, methods)
        if reason := why_other_machine(first, part):
            raise _refusal(first, part, reason)
    return {cpu: part.machine | {"cpu": cpu} for cpu, part in firsts.items()}


def _failures(runs: Sequence[Run]) -> _Failures:
    failures = {}
    for run in (run for run in runs if not run.is_imported):
        for source in sources(run.environment):  # which also names those that have no row
            for name in source.get("failed") or []:
                failures[source.get("machine", {}).get("cpu"), name] = f"it failed in {run.name}"
    for run in (run for run in runs if not run.is_imported):
        for row in records(run.summary[run.summary["status"] == "failed"]):
            failures[row["machine"], CaseName.of(row).owner] = row["detail"] or "it failed"
    return failures


def _rows_by_case(parts: Sequence[Run]) -> list[list[Row]]:
    """Return the rows that are to be pooled, provided that they are alike."""
    builds: dict[tuple[str, str], tuple[Run, str]] = {}
    cases: dict[tuple[str, ...], list[tuple[Run, Row]]] = {}
    for part in parts:
        for row in records(part.summary):
            name = CaseName.of(row).owner
            first, build = builds.setdefault((row["machine"], name), (part, row["build"]))
            if build != row["build"] and not part.is_imported:
                raise _refusal(first, part, f"{name} has two builds, {build} and {row['build']}")
            earlier = cases.setdefault(tuple(row[key] for key in ROW_KEY), [])
            for other, its_row in earlier:
                if reason := _why_not_pooled(other, its_row, part, row):
                    raise _refusal(other, part, f"both have {row['case']}, {reason}")
            seeds = {source.get("seed") for source in sources(part.environment)} - {None}
            earlier.append((part, row | {"seeds": seeds}))
    return [[row for _, row in rows] for rows in cases.values()]


def _why_not_pooled(first: Run, ours: Row, second: Run, theirs: Row) -> str:
    if first.is_imported:
        return "and imported figures cannot be pooled"
    if not ours["status"] == theirs["status"] == "ok":
        return ""
    least = 1 if first.is_counted else 2
    if not all(row["processes"] >= least and row["rounds"] >= 1 for row in (ours, theirs)):
        return "but not the processes and rounds that pooling needs"
    # Of two ways to do one item that are as fast, chance decides which a gain is against.
    are_gains = all(row["baseline"] == row["gain_baseline"] for row in (ours, theirs))
    differences = {
        "baselines": ("", "") if are_gains else (ours["baseline"], theirs["baseline"]),
        "slices": (slice_kind(first), slice_kind(second)),
        "setups": (ours["setup"], theirs["setup"]),
        "frequency governors": (first.machine.get("governor"), second.machine.get("governor")),
    }
    for what, (one, other) in differences.items():
        if one and other and one != other:
            return f"with different {what}, {one} and {other}"
    return ""
