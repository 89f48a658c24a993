"""An imported run's tables, with the statistics that its tool gave."""

from collections.abc import Callable

import pandas as pd

from pqbatch.report.run_tables import series_name
from pqbatch.report.table import Table
from pqbatch.report.units import Unit, figure, unit_for
from pqbatch.results.reading import Run, clock_of, records
from pqbatch.results.summary import Row

_SPREAD = {"stq1": "StQ1", "stq2": "StQ2", "stq3": "StQ3", "least": "min", "most": "max"}
_SPREAD |= {"stdev": "st. dev."}
_OTHER_CLOCKS = ("ticks", "cycles", "instructions")
_SECTIONS = {"text_bytes": ".text", "data_bytes": ".data", "bss_bytes": ".bss"}
_STATISTICS = {"StQ2": "StQ2, the mean of the middle quarter of the samples"}


def tables(run: Run, unit: Unit | None = None) -> list[Table]:
    """Return none for a run that was measured here. The run must be of one machine."""
    if not run.is_imported:
        return []
    latest = run.summary.drop_duplicates("case", keep="last")
    measured = latest[latest["status"] == "ok"]
    costs = [_costs(run, measured, unit_for(measured, unit))] if len(measured) else []
    return [table for table in (*costs, _code_sizes(latest)) if table.rows]


def facts(run: Run) -> dict[str, str]:
    """Return what is known of how it was measured."""
    imported = run.environment["imported"]
    origin = {"Imported from": imported.get("file"), "Its SHA-256": imported.get("sha256")}
    return {
        label: str(text) for label, text in (origin | imported.get("facts", {})).items() if text
    }


def _costs(run: Run, rows: pd.DataFrame, unit: Unit) -> Table:
    def scaled(name: str, scale: float = 1) -> Callable[[Row], str]:
        return lambda row: figure(row[name] / scale)

    columns: dict[str, Callable[[Row], str]] = {
        "operation": lambda row: f"{row['primitive']} {row['operation']}",
        "implementation": series_name,
    }
    if rows["batch"].max() > 1:
        columns["batch"] = lambda row: str(row["batch"])
    columns[f"{unit.symbol}/item"] = scaled(f"{unit.clock}_per_item", unit.scale)
    if unit.clock == clock_of(rows):
        columns |= {heading: scaled(name, unit.scale) for name, heading in _SPREAD.items()}
    columns["samples"] = lambda row: _whole(row["observations"])
    columns |= {f"{c}/item": scaled(f"{c}_per_item") for c in _OTHER_CLOCKS if c != unit.clock}
    columns["stack bytes"] = lambda row: _whole(row["stack_bytes"])
    columns["hashing"] = lambda row: f"{row['hashing_percent']:g}%".replace("nan%", "")
    if rows["revision"].nunique() > 1:
        columns["revision"] = lambda row: row["revision"]

    cells = ([cell(row) for cell in columns.values()] for row in records(rows))
    every = zip(columns, zip(*cells, strict=True), strict=True)
    shown = {heading: column for heading, column in every if any(column)}
    kinds = [_STATISTICS.get(name, f"the {name}") for name in dict.fromkeys(rows["statistic"])]
    notes = [f"The cost is {' or '.join(kinds)}."]
    if "StQ1" in shown:
        notes.append("StQ1 to StQ3 are SUPERCOP's stabilized quartiles.")
    if run.summary["case"].duplicated().any():
        notes.append("Each case is shown at its latest date.")
    return Table(
        f"As {run.environment['imported'].get('tool')} measured them, unchecked",
        list(shown),
        "ll".ljust(len(shown), "r"),
        [list(row) for row in zip(*shown.values(), strict=True)],
        notes,
    )


def _code_sizes(rows: pd.DataFrame) -> Table:
    sized = rows.dropna(subset="text_bytes").drop_duplicates(["primitive", "implementation"])
    cells = [
        [row["primitive"], row["implementation"], *(_whole(row[name]) for name in _SECTIONS)]
        for row in records(sized)
    ]
    headings = ["primitive", "implementation", *_SECTIONS.values()]
    return Table("Code size in bytes", headings, "llrrr", cells)


def _whole(value: float) -> str:
    return f"{value:,.0f}" if value >= 0 else ""
