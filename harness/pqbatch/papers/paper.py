"""A paper, as docs/papers.md describes its file."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pqbatch.plugins.case_name import CaseName

SPEEDUP, LATENCY, OPERATIONS = QUANTITIES = ("speedup", "latency", "operations")
OVERHEAD, STAIRCASE = "overhead", "staircase"
MEAN, MEDIAN = "mean", "median"
MACHINE_FACTS = ("processor", "architecture", "extensions", "clock", "compiler", "gpu")


class Rivals(NamedTuple):
    baseline: CaseName
    case: CaseName


@dataclass(frozen=True)
class Claim:
    """One published ratio. Of each tuple of pairs, the first that can be measured is used."""

    place: str
    label: str
    x: float  # NaN unless it is a point on a curve
    series: str
    baseline_figure: float  # NaN, as is `figure`, where only the ratio was published
    figure: float
    ratio: float
    tolerance: float
    two_sided: bool
    pairs: tuple[Rivals, ...]
    best: tuple[CaseName, ...]
    authors: tuple[Rivals, ...]
    # The step that the technique changes, and how often one item of the baseline takes it.
    part: tuple[Rivals, ...]
    part_count: float


@dataclass(frozen=True)
class Exhibit:
    """A published table or figure."""

    title: str
    machine: str
    unit: str
    per_item: bool  # its figures are for one item, not for a whole call
    quantity: str
    counted: tuple[str, ...]  # the operations that OPERATIONS adds up
    architecture: str
    needs: str
    is_slow: bool
    doubt: str
    note: str
    x_label: str
    baseline_x: float
    model: str
    wave: float
    statistic: str  # that its figures are, if the paper says: MEAN or MEDIAN
    claims: tuple[Claim, ...]

    @property
    def is_curve(self) -> bool:
        return not any(math.isnan(claim.x) for claim in self.claims)


@dataclass(frozen=True)
class ContextCases:
    """Cases that are timed for context, and test no claim."""

    place: str
    patterns: tuple[str, ...]
    operations: tuple[str, ...]
    batches: tuple[int, ...]
    architecture: str


@dataclass(frozen=True)
class Paper:
    path: Path
    citation: str
    caveats: tuple[str, ...]
    machines: dict[str, dict[str, str]]  # by name, each with some of MACHINE_FACTS
    exhibits: tuple[Exhibit, ...]
    sweeps: tuple[ContextCases, ...]

    @property
    def name(self) -> str:
        return self.path.stem

    def claims(self) -> Iterator[tuple[Exhibit, Claim]]:
        return ((exhibit, claim) for exhibit in self.exhibits for claim in exhibit.claims)


def call_ratio(quantity: str, pair: Rivals, baseline_cost: float, cost: float) -> float:
    """Return a claim's ratio from the costs of one call of each case."""
    if quantity == LATENCY:
        return cost / baseline_cost
    return baseline_cost / pair.baseline.batch / (cost / pair.case.batch)
