"""Published figures beside measured ones, as tables of plain text."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from pqbatch.papers import verdicts, wording
from pqbatch.papers.findings import Finding, Judged, Measurement
from pqbatch.papers.notes import notes_of, sources
from pqbatch.papers.paper import OPERATIONS
from pqbatch.report.table import Table
from pqbatch.report.units import figure, time_unit_for
from pqbatch.results.statistics import Estimate

_HOW_TO_READ = (
    "Like for like is the paper's own technique as pqbatch builds it, and decides the verdict. Our "
    "best is pqbatch's fastest code against the same baseline. Ranges span the rows of a published "
    "table, each of which has its interval there."
)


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
    notes = [_HOW_TO_READ, *_gaps(all_judged), verdicts.RULE]
    widths = {"claim": 36, "verdict": 38}
    table = Table("Verdicts", headings, "llrrrll", rows, notes, prose_widths=widths)
    runs = {name for judged in all_judged for name in sources(judged.findings)}
    return table if len(runs) > 1 else table.without({"run"})


def _overview_row(judged: Judged) -> list[str]:
    exhibit, findings = judged.exhibit, judged.findings
    return [
        judged.paper.name,
        exhibit.title,
        wording.published_span(exhibit, findings),
        wording.span(exhibit, [f.like.ratio.value for f in findings if f.like]),
        wording.span(exhibit, [f.best.ratio.value for f in findings if f.best]),
        wording.tally(exhibit, findings),
        ", ".join(sources(findings)),
    ]


def _gaps(all_judged: Sequence[Judged]) -> list[str]:
    told = (
        f"Not measured of {judged.paper.name}: {finding.reason}."
        for judged in all_judged
        for finding in judged.findings
        if not finding.like
    )
    return list(dict.fromkeys(told))


def exhibit_table(judged: Judged) -> Table:
    exhibit, findings = judged.exhibit, judged.findings
    measured_unit, spell_costs = _cost_speller(judged)
    spell = wording.speller(exhibit)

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
        "verdict": lambda f: wording.outcome(exhibit, f),
        "run": lambda f: f.like.source.name if f.like and f.like.source else "",
    }
    rows = [[cell(finding) for cell in columns.values()] for finding in findings]
    table = Table(exhibit.title, list(columns), "l" + "r" * 8 + "ll", rows, notes_of(judged))
    return table.without_empty().without(["run"] * (len(sources(findings)) < 2))


def ratio_table(judged: Judged) -> Table:
    """Return the columns that the verdict rests on, which fit a terminal's width."""
    table = replace(exhibit_table(judged), notes=[])
    kept = {"claim", "published ratio", "like for like", "authors' code", "verdict", "run"}
    return table.without(set(table.headings) - kept)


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
