"""Published figures beside measured ones, as tables of plain text."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence

from pqbatch.papers import verdicts
from pqbatch.papers.findings import Finding, Judged, Measurement
from pqbatch.papers.notes import notes_of, sources
from pqbatch.papers.paper import OPERATIONS
from pqbatch.report.table import Table
from pqbatch.report.units import figure, time_unit_for
from pqbatch.results.statistics import Estimate


def _speller(judged: Judged) -> Callable[[float], str]:
    """Give a table digits enough to show its published effects."""
    effects = [abs(math.log(claim.ratio)) for claim in judged.exhibit.claims]
    digits = 3 if 0 < max(effects) < 0.1 else 2
    return lambda ratio: figure(ratio) if ratio >= 10 else f"{ratio:.{digits}f}"


def overview(all_judged: Sequence[Judged]) -> Table:
    """Return a row for each published table, and one for all of a paper that cannot be measured."""
    rows = []
    for name, own in itertools.groupby(all_judged, key=lambda judged: judged.paper.name):
        lacking = []
        for judged in own:
            if all(finding.verdict == verdicts.NOT_MEASURABLE for finding in judged.findings):
                lacking.append(judged)
            else:
                rows.append(_overview_row(judged))
        if len(lacking) > 1:
            claims = sum(len(judged.findings) for judged in lacking)
            tables = f"{claims} claims in {len(lacking)} tables"
            rows.append([name, tables, "", "", "", verdicts.NOT_MEASURABLE, ""])
        else:
            rows += map(_overview_row, lacking)
    headings = ["paper", "claim", "published", "like for like", "our best", "verdict", "run"]
    notes = ["Ranges span the rows of a published table, each of which has its interval there."]
    table = Table(
        "Verdicts", headings, "llrrrll", rows, [*notes, *_needs(all_judged), verdicts.RULE]
    )
    runs = {name for judged in all_judged for name in sources(judged.findings)}
    return table if len(runs) > 1 else _without(table, {"run"})


def _overview_row(judged: Judged) -> list[str]:
    findings, spell = judged.findings, _speller(judged)

    def span(ratios: list[float]) -> str:
        ends = dict.fromkeys(map(spell, [min(ratios), max(ratios)] if ratios else []))
        return " to ".join(ends) + "x" * bool(ends)

    tally = Counter(finding.verdict for finding in findings)
    counts = [f"{tally[name]} {name}" for name in verdicts.VERDICTS if tally[name]]
    return [
        judged.paper.name,
        judged.exhibit.title,
        "about " * all(f.claim.two_sided for f in findings)
        + span([f.claim.ratio for f in findings]),
        span([f.like.ratio.value for f in findings if f.like]),
        span([f.best.ratio.value for f in findings if f.best]),
        ", ".join(counts if len(tally) > 1 else tally),
        ", ".join(sources(findings)),
    ]


def _needs(all_judged: Sequence[Judged]) -> list[str]:
    lacking = dict.fromkeys(
        f"{judged.paper.name} {finding.reason.partition(';')[0]}"
        for judged in all_judged
        for finding in judged.findings
        if finding.verdict == verdicts.NOT_MEASURABLE
    )
    return [f"Not measurable here: {'; '.join(lacking)}."] * bool(lacking)


def exhibit_table(judged: Judged) -> Table:
    exhibit, findings = judged.exhibit, judged.findings
    measured_unit, spell_costs = _cost_speller(judged)
    spell = _speller(judged)

    def interval(estimate: Estimate) -> str:
        value, low, high = map(spell, estimate)
        return f"{value}x" if estimate.low == estimate.high else f"{value}x [{low}, {high}]"

    columns: dict[str, Callable[[Finding], str]] = {
        "claim": lambda f: f.claim.label,
        f"published{f' ({exhibit.unit})' * bool(exhibit.unit)}": _published_figures,
        "published ratio": lambda f: f"{'about ' * f.claim.two_sided}{spell(f.claim.ratio)}x",
        measured_unit: lambda f: spell_costs(f.like) if f.like else "",
        "like for like": lambda f: interval(f.like.ratio) if f.like else "",
        "our best": lambda f: interval(f.best.ratio) if f.best else "",
        "authors' code": lambda f: interval(f.authors.ratio) if f.authors else "",
        "from counts": lambda f: interval(f.prediction.speedup) if f.prediction else "",
        "instructions, not time": lambda f: (
            f"{spell(f.instructions.ratio.value)}x" if f.instructions else ""
        ),
        "verdict": lambda f: f.verdict,
        "run": lambda f: f.like.source.name if f.like and f.like.source else "",
    }
    rows = [[cell(finding) for cell in columns.values()] for finding in findings]
    table = Table(exhibit.title, list(columns), "l" + "r" * 8 + "ll", rows, notes_of(judged))
    empty = {name for name, *cells in zip(columns, *rows, strict=True) if not any(cells)}
    return _without(table, empty | ({"run"} if len(sources(findings)) < 2 else set()))


def _without(table: Table, headings: set[str]) -> Table:
    kept = [index for index, name in enumerate(table.headings) if name not in headings]
    alignment = "".join(table.alignment[index] for index in kept)
    head, *rows = ([row[index] for index in kept] for row in [table.headings, *table.rows])
    return Table(table.title, head, alignment, rows, table.notes)


def _published_figures(finding: Finding) -> str:
    both = finding.claim.baseline_figure, finding.claim.figure
    return "" if math.isnan(both[0]) else " / ".join(f"{each:,.12g}" for each in both)


def _cost_speller(judged: Judged) -> tuple[str, Callable[[Measurement], str]]:
    per_item = judged.exhibit.per_item

    def costs(like: Measurement) -> list[float]:
        both = zip(like.costs, like.pair, strict=True)
        return [cost / (case.batch if per_item else 1) for cost, case in both]

    least = min((min(costs(f.like)) for f in judged.findings if f.like), default=1)
    unit, per = time_unit_for(least), "item" if per_item else "call"
    heading, scale = f"measured ({unit.symbol} per {per})", unit.scale
    if judged.exhibit.quantity == OPERATIONS:
        heading, scale = f"counted (per {per})", 1
    return heading, lambda like: " / ".join(figure(cost / scale) for cost in costs(like))
