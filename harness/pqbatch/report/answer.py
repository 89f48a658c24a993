"""What a run was asked: each operation's fastest code, the batch to use, and what that bought."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pqbatch.plugins.case_name import CaseName
from pqbatch.report.advice import Advice, advise_rows
from pqbatch.report.baselines import asked_baseline
from pqbatch.report.run_tables import (
    OTHER_ISA,
    Row,
    Topic,
    doubt_notes,
    interval,
    interval_kind,
    series_name,
)
from pqbatch.report.table import Table
from pqbatch.report.units import blocks_of, cost_text, time_unit_for
from pqbatch.results import statistics
from pqbatch.results.choosing import confidence_among, is_shown
from pqbatch.results.columns import TOO_FEW
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import Run
from pqbatch.results.summary import estimate_of, units_of

_TIED = "≈"


@dataclass(frozen=True)
class Answer:
    topic: Topic
    terms: tuple[str, ...]  # the settings on which its series competed; see _contests
    line: list[Row]  # the fastest series, in order of batch size
    row: Row  # its case at the batch size to use
    advice: Advice
    ties: list[Row]  # the other series, at their own sizes, that it was not shown to beat
    batched: list[Row]  # its cases of many items, or if it has none, those of the other series
    more_budget: float  # as in Advice, for its own doubt or for one that could change the winner

    @property
    def title(self) -> str:
        threads = self.row["threads"]
        return ", ".join([self.topic.title, *self.terms, *[f"{threads} threads"] * (threads > 1)])

    @property
    def tied_with(self) -> str:
        nearest, *others = self.ties
        size: str = f" at {nearest['batch']}" * (nearest["batch"] != self.row["batch"])
        return self.name_of(nearest) + size + f" and {len(others)} more" * bool(others)

    @property
    def in_words(self) -> str:
        tie = f", level with {self.tied_with}" if self.ties else ""
        return f"{series_name(self.row)} at batch {self.row['batch']}{tie}"

    def name_of(self, row: Row) -> str:
        """Return the name of a series, less what the title says."""
        knobs = " ".join(word for word in row["knobs"].split() if word not in self.terms)
        return series_name({**row, "threads": 1, "knobs": knobs})

    @property
    def has_empty_lanes(self) -> bool:
        """Say whether its size was chosen only because none that fills the lanes was timed."""
        is_largest = self.row is self.line[-1]
        return self.has_gained and is_largest and self.row["batch"] < self.row["lanes"]

    @property
    def has_gained(self) -> bool:
        return self.advice.break_even is not None


def answers(run: Run, topics: Sequence[Topic]) -> list[Answer]:
    """Each number of threads has answers of its own, so that more cores never pass for faster code.

    Another tool's figures are unchecked and unpaired, and yield none.
    """
    pairs = Pairs(run)
    return [
        _fastest(topic, terms, lines, pairs)
        for topic in topics
        if not (topic.is_helper or run.is_imported or _has_only_loaded_items(topic))
        for threads in _thread_counts(topic)
        for terms, lines in _contests([s for s in topic.lines if s[0]["threads"] == threads])
    ]


def _has_only_loaded_items(topic: Topic) -> bool:
    """Code with no loaded keys is absent there and may be faster, so no winner is named."""
    return all(row["key_form"] == "loaded" and row["batch"] == 1 for row in topic.cases.values())


def _thread_counts(topic: Topic) -> list[int]:
    """Beside batches on several threads, single items on one were timed only as their baseline."""
    counts = {row["threads"] for row in _batched(topic.lines)}
    return sorted(counts or {1})


def _contests(lines: list[list[Row]]) -> Iterator[tuple[tuple[str, ...], list[list[Row]]]]:
    """A knob may change the job, as a message's length does, so each value is a contest apart.

    Code that names none of the knobs that vary is at their defaults, or else has no such knob.
    """
    by_code: dict[str, list[set[str]]] = {}
    for first, *_ in lines:
        by_code.setdefault(first["implementation"], []).append(set(first["knobs"].split()))
    varied = {word for own in by_code.values() for word in set.union(*own) - set.intersection(*own)}
    terms = [tuple(word for word in line[0]["knobs"].split() if word in varied) for line in lines]
    swept = [
        each
        for each, line in zip(terms, lines, strict=True)
        if len(by_code[line[0]["implementation"]]) > 1 or each
    ]
    for contest in dict.fromkeys(swept or [()]):
        admitted = {contest} if () in swept else {contest, ()}
        yield contest, [line for each, line in zip(terms, lines, strict=True) if each in admitted]


def _fastest(
    topic: Topic, terms: tuple[str, ...], lines: Sequence[list[Row]], pairs: Pairs
) -> Answer:
    entrants = []
    for line in lines:
        advice = advise_rows(line)
        # Where a batch of 1 is advised and this series has none, it enters with its smallest.
        row = next((row for row in line if row["batch"] == advice.recommended), line[0])
        entrants.append((line, row, advice))
    line, row, advice = min(entrants, key=lambda entrant: entrant[1]["cost"])
    confidence = confidence_among(len(entrants))
    ties, doubts = [], [advice.more_budget]
    for other_line, other, other_advice in entrants:
        if other is row:
            continue
        cheapest = min(other_line, key=_cost)
        # A gain that was neither shown nor ruled out could yet put that series first.
        if other_advice.more_budget and cheapest is not other and cheapest["cost"] < row["cost"]:
            ties.append(cheapest)
            doubts.append(other_advice.more_budget)
        elif not _beats(row, other, topic, pairs, confidence):
            ties.append(other)
    batched = _batched([line]) or _batched(lines)
    return Answer(topic, terms, line, row, advice, sorted(ties, key=_cost), batched, max(doubts))


def _cost(row: Row) -> float:
    return float(row["cost"])


def _batched(lines: Sequence[list[Row]]) -> list[Row]:
    return [row for line in lines for row in line if row["batch"] > 1 or row["threads"] > 1]


def _beats(row: Row, other: Row, topic: Topic, pairs: Pairs, confidence: float) -> bool:
    """The two costs alone settle most contests. Only a close one needs the stored slices."""
    cost = f"{'instructions' if topic.is_counted else 'ns'}_per_item"
    costs = [estimate_of(each, cost) for each in (row, other)]
    if is_shown(statistics.unpaired_ratio(costs, [units_of(row), units_of(other)], confidence)):
        return True
    return is_shown(pairs.speedup(CaseName.of(row), CaseName.of(other), confidence))


def answer_table(found: Sequence[Answer], run: Run, has_unit: bool = False) -> Table:
    """Each cost gets the unit that fits it, unless the topics have one that the user chose."""
    topics = [answer.topic for answer in found]
    is_counted, ends = any(topic.is_counted for topic in topics), interval_kind(topics)
    headings = ["operation", "fewest instructions" if is_counted else "fastest here", "batch"]
    headings += ["per item", f"batching gain {ends}", "against, at batch 1"]
    rows = [[each.title, _winner(each), *_figures(each, has_unit)] for each in found]
    alignment = "llrrll"
    if baseline := asked_baseline(run):
        headings.append(f"speedup over {_baseline_name(found, baseline)}")
        alignment += "r"
        for cells, answer in zip(rows, found, strict=True):
            cells.append(_speedup(answer.row))
    title = "What batching " + ("saves, in instructions" if is_counted else "buys here")
    doubts = [answer.more_budget for answer in found if answer.more_budget]
    notes = [*_notes(found, rows), *doubt_notes(doubts, run.budget_s, is_counted)]
    return Table(title, headings, alignment, rows, notes)


def _winner(answer: Answer) -> str:
    tie = f" {_TIED} {answer.tied_with}" if answer.ties else ""
    return answer.name_of(answer.row) + tie


def _figures(answer: Answer, has_unit: bool) -> list[str]:
    row, unit = answer.row, answer.topic.unit
    cost = row["cost"]
    if unit.is_time and not has_unit:
        ns = row["ns_per_item"] / blocks_of(row)
        unit = time_unit_for(ns)
        cost = ns / unit.scale
    is_open = answer.has_empty_lanes or bool(answer.has_gained and answer.more_budget)
    batch = f"{row['batch']}{' or more' * is_open}"
    return [batch, cost_text(cost, unit, row), *_gain(answer)]


def _gain(answer: Answer) -> list[str]:
    row = answer.row
    if not answer.has_gained:
        if not answer.batched:
            return ["only batch 1 was timed", ""]
        if answer.more_budget:
            return ["cannot tell", ""]
        return ["none" if all(each["gain"] > 0 for each in answer.batched) else "not measured", ""]
    single = answer.topic.cases.get(row["gain_baseline"])
    if not single:
        return [interval(row, "gain"), row["gain_baseline"]]
    mark = f" {OTHER_ISA}" * (single["cpu_features"] != row["cpu_features"])
    return [interval(row, "gain"), answer.name_of(single) + mark]


def _baseline_name(found: Sequence[Answer], asked: str) -> str:
    rows = (row for answer in found for row in answer.topic.cases.values())
    return (
        next((row.get("shown_as") for row in rows if row["implementation"] == asked), "") or asked
    )


def _speedup(row: Row) -> str:
    if row["case"] == row["baseline"]:
        return "baseline"
    return interval(row, "speedup") if row["speedup"] > 0 else TOO_FEW * (TOO_FEW in row["detail"])


def _notes(found: Sequence[Answer], rows: Sequence[list[str]]) -> Iterator[str]:
    if any(answer.ties for answer in found):
        yield f"{_TIED} The run did not show that the first is ahead of the others."
    yield from dict.fromkeys(
        f"{series_name(each.row)} has {each.row['lanes']:g} lanes, and no batch that fills them "
        "was timed."
        for each in found
        if each.has_empty_lanes
    )
    if any(row[5].endswith(OTHER_ISA) for row in rows):
        yield f"{OTHER_ISA} That code uses another instruction set, which is part of the gain."
    if any(answer.has_gained and answer.row["threads"] > 1 for answer in found):
        yield "A gain is over one item on one thread, so with several threads it includes theirs."


def headline(found: Sequence[Answer]) -> str:
    """Return the answer in a sentence. Only one thread's gains are batching's own."""
    own = [answer for answer in found if answer.row["threads"] == 1]
    tried = [each for each in own if any(row["gain"] > 0 for row in each.batched)]
    if not tried:
        return ""
    gained = sorted((each for each in tried if each.has_gained), key=lambda a: a.row["gain"])
    verb = "saves instructions" if tried[0].topic.is_counted else "pays"
    if not gained:
        return f"This run did not show that batching {verb} for the fastest code."
    least, most = (f"{a.row['gain']:.2f}x for {a.title}" for a in (gained[0], gained[-1]))
    if len(tried) == 1:
        return f"Batching {verb}: {most} at batch {gained[0].row['batch']}."
    every = "both" if len(tried) == 2 else f"all {len(tried)}"
    share = f"{len(gained)} of {len(tried)}" if len(gained) < len(tried) else every
    extent = f"from {least} to {most}" if len(gained) > 1 else most
    return f"Batching {verb} in {share} operations: {extent}."
