"""The rows of summary.csv: every case of the plan, with its figures or the reason it has none."""

from collections.abc import Iterator

from pqbatch.results.columns import CASE_COLUMNS, TIME
from pqbatch.results.journal import Journal
from pqbatch.results.summary import GroupCounts, GroupSamples, Row
from pqbatch.timing.case import Case
from pqbatch.timing.plan import Plan

UNFINISHED = "not measured yet: the run is unfinished, and --resume finishes it"


def group_rows(plan: Plan, group: str, journal: Journal, machine: str, metric: str) -> list[Row]:
    complete = journal.is_complete(group)
    figures = GroupSamples if metric == TIME else GroupCounts
    samples = figures(journal.samples.get(group, []) if complete else [])
    state = journal.state
    rows = []
    for case in (case for case in plan.groups[group] if plan.homes[case] == group):
        implementation = case.implementation
        row: Row = {
            **dict(zip(CASE_COLUMNS, case.key, strict=True)),
            "metric": metric,
            "machine": machine,
            "build": implementation.plugin.build,
            "lanes": implementation.lanes,
            "shares_work": int(case.operation.shares_work),
            "cpu_features": " ".join(implementation.cpu_features),
        }
        if failure := state.failed.get(str(implementation)):
            row |= {"status": "failed", "detail": failure}
        elif not samples.has(case.key):
            reason = "the clock gave no usable times" if complete else UNFINISHED
            row |= {"status": "skipped", "detail": state.skipped.get(str(case), reason)}
            row["proof"] = state.proofs.get(str(case))
        else:
            row |= {"status": "ok", "detail": "; ".join(_remarks(plan, case, samples))}
            row |= samples.costs(case.key) | _ratios(plan, case, samples)
            row["proof"] = state.proofs[str(case)]
            row["setup"] = state.setups.get(str(case))
            row["distinct_inputs"] = state.distinct_inputs[str(case)]
        rows.append(row)
    return rows


def _ratios(plan: Plan, case: Case, samples: GroupSamples) -> Row:
    row: Row = {}
    for column, label_column, baseline in (
        ("speedup", "baseline", plan.speedup_baselines.get(case)),
        ("gain", "gain_baseline", plan.gain_baselines.get(case)),
    ):
        if baseline and samples.has(baseline.key):
            row |= {label_column: str(baseline), **samples.ratio(column, case.key, baseline.key)}
    for name, models in (("floor", plan.floors), ("predicted", plan.predictions)):
        terms = {term.key: items for term, items in models.get(case, {}).items()}
        if terms and all(map(samples.has, terms)):
            row |= samples.against_sum(name, case.key, terms)
    return row


def _remarks(plan: Plan, case: Case, samples: GroupSamples) -> Iterator[str]:
    if note := plan.notes.get(case):
        yield note
    if baseline := plan.speedup_baselines.get(case):
        if not samples.has(baseline.key):
            yield f"its baseline {baseline} has no {samples.noun}"
        elif baseline.implementation.cpu_features != case.implementation.cpu_features:
            yield "its baseline uses another instruction set"
    if rejected := samples.rejected_slices(case.key):
        yield f"{rejected} slices were rejected because the clock did not advance"
