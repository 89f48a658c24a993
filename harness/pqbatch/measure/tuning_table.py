"""The table of best measured settings, which `tune` writes and `run --tuned` reads."""

import fcntl
import itertools
import json
import math
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pqbatch.base import fileio, paths
from pqbatch.base.datafile import Table, read_json
from pqbatch.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Tuned:
    device: str
    implementation: str
    operation: str
    batch: int  # that it was measured at
    threads: int
    knobs: dict[str, str]
    ns_per_item: float
    run: str  # the folder that holds the evidence
    # It serves the batches that are nearer to it, by ratio, than to any other measured one.
    batch_from: int = 1
    batch_to: int = 0  # 0: no upper end

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.device, self.implementation, self.operation

    def serves(self, batch: int) -> bool:
        return self.batch_from <= batch <= (self.batch_to or batch)


def table_path() -> Path:
    return paths.user_plugins() / "tuning.json"


def load() -> list[Tuned]:
    path = table_path()
    if not path.exists():
        return []
    top = Table(read_json(path, FORMAT_VERSION), str(path))
    entries = [_read_entry(entry) for entry in top.tables("settings")]
    if any(min(entry.batch, entry.threads) < 1 for entry in entries):
        raise InputError(f"{path}: batch and threads must be at least 1")
    return entries


def save(new: Iterable[Tuned]) -> None:
    """Add settings, replacing only those measured for the same device, case and batch."""
    path = table_path()
    lock = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        merged = {(entry.subject, entry.batch): entry for entry in [*load(), *new]}
        ordered = (merged[key] for key in sorted(merged))
        groups = itertools.groupby(ordered, key=lambda entry: entry.subject)
        settings = [asdict(entry) for _, group in groups for entry in _with_ranges(list(group))]
        content = {"format_version": FORMAT_VERSION, "settings": settings}
        fileio.replace_file(path, json.dumps(content, indent=2) + "\n")
    finally:
        os.close(lock)


def _with_ranges(entries: list[Tuned]) -> list[Tuned]:
    borders = [math.isqrt(a.batch * b.batch) for a, b in itertools.pairwise(entries)]
    return [
        replace(entry, batch_from=below + 1, batch_to=above)
        for entry, below, above in zip(entries, [0, *borders], [*borders, 0], strict=True)
    ]


def _read_entry(table: Table) -> Tuned:
    return Tuned(
        device=table.get("device", str),
        implementation=table.get("implementation", str),
        operation=table.get("operation", str),
        batch=table.get("batch", int),
        threads=table.get("threads", int),
        knobs=table.table("knobs").values_of(str),
        ns_per_item=table.get("ns_per_item", float),
        run=table.get("run", str),
        batch_from=table.get("batch_from", int),
        batch_to=table.get("batch_to", int),
    )
