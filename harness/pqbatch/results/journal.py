"""What an unfinished run has done so far, kept on disk at every step so that it can resume."""

from collections import Counter
from dataclasses import asdict, dataclass, field

from pqbatch.datafile import read_json
from pqbatch.errors import InputError
from pqbatch.results.columns import CASE_COLUMNS, FORMAT_VERSION
from pqbatch.results.folder import CHECKPOINT_FILE, RunFolder
from pqbatch.results.summary import Row


@dataclass
class Checkpoint:
    format_version: int = FORMAT_VERSION
    failed: dict[str, str] = field(default_factory=dict)  # reasons, by implementation
    skipped: dict[str, str] = field(default_factory=dict)  # reasons, by case
    proofs: dict[str, str] = field(default_factory=dict)  # by case
    paces: dict[str, list[float]] = field(default_factory=dict)  # by case, from calibration
    distinct_inputs: dict[str, int] = field(default_factory=dict)  # by case
    setups: dict[str, str] = field(default_factory=dict)  # by case
    efforts: dict[str, list[int]] = field(default_factory=dict)  # processes and rounds, by group
    processes_done: dict[str, int] = field(default_factory=dict)  # by group
    spent_s: float = 0.0


class Journal:
    """The checkpoint says which samples count, so it is written after they are added and before
    they are removed. Any others that a kill left in samples.csv are dropped on opening."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        path = folder.path / CHECKPOINT_FILE
        try:
            self.state = (
                Checkpoint(**read_json(path, FORMAT_VERSION)) if path.exists() else Checkpoint()
            )
        except TypeError:
            raise InputError(f"{path} is damaged; start a new run") from None
        self.samples: dict[str, list[Row]] = {}
        for row in folder.read_samples():
            self.samples.setdefault(row["group"], []).append(row)
        for group, done in list(self.state.processes_done.items()):
            rows = [row for row in self.samples.get(group, []) if row["process"] < done]
            slices = Counter(tuple(row[name] for name in CASE_COLUMNS) for row in rows)
            if set(slices.values()) != {done * self.state.efforts[group][1]}:
                del self.state.processes_done[group]  # rows are missing, so it starts again
        self._drop_samples_that_do_not_count()

    def save(self) -> None:
        self._folder.write_json(CHECKPOINT_FILE, asdict(self.state))

    def is_complete(self, group: str) -> bool:
        effort = self.state.efforts.get(group)
        return effort is not None and self.state.processes_done.get(group, 0) >= effort[0]

    def add_process(self, group: str, rows: list[Row], seconds: float) -> None:
        process = self.state.processes_done.get(group, 0)
        rows = [{**row, "group": group, "process": process} for row in rows]
        self._folder.append_samples(rows)
        self.samples.setdefault(group, []).extend(rows)
        self.state.processes_done[group] = process + 1
        self.state.spent_s += seconds
        self.save()

    def fail(self, implementation: str, reason: str) -> None:
        """Record a failure, and take back every time of that implementation."""
        self.state.failed.setdefault(implementation, reason)
        self.save()
        self._drop_samples_that_do_not_count()

    def restart(self, group: str) -> None:
        self.state.processes_done.pop(group, None)
        self.save()
        self._drop_samples_that_do_not_count()

    def _drop_samples_that_do_not_count(self) -> None:
        def counts(row: Row) -> bool:
            finished = row["process"] < self.state.processes_done.get(row["group"], 0)
            return (
                finished and f"{row['primitive']}/{row['implementation']}" not in self.state.failed
            )

        self.samples = {group: list(filter(counts, rows)) for group, rows in self.samples.items()}
        self._folder.write_samples(row for rows in self.samples.values() for row in rows)
