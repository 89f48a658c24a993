"""Chapters as one self-contained HTML page."""

import base64
import itertools
from collections.abc import Sequence

import jinja2

from pqbatch.report.chapter import Chapter

# Each takes about a third of a second to draw, and nobody scrolls through more.
MOST_PLOTS = 30


def html(chapters: Sequence[Chapter]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pqbatch.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    plots = [part.plot for chapter in chapters for part in chapter.parts if part.plot]
    images = {
        plot: base64.b64encode(plot.image("svg")).decode()
        for plot in itertools.islice(plots, MOST_PLOTS)
    }
    return templates.get_template("page.html").render(
        chapters=chapters, images=images, undrawn=len(plots) - len(images)
    )
