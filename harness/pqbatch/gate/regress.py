"""A whole gate: from two names to a verdict on every case."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pqbatch.errors import ExitStatus, InputError, unknown_name
from pqbatch.gate import sequential, trees
from pqbatch.gate.config import FILE_NAME, Config, Waiver, with_threshold
from pqbatch.gate.measuring import MOST_PROCESSES, Measurer
from pqbatch.gate.selectors import Selector
from pqbatch.gate.sequential import GateVerdict
from pqbatch.gate.sides import BASE, HEAD, Origin, Side, find_origin, open_side
from pqbatch.gate.suite import EVERYTHING, BuildPair, choose_pairs, unmatched
from pqbatch.gate.triage import triage
from pqbatch.measure import counting
from pqbatch.plugins.case import Case
from pqbatch.plugins.runner import Launch
from pqbatch.results.columns import INSTRUCTIONS


@dataclass(frozen=True)
class Question:
    base: str
    head: str | None  # None for the working tree
    only: Sequence[Selector]
    threshold: float | None  # None for those of pqbatch.toml
    metric: str
    budget_s: float
    tolerates_inconclusive: bool
    config_file: Path | None
    seed: int
    launch: Launch


@dataclass(frozen=True)
class GateAnswer:
    question: Question
    base: Side
    head: Side
    pairs: list[BuildPair]
    counter: str  # what counted the instructions
    warnings: list[str]
    seconds: float  # after the builds

    def having(self, *outcomes: GateVerdict) -> list[BuildPair]:
        return [pair for pair in self.pairs if pair.outcome in outcomes]

    @property
    def compared_nothing(self) -> bool:
        return len(self.having(GateVerdict.SKIPPED)) == len(self.pairs)

    @property
    def verdict(self) -> ExitStatus:
        if self.head.troubles or self.having(GateVerdict.WRONG, GateVerdict.LOST):
            return ExitStatus.WRONG
        if self.having(GateVerdict.SLOWER):
            return ExitStatus.SLOWER
        if self.having(GateVerdict.INCONCLUSIVE) or self.compared_nothing:
            return ExitStatus.INCONCLUSIVE
        return ExitStatus.FINE

    @property
    def status(self) -> ExitStatus:
        tolerated = self.verdict is ExitStatus.INCONCLUSIVE and self.question.tolerates_inconclusive
        return ExitStatus.FINE if tolerated else self.verdict


def regress(question: Question) -> GateAnswer:
    launch, seed = question.launch, question.seed
    origins = find_origin(BASE, question.base), find_origin(HEAD, question.head)
    warnings: list[str] = []
    config, earlier = _read_configs(question, *origins, warnings)
    # A waiver is for one change. Once BASE has it too, it would excuse the next one.
    spent = [waiver for waiver in config.waivers if earlier and waiver in earlier.waivers]
    config = config.replace(waivers=tuple(w for w in config.waivers if w not in spent))

    _require_built(question.only, origins, config)
    wanted = question.only or config.selectors() or [EVERYTHING]
    if earlier and not question.only:
        wanted = [*wanted, *(earlier.selectors() or [EVERYTHING])]
    head = open_side(origins[1], config.parts, wanted, launch)
    base = open_side(origins[0], (earlier and earlier.parts) or config.parts, wanted, launch)
    # The change that adds the gate may also add what its build needs, such as a target.
    has_file = [isinstance(o.place, trees.Tree) and bool(o.place.read(FILE_NAME)) for o in origins]
    if has_file == [False, True] and isinstance(origins[0].place, trees.Tree) and base.troubles:
        warnings.append(f"BASE has no {FILE_NAME}, so its cases are new: {base.troubles[0]}")
        base.troubles.clear()

    started = time.monotonic()
    counter = counting.find_counter(head.catalog) if question.metric == INSTRUCTIONS else None
    pairs = choose_pairs(base, head, config, earlier, question.only)
    if not pairs and not head.troubles:
        raise InputError(f"neither side has a case for {launch.architecture}")
    missing = [] if question.only or head.troubles else unmatched(config.selectors(), [base, head])
    if missing:
        warnings.append(f"{FILE_NAME} names cases that neither side has: {', '.join(missing)}")
    triage(pairs, base, head, counter.obstacle if counter else Case.obstacle, seed)
    measurer = Measurer(pairs, launch, seed)
    measured = [pair for pair in pairs if pair.outcome is None]
    if counter:
        measurer.count(
            counter,
            lambda p: bool(head.catalog.primitive(p.name.primitive).costly),
            question.budget_s,
        )
    else:
        measurer.time(question.budget_s)
    wrong = {pair.name.owner for pair in measured if pair.outcome is GateVerdict.WRONG}
    for pair in measured:
        if pair.outcome is None and pair.name.owner in wrong:
            pair.ratio = None
            pair.close(GateVerdict.WRONG, "another of its cases is wrong")
        elif pair.outcome is None:
            _conclude(pair, is_counted=counter is not None)
    for pair in pairs:
        if any(
            waiver.case.matches(pair.name) and _is_for(waiver, pair.outcome) for waiver in spent
        ):
            pair.notes.append("its waiver is spent, since BASE has it too; write a new one")
    source = counter.source if counter else ""
    return GateAnswer(question, base, head, pairs, source, warnings, time.monotonic() - started)


def _is_for(waiver: Waiver, outcome: GateVerdict | None) -> bool:
    return (
        (outcome is GateVerdict.SLOWER and waiver.slower > 0)
        or (outcome is GateVerdict.LOST and bool(waiver.removed or waiver.renamed_to))
        or (outcome is GateVerdict.WRONG and waiver.changed_output)
    )


def _read_configs(
    question: Question, base: Origin, head: Origin, warnings: list[str]
) -> tuple[Config, Config | None]:
    """Return the pqbatch.toml that rules, and BASE's own if it has one."""
    root = Path.cwd()
    with suppress(InputError, FileNotFoundError):
        root = trees.repository_root()
    file = question.config_file or root / FILE_NAME
    config = None if question.config_file else head.config(FILE_NAME)
    if config is None:
        config = Config.from_toml(file) if question.config_file or file.exists() else Config()
    if question.threshold is not None:
        config = with_threshold(config, question.threshold)
    for origin in (base, head):
        if isinstance(origin.place, trees.Tree) and not config.parts:
            raise InputError(
                f"nothing says how to build {origin.label}: {file} needs [[wrap]] or [build] (see "
                "docs/gate-ci.md); or name two folders of plug-ins"
            )
    try:
        inside = file.resolve().is_relative_to(root)
        return config, base.config(str(file.resolve().relative_to(root))) if inside else None
    except InputError as error:
        warnings.append(f"{error}; HEAD's stands in for it")
        return config, None


