"""Speedups against another baseline than a run stored, from the pairs that it timed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins.case_name import CaseName
from pqbatch.results.columns import SAMPLES_FILE, TOO_FEW
from pqbatch.results.environment import sources
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import Run, records
from pqbatch.results.statistics import CONFIDENCE, NOTHING, Estimate
from pqbatch.results.summary import Row, estimate_columns, estimate_of

ASKED_BASELINE = "asked_baseline"  # a column, in rows whose speedups were computed anew
# How the remarks begin that a run makes about a row's speedup.
_OF_THE_SPEEDUP = ("its baseline", "it has no knob", TOO_FEW)


class Comparisons:
    """The run must be of one machine. A baseline is an implementation's name, or KNOB=VALUE."""

    def __init__(self, run: Run) -> None:
        self.pairs = Pairs(run)
        self._defaults: dict[str, dict[str, str]] = {
            owner: dict(knobs)
            for plugin in run.environment.get("plugins", {}).values()
            for owner, knobs in plugin.get("knob_defaults", {}).items()
        }
        self._rows: dict[tuple[str, str], list[Row]] = {}
        for row in records(run.summary[run.summary["status"] == "ok"]):
            case = CaseName.of(row)
            self._rows.setdefault((case.owner, case.operation), []).append(row)
            for knob in case.settings:
                self._defaults.setdefault(case.owner, {}).setdefault(knob, "")

    def settings(self, row: Row) -> dict[str, str]:
        """Return the value of each knob that the row's code has, named or not."""
        case = CaseName.of(row)
        return self._defaults.get(case.owner, {}) | case.settings

    def rival(self, row: Row, baseline: str) -> Row | None:
        """Return the case that `run --baseline` sets the row against.

        If the run lacks that batch size, it is the nearest smaller one, or else the smallest.
        """
        alike = self._alike(row, baseline, row["threads"])
        fitting = [each for each in alike if each["batch"] <= row["batch"]]
        if fitting:
            return max(fitting, key=lambda each: each["batch"])
        return min(alike, key=lambda each: each["batch"], default=None)

    def single(self, row: Row, baseline: str) -> Row | None:
        """Return the baseline's way of doing one item of the row's job, on one thread."""
        return next((each for each in self._alike(row, baseline, 1) if each["batch"] == 1), None)

    def speedup(self, row: Row, rival: Row) -> Estimate:
        if row["case"] == rival["case"]:
            return Estimate(1, 1, 1)
        for label, column in (("baseline", "speedup"), ("gain_baseline", "gain")):
            if row[label] == rival["case"] and row[column] > 0:
                return estimate_of(row, column)
        return self.pairs.speedup(CaseName.of(row), CaseName.of(rival), CONFIDENCE)

    def _alike(self, row: Row, baseline: str, threads: int) -> list[Row]:
        """A knob that both have must be set alike, since it may change the job."""
        case = CaseName.of(row)
        knob, is_setting, value = baseline.partition("=")
        owner = case.owner if is_setting else f"{case.primitive}/{baseline}"
        defaults = self._defaults.get(owner, {})
        named = {name: text for name, text in case.settings.items() if name in defaults}
        named |= {knob: value} if is_setting else {}
        alike = [
            each
            for each in self._rows.get((owner, case.operation), [])
            if each["threads"] == threads and self.settings(each) == defaults | named
        ]
        # A run may hold one case twice: with a default spelled out, and without.
        return sorted(alike, key=lambda each: CaseName.of(each).settings != named)


def parse_baseline(text: str) -> str:
    return "=".join(part.strip() for part in text.lower().split("="))


def asked_baseline(run: Run) -> str:
    """Return what `--baseline` named, for the report or for the run; empty if nothing."""
    if ASKED_BASELINE in run.summary:
        return str(next(iter(run.summary[ASKED_BASELINE].dropna()), ""))
    selections = (list(each.get("selection") or []) for each in sources(run.environment))
    named = {dict(pairwise(words)).get("--baseline", "") for words in selections}
    return named.pop() if len(named) == 1 else ""


