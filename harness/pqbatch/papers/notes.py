"""What a reader must know to weigh a table: doubts, reasons, cases and machines."""

from collections.abc import Iterable, Sequence

from pqbatch.papers import wording
from pqbatch.papers.findings import Finding, Judged
from pqbatch.papers.paper import LATENCY, OPERATIONS
from pqbatch.plugins.case_name import CaseName

_MOST_LISTED = 4
_RATIOS = {
    LATENCY: "Ratios are the time of one call over the baseline's; lower is better.",
    OPERATIONS: "Ratios are the baseline's operations for each item over the case's.",
}
_SPEEDUPS = "Ratios are the baseline's time for each item over the case's; higher is better."


def sources(findings: Sequence[Finding]) -> dict[str, str]:
    """Return the machine of each run that gave a time."""
    found = (f.like.source for f in findings if f.like and f.like.source)
    return {source.name: source.device for source in found}


def notes_of(judged: Judged) -> list[str]:
    exhibit, findings = judged.exhibit, judged.findings
    pairs = [
        shown.pair if (shown := f.like or f.instructions) else f.claim.pairs[0] for f in findings
    ]
    how = f"Figures are baseline / case. {_RATIOS.get(exhibit.quantity, _SPEEDUPS)}"
    timed = (f.like for f in findings if f.like and f.like.statistic)
    if used := " or ".join(sorted({f"{like.statistic}s" for like in timed})):
        how += f" Times are {used}{', as in the paper' * bool(exhibit.statistic)}."
    cases = [f"Like for like is the paper's own technique: {_merged(p.case for p in pairs)}"]
    cases += [f"against {_merged(p.baseline for p in pairs)}."]
    if best := [f.best.pair.case for f in findings if f.best]:
        cases.append(f"Our best: {_merged(best)}.")
    if authors := [f.authors.pair for f in findings if f.authors]:
        against = _merged(p.baseline for p in authors)
        cases.append(f"Authors' code: {_merged(p.case for p in authors)} against {against}.")
    where = [f"Published on {exhibit.machine}."] * bool(exhibit.machine)
    for name, device in sources(findings).items():
        likes = (f.like for f in findings if f.like)
        counts = sorted({m.pairs for m in likes if m.source and m.source.name == name})
        pairs_taken = " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]])))
        where.append(
            f"Measured on {device} (run {name}) in {pairs_taken} pairs, with 95% intervals."
        )
    for source in {f.instructions.source for f in findings if f.instructions}:
        counter = source.machine.get("clocks", {}).get("instructions") if source else ""
        where.append(f"Instructions were counted by {counter}, and give no verdict on time.")
    notes = [f"In doubt: {exhibit.doubt}" * bool(exhibit.doubt), exhibit.note]
    notes += [*_prediction_notes(findings), *_reasons(judged), " ".join([how, *cases])]
    return list(filter(None, [*notes, " ".join(where)]))


def _prediction_notes(findings: Sequence[Finding]) -> list[str]:
    shares = dict.fromkeys(
        f"{f.like.pair.baseline.operation} takes {f.claim.part_count:g} of them, "
        f"{f.prediction.share.value:.2%} of its time"
        for f in findings
        if f.prediction and f.like
    )
    steps = [f.prediction.pair for f in findings if f.prediction]
    if not steps:
        return []
    return [
        f"From counts: the speedup if each {_merged(s.baseline for s in steps)} cost what an item "
        f"of {_merged(s.case for s in steps)} does, both timed in the same rounds: "
        f"{'; '.join(shares)}. It is a prediction, and gives no verdict."
    ]


def _reasons(judged: Judged) -> list[str]:
    told = (
        f"{wording.outcome(judged.exhibit, finding).capitalize()}: {finding.reason}."
        for finding in judged.findings
        if finding.reason
    )
    return list(dict.fromkeys(told))


def _merged(cases: Iterable[CaseName]) -> str:
    """Spell several cases as one, with commas between the values that differ."""
    distinct = list(dict.fromkeys(cases))
    primitives, implementations, operations, batches, threads, _ = zip(*distinct, strict=True)
    words = [f"{_listed(primitives)}/{_listed(implementations)}", _listed(operations)]
    words += [f"batch={_listed(batches)}", *[f"threads={_listed(threads)}"] * (max(threads) > 1)]
    for knob in sorted({knob for case in distinct for knob in case.settings}):
        words.append(f"{knob}={_listed(case.settings.get(knob, 'default') for case in distinct)}")
    return " ".join(words)


def _listed(values: Iterable[object]) -> str:
    first, *rest = map(str, dict.fromkeys(values))
    return ",".join([first, *rest] if len(rest) < _MOST_LISTED else [first, "…", rest[-1]])