def _require_built(only: Sequence[Selector], origins: Sequence[Origin], config: Config) -> None:
    """Refuse a misspelt primitive before any build."""
    built = [glob for part in config.parts for glob in part.primitives]
    if all(isinstance(origin.place, trees.Tree) for origin in origins):
        for selector in only:
            if not any(map(selector.may_match, built)):
                raise unknown_name("primitive", selector.pattern.partition("/")[0], built)


def _conclude(pair: BuildPair, is_counted: bool) -> None:
    processes = len(pair.observations)
    if pair.ratio is None or math.isinf(pair.ratio.high):
        needed = sequential.fewest_processes(1)
        note = f"the budget ran out after {processes} of the {needed} processes that it needs"
        pair.close(GateVerdict.INCONCLUSIVE, f"{note}; raise --budget")
        return
    outcome = sequential.judge(pair.ratio, pair.threshold)
    if (
        outcome in (GateVerdict.SLOWER, GateVerdict.INCONCLUSIVE)
        and pair.allowance > pair.threshold
    ):
        waiver = max(pair.waivers, key=lambda waiver: waiver.slower)
        outcome = sequential.judge(pair.ratio, pair.allowance)
        outcome = GateVerdict.WAIVED if outcome is GateVerdict.UNCHANGED else outcome
        how = "exceeds its waiver of" if outcome is GateVerdict.SLOWER else "waived up to"
        pair.notes.append(f"{how} {waiver.slower * 100:g}%: {waiver.reason}")
    if outcome is GateVerdict.INCONCLUSIVE and is_counted:
        pair.notes.append("the change differs so much between inputs that its mean is uncertain")
    elif outcome is GateVerdict.INCONCLUSIVE:
        advice = "try" if processes == MOST_PROCESSES else "raise --budget, or try"
        pair.notes.append(f"too noisy, or too near the threshold; {advice} --metric instructions")
    pair.close(outcome)
