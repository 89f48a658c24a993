"""environment.json: all that is needed to understand a run, repeat it or resume it."""

import json
import uuid
from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Any

from pqbatch import __version__
from pqbatch.base.datafile import (
    AnyTable,
    ByName,
    LowerCase,
    Many,
    OpenModel,
    Positive,
    one_of,
    read_json,
)
from pqbatch.errors import InputError
from pqbatch.results.columns import (
    ENVIRONMENT_FILE,
    FORMAT_VERSION,
    INSTRUCTIONS,
    METHODS,
    SWEEP_FILE,
)

Environment = dict[str, Any]
_LEFT_OUT: Any = None  # as a default, since `| None` would accept a null in the file


class _StoredMachine(OpenModel):
    cpu: str = ""
    gpu: Many[str] = ()
    features: Many[str] = ()
    clocks: AnyTable = {}


class _NamedMachine(_StoredMachine):
    cpu: str


class _StoredPlugin(OpenModel):
    knob_defaults: ByName[AnyTable] = {}


class _StoredShard(OpenModel):
    number: int
    of: int
    sweep: str


class _ImportedFacts(OpenModel):
    facts: ByName[str] = {}


class StoredEnvironment(OpenModel):
    """What readers rely on, since the file may be a stranger's. They use the plain table, which
    keeps the other keys."""

    seed: int = 0
    budget_s: Positive | None = None
    method: Annotated[LowerCase, one_of(*METHODS)] = ""
    selection: Many[str] = ()
    failed: Many[str] = ()
    warnings: ByName[str] = {}
    plugins: ByName[_StoredPlugin] = {}
    machine: _StoredMachine = _LEFT_OUT
    machines: Many[_NamedMachine] = ()
    shard: _StoredShard = _LEFT_OUT
    imported: _ImportedFacts = _LEFT_OUT
    sources: Many["StoredEnvironment"] = ()


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def new_environment() -> Environment:
    """Return the keys that every run has, however it was made."""
    return {
        "format_version": FORMAT_VERSION,
        "pqbatch_version": __version__,
        "id": uuid.uuid4().hex,
    }


def read_environment(folder: Path) -> Environment:
    if not (folder / ENVIRONMENT_FILE).is_file():
        cause = f"it has no {ENVIRONMENT_FILE}" if folder.is_dir() else "there is no such folder"
        if (folder / SWEEP_FILE).exists():
            cause = "its shards are not all in, and `run --on slurm --resume` collects them"
        raise InputError(f"{folder} is not a run: {cause}")
    environment = read_json(folder / ENVIRONMENT_FILE, FORMAT_VERSION)
    if method := StoredEnvironment.from_table(environment, folder / ENVIRONMENT_FILE).method:
        environment["method"] = method
    return environment


def sources(environment: Environment) -> list[Environment]:
    """Return the environments of the runs that a merged one was made of; of another, its own."""
    return environment.get("sources") or [environment]


def identity(environment: Environment) -> str:
    """Return what a run has in common with its copies alone. Not every stored run has an id."""
    if digest := environment.get("imported", {}).get("sha256"):
        return f"{digest} {environment.get('selection')}"
    keys = ("id", "command", "started", "finished", "machine")
    return json.dumps([environment.get(key) for key in keys], sort_keys=True)


def missing_shards(environment: Environment) -> list[str]:
    """Return, for each sweep that a merged run holds only in part, which shards it lacks."""
    present: dict[tuple[str, int], set[int]] = {}
    for shard in (each["shard"] for each in environment.get("sources", []) if "shard" in each):
        present.setdefault((shard["sweep"], shard["of"]), set()).add(shard["number"])
    return [
        f"{', '.join(str(n) for n in range(1, count + 1) if n not in numbers)} of {count}"
        for (_, count), numbers in present.items()
        if len(numbers) < count
    ]


def unlike_counters(*machines: dict[str, Any]) -> list[str]:
    """Name what counted instructions on each machine, unless that is the same on all."""
    names = [str(each.get("clocks", {}).get(INSTRUCTIONS)) for each in machines]
    if all(each.get("qemu") for each in machines):
        names = [f"{n} in qemu {each['qemu']}" for n, each in zip(names, machines, strict=True)]
    return names if len(set(names)) > 1 else []
