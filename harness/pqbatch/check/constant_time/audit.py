"""Judges one configuration: picks the tool, follows each operation, and weighs what is found."""

import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from pqbatch.check.checker import Checker
from pqbatch.check.constant_time.batches import SecretBatches, default_sizes
from pqbatch.check.constant_time.divisions import Division, DivisionWatcher
from pqbatch.check.constant_time.excuses import excusing_globs
from pqbatch.check.constant_time.follower import Follower, is_secret
from pqbatch.check.constant_time.leaks import Allowances, Leak
from pqbatch.check.constant_time.msan import MemorySanitizer
from pqbatch.check.constant_time.msan_build import SanitizingBuilder
from pqbatch.check.constant_time.rebuild import Builder
from pqbatch.check.constant_time.valgrind import Valgrind, features_beyond_valgrind
from pqbatch.check.differences import difference
from pqbatch.check.oracle import Example
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration, Implementation, Operation
from pqbatch.plugins.execution import Result

VALGRIND, MSAN = TOOLS = ("valgrind", "msan")
_VARIABLE_TIME_CHOICE = "-vartime"
_SubjectChoice = Callable[[Implementation], tuple[Implementation, Sequence[str]]]


@dataclass(frozen=True)
class Scope:
    """What the user asked for; each empty member leaves it to us."""

    seed: int
    sizes: Sequence[int] = ()
    operations: Sequence[str] = ()
    tool: str = ""
    allowances: Allowances = field(default_factory=dict)

    def tool_for(self, implementation: Implementation) -> str:
        return self.tool or (MSAN if features_beyond_valgrind(implementation) else VALGRIND)

    def options(self) -> list[str]:
        words = [w for glob, why in self.allowances.items() for w in ("--allow", f"{glob}={why}")]
        words += ["--batch", ",".join(map(str, self.sizes))] * bool(self.sizes)
        words += ["--op", ",".join(self.operations)] * bool(self.operations)
        return [*words, *["--follow-with", self.tool] * bool(self.tool), "--seed", str(self.seed)]


@dataclass(frozen=True)
class Builders:
    plain: Builder = field(default_factory=Builder)
    sanitizing: SanitizingBuilder = field(default_factory=SanitizingBuilder)

    def needed_by(self, implementation: Implementation, tool: str) -> Builder | None:
        if tool == MSAN:
            return self.sanitizing
        return self.plain if implementation.declassifies else None


@dataclass
class AuditFinding:
    configuration: Configuration
    repeat: tuple[str, ...]  # the arguments that find it again
    tool: str = ""
    operations: list[str] = field(default_factory=list)  # in which secrets were followed
    leaks: dict[Leak, str] = field(default_factory=dict)  # with the first operation of each
    allowed: dict[str, str] = field(default_factory=dict)  # the allowances that were needed
    divisions: set[Division] = field(default_factory=set)  # that ran
    doubt: str = ""  # why finding no leak shows nothing
    fault: FaultError | None = None  # a wrong result or a crash

    @property
    def status(self) -> str:
        if self.fault:
            return "failed"
        if self.leaks:
            return "failed" if claims_constant_time(self.configuration) else "vartime"
        return "skipped" if self.doubt else "ok"


def claims_constant_time(configuration: Configuration) -> bool:
    implementation = configuration.implementation
    chosen = (knob.spell(configuration.value(knob)) for knob in implementation.plugin_knobs)
    withdraws = any(choice.endswith(_VARIABLE_TIME_CHOICE) for choice in chosen)
    return implementation.constant_time and not withdraws


def why_not_followable(implementation: Implementation, catalog: Catalog) -> str:
    if platform.machine() != "x86_64":
        return "secrets are followed on x86-64 only"
    if implementation.emulated:
        return "it imitates other hardware, whose timing this says nothing of"
    if implementation.has_own_runtime:
        return "secrets cannot be followed through its language's runtime"
    return catalog.why_not_runnable(implementation)


