"""One run as a chapter of a report."""

from dataclasses import replace
from typing import Any

from pqbatch.report import advice, devices, imported, quartiles, run_tables
from pqbatch.report.batch_plots import batch_size_plot
from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.rehearsals import marked_chapter
from pqbatch.report.units import Unit
from pqbatch.results.reading import Run

_MOST_UNFOLDED_TOPICS = 3
_MOST_TOPICS_ALL_PLOTTED = 8


def run_chapter(run: Run, unit: Unit | None, with_quartiles: bool = False) -> Chapter:
    """The run must be of one machine."""
    name, environment = run.name, run.environment
    cpu = run.machine.get("cpu", "an unknown machine")
    counts = run.summary["status"].value_counts()
    cases = f"cases: {', '.join(f'{count} {status}' for status, count in counts.items())}"
    topics = run_tables.topics(run, unit)
    conclusions = [run_tables.untimed_table(run), run_tables.advice_table(topics, run.budget_s)]
    conclusions += [devices.device_table(run, topics)]
    conclusions += [run_tables.prediction_table(topics), run_tables.floor_table(topics)]
    if run.is_imported:
        details = [*map(Part, imported.tables(run, unit)), *map(_imported_part, topics)]
    else:
        details = [_topic_part(topic, len(topics)) for topic in topics]
    if with_quartiles:
        details.append(Part(quartiles.table(run, unit)))
    chapter = Chapter(
        name=name,
        title=f"Run {name} on {cpu}",
        subtitle=" · ".join(filter(None, [str(environment.get("started") or ""), cases])),
        warnings=list(advice.warnings(run)),
        conclusions=list(map(Part, conclusions)),
        details=details,
        facts=imported.facts(run) if run.is_imported else _facts(environment, run.method),
    )
    return marked_chapter(chapter) if run.is_rehearsal else chapter


def _topic_part(topic: run_tables.Topic, among: int) -> Part:
    table, is_folded = run_tables.timing_table(topic), among > _MOST_UNFOLDED_TOPICS
    proofs = ", ".join(sorted({row["proof"] for row in topic.cases.values()}))
    has_curve = any(len(line) > 2 for line in topic.lines)
    plot = batch_size_plot(topic) if has_curve or among <= _MOST_TOPICS_ALL_PLOTTED else None
    return Part(table, plot, is_folded, f"Proof of correctness: {proofs}.")


def _imported_part(topic: run_tables.Topic) -> Part:
    caption = "Imported and unchecked."
    return Part(plot=replace(batch_size_plot(topic), caption=caption))


def _facts(environment: dict[str, Any], method: str) -> dict[str, str]:
    machine = environment.get("machine", {})
    size = f"{machine.get('cores')} CPUs, Linux {machine.get('kernel')}"
    facts = {
        "To repeat": environment.get("command"),
        "Summarised by": method,
        "pqbatch": f"{environment.get('pqbatch_version')}, revision "
        f"{environment.get('source_revision') or 'unknown'}, on Google Benchmark "
        f"{machine.get('google_benchmark')}",
        "Machine": ", ".join(map(str, [machine.get("cpu"), size, *(machine.get("gpu") or [])])),
        "Features": " ".join(map(str, machine.get("features") or [])),
        **{f"Clock: {clock}": source for clock, source in machine.get("clocks", {}).items()},
    }
    for number, run in enumerate(environment.get("sources", []), start=1):
        facts[f"Merged run {number}"] = f"{run.get('command')}, started {run.get('started')}"
    for build, plugin in environment.get("plugins", {}).items():
        source = f", from {plugin['source']}" if plugin.get("source") else ""
        facts[build] = f"{plugin.get('compiler')}, {plugin.get('flags')}{source}"
    return {label: str(text) for label, text in facts.items() if text}
