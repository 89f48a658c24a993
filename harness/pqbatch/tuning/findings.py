"""A sweep and its fits, as tables."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from pqbatch.report.table import Table
from pqbatch.report.units import Unit, figure, time_unit_for
from pqbatch.results.choosing import Choice, budget_to_try
from pqbatch.results.statistics import Estimate
from pqbatch.tuning import models
from pqbatch.tuning.sweeps import Setting, SettingTimes, spell, thread_count


def sweep_tables(
    sweep: SettingTimes, batches: Sequence[int], budget_s: float | None = None
) -> Iterator[Table]:
    yield from (_settings_table(sweep, batch, budget_s) for batch in batches)
    yield _staircase_table(sweep)


def _name(setting: Setting, varied: set[str]) -> str:
    return spell(pair for pair in setting if pair[0] in varied)


def _advice(choice: Choice[Setting], varied: set[str], budget_s: float | None) -> str:
    if math.isinf(choice.more_budget):
        return "Too few rounds to tell, so no setting was saved; raise --budget."
    reason = "it was shown to be faster" if choice.better else "no other was shown to be faster"
    if choice.more_budget:
        reason += f"; {budget_to_try(choice.more_budget, budget_s)} would tell if one is better"
    return f"Use {_name(choice.chosen, varied)}: {reason}."


def _settings_table(sweep: SettingTimes, batch: int, budget_s: float | None) -> Table:
    times, varied = sweep.batch_ns[batch], sweep.varied()
    unit = time_unit_for(min(times.values()))
    # A curve for each choice that is not a number. t = 0 leaves the choice to the plug-in.
    curves: dict[str, list[Setting]] = defaultdict(list)
    for setting in sorted(times, key=lambda setting: thread_count(setting, varied)):
        choices = spell((k, v) for k, v in setting if k in varied and not v.isdecimal())
        curves[choices if thread_count(setting, varied) else "automatic"].append(setting)

    rows, notes = [], [f"Best measured: {_name(sweep.best(batch), varied)}."]
    if batch in sweep.advice:
        notes.insert(0, _advice(sweep.advice[batch], varied, budget_s))
    for choices, settings in curves.items():
        threads = [thread_count(setting, varied) for setting in settings]
        measured = [times[setting] / unit.scale for setting in settings]
        overhead = waves = None
        if min(threads) > 0:
            overhead = models.fit_overhead(threads, measured)
            waves = models.fit_waves(batch, threads, measured)
            findings = [*_overhead_findings(overhead, threads, unit), _wave_finding(waves, unit)]
            notes += [f"{choices}: {line}" if choices else line for line in findings]
        for i, setting in enumerate(settings):
            errors = [
                f"{fit.predicted[i] / measured[i] - 1:+.1%}" if fit else ""
                for fit in (overhead, waves)
            ]
            rows.append(
                [_name(setting, varied), str(threads[i] or ""), figure(measured[i]), *errors]
            )
    headings = ["setting", "t", f"{unit.symbol}/batch", "T(t) residual", "wave residual"]
    return Table(f"{sweep.title}, batch {batch}", headings, "lrrrr", rows, notes).without_empty()


def _overhead_findings(
    fit: models.OverheadFit | None, threads: Sequence[int], unit: Unit
) -> Iterator[str]:
    model = "T(t) = alpha + beta/t + gamma t"
    if fit is None:
        yield f"{model} is undetermined: it needs 4 values of t, and has {len(set(threads))}."
        return
    parameters = {"alpha": fit.alpha, "beta": fit.beta, "gamma": fit.gamma}
    yield f"{model}, in {unit.symbol}, with 95% intervals:"
    yield from (f"  {name} = {_with_interval(value)}" for name, value in parameters.items())
    if fit.optimum:
        outside = not min(threads) <= fit.optimum.value <= max(threads)
        caveat = ", outside what was measured" * outside
        yield f"  t* = sqrt(beta/gamma) = {_with_interval(fit.optimum)}{caveat}"
        return
    causes = [
        f"{name} is {'negative' if value.high < 0 else 'undetermined (its interval holds 0)'}"
        for name, value in (("gamma", fit.gamma), ("beta", fit.beta))
        if value.low <= 0
    ]
    yield f"  {' and '.join(causes)}, so the data do not determine t*."


def _wave_finding(fit: models.WaveFit | None, unit: Unit) -> str:
    if fit is None:
        return "The wave model is undetermined: it needs 3 values of t."
    return (
        f"Wave model: a wave takes {figure(fit.latency)} {unit.symbol} up to about "
        f"{figure(fit.knee)} items, and longer in proportion beyond."
    )


def _with_interval(estimate: Estimate) -> str:
    return f"{estimate.value:.5g} [{estimate.low:.3g}, {estimate.high:.3g}]"


def _staircase_table(sweep: SettingTimes) -> Table:
    varied = sweep.varied()
    by_setting: dict[Setting, dict[int, float]] = defaultdict(dict)
    for batch, times in sweep.batch_ns.items():
        for setting, ns in times.items():
            by_setting[setting][batch] = ns
    rows = []
    for setting, batch_ns in by_setting.items():
        t = thread_count(setting, varied)
        if t and len(errors := np.abs(models.staircase_errors(t, batch_ns))):
            figures = [str(t), str(len(errors)), f"{np.median(errors):.1%}", f"{errors.max():.1%}"]
            rows.append([_name(setting, varied), *figures])
    headings = ["setting", "t", "batches", "median error", "largest error"]
    note = "Batches above t, predicted from those up to t: T(N) = floor(N/t) W(t) + W(N mod t)."
    return Table(f"{sweep.title}, staircase", headings, "lrrrr", rows, [note])
