"""What a machine can measure of some papers, and why not the rest."""

import fnmatch
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pqbatch.errors import InputError, UnavailableError, command_line, unknown_name
from pqbatch.measure.plan import Plan, make_plan
from pqbatch.measure.request import Request
from pqbatch.papers import gaps
from pqbatch.papers.paper import OPERATIONS, Claim, ContextCases, Exhibit, Paper
from pqbatch.plugins.case import Case
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog, as_glob
from pqbatch.plugins.configurations import configure_all, require_memory
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.execution import Executor
from pqbatch.wrap.peers import Peer, all_peers

# Rivals are in memory together, and a long curve of a GPU's batches would not fit.
_MOST_ITEMS_IN_A_GROUP = 1 << 17


class _AbsentError(UnavailableError):
    """No plug-in has that name: a slip of the pen, or code for another machine."""


class _PeerError(UnavailableError):
    """It is an outside baseline that could be added."""


@dataclass
class Experiments:
    plan: Plan = field(default_factory=Plan)
    # Reasons, by each case that keeps a claim out of the plan.
    obstacles: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # cases too slow for --quick
    peers: dict[str, Peer] = field(default_factory=dict)  # with these, more could be timed


@dataclass
class _Choice:
    """The first usable one of some alternatives, and what stopped those before it."""

    cases: list[Case] = field(default_factory=list)
    obstacles: dict[CaseName, UnavailableError] = field(default_factory=dict)
    peers: list[str] = field(default_factory=list)  # all that an earlier one lacks


def plan_experiments(
    papers: Sequence[Paper],
    catalog: Catalog,
    quick: bool,
    missing_peers: Mapping[str, str] | None = None,
) -> Experiments:
    """`missing_peers` says why each could not be added. Under an emulator, plan only the claims
    that are about its architecture."""
    planner = _Planner(catalog, missing_peers or {})
    experiments = planner.experiments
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
        if exhibit.quantity != OPERATIONS and exhibit.architecture in fitting:
            try:
                planner.add(exhibit, claim, is_left_out=quick and exhibit.is_slow)
            except InputError as error:
                raise InputError(f"{claim.place}: {error}") from None
    # The checks of one primitive share its reference's answers if they follow one another.
    homes = experiments.plan.homes.items()
    experiments.plan.homes = dict(sorted(homes, key=lambda home: home[0].implementation.primitive))
    return experiments


class _Planner:
    def __init__(self, catalog: Catalog, missing_peers: Mapping[str, str]) -> None:
        self.experiments = Experiments()
        self._catalog, self._missing_peers, self._peers = catalog, missing_peers, all_peers()
        self._set_up: dict[str, str] = {}  # by implementation: why it cannot be, if it cannot

    def add(self, exhibit: Exhibit, claim: Claim, is_left_out: bool) -> None:
        experiments = self.experiments
        pair = self._choose(claim.pairs, is_left_out)
        is_possible = bool(pair.cases or pair.peers)
        reasons = pair.obstacles.values()
        if not (is_possible or exhibit.needs) and all(isinstance(r, _AbsentError) for r in reasons):
            known = self._catalog.implementations
            error = unknown_name("implementation", next(iter(pair.obstacles)).owner, known)
            raise InputError(f"{error} If only some machines have it, say which with `needs`.")
        # All else that the claim's row shows.
        others = [claim.authors, claim.part, *([(case,)] for case in claim.best)]
        choices = [pair, *map(self._choose, others)] if is_possible else []
        if is_possible and is_left_out:
            experiments.left_out.append(str(claim.pairs[0].case))
            return
        experiments.peers |= {name: self._peers[name] for each in choices for name in each.peers}
        if pair.cases:
            _add_rivals(experiments.plan, [case for each in choices for case in each.cases])
        else:
            experiments.obstacles |= {str(case): str(why) for case, why in pair.obstacles.items()}

    def _choose(self, alternatives: Iterable[Sequence[CaseName]], sets_up: bool = False) -> _Choice:
        choice = _Choice()
        for names in alternatives:
            cases, stopped = [], {}
            for name in names:
                try:
                    cases.append(self._resolve(name, sets_up))
                except UnavailableError as reason:
                    stopped[name] = reason
            if not stopped:
                choice.cases = cases
                break
            # A peer is not what is lacking if the other side could not run with it either.
            lasting = {n: why for n, why in stopped.items() if not isinstance(why, _PeerError)}
            if not lasting and not choice.peers:
                choice.peers = [name.owner for name in stopped]
            choice.obstacles |= lasting or stopped
        return choice

    def _resolve(self, name: CaseName, sets_up: bool) -> Case:
        """A run finds out whether a device is there. With `sets_up`, that is asked at once."""
        implementation = self._catalog.implementations.get(name.owner)
        if implementation is None:
            raise self._absence(name)
        timed = [each.name for each in implementation.operations.values() if each.timed]
        if name.operation not in timed:
            raise unknown_name(f"operation of {name.owner}", name.operation, timed)
        knobs = {knob: [value] for knob, value in name.settings.items()}
        (configuration,) = configure_all([implementation], knobs)
        case = Case(configuration, name.operation, name.batch, name.threads)
        if unbuilt := implementation.plugin.unbuilt:
            if name.implementation == "cuda" and not self._catalog.machine.describe()["gpu"]:
                # Building it would not help.
                raise UnavailableError(gaps.cannot_run(name, "it has no NVIDIA card"))
            raise UnavailableError(f"the {name.implementation} code was {unbuilt}")
        why = self._catalog.why_not_runnable(implementation)
        if why := why or (self._why_not_set_up(implementation) if sets_up else ""):
            raise UnavailableError(gaps.cannot_run(name, why))
        if why := case.obstacle():
            raise UnavailableError(f"{name.owner} cannot be timed as the paper asks ({why})")
        try:
            require_memory(case.batch, case.item_bytes, name.owner)
        except InputError as error:
            raise UnavailableError(str(error)) from None
        return case

    def _why_not_set_up(self, implementation: Implementation) -> str:
        if (name := str(implementation)) not in self._set_up:
            with Executor(self._catalog.launch) as executor:
                self._set_up[name] = executor.why_not_created(implementation.configure())
        return self._set_up[name]

    def _absence(self, name: CaseName) -> UnavailableError:
        for broken in (each for each in self._catalog.broken if name.owner in each.names):
            return UnavailableError(f"{name.owner} could not be loaded ({broken})")
        if not (peer := self._peers.get(name.owner)):
            return _AbsentError(gaps.not_installed(name))
        if peer.architecture not in ("", self._catalog.machine.architecture):
            return UnavailableError(gaps.cannot_run(name, f"it is for {peer.architecture}"))
        command = command_line(["peers", name.owner])
        if why := self._missing_peers.get(name.owner):
            return UnavailableError(
                f"{name.owner} could not be added ({why}). "
                f"Once that is mended, `{command}` adds it, and so does a new reproduce"
            )
        return _PeerError(f"{gaps.not_installed(name)}. `{command}` adds it")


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
