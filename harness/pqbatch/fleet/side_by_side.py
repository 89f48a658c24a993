"""Two stored runs side by side. They were not timed in pairs, so a difference is only a hint."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from pqbatch.errors import ExitStatus
from pqbatch.report.rehearsals import marked_table
from pqbatch.report.run_tables import name_across_runs
from pqbatch.report.table import Table
from pqbatch.report.units import Unit, blocks_of, cost_text, fitting_unit
from pqbatch.results import earlier, stand_ins, statistics
from pqbatch.results.columns import MEANS, MEDIANS, UNKNOWN_MACHINE
from pqbatch.results.likeness import machine_name, slice_kind, why_other_machine, why_other_measure
from pqbatch.results.reading import Run, by_machine, clock_of, records
from pqbatch.results.statistics import LEAST_REAL_GAIN, Estimate
from pqbatch.results.summary import Row, estimate_of, units_of

SLOWER, FASTER, UNCLEAR, SAME = "slower", "faster", "unclear", "alike"
FAILED, LOST, NEW = "failed", "lost", "new"


@dataclass(frozen=True)
class Difference:
    """One case. A side that lacks it is empty."""

    first: Row
    second: Row
    ratio: Estimate  # of the second's cost to the first's
    verdict: str


@dataclass(frozen=True)
class Comparison:
    heading: str
    tables: list[Table]
    warnings: list[str]
    differences: list[Difference]
    obstacle: str  # why the runs are not comparable; empty if they are

    def status(self, gated: bool) -> ExitStatus:
        verdicts = {each.verdict for each in self.differences} if gated else set()
        if self.obstacle:
            return ExitStatus.INCONCLUSIVE
        if verdicts & {FAILED, LOST}:
            return ExitStatus.WRONG
        return ExitStatus.SLOWER if SLOWER in verdicts else ExitStatus.FINE


def compare(first: Run, second: Run, threshold: float = LEAST_REAL_GAIN - 1) -> Comparison:
    """Compare the runs machine by machine. `threshold` is a fraction of the first's cost."""
    heading = f"Unpaired comparison of A = {first.folder} and B = {second.folder}"
    ours, theirs = by_machine([earlier.revised(first)]), by_machine([earlier.revised(second)])
    if {first.method, second.method} == {MEANS, MEDIANS}:
        ours, theirs = ([_as_medians(run) for run in side] for side in (ours, theirs))
    pairs = [(a, b) for a in ours for b in theirs if not _obstacle(a, b)]
    obstacle = "" if pairs else _obstacle(ours[0], theirs[0])
    found = [_differences(a, b, threshold) for a, b in pairs]
    differences = [each for some in found for each in some]
    if pairs and not any(each.first and each.second for each in differences):
        obstacle = "they have no case in common"
    if obstacle:
        hint = "`report` with both shows each on its own terms, and x86 beside ARM."
        return Comparison(f"{heading}: not comparable, since {obstacle}.", [], [hint], [], obstacle)

    verdicts = Counter(each.verdict for each in differences if each.verdict)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    tables = [_table(a, some, threshold) for (a, _), some in zip(pairs, found, strict=True)]
    alone = [run for run in (*ours, *theirs) if not any(run is r for pair in pairs for r in pair)]
    warnings = list(_warnings(first, second, alone))
    if first.is_rehearsal:
        tables, warnings = list(map(marked_table, tables)), [stand_ins.NOTICE, *warnings]
    return Comparison(
        f"{heading}: {tally or 'nothing measured'}", tables, warnings, differences, ""
    )


def _as_medians(run: Run) -> Run:
    return earlier.by_medians(run) if run.method == MEANS and not run.is_counted else run


def _obstacle(first: Run, second: Run) -> str:
    for run in (first, second):
        if machine_name(run).startswith(UNKNOWN_MACHINE):
            return f"{run.folder} does not name its machine (`import --machine` does)"
    return why_other_measure(first, second) or why_other_machine(first, second)


def _differences(first: Run, second: Run, threshold: float) -> list[Difference]:
    # Of an imported history, the latest row of a case stands.
    ours, theirs = ({row["case"]: row for row in records(run.summary)} for run in (first, second))
    sides = [(ours.get(case, {}), theirs.get(case, {})) for case in ours | theirs]
    compared = sum(a.get("status") == b.get("status") == "ok" for a, b in sides)
    # Bonferroni's rule: all the intervals hold together.
    confidence = 1 - (1 - statistics.CONFIDENCE) / max(compared, 1)
    seed = first.environment.get("seed")
    is_same_draw = first.is_counted and seed is not None and seed == second.environment.get("seed")
    differences = []
    for a, b in sides:
        ratio = statistics.NOTHING
        if a.get("status") == b.get("status") == "ok":
            ratio = _ratio(a, b, f"{clock_of(first.summary)}_per_item", confidence)
            if is_same_draw and a["rounds"] == b["rounds"]:  # the same calls, so chance has no part
                ratio = statistics.NOTHING._replace(value=ratio.value)
        differences.append(Difference(a, b, ratio, _verdict(a, b, ratio, threshold)))
    return differences


