"""The cases of a run, their baselines, and the groups in which they are timed together."""

import hashlib
import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pqbatch.errors import InputError, unknown_name
from pqbatch.measure import tuning_table
from pqbatch.measure.floors import floor_terms
from pqbatch.measure.predictions import prediction_terms
from pqbatch.measure.request import Request, Shard
from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog, peers_hint
from pqbatch.plugins.configurations import configure_all, require_memory

MAX_CASES = 100_000


@dataclass
class Plan:
    # Rivals, by "primitive operation". A case is timed with all that it is compared with, so the
    # cases that floors and predictions are made of may be in several groups.
    groups: dict[str, list[Case]] = field(default_factory=dict)
    # The ways to do one item that a case's batching gain is against: its declared baseline, and
    # then itself. The faster one counts.
    gain_baselines: dict[Case, tuple[Case, ...]] = field(default_factory=dict)
    # Likewise for its speedup.
    speedup_baselines: dict[Case, tuple[Case, ...]] = field(default_factory=dict)
    floors: dict[Case, dict[Case, float]] = field(default_factory=dict)
    predictions: dict[Case, dict[Case, float]] = field(default_factory=dict)
    notes: dict[Case, str] = field(default_factory=dict)
    # The group whose samples give a case its row.
    homes: dict[Case, str] = field(default_factory=dict)
    # Of a shard: a digest of the whole sweep's cases, which the other shards have too.
    sweep: str = ""

    def cases(self) -> list[Case]:
        return list(self.homes)


def make_plan(request: Request, catalog: Catalog) -> Plan:
    plan = Plan()
    asked = list(itertools.islice(_asked_cases(request, catalog), MAX_CASES + 1))
    if len(asked) > MAX_CASES:
        raise InputError(f"that is more than {MAX_CASES} cases; name fewer")
    if not asked:
        raise InputError("there is nothing to run; name a primitive that `list` shows")
    if request.tuned:
        asked = _with_tuned_settings(asked, request, catalog, plan)
    if request.baseline:
        _require_baseline(request.baseline, asked, catalog)

    # A baseline's own baselines are not timed for its sake: it gets the figures that come free.
    needed = (each for case in asked for each in _link_baselines(plan, case, request, catalog))
    cases = dict.fromkeys([*asked, *needed])
    asked_for = set(asked)
    for case in (case for case in cases if case not in asked_for):
        _link_baselines(plan, case, request, catalog)
        for links in (plan.gain_baselines, plan.speedup_baselines):
            if not all(baseline in cases for baseline in links.get(case, ())):
                del links[case]

    rank = {implementation: i for i, implementation in enumerate(catalog.select([]))}
    for case in cases:
        subject = f"{case.implementation.primitive} {case.operation_name}"
        require_memory(case.batch, case.item_bytes, subject)
        plan.groups.setdefault(subject, []).append(case)
        plan.homes[case] = subject
    for subject, group in plan.groups.items():
        group.sort(key=lambda c: (rank[c.implementation], c.name.knobs, c.threads, c.batch))
        guests: dict[Case, float] = {}
        for case in filter(asked_for.__contains__, group):
            plan.floors[case] = floor_terms(case, catalog)
            plan.predictions[case] = prediction_terms(case, catalog)
            guests |= plan.floors[case] | plan.predictions[case]
        for guest in guests:
            group.append(guest)
            plan.homes.setdefault(guest, subject)
    return _shard_of(plan, request.shard) if request.shard else plan


def _shard_of(plan: Plan, shard: Shard) -> Plan:
    """Deal out whole groups, largest first, each to the shard with the fewest cases so far.

    Nothing here depends on the seed or the clock, so every machine deals alike.
    """
    loads = [(0, number) for number in range(1, min(shard.of, len(plan.groups)) + 1)]
    owners = {}
    for name in sorted(plan.groups, key=lambda name: (-len(plan.groups[name]), name)):
        load, owners[name] = loads[0]
        heapq.heapreplace(loads, (load + len(plan.groups[name]), owners[name]))
    groups = {name: cases for name, cases in plan.groups.items() if owners[name] == shard.number}
    # A guest whose home is in another shard is checked and timed here, and has its row there.
    needed = {case for cases in groups.values() for case in cases}
    homes = {case: home for case, home in plan.homes.items() if case in needed}
    sweep = hashlib.sha256("\n".join(sorted(map(str, plan.homes))).encode()).hexdigest()[:16]
    return replace(plan, groups=groups, homes=homes, sweep=sweep)


