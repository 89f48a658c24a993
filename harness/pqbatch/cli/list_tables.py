"""What `list` prints: a line for each family, or a row for each implementation."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pqbatch.base import paths
from pqbatch.base.text import one_line
from pqbatch.errors import command_line
from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation, Knob
from pqbatch.plugins.families import Family, families_of
from pqbatch.plugins.primitives import spell_warnings
from pqbatch.report.table import TERMINAL_WIDTH, Table, terminal_lines

Obstacles = Mapping[Implementation, str]  # why each cannot run here; empty if it can

_GAP = 2  # before each column of a table
_NOT_HERE_WIDTH = 16


def family_lines(obstacles: Obstacles, catalog: Catalog) -> Iterator[str]:
    families = _by_family(obstacles, catalog)
    headings = ["family", "kind", "sets", "cannot run here"]
    rows, runnable = [], []
    for family, members in families.items():
        # The user's own come first, so that they are not among those left unnamed.
        ordered = sorted(members, key=lambda each: _is_built_in(each, catalog))
        absent = _fitted([each.name for each in ordered if obstacles[each]], _NOT_HERE_WIDTH)
        rows.append([family.pattern, _kind(family), str(len(family.primitives)), absent])
        runnable.append([each.name for each in ordered if not obstacles[each]])
    room = _room_left([headings, *rows])
    headings.insert(-1, "runs here")
    for row, names in zip(rows, runnable, strict=True):
        row.insert(-1, _fitted(names, room) or "nothing")
    notes = [
        *_warnings(families),
        *_reason_notes({each: each.plugin.unbuilt for each in obstacles}),
    ]
    yield from terminal_lines(Table(f"Processor: {catalog.machine.cpu}", headings, "llrll", rows))
    yield from [""] * bool(notes)
    yield from _wrapped(notes)
    if first := next(iter(families), None):
        yield ""
        yield "To see a family's implementations and operations, and why some cannot run here:"
        yield f"  {command_line(['list', first.pattern, *catalog.launch.options()])}"


def implementation_lines(obstacles: Obstacles, catalog: Catalog) -> Iterator[str]:
    yield f"Processor: {one_line(catalog.machine.cpu)}"
    headings = ["implementation", "lanes", "runs here", "knobs"]
    for family, members in _by_family(obstacles, catalog).items():
        rows = [[str(one), str(one.lanes), "no" if obstacles[one] else "yes"] for one in members]
        room = _room_left([headings[:-1], *rows])
        for row, each in zip(rows, members, strict=True):
            row.append(_fitted(each.knobs, room))
        notes = [
            *_operation_notes(members),
            *_reason_notes({each: obstacles[each] for each in members}),
            *dict.fromkeys(_knob_note(knob) for each in members for knob in each.knobs.values()),
            *spell_warnings({each.name: each.warning for each in family.primitives}),
        ]
        yield ""
        title = f"{family.pattern} ({_kind(family)})"
        yield from terminal_lines(Table(title, headings, "lrll", rows))
        yield from _wrapped(notes, indent=" " * _GAP)


def _by_family(
    implementations: Iterable[Implementation], catalog: Catalog
) -> dict[Family, list[Implementation]]:
    """Return the schemes first, and then the plain functions that they are made of."""
    members: dict[str, list[Implementation]] = {}
    for each in implementations:
        members.setdefault(each.primitive, []).append(each)
    order = list(kinds.BY_NAME.values())
    families = families_of(map(catalog.primitive, members))
    families.sort(key=lambda family: (order.index(family.primitives[0].kind), family.name))
    return {f: [each for p in f.primitives for each in members[p.name]] for f in families}


def _kind(family: Family) -> str:
    return " ".join(dict.fromkeys(each.kind.name for each in family.primitives))


def _is_built_in(implementation: Implementation, catalog: Catalog) -> bool:
    plugin, ours = implementation.plugin, paths.built_in_plugins(catalog.launch.target)
    return bool(plugin.unbuilt) or plugin.path.parent == ours


def _room_left(rows: Sequence[Sequence[str]]) -> int:
    """Return how wide one more column may be."""
    taken = sum(_GAP + max(map(len, column)) for column in zip(*rows, strict=True))
    return TERMINAL_WIDTH - taken - _GAP


def _fitted(names: Iterable[str], width: int) -> str:
    """Return as many of the names as fit, each once, and the number of the rest."""
    distinct = list(dict.fromkeys(names))
    if len(whole := " ".join(distinct)) <= width or not distinct:
        return whole
    for shown in range(len(distinct) - 1, 0, -1):
        if len(text := f"{' '.join(distinct[:shown])} and {len(distinct) - shown} more") <= width:
            return text
    return f"{len(distinct)} of them"


def _wrapped(notes: Iterable[str], indent: str = "") -> Iterator[str]:
    """There may be a dozen, so each one's further lines are set in."""
    for note in notes:
        yield from textwrap.wrap(
            one_line(note),
            TERMINAL_WIDTH,
            initial_indent=indent,
            subsequent_indent=f"{indent}    ",
            break_on_hyphens=False,
        )


def _warnings(families: Iterable[Family]) -> list[str]:
    warnings: dict[str, str] = {}
    for family in families:
        own = {each.name: each.warning for each in family.primitives}
        is_shared = len(set(own.values())) == 1
        warnings |= {family.pattern: family.primitives[0].warning} if is_shared else own
    return spell_warnings(warnings)


def _names_by(texts: Mapping[Implementation, str]) -> dict[str, str]:
    """Return, for each text, the names of those that have it. A name stands without its primitive
    where all of that name have the same text."""
    of_name: dict[str, set[str]] = {}
    for each, text in texts.items():
        of_name.setdefault(each.name, set()).add(text)
    names: dict[str, dict[str, None]] = {}
    for each, text in texts.items():
        names.setdefault(text, {})[each.name if len(of_name[each.name]) == 1 else str(each)] = None
    return {text: ", ".join(listed) for text, listed in names.items()}


def _operation_notes(implementations: Iterable[Implementation]) -> list[str]:
    timed = {
        each: [name for name, operation in each.operations.items() if operation.timed]
        for each in implementations
    }
    first, *others = timed.values()
    common = [name for name in first if all(name in names for names in others)]
    further = {each: " ".join(n for n in names if n not in common) for each, names in timed.items()}
    return [
        *[f"Operations: {' '.join(common)}"] * bool(common),
        *(f"Only in {names}: {more}" for more, names in _names_by(further).items() if more),
    ]


def _reason_notes(obstacles: Obstacles) -> list[str]:
    return [f"{names}: {reason}" for reason, names in _names_by(obstacles).items() if reason]


def _knob_note(knob: Knob) -> str:
    values = "|".join(knob.choices) or f"{knob.minimum}..{knob.maximum}"
    return f"--knob {knob.name}={values} (default {knob.spell(knob.default)}): {knob.help}"
