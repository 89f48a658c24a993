"""Finds and reads paper files. Every mistake is reported with its place."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from pqbatch.base import paths
from pqbatch.base.datafile import Table
from pqbatch.errors import InputError, unknown_name
from pqbatch.papers.paper import (
    MACHINE_FACTS,
    MEAN,
    MEDIAN,
    OPERATIONS,
    OVERHEAD,
    QUANTITIES,
    STAIRCASE,
    Claim,
    ContextCases,
    Exhibit,
    Paper,
    Rivals,
    call_ratio,
)
from pqbatch.papers.verdicts import TOLERANCE
from pqbatch.plugins.case_name import CaseName

FORMAT_VERSION = 1
MAX_CLAIMS = 2000
# A printed ratio is rounded, and so are the figures that it came from.
_ROUNDING = 1.05

_ARCHITECTURES = ("", "x86_64", "aarch64")
_PLACEHOLDERS = ("primitive", "operation", "batch", "knobs", "x", "series")
_CLAIM_KEYS = (
    *_PLACEHOLDERS,
    *("label", "baseline_figure", "figure", "ratio", "tolerance", "two_sided"),
    *("baseline", "case", "best", "authors_baseline", "authors_case"),
    *("part_baseline", "part_case", "part_count"),
)
_PAPER_KEYS = ("format_version", "citation", "caveats", "statistic", "machines", "tables", "sweeps")
_EXHIBIT_KEYS = (
    *("title", "machine", "unit", "per", "quantity", "counted", "architecture", "needs", "slow"),
    *("doubt", "note", "x_label", "baseline_x", "model", "wave", "claims"),
)


def find_papers(names: Sequence[str]) -> list[Paper]:
    """Return the built-in papers and files that are named; with no name, all that are built in."""
    built_in = {path.stem: path for path in sorted((paths.NATIVE / "papers").glob("*.toml"))}
    files: dict[str, Path] = {}
    for name in names or built_in:
        path = built_in.get(name.lower(), Path(name))
        if not path.is_file():
            raise unknown_name("paper", name, built_in, "; there is no such file either")
        if files.setdefault(path.stem, path).resolve() != path.resolve():
            raise InputError(f"{files[path.stem]} and {path} have one name; rename one of them")
    return [read_paper(path) for path in files.values()]


def read_paper(path: Path) -> Paper:
    top = Table.load(path, FORMAT_VERSION)
    top.allow_only(_PAPER_KEYS)
    statistic = top.get_choice("statistic", ("", MEAN, MEDIAN))
    machines = {}
    for machine in top.tables("machines"):
        machine.allow_only(["name", *MACHINE_FACTS])
        name = machine.get("name", str)
        machines[name] = {fact: machine.get(fact, str, "") for fact in MACHINE_FACTS}
    tables = top.tables("tables")
    if not tables:
        raise InputError(f"{path} has no [[tables]]")
    if sum(len(table.get("claims", list, [])) for table in tables) > MAX_CLAIMS:
        raise InputError(f"{path} has more than {MAX_CLAIMS} claims; split it")
    return Paper(
        path=path,
        citation=top.get("citation", str),
        caveats=top.get_texts("caveats"),
        machines=machines,
        exhibits=tuple(_read_exhibit(table, list(machines), statistic) for table in tables),
        sweeps=tuple(map(_read_sweep, top.tables("sweeps"))),
    )


def _read_sweep(table: Table) -> ContextCases:
    table.allow_only(["patterns", "operations", "batches", "architecture"])
    patterns, batches = table.get_texts("patterns"), table.get_list("batches", int)
    if not patterns or min(batches, default=1) < 1:
        raise InputError(f"{table.place}: a sweep needs patterns, and batches of at least 1")
    operations = tuple(name.lower() for name in table.get_texts("operations"))
    architecture = table.get_choice("architecture", _ARCHITECTURES)
    return ContextCases(table.place, patterns, operations, batches, architecture)


def _read_exhibit(table: Table, machines: list[str], statistic: str) -> Exhibit:
    table.allow_only([*_EXHIBIT_KEYS, *_CLAIM_KEYS])
    machine = table.get("machine", str, machines[0] if len(machines) == 1 else "")
    if machine and machine not in machines:
        raise InputError(f"{table.place}: {unknown_name('machine', machine, machines)}")
    quantity = table.get_choice("quantity", QUANTITIES)
    per_item = table.get_choice("per", ("call", "item")) == "item"
    claims = []
    for claim in table.tables("claims"):
        claim.allow_only(_CLAIM_KEYS)
        claims.append(_read_claim(claim.over(table), quantity, per_item))
    exhibit = Exhibit(
        title=table.get("title", str),
        machine=machine,
        unit=table.get("unit", str, ""),
        per_item=per_item,
        quantity=quantity,
        counted=table.get_texts("counted"),
        architecture=table.get_choice("architecture", _ARCHITECTURES),
        needs=table.get("needs", str, ""),
        is_slow=table.get("slow", bool, False),
        doubt=table.get("doubt", str, ""),
        note=table.get("note", str, ""),
        x_label=table.get("x_label", str, "x"),
        baseline_x=table.get_positive("baseline_x"),
        model=table.get_choice("model", ("", OVERHEAD, STAIRCASE)),
        wave=table.get_positive("wave"),
        statistic=statistic,
        claims=tuple(claims),
    )
    if lack := _what_it_lacks(exhibit):
        raise InputError(f"{table.place}: {lack}")
    return exhibit


def _what_it_lacks(exhibit: Exhibit) -> str:
    if not exhibit.claims:
        return "claims is missing"
    if exhibit.quantity == OPERATIONS and not exhibit.counted:
        return "counted is missing: it names the operations to add up"
    points = [exhibit.baseline_x, *(v for c in exhibit.claims for v in (c.x, c.figure))]
    if exhibit.model and any(map(math.isnan, points)):
        return "a model needs baseline_x, and an x and a figure in every claim"
    xs = [exhibit.baseline_x, *(claim.x for claim in exhibit.claims)]
    if exhibit.model and not all(x.is_integer() for x in xs):
        return "a model needs whole numbers for x and baseline_x: they count threads or items"
    if exhibit.model == STAIRCASE and not exhibit.wave >= 1:
        return "wave is missing: it is the number of items in one step of the staircase"
    return ""


def _read_claim(table: Table, quantity: str, per_item: bool) -> Claim:
    pairs = _read_pairs(table, "baseline", "case")
    if not pairs:
        raise InputError(f"{table.place}: baseline and case are missing")
    part, part_count = (
        _read_pairs(table, "part_baseline", "part_case"),
        table.get_positive("part_count", 0),
    )
    if part_count and not part:
        raise InputError(f"{table.place}: part_count needs part_baseline and part_case")
    baseline_figure, figure = table.get_positive("baseline_figure"), table.get_positive("figure")
    if math.isnan(baseline_figure) != math.isnan(figure):
        raise InputError(f"{table.place}: baseline_figure and figure go together")
    items = [case.batch if per_item else 1 for case in pairs[0]]
    implied = call_ratio(quantity, pairs[0], baseline_figure * items[0], figure * items[1])
    ratio = table.get_positive("ratio", implied)
    if math.isnan(ratio):
        raise InputError(f"{table.place}: give ratio, or baseline_figure and figure")
    if max(ratio / implied, implied / ratio) > _ROUNDING:
        raise InputError(
            f"{table.place}: ratio is {ratio:g}, but the figures give {implied:.3g} if each is for "
            f"one {'item' if per_item else 'call'}; correct them or `per`, or leave the ratio out"
        )
    return Claim(
        place=table.place,
        label=_fill(table, table.get("label", str, pairs[0].case.operation)),
        x=table.get_positive("x"),
        series=_fill(table, table.get("series", str, "")),
        baseline_figure=baseline_figure,
        figure=figure,
        ratio=ratio,
        tolerance=_read_tolerance(table),
        two_sided=table.get("two_sided", bool, False),
        pairs=pairs,
        best=_read_cases(table, "best"),
        authors=_read_pairs(table, "authors_baseline", "authors_case"),
        part=part if part_count else (),
        part_count=part_count,
    )


def _read_tolerance(table: Table) -> float:
    tolerance = table.get_positive("tolerance", TOLERANCE)
    if tolerance >= 1:
        raise InputError(f"{table.place}: tolerance is a fraction, like 0.1 for 10%")
    return tolerance


def _read_pairs(table: Table, baseline_key: str, case_key: str) -> tuple[Rivals, ...]:
    baselines, cases = _read_cases(table, baseline_key), _read_cases(table, case_key)
    if len(baselines) != len(cases):
        raise InputError(
            f"{table.place}: {baseline_key} names {len(baselines)} cases and {case_key} "
            f"{len(cases)}; they go in pairs"
        )
    for pair in (pairs := tuple(map(Rivals, baselines, cases))):
        if pair.baseline == pair.case:
            raise InputError(f"{table.place}: {case_key} is the same as {baseline_key}")
    return pairs


def _read_cases(table: Table, key: str) -> tuple[CaseName, ...]:
    texts = [_fill(table, text) for text in table.get_texts(key)]
    try:
        return tuple(map(CaseName.parse, texts))
    except InputError as error:
        raise InputError(f"{table.place}, {key}: {error}") from None


def _fill(table: Table, template: str) -> str:
    def value(match: re.Match[str]) -> str:
        if (name := match[1]) not in _PLACEHOLDERS:
            raise InputError(f"{table.place}: {unknown_name('placeholder', name, _PLACEHOLDERS)}")
        return str(table.get(name, object))

    return re.sub(r"\{(\w+)\}", value, template)
