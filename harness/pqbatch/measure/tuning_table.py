"""The table of best measured settings, which `tune` writes and `run --tuned` reads."""

import itertools
import json
import math
from collections.abc import Iterable
from pathlib import Path

from pydantic import InstanceOf

from pqbatch.base import fileio, paths
from pqbatch.base.datafile import AtLeastOne, ByName, Many, OpenModel


class Tuned(OpenModel):
    device: str
    implementation: str
    operation: str
    batch: AtLeastOne  # that it was measured at
    threads: AtLeastOne
    knobs: ByName[str] = {}
    ns_per_item: InstanceOf[float]
    run: str  # the folder that holds the evidence
    # It serves the batches that are nearer to it, by ratio, than to any other measured one.
    batch_from: int
    batch_to: int  # 0: no upper end

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.device, self.implementation, self.operation

    def serves(self, batch: int) -> bool:
        return self.batch_from <= batch <= (self.batch_to or batch)


class _TuningFile(OpenModel):
    settings: Many[Tuned] = ()


def table_path() -> Path:
    return paths.user_plugins() / "tuning.json"


def load() -> list[Tuned]:
    path = table_path()
    return list(_TuningFile.from_json(path).settings) if path.exists() else []


def save(new: Iterable[Tuned]) -> None:
    """Add settings, replacing only those measured for the same device, case and batch."""
    path = table_path()
    with fileio.locked(path.parent, waits=True):
        merged = {(entry.subject, entry.batch): entry for entry in [*load(), *new]}
        ordered = (merged[key] for key in sorted(merged))
        groups = itertools.groupby(ordered, key=lambda entry: entry.subject)
        settings = tuple(each for _, group in groups for each in _with_ranges(list(group)))
        content = _TuningFile(settings=settings).as_table()
        fileio.replace_file(path, json.dumps(content, indent=2) + "\n")


def _with_ranges(entries: list[Tuned]) -> list[Tuned]:
    borders = [math.isqrt(a.batch * b.batch) for a, b in itertools.pairwise(entries)]
    return [
        entry.replace(batch_from=below + 1, batch_to=above)
        for entry, below, above in zip(entries, [0, *borders], [*borders, 0], strict=True)
    ]