def _asked_cases(request: Request, catalog: Catalog) -> Iterator[Case]:
    implementations = catalog.select(request.patterns)
    if not request.patterns:
        implementations = [i for i in implementations if catalog.primitive(i.primitive).quick]
        implementations = [i for i in implementations if not i.plugin.unbuilt]
    timed = {name for i in implementations for name, op in i.operations.items() if op.timed}
    for name in set(request.operations) - timed:
        raise unknown_name("operation", name, timed)

    for configuration in configure_all(implementations, request.knobs):
        implementation = configuration.implementation
        primitive = catalog.primitive(implementation.primitive)
        quick = None if request.patterns else primitive.quick
        wanted = request.operations or (quick.operations if quick else ()) or timed
        names = [n for n, op in implementation.operations.items() if n in wanted and op.timed]
        usual = primitive.batches_of.get(implementation.name) or (quick or primitive).batches
        for name in names:
            operation = implementation.operations[name]
            is_plain_loop = operation.is_loop and not (operation.shares_work or request.threads)
            batches = request.batches or ((1,) if is_plain_loop else usual)
            for batch, threads in itertools.product(batches, request.threads or [1]):
                yield Case(configuration, name, batch, threads)


def _with_tuned_settings(
    asked: list[Case], request: Request, catalog: Catalog, plan: Plan
) -> list[Case]:
    """Knobs and threads that the command names stand; the table supplies the rest."""
    device = catalog.machine.device
    table = tuning_table.load()
    cases = []
    for case in asked:
        subject = (device, str(case.implementation), case.operation_name)
        tuned = next((t for t in table if t.subject == subject and t.serves(case.batch)), None)
        if tuned is None:
            plan.notes[case] = "it has no tuned setting for this device"
            cases.append(case)
            continue
        configuration = case.implementation.configure(
            tuned.knobs | dict(case.configuration.settings)
        )
        threads = case.threads if request.threads else min(tuned.threads, case.batch)
        cases.append(replace(case, configuration=configuration, threads=threads))
    if len(plan.notes) == len(asked):
        raise InputError(
            f"{tuning_table.table_path()} has nothing for these cases on {device}; run `tune`"
        )
    return list(dict.fromkeys(cases))


def _require_baseline(name: str, asked: list[Case], catalog: Catalog) -> None:
    if "=" in name:
        knob, _, value = name.partition("=")
        configure_all(list({case.implementation for case in asked}), {knob: [value]})
        return
    primitives = {case.implementation.primitive for case in asked}
    names = {each.name for each in catalog.select([]) if each.primitive in primitives}
    if "/" in name:
        raise InputError(
            f"--baseline takes an implementation alone, as in {name.partition('/')[2]}"
        )
    if name not in names:
        raise unknown_name("baseline implementation", name, names, peers_hint(name, catalog.launch))


def _link_baselines(plan: Plan, case: Case, request: Request, catalog: Catalog) -> list[Case]:
    def rival(name: str, batch: int, threads: int) -> Case | None:
        other = catalog.sibling(case.implementation, name)
        if other is None or case.operation_name not in other.operations:
            absent = f"has no {case.operation_name}" if other else "is not installed"
            plan.notes[case] = f"its baseline {case.implementation.primitive}/{name} {absent}"
            return None
        settings = dict(case.configuration.settings)
        return Case(other.configure(settings), case.operation_name, batch, threads)

    singles: tuple[Case, ...] = ()
    if declared := rival(case.implementation.baseline, 1, 1):
        singles = tuple(dict.fromkeys([declared, replace(case, batch=1, threads=1)]))
        plan.gain_baselines[case] = singles
    against = singles
    knob, is_setting, value = request.baseline.partition("=")
    if is_setting and knob in case.implementation.knobs:
        turned = dict(case.configuration.settings) | {knob: value}
        against = (replace(case, configuration=case.implementation.configure(turned)),)
    elif is_setting:
        against = ()
        plan.notes[case] = f"it has no knob {knob}"
    elif request.baseline:
        named = rival(request.baseline, case.batch, case.threads)
        against = (named,) if named else ()
    if against:
        plan.speedup_baselines[case] = against
    return [*singles, *against]
