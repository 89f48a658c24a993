"""The advice for each operation in words, as a table and as a plot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pqbatch.report import styles
from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.plots import Plot, dress, label
from pqbatch.report.units import figure, time_unit_for
from pqbatch.results.reading import Run
from pqbatch.serving.policies import MOST_CORES, Advice, Demand, Policy, advise
from pqbatch.serving.workloads import Workload
from pqbatch.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CALLS_FOR_A_TAIL = 500
_SAFE_LOAD = 0.6  # see the checks in docs/advise.md


def advice_chapter(run: Run, workloads: Sequence[Workload], demand: Demand) -> Chapter:
    advised = [(workload, advise(workload.services, demand)) for workload in workloads]
    answers = [[workload.title, answer(advice, demand)] for workload, advice in advised]
    asked = (
        f"p99 within {_time(demand.latency_ns)} at {demand.rate_per_s:,.10g} requests a second on "
        f"{_cores(demand.cores)}"
    )
    return Chapter(
        name="advice",
        title=f"Advice from run {run.name} on {run.machine.get('cpu', 'an unknown machine')}",
        subtitle="Simulated from measured calls, with Poisson arrivals.",
        warnings=[*_warnings(workloads), *_load_warnings(advised)],
        conclusions=[Part(Table(f"For {asked}", ["operation", "answer"], "ll", answers))],
        details=[
            Part(_table(each.title, advice, demand), _plot(each.title, advice, demand))
            for each, advice in advised
        ],
    )


def answer(advice: Advice, demand: Demand) -> str:
    chosen = advice.chosen
    if not chosen or not advice.cores:
        if min(policy.least_cores for policy in advice.policies) >= MOST_CORES:
            return f"This rate needs more cores: over {MOST_CORES:,}."
        return "No number of cores meets this budget: one call is too often slower than that."
    how = f"Batch up to {chosen.batch} and wait at most {_time(chosen.wait_ns)}"
    if chosen.batch == 1:
        how = "Do not batch"
    elif not chosen.wait_ns:
        how = f"Batch up to {chosen.batch} of what is waiting, and never wait"
    more = f"This rate needs more cores: {advice.cores}. " * (advice.cores > demand.cores)
    single = advice.policies[0]
    against = f" ({single.least_cores:.2f} unbatched)" * (single.batch == 1 < chosen.batch)
    return (
        f"{more}{how}, with {chosen.implementation}: p99 {_time(chosen.p99)}, "
        f"{chosen.busy_cores:.2f} cores busy{against}."
    )


def _warnings(workloads: Sequence[Workload]) -> Iterator[str]:
    if not all(workload.has_single_calls for workload in workloads):
        yield (
            "This run timed slices of several calls, which hide the slow ones, so p99 may be too "
            "low. Run it again with --per-call."
        )
    elif (fewest := min(each.fewest_calls for each in workloads)) < _CALLS_FOR_A_TAIL:
        yield f"Some cases have only {fewest} calls, too few for a p99; raise the run's --budget."
    if shared := [workload.title for workload in workloads if workload.shares_a_key]:
        yield (
            f"{', '.join(shared)}: these hold only where the requests share a key. A TLS server "
            "encapsulates to a different key each time."
        )


def _load_warnings(advised: Sequence[tuple[Workload, Advice]]) -> Iterator[str]:
    if busy := [
        workload.title
        for workload, advice in advised
        if advice.chosen and advice.chosen.busy_cores > _SAFE_LOAD * (advice.cores or 0)
    ]:
        yield (
            f"{', '.join(busy)}: the cores would be over {_SAFE_LOAD:.0%} busy, where any pause or "
            "slow spell of the machine builds a queue. Expect a higher p99, or add cores."
        )


def _table(title: str, advice: Advice, demand: Demand) -> Table:
    unit = time_unit_for(demand.latency_ns)

    def row(policy: Policy) -> list[str]:
        start, load = [str(policy.batch), policy.implementation], policy.busy_cores / demand.cores
        if not (outcome := policy.outcome):
            return [*start, "", "", "", "", f"{load:.0%}", "overloaded"]
        times = [figure(ns / unit.scale) or "0" for ns in (policy.wait_ns, outcome.p50, policy.p99)]
        fit = "meets it" if policy.p99 <= demand.latency_ns else "too slow"
        filled = f"{outcome.mean_batch:.1f}"
        return [*start, filled, *times, f"{load:.1%}", "use" if policy is advice.chosen else fit]

    times = [f"{name} ({unit.symbol})" for name in ("longest wait", "p50", "p99")]
    headings = ["batch", "implementation", "mean batch", *times, "CPU", "budget"]
    notes = [f"Simulated from measured calls. CPU is the share of {_cores(demand.cores)}."]
    return Table(title, headings, "rlrrrrrl", list(map(row, advice.policies)), notes)


def _plot(title: str, advice: Advice, demand: Demand) -> Plot:
    unit = time_unit_for(demand.latency_ns)
    stable = [(policy.batch, policy.outcome) for policy in advice.policies if policy.outcome]
    sizes = [policy.batch for policy in advice.policies]

    def draw(canvas: Figure) -> None:
        latency, cpu = canvas.subplots(1, 2, sharex=True)
        for name, look in (("p99", "-s"), ("p50", "--o")):
            times = [getattr(outcome, name) / unit.scale for _, outcome in stable]
            latency.plot([size for size, _ in stable], times, look, color=styles.BLACK, label=name)
        latency.axhline(demand.latency_ns / unit.scale, color=styles.GREY, ls=":", label="budget")
        shares = [100 * policy.busy_cores / demand.cores for policy in advice.policies]
        cpu.plot(sizes, shares, color=styles.GREY, lw=1)
        for policy, share in zip(advice.policies, shares, strict=True):
            look_of = styles.style(policy.implementation.partition(" ")[0])
            cpu.plot(policy.batch, share, **look_of, label=label(policy.implementation))
            if policy is advice.chosen:
                cpu.scatter(policy.batch, share, 130, "none", ec=look_of["color"])
        dress(latency, label(title), "largest batch", f"latency ({unit.symbol})", sizes)
        dress(cpu, "CPU use", "largest batch", f"% of {_cores(demand.cores)}", sizes)
        cpu.set(yscale="linear", ylim=(0, 1.1 * max(shares)))
        pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in (latency, cpu))
        keys = {name: handle for each in pairs for handle, name in each}
        canvas.legend(keys.values(), keys, loc="outside right center")

    return Plot(title, title, "Each size has its best wait. A ring marks the one to use.", draw)


def _time(ns: float) -> str:
    unit = time_unit_for(ns)
    return f"{figure(ns / unit.scale)} {unit.symbol}"


def _cores(count: int) -> str:
    return f"{count} core{'s' * (count > 1)}"
