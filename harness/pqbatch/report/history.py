"""Many runs at once: each machine's history, and the machines side by side."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pqbatch.report import history_plots
from pqbatch.report.plots import Plot
from pqbatch.report.run_tables import Row, name_across_runs, series_name
from pqbatch.report.table import Table
from pqbatch.report.timeline import Timeline, timelines
from pqbatch.report.units import Unit, cost_text, unit_for
from pqbatch.results.reading import Run, records

# Of each kind and machine; the tables have everything.
MOST_PLOTS = 12

# The latest rows of one primitive and operation, on each machine that has them.
Sides = list[tuple[Timeline, pd.DataFrame]]


def tables(runs: Sequence[Run], unit: Unit | None = None) -> list[Table]:
    lines = timelines(runs)
    found = [_machines_table(_shared_topics(lines), unit)]
    found += [_history_table(line, unit) for line in lines]
    return [table for table in found if table.rows]


def plots(runs: Sequence[Run], unit: Unit | None = None) -> list[Plot]:
    lines = timelines(runs)
    topics = list(_shared_topics(lines).items())[:MOST_PLOTS]
    found = [history_plots.machines_plot(title, sides, unit) for title, sides in topics]
    for number, line in enumerate(lines, start=1):
        rows = line.repeated()
        costs = unit_for(rows, None).per_item(rows).groupby([rows["primitive"], rows["case"]])
        swings = (costs.max() / costs.min()).groupby(level=0).max()
        chosen = rows[rows["primitive"].isin(swings.nlargest(MOST_PLOTS).index)]
        for primitive, some in chosen.groupby("primitive", sort=False):
            name = f"history-{number}-{primitive}"
            found.append(history_plots.history_plot(name, line, some, unit_for(some, unit)))
    return found


def _shared_topics(lines: Sequence[Timeline]) -> dict[str, Sides]:
    topics: dict[str, Sides] = {}
    for line in lines if len(lines) > 1 else ():
        for (primitive, operation), rows in line.latest().groupby(
            ["primitive", "operation"], sort=False
        ):
            topics.setdefault(f"{primitive} {operation}", []).append((line, rows))
    return {title: sides for title, sides in topics.items() if len(sides) > 1}


def _machines_table(topics: dict[str, Sides], unit: Unit | None) -> Table:
    rows = [[title, *cells] for title, sides in topics.items() for cells in _cheapest(sides, unit)]
    notes = [
        "Each row is the cheapest case on that machine, from the latest run that has it.",
        "Machines are not timed in pairs, so no ratio is given between them. Each gain is against "
        "that machine's own single-item code.",
    ]
    if len(topics) > MOST_PLOTS:
        notes.append(f"The first {MOST_PLOTS} of {len(topics)} operations are plotted.")
    headings = ["operation", "machine", "implementation", "batch", "per item", "gain"]
    return Table("Machines side by side", headings, "lllrrr", rows, notes)


def _cheapest(sides: Sides, unit: Unit | None) -> Iterator[list[str]]:
    everything = pd.concat([rows for _, rows in sides])
    for line, rows in sides:
        own_unit = unit_for(everything[everything["metric"] == rows["metric"].iloc[0]], unit)
        (row,) = records(rows.assign(cost=own_unit.shown(rows)).sort_values("cost").head(1))
        cost = cost_text(row["cost"], own_unit, row)
        gain = f"{row['gain']:.2f}x" if row["gain"] > 0 else ""
        yield [line.title, series_name(row), str(row["batch"]), cost, gain]


def _history_table(line: Timeline, unit: Unit | None) -> Table:
    rows = []
    primitives = line.repeated().groupby("primitive", sort=False)
    for _, some in primitives:
        own_unit = unit_for(some, unit)
        costs = own_unit.shown(some).groupby(some["case"], sort=False)
        spans = costs.agg(["count", "first", "last", "min", "max"])
        builds: dict[str, list[Row]] = {}
        for row in records(some.drop_duplicates(["case", "omitted_checks", "library"])):
            builds.setdefault(row["case"], []).append(row)
        for row in records(some.drop_duplicates("case").join(spans, on="case")):
            rows.append(
                [
                    f"{row['primitive']} {row['operation']}",
                    name_across_runs(builds[row["case"]]),
                    *(str(row[name]) for name in ("batch", "count")),
                    *(cost_text(row[name], own_unit, row) for name in ("first", "last")),
                    f"{row['last'] / row['first'] - 1:+.1%}" if row["count"] else "",
                    *(cost_text(row[name], own_unit, row) for name in ("min", "max")),
                ]
            )
    notes = [
        f"Cost per item, from {line.points[0]} to {line.points[-1]}.",
        "The runs are unpaired: a change may be the machine's and not the code's.",
    ]
    if primitives.ngroups > MOST_PLOTS:
        notes.append(
            f"Of {primitives.ngroups} primitives, the {MOST_PLOTS} that moved most are plotted."
        )
    headings = ["operation", "implementation", "batch", "runs", "first", "last", "change"]
    return Table(f"History on {line.title}", [*headings, "least", "most"], "llrrrrrrr", rows, notes)
