"""Chapters as one self-contained HTML page."""

import base64
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import jinja2

from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.plots import Plot

# Each takes about half a second to draw, and nobody scrolls through more.
MOST_PLOTS = 30
# A phone gets each plot laid out for its width, since a shrunken one could not be read.
_PHONE_INCHES = 3.6


@dataclass(frozen=True)
class _Picture:
    wide: str
    narrow: str


def html(chapters: Sequence[Chapter]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pqbatch.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    plots = [part.plot for chapter in chapters for part in _shown(chapter.parts) if part.plot]
    pictures = {
        plot: _Picture(_encoded(plot), _encoded(plot.at_width(_PHONE_INCHES)))
        for plot in itertools.islice(plots, MOST_PLOTS)
    }
    return templates.get_template("page.html").render(
        chapters=chapters,
        shown=_shown,
        sections=_sections,
        pictures=pictures,
        undrawn=len(plots) - len(pictures),
    )


def _encoded(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(plot.image('svg')).decode()}"


def _shown(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if part.is_on_page and not part.is_empty]


def _sections(parts: Sequence[Part]) -> list[tuple[str, list[Part]]]:
    """A part of no section is one by itself, under its own title."""
    runs = itertools.groupby(_shown(parts), key=lambda part: part.section or id(part))
    grouped = [list(run) for _, run in runs]
    return [(own[0].section or own[0].title, own) for own in grouped]
