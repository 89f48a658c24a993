"""Writes a run's folder so that, whenever the process dies, its files are valid."""

import itertools
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Any

from pqbatch.base import fileio
from pqbatch.base.csvfile import joined
from pqbatch.errors import InputError, WriteError
from pqbatch.results import columns
from pqbatch.results.summary import Row

CHECKPOINT_FILE = "checkpoint.json"
# environment.json under another name, while `write_whole` is at work on the other files.
_PENDING_FILE = ".environment.json.pending"
_FILES = (
    columns.ENVIRONMENT_FILE,
    columns.SAMPLES_FILE,
    columns.SUMMARY_FILE,
    columns.REPORT_FILE,
    columns.SWEEP_FILE,
    CHECKPOINT_FILE,
)


def csv_text(names: Sequence[str], rows: Iterable[Mapping[str, Any]], header: bool = True) -> str:
    return joined(itertools.chain([names] * header, (map(row.get, names) for row in rows)))


def holds_a_run(path: Path) -> bool:
    return any((path / name).exists() for name in {*_FILES} - {*_half_written(path)})


def _half_written(path: Path) -> list[str]:
    """Return what an interrupted `write_whole` may have left, in an order safe to remove it in."""
    if (path / _PENDING_FILE).exists() and not (path / columns.ENVIRONMENT_FILE).exists():
        return [columns.SAMPLES_FILE, columns.SUMMARY_FILE, _PENDING_FILE]
    return []


def require_no_run(path: Path) -> None:
    if holds_a_run(path):
        raise InputError(f"{path} already holds a run; choose another --out")


class RunFolder(AbstractContextManager["RunFolder"]):
    """A folder that only this process writes to, until it is closed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as stack:
            stack.enter_context(fileio.locked(path))
            self._remove_half_written()
            self._lock = stack.pop_all()

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def _remove_half_written(self) -> None:
        for name in _half_written(self.path):
            (self.path / name).unlink(missing_ok=True)

    def write_json(self, name: str, content: Mapping[str, Any]) -> None:
        fileio.replace_file(self.path / name, json.dumps(content, indent=2) + "\n")

    def write_summary(self, rows: Iterable[Row], imported: bool = False) -> None:
        added = columns.IMPORTED_COLUMNS if imported else {}
        text = csv_text([*columns.SUMMARY_COLUMNS, *added], rows)
        fileio.replace_file(self.path / columns.SUMMARY_FILE, text)

    def write_samples(self, rows: Iterable[Row]) -> None:
        fileio.replace_file(
            self.path / columns.SAMPLES_FILE, csv_text(columns.SAMPLE_COLUMNS, rows)
        )

    def write_whole(
        self, environment: Mapping[str, Any], rows: Iterable[Row], samples: Iterable[Row] = ()
    ) -> None:
        """Write a run that was not measured here. It is one once environment.json is there."""
        try:
            self.write_json(_PENDING_FILE, environment)
            self.write_samples(samples)
            self.write_summary(rows, "imported" in environment)
            (self.path / _PENDING_FILE).replace(self.path / columns.ENVIRONMENT_FILE)
        except WriteError as error:
            place = f"the run in {self.path}"
            raise WriteError(place, error.cause, "nothing of it was kept") from None
        finally:
            self._remove_half_written()

    def append_samples(self, rows: Iterable[Row]) -> None:
        path = self.path / columns.SAMPLES_FILE
        size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.write(csv_text(columns.SAMPLE_COLUMNS, rows, header=False).encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            with suppress(OSError):  # --resume drops the cut row otherwise
                os.truncate(path, size)
            raise WriteError(path, error) from None
