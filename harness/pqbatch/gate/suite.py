"""Chooses the cases, and finds each in both builds."""

import fnmatch
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pqbatch.check.verdict import Verdict
from pqbatch.errors import InputError, unknown_name
from pqbatch.gate.config import MAX_CASES, Config, Waiver
from pqbatch.gate.selectors import Selector
from pqbatch.gate.sequential import GateVerdict, Observation, Ratio
from pqbatch.gate.sides import Side
from pqbatch.plugins.case import Case
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import natural_key
from pqbatch.plugins.configurations import require_memory
from pqbatch.plugins.descriptors import Configuration, Implementation, Operation

EVERYTHING = Selector.parse("*")
# Where items share work, a batch that shows it.
_SHARING_BATCH = 16

_Names = tuple[str, str, str]  # of a primitive, an implementation and an operation


@dataclass(eq=False)
class BuildPair:
    """One case in both builds, and all that becomes known of it."""

    name: CaseName  # in HEAD
    base: Case | None
    head: Case | None
    threshold: float
    pinned: bool
    waivers: list[Waiver]
    outcome: GateVerdict | None = None  # None while it is to be measured
    notes: list[str] = field(default_factory=list)
    # Whose outputs BASE and HEAD are held to while they are measured.
    references: tuple[Configuration, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    observations: list[Observation] = field(default_factory=list)  # one for each process
    ratio: Ratio | None = None

    @property
    def cases(self) -> tuple[Case, Case]:
        assert self.base and self.head
        return self.base, self.head

    @property
    def allowance(self) -> float:
        return max([self.threshold, *(waiver.slower for waiver in self.waivers)])

    def close(self, outcome: GateVerdict, note: str = "") -> None:
        self.outcome = outcome
        self.notes += [note] * bool(note)

    def lose(self, how: str) -> None:
        if reasons := [waiver.reason for waiver in self.waivers if waiver.removed]:
            self.close(GateVerdict.WAIVED, f"removed: {reasons[-1]}")
        else:
            self.close(GateVerdict.LOST, how)


def choose_pairs(
    base: Side, head: Side, config: Config, earlier: Config | None, only: Sequence[Selector]
) -> list[BuildPair]:
    """`earlier` is BASE's own pqbatch.toml: a case cannot vanish by leaving HEAD's too."""
    listed = [key for selector in config.selectors() for key in _keys(selector, [base, head])]
    for selector in (earlier.selectors() or [EVERYTHING]) if earlier and listed else ():
        listed += [key for key in _keys(selector, [base]) if not head.find(key)]
    keys = _narrowed(only, listed, [base, head])
    if not only:
        left_out = base.not_quick & head.not_quick
        everything = _keys(EVERYTHING, [base, head])
        keys = listed or [key for key in everything if key.primitive not in left_out]
    if len(set(keys)) > MAX_CASES:
        raise InputError(f"that is more than {MAX_CASES} cases; name fewer")

    new_names = _new_names(base, head, config.waivers)
    old_names = {new: old for old, new in new_names.items()}
    renamed = {CaseName(*new_names.get(key[:3], key[:3]), *key[3:]) for key in keys}
    pairs = []
    for key in sorted(renamed, key=lambda key: (natural_key(key.owner), key[2:])):
        old = CaseName(*old_names.get(key[:3], key[:3]), *key[3:])
        waivers = [w for w in config.waivers if w.case.matches(key) or w.case.matches(old)]
        threshold, pinned = config.threshold_of(key), config.pins(key)
        pair = BuildPair(key, base.find(old), head.find(key), threshold, pinned, waivers)
        if old != key:
            reasons = [waiver.reason for waiver in waivers if waiver.renamed_to]
            pair.notes.append(": ".join([f"was {old.owner} {old.operation}", *reasons[-1:]]))
        for case in filter(None, (pair.base, pair.head)):
            require_memory(case.batch, case.item_bytes, key.owner)
        pairs.append(pair)
    return pairs


def _new_names(base: Side, head: Side, waivers: Iterable[Waiver]) -> dict[_Names, _Names]:
    """Follow renames from waiver to waiver, since a distant BASE may be several behind."""
    renames = [(w.case, w.renamed_to) for w in waivers if w.renamed_to]
    found = {}
    for old in _keys(EVERYTHING, [base]):
        new = old
        for selector, new_name in renames:
            if Selector(selector.pattern, selector.operation).matches(new) and not head.find(new):
                new = new_name.rename(new)
        if new != old and head.find(new):
            found[old[:3]] = new[:3]
    return found


def unmatched(selectors: Iterable[Selector], sides: Sequence[Side]) -> list[str]:
    empty = (replace(s, batch=0, threads=0) for s in selectors if not any(_keys(s, sides)))
    return list(dict.fromkeys(map(str, empty)))


def _narrowed(
    only: Sequence[Selector], listed: Sequence[CaseName], sides: Sequence[Side]
) -> list[CaseName]:
    """Return the listed cases that each matches; if there are none, the default ones."""
    found = {s: [key for key in listed if s.matches(key)] or list(_keys(s, sides)) for s in only}
    fruitful = [selector for selector, keys in found.items() if keys]
    for selector in only:
        if not (found[selector] or any(side.troubles for side in sides)):
            _require_another_use(selector, fruitful, sides)
    return [key for keys in found.values() for key in keys]


def _require_another_use(
    selector: Selector, fruitful: Sequence[Selector], sides: Sequence[Side]
) -> None:
    """Refuse one with no case, unless --op has crossed a scheme with another's operation."""
    known = {name: each for side in sides for name, each in side.implementations.items()}
    if matching := fnmatch.filter(known, selector.pattern):
        operations = {name for owner in matching for name in known[owner].operations}
        if fnmatch.filter(operations, selector.operation):
            raise InputError(f"neither side has the case {selector}; `list` shows the knobs")
        has_others = any(each.pattern == selector.pattern for each in fruitful)
        if has_others and any(each.operation == selector.operation for each in fruitful):
            return
        raise unknown_name("operation", selector.operation, operations)
    if selector.pattern.endswith("/*"):
        primitives = (each.primitive for each in known.values())
        raise unknown_name("primitive", selector.pattern.removesuffix("/*"), primitives)
    raise unknown_name("implementation", selector.pattern, known)


def _keys(selector: Selector, sides: Sequence[Side]) -> Iterator[CaseName]:
    knobs = " ".join(map("=".join, selector.knobs))
    for side in sides:
        for name in fnmatch.filter(side.implementations, selector.pattern):
            owner = side.implementations[name]
            for operation in fnmatch.filter(owner.operations, selector.operation):
                usual = _usual_batches(owner, owner.operations[operation])
                threads = selector.threads or 1
                for batch in [selector.batch] if selector.batch else [n * threads for n in usual]:
                    key = CaseName(owner.primitive, owner.name, operation, batch, threads, knobs)
                    if side.find(key):
                        yield key


def _usual_batches(implementation: Implementation, operation: Operation) -> set[int]:
    full = max(implementation.lanes, _SHARING_BATCH * operation.shares_work)
    return {1, min(full, operation.max_batch or full)}
