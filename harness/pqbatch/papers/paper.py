"""A paper, as docs/papers.md describes its file."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pqbatch.errors import InputError
from pqbatch.plugins.case import case_label

SPEEDUP, LATENCY, OPERATIONS = QUANTITIES = ("speedup", "latency", "operations")
OVERHEAD, STAIRCASE = "overhead", "staircase"
MEAN, MEDIAN = "mean", "median"
MACHINE_FACTS = ("processor", "architecture", "extensions", "clock", "compiler", "gpu")

_WORD = r"[a-z0-9][a-z0-9._-]*"
_CASE = re.compile(rf"({_WORD})/({_WORD}) ({_WORD})((?: {_WORD}=[a-z0-9._-]+)*)")


class CaseName(NamedTuple):
    """A case, whether or not this machine has it."""

    primitive: str
    implementation: str
    operation: str
    batch: int
    threads: int
    knobs: str

    @staticmethod
    def parse(text: str) -> "CaseName":
        """Read a case as summary.csv spells one, with batch and threads optional."""
        words = re.sub(r" ?([=/]) ?", r"\1", " ".join(text.lower().replace(",", " ").split()))
        if not (match := _CASE.fullmatch(words)):
            raise InputError(
                f"{text!r} is not a case; write it like 'mykem/avx2-x4 encaps batch=4 KNOB=VALUE'"
            )
        listed = [word.partition("=")[::2] for word in match[4].split()]
        counts = []
        for axis in ("batch", "threads"):  # a second of that name is a knob
            first = next((each for each in listed if each[0] == axis), None)
            counts.append(listed.pop(listed.index(first))[1] if first else "1")
        if len(settings := dict(listed)) < len(listed):
            raise InputError(f"{text!r} gives one knob twice")
        if not all(re.fullmatch(r"0*[1-9][0-9]{0,11}", count) for count in counts):
            raise InputError(f"{text!r} needs whole numbers from 1 for batch and threads")
        knobs = " ".join(f"{name}={value}" for name, value in sorted(settings.items()))
        return CaseName(match[1], match[2], match[3], int(counts[0]), int(counts[1]), knobs)

    def __str__(self) -> str:
        return case_label(*self)

    @property
    def owner(self) -> str:
        return f"{self.primitive}/{self.implementation}"

    @property
    def settings(self) -> dict[str, str]:
        return dict(word.partition("=")[::2] for word in self.knobs.split())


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
