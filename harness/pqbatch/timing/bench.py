"""One runner process, with rival cases loaded side by side."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from pqbatch.comparison import difference
from pqbatch.configurations import item_bytes
from pqbatch.errors import FaultError, InputError, UnavailableError
from pqbatch.execution import Result
from pqbatch.memory import LOOK_EVERY_S
from pqbatch.results.columns import INSTRUCTIONS, MEASURES
from pqbatch.runner import Launch, RefusalError, Reply, Runner, RunnerError, Word
from pqbatch.timing.case import Case
from pqbatch.timing.workload import Workload


@dataclass(frozen=True)
class Slice:
    case: Case
    calls: int
    warm_up_calls: int = 0


@dataclass(frozen=True)
class Sample:
    calls: int
    totals: dict[str, int | None]  # by measure; None where it could not be measured


class CaseUnavailableError(UnavailableError):
    def __init__(self, case: Case, reason: str) -> None:
        super().__init__(reason)
        self.case = case


class Bench:
    def __init__(self, launch: Launch, seed: int, workload_of: Callable[[Case], Workload]) -> None:
        self._runner = Runner(launch)
        self._launch = launch
        self._seed = seed
        self._workload_of = workload_of
        self.setups: dict[Case, str] = {}  # what the plug-in chose for each loaded case
        self._indices: dict[Case, int] = {}
        self._batch_bytes = 0
        self._runner_cpu = -1  # where it waits for the next round
        self._uploads: list[tuple[Workload, int]] = []  # each with the largest batch that it fits

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def load(self, cases: Sequence[Case]) -> None:
        # Largest first, so that one upload serves them all.
        for case in sorted(cases, key=lambda case: -case.batch):
            if case not in self._indices:
                self._make_room(case.batch * item_bytes(case.operation, case.message_bytes))
                upload = self._upload(self._workload_of(case), case.batch)
                selection = case.configuration.selection(case.operation)
                shares = np.array(case.shares(), np.uint64).tobytes()
                self._indices[case] = len(self._indices)
                with self._blaming():
                    reply = self._runner.ask(["case", upload, *selection, case.batch, shares])
                self.setups[case] = reply.text()

    def round(self, slices: Sequence[Slice], position: int, expected_s: float) -> list[Sample]:
        """Time the slices in order. Each starts at the same `position` in its inputs."""
        request: list[Word] = ["round", position]
        for each in slices:
            request += [self._indices[each.case], each.calls, each.warm_up_calls]
        with self._blaming(), self._on_runners_cpu(expected_s):
            reply = self._runner.ask(request, expected_s)
        samples = [
            Sample(reply.number(), {name: int(reply.raw() or 0) or None for name in MEASURES})
            for _ in slices
        ]
        self._runner_cpu = reply.number()
        return samples

    def start_counter(self) -> None:
        try:
            self._runner.start_counter()
        except RunnerError as error:
            raise InputError(f"cannot count instructions: the runner {error}") from None

    def count(self, case: Case, positions: Sequence[int], call_s: float) -> list[int]:
        """Return the instructions of one call at each position in the case's inputs."""
        with self._blaming():
            request: list[Word] = ["count", self._indices[case], *positions]
            reply = self._runner.ask(request, call_s * (1 + len(positions)))
        return [reply.number() for _ in positions]

    def _make_room(self, more_bytes: int) -> None:
        self._batch_bytes += more_bytes
        self._runner.make_room(self._batch_bytes)

    def _upload(self, workload: Workload, batch: int) -> int:
        for index, (uploaded, largest) in enumerate(self._uploads):
            if uploaded is workload and batch <= largest:
                return index
        self._make_room(sum(len(word) for word in workload.words if isinstance(word, bytes)))
        try:
            self._runner.ask(["workload", batch, *workload.words], expected_s=batch * 1e-5)
        except RunnerError as error:
            raise InputError(
                f"a batch of {batch} does not fit in memory: the runner {error}"
            ) from None
        self._uploads.append((workload, batch))
        return len(self._uploads) - 1

    @contextmanager
    def _on_runners_cpu(self, round_s: float) -> Iterator[None]:
        """Keep that CPU awake between rounds: a virtual one that sleeps may wake on a busier core.

        Not in a long round, where our looks at the runner's memory would interrupt it.
        """
        allowed = os.sched_getaffinity(0)
        if self._runner_cpu in allowed and round_s < LOOK_EVERY_S:
            os.sched_setaffinity(0, {self._runner_cpu})
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except UnavailableError as reason:
            raise CaseUnavailableError(self._running_case(), str(reason)) from None
        except RunnerError as error:
            case = self._running_case()
            what, evidence = str(error), []
            if isinstance(error, RefusalError) and error.kind == "wrong":
                what, evidence = "disagrees with the reference", self._evidence(case, error.reply)
            if rivals := {each.implementation for each in self._indices} - {case.implementation}:
                names = ", ".join(sorted(rival.name for rival in rivals))
                evidence.append(f"If it passes alone, suspect what shared its process: {names}.")
            counted = ["--metric", INSTRUCTIONS] if self._launch.tool else []
            options = [*counted, "--seed", self._seed, *self._launch.options()]
            doing = "counted" if counted else "timed"
            raise FaultError(
                str(case.implementation),
                f"{case.operation_name} {what} while being {doing} at batch size {case.batch}",
                *evidence,
                repeat=["run", *case.arguments(), *options],
            ) from None

    def _running_case(self) -> Case:
        return list(self._indices)[self._runner.announced_case()]

    def _evidence(self, case: Case, report: Reply) -> list[str]:
        deck, deck_item, item, status = (report.number() for _ in range(4))
        got = Result(status, {made.name: report.raw() for made in case.operation.outputs})
        workload = self._workload_of(case)
        example = workload.decks[deck][deck_item]
        workload.confirm(example, self._launch)
        return [f"item {item}, {found}" for found in difference(got, example.expected)]
