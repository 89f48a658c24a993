"""Each claim as plain numbers."""

import math
from collections.abc import Sequence
from typing import Any

from pqbatch.papers import verdicts, wording
from pqbatch.papers.findings import Finding, Judged


def verdict_rows(all_judged: Sequence[Judged]) -> list[dict[str, Any]]:
    """Return each claim with plain numbers, as verdicts.csv has it."""
    return [_verdict_row(judged, finding) for judged in all_judged for finding in judged.findings]


def _verdict_row(judged: Judged, finding: Finding) -> dict[str, Any]:
    claim, like = finding.claim, finding.like
    pair = like.pair if like else claim.pairs[0]
    source = like.source if like else None
    limits = verdicts.band(claim.ratio, claim.tolerance, claim.two_sided)
    row: dict[str, Any] = {
        **{"paper": judged.paper.name, "table": judged.exhibit.title, "claim": claim.label},
        **{"quantity": judged.exhibit.quantity, "verdict": finding.verdict},
        **{"reason": finding.reason, "baseline": str(pair.baseline), "case": str(pair.case)},
        **{"published": claim.ratio, "band_low": limits[0], "band_high": limits[1]},
    }
    estimates = {
        name: measurement.ratio if (measurement := getattr(finding, name)) else None
        for name in ("like", "best", "authors", "instructions")
    }
    estimates["from_counts"] = finding.prediction.speedup if finding.prediction else None
    for name, estimate in estimates.items():
        names = (name.replace("like", "like_for_like") + end for end in ("", "_low", "_high"))
        row |= dict(zip(names, estimate or [math.nan] * 3, strict=True))
    return row | {
        "best_case": str(finding.best.pair.case) if finding.best else "",
        "processes": like.processes if like and source else None,
        "pairs": like.pairs if like and source else None,
        "run": source.name if source else "",
        "machine": source.device if source else "",
        "outcome": wording.outcome(judged.exhibit, finding),
    }
