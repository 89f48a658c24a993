"""What a machine can measure of some papers, and why not the rest."""

import fnmatch
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pqbatch.errors import InputError, UnavailableError, unknown_name
from pqbatch.measure.plan import Plan, make_plan
from pqbatch.measure.request import Request
from pqbatch.papers.paper import OPERATIONS, Claim, ContextCases, Exhibit, Paper
from pqbatch.plugins.case import Case
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog, as_glob, peers_hint
from pqbatch.plugins.configurations import configure_all, require_memory

# Rivals are in memory together, and a long curve of a GPU's batches would not fit.
_MOST_ITEMS_IN_A_GROUP = 1 << 17


class _AbsentError(UnavailableError):
    """No plug-in has that name: a slip of the pen, or code for another machine."""


@dataclass
class Experiments:
    plan: Plan = field(default_factory=Plan)
    # Reasons, by the case of each claim that is not in the plan.
    obstacles: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # cases too slow for --quick


def plan_experiments(papers: Sequence[Paper], catalog: Catalog, quick: bool) -> Experiments:
    """Under an emulator, plan only the claims that are about its architecture."""
    experiments = Experiments()
    architecture, is_emulated = catalog.machine.architecture, bool(catalog.launch.emulator)
    fitting = [architecture] if is_emulated else [architecture, ""]
    if is_emulated:
        papers = [p for p in papers if any(e.architecture == architecture for e in p.exhibits)]
    for sweep in (sweep for paper in papers for sweep in paper.sweeps):
        if sweep.architecture in fitting:
            _add_sweep(experiments.plan, sweep, catalog)
    # The slow go last, where they get all the time that the others have left.
    claims = (each for paper in papers for each in paper.claims())
    for exhibit, claim in sorted(claims, key=lambda each: each[0].is_slow):
        if exhibit.quantity == OPERATIONS or exhibit.architecture not in fitting:
            continue
        name = str(claim.pairs[0].case)
        try:
            rivals = _rivals(exhibit, claim, catalog)
        except UnavailableError as reason:
            experiments.obstacles[name] = str(reason)
            continue
        if quick and exhibit.is_slow:
            experiments.left_out.append(name)
        else:
            _add_rivals(experiments.plan, rivals)
    # The checks of one primitive share its reference's answers if they follow one another.
    homes = experiments.plan.homes.items()
    experiments.plan.homes = dict(sorted(homes, key=lambda home: home[0].implementation.primitive))
    return experiments


def _rivals(exhibit: Exhibit, claim: Claim, catalog: Catalog) -> list[Case]:
    """Return the baseline, the case, and all else that the claim's row shows."""
    try:
        try:
            rivals = _first_usable(claim.pairs, catalog)
        except _AbsentError as error:
            if exhibit.needs:
                raise
            raise InputError(_spelling_advice(claim, catalog, str(error))) from None
        for choices in [claim.authors, claim.part, *([(case,)] for case in claim.best)]:
            try:
                rivals += _first_usable(choices, catalog)
            except UnavailableError:
                continue
    except InputError as error:
        raise InputError(f"{claim.place}: {error}") from None
    return rivals


def _spelling_advice(claim: Claim, catalog: Catalog, reason: str) -> str:
    absent = next(c.owner for c in claim.pairs[0] if c.owner not in catalog.implementations)
    error = unknown_name("implementation", absent, catalog.implementations)
    hint = peers_hint(reason, catalog.launch)
    return f"{error}{hint} If only some machines have it, say which with `needs`."


def _first_usable(choices: Iterable[Sequence[CaseName]], catalog: Catalog) -> list[Case]:
    reasons = []
    for names in choices:
        try:
            return [_resolve(name, catalog) for name in names]
        except UnavailableError as reason:
            reasons.append(reason)
    if reasons:
        raise min(reasons, key=lambda reason: isinstance(reason, _AbsentError))
    return []


def _resolve(name: CaseName, catalog: Catalog) -> Case:
    implementation = catalog.implementations.get(name.owner)
    if implementation is None:
        raise _AbsentError(f"{name.owner} is not installed{peers_hint(name.owner, catalog.launch)}")
    timed = [each.name for each in implementation.operations.values() if each.timed]
    if name.operation not in timed:
        raise unknown_name(f"operation of {name.owner}", name.operation, timed)
    knobs = {knob: [value] for knob, value in name.settings.items()}
    (configuration,) = configure_all([implementation], knobs)
    case = Case(configuration, name.operation, name.batch, name.threads)
    try:
        require_memory(case.batch, case.item_bytes, name.owner)
    except InputError as error:
        raise UnavailableError(str(error)) from None
    if reason := catalog.why_not_runnable(implementation) or case.obstacle():
        raise UnavailableError(f"{name.owner} cannot run: {reason}")
    return case


def _add_rivals(plan: Plan, rivals: list[Case]) -> None:
    baseline, case = rivals[:2]
    subject = group = f"{baseline.implementation.primitive} {baseline.operation_name}"
    for overflow in range(2, len(plan.groups) + 3):
        present = plan.groups.setdefault(group, [])
        added = [each for each in dict.fromkeys(rivals) if each not in present]
        items = sum(each.batch for each in [*present, *added])
        if not present or not added or items <= _MOST_ITEMS_IN_A_GROUP:
            break
        group = f"{subject} {overflow}"
    present += added
    for each in added:
        plan.homes.setdefault(each, group)
    if plan.homes[case] == group:
        plan.speedup_baselines.setdefault(case, (baseline,))


def _add_sweep(plan: Plan, sweep: ContextCases, catalog: Catalog) -> None:
    names = [
        name
        for pattern in sweep.patterns
        for name in fnmatch.filter(catalog.implementations, as_glob(pattern))
        if not catalog.why_not_runnable(catalog.implementations[name])
    ]
    if not names:
        return
    try:
        swept = make_plan(Request(tuple(names), sweep.operations, sweep.batches), catalog)
    except InputError as error:
        raise InputError(f"{sweep.place}: {error}") from None
    for group, cases in swept.groups.items():
        plan.groups[group] = list(dict.fromkeys([*plan.groups.get(group, []), *cases]))
    plan.homes = swept.homes | plan.homes
    plan.gain_baselines |= swept.gain_baselines
    plan.speedup_baselines |= swept.speedup_baselines
    plan.floors |= swept.floors
    plan.predictions |= swept.predictions
    plan.notes |= swept.notes
