"""The cases of a run, their baselines, and the groups in which they are timed together."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from pqbatch.catalog import Catalog, peers_hint
from pqbatch.configurations import configure_all, item_bytes, require_memory
from pqbatch.descriptors import MESSAGE_BYTES, Configuration, Implementation, Operation
from pqbatch.errors import InputError, unknown_name
from pqbatch.machine import usable_cores
from pqbatch.results.columns import case_label
from pqbatch.timing.request import Request

MAX_CASES = 100_000


@dataclass(frozen=True)
class Case:
    configuration: Configuration
    operation_name: str
    batch: int
    threads: int = 1

    def __str__(self) -> str:
        return case_label(*self.key)

    @property
    def key(self) -> tuple[str, str, str, int, int, str]:
        """The values of the columns that name a case."""
        owner, knobs = self.implementation, self.configuration.knob_text
        return owner.primitive, owner.name, self.operation_name, self.batch, self.threads, knobs

    @property
    def implementation(self) -> Implementation:
        return self.configuration.implementation

    @property
    def operation(self) -> Operation:
        return self.implementation.operations[self.operation_name]

    @property
    def message_bytes(self) -> int:
        return self.configuration.value(MESSAGE_BYTES)

    def shares(self) -> list[int]:
        """Split the batch among the threads: in whole groups of lanes, if there are enough."""
        lanes = self.implementation.lanes
        unit = lanes if self.batch > lanes * (self.threads - 1) else 1
        units = -(-self.batch // unit)
        ends = [min(units * t // self.threads * unit, self.batch) for t in range(self.threads + 1)]
        return [end - start for start, end in itertools.pairwise(ends)]

    def obstacle(self) -> str:
        """Say why it cannot be timed on this machine; empty if it can."""
        if self.threads > usable_cores():
            return f"{self.threads} threads need as many CPUs, and there are {usable_cores()}"
        if self.threads > self.batch:
            return f"a batch of {self.batch} cannot be split among {self.threads} threads"
        if 0 < self.operation.max_batch < max(self.shares()):
            return f"it takes batches of at most {self.operation.max_batch}"
        return ""

    def arguments(self) -> list[object]:
        """Return the words of `run` that select it."""
        axes = ["--op", self.operation_name, "--batch", self.batch, "--threads", self.threads]
        return [*self.configuration.arguments(), *axes]


@dataclass
class Plan:
    # Rivals, by "primitive operation". Each case is in one group, with its baselines.
    groups: dict[str, list[Case]] = field(default_factory=dict)
    # The single-item case that a case's batching gain is against.
    gain_baselines: dict[Case, Case] = field(default_factory=dict)
    # The case that its speedup is against.
    speedup_baselines: dict[Case, Case] = field(default_factory=dict)
    notes: dict[Case, str] = field(default_factory=dict)

    def cases(self) -> list[Case]:
        return [case for group in self.groups.values() for case in group]

    def configurations(self) -> list[Configuration]:
        return list(dict.fromkeys(case.configuration for case in self.cases()))


def make_plan(request: Request, catalog: Catalog) -> Plan:
    plan = Plan()
    asked = list(itertools.islice(_asked_cases(request, catalog), MAX_CASES + 1))
    if len(asked) > MAX_CASES:
        raise InputError(f"that is more than {MAX_CASES} cases; name fewer")
    if not asked:
        raise InputError("there is nothing to run; name a primitive that `list` shows")
    if request.baseline:
        _require_baseline(request.baseline, asked, catalog)

    cases = list(asked)
    known = set(cases)
    for case in cases:  # grows, since a baseline has baselines of its own
        for baseline in _link_baselines(plan, case, request.baseline, catalog):
            if baseline not in known:
                known.add(baseline)
                cases.append(baseline)

    rank = {implementation: i for i, implementation in enumerate(catalog.select([]))}
    for case in cases:
        subject = f"{case.implementation.primitive} {case.operation_name}"
        require_memory(case.batch, item_bytes(case.operation, case.message_bytes), subject)
        plan.groups.setdefault(subject, []).append(case)
    for group in plan.groups.values():
        group.sort(key=lambda c: (rank[c.implementation], c.key[-1], c.threads, c.batch))
    return plan


def _asked_cases(request: Request, catalog: Catalog) -> Iterator[Case]:
    implementations = catalog.select(request.patterns)
    if not request.patterns:
        implementations = [i for i in implementations if catalog.primitive(i.primitive).quick]
    timed = {name for i in implementations for name, op in i.operations.items() if op.timed}
    for name in set(request.operations) - timed:
        raise unknown_name("operation", name, timed)

    for configuration in configure_all(implementations, request.knobs):
        implementation = configuration.implementation
        primitive = catalog.primitive(implementation.primitive)
        quick = None if request.patterns else primitive.quick
        wanted = request.operations or (quick.operations if quick else ()) or timed
        names = [n for n, op in implementation.operations.items() if n in wanted and op.timed]
        batches = request.batches or (quick or primitive).batches
        for name, batch, threads in itertools.product(names, batches, request.threads or [1]):
            yield Case(configuration, name, batch, threads)


def _require_baseline(name: str, asked: list[Case], catalog: Catalog) -> None:
    primitives = {case.implementation.primitive for case in asked}
    names = {each.name for each in catalog.select([]) if each.primitive in primitives}
    if name not in names:
        raise unknown_name("baseline implementation", name, names, peers_hint(name))


def _link_baselines(plan: Plan, case: Case, chosen: str, catalog: Catalog) -> list[Case]:
    def rival(name: str, batch: int, threads: int) -> Case | None:
        other = catalog.sibling(case.implementation, name)
        if other is None or case.operation_name not in other.operations:
            absent = f"has no {case.operation_name}" if other else "is not installed"
            plan.notes[case] = f"its baseline {case.implementation.primitive}/{name} {absent}"
            return None
        settings = dict(case.configuration.settings)
        return Case(other.configure(settings), case.operation_name, batch, threads)

    single = rival(case.implementation.baseline, 1, 1)
    against = rival(chosen, case.batch, case.threads) if chosen else single
    if single:
        plan.gain_baselines[case] = single
    if against:
        plan.speedup_baselines[case] = against
    return [baseline for baseline in (single, against) if baseline]
