"""The Python interface for notebooks and scripts; docs/tables-for-a-paper.md describes it."""

from pqbatch.analysis.claims import Papers, papers
from pqbatch.analysis.rows import against, load, select
from pqbatch.analysis.showing import (
    advice_table,
    floor_table,
    paper_table,
    plot_cost,
    plot_speedup,
    prediction_table,
    speedup_table,
)
from pqbatch.report.plots import Plot
from pqbatch.report.table import Table

__all__ = [
    "Papers",
    "Plot",
    "Table",
    "advice_table",
    "against",
    "floor_table",
    "load",
    "paper_table",
    "papers",
    "plot_cost",
    "plot_speedup",
    "prediction_table",
    "select",
    "speedup_table",
]
