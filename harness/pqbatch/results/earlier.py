"""Runs of pqbatch 0.1, as tables show them. Their files, and what `load_run` gives, are unchanged.

Their gains were against the declared baseline alone, and they gave a ratio after any effort.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from pqbatch.base import paths
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.primitives import read_primitives
from pqbatch.results import statistics
from pqbatch.results.columns import FOUR_CALLS, MEDIANS, TOO_FEW
from pqbatch.results.reading import Run, own_slices, records
from pqbatch.results.summary import Row, estimate_columns, estimate_of

NOTICES = {
    MEDIANS: "This run was summarised by medians, as pqbatch 0.1 did, and not by means. Medians "
    "understate code whose time depends on its input; time such code again.",
    FOUR_CALLS: "This run has four calls of each case, as pqbatch 0.1 counted them. Its brackets "
    "are their range, and no 95% interval; count code whose work depends on its input again.",
}
_RATIOS = {"speedup": "baseline", "gain": "gain_baseline", "over_floor": "", "over_predicted": ""}


def revised(run: Run) -> Run:
    return replace(run, summary=revised_rows(run.summary)) if run.method in NOTICES else run


def revised_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The rows may be of several runs, which a column `run` then tells apart."""
    if not table["method"].isin(NOTICES).any():
        return table
    rows = list(records(table))
    earlier = [row for row in rows if row["method"] in NOTICES]
    singles = {_place(row, row["case"]): dict(row) for row in earlier if row["batch"] == 1}
    for row in earlier:
        row.update(_blocks().get(row["primitive"], {}))
        own = str(CaseName.of(row)._replace(batch=1, threads=1))
        if (single := singles.get(_place(row, own))) and single["gain"] > 1:
            row.update(_against_itself(row, single))
        if has_too_few_rounds(row) and TOO_FEW not in row["detail"]:
            row["detail"] = "; ".join(filter(None, [TOO_FEW, row["detail"]]))
            for name in (name for name, label in _RATIOS.items() if row.get(label) != row["case"]):
                row.update(estimate_columns(name, statistics.NOTHING))
    return pd.DataFrame(rows, index=table.index)


def has_too_few_rounds(row: Mapping[str, Any]) -> bool:
    slices = row["processes"] * row["rounds"]
    if row["method"] != MEDIANS or row["status"] != "ok" or math.isnan(slices):
        return False
    return not statistics.is_ample(row["processes"], slices, row["ns_per_item"] * row["batch"])


def by_medians(run: Run) -> Run:
    """Return a run of means with its costs as medians, to set it beside a run that has those."""
    slices, rows = own_slices(run), list(records(run.summary))
    for row in rows:
        if (own := slices.get(CaseName.of(row))) is not None:
            own = own.assign(cost=own["ns"] / own["calls"] / own["batch"])
            grid = own.pivot(index="process", columns="round", values="cost").to_numpy()
            row.update(estimate_columns("ns_per_item", statistics.typical(grid)))
    return replace(run, summary=pd.DataFrame(rows))


def _place(row: Row, case: str) -> tuple[object, ...]:
    return row.get("run"), row["machine"], case


def _against_itself(row: Row, single: Row) -> Row:
    """Both gains are against one baseline, so their ratio is the gain over its own batch 1."""
    own, other = estimate_of(row, "gain"), estimate_of(single, "gain")
    if row["case"] == single["case"]:
        gain = statistics.Estimate(1, 1, 1)
    elif row["method"] == MEDIANS:
        gain = statistics.unpaired_ratio([other, own], [single["processes"], row["processes"]])
    else:
        gain = statistics.Estimate(
            own.value / other.value, own.low / other.high, own.high / other.low
        )
    return {
        **{"gain_baseline": single["case"], **estimate_columns("gain", gain)},
        "single_item_baseline": single["gain_baseline"],
        **estimate_columns("single_item_speedup", other),
    }


@cache
def _blocks() -> dict[str, Row]:
    files = sorted(paths.built_in_plugins().glob("*.toml"))
    return {each.name: each.item_columns() for file in files for each in read_primitives(file)}
