"""Runs as one self-contained HTML page."""

import base64
from collections.abc import Sequence

import jinja2

from pqbatch.report import advice, tables
from pqbatch.report.batch_plots import batch_size_plot
from pqbatch.report.units import Unit
from pqbatch.results.reading import Run


def html(runs: Sequence[Run], unit: Unit | None) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pqbatch.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.ChainableUndefined,
    )
    sections = [_section(run, unit) for run in runs]
    return templates.get_template("page.html").render(sections=sections)


def _section(run: Run, unit: Unit | None) -> dict[str, object]:
    topics = tables.topics(run, unit)
    return {
        "name": run.folder.resolve().name,
        "environment": run.environment,
        "is_counted": run.is_counted,
        "counts": run.summary["status"].value_counts().to_dict(),
        "warnings": list(advice.warnings(run)),
        "advice": tables.advice_table(topics),
        "floors": tables.floor_table(topics),
        "predictions": tables.prediction_table(topics),
        "untimed": tables.untimed_table(run),
        "topics": [
            {
                "table": tables.timing_table(topic),
                "plot": base64.b64encode(batch_size_plot(topic).image("svg")).decode(),
                "proofs": sorted(set(topic.rows["proof"])),
            }
            for topic in topics
        ],
    }