def require_baseline(baseline: str, runs: Sequence[Run], primitives: Collection[str]) -> None:
    """Refuse a baseline that none of the runs measured for any of these primitives."""
    if "/" in baseline:
        alone = baseline.partition("/")[2]
        raise InputError(f"a baseline is an implementation alone, as in {alone}")
    if all(run.is_imported for run in runs):
        raise InputError(
            f"{runs[0].folder} is imported, so none of its cases were timed in pairs; it has no "
            "speedups"
        )
    own = [
        (row, comparisons.settings(row))
        for run in runs
        if not run.is_imported
        for comparisons in [Comparisons(run)]
        for row in records(run.summary[run.summary["primitive"].isin(primitives)])
    ]
    knob, is_setting, value = baseline.partition("=")
    if is_setting:
        if not (values := {settings[knob] for _, settings in own if knob in settings}):
            raise unknown_name("knob", knob, (name for _, settings in own for name in settings))
        if value not in values:
            hint = " (only those that the run timed)"
            raise unknown_name(f"value of knob {knob}", value, filter(None, values), hint)
        return
    if not (its := [row for row, _ in own if row["implementation"] == baseline]):
        timed = (row["implementation"] for row, _ in own if row["status"] == "ok")
        raise unknown_name("baseline implementation", baseline, timed)
    if all(row["status"] != "ok" for row in its):
        raise InputError(f"the baseline {baseline} was not measured: {its[0]['detail']}")


def against(run: Run, baseline: str, cases: Collection[str]) -> Run:
    """Return a run of one machine with the speedups of these cases and their rivals made anew."""
    if run.is_imported or run.summary.empty:
        return run
    comparisons, rows = Comparisons(run), list(records(run.summary))
    measured = [row for row in rows if row["status"] == "ok"]
    rivals = {row["case"]: comparisons.rival(row, baseline) for row in measured}
    needed = {rival["case"] for case in cases if (rival := rivals.get(case))}
    if needed and not run.has_samples:
        raise InputError(
            f"{run.folder} has no {SAMPLES_FILE}, and another baseline is computed from the pairs "
            "in it; put it back, or run again with --baseline"
        )
    for row in measured:
        # The others lose their speedups, so that no table mixes two kinds.
        is_wanted = row["case"] in cases or row["case"] in needed
        row.update(_compared(row, rivals[row["case"]], baseline, comparisons, is_wanted))
    summary = pd.DataFrame(rows, index=run.summary.index).assign(**{ASKED_BASELINE: baseline})
    return replace(run, summary=summary)


def _compared(
    row: Row, rival: Row | None, baseline: str, comparisons: Comparisons, is_wanted: bool
) -> Row:
    cells: Row = {"baseline": "", **estimate_columns("speedup", NOTHING)}
    if not is_wanted:
        return cells
    pair = [CaseName.of(each) for each in (row, rival or row)]
    is_paired = bool(rival and comparisons.pairs.rounds(pair))
    if rival and is_paired:
        speedup = comparisons.speedup(row, rival)
        cells = {"baseline": rival["case"], **estimate_columns("speedup", speedup)}
    remarks = [each for each in row["detail"].split("; ") if not each.startswith(_OF_THE_SPEEDUP)]
    remarks += _remarks(row, rival, baseline, comparisons, is_paired)
    return cells | {"detail": "; ".join(filter(None, remarks))}


def _remarks(
    row: Row, rival: Row | None, baseline: str, comparisons: Comparisons, is_paired: bool
) -> Iterator[str]:
    knob, is_setting, _ = baseline.partition("=")
    if is_setting and knob not in comparisons.settings(row):
        yield f"it has no knob {knob}"
    elif not rival:
        yield f"its baseline {baseline} was not measured on this job"
    elif not is_paired:
        yield f"its baseline {rival['case']} was not timed in the same rounds"
    compared = [row, rival] if rival and is_paired else [row]
    if not all(comparisons.pairs.yields_ratios(CaseName.of(each)) for each in compared):
        yield TOO_FEW
    if compared[-1]["cpu_features"] != row["cpu_features"]:
        yield "its baseline uses another instruction set"
