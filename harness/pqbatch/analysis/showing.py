"""Tables and plots of any rows of `load`.

`names` maps implementations to display names, `unit` is as `report --unit` takes it, `baseline`
is as `against` does, and `width` is lncs, column, page, or a length such as 85mm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from pqbatch.analysis.rows import against, stored_runs
from pqbatch.errors import InputError
from pqbatch.plugins.catalog import natural_key
from pqbatch.report import run_tables, titles
from pqbatch.report.baselines import ASKED_BASELINE
from pqbatch.report.batch_plots import batch_size_plot, cost_plot, speedup_plot
from pqbatch.report.paper_table import paper_tables
from pqbatch.report.plots import Plot, parse_width
from pqbatch.report.rehearsals import Shown, marked_if
from pqbatch.report.run_tables import Topic
from pqbatch.report.table import Table
from pqbatch.report.units import find_unit, fitting_unit, parse_unit
from pqbatch.report.view import View, named, require_names, tidy_names, with_context
from pqbatch.results.earlier import NOTICES, revised, revised_rows

Names = Mapping[str, str] | None
_NO_ROWS = "No measured rows match."


def paper_table(
    rows: pd.DataFrame,
    *,
    baseline: str = "",
    names: Names = None,
    unit: str = "",
    width: str = "",
    every_batch: bool = False,
) -> Table:
    """Return the standard table of one primitive in one run; of its times, if it has counts too.

    Each implementation is shown at the batch size to use, or with `every_batch` at all of them.
    """
    rows = rows[rows["status"] == "ok"]
    if len(timed := rows[rows["metric"] != "instructions"]):
        rows = timed
    if rows.empty:
        return Table(_NO_ROWS, ["Implementation"], "l", [])
    if len(primitives := list(dict.fromkeys(rows["primitive"]))) > 1:
        found = ", ".join(primitives[:8]) + ", ..." * (len(primitives) > 8)
        raise InputError(f"a paper's table is of one primitive, and these rows have {found}")
    (run, rows), *others = stored_runs(against(rows, baseline) if baseline else rows)
    if others:
        raise InputError(
            "a paper's table is of one run on one machine; choose by `run` or `machine`"
        )
    view = View(
        patterns=tuple(primitives),
        batches=tuple(set(rows["batch"])) * every_batch,
        names=tidy_names(names or {}),
        width=parse_width(width) if width else 0,
    )
    require_names(view.names, run.summary)
    shown = revised(replace(run, summary=named(with_context(rows, run.summary), view.names)))
    (table,) = paper_tables(shown, find_unit(unit, [run]) if unit else None, view)
    return _shown(rows, table)


def speedup_table(rows: pd.DataFrame, *, baseline: str = "", names: Names = None) -> Table:
    """Return the speedups with a column for each batch size, and what each line is against."""
    rows = _prepared(rows, names, baseline)
    compared = revised_rows(rows).dropna(subset="speedup")
    batches = sorted(set(compared["batch"]))
    lines = []
    for topic in _topics(compared):
        for series in topic.series():
            # With --baseline, each size is against the same size.
            labels = series["baseline"].str.replace(r" threads=1\b", "", n=1, regex=True)
            sizes = labels.str.extract(r" batch=(\d+)", expand=False).astype(float)
            if (is_same := sizes == series["batch"])[series["batch"] > 1].any():
                labels = labels.mask(
                    is_same, labels.str.replace(r" batch=\d+", "", n=1, regex=True)
                )
            for label, part in series.groupby(labels.str.partition("/")[2], sort=False):
                records = part.to_dict("records")
                cells = {row["batch"]: run_tables.interval(row, "speedup") for row in records}
                figures = [cells.get(batch, "") for batch in batches]
                name, _, job = str(label).partition(" ")
                given = tidy_names(names or {})
                name = given.get(f"{topic.primitive}/{name}") or given.get(name, name)
                lines.append(
                    [topic.title, run_tables.series_name(records[0]), *figures, f"{name} {job}"]
                )
    headings = ["operation", "implementation", *(f"batch {n}" for n in batches), "against"]
    notes = ["Per item. Brackets are 95% intervals."]
    notes += [notice for method, notice in NOTICES.items() if any(compared["method"] == method)]
    return _shown(rows, Table("Speedups", headings, f"ll{'r' * len(batches)}l", lines, notes))


def advice_table(rows: pd.DataFrame, *, names: Names = None, unit: str = "") -> Table:
    """Return the batch size to use, for each implementation that was timed at several."""
    return _shown(rows, run_tables.advice_table(_of_one_metric(_prepared(rows, names), unit)))


def floor_table(rows: pd.DataFrame, *, names: Names = None, unit: str = "") -> Table:
    """Return each cost beside that of the hash blocks that it needs."""
    return _shown(rows, run_tables.floor_table(_of_one_metric(_prepared(rows, names), unit)))


def prediction_table(rows: pd.DataFrame, *, names: Names = None, unit: str = "") -> Table:
    """Return each cost beside what its counts of field operations predict."""
    return _shown(rows, run_tables.prediction_table(_of_one_metric(_prepared(rows, names), unit)))


def plot_cost(rows: pd.DataFrame, *, names: Names = None, unit: str = "", width: str = "") -> Plot:
    """Return cost per item against batch size, with a panel for each run and operation.

    Beside a lone operation stands the latency of its whole batch.
    """
    title, topics = "Cost against batch size", _swept(_prepared(rows, names), names, unit)
    if not topics:
        return Plot.of_nothing(title, _NO_ROWS)
    plot = cost_plot(title, topics) if len(topics) > 1 else batch_size_plot(topics[0])
    return _shown(rows, _fitted(plot, title, width))


def plot_speedup(
    rows: pd.DataFrame, *, baseline: str = "", names: Names = None, width: str = ""
) -> Plot:
    """Return speedup against batch size, with a panel for each run and operation."""
    compared = revised_rows(_prepared(rows, names, baseline)).dropna(subset="speedup")
    title, topics = "Speedup against batch size", _swept(compared, names)
    if not topics:
        return Plot.of_nothing(title, _NO_ROWS)
    plot = speedup_plot(*topics)
    if ASKED_BASELINE in compared:
        asked = titles.listed(list(dict.fromkeys(compared[ASKED_BASELINE].dropna())))
        shown = tidy_names(names or {}).get(asked, asked)
        plot = replace(plot, caption=f"Each is against {shown}. {plot.caption.partition('. ')[2]}")
    return _shown(rows, _fitted(plot, title, width))


def _prepared(rows: pd.DataFrame, names: Names, baseline: str = "") -> pd.DataFrame:
    if names and len(rows):
        require_names(tidy_names(names), pd.concat([run.summary for run, _ in stored_runs(rows)]))
    return named(against(rows, baseline) if baseline else rows, tidy_names(names or {}))


def _fitted(plot: Plot, title: str, width: str) -> Plot:
    titled = replace(plot, name=title, title=title)
    return titled.at_width(parse_width(width)) if width else titled


def _shown(rows: pd.DataFrame, shown: Shown) -> Shown:
    return marked_if("rehearsal" in rows and bool(rows["rehearsal"].any()), shown)


def _topics(rows: pd.DataFrame, unit_name: str = "") -> list[Topic]:
    """Runs and machines are never pooled; where there are several, each title names its own."""
    measured = revised_rows(rows[rows["status"] == "ok"])
    unit = parse_unit(unit_name) if unit_name else None
    if unit and len(measured):
        measured = measured[unit.per_item(measured).notna()]
        if measured.empty:
            raise InputError(f"none of these rows was measured in {unit.clock}")
    places = ["run", "machine", "metric"]
    has_several = len(measured.drop_duplicates(places)) > 1
    topics = []
    for (primitive, run, machine, metric), own in measured.groupby(
        ["primitive", *places], sort=False
    ):
        is_merged = measured.loc[measured["run"] == run, "machine"].nunique() > 1
        place = ", ".join(map(str, [run, *[machine] * is_merged, *[metric] * (metric != "time")]))
        for operation in titles.in_natural_order(list(own["operation"])):
            title = f"{primitive} {operation}{f' ({place})' * has_several}"
            part = own[own["operation"] == operation]
            topics.append(Topic(title, part, unit or fitting_unit(part)))
    order = titles.in_natural_order(list(measured["operation"]))
    return sorted(topics, key=lambda t: (natural_key(t.primitive), order.index(_operation(t))))


def _operation(topic: Topic) -> str:
    return str(topic.rows["operation"].iloc[0])


def _of_one_metric(rows: pd.DataFrame, unit_name: str) -> list[Topic]:
    """One heading cannot serve times and counts: where there are both, take the times."""
    topics = _topics(rows, unit_name)
    return [topic for topic in topics if not topic.is_counted] or topics


def _swept(rows: pd.DataFrame, names: Names, unit_name: str = "") -> Sequence[Topic]:
    """Leave out the series of fewer than three batch sizes, unless there are no others."""
    topics = [_titled_for_print(topic, names) for topic in _topics(rows, unit_name)]
    curves = [[series for series in topic.series() if len(series) > 2] for topic in topics]
    both = zip(topics, curves, strict=True)
    return [replace(topic, rows=pd.concat(kept)) for topic, kept in both if kept] or topics


def _titled_for_print(topic: Topic, names: Names) -> Topic:
    raw = f"{topic.primitive} {_operation(topic)}"
    spelled = titles.job_title(topic.primitive, _operation(topic), tidy_names(names or {}))
    return replace(topic, title=spelled + topic.title.removeprefix(raw))
