"""A paper, as docs/reproduce-a-paper.md describes its file."""

import math
import operator
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from pqbatch.base.datafile import (
    NOT_EMPTY,
    AtLeastOne,
    FileModel,
    LowerCase,
    Many,
    NotInFile,
    OneOrMany,
    Positive,
    must_be,
    one_of,
    read_as,
)
from pqbatch.errors import unknown_name
from pqbatch.papers.verdicts import TOLERANCE
from pqbatch.plugins.case_name import CaseName

SPEEDUP, LATENCY, OPERATIONS = QUANTITIES = ("speedup", "latency", "operations")
OVERHEAD, STAIRCASE = "overhead", "staircase"
MEAN, MEDIAN = "mean", "median"
MAX_CLAIMS = 2000
RATIO_MARK = "{ratio}"

_PLACEHOLDERS = ("primitive", "operation", "batch", "knobs", "x", "series")


class Rivals(NamedTuple):
    baseline: CaseName
    case: CaseName


_CaseNames = Annotated[
    tuple[CaseName, ...], read_as(OneOrMany[str], lambda texts: tuple(map(CaseName.parse, texts)))
]
_Architecture = Annotated[LowerCase, one_of("", "x86_64", "aarch64")]
_Fraction = Annotated[Positive, must_be("a fraction, like 0.1 for 10%", lambda share: share < 1)]


def _filled(template: object, table: dict[str, Any]) -> object:
    def value(match: re.Match[str]) -> str:
        if (name := match[1]) not in _PLACEHOLDERS:
            raise ValueError(unknown_name("placeholder", name, _PLACEHOLDERS))
        if name not in table:
            raise ValueError(f"{name} is missing")
        return str(table[name])

    def fill(text: object) -> object:
        return re.sub(r"\{(\w+)\}", value, text) if isinstance(text, str) else text

    return list(map(fill, template)) if isinstance(template, list) else fill(template)


class Claim(FileModel):
    """One published ratio. Of each tuple of pairs, the first that can be measured is used."""

    other_keys = _PLACEHOLDERS

    place: NotInFile[str] = ""
    baseline: Annotated[_CaseNames, NOT_EMPTY]
    case: Annotated[_CaseNames, NOT_EMPTY]
    label: str = Field(default_factory=lambda claim: claim["case"][0].operation)
    x: Positive = math.nan  # NaN unless it is a point on a curve
    series: str = ""
    baseline_figure: Positive = math.nan  # NaN, as is `figure`, where only the ratio was published
    figure: Positive = math.nan
    ratio: Positive = math.nan  # by default, that of the figures
    tolerance: _Fraction = TOLERANCE
    two_sided: bool = False
    best: _CaseNames = ()
    authors_baseline: _CaseNames = ()
    authors_case: _CaseNames = ()
    # The step that the technique changes, and how often one item of the baseline takes it.
    part_baseline: _CaseNames = ()
    part_case: _CaseNames = ()
    part_count: Positive = 0

    @property
    def pairs(self) -> tuple[Rivals, ...]:
        return tuple(map(Rivals, self.baseline, self.case))

    @property
    def authors(self) -> tuple[Rivals, ...]:
        return tuple(map(Rivals, self.authors_baseline, self.authors_case))

    @property
    def part(self) -> tuple[Rivals, ...]:
        return tuple(map(Rivals, self.part_baseline, self.part_case)) if self.part_count else ()

    @classmethod
    def prepare(cls, table: dict[str, Any]) -> dict[str, Any]:
        return {key: _filled(v, table) for key, v in table.items() if key in cls.model_fields}

    def mistakes(self) -> Iterator[str]:
        for prefix in ("", "part_", "authors_"):
            first, second = f"{prefix}baseline", f"{prefix}case"
            baselines, cases = getattr(self, first), getattr(self, second)
            if len(baselines) != len(cases):
                yield (
                    f"{first} names {len(baselines)} cases and {second} {len(cases)}; "
                    "they go in pairs"
                )
            if any(map(operator.eq, baselines, cases)):
                yield f"{second} is the same as {first}"
        if self.part_count and not self.part_case:
            yield "part_count needs part_baseline and part_case"
        if math.isnan(self.baseline_figure) != math.isnan(self.figure):
            yield "baseline_figure and figure go together"


