"""Stored runs as one DataFrame, and tables and plots of any of its rows."""

from __future__ import annotations

import fnmatch
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pqbatch.errors import InputError
from pqbatch.papers.stored import runs_in
from pqbatch.plugins.catalog import as_glob, natural_key
from pqbatch.report import run_tables
from pqbatch.report.batch_plots import batch_size_plot, speedup_plot
from pqbatch.report.plots import Plot
from pqbatch.report.rehearsals import Shown, marked_if
from pqbatch.report.run_tables import Topic
from pqbatch.report.table import Table
from pqbatch.report.units import fitting_unit
from pqbatch.results.earlier import NOTICES, revised_rows
from pqbatch.results.reading import by_machine

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS = 8


def load(*folders: str | Path) -> pd.DataFrame:
    """Return the rows of summary.csv of all the runs, with `run`, `case` and `rehearsal` added."""
    runs = by_machine(runs_in([Path(folder) for folder in folders]))
    if not runs:
        raise InputError("there is no run in what was named")
    names = [run.name for run in runs]
    is_clear = len(set(names)) == len({run.folder.resolve() for run in runs})
    parts = [
        run.summary.assign(
            run=run.name if is_clear else str(run.folder), rehearsal=run.is_rehearsal
        )
        for run in runs
    ]
    return pd.concat(parts, ignore_index=True)


def select(rows: pd.DataFrame, pattern: str = "*", operation: str = "*") -> pd.DataFrame:
    """Return the measured rows that match two globs: a PATTERN as commands take it, and a name."""
    owners = rows["primitive"] + "/" + rows["implementation"]
    chosen = owners.isin(fnmatch.filter(set(owners), as_glob(pattern)))
    chosen &= rows["operation"].isin(fnmatch.filter(set(rows["operation"]), operation.lower()))
    return rows[chosen & (rows["status"] == "ok")]


def speedup_table(rows: pd.DataFrame) -> Table:
    """Return the speedups with a column for each batch size, and what each line is against."""
    compared = revised_rows(rows).dropna(subset="speedup")
    batches = sorted(set(compared["batch"]))
    lines = []
    for topic in _topics(compared):
        for series in topic.series():
            # With --baseline, each size is against the same size.
            same_size = series["baseline"].str.contains(" batch=1 ").ne(True).any()
            against = series["baseline"].str.replace(r" threads=1\b", "", n=1, regex=True)
            if same_size:
                against = against.str.replace(r" batch=\d+", "", n=1, regex=True)
            for baseline, part in series.groupby(against.str.partition("/")[2], sort=False):
                records = part.to_dict("records")
                cells = {row["batch"]: run_tables.interval(row, "speedup") for row in records}
                sizes = [cells.get(batch, "") for batch in batches]
                lines.append(
                    [topic.title, run_tables.series_name(records[0]), *sizes, str(baseline)]
                )
    headings = ["operation", "implementation", *(f"batch {n}" for n in batches), "against"]
    notes = ["Per item. Brackets are 95% intervals."]
    notes += [notice for method, notice in NOTICES.items() if any(compared["method"] == method)]
    return _shown(rows, Table("Speedups", headings, f"ll{'r' * len(batches)}l", lines, notes))


def advice_table(rows: pd.DataFrame) -> Table:
    """Return the batch size to use, for each implementation that was timed at several."""
    return _shown(rows, run_tables.advice_table(_of_one_metric(rows)))


def floor_table(rows: pd.DataFrame) -> Table:
    """Return each cost beside that of the hash blocks that it needs."""
    return _shown(rows, run_tables.floor_table(_of_one_metric(rows)))


def prediction_table(rows: pd.DataFrame) -> Table:
    """Return each cost beside what its counts of field operations predict."""
    return _shown(rows, run_tables.prediction_table(_of_one_metric(rows)))


def plot_cost(rows: pd.DataFrame) -> Plot:
    """Return cost per item and latency against batch size, for each run and operation."""
    return _shown(rows, _panels("Cost against batch size", _swept(rows), batch_size_plot, 1))


def plot_speedup(rows: pd.DataFrame) -> Plot:
    """Return speedup against batch size, for each run and operation."""
    compared = revised_rows(rows).dropna(subset="speedup")
    return _shown(rows, _panels("Speedup against batch size", _swept(compared), speedup_plot, 2))


def _shown(rows: pd.DataFrame, shown: Shown) -> Shown:
    return marked_if("rehearsal" in rows and bool(rows["rehearsal"].any()), shown)


def _topics(rows: pd.DataFrame) -> list[Topic]:
    """Runs and machines are never pooled; where there are several, each title names its own."""
    measured = revised_rows(rows[rows["status"] == "ok"])
    places = ["run", "machine", "metric"]
    has_several = len(measured.drop_duplicates(places)) > 1
    topics = []
    keys = ["primitive", "operation", *places]
    for (primitive, operation, run, machine, metric), part in measured.groupby(keys, sort=False):
        is_merged = measured.loc[measured["run"] == run, "machine"].nunique() > 1
        place = ", ".join(map(str, [run, *[machine] * is_merged, *[metric] * (metric != "time")]))
        title = f"{primitive} {operation}{f' ({place})' * has_several}"
        topics.append(Topic(title, part, fitting_unit(part)))
    return sorted(topics, key=lambda topic: natural_key(topic.title.partition(" (")[0]))


def _of_one_metric(rows: pd.DataFrame) -> list[Topic]:
    """One heading cannot serve times and counts: where there are both, take the times."""
    topics = _topics(rows)
    return [topic for topic in topics if not topic.is_counted] or topics


def _swept(rows: pd.DataFrame) -> list[Topic]:
    """Leave out the series of fewer than three batch sizes, unless there are no others."""
    topics = _topics(rows)
    curves = [[series for series in topic.series() if len(series) > 2] for topic in topics]
    both = zip(topics, curves, strict=True)
    return [replace(topic, rows=pd.concat(kept)) for topic, kept in both if kept] or topics


def _panels(
    title: str, topics: Sequence[Topic], plot_of: Callable[[Topic], Plot], most_columns: int
) -> Plot:
    plots = [plot_of(topic) for topic in topics[:_MOST_PANELS]]
    if not plots:
        return Plot.of_nothing(title, "No measured rows match.")
    columns = min(most_columns, len(plots))
    lines = math.ceil(len(plots) / columns)

    def draw(figure: Figure) -> None:
        panels: Any = figure.subfigures(lines, columns, squeeze=False)
        for plot, panel in zip(plots, panels.flat, strict=False):
            plot.draw(panel)
        if len(topics) > len(plots):
            figure.suptitle(f"The first {len(plots)} of {len(topics)}; `select` chooses others")

    width, height = (max(plot.size[side] for plot in plots) for side in (0, 1))
    size = (width * columns**0.65, height * lines)
    return Plot(title, title, plots[0].caption, draw, size)
