"""The units that costs are shown in. One is never converted into another of a different clock."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pqbatch.errors import InputError
from pqbatch.results.reading import Run, clock_of


@dataclass(frozen=True)
class Unit:
    name: str
    symbol: str
    clock: str
    scale: float = 1.0  # of the clock's own unit

    @property
    def in_words(self) -> str:
        if self.is_time:
            return {"s": "seconds"}.get(self.name, self.symbol)
        counted = {"ticks": "ticks of the time-stamp counter"}.get(self.clock, self.clock)
        return {1e3: "thousands of ", 1e6: "millions of "}.get(self.scale, "") + counted

    @property
    def is_time(self) -> bool:
        return self.clock == "ns"

    def per_item(self, rows: pd.DataFrame, suffix: str = "") -> "pd.Series[float]":
        """Return the cost of an item; with `_low` or `_high`, an end of its interval or NaN."""
        name = f"{self.clock}_per_item{suffix}"
        return rows[name] / self.scale if name in rows else rows["ns_per_item"] * math.nan

    def shown(self, rows: pd.DataFrame, suffix: str = "") -> "pd.Series[float]":
        """Return that cost as people are given it: for one block, where an item is many."""
        return self.per_item(rows, suffix) / rows["blocks_per_item"].fillna(1)


def blocks_of(row: Mapping[str, Any]) -> float:
    return float(row["blocks_per_item"]) if row["blocks_per_item"] > 1 else 1


def piece_of(rows: pd.DataFrame) -> str:
    """Return what `Unit.shown` gives the cost of, for rows of one primitive."""
    return str(next(filter(None, rows["block"]), "item"))


def cost_text(cost: float, unit: Unit, row: Mapping[str, Any]) -> str:
    """Spell a shown cost for a column that is headed "per item", and says so if it is not."""
    piece = f"/{row['block']}" * (blocks_of(row) > 1)
    return f"{figure(cost)} {unit.symbol}{piece}" if cost > 0 else ""


_TIMES = [
    Unit("ns", "ns", "ns"),
    Unit("us", "µs", "ns", 1e3),
    Unit("ms", "ms", "ns", 1e6),
    Unit("s", "s", "ns", 1e9),
]
_COUNTS = [
    Unit(prefix.lower() + clock, prefix + clock, clock, scale)
    for clock in ("ticks", "cycles", "instructions")
    for prefix, scale in (("", 1), ("k", 1e3), ("M", 1e6))
]
UNITS = {unit.name: unit for unit in [*_TIMES, *_COUNTS]}
_SPELLINGS = {"\N{MICRO SIGN}": "u", "\N{GREEK SMALL LETTER MU}": "u", "kilo": "k", "mega": "m"}


def parse_unit(name: str) -> Unit:
    spelled = name.strip().lower()
    for long, short in _SPELLINGS.items():
        spelled = spelled.replace(long, short)
    if spelled not in UNITS:
        raise InputError(
            f"unknown unit {name!r}; choose from: ns, us, ms, s, and ticks, cycles or "
            "instructions, with k or M before them for thousands or millions"
        )
    return UNITS[spelled]


def find_unit(name: str, runs: Sequence[Run]) -> Unit:
    """Return the named unit, provided that every run measured it."""
    unit = parse_unit(name)
    for run in runs:
        if run.is_imported and unit.per_item(run.summary).isna().all():
            own = clock_of(run.summary)
            raise InputError(f"{run.folder} was imported in {own}, and has no {unit.name}")
        if run.is_counted and unit.clock != "instructions":
            raise InputError(f"{run.folder} counted instructions, and has no {unit.name}")
        if not run.is_counted and not unit.is_time and unit.per_item(run.summary).isna().all():
            why = str(run.environment.get("machine", {}).get("clocks", {}).get(unit.clock, ""))
            reason = f" ({why.removeprefix('none: ')})" if why.startswith("none") else ""
            raise InputError(f"{run.folder} has no {unit.name}{reason}; try --unit us")
    return unit


def plain_unit(runs: Sequence[Run]) -> Unit:
    """Return the unit for one table of all the runs: the first's, which the rest must have."""
    measured = [run for run in runs if any(run.summary["status"] == "ok")]
    return find_unit(clock_of((measured or runs)[0].summary), measured)


def time_unit_for(ns: float) -> Unit:
    """Return the largest unit of time in which that is at least 1."""
    return next((unit for unit in reversed(_TIMES) if ns >= unit.scale), _TIMES[0])


def fitting_unit(rows: pd.DataFrame) -> Unit:
    if (clock := clock_of(rows)) != "ns":
        return UNITS[clock]
    return time_unit_for(UNITS["ns"].shown(rows).min())


def unit_for(rows: pd.DataFrame, wanted: Unit | None) -> Unit:
    """Return the wanted unit if the rows have it, and else one that fits them."""
    return wanted if wanted and wanted.per_item(rows).notna().any() else fitting_unit(rows)


def decimals(value: float) -> int:
    """Return how many give a positive number three significant digits."""
    return max(0, 2 - math.floor(math.log10(value) + 2.2e-4))


def figure(value: float) -> str:
    """Format with three significant digits, or more for a large whole number."""
    if not value > 0:
        return ""
    return f"{value:,.{decimals(value)}f}"
