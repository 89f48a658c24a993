"""A run as a chapter for a paper: its standard tables, and what must not be lost beside them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pqbatch.report import advice, imported, quartiles, run_tables, titles
from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.files import free_name
from pqbatch.report.outcome import failures, skips
from pqbatch.report.paper_table import paper_tables
from pqbatch.report.plots import Plot, label
from pqbatch.report.rehearsals import marked_chapter, marked_if
from pqbatch.report.run_chapter import run_title
from pqbatch.report.table import Table
from pqbatch.report.units import Unit
from pqbatch.report.view import MACHINE, View
from pqbatch.results.reading import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def paper_chapter(run: Run, unit: Unit | None, with_quartiles: bool, view: View) -> Chapter:
    """The run must be of one machine."""
    tables: list[Table] = [*paper_tables(run, unit, view)] or [run_tables.untimed_table(run)]
    if with_quartiles:
        tables += imported.tables(run, unit) or [quartiles.table(run, unit)]
    chapter = Chapter(
        name=run.name,
        title=run_title(run),
        warnings=list(advice.warnings(run)),
        lead=[*failures(run), *skips(run)],
        details=list(map(Part, tables)),
    )
    return marked_chapter(chapter) if run.is_rehearsal else chapter


def with_paper_tables(chapter: Chapter, run: Run, unit: Unit | None, view: View) -> Chapter:
    """Put the standard tables first in a run's chapter, and spell its titles as a paper would."""
    machine = view.names.get(MACHINE) or titles.machine_title(run)
    spelled = {
        topic.title: titles.job_title(topic.primitive, topic.rows["operation"].iloc[0], view.names)
        for topic in run_tables.topics(run, unit)
    }

    def retitled(part: Part) -> Part:
        mark, colon, title = part.title.rpartition(": ")  # that of a rehearsal
        if (table := part.table) and title in spelled:
            caption = f"{mark}{colon}{spelled[title]} at each batch size, on {machine}"
            table = replace(table, title=caption, name=part.title)
        return replace(part, table=table, plot=part.plot and _respelled(part.plot, spelled))

    first = [Part(marked_if(run.is_rehearsal, each)) for each in paper_tables(run, unit, view)]
    return replace(
        chapter,
        conclusions=[*first, *map(retitled, chapter.conclusions)],
        details=list(map(retitled, chapter.details)),
    )


def _respelled(plot: Plot, spelled: Mapping[str, str]) -> Plot:
    """A panel's title is a topic's, and an entry of a legend may begin with one."""

    def draw(figure: Figure) -> None:
        plot.draw(figure)
        for axes in figure.axes:
            if title := spelled.get(axes.get_title("left")):
                axes.set_title(label(title, 32))
        for entry in (text for legend in figure.legends for text in legend.get_texts()):
            topic, bracket, rest = entry.get_text().partition(" (")
            entry.set_text(spelled.get(topic, topic) + bracket + rest)

    return replace(plot, draw=draw)


def with_distinct_labels(chapters: Sequence[Chapter]) -> list[Chapter]:
    """Two runs of one machine would give their tables the same."""
    taken: set[str] = set()

    def relabelled(part: Part) -> Part:
        if not (part.table and part.table.label):
            return part
        return replace(part, table=replace(part.table, label=free_name(part.table.label, taken)))

    return [
        replace(
            chapter,
            conclusions=list(map(relabelled, chapter.conclusions)),
            details=list(map(relabelled, chapter.details)),
        )
        for chapter in chapters
    ]
