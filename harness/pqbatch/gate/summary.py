"""The gate's answer for people: on a terminal, and as Markdown for a job's page."""

import math
from collections import Counter
from collections.abc import Sequence

from pqbatch.errors import ExitStatus
from pqbatch.gate.regress import GateAnswer
from pqbatch.gate.sequential import CONFIDENCE, GateVerdict
from pqbatch.gate.suite import BuildPair
from pqbatch.report import table
from pqbatch.results.columns import TIME

_VERDICTS = {
    ExitStatus.FINE: "Passed",
    ExitStatus.WRONG: "Failed",
    ExitStatus.SLOWER: "Slower",
    ExitStatus.INCONCLUSIVE: "Inconclusive",
}
_QUIET = (GateVerdict.SKIPPED, GateVerdict.UNCHANGED)
_TIME_UNITS = ((1e9, "s"), (1e6, "ms"), (1e3, "µs"), (0.0, "ns"))
# GitHub drops a job's summary that is past 1 MiB.
_MOST_MARKDOWN_ROWS = 500


def mean_costs(pair: BuildPair) -> list[float]:
    """Return BASE's and HEAD's cost per item, in their paired ratio."""
    assert pair.ratio
    items = pair.name.batch * sum(each.calls for each in pair.observations)
    base, head, _ = (sum(totals) / items for totals in zip(*pair.observations, strict=True))
    return [base, head if len(pair.observations) == 1 else base * pair.ratio.value]


def is_bounded(pair: BuildPair) -> bool:
    return pair.ratio is not None and math.isfinite(pair.ratio.high)


def change(pair: BuildPair) -> str:
    """Return the change with its interval, if it has one, or nothing."""
    if not pair.ratio or not is_bounded(pair):
        return ""
    value, low, high = (f"{ratio - 1:+.1%}" for ratio in pair.ratio[:3])
    if pair.ratio.high - pair.ratio.low < 1e-4:
        return f"{pair.ratio.value - 1:+.2%}"
    return f"{value} ({low} to {high})"


def headline(answer: GateAnswer) -> str:
    counts = Counter(pair.outcome for pair in answer.pairs)
    tally = ", ".join(f"{counts[each]} {each.value}" for each in GateVerdict if counts[each])
    nothing = "HEAD could not be built or loaded" if answer.head.troubles else "no cases"
    return f"{_VERDICTS[answer.verdict]}: {tally or nothing}"


def problems(answer: GateAnswer) -> list[str]:
    """Return what belongs to no one case."""
    nothing = ["no case could be compared on this machine"] * answer.compared_nothing
    return [*answer.head.troubles, *answer.base.troubles, *nothing]


def terminal(answer: GateAnswer) -> str:
    """The cases that matter come last, where a log is read first."""
    quiet, notable = _tables(answer, len(answer.pairs))
    shown = table.terminal(_subject(answer), [quiet, notable], _warnings(answer))
    return f"{shown}\n{_method(answer)}\n{headline(answer)}\n"


def markdown(answer: GateAnswer) -> str:
    quiet, notable = _tables(answer, _MOST_MARKDOWN_ROWS)
    parts = [table.markdown(f"pqbatch regress. {headline(answer)}", [notable], _warnings(answer))]
    parts.append(table.escape_markdown(f"{_subject(answer)}. {_method(answer)}") + "\n")
    if quiet.rows:
        _, _, rows = table.markdown("", [quiet], []).split("\n\n", 2)
        parts.append(f"<details><summary>{quiet.title}</summary>\n\n{rows}\n</details>\n")
    return "\n".join(parts)


def _subject(answer: GateAnswer) -> str:
    cpu = answer.head.catalog.machine.cpu
    return f"HEAD is {answer.head.origin.label}, BASE is {answer.base.origin.label}; CPU: {cpu}"


def _warnings(answer: GateAnswer) -> list[str]:
    return [*problems(answer), *answer.warnings]


def _method(answer: GateAnswer) -> str:
    how = f"Mean instructions per item, counted by {answer.counter}."
    if answer.question.metric == TIME:
        how = f"Mean times per item, with {CONFIDENCE:.0%} intervals."
    return f"{how} Seed {answer.question.seed}; {answer.seconds:.0f} s after the builds."


def _tables(answer: GateAnswer, most_rows: int) -> tuple[table.Table, table.Table]:
    ordered = [pair for outcome in GateVerdict for pair in answer.having(outcome)]
    quiet = [pair for pair in ordered if pair.outcome in _QUIET]
    notable = [pair for pair in ordered if pair.outcome not in _QUIET]
    return (
        _table("Unchanged or skipped", quiet, answer, most_rows),
        _table("Changes", notable, answer, most_rows),
    )


def _table(
    title: str, pairs: Sequence[BuildPair], answer: GateAnswer, most_rows: int
) -> table.Table:
    headings = ["verdict", "case", "BASE", "HEAD", "change", "threshold", "processes", "note"]
    rows = [_row(pair, answer) for pair in pairs[:most_rows]]
    used = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    hidden = len(pairs) - len(rows)
    return table.Table(
        title,
        [headings[index] for index in used],
        "".join("llrrrrrl"[index] for index in used),
        [[row[index] for index in used] for row in rows],
        [f"{hidden} more are in regress.json."] * bool(hidden),
    )


def _row(pair: BuildPair, answer: GateAnswer) -> list[str]:
    is_time = answer.question.metric == TIME
    assert pair.outcome
    figures = [""] * 5
    if pair.ratio:
        primitive = answer.head.catalog.primitive(pair.name.primitive)
        costs = [cost / primitive.blocks_per_item for cost in mean_costs(pair)]
        shown = _times(costs) if is_time else [f"{cost:,.0f}" for cost in costs]
        shown = [
            f"{text}/{primitive.block}" if primitive.item_columns() else text for text in shown
        ]
        processes = str(len(pair.observations)) * is_time
        figures = [*shown, change(pair), f"{pair.threshold * 100:g}%", processes]
    label = str(pair.name).replace(" threads=1 ", " ").removesuffix(" threads=1")
    return [pair.outcome.value, label, *figures, "; ".join(pair.notes)]


def _times(costs_ns: Sequence[float]) -> list[str]:
    scale, symbol = next(unit for unit in _TIME_UNITS if min(costs_ns) >= unit[0])
    return [f"{cost / (scale or 1):,.1f} {symbol}" for cost in costs_ns]
