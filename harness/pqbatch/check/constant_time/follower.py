"""Calls of a plug-in with its secrets marked, under a tool that follows the marks."""

import tempfile
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pqbatch.base.text import text_of
from pqbatch.check.constant_time.leaks import Leak
from pqbatch.check.constant_time.rebuild import Builder
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration, Field, Implementation, Operation, read_plugin
from pqbatch.plugins.execution import OK, Executor, Result, Values
from pqbatch.plugins.randomness import Generator
from pqbatch.plugins.runner import Draw, Launch, RefusalError, Reply, Runner, RunnerError, Word

_SLOWDOWN = 20  # on top of the usual patience
_MOST_LOG_BYTES = 64 << 20


def is_secret(field: Field, kind: kinds.Kind) -> bool:
    """A kind's secret keys and shared secret are secret even where a plug-in does not say so."""
    by_kind = kind is not kinds.MAP and field.name.partition("_")[0] in ("sk", kind.agreed)
    return field.secret or by_kind


@dataclass(frozen=True)
class ToolLaunch(Launch):
    words: tuple[str, ...] = ()  # the whole command, the runner included
    variables: tuple[tuple[str, str], ...] = ()

    def command(self, tally: int = -1) -> list[str]:
        return list(self.words)

    def environment(self) -> dict[str, str]:
        return super().environment() | dict(self.variables)

    def patience_s(self, expected_s: float) -> float:
        return _SLOWDOWN * super().patience_s(expected_s)


@dataclass(frozen=True)
class Followed:
    results: list[Result]
    leaks: list[Leak]
    lost: str  # the field where marks should have been and were not, if any


class Follower(AbstractContextManager["Follower"]):
    """One tool. Its processes each hold a planted leak, which it must report to be believed."""

    name: str
    planted_function: str
    serves_one_call = False

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._folder = tempfile.TemporaryDirectory(prefix="pqbatch-follow-")
        self._logs = Path(self._folder.name)
        self._executor: _MarkingExecutor | None = None
        self._described: dict[Path, Sequence[Implementation]] = {}

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._folder.cleanup()

    @abstractmethod
    def subject(self, implementation: Implementation) -> tuple[Implementation, Sequence[str]]:
        """Return the build to follow, and what in it the tool cannot follow."""

    @abstractmethod
    def _launch(self, log: Path) -> Launch:
        """Return how to start a runner, with the reports going to a file named like `log`."""

    @abstractmethod
    def _read_leaks(self, log: str, plugin: Path) -> list[Leak]: ...

    def _excuse(self, log: str) -> str:
        """Return why a runner's death was the tool's fault, if it was."""
        return ""

    def _twin(
        self, implementation: Implementation, builder: Builder, launch: Launch
    ) -> tuple[Implementation, Sequence[str]]:
        """Return the same implementation in a new build, and that build's gaps."""
        build = builder.build(implementation.plugin.path)
        if build.path not in self._described:
            try:
                with Runner(launch) as runner:
                    reply = runner.ask(["describe", str(build.path)])
            except RunnerError as error:
                said = error.reply.text() if isinstance(error, RefusalError) else f"it {error}"
                said = said.removeprefix(f"{build.path}: ")
                raise UnavailableError(f"its build for {self.name} does not load: {said}") from None
            finally:
                self._stop()
            self._described[build.path] = read_plugin(build.path, reply)
        for twin in self._described[build.path]:
            if _interface(twin) == _interface(implementation):
                return twin, build.gaps
        raise UnavailableError("its recipe builds something else; build the plug-in again")

    def follow(
        self,
        configuration: Configuration,
        operation: Operation,
        items: Sequence[Values],
        sources: Sequence[Generator | int],
    ) -> Followed:
        implementation = configuration.implementation
        executor = self._executor or _MarkingExecutor(self._launch(self._logs / "log"), self._seed)
        self._executor = executor
        executor.secret_inputs = [is_secret(f, implementation.kind) for f in operation.inputs]
        is_reusable = False
        try:
            try:
                results = executor.run(configuration, operation, items, sources)
            except FaultError as fault:
                self._leaks(implementation, f": {fault.headline}")
                if excuse := self._excuse(self._log()):
                    raise UnavailableError(excuse) from None
                raise
            leaks = self._leaks(implementation, "")
            # A process reports each place once, and the next call may get to the same.
            is_reusable = not (leaks or self.serves_one_call)
        finally:
            if not is_reusable:
                self._stop()
        return Followed(results, leaks, _lost(implementation, operation, results, executor.marked))

    def _leaks(self, implementation: Implementation, circumstance: str) -> list[Leak]:
        found = self._read_leaks(self._log(), implementation.plugin.path)
        real = [e for e in found if not e.owners[0].function.endswith(self.planted_function)]
        if len(real) == len(found):
            raise UnavailableError(f"{self.name} did not report a planted leak{circumstance}")
        return real

    def _log(self) -> str:
        for path in self._logs.iterdir():
            if path.stat().st_size > _MOST_LOG_BYTES:
                raise UnavailableError(f"{self.name} reported over {_MOST_LOG_BYTES >> 20} MB")
            return text_of(path)
        return ""

    def _stop(self) -> None:
        if self._executor:
            self._executor.close()
        self._executor = None
        for path in self._logs.iterdir():
            path.unlink()


def _interface(implementation: Implementation) -> object:
    return str(implementation), implementation.operations, implementation.plugin_knobs


class _MarkingExecutor(Executor):
    """See runner/follow.h."""

    secret_inputs: Sequence[bool]
    marked: list[list[bool]]  # after the last call, by field and item

    def _ask(self, request: Sequence[Word], operation: Operation, count: int, draw: Draw) -> Reply:
        marking: list[Word] = ["follow", bytes(self.secret_inputs), *request[1:]]
        reply = super()._ask(marking, operation, count, draw)
        self.marked = np.frombuffer(reply.raw(), bool).reshape(-1, count).tolist()
        return reply


def _lost(
    implementation: Implementation,
    operation: Operation,
    results: Sequence[Result],
    marked: Sequence[Sequence[bool]],
) -> str:
    """Marks that were dropped or declassified wholesale would let any code pass."""
    kind = implementation.kind
    fields = [*operation.inputs, *operation.outputs]
    secrets = [each for each in fields if is_secret(each, kind)]
    is_given_secrets = any(each in secrets for each in operation.inputs)
    for item, result in enumerate(results):
        if result.status != OK or not (is_given_secrets or result.draws):
            continue
        holders = [field for field, marks in zip(fields, marked, strict=True) if marks[item]]
        for field in secrets:
            if field not in holders:
                return kinds.field_title(field.name)
        if operation.outputs and not any(each in holders for each in operation.outputs):
            return kinds.field_title(operation.outputs[0].name)
    return ""
