"""What an unfinished run has done so far, kept on disk at every step so that it can resume."""

from collections import Counter
from typing import Annotated, TypeVar

from pydantic import PlainSerializer

from pqbatch.base.datafile import ByName, FileModel, read_as
from pqbatch.errors import InputError
from pqbatch.measure.budget import Effort, Pace
from pqbatch.plugins.case_name import CaseName
from pqbatch.results.columns import SAMPLES_FILE, TIME
from pqbatch.results.folder import CHECKPOINT_FILE, RunFolder
from pqbatch.results.reading import records
from pqbatch.results.samples import read_samples
from pqbatch.results.summary import GroupCounts, GroupSamples, Row

_SpelledCase = Annotated[CaseName, read_as(str, CaseName.parse), PlainSerializer(str)]
_Value = TypeVar("_Value")
_ByCase = dict[_SpelledCase, _Value]


class Checkpoint(FileModel, frozen=False, strict=False):
    failed: ByName[str] = {}  # reasons, by implementation
    skipped: _ByCase[str] = {}  # reasons
    proofs: _ByCase[str] = {}
    omitted_checks: _ByCase[str] = {}
    input_checks: _ByCase[str] = {}
    paces: _ByCase[Pace] = {}
    recalling: list[_SpelledCase] = []  # those that get no input twice
    repeats: _ByCase[int] = {}  # see stalls.py
    setups: _ByCase[str] = {}
    # The rest are by group.
    efforts: ByName[Effort] = {}
    first_processes: ByName[int] = {}  # which make it complete
    processes_done: ByName[int] = {}
    slices: ByName[_ByCase[int]] = {}  # in one process
    distinct_inputs: ByName[_ByCase[int]] = {}  # likewise
    process_s: ByName[float] = {}  # what the latest took
    spent_s: float = 0.0
    device_budget_s: float = 0.0  # by which a default budget has grown


class Journal:
    """The checkpoint says which samples count, so it is written after they are added and before
    they are removed. Any others that a kill left in samples.csv are dropped on opening."""

    def __init__(self, folder: RunFolder, metric: str) -> None:
        self.metric = metric
        self._figures: dict[str, GroupSamples] = {}
        self._folder = folder
        path = folder.path / CHECKPOINT_FILE
        try:
            self.state = Checkpoint.from_json(path) if path.exists() else Checkpoint()
        except InputError as error:
            raise InputError(f"{error}; start a new run") from None
        self.samples: dict[str, list[Row]] = {}
        if self.state.processes_done and (folder.path / SAMPLES_FILE).exists():
            for row in records(read_samples(folder.path, is_unfinished=True)):
                self.samples.setdefault(row["group"], []).append(row)
        for group, done in list(self.state.processes_done.items()):
            rows = [row for row in self.samples.get(group, []) if row["process"] < done]
            found, expected = Counter(map(CaseName.of, rows)), self.state.slices.get(group, {})
            if any(found[case] != done * n for case, n in expected.items() if self._stands(case)):
                del self.state.processes_done[group]  # rows are missing, so it starts again
        self._drop_samples_that_do_not_count()

    def save(self) -> None:
        self._folder.write_json(CHECKPOINT_FILE, self.state.as_table())

    def is_complete(self, group: str) -> bool:
        """Say whether it has its figures. More processes may still make them more precise."""
        first = self.state.first_processes.get(group)
        return first is not None and self.state.processes_done.get(group, 0) >= first

    def figures(self, group: str) -> GroupSamples:
        if group not in self._figures:
            kind = GroupSamples if self.metric == TIME else GroupCounts
            self._figures[group] = kind(self.samples.get(group, []))
        return self._figures[group]

    def add_process(self, group: str, rows: list[Row], seconds: float) -> None:
        process = self.state.processes_done.get(group, 0)
        rows = [{**row, "group": group, "process": process} for row in rows]
        self._folder.append_samples(rows)
        self.figures(group).add(rows)
        self.samples.setdefault(group, []).extend(rows)
        self.state.processes_done[group] = process + 1
        self.state.slices[group] = dict(Counter(map(CaseName.of, rows)))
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

    def _stands(self, case: CaseName) -> bool:
        return case.owner not in self.state.failed

    def _drop_samples_that_do_not_count(self) -> None:
        def counts(row: Row) -> bool:
            finished = row["process"] < self.state.processes_done.get(row["group"], 0)
            return finished and self._stands(CaseName.of(row))

        self._figures.clear()
        self.samples = {group: list(filter(counts, rows)) for group, rows in self.samples.items()}
        self._folder.write_samples(row for rows in self.samples.values() for row in rows)
