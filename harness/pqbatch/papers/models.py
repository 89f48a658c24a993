"""A paper's model of its own curve, fitted to the published points and to the measured ones."""

import math
from collections.abc import Iterator

from pqbatch.papers.findings import Judged
from pqbatch.papers.paper import STAIRCASE
from pqbatch.report.table import Table
from pqbatch.results.statistics import Estimate
from pqbatch.tuning.models import fit_overhead, staircase_errors

_Points = dict[int, float]


def model_table(judged: Judged) -> Table:
    if judged.exhibit.model == STAIRCASE:
        return _staircase_table(judged)
    rows = []
    for source, points in _curves(judged):
        if fit := fit_overhead(list(points), list(points.values())):
            sign = "undetermined" if fit.gamma.low <= 0 <= fit.gamma.high else "none"
            optimum = _estimate(fit.optimum) if fit.optimum else sign
            best = str(min(points, key=points.__getitem__))
            rows.append([source, *map(_estimate, (fit.alpha, fit.beta, fit.gamma)), optimum, best])
    notes = [
        "T is in multiples of the baseline's time; brackets are 95% intervals from the residuals. "
        "t* = sqrt(beta/gamma) exists only if both are surely positive."
    ]
    title = f"{judged.exhibit.title}: T = alpha + beta/t + gamma t"
    return Table(title, ["points", "alpha", "beta", "gamma", "t*", "best t"], "lrrrrr", rows, notes)


def _staircase_table(judged: Judged) -> Table:
    wave = int(judged.exhibit.wave)
    rows = [
        [source, str(len(errors)), f"{abs(errors).mean():.2%}", f"{abs(errors).max():.2%}"]
        for source, points in _curves(judged)
        if len(errors := staircase_errors(wave, points))
    ]
    notes = [f"T(N) = floor(N/t) T(t) + T(N mod t) for t = {wave}, with nothing fitted."]
    headings = ["points", "batches predicted", "mean error", "worst error"]
    return Table(f"{judged.exhibit.title}: the staircase model", headings, "lrrr", rows, notes)


def _curves(judged: Judged) -> Iterator[tuple[str, _Points]]:
    """Return the time of a call at each x, in multiples of the baseline's."""
    start = {int(judged.exhibit.baseline_x): 1.0}
    claims = judged.exhibit.claims
    yield "published", start | {int(c.x): c.figure / c.baseline_figure for c in claims}
    timed = ((finding.claim.x, finding.like) for finding in judged.findings)
    yield "measured", start | {int(x): m.costs[1] / m.costs[0] for x, m in timed if m}


def _estimate(estimate: Estimate) -> str:
    if not all(map(math.isfinite, estimate)):
        return ""
    return f"{estimate.value:.3g} [{estimate.low:.2g}, {estimate.high:.2g}]"
