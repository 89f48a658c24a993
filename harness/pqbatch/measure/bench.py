"""One runner process, with rival cases loaded side by side."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pqbatch.check.differences import difference
from pqbatch.errors import DisagreementError, FaultError, InputError, UnavailableError
from pqbatch.measure.workload import Workload
from pqbatch.plugins.case import Case
from pqbatch.plugins.execution import Result
from pqbatch.plugins.runner import Launch, RefusalError, Reply, Runner, RunnerError, Word
from pqbatch.results.columns import INSTRUCTIONS, MEASURES


class Calls(NamedTuple):
    position: int  # in the workload, of the first
    number: int


@dataclass(frozen=True)
class Slice:
    case: Case
    timed: Calls
    warm_up: Calls = Calls(0, 0)  # noqa: RUF009 - immutable


@dataclass(frozen=True)
class Sample:
    totals: dict[str, int | None]  # by measure; None where it could not be measured
    lost_ns: int  # in which the code was kept off its CPU; the totals are without it
    is_spoiled: bool  # it was interrupted, for a time that could not be taken out


class Loading(NamedTuple):
    """What it took to load some cases."""

    inputs_s: float
    create_s: float


class CaseUnavailableError(UnavailableError):
    def __init__(self, case: Case, reason: str) -> None:
        super().__init__(reason)
        self.case = case


class Bench(AbstractContextManager["Bench"]):
    def __init__(self, launch: Launch, seed: int, cpus: Sequence[int] = ()) -> None:
        """Plug-ins may use `cpus` besides those that the runner inherits, and waits on."""
        self._runner = Runner(launch)
        self._launch = launch
        self._seed = seed
        self.setups: dict[Case, str] = {}  # what the plug-in chose for each loaded case
        self._loaded: list[tuple[Case, Workload]] = []
        self._indices: dict[Case, int] = {}  # of the latest loading
        self._batch_bytes = 0
        self._uploads: list[tuple[Workload, int]] = []  # each with the largest batch that it fits
        if cpus:
            self._ask_of_itself(["cpus", np.array(cpus, np.uint64).tobytes()])

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def clock_step_ns(self) -> int:
        """Return the step of a clock that two readings can find unmoved, and else 0."""
        return self._ask_of_itself(["clock-step"]).number()

    def load(self, workloads: Mapping[Case, Workload]) -> Loading:
        """From now on, each of these cases takes its inputs from its workload."""
        started, create_s = time.monotonic(), 0.0
        # Largest first, so that one upload serves them all.
        for case in sorted(workloads, key=lambda case: -case.batch):
            if case in self._indices and self._loaded[self._indices[case]][1] is workloads[case]:
                continue
            self._make_room(case.batch * case.item_bytes)
            upload = self._upload(workloads[case], case.batch)
            selection = case.configuration.selection(case.operation)
            shares = np.array(case.shares(), np.uint64).tobytes()
            self._indices[case] = len(self._loaded)
            self._loaded.append((case, workloads[case]))
            asked = time.monotonic()
            with self._blaming():
                reply = self._runner.ask(["case", upload, *selection, case.batch, shares])
            create_s += time.monotonic() - asked
            self.setups[case] = reply.text()
        return Loading(time.monotonic() - started - create_s, create_s)

    def unload(self) -> None:
        """Drop every case and its inputs. Each deck takes some of a process's few memory maps."""
        if self._loaded:
            with self._blaming():
                self._runner.ask(["unload"])
        self._loaded, self._indices, self._uploads = [], {}, []

    def round(self, slices: Sequence[Slice], expected_s: float) -> list[Sample]:
        """Time the slices in order."""
        request: list[Word] = ["round"]
        for each in slices:
            request += [self._indices[each.case], *each.warm_up, *each.timed]
        with self._blaming():
            reply = self._runner.ask(request, expected_s)
        samples = []
        for _ in slices:
            totals = {name: int(reply.raw() or 0) or None for name in MEASURES}
            samples.append(Sample(totals, int(reply.raw() or 0), bool(reply.raw())))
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
            reply = self._runner.ask(request, call_s * len(positions))
        return [reply.number() for _ in positions]

    def probe(self, kind: str, case: Case, words: Sequence[Word], expected_s: float) -> Reply:
        """Watch single calls of a case: their stack, their functions or where their time goes."""
        with self._blaming():
            return self._runner.ask([f"probe-{kind}", self._indices[case], *words], expected_s)

    def _ask_of_itself(self, request: Sequence[Word]) -> Reply:
        try:
            return self._runner.ask(request)
        except RunnerError as error:
            raise InputError(f"the runner {error}") from None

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
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except UnavailableError as reason:
            raise CaseUnavailableError(self._running()[0], str(reason)) from None
        except RunnerError as error:
            case, workload = self._running()
            what, evidence, is_steady = str(error), list[str](), False
            if isinstance(error, RefusalError) and error.kind == "wrong":
                what = "disagrees with the reference"
                evidence, is_steady = self._evidence(case, workload, error.reply)
            if rivals := {each.implementation for each in self._indices} - {case.implementation}:
                names = ", ".join(sorted(rival.name for rival in rivals))
                evidence.append(f"If it passes alone, suspect what shared its process: {names}.")
            counted = ["--metric", INSTRUCTIONS] if self._launch.tool else []
            options = [*counted, "--seed", self._seed, *self._launch.options()]
            doing = f"while being {'counted' if counted else 'timed'}"
            if any(example.oddity for example in workload.decks[0]):
                doing = "among spoiled items"
            threads = f" on {case.threads} threads" * (case.threads > 1)
            fault = (
                str(case.implementation),
                f"{case.operation_name} {what} {doing} at batch size {case.batch}{threads}",
                *evidence,
            )
            repeat = ["run", *case.arguments(), *options]
            if is_steady:
                judge = str(workload.reference.implementation)
                raise DisagreementError(*fault, judge=judge, repeat=repeat) from None
            raise FaultError(*fault, repeat=repeat) from None

    def _running(self) -> tuple[Case, Workload]:
        return self._loaded[self._runner.announced_case()]

    def _evidence(self, case: Case, workload: Workload, report: Reply) -> tuple[list[str], bool]:
        """Return what is wrong, and whether the code gives that same result for the item alone."""
        deck, deck_item, item, status = (report.number() for _ in range(4))
        got = Result(status, {made.name: report.raw() for made in case.operation.outputs})
        example = workload.decks[deck][deck_item]
        workload.confirm(example, self._launch)
        evidence = [f"item {item}, {found}" for found in difference(got, example.expected)]
        evidence += [f"That item had {example.oddity}."] * bool(example.oddity)
        return evidence, workload.gives_alone(case, example, got, self._launch)
