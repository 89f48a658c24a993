"""Marks what shows a stand-in's times. Tables and plots leave their report, so each is marked."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar, cast

from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.plots import Plot
from pqbatch.report.table import Table
from pqbatch.results.stand_ins import NOTICE, marked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Shown = TypeVar("Shown", bound=Table | Plot)


def marked_table(table: Table) -> Table:
    first, *rest = table.headings  # as CSV, a table has no title
    return replace(table, title=marked(table.title), headings=[f"{first} (rehearsal)", *rest])


def marked_plot(plot: Plot) -> Plot:
    def draw(figure: Figure) -> None:
        plot.draw(figure)
        words = "REHEARSAL: planted times"
        figure.text(0.5, 0.5, words, ha="center", va="center", size=24, color="red", alpha=0.4)

    return replace(plot, title=marked(plot.title), draw=draw)


def marked_if(is_rehearsal: bool, shown: Shown) -> Shown:
    if not is_rehearsal:
        return shown
    return cast(Shown, marked_table(shown) if isinstance(shown, Table) else marked_plot(shown))


def marked_chapter(chapter: Chapter) -> Chapter:
    def marked_part(part: Part) -> Part:
        table, plot = part.table, part.plot
        return replace(part, table=table and marked_table(table), plot=plot and marked_plot(plot))

    return replace(
        chapter,
        title=marked(chapter.title),
        warnings=[NOTICE, *chapter.warnings],
        conclusions=list(map(marked_part, chapter.conclusions)),
        details=list(map(marked_part, chapter.details)),
    )
