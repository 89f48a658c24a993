"""Proves implementations correct: known answers first, then batches against a reference."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from pqbatch import kinds
from pqbatch.batch_check import BatchCheck, edge_sizes
from pqbatch.catalog import Catalog
from pqbatch.checksum import PublishedChecksum
from pqbatch.comparison import compare_draws
from pqbatch.descriptors import Configuration, Implementation, Operation
from pqbatch.errors import FaultError, UnavailableError, unknown_name
from pqbatch.execution import Executor
from pqbatch.kat.records import Record, official_requests, record_difference, respond
from pqbatch.oracle import Oracle

# An integer knob with more values than this is checked at its default and where it is set.
_MOST_SWEPT_VALUES = 16
# Where making an item is costly, batches cycle through this many, so neighbours still differ.
_COSTLY_DISTINCT_ITEMS = 3


@dataclass(frozen=True)
class Verdict:
    status: str  # ok, skipped or failed
    detail: str = ""
    fault: FaultError | None = None
    has_known_answer: bool = False
    # For each operation, what its results were compared with.
    references: dict[str, Configuration] = field(default_factory=dict)
    has_checksum: bool = False

    def proof(self, implementation: Implementation, operation: str) -> str:
        reference = self.references[operation].implementation
        parts = ["kat"] * self.has_known_answer + ["checksum"] * self.has_checksum
        parts += ["roundtrip"] * (implementation.kind is not kinds.MAP)
        parts += ["self" if reference is implementation else f"reference:{reference.name}"]
        return "+".join(parts)


def reference_failed(reference: str) -> str:
    """Return why those are skipped that it would have judged."""
    return f"its reference {reference} failed"


def knob_sweep(implementation: Implementation) -> list[Configuration]:
    """Return the default configuration, and those with one knob turned."""
    turned = [
        {knob.name: knob.spell(value)}
        for knob in implementation.plugin_knobs
        if knob.choices or knob.maximum - knob.minimum < _MOST_SWEPT_VALUES
        for value in range(knob.minimum, knob.maximum + 1)
        if value != knob.default
    ]
    return [implementation.configure(settings) for settings in [{}, *turned]]


class Checker(ExitStack):
    """Checks configurations, sharing the reference's answers among those of one primitive."""

    def __init__(
        self, catalog: Catalog, seed: int, sizes: Sequence[int] = (), timed_only: bool = False
    ) -> None:
        super().__init__()
        self._catalog = catalog
        self._seed = seed
        self._sizes = sizes
        self._timed_only = timed_only
        self.verdicts: dict[Configuration, Verdict] = {}  # references that it needed too
        self._oracles: dict[Configuration, Oracle] = {}
        self._first_records: dict[Implementation, Record] = {}

    def check(self, configuration: Configuration) -> Verdict:
        if configuration not in self.verdicts:
            try:
                verdict = self._prove(configuration)
            except UnavailableError as reason:
                verdict = Verdict("skipped", str(reason))
            except FaultError as fault:
                verdict = self._blame(configuration, fault)
            self.verdicts[configuration] = verdict
        return self.verdicts[configuration]

    def unproven_oracle(self, configuration: Configuration, operation: Operation) -> Oracle:
        """Return the oracle that `check` would use, taking a scheme's reference on trust."""
        implementation = configuration.implementation
        reference = self._declared_reference(implementation)
        if reference is None or self._catalog.why_not_runnable(reference):
            reference = self._plainest(implementation, lambda _: True)
        return self._oracle(configuration, reference, operation)

    def _blame(self, configuration: Configuration, fault: FaultError) -> Verdict:
        failed = Verdict("failed", str(fault), fault)
        if fault.culprit == str(configuration.implementation):
            return failed
        self.verdicts[self._catalog.implementations[fault.culprit].configure()] = failed
        return Verdict("skipped", reference_failed(fault.culprit))

    def _prove(self, configuration: Configuration) -> Verdict:
        implementation = configuration.implementation
        if reason := self._catalog.why_not_runnable(implementation):
            raise UnavailableError(reason)
        if any(
            known.implementation.primitive != implementation.primitive for known in self._oracles
        ):
            self.close()
            self._oracles.clear()
        reference = self._reference(implementation)
        with Executor(self._catalog.launch, self._seed) as executor:
            with self._repeatable(configuration):
                has_known_answer = self._check_known_answer(executor, configuration, reference)
                checksum = None if has_known_answer else PublishedChecksum.of(implementation.plugin)
                if checksum:
                    checksum.require(executor, configuration)
            references = {}
            costly = self._catalog.primitive(implementation.primitive).costly
            most = _COSTLY_DISTINCT_ITEMS if costly else None
            for operation in implementation.operations.values():
                if operation.timed or not self._timed_only:
                    oracle = self._oracle(configuration, reference, operation)
                    references[operation.name] = oracle.reference
                    self._check_batches(
                        BatchCheck(executor, configuration, operation, oracle, self._seed, most)
                    )
        return Verdict("ok", "", None, has_known_answer, references, has_checksum=bool(checksum))

    def _reference(self, implementation: Implementation) -> Implementation:
        """Return the scheme's reference; without one, the plainest implementation that passes."""
        declared = self._declared_reference(implementation)
        if declared is None:
            return self._plainest(implementation, lambda _: True)
        if declared is not implementation:
            verdict = self.check(declared.configure())
            if verdict.fault:
                raise UnavailableError(reference_failed(str(declared)))
            if verdict.status != "ok":
                raise UnavailableError(f"its reference {declared} is skipped: {verdict.detail}")
        return declared

    def _declared_reference(self, implementation: Implementation) -> Implementation | None:
        name = self._catalog.primitive(implementation.primitive).reference
        declared = self._catalog.sibling(implementation, name)
        if name and declared is None:
            names = (each.name for each in self._catalog.of_primitive(implementation.primitive))
            raise UnavailableError(f"its data names an {unknown_name('reference', name, names)}")
        return declared

    def _plainest(
        self, implementation: Implementation, is_able: Callable[[Implementation], bool]
    ) -> Implementation:
        """Return the first rival that is able and passes, looking no further than itself."""
        rivals = self._catalog.of_primitive(implementation.primitive)
        return next(
            rival
            for rival in sorted(rivals, key=lambda each: each.lanes > 1)
            if rival is implementation
            or (is_able(rival) and self.check(rival.configure()).status == "ok")
        )

    def _oracle(
        self, configuration: Configuration, reference: Implementation, operation: Operation
    ) -> Oracle:
        """Return the reference's oracle, or a stand-in's if that lacks the operation or a knob."""
        settings = configuration.output_settings()

        def is_able(judge: Implementation) -> bool:
            has_operation = kinds.plain_name(operation.name) in judge.operations
            return has_operation and settings.keys() <= judge.knobs.keys()

        if not is_able(reference):
            reference = self._plainest(configuration.implementation, is_able)
        judge = reference.configure(settings)
        if judge not in self._oracles:
            executor = self.enter_context(Executor(self._catalog.launch, self._seed + 1))
            self._oracles[judge] = Oracle(executor, judge, self._seed)
        return self._oracles[judge]

    def _check_known_answer(
        self, executor: Executor, configuration: Configuration, reference: Implementation
    ) -> bool:
        implementation = configuration.implementation
        digest = self._catalog.kat_sha256(implementation)
        if not digest:
            return False
        changing = configuration.output_settings()
        standard = {name: text for name, text in configuration.settings if name not in changing}
        requests = official_requests(implementation, 1)
        record = next(respond(executor, implementation.configure(standard), requests))
        if record.sha256() == digest:
            self._first_records[implementation] = record
            return not changing

        evidence = [f"SHA-256 of record 0: got {record.sha256()}, expected {digest}"]
        right = self._first_records.get(reference)
        if right and (found := record_difference(record, right)):
            name, how = found
            evidence = [f"item 0, {how}"]
            if (ours := record.draws.get(name, ())) != (theirs := right.draws.get(name, ())):
                evidence.append(compare_draws(ours, theirs))
        raise FaultError(str(implementation), "disagrees with the known answer", *evidence)

    def _check_batches(self, check: BatchCheck) -> None:
        implementation, operation = check.configuration.implementation, check.operation
        lanes = implementation.lanes
        # Further interfaces and knobs that change the output run the same lanes on other bytes.
        secondary = not operation.timed or bool(check.configuration.output_settings())
        costly = self._catalog.primitive(implementation.primitive).is_costly(operation.name)
        if self._sizes:
            sizes = self._sizes
        elif costly:
            sizes = [1 if secondary else 2]
        else:
            sizes = [lanes + 1] if secondary else edge_sizes(lanes)
        sizes = sorted({min(size, operation.max_batch or size) for size in sizes})
        # A lone item, a partial group, and a full group with a tail: each may have its own code.
        thorough = sizes if self._sizes else [1, lanes - 1, min(lanes + 1, sizes[-1])]
        for size in sizes:
            with self._repeatable(check.configuration, "--batch", size):
                if costly and size > 1 and not self._sizes:
                    check.run_with_few_honest_items(size)
                else:
                    check.run(size, spoil_each_lane=size in thorough)

    @contextmanager
    def _repeatable(self, configuration: Configuration, *options: object) -> Iterator[None]:
        try:
            yield
        except FaultError as fault:
            launch = self._catalog.launch.options()
            fault.repeat = ("check", *configuration.arguments(), *options, "--seed", self._seed)
            fault.repeat += tuple(launch)
            raise
