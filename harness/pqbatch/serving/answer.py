"""The advice for each operation in words, as a table and as a plot."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pqbatch.report import styles
from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.plots import Plot, dress, label, legend, panels
from pqbatch.report.table import Table
from pqbatch.report.units import figure, time_unit_for
from pqbatch.results.choosing import budget_to_try
from pqbatch.results.reading import Run
from pqbatch.serving.policies import MOST_CORES, RESERVE, Demand, Policy, ServerAdvice, advise
from pqbatch.serving.served import ServedOperation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CALLS_FOR_A_TAIL = 500
_NOTABLE_PAUSES = 0.003


def advice_chapter(run: Run, operations: Sequence[ServedOperation], demand: Demand) -> Chapter:
    advised = [(served, advise(served.offers, demand, served.spells)) for served in operations]
    answers = [[served.title, answer(served, advice, demand, run)] for served, advice in advised]
    asked = (
        f"p99 within {_time(demand.latency_ns)} at {demand.rate_per_s:,.10g} requests a second on "
        f"{_cores(demand.cores)}"
    )
    table = Table(
        f"For {asked}", ["operation", "answer"], "ll", answers, prose_widths={"answer": 70}
    )
    return Chapter(
        name="advice",
        title=f"Advice from run {run.name} on {run.machine.get('cpu', 'an unknown machine')}",
        subtitle="Simulated from measured calls, with Poisson arrivals.",
        warnings=list(_warnings(operations)),
        conclusions=[Part(table)],
        details=[
            Part(_table(each.title, advice, demand), _plot(each.title, advice, demand))
            for each, advice in advised
        ],
    )


def answer(served: ServedOperation, advice: ServerAdvice, demand: Demand, run: Run) -> str:
    doubt = ""
    if math.isinf(served.more_budget):
        doubt = " The run has too few paired rounds to tell whether anything else is better."
    elif served.more_budget:
        budget = budget_to_try(served.more_budget, run.budget_s)
        doubt = f" The run cannot tell whether anything else is better; {budget} would."
    chosen, single = advice.chosen, advice.policies[0]
    if not chosen or not advice.cores:
        never = single.offer.batch == 1 and not any(each.pays for each in served.offers[1:])
        return "Do not batch. " * never + _why_nothing_fits(served, advice) + doubt
    batch = chosen.offer.batch
    how = f"Batch up to {batch} and wait at most {_time(chosen.wait_ns)}"
    if batch == 1:
        how = "Do not batch"
    elif not chosen.wait_ns:
        how = f"Batch up to {batch} of what is waiting, and never wait"
    more = f"This rate needs more cores: {advice.cores}{_pauses(served)}. "
    more *= advice.cores > demand.cores
    against = f" ({single.least_cores:.2f} unbatched)" * (single.offer.batch == 1 < batch)
    return (
        f"{more}{how}, with {chosen.offer.implementation}: p99 under {_time(chosen.p99)}, "
        f"{chosen.busy_cores:.2f} cores busy{against}.{doubt}"
    )


def _why_nothing_fits(served: ServedOperation, advice: ServerAdvice) -> str:
    least_cores = min(policy.least_cores for policy in advice.policies if policy.offer.pays)
    if least_cores >= advice.policies[0].most_load * MOST_CORES:
        return f"This rate needs more cores: over {MOST_CORES:,}."
    return (
        "No number of cores meets this budget: one call is too often slower than "
        f"that{_pauses(served)}."
    )


def _pauses(served: ServedOperation) -> str:
    share = served.spells.paused_share if served.spells else 0
    return f", on a machine that pauses a core for {share:.1%} of the time" * (
        share > _NOTABLE_PAUSES
    )


def _warnings(operations: Sequence[ServedOperation]) -> Iterator[str]:
    if not all(served.has_single_calls for served in operations):
        yield (
            "This run timed slices of several calls, so the spread of single calls is inferred "
            "from theirs. To measure it, run it again with --per-call."
        )
    elif (fewest := min(each.fewest_calls for each in operations)) < _CALLS_FOR_A_TAIL:
        yield f"Some cases have only {fewest} calls, too few for a p99; raise the run's --budget."
    if shared := [served.title for served in operations if served.shares_a_key]:
        yield (
            f"{', '.join(shared)}: these hold only where the requests share a key. A TLS server "
            "encapsulates to a different key each time."
        )


def _table(title: str, advice: ServerAdvice, demand: Demand) -> Table:
    unit = time_unit_for(demand.latency_ns)

    def row(policy: Policy) -> list[str]:
        start = [str(policy.offer.batch), policy.offer.implementation]
        load, objection = policy.busy_cores / demand.cores, policy.objection(demand)
        if not (outcome := policy.outcome):
            return [*start, "", "", "", "", f"{load:.0%}", objection]
        times = [figure(ns / unit.scale) or "0" for ns in (policy.wait_ns, outcome.p50, policy.p99)]
        fit = objection or "meets it"
        filled = f"{outcome.mean_batch:.1f}"
        return [*start, filled, *times, f"{load:.1%}", "use" if policy is advice.chosen else fit]

    times = [f"{name} ({unit.symbol})" for name in ("longest wait", "p50", "p99")]
    headings = ["batch", "implementation", "mean batch", *times, "CPU", "budget"]
    most_load = advice.policies[0].most_load
    notes = [
        f"Simulated from measured calls and spells, with {RESERVE - 1:.0%} added to each call.",
        "The p99 allows for pauses three times as common as the run met.",
        f"CPU is the share of {_cores(demand.cores)}; at most {most_load:.0%} is advised.",
    ]
    return Table(title, headings, "rlrrrrrl", list(map(row, advice.policies)), notes)


def _plot(title: str, advice: ServerAdvice, demand: Demand) -> Plot:
    unit = time_unit_for(demand.latency_ns)
    stable = [(policy.offer.batch, policy.outcome) for policy in advice.policies if policy.outcome]
    sizes = [policy.offer.batch for policy in advice.policies]

    def draw(canvas: Figure) -> None:
        latency, cpu = panels(canvas, 2)
        names = list(dict.fromkeys(policy.offer.implementation for policy in advice.policies))
        # The two percentiles take their colours with the implementations, so that none is shared.
        tail, median, *looks = styles.distinct_styles(["", "", *(n.split()[0] for n in names)])
        for name, field, look in (("p99", "tail", tail), ("p50", "p50", median)):
            times = [getattr(outcome, field) / unit.scale for _, outcome in stable]
            latency.plot([size for size, _ in stable], times, **look, label=name)
        latency.axhline(demand.latency_ns / unit.scale, color=styles.GREY, ls=":", label="budget")
        shares = [100 * policy.busy_cores / demand.cores for policy in advice.policies]
        cpu.plot(sizes, shares, color=styles.GRID, lw=1)
        for policy, share in zip(advice.policies, shares, strict=True):
            look = looks[names.index(name := policy.offer.implementation)] | {"linestyle": ""}
            cpu.plot(policy.offer.batch, share, **look, label=label(name))
            if policy is advice.chosen:
                cpu.plot(policy.offer.batch, share, **styles.RING, label="the size to use")
        dress(latency, label(title), "largest batch", f"latency ({unit.symbol})", sizes)
        dress(cpu, "CPU use", "largest batch", f"% of {_cores(demand.cores)}", sizes)
        cpu.set(yscale="linear", ylim=(0, 1.1 * max(shares)))
        pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in (latency, cpu))
        keys = {name: handle for each in pairs for handle, name in each}
        legend(canvas, list(keys.values()), list(keys))

    return Plot(title, title, "Each size has the wait that suits it best.", draw)


def _time(ns: float) -> str:
    unit = time_unit_for(ns)
    return f"{figure(ns / unit.scale)} {unit.symbol}"


def _cores(count: int) -> str:
    return f"{count} core{'s' * (count > 1)}"
