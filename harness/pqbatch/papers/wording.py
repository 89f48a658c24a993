"""Verdicts and ratios in the words that tables, plots and sentences share."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from pqbatch.papers import verdicts
from pqbatch.papers.findings import Finding
from pqbatch.papers.paper import LATENCY, OPERATIONS, SPEEDUP, Exhibit
from pqbatch.report.units import figure

# "Exceeded", said of a latency, would read as its opposite.
BETTER = "better than published"
NOT_MEASURED = "not measured"
# For a measured ratio below the published one, and above it.
_SIDES = {
    SPEEDUP: ("lower speedup", "higher speedup"),
    LATENCY: ("lower latency", "higher latency"),
    OPERATIONS: ("smaller saving", "larger saving"),
}


def verdict_name(verdict: str) -> str:
    return BETTER if verdict == verdicts.EXCEEDED else verdict


def outcome(exhibit: Exhibit, finding: Finding, with_side: bool = True) -> str:
    """Return the verdict for a reader, with the side on which the measurement differs."""
    if not finding.like:
        return NOT_MEASURED if finding.verdict == verdicts.INCONCLUSIVE else finding.verdict
    name = verdict_name(finding.verdict)
    if not with_side or finding.verdict not in (verdicts.EXCEEDED, verdicts.NOT_REPRODUCED):
        return name
    side = _SIDES[exhibit.quantity][finding.like.ratio.value > finding.claim.ratio]
    return f"{name} ({side})"


def tally(exhibit: Exhibit, findings: Iterable[Finding], with_side: bool = True) -> str:
    """Count the outcomes, unless all are the same."""
    ordered = sorted(findings, key=lambda finding: verdicts.VERDICTS.index(finding.verdict))
    counts = Counter(outcome(exhibit, finding, with_side) for finding in ordered)
    return ", ".join(f"{count} " * (len(counts) > 1) + name for name, count in counts.items())


def speller(exhibit: Exhibit) -> Callable[[float], str]:
    """Give a table digits enough to show its published effects."""
    effects = [abs(math.log(claim.ratio)) for claim in exhibit.claims]
    digits = 3 if 0 < max(effects) < 0.1 else 2
    return lambda ratio: figure(ratio) if not 0.1 <= ratio < 10 else f"{ratio:.{digits}f}"


def span(exhibit: Exhibit, ratios: Sequence[float]) -> str:
    ends = dict.fromkeys(map(speller(exhibit), [min(ratios), max(ratios)] if ratios else []))
    return " to ".join(ends) + "x" * bool(ends)


def published_span(exhibit: Exhibit, findings: Sequence[Finding]) -> str:
    about = "about " * all(finding.claim.two_sided for finding in findings)
    return about + span(exhibit, [finding.claim.ratio for finding in findings])
