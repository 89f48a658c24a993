"""Judged papers as chapters of a report: the verdicts, then each paper."""

from collections.abc import Iterator, Sequence
from typing import Any

from pqbatch.papers import plots, tables
from pqbatch.papers.counts import counts_table
from pqbatch.papers.findings import Judged
from pqbatch.papers.machines import machines_table
from pqbatch.papers.models import model_table
from pqbatch.papers.paper import OPERATIONS, Paper
from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.table import Table

_MOST_UNFOLDED_ROWS = 13
_MOST_ROWS_IN_BRIEF = 15


def verdict_chapter(
    all_judged: Sequence[Judged], subtitle: str, warnings: list[str], lead: list[str]
) -> Chapter:
    parts = [Part(plot=plots.verdict_plot(all_judged)), Part(tables.overview(all_judged))]
    title = "Do the published speedups hold?"
    return Chapter("verdicts", title, subtitle, warnings, lead=lead, conclusions=parts)


def brief_tables(all_judged: Sequence[Judged]) -> list[Table]:
    """Return the tables that were measured, without their notes, if they fit on a screen."""
    measured = [judged for judged in all_judged if any(f.like for f in judged.findings)]
    if sum(len(judged.findings) for judged in measured) > _MOST_ROWS_IN_BRIEF:
        return []
    return list(map(tables.ratio_table, measured))


def paper_chapter(
    paper: Paper, all_judged: Sequence[Judged], here: dict[str, dict[str, Any]]
) -> Chapter:
    own = [judged for judged in all_judged if judged.paper is paper]
    lead = [f"Source: {paper.citation}", *paper.caveats]
    details = [part for judged in own for part in exhibit_parts(judged)]
    details.append(Part(machines_table(paper, own, here)))
    return Chapter(paper.name, f"Paper {paper.name}", lead=lead, details=details)


def exhibit_parts(judged: Judged) -> Iterator[Part]:
    exhibit, findings = judged.exhibit, judged.findings
    is_counts = exhibit.quantity == OPERATIONS
    has_points = not is_counts and any(f.like or f.instructions for f in findings)
    plot = plots.exhibit_plot(judged) if has_points or exhibit.is_curve else None
    is_long = len(findings) > _MOST_UNFOLDED_ROWS and not any(f.like for f in findings)
    yield Part(tables.exhibit_table(judged), plot, is_folded=is_long)
    if is_counts:
        yield Part(counts_table(exhibit))
    if exhibit.model:
        yield Part(model_table(judged))
