"""The Python interface for notebooks and scripts; docs/python.md describes it."""

from pqbatch.analysis.claims import Papers, papers
from pqbatch.analysis.rows import (
    advice_table,
    floor_table,
    load,
    plot_cost,
    plot_speedup,
    prediction_table,
    select,
    speedup_table,
)
from pqbatch.report.plots import Plot
from pqbatch.report.table import Table

__all__ = [
    "Papers",
    "Plot",
    "Table",
    "advice_table",
    "floor_table",
    "load",
    "papers",
    "plot_cost",
    "plot_speedup",
    "prediction_table",
    "select",
    "speedup_table",
]