class Exhibit(FileModel):
    """A published table or figure. Any key of a claim may stand here, for all of its claims."""

    other_keys = Claim.file_keys()

    title: str
    says: str = ""  # a clause that follows "It claims that"
    machine: str = ""
    unit: str = ""
    per: Annotated[LowerCase, one_of("call", "item")] = "call"  # what its figures are for
    quantity: Annotated[LowerCase, one_of(*QUANTITIES)] = SPEEDUP
    counted: OneOrMany[str] = ()  # the operations that OPERATIONS adds up
    architecture: _Architecture = ""
    needs: str = ""
    is_slow: bool = Field(default=False, alias="slow")
    doubt: str = ""
    note: str = ""
    x_label: str = "x"
    baseline_x: Positive = math.nan
    model: Annotated[LowerCase, one_of("", OVERHEAD, STAIRCASE)] = ""
    wave: Positive = math.nan
    statistic: NotInFile[str] = ""  # the paper's
    claims: Annotated[Many[Claim], NOT_EMPTY]

    @property
    def per_item(self) -> bool:
        return self.per == "item"

    @property
    def is_curve(self) -> bool:
        return not any(math.isnan(claim.x) for claim in self.claims)

    @classmethod
    def prepare(cls, table: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(claims := table.get("claims"), list):
            return table
        shared = {key: value for key, value in table.items() if key in cls.other_keys}
        return table | {"claims": [shared | c if isinstance(c, dict) else c for c in claims]}

    def mistakes(self) -> Iterator[str]:
        if self.says and RATIO_MARK not in self.says:
            yield f"says must hold {RATIO_MARK}, where the published ratio goes"
        if self.quantity == OPERATIONS and not self.counted:
            yield "counted is missing: it names the operations to add up"
        xs = [self.baseline_x, *(claim.x for claim in self.claims)]
        if self.model and any(map(math.isnan, [*xs, *(claim.figure for claim in self.claims)])):
            yield "a model needs baseline_x, and an x and a figure in every claim"
        if self.model and not all(x.is_integer() for x in xs):
            yield "a model needs whole numbers for x and baseline_x: they count threads or items"
        if self.model == STAIRCASE and not self.wave >= 1:
            yield "wave is missing: it is the number of items in one step of the staircase"


class ContextCases(FileModel):
    """Cases that are timed for context, and test no claim."""

    place: NotInFile[str] = ""
    patterns: Annotated[OneOrMany[str], NOT_EMPTY]
    operations: OneOrMany[Annotated[str, AfterValidator(str.lower)]] = ()
    batches: Many[AtLeastOne] = ()
    architecture: _Architecture = ""


class PublishedMachine(FileModel):
    name: str
    processor: str = ""
    architecture: str = ""
    extensions: str = ""
    clock: str = ""
    compiler: str = ""
    gpu: str = ""


MACHINE_FACTS = [key for key in PublishedMachine.file_keys() if key != "name"]


def _limit_claims(tables: object) -> object:
    """Count them before any is read, since one can inherit a great deal."""
    if isinstance(tables, list):
        claims = (table.get("claims") for table in tables if isinstance(table, dict))
        if sum(len(each) for each in claims if isinstance(each, list)) > MAX_CLAIMS:
            raise ValueError(f"they have more than {MAX_CLAIMS} claims; split the file")
    return tables


class Paper(FileModel):
    path: NotInFile[Path] = Path()
    citation: str
    summary: str = ""  # what it does, in a sentence
    caveats: OneOrMany[str] = ()
    statistic: Annotated[LowerCase, one_of("", MEAN, MEDIAN)] = ""  # that its figures are
    machines: Many[PublishedMachine] = ()
    exhibits: Annotated[Many[Exhibit], NOT_EMPTY, BeforeValidator(_limit_claims)] = Field(
        alias="tables"
    )
    sweeps: Many[ContextCases] = ()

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