class Auditor(ExitStack):
    """Shares the tools' processes and the reference's answers among configurations."""

    def __init__(self, catalog: Catalog, scope: Scope, builders: Builders) -> None:
        super().__init__()
        self._catalog, self._scope = catalog, scope
        launch, seed = catalog.launch, scope.seed
        self._checker = self.enter_context(Checker(catalog, seed))
        self._valgrind = Valgrind(launch, seed, builders.plain)
        msan = MemorySanitizer(launch, seed, builders.sanitizing, bool(scope.allowances))
        self._followers = {
            VALGRIND: self.enter_context(self._valgrind),
            MSAN: self.enter_context(msan),
        }
        self._watcher = DivisionWatcher(launch, seed)
        self.callback(self._watcher.close)

    def audit(self, configuration: Configuration) -> AuditFinding:
        implementation = configuration.implementation
        tool = self._scope.tool_for(implementation)
        finding = self._find(configuration, self._followers[tool].subject)
        followed_as_timed = tool == VALGRIND and not implementation.declassifies
        if finding.leaks and self._scope.allowances and followed_as_timed:
            # An allowed function that was inlined has a name only with debugging information.
            again = self._find(configuration, self._valgrind.rebuilt)
            if again.allowed and not (again.doubt or again.fault):
                return again
        return finding

    def _find(self, configuration: Configuration, choose_subject: _SubjectChoice) -> AuditFinding:
        options = [*self._scope.options(), *self._catalog.launch.options()]
        repeat = ("check", "--constant-time", *configuration.arguments(), *options)
        finding = AuditFinding(configuration, repeat)
        try:
            self._audit(finding, choose_subject)
        except UnavailableError as reason:
            finding.doubt = str(reason)
        except FaultError as fault:
            fault.repeat = repeat
            finding.fault = fault
        return finding

    def _audit(self, finding: AuditFinding, choose_subject: _SubjectChoice) -> None:
        configuration = finding.configuration
        implementation = configuration.implementation
        if reason := why_not_followable(implementation, self._catalog):
            raise UnavailableError(reason)
        follower = self._followers[self._scope.tool_for(implementation)]
        subject, gaps = choose_subject(implementation)
        finding.tool = follower.name
        finding.doubt = f"{follower.name} cannot follow {gaps[0]}" if gaps else ""
        allowances = self._scope.allowances
        for operation in implementation.operations.values():
            for leak in self._leaks(finding, follower, subject, operation):
                if globs := excusing_globs(leak, allowances):
                    finding.allowed |= {glob: allowances[glob] for glob in sorted(globs)}
                else:
                    finding.leaks.setdefault(leak, operation.name)
        if not finding.operations:
            raise UnavailableError(
                "no operation that was run has a secret input or randomness; a plug-in marks a "
                "secret with PQBATCH_FIELD_SECRET"
            )

    def _leaks(
        self,
        finding: AuditFinding,
        follower: Follower,
        subject: Implementation,
        operation: Operation,
    ) -> Iterator[Leak]:
        configuration, scope = finding.configuration, self._scope
        is_given_secrets = any(is_secret(each, subject.kind) for each in operation.inputs)
        is_asked = not scope.operations or operation.name in scope.operations
        if not is_asked or not (is_given_secrets or operation.outputs):
            return
        oracle = self._checker.unproven_oracle(configuration, operation)
        batches = SecretBatches(configuration, operation, oracle, scope.seed)
        primitive = self._catalog.primitive(subject.primitive)
        sizes = scope.sizes or default_sizes(configuration, operation, primitive)
        twin = replace(configuration, implementation=subject)
        for batch in batches.of_sizes(sizes):
            followed = follower.follow(twin, operation, *batches.call(batch))
            yield from followed.leaks
            _require_right(batches, batch, followed.results, follower.name)
            if not (is_given_secrets or any(result.draws for result in followed.results)):
                continue
            if operation.name not in finding.operations:
                finding.operations.append(operation.name)
            if followed.lost:
                finding.doubt = (
                    f"after {operation.name} its {followed.lost} is not marked: {follower.name} "
                    "lost the secrets, or too much is declassified"
                )
            calls = batches.with_other_secrets(batch)
            ran, leaks = self._watcher.watch(configuration, operation, calls)
            finding.divisions |= ran
            yield from leaks


def _require_right(
    batches: SecretBatches, batch: Sequence[Example], results: Sequence[Result], tool: str
) -> None:
    expected = [example.expected for example in batch]
    for item, (got, wanted) in enumerate(zip(results, expected, strict=True)):
        if found := difference(got, wanted, expected):
            raise FaultError(
                str(batches.configuration.implementation),
                f"{batches.operation.name} under {tool} disagrees with "
                f"{batches.oracle.reference.implementation} at batch size {len(batch)}",
                f"item {item}, {found[0]}",
                *found[1:],
            )
