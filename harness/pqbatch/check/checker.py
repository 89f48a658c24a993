"""Gives each configuration a judge and a verdict."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from pqbatch.check import disputes, references
from pqbatch.check.batches import Batches
from pqbatch.check.examination import Depth, Examination
from pqbatch.check.known_answer import recognise, require_published
from pqbatch.check.oracle import Oracle
from pqbatch.check.spoiler import Spoiler
from pqbatch.check.verdict import Verdict, reference_failed
from pqbatch.errors import FaultError, UnavailableError, unknown_name
from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration, Implementation, Operation
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import Primitive
from pqbatch.plugins.randomness import NistGenerator, ShakeGenerator

# An integer knob with more values than this is checked at its default and where it is set.
_MOST_SWEPT_VALUES = 16
# Where making an item is costly, batches cycle through this many, so neighbours still differ.
_COSTLY_DISTINCT_ITEMS = 3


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


class Checker(AbstractContextManager["Checker"]):
    """Checks configurations, sharing the reference's answers among those of one primitive."""

    def __init__(self, catalog: Catalog, seed: int, depth: Depth | None = None) -> None:
        self._catalog = catalog
        self._seed = seed
        self._depth = depth or Depth()
        self._asked: dict[Configuration, None] = {}
        # Each as it was found. A fault that shows later is in `_faults`.
        self._found: dict[Configuration, Verdict] = {}
        self._vouched: dict[Implementation, Verdict] = {}
        self._faults: dict[str, FaultError] = {}  # by implementation
        self._schemes: dict[Implementation, Primitive] = {}
        self._primitive = ""  # that these two serve
        self._oracles: dict[Configuration, Oracle] = {}
        self._spoilers: dict[tuple[Configuration, str], Spoiler] = {}
        # A device is slow to start, so the settings of one implementation share its process.
        self._on_device: dict[Implementation, Executor] = {}

    def __exit__(self, *_: object) -> None:
        self._turn_to("")

    def check(self, configuration: Configuration, most_rivals: int | None = None) -> Verdict:
        """Where no reference is named, any rival may be the right one, so they are heard too."""
        self._asked[configuration] = None
        verdict = self._find(configuration)
        if verdict.scheme and not verdict.scheme.reference:
            own = configuration.implementation
            rivals = [each for each in references.rivals(own, self._catalog) if each is not own]
            for rival in rivals[:most_rivals]:
                self._find(rival.configure())
        return self._standing(configuration)

    @property
    def verdicts(self) -> dict[Configuration, Verdict]:
        """Those that were asked for, after any judge whose failure stands in their way."""
        asked = {each: self._standing(each) for each in self._asked}
        names = {str(each.implementation) for each, verdict in asked.items() if verdict.fault}
        reasons = {verdict.detail for verdict in asked.values()}
        return {
            self._catalog.implementations[name].configure(): Verdict.failed(fault)
            for name, fault in self._faults.items()
            if name not in names and reference_failed(name) in reasons
        } | asked

    def unproven_oracle(self, configuration: Configuration, operation: Operation) -> Oracle:
        """Return the oracle that `check` would use, taking the reference on trust."""
        self._turn_to(configuration.implementation.primitive)
        self._declared(self._catalog.primitive(configuration.implementation.primitive))
        return self._oracle(
            references.trusted_reference(configuration, self._catalog, operation.name)
        )

    def _standing(self, configuration: Configuration) -> Verdict:
        verdict, name = self._found[configuration], str(configuration.implementation)
        if verdict.status != "ok":
            return verdict
        if name in self._faults:
            return Verdict.failed(self._faults[name])
        for judge in (str(each.implementation) for each in verdict.references.values()):
            if judge in self._faults:
                return Verdict("skipped", reference_failed(judge))
        return verdict

    def _find(self, configuration: Configuration) -> Verdict:
        own = configuration.implementation
        while configuration not in self._found:
            self._turn_to(own.primitive)
            try:
                self._found[configuration] = self._prove(configuration)
            except UnavailableError as reason:
                self._found[configuration] = Verdict("skipped", str(reason))
            except FaultError as fault:
                if fault.culprit == str(own):
                    self._found[configuration] = self._blame(configuration, fault)
                else:  # the judge's, so another takes its place or there is none
                    judge = self._catalog.implementations[fault.culprit]
                    self._faults[fault.culprit] = fault
                    self._found[judge.configure()] = self._vouched[judge] = Verdict.failed(fault)
        return self._found[configuration]

    def _blame(self, configuration: Configuration, fault: FaultError) -> Verdict:
        if disputes.is_dispute(fault, self._catalog):
            try:
                self._prove(configuration, is_own_judge=True)
            except FaultError as own_fault:
                fault = own_fault
            else:
                fault, judges = disputes.both_faults(fault, self._catalog)
                self._faults.setdefault(judges.culprit, judges)
        if not configuration.settings:
            self._faults.setdefault(fault.culprit, fault)
        return Verdict.failed(fault)

    def _prove(
        self, configuration: Configuration, is_own_judge: bool = False, is_only_judge: bool = False
    ) -> Verdict:
        own = configuration.implementation
        if reason := self._catalog.why_not_runnable(own):
            raise UnavailableError(reason)
        examination = None
        try:
            scheme = self._scheme(own)
            reference = own if is_own_judge else self._reference(configuration, scheme)
            is_further_setting = own in self._on_device
            with self._executor(own) as executor:
                anchor = require_published(executor, configuration, reference, scheme)
                by_operation = dict(self._batches(executor, configuration, reference, scheme))
                examination = Examination(
                    by_operation, scheme, self._seed, self._depth, is_further_setting
                )
                examination.check_lanes()
                if not is_only_judge:
                    examination.check_in_depth()
        except FaultError as fault:
            options = [*(examination.options if examination else ()), "--seed", self._seed]
            fault.repeat = (
                "check",
                *configuration.arguments(),
                *options,
                *self._catalog.launch.options(),
            )
            raise
        return Verdict(
            "ok",
            anchor=anchor,
            references={each.operation.name: each.oracle.reference for each in examination.tested},
            scheme=scheme,
            spoiled=examination.spoiled,
            input_checks=examination.input_checks,
        )

    @contextmanager
    def _executor(self, implementation: Implementation) -> Iterator[Executor]:
        earlier = self._on_device.pop(implementation, None)
        self._release_device()
        executor = earlier.successor() if earlier else Executor(self._catalog.launch, self._seed)
        with executor:
            yield executor
            if executor.is_on_device:
                self._on_device[implementation] = executor.successor()

    def _release_device(self) -> None:
        while self._on_device:
            self._on_device.popitem()[1].close()

    def _batches(
        self,
        executor: Executor,
        configuration: Configuration,
        reference: Implementation,
        scheme: Primitive,
    ) -> Iterator[tuple[str, Batches]]:
        own = configuration.implementation
        for name, operation in own.operations.items():
            if operation.timed or not self._depth.timed_only:
                judge = self._judge(configuration, reference, name)
                oracle = self._oracle(configuration.judged_by(judge))
                spoiler = self._spoiler(oracle, operation, scheme)
                most = _COSTLY_DISTINCT_ITEMS if scheme.costly else None
                yield name, Batches(executor, configuration, operation, oracle, spoiler, most)

    def _scheme(self, implementation: Implementation) -> Primitive:
        """Return its primitive's data; or, if that names no reference, a known scheme's."""
        if implementation not in self._schemes:
            own = self._catalog.primitive(implementation.primitive)
            known = None if own.reference else recognise(implementation, self._catalog)
            self._schemes[implementation] = known or own
        return self._schemes[implementation]

    def _declared(self, scheme: Primitive) -> Implementation | None:
        declared = self._catalog.reference_of(scheme)
        if scheme.reference and declared is None:
            names = (each.name for each in self._catalog.of_primitive(scheme.name))
            raise UnavailableError(
                f"its data names an {unknown_name('reference', scheme.reference, names)}"
            )
        return declared

    def _reference(self, configuration: Configuration, scheme: Primitive) -> Implementation:
        """Return the scheme's reference; without one, the plainest implementation that passes."""
        implementation, declared = configuration.implementation, self._declared(scheme)
        if declared is None:
            return self._judge(implementation.configure())
        if declared is not implementation:
            verdict = self._vouch(declared)
            if verdict.fault:
                raise UnavailableError(reference_failed(str(declared)))
            if verdict.status != "ok":
                raise UnavailableError(f"its reference {declared} is skipped: {verdict.detail}")
        return declared

    def _vouch(self, reference: Implementation) -> Verdict:
        if reference not in self._vouched:
            configuration = reference.configure()
            try:
                verdict = self._found.get(configuration) or self._prove(
                    configuration, is_only_judge=True
                )
            except UnavailableError as reason:
                verdict = Verdict("skipped", str(reason))
            except FaultError as fault:
                verdict = self._blame(configuration, fault)
            self._vouched[reference] = verdict
        return self._vouched[reference]

    def _judge(
        self,
        configuration: Configuration,
        proven: Implementation | None = None,
        operation: str = "",
    ) -> Implementation:
        """Return the first judge that passes the check, which `proven` has passed already."""
        return next(
            judge
            for judge in references.judges(configuration, self._catalog, proven, operation)
            if judge is proven
            or judge is configuration.implementation
            or self._find(judge.configure()).status == "ok"
        )

    def _oracle(self, reference: Configuration) -> Oracle:
        if reference not in self._oracles:
            executor = Executor(self._catalog.launch, self._seed + 1)
            # NIST's generator tells requests apart, and only known answers say how to make them.
            is_known = self._catalog.kat_sha256(reference.implementation)
            generator = NistGenerator if is_known else ShakeGenerator
            self._oracles[reference] = Oracle(executor, reference, self._seed, generator=generator)
        return self._oracles[reference]

    def _spoiler(self, oracle: Oracle, operation: Operation, scheme: Primitive) -> Spoiler:
        key = oracle.reference, kinds.plain_name(operation.name)
        return self._spoilers.setdefault(key, Spoiler(oracle, operation, scheme, self._seed))

    def _turn_to(self, primitive: str) -> None:
        if primitive != self._primitive:
            for oracle in self._oracles.values():
                oracle.rest()
            self._release_device()
            self._primitive, self._oracles, self._spoilers = primitive, {}, {}
