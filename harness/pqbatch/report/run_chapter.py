"""One run as a chapter of a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pqbatch.report import advice, devices, imported, quartiles, run_tables
from pqbatch.report.answer import Answer, answer_table, answers, headline
from pqbatch.report.baselines import asked_baseline
from pqbatch.report.batch_plots import batch_size_plot, cost_plot, gain_plot
from pqbatch.report.chapter import Chapter, Part
from pqbatch.report.libraries import library_tables
from pqbatch.report.outcome import failures
from pqbatch.report.rehearsals import marked_chapter
from pqbatch.report.run_tables import Topic
from pqbatch.report.units import Unit
from pqbatch.results.reading import Run

_MOST_TOPICS_ALL_PLOTTED = 8
_HELPERS = "Cases that price the floors and predictions"
_EVERY_SCHEME = "Across the schemes"


def run_chapter(run: Run, unit: Unit | None, with_quartiles: bool = False) -> Chapter:
    """The run must be of one machine."""
    environment = run.environment
    counts = run.summary["status"].value_counts()
    cases = f"cases: {', '.join(f'{count} {status}' for status, count in counts.items())}"
    started = str(environment.get("started") or "")
    topics = run_tables.topics(run, unit)
    found = answers(run, topics)
    answer = answer_table(found, run, has_unit=bool(unit))
    conclusions = [Part(answer, gain_plot(found)), Part(devices.device_table(run, topics))]
    for own in library_tables([t for t in topics if not t.is_helper], asked_baseline(run)).values():
        conclusions += map(Part, own)
    if run.is_imported:
        details = [*map(Part, imported.tables(run, unit)), *map(_imported_part, topics)]
    else:
        details = list(_scheme_parts([topic for topic in topics if not topic.is_helper], found))
    across = [run_tables.floor_table(topics), run_tables.prediction_table(topics)]
    across += [run_tables.advice_table(topics, run.budget_s), run_tables.untimed_table(run)]
    details += [_topic_part(topic, _HELPERS) for topic in topics if topic.is_helper]
    details += [Part(each, is_folded=not run.is_imported, section=_EVERY_SCHEME) for each in across]
    if with_quartiles:
        details.append(Part(quartiles.table(run, unit)))
    chapter = Chapter(
        name=run.name,
        title=run_title(run),
        subtitle=" · ".join(
            filter(None, [started.replace("T", " ").replace("+00:00", " UTC"), cases])
        ),
        warnings=list(advice.warnings(run)),
        lead=[*failures(run), *filter(None, [headline(found)])],
        conclusions=conclusions,
        details=details,
        facts=imported.facts(run) if run.is_imported else _facts(environment, run.method),
    )
    return marked_chapter(chapter) if run.is_rehearsal else chapter


def run_title(run: Run) -> str:
    cpu = str(run.machine.get("cpu", "an unknown machine"))
    return f"Run {run.name}{',' if cpu.startswith('emulated') else ' on'} {cpu}"


def _scheme_parts(topics: Sequence[Topic], found: Sequence[Answer]) -> Iterator[Part]:
    """Yield each scheme's plot, and then the table of each of its operations."""
    schemes: dict[str, list[Topic]] = {}
    for topic in topics:
        schemes.setdefault(topic.primitive, []).append(topic)
    for name, own in schemes.items():
        has_curve = any(len(line) > 2 for topic in own for line in topic.lines)
        is_plotted = has_curve or len(topics) <= _MOST_TOPICS_ALL_PLOTTED
        theirs = [answer for answer in found if answer.topic.primitive == name]
        if is_plotted:
            yield Part(plot=cost_plot(f"{name}: cost per item", own, theirs), section=name)
        for topic in own:
            yield _topic_part(topic, name, [answer for answer in theirs if answer.topic is topic])
            if is_plotted:
                yield Part(plot=batch_size_plot(topic), section=name, is_on_page=False)


def _topic_part(topic: Topic, section: str, found: Sequence[Answer] = ()) -> Part:
    proofs = ", ".join(sorted({row["proof"] for row in topic.cases.values()}))
    cases = [row["case"] for line in topic.lines for row in line]
    return Part(
        run_tables.timing_table(topic),
        is_folded=True,
        remark=f"Proof of correctness: {proofs}.",
        section=section,
        winners={cases.index(answer.row["case"]): answer.in_words for answer in found},
    )


def _imported_part(topic: Topic) -> Part:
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
