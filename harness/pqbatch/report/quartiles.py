"""SUPERCOP's stabilized quartiles of the slices of a run that was measured here."""

from pqbatch.plugins.case_name import CaseName
from pqbatch.report.run_tables import series_name, topics
from pqbatch.report.table import Table
from pqbatch.report.units import Unit, blocks_of, figure
from pqbatch.results.reading import Run, own_slices, records
from pqbatch.results.statistics import stabilized_quartiles

_HEADINGS = ["operation", "implementation", "batch", "StQ1", "StQ2", "StQ3", "per item", "slices"]
_NOTE = (
    "As SUPERCOP defines them, but of slices and not of single calls: each is the mean of a "
    "quarter of the sorted slices, centred on a quartile."
)


def table(run: Run, unit: Unit | None = None) -> Table:
    """The run must be of one machine. An imported one has its quartiles in its own table."""
    is_measured = not run.is_imported and any(run.summary["status"] == "ok")
    rows = _rows(run, unit) if is_measured else []
    return Table("Stabilized quartiles", _HEADINGS, "llrrrrlr", rows, [_NOTE])


def _rows(run: Run, unit: Unit | None) -> list[list[str]]:
    by_case = own_slices(run)
    rows = []
    for topic in topics(run, unit):
        for row in (row for series in topic.series() for row in records(series)):
            if (slices := by_case.get(CaseName.of(row))) is None:
                continue
            costs = (slices[topic.unit.clock] / slices["calls"] / slices["batch"]).dropna()
            if len(costs):
                quartiles = map(
                    figure, stabilized_quartiles(costs / topic.unit.scale / blocks_of(row))
                )
                symbol = topic.unit.symbol + f"/{row['block']}" * (blocks_of(row) > 1)
                cells = [*quartiles, symbol, str(len(costs))]
                rows.append([topic.title, series_name(row), str(row["batch"]), *cells])
    return rows
