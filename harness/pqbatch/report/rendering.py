"""Stored runs in any of the report's formats."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.errors import InputError, WriteError, command_line, unknown_name
from pqbatch.report import advice, history, page, run_tables, table
from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.for_print import paper_chapter, with_distinct_labels, with_paper_tables
from pqbatch.report.rehearsals import marked_chapter
from pqbatch.report.run_chapter import run_chapter
from pqbatch.report.units import Unit, find_unit, plain_unit
from pqbatch.report.view import AS_STORED, View
from pqbatch.results import stand_ins
from pqbatch.results.columns import CASE_COLUMNS, REPORT_FILE
from pqbatch.results.earlier import revised
from pqbatch.results.folder import csv_text
from pqbatch.results.reading import Run, by_machine, load_run

FORMATS = (*table.DOCUMENTS, "html", "csv")
_FOR_PRINT = ("md", "latex")
_MOST_UNFOLDED_ROWS = 30
_ADVISED = ("best", "recommended", "break_even")


def render(
    runs: Sequence[Run],
    format_name: str = "text",
    unit_name: str = "",
    leading: Sequence[Chapter] = (),
    quartiles: bool = False,
    view: View = AS_STORED,
) -> str:
    """Return the report of runs that have been through the view.

    With no unit named, each primitive gets a fitting one.
    """
    if format_name not in FORMATS:
        raise unknown_name("format", format_name, FORMATS)
    if format_name == "csv":
        if quartiles:
            raise InputError("--quartiles adds a table, and csv is one; --files writes each as CSV")
        if not runs:
            raise InputError("csv lists a run's cases, and none was timed; see verdicts.csv")
        return _csv(by_machine(runs), find_unit(unit_name, runs) if unit_name else plain_unit(runs))
    if format_name in _FOR_PRINT:
        own = _chapters(runs, unit_name, lambda r, unit: paper_chapter(r, unit, quartiles, view))
    else:
        own = _chapters(runs, unit_name, lambda run, unit: run_chapter(run, unit, quartiles))
    if format_name == "html":
        return page.html([*leading, *own])
    return "\n".join(_text(chapter, format_name) for chapter in [*leading, *own])


def chapters_for_files(
    runs: Sequence[Run], unit_name: str, quartiles: bool, view: View
) -> list[Chapter]:
    """Return the tables and plots of all the formats."""

    def everything(run: Run, unit: Unit | None) -> Chapter:
        return with_paper_tables(run_chapter(run, unit, quartiles), run, unit, view)

    return _chapters(runs, unit_name, everything)


def _chapters(
    runs: Sequence[Run], unit_name: str, chapter_of: Callable[[Run, Unit | None], Chapter]
) -> list[Chapter]:
    unit = find_unit(unit_name, runs) if unit_name else None
    runs = list(map(revised, runs))
    own = with_distinct_labels([chapter_of(run, unit) for run in by_machine(runs)])
    if not (shared := history.tables(runs, unit)):
        return own
    parts = [Part(plot=plot) for plot in history.plots(runs, unit)]
    parts += [Part(each, is_folded=len(each.rows) > _MOST_UNFOLDED_ROWS) for each in shared]
    across = Chapter("across", "Across runs and machines", details=parts)
    return [marked_chapter(across) if any(run.is_rehearsal for run in runs) else across, *own]


def _text(chapter: Chapter, format_name: str) -> str:
    parts = [*chapter.details, *reversed(chapter.conclusions)]
    shown = [part.table for part in parts if part.table]
    return table.DOCUMENTS[format_name](chapter.title, shown, chapter.warnings, chapter.lead)


def _csv(runs: Sequence[Run], unit: Unit) -> str:
    """Return one flat table of numbers, with the advice as columns."""
    costs = [f"{unit.name}_per_item{end}" for end in ("", "_low", "_high")]
    names = ["run", "machine", *CASE_COLUMNS, "status", "detail", *costs, f"{unit.name}_per_batch"]
    names += ["baseline", "speedup", "speedup_low", "speedup_high"]
    names += ["best_batch", "recommended_batch", "break_even_batch", "proof", "date", "revision"]
    names += ["cannot_tell", "method", "block", "blocks_per_item", "omitted_checks"]
    names += ["input_checks", "key_form", "library"]
    names += ["shown_as"] * any("shown_as" in run.summary for run in runs)
    rows = []
    for run in map(revised, runs):
        advised = {
            row["case"]: {f"{name}_batch": getattr(sizes, name) for name in _ADVISED}
            | {"cannot_tell": int(bool(sizes.more_budget))}
            for topic in run_tables.topics(run, unit)
            for line in topic.lines
            for sizes in [advice.advise_rows(line)]
            for row in line
        }
        summary = run.summary
        if run.is_rehearsal:
            summary = summary.assign(machine=summary["machine"].map(stand_ins.marked))
        figures = {name: unit.per_item(summary, name.partition("_item")[2]) for name in costs}
        figures[f"{unit.name}_per_batch"] = unit.per_item(summary) * summary["batch"]
        for row in summary.assign(run=run.name, **figures).to_dict("records"):
            rows.append({str(k): v for k, v in row.items()} | advised.get(row["case"], {}))
    return csv_text(names, rows)


def with_report(folder: Path) -> Run:
    """Return a finished run, after writing its page if it has none."""
    result, page = load_run(folder), folder / REPORT_FILE
    if not page.exists():
        try:
            fileio.replace_file(page, render([result], "html"))
        except WriteError as error:
            again = command_line(["report", folder, "--format", "html", "--out", page])
            error.advice = f"the run is whole but for this page. To write it: {again}"
            raise
    return result
