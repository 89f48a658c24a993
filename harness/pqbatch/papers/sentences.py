"""A few sentences for each paper: what it claims, what was measured, and what was not and why."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pqbatch.papers import verdicts, wording
from pqbatch.papers.evidence import Evidence
from pqbatch.papers.findings import Finding, Judged
from pqbatch.papers.paper import LATENCY, OPERATIONS, RATIO_MARK, SPEEDUP, Paper
from pqbatch.report.table import escape_markdown, wrapped

_MOST_TABLES_TOLD, _MOST_REASONS_TOLD = 4, 3
# For a table that has no `says`.
_CLAIMED = {
    SPEEDUP: "a speedup of {}",
    LATENCY: "a latency of {} the baseline's",
    OPERATIONS: "that the baseline needs {} as many operations",
}
# Of one claim, and of several.
_FATES = {
    verdicts.REPRODUCED: ("was reproduced", "were reproduced"),
    verdicts.EXCEEDED: (f"came out {wording.BETTER}",) * 2,
    verdicts.NOT_REPRODUCED: ("was not reproduced", "were not reproduced"),
    verdicts.INCONCLUSIVE: ("is inconclusive", "are inconclusive"),
}
_HOW_TO_READ = (
    "Each row of a published table counts as one claim. What was timed is each paper's technique "
    "as pqbatch builds it, not the authors' code, and only ratios are compared."
)

IsHere = Callable[[Evidence], bool]


@dataclass(frozen=True, repr=False)
class Summary:
    paragraphs: list[str]

    def __repr__(self) -> str:
        return "\n\n".join(map(wrapped, self.paragraphs))

    def _repr_markdown_(self) -> str:
        return "\n\n".join(map(escape_markdown, self.paragraphs))


def paragraphs(all_judged: Sequence[Judged], is_here: IsHere) -> list[str]:
    papers = {judged.paper.name: judged.paper for judged in all_judged}
    told = [
        paragraph
        for paper in papers.values()
        for paragraph in _of_paper(paper, [j for j in all_judged if j.paper is paper], is_here)
    ]
    was_measured = any(finding.like for judged in all_judged for finding in judged.findings)
    return told + [_HOW_TO_READ] * was_measured


def _of_paper(paper: Paper, own: Sequence[Judged], is_here: IsHere) -> list[str]:
    """What was not measured has a paragraph of its own, unless that is everything."""
    about = _closed(paper.summary or f"The source is {paper.citation}")
    measured = _only(own, lambda finding: bool(finding.like))
    unmeasured = _only(own, lambda finding: not finding.like)
    if not measured:
        return [" ".join([f"{paper.name}:", about, *_gaps(unmeasured, "")])]
    total = sum(len(judged.findings) for judged in own)
    score = [_score([f for judged in own for f in judged.findings])] * (total > 1)
    first = " ".join([f"{paper.name}:", *score, about, *_results(measured, is_here)])
    return [first, " ".join(_gaps(unmeasured, f"{paper.name} also"))] if unmeasured else [first]


def _results(measured: Sequence[Judged], is_here: IsHere) -> Iterator[str]:
    for judged in [each for each in measured if each.exhibit.says] or measured[:_MOST_TABLES_TOLD]:
        yield _result(judged, is_here)
    if any(f.verdict == verdicts.INCONCLUSIVE for judged in measured for f in judged.findings):
        yield "A larger --budget may settle what is inconclusive."


def _only(own: Sequence[Judged], keeps: Callable[[Finding], bool]) -> list[Judged]:
    kept = (replace(judged, findings=tuple(filter(keeps, judged.findings))) for judged in own)
    return [judged for judged in kept if judged.findings]


def _score(findings: Sequence[Finding]) -> str:
    total, measured = len(findings), [finding for finding in findings if finding.like]
    counts = Counter(finding.verdict for finding in measured)
    fates = [f"{n} {words[n > 1]}" for name, words in _FATES.items() if (n := counts[name])]
    if rest := [finding for finding in findings if not finding.like]:
        fates.append(f"{len(rest)} {_left_out(rest, 'were' if len(rest) > 1 else 'was')}")
    if len(fates) == 1:
        every = "Both" if total == 2 else f"All {total}"
        return f"{every} of its claims {_FATES[measured[0].verdict][1]}."
    return f"Of its {total} claims, {', '.join(fates[:-1])} and {fates[-1]}."


def _left_out(findings: Sequence[Finding], verb: str) -> str:
    if all(finding.verdict == verdicts.NOT_MEASURABLE for finding in findings):
        return "could not be measured here"
    return f"{verb} {wording.NOT_MEASURED}"


def _claim(judged: Judged, who: str = "") -> str:
    exhibit = judged.exhibit
    ratio = wording.published_span(exhibit, judged.findings)
    if exhibit.says:
        says = exhibit.says.strip().rstrip(".").replace(RATIO_MARK, ratio)
        return f"{who or 'It'} claims that {says}"
    claimed = _CLAIMED[exhibit.quantity].format(ratio)
    return f'In "{exhibit.title}" {who or "it"} claims {claimed}'


def _result(judged: Judged, is_here: IsHere) -> str:
    likes = [finding.like for finding in judged.findings if finding.like]
    places = dict.fromkeys(
        f"on {like.source.device}" if like.source and not is_here(like.source) else "here"
        for like in likes
    )
    ratio = wording.span(judged.exhibit, [like.ratio.value for like in likes])
    tally = wording.tally(judged.exhibit, judged.findings, with_side=False)  # the figures show it
    return f"{_claim(judged)}; {' and '.join(places)} it was {ratio} ({tally})."


def _gaps(unmeasured: Sequence[Judged], who: str) -> Iterator[str]:
    """Tell each reason once, with one of the claims that it kept from being measured."""
    counts = Counter(finding.reason for judged in unmeasured for finding in judged.findings)
    reasons = list(counts)
    for reason in reasons[:_MOST_REASONS_TOLD]:
        told, count = _example(unmeasured, reason), counts[reason]
        fate = _left_out(told.findings, "was")
        if count > len(told.findings):
            fate = f"is among {count} claims that {_left_out(told.findings, 'were')}"
        claim = _claim(told, who if reason == reasons[0] else "")
        yield _closed(f"{claim}. That {fate}, because {reason}")
    if rest := sum(counts[reason] for reason in reasons[_MOST_REASONS_TOLD:]):
        yield f"For {rest} more, the reason stands under the claim's table."


def _example(unmeasured: Sequence[Judged], reason: str) -> Judged:
    held = _only(unmeasured, lambda finding: finding.reason == reason)
    return min(held, key=lambda judged: not judged.exhibit.says)


def _closed(sentence: str) -> str:
    text = sentence.strip()
    return text if text.endswith((".", "?", "!")) else f"{text}."
