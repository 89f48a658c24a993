"""The rows of summary.csv: every case of the plan, with its figures or the reason it has none."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pqbatch.measure.journal import Journal
from pqbatch.measure.plan import Plan
from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog
from pqbatch.results.columns import MEANS, TOO_FEW, spell_checks
from pqbatch.results.summary import GroupSamples, Row, estimate_columns

UNFINISHED = "not measured yet: the run is unfinished, and --resume finishes it"
RECALLS = "it is faster on inputs that it has seen, so it was given none twice"


def group_rows(plan: Plan, group: str, journal: Journal, catalog: Catalog) -> list[Row]:
    complete = journal.is_complete(group)
    samples = journal.figures(group) if complete else GroupSamples()
    state = journal.state
    series: dict[Case, list[Case]] = {}
    for case in plan.groups[group]:
        series.setdefault(replace(case, batch=1), []).extend([case] * samples.has(case.name))
    best = {name: _faster(sizes, samples) for name, sizes in series.items() if len(sizes) > 1}
    rows = []
    for case in (case for case in plan.groups[group] if plan.homes[case] == group):
        implementation = case.implementation
        row: Row = {
            **case.name._asdict(),
            **catalog.primitive(implementation.primitive).item_columns(),
            "metric": journal.metric,
            "method": MEANS,
            "machine": catalog.machine.cpu,
            "build": implementation.plugin.build,
            "lanes": implementation.lanes,
            "shares_work": int(case.operation.shares_work),
            "cpu_features": " ".join(implementation.cpu_features),
            "library": implementation.library,
            "key_form": case.operation.key_form,
        }
        if failure := state.failed.get(case.name.owner):
            row |= {"status": "failed", "detail": failure}
        elif not samples.has(case.name):
            reason = "the clock gave no usable times" if complete else UNFINISHED
            row |= {"status": "skipped", "detail": state.skipped.get(case.name, reason)}
            row["proof"] = state.proofs.get(case.name)
        else:
            remarks = [*_remarks(plan, case, samples), *[RECALLS] * (case.name in state.recalling)]
            if omitted := state.omitted_checks.get(case.name, ""):
                remarks.insert(0, f"it leaves out {spell_checks(omitted)}")
            row["omitted_checks"] = omitted
            row["input_checks"] = state.input_checks.get(case.name)
            row |= {"status": "ok", "detail": "; ".join(remarks)}
            row |= samples.costs(case.name) | _ratios(plan, case, samples)
            if cheapest := best.get(replace(case, batch=1)):
                row |= estimate_columns("over_best", samples.speedup(cheapest.name, case.name))
            row["proof"] = state.proofs[case.name]
            row["setup"] = state.setups.get(case.name)
            row["distinct_inputs"] = state.distinct_inputs[group][case.name] * row["processes"]
        rows.append(row)
    return rows


def widest_margin(plan: Plan, group: str, samples: GroupSamples) -> float:
    """Return how uncertain the group's least certain comparison is, as a fraction.

    A case that has no baseline in the group is set against the group's first. Of a lone case,
    it is the cost that counts.
    """
    cases = [case for case in plan.groups[group] if samples.has(case.name)]
    models = (terms for each in (plan.floors, plan.predictions) for terms in map(each.get, cases))
    guests = {term for terms in models for term in terms or ()}
    margins = [0.0]
    for case in (case for case in cases if case not in guests):
        links = (each.get(case, ()) for each in (plan.speedup_baselines, plan.gain_baselines))
        baselines = {_faster(choices, samples) for choices in links} - {None}
        margins += [samples.speedup(case.name, b.name).margin for b in baselines or cases[:1] if b]
    if len(cases) == 1:
        margins = [samples.cost(cases[0].name).margin]
    return max(margins) if all(samples.is_ample(case.name) for case in cases) else math.inf


def _faster(baselines: Sequence[Case], samples: GroupSamples) -> Case | None:
    """Return None unless all were measured, since the one that is missing may be the faster."""
    named = {baseline.name: baseline for baseline in baselines}
    return named[samples.fastest(named)] if named and all(map(samples.has, named)) else None


def _ratios(plan: Plan, case: Case, samples: GroupSamples) -> Row:
    row: Row = {}
    singles = plan.gain_baselines.get(case, ())
    for column, label_column, baselines in (
        ("speedup", "baseline", plan.speedup_baselines.get(case, ())),
        ("gain", "gain_baseline", singles),
    ):
        if baseline := _faster(baselines, samples):
            row[label_column] = str(baseline)
            row |= estimate_columns(column, samples.speedup(case.name, baseline.name))
    if len(singles) > 1 and _faster(singles, samples):
        declared, own = singles
        row["single_item_baseline"] = str(declared)
        row |= estimate_columns("single_item_speedup", samples.speedup(own.name, declared.name))
    for name, models in (("floor", plan.floors), ("predicted", plan.predictions)):
        terms = {term.name: items for term, items in models.get(case, {}).items()}
        if terms and all(
            samples.has(each) and samples.is_ample(each) for each in (case.name, *terms)
        ):
            row |= samples.against_sum(name, case.name, terms)
    return row


def _remarks(plan: Plan, case: Case, samples: GroupSamples) -> Iterator[str]:
    if note := plan.notes.get(case):
        yield note
    baselines = plan.speedup_baselines.get(case, ())
    for missing in (baseline for baseline in baselines if not samples.has(baseline.name)):
        yield f"its baseline {missing} has no {samples.noun}"
    baseline = _faster(baselines, samples)
    if not all(samples.is_ample(each.name) for each in (case, baseline or case)):
        yield TOO_FEW
    if baseline and baseline.implementation.cpu_features != case.implementation.cpu_features:
        yield "its baseline uses another instruction set"
    interrupted, unresolved = samples.dropped_slices(case.name)
    if unresolved:
        yield f"{unresolved} slices were rejected because the clock did not advance"
    if interrupted:
        yield f"{interrupted} slices were dropped for having been interrupted"
