"""A run as tables of plain text, for any of the formats."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from pqbatch.base.text import one_line
from pqbatch.plugins.kinds import BY_NAME, plain_name
from pqbatch.report.advice import SERIES_COLUMNS, advise_rows
from pqbatch.report.table import Table
from pqbatch.report.units import Unit, blocks_of, cost_text, figure, fitting_unit, piece_of
from pqbatch.results.choosing import budget_to_try
from pqbatch.results.columns import FOUR_CALLS, INSTRUCTIONS, TOO_FEW
from pqbatch.results.reading import Run, records

Row = Mapping[Any, Any]

_SCHEME_OPERATIONS = {operation for kind in BY_NAME.values() for operation in kind.chain}
OTHER_ISA = "†"
_ISA_NOTE = f"{OTHER_ISA} The baseline uses another instruction set."


@dataclass(frozen=True)
class Topic:
    """The measured rows of one primitive and operation."""

    title: str
    rows: pd.DataFrame
    unit: Unit
    is_helper: bool = False  # it was timed only to price a floor or a prediction

    @property
    def primitive(self) -> str:
        return str(next(iter(self.cases.values()))["primitive"])

    @cached_property
    def is_counted(self) -> bool:
        return any(row["metric"] == INSTRUCTIONS for row in self.cases.values())

    @cached_property
    def has_ranges(self) -> bool:
        """Say whether its brackets are ranges, and no intervals."""
        return any(row["method"] == FOUR_CALLS for row in self.cases.values())

    # Plain rows, since pandas takes milliseconds over each of a large run's thousands of series.
    @cached_property
    def cases(self) -> dict[str, Row]:
        """The rows by case, with their shown `cost` and a batch's `latency` in the topic's unit."""
        column, scale = f"{self.unit.clock}_per_item", self.unit.scale
        return {
            row["case"]: row
            | {"cost": row[column] / scale / blocks_of(row)}
            | {"latency": row[column] / scale * row["batch"]}
            for row in records(self.rows)
        }

    @cached_property
    def lines(self) -> list[list[Row]]:
        """The rows of each series, in order of batch size."""
        found: dict[tuple[object, ...], list[Row]] = {}
        for row in self.cases.values():
            found.setdefault(tuple(row[name] for name in SERIES_COLUMNS), []).append(row)
        return [sorted(rows, key=lambda row: row["batch"]) for rows in found.values()]

    def series(self) -> Iterator[pd.DataFrame]:
        for _, rows in self.rows.groupby(SERIES_COLUMNS, sort=False):
            yield rows.sort_values("batch")


def topics(run: Run, unit: Unit | None) -> list[Topic]:
    """Whole schemes come first, then their parts, and last the helpers."""
    timed = run.summary[run.summary["status"] == "ok"]
    if run.is_imported:  # its own tables have every row; a topic is for a sweep of batch sizes
        timed = timed.drop_duplicates("case", keep="last")
        timed = timed[timed.groupby(["primitive", "operation"])["batch"].transform("nunique") > 1]
    units = {str(name): unit or fitting_unit(rows) for name, rows in timed.groupby("primitive")}
    helpers = helper_subjects(run)
    schemes = set(timed["primitive"][timed["operation"].map(_is_of_a_scheme).astype(bool)])
    found = [
        Topic(f"{name} {operation}", rows, units[str(name)], (name, operation) in helpers)
        for (name, operation), rows in timed.groupby(["primitive", "operation"], sort=False)
    ]
    return sorted(found, key=lambda topic: (topic.is_helper, topic.primitive not in schemes))


def _is_of_a_scheme(operation: str) -> bool:
    return plain_name(operation) in _SCHEME_OPERATIONS


def helper_subjects(run: Run) -> set[tuple[object, object]]:
    """Return the primitives and operations that were timed only to price floors and predictions.

    A case that was asked for has a baseline, or says why not.
    """
    summary = run.summary[run.summary["status"] == "ok"]
    has_baseline = (summary["baseline"] != "") | (summary["gain_baseline"] != "")
    asked = has_baseline | summary["detail"].str.contains("its baseline", regex=False)
    by_subject = asked.groupby([summary["primitive"], summary["operation"]]).any()
    return set(by_subject.index[~by_subject]) if has_baseline.any() else set()


def series_name(row: Row) -> str:
    threads = f"({row['threads']} threads)" if row["threads"] > 1 else ""
    # Code that leaves out a check does less, so no table may show its time without saying so.
    omitted = " ".join(f"(no {name} check)" for name in row.get("omitted_checks", "").split())
    seed = "(seed key)" * (row.get("key_form") == "seed")
    name = row.get("shown_as") or row["implementation"]
    return " ".join(filter(None, [name, row["knobs"], threads, seed, omitted]))


def name_across_runs(rows: Sequence[Row]) -> str:
    """Return the name of one case's rows, which other builds may have given other checks,
    or another version of a library."""
    name = series_name(rows[0])
    if len({row["omitted_checks"] for row in rows}) > 1:
        name = f"{series_name({**rows[0], 'omitted_checks': ''})} (the runs differ in input checks)"
    versions = dict.fromkeys(row["library"] for row in rows if row["library"])
    return name + f" ({', then '.join(versions)})" * (len(versions) > 1)


def timing_table(topic: Topic) -> Table:
    rows = [
        [
            series_name(row),
            str(row["batch"]),
            figure(row["cost"]),
            _margin(row, f"{topic.unit.clock}_per_item"),
            figure(row["latency"]),
            _ratio(row, "speedup"),
            _baseline_name(row, row["baseline"], topic.cases) or row["detail"],
        ]
        for line in topic.lines
        for row in line
    ]
    symbol = topic.unit.symbol
    headings = [
        "implementation",
        "batch",
        f"{symbol}/{piece_of(topic.rows)}",
        "±",
        f"{symbol}/batch",
    ]
    headings += [
        f"{'times fewer' if topic.is_counted else 'speedup'} {interval_kind([topic])}",
        "against",
    ]
    notes = [*_isa_notes(rows), *_single_item_notes(topic)]
    if blocks := next((row for row in topic.cases.values() if blocks_of(row) > 1), None):
        notes.append(f"An item of a batch is {blocks_of(blocks):g} {blocks['block']}s.")
    return Table(topic.title, headings, "lrrrrrl", rows, notes)


def _single_item_notes(topic: Topic) -> Iterator[str]:
    """Where the instruction sets are the same, the two are the same code at batch 1."""
    for row in (line[0] for line in topic.lines if line[0]["single_item_speedup"] > 0):
        declared = topic.cases.get(row["single_item_baseline"])
        if declared and declared["cpu_features"] != row["cpu_features"]:
            yield (
                f"For one item, {series_name(row)} is {interval(row, 'single_item_speedup')} as "
                f"fast as {series_name(declared)}, which uses another instruction set."
            )


def advice_table(all_topics: list[Topic], budget_s: float | None = None) -> Table:
    rows, doubts = [], []
    for topic in all_topics:
        for line in (line for line in topic.lines if len(line) > 1):
            advice = advise_rows(line)
            doubts += [advice.more_budget] * bool(advice.more_budget)
            row = next((row for row in line if row["batch"] == advice.recommended), None)
            row = row or topic.cases.get(line[0]["gain_baseline"])
            is_open = bool(advice.more_budget and advice.break_even)
            never = "none" if any(row["gain"] > 0 for row in line) else "unknown"
            use = f"{advice.recommended}{' or more' * is_open}"
            break_even = str(advice.break_even or ("cannot tell" if advice.more_budget else never))
            figures = ["", "", break_even, "", ""]  # these rows lack the single item's
            if row:
                figures = [
                    cost_text(row["cost"], topic.unit, row),
                    f"{figure(row['latency'])} {topic.unit.symbol}",
                    break_even,
                    _ratio(row, "gain"),
                    _baseline_name(row, row["gain_baseline"], topic.cases),
                ]
            rows.append([topic.title, series_name(line[0]), use, *figures])
    counted = any(topic.is_counted for topic in all_topics)
    headings = ["operation", "implementation", "use", "per item"]
    headings += [
        "per batch" if counted else "latency",
        "break-even",
        f"gain {interval_kind(all_topics)}",
    ]
    notes = [
        "The size to use is 1 unless a batch was shown to gain. Then it is the smallest size that "
        "no other was shown to beat by 5%. The break-even is the smallest size that was shown to "
        "gain, with every size between it and the one to use.",
        *doubt_notes(doubts, budget_s, counted),
        *_isa_notes(rows),
    ]
    title = "Which batch size " + ("saves instructions?" if counted else "should I use?")
    return Table(title, [*headings, "against"], "llrrrrrl", rows, notes)


def doubt_notes(doubts: list[float], budget_s: float | None, is_counted: bool) -> list[str]:
    most = max(filter(math.isfinite, doubts), default=0)
    remedy = ""
    if most and not is_counted:
        remedy = f" To settle it takes {budget_to_try(most, budget_s)}, or less for fewer cases."
    note = '"Cannot tell" and "or more" mean that a gain was neither shown nor ruled out.'
    return [note + remedy] * bool(doubts)


def floor_table(all_topics: list[Topic]) -> Table:
    rows = _against_sum(all_topics, "floor", lambda row: row["over_floor"])
    headings = ["operation", "implementation", "batch", "floor", "per item"]
    headings.append(f"over floor {interval_kind(all_topics)}")
    notes = [
        "The floor is the cost of the hashing alone: the blocks that an item needs, times this "
        "run's cost of a block on that instruction set. Each row has the batch size that came "
        "nearest. Code that skips part of each block can go below 1.",
    ]
    return Table("How near the floor?", headings, "llrrrr", rows, notes)


def prediction_table(all_topics: list[Topic]) -> Table:
    rows = _against_sum(all_topics, "predicted", lambda row: -row["batch"])
    headings = ["operation", "implementation", "batch", "predicted", "measured"]
    headings.append(f"ratio {interval_kind(all_topics)}")
    notes = [
        "The prediction is the method's count of each field operation, times this run's cost of "
        "that operation. Code that shares reductions among products goes below 1. Each row has the "
        "largest batch, and summary.csv has the others.",
    ]
    return Table("Do the operation counts predict it?", headings, "llrrrr", rows, notes)


def _against_sum(
    all_topics: list[Topic], name: str, rank: Callable[[Row], float]
) -> list[list[str]]:
    rows = []
    for topic in all_topics:
        unit = topic.unit if topic.unit.is_time else fitting_unit(topic.rows)
        for line in topic.lines:
            if compared := [row for row in line if row[f"over_{name}"] > 0]:
                row = min(compared, key=rank)
                both = (row[f"{name}_{unit.clock}_per_item"], row[f"{unit.clock}_per_item"])
                costs = [f"{figure(cost / unit.scale)} {unit.symbol}" for cost in both]
                ratio = interval(row, f"over_{name}")
                rows.append([topic.title, series_name(row), str(row["batch"]), *costs, ratio])
    return rows


def untimed_table(run: Run) -> Table:
    untimed = run.summary[run.summary["status"] != "ok"]
    keys = ["primitive", "implementation", "status", "detail"]
    rows = [
        [f"{primitive}/{implementation}", str(status), _which_cases(cases), str(detail)]
        for (primitive, implementation, status, detail), cases in untimed.groupby(keys, sort=False)
    ]
    title = "Not counted" if run.is_counted else "Not timed"
    return Table(title, ["implementation", "status", "cases", "reason"], "llll", rows)


def machine_counts(run: Run) -> Iterator[str]:
    """Yield a line for each machine, with how many of its rows have each status."""
    for machine, rows in run.summary.groupby("machine", sort=False):
        counts = ", ".join(f"{n} {status}" for status, n in rows["status"].value_counts().items())
        yield one_line(f"{machine}: {counts}")


def interval_kind(all_topics: list[Topic]) -> str:
    return "[range]" if any(topic.has_ranges for topic in all_topics) else "[95%]"


def _which_cases(cases: pd.DataFrame) -> str:
    return f"{len(cases)} at batch {', '.join(map(str, sorted(set(cases['batch']))))}"


def _margin(row: Row, column: str) -> str:
    high, value = row.get(f"{column}_high", math.nan), row[column]
    return f"{high / value - 1:.1%}" if high >= value > 0 else ""


def _ratio(row: Row, column: str) -> str:
    if pd.isna(row[column]):
        return TOO_FEW if TOO_FEW in row["detail"] else ""
    if row["case"] == row["baseline" if column == "speedup" else "gain_baseline"]:
        return "baseline"
    return interval(row, column)


def interval(row: Row, column: str) -> str:
    return f"{row[column]:.2f}x [{row[f'{column}_low']:.2f}, {row[f'{column}_high']:.2f}]"


def _baseline_name(row: Row, label: str, cases: Mapping[str, Row]) -> str:
    if label not in cases:
        return label
    baseline = cases[label]
    mark = f" {OTHER_ISA}" * (baseline["cpu_features"] != row["cpu_features"])
    return f"{series_name(baseline)}, batch {baseline['batch']}{mark}"


def _isa_notes(rows: list[list[str]]) -> list[str]:
    return [_ISA_NOTE] * any(row[-1].endswith(OTHER_ISA) for row in rows)