def _ratio(first: Row, second: Row, cost: str, confidence: float) -> Estimate:
    rows = (first, second)
    if all(row["method"] in (MEANS, MEDIANS) and units_of(row) > 1 for row in rows):
        estimates = [estimate_of(row, cost) for row in rows]
        return statistics.unpaired_ratio(estimates, list(map(units_of, rows)), confidence)
    return statistics.NOTHING._replace(value=second[cost] / first[cost])


def _verdict(first: Row, second: Row, ratio: Estimate, threshold: float) -> str:
    if second.get("status") == "failed":
        return FAILED
    if math.isnan(ratio.value):
        return LOST if first.get("status") == "ok" else NEW if second.get("status") == "ok" else ""
    if 1 / (1 + threshold) <= ratio.value <= 1 + threshold:
        return UNCLEAR if ratio.high > 1 + threshold else SAME
    if ratio.low <= 1 <= ratio.high:
        return UNCLEAR
    return SLOWER if ratio.value > 1 else FASTER


def _table(first: Run, differences: list[Difference], threshold: float) -> Table:
    timed = first.summary[first.summary["status"] == "ok"]
    units = {name: fitting_unit(rows) for name, rows in timed.groupby("primitive")}
    rows = []
    for each in differences:
        row = each.first or each.second
        unit = units.get(row["primitive"]) or fitting_unit(pd.DataFrame([row]))
        measured = [side for side in (each.first, each.second) if side.get("status") == "ok"]
        low, high = each.ratio.low, each.ratio.high
        ratio = "" if math.isnan(each.ratio.value) else f"{each.ratio.value:.3f}"
        rows.append(
            [
                f"{row['primitive']} {row['operation']}",
                name_across_runs(measured or [row]),
                str(row["batch"]),
                *(_cost(side, unit) for side in (each.first, each.second)),
                ratio + ("" if math.isnan(low) else f" [{low:.3f}, {high:.3f}]"),
                each.verdict,
                *(_gain(side) for side in (each.first, each.second)),
            ]
        )
    headings = ["operation", "implementation", "batch", "A per item", "B per item", "B/A", "B is"]
    notes = [f"Slower or faster: by more than {threshold * 100:g}%, and any interval leaves out 1."]
    if any(each.ratio.low > 0 for each in differences):
        notes.append("The intervals hold together at 95%, for chance within each run alone.")
    if not any(gain for row in rows for gain in row[-2:]):
        return Table(machine_name(first), headings, "llrrrrl", [row[:-2] for row in rows], notes)
    notes.append("Each gain is paired within its own run, so it moves less with the machine.")
    return Table(machine_name(first), [*headings, "gain A", "gain B"], "llrrrrlrr", rows, notes)


def _cost(row: Row, unit: Unit) -> str:
    if row.get("status") != "ok":
        return str(row.get("status", "absent"))
    return cost_text(row[f"{unit.clock}_per_item"] / unit.scale / blocks_of(row), unit, row)


def _gain(row: Row) -> str:
    return f"{row['gain']:.2f}x" if row.get("gain", math.nan) > 0 else ""


def _warnings(first: Run, second: Run, alone: list[Run]) -> Iterator[str]:
    if first.is_counted:
        yield (
            "The runs are unpaired. Counts do not move with the machine's load, but they may with "
            "the inputs, which the seed decides."
        )
    else:
        yield (
            "The runs are unpaired: whatever else changed between them, such as load or clock "
            "rate, shows as a difference, and no interval covers it. `regress` times two builds "
            "in pairs."
        )
    if first.method != second.method:
        both = "" if first.is_counted else " Here the costs of both are medians."
        yield f"A was summarised by {first.method} and B by {second.method}.{both}"
    elif first.method in earlier.NOTICES:
        yield f"Both were summarised by {first.method}, as pqbatch 0.1 did."
    if first.is_imported:
        yield "Both are imported and unchecked."
    for run in (first, second):
        if not run.environment.get("finished"):
            yield f"{run.folder} is unfinished."
    if slice_kind(first) != slice_kind(second):
        yield f"They differ in their slices: {slice_kind(first)} and {slice_kind(second)}."
    for key in ("governor", "cores", "kernel"):
        ours, theirs = first.machine.get(key), second.machine.get(key)
        if ours and theirs and ours != theirs:
            yield f"They differ in {key}: {ours} and {theirs}."
    for run in alone:
        yield f"The rows of {run.folder} from {machine_name(run)} have nothing to be compared with."
