"""Which cases a paper's table shows for one primitive, and what each is set against."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from pqbatch.plugins.kinds import plain_name
from pqbatch.report.advice import SERIES_COLUMNS, advise_rows
from pqbatch.report.baselines import Comparisons
from pqbatch.report.view import IS_CONTEXT
from pqbatch.results.choosing import NEAR_BEST
from pqbatch.results.columns import CLOCKS
from pqbatch.results.statistics import NOTHING, Estimate
from pqbatch.results.summary import Row


@dataclass(frozen=True)
class Cell:
    row: Row
    rival: Row | None
    speedup: Estimate

    @property
    def is_baseline(self) -> bool:
        return self.rival is not None and self.rival["case"] == self.row["case"]


@dataclass(frozen=True)
class Grid:
    # A line is one series at one batch size, with its cells by operation. Where the baseline was
    # timed with several settings of its knobs, the lines are in a block for each.
    blocks: list[list[dict[str, Cell]]]
    baseline: str  # an implementation or KNOB=VALUE; empty if nothing is compared

    @property
    def lines(self) -> list[dict[str, Cell]]:
        return [line for block in self.blocks for line in block]

    @property
    def cells(self) -> list[Cell]:
        return [cell for line in self.lines for cell in line.values()]


def grid(
    rows: Sequence[Row], comparisons: Comparisons | None, asked: str, has_every_size: bool
) -> Grid:
    """Lay out the measured rows of one primitive. Every case that a speedup is over has a line.

    With no baseline asked for, it is the fastest code for one item, which flatters nobody.
    """
    selected = [row for row in rows if not row.get(IS_CONTEXT)]
    is_like_for_like = bool(asked) or all(row["batch"] > 1 for row in rows)
    lines = (
        set(map(_line, selected)) if has_every_size else _usual_lines(selected, is_like_for_like)
    )
    shown = [row for row in selected if _line(row) in lines]
    baseline, rivals = "", {}
    if comparisons:
        single = "" if asked else _fastest_single(shown, rows, comparisons)
        baseline = asked or single or shown[0]["implementation"]
        find = comparisons.single if single else comparisons.rival
        rivals = {row["case"]: rival for row in shown if (rival := find(row, baseline))}
        rivals |= {rival["case"]: rival for rival in rivals.values()}
        known = {row["case"] for row in rows}
        rivals = {case: rival for case, rival in rivals.items() if rival["case"] in known}
    cases = {*rivals, *(row["case"] for row in shown)}
    cells: dict[tuple[object, ...], dict[str, Cell]] = {}
    for row in _in_order([row for row in rows if row["case"] in cases], asked):
        rival = rivals.get(row["case"])
        speedup = comparisons.speedup(row, rival) if comparisons and rival else NOTHING
        cells.setdefault(_line(row), {})[row["operation"]] = Cell(row, rival, speedup)
    blocks = {"": list[dict[str, Cell]]()}
    used = {rival["knobs"] for case, rival in rivals.items() if case != rival["case"]}
    has_several = len(used) > 1 and "=" not in baseline
    for line in cells.values():
        knobs = next(iter(line.values())).row["knobs"]
        blocks.setdefault(knobs if has_several else "", []).append(line)
    return Grid([block for block in blocks.values() if block], baseline)


def _series(row: Row) -> tuple[object, ...]:
    return tuple(row[name] for name in SERIES_COLUMNS)


def _line(row: Row) -> tuple[object, ...]:
    return *_series(row), row["batch"]


def _in_order(rows: Sequence[Row], first: str) -> list[Row]:
    """A named baseline leads. After it, the order is the run's, which has the plainest first."""
    names = list(dict.fromkeys([first, *(row["implementation"] for row in rows)]))
    leading = [row for row in rows if first in row["knobs"].split()]
    series = list(dict.fromkeys(map(_series, [*leading, *rows])))
    return sorted(
        rows, key=lambda r: (names.index(r["implementation"]), series.index(_series(r)), r["batch"])
    )


def _usual_lines(rows: Sequence[Row], is_like_for_like: bool) -> set[tuple[object, ...]]:
    """Give each series the size to use. A baseline that was asked for is timed at each size, so
    then all take the largest of those, and the baseline needs only one line."""
    by_series: dict[tuple[object, ...], list[Row]] = {}
    for row in sorted(rows, key=lambda row: row["batch"]):
        by_series.setdefault(_series(row), []).append(row)
    wanted = {series: _size_to_use(own) for series, own in by_series.items()}
    common = max(wanted.values())
    lines = set()
    for series, own in by_series.items():
        is_common = is_like_for_like and any(row["batch"] == common for row in own)
        lines |= {(*series, n) for n in _covering(own, common if is_common else wanted[series])}
        # A library shares the import of one key only in a batch, so it needs the others' size too.
        lines |= {
            _line(row)
            for row in own
            if row["library"] and row["batch"] == common and row["shares_work"]
        }
    return lines


def _main(rows: Sequence[Row]) -> list[Row]:
    """Under one key a cost falls without end, and other projects' code has no such operation."""
    return [row for row in rows if plain_name(row["operation"]) == row["operation"]] or list(rows)


def _size_to_use(rows: Sequence[Row]) -> int:
    """Return the least size that serves all of a series' operations."""
    sizes = [1]
    for operation in {row["operation"] for row in _main(rows)}:
        line = [row for row in rows if row["operation"] == operation]
        first = line[0]
        items_at_once = first["lanes"] * first["threads"]
        # Code for one item at a time saves only the call in a batch.
        if items_at_once == 1 and first["shares_work"] == 0 and not first["device_ns_per_item"] > 0:
            continue
        # A run too short for advice still shows batched code with its lanes full.
        is_blind = items_at_once > 1 and not all(row["gain"] > 0 for row in line)
        sizes.append(int(items_at_once) if is_blind else advise_rows(line).recommended)
    return max(sizes)


def _covering(rows: Sequence[Row], wanted: int) -> Iterator[int]:
    """Yield one size, or more if no size was timed for every operation."""
    while rows:
        counts = Counter(row["batch"] for row in rows)
        fullest = [size for size, count in counts.items() if count == max(counts.values())]
        yield (size := min((n for n in fullest if n >= wanted), default=max(fullest)))
        covered = {row["operation"] for row in rows if row["batch"] == size}
        rows = [row for row in rows if row["operation"] not in covered]


def _fastest_single(shown: Sequence[Row], rows: Sequence[Row], comparisons: Comparisons) -> str:
    """Return the fastest of the implementations that do most of these jobs on one item.

    Of those within 5% it is one that others declare as their baseline, so that chance does not
    choose between two names for the same code.
    """
    cost = f"{CLOCKS[rows[0]['metric']]}_per_item"
    costs = {
        name: [math.log(s[cost]) for row in _main(shown) if (s := comparisons.single(row, name))]
        for name in dict.fromkeys(row["implementation"] for row in rows if row["batch"] == 1)
    }
    if not (most := max(map(len, costs.values()), default=0)):
        return ""
    means = {name: math.exp(fmean(logs)) for name, logs in costs.items() if len(logs) == most}
    near = [name for name, mean in means.items() if mean <= NEAR_BEST * min(means.values())]
    declared = {row["single_item_baseline"].partition(" ")[0].partition("/")[2] for row in rows}
    return str(min(near, key=lambda name: (name not in declared, means[name])))
