"""Published ratios beside measured ones, as plots."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pqbatch.papers import verdicts
from pqbatch.papers.findings import Finding, Judged, Measurement
from pqbatch.papers.paper import LATENCY, OPERATIONS
from pqbatch.report import styles
from pqbatch.report.plots import Plot, dress, label, log_scale
from pqbatch.report.styles import style, variant
from pqbatch.results.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROW_INCHES = 0.2
_MOST_ROWS = 60
_MOST_STEPS = 10
_BAND: dict[str, Any] = {"color": "#dddddd", "lw": 8, "capstyle": "butt", "zorder": 1}
_PUBLISHED: dict[str, Any] = {
    "color": styles.GREY,
    "marker": "|",
    "markersize": 11,
    "markeredgewidth": 1.6,
}
_VERDICT_STYLES = {
    verdicts.REPRODUCED: {"color": styles.GREEN, "marker": "o"},
    verdicts.EXCEEDED: {"color": styles.BLUE, "marker": "^"},
    verdicts.NOT_REPRODUCED: {"color": styles.VERMILION, "marker": "X"},
    verdicts.INCONCLUSIVE: {"color": styles.BLACK, "marker": "s", "fillstyle": "none"},
}
_AXES = {LATENCY: "latency over the baseline's (times)", OPERATIONS: "times fewer operations"}
_SPEEDUP_AXIS = "speedup per item (times)"


def verdict_plot(all_judged: Sequence[Judged]) -> Plot | None:
    """Return every measured claim that is no point of a curve, relative to the published ratio."""
    rows = [
        (judged, finding, finding.like)
        for judged in all_judged
        for finding in judged.findings
        if finding.like and not judged.exhibit.is_curve
    ][:_MOST_ROWS]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axvline(1, color=styles.GREY, lw=0.8)
        names: list[str] = []
        headings = []
        for index, (judged, finding, like) in enumerate(rows):
            if not index or judged is not rows[index - 1][0]:
                headings.append(len(names))
                names.append(_short(f"{judged.paper.name}: {judged.exhibit.title}"))
            claim, y = finding.claim, len(names)
            names.append(_short(claim.label))
            power = -1 if judged.exhibit.quantity == LATENCY else 1
            low, high = verdicts.band(claim.ratio, claim.tolerance, claim.two_sided)
            axes.hlines(y, low / claim.ratio, high / claim.ratio, **_BAND)
            relative = Estimate(*((each / claim.ratio) ** power for each in like.ratio))
            _point(axes, y, relative, _VERDICT_STYLES[finding.verdict])
        _dress_rows(
            axes, names, "like-for-like ratio over the published ratio (further right is faster)"
        )
        for y in headings:
            axes.get_yticklabels()[y].set_fontweight("bold")
        shown = {finding.verdict for _, finding, _ in rows}
        keys = {name: look for name, look in _VERDICT_STYLES.items() if name in shown}
        _legend(figure, keys, "outside upper right", columns=5)

    tables = len({id(judged) for judged, _, _ in rows})
    size = (8.5, 1 + _ROW_INCHES * (len(rows) + tables))
    caption = "Bars are 95% intervals. Curves have plots of their own."
    return Plot("verdicts", "Measured against published", caption, draw, size) if rows else None


def exhibit_plot(judged: Judged) -> Plot:
    exhibit = judged.exhibit
    axis = _AXES.get(exhibit.quantity, _SPEEDUP_AXIS)
    findings = judged.findings[:_MOST_ROWS]
    if any(finding.instructions for finding in findings) and not exhibit.is_curve:
        axis += ", or the same ratio of instructions"

    def draw_rows(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axvline(1, color=styles.GREY, lw=0.8, ls=":")
        keys: dict[str, dict[str, Any]] = {"published": _PUBLISHED}
        for y, finding in enumerate(findings):
            claim = finding.claim
            low, high = verdicts.band(claim.ratio, claim.tolerance, claim.two_sided)
            axes.hlines(y, low, high, **_BAND)
            axes.plot(claim.ratio, y, **_PUBLISHED)
            for role, measurement, fill in _roles(finding):
                name = measurement.pair.case.implementation
                look = keys[f"{role}: {name}"] = {**style(name), "fillstyle": fill}
                _point(axes, y, measurement.ratio, look)
        _dress_rows(axes, [_short(finding.claim.label) for finding in findings], axis)
        _legend(figure, keys, "outside right center")

    def draw_curves(figure: Figure) -> None:
        axes = figure.subplots()
        for index, series in enumerate(dict.fromkeys(claim.series for claim in exhibit.claims)):
            _curve(axes, judged, series, index)
        xs = sorted({claim.x for claim in exhibit.claims} | _start(judged).keys())
        dress(axes, "", label(exhibit.x_label), axis, xs)
        if len(set(np.diff(xs))) == 1:  # evenly spaced
            axes.set(xscale="linear", yscale="linear", xlim=(0, 1.03 * xs[-1]), ylim=(0, None))
            if exhibit.wave >= xs[-1] / _MOST_STEPS:
                axes.set_xticks(np.arange(0, xs[-1] + 1, exhibit.wave))
        figure.legend(loc="outside right center")

    caption = "Bars are 95% intervals." if any(f.like and f.like.source for f in findings) else ""
    if exhibit.is_curve:
        return Plot(exhibit.title, exhibit.title, caption, draw_curves, (8.0, 3.3))
    size = (8.5, max(1.6, 0.8 + 1.4 * _ROW_INCHES * len(findings)))
    return Plot(exhibit.title, exhibit.title, caption, draw_rows, size)


def _roles(finding: Finding) -> list[tuple[str, Measurement, str]]:
    best = finding.best if finding.best is not finding.like else None
    roles = [("like for like", finding.like, "full"), ("our best", best, "none")]
    roles += [("authors' code", finding.authors, "left")]
    roles += [("instructions, not time", finding.instructions, "bottom")]
    return [(role, measurement, fill) for role, measurement, fill in roles if measurement]


def _start(judged: Judged) -> dict[float, float]:
    x = judged.exhibit.baseline_x
    return {} if math.isnan(x) else {x: 1.0}


def _curve(axes: Axes, judged: Judged, series: str, index: int) -> None:
    findings = [finding for finding in judged.findings if finding.claim.series == series]
    suffix = f", {series}" * bool(series)
    published = _start(judged) | {finding.claim.x: finding.claim.ratio for finding in findings}
    look: dict[str, Any] = {
        "ls": styles.LINES[(index + 1) % 4],
        "marker": ".x+1"[index % 4],
        "lw": 1,
    }
    xs = sorted(published)
    ratios = [published[x] for x in xs]
    axes.plot(xs, ratios, color=styles.GREY, label=label(f"published{suffix}"), **look)
    measured = {finding.claim.x: finding.like for finding in findings if finding.like}
    if xs := sorted(measured):
        name = measured[xs[0]].pair.case.implementation
        value, low, high = zip(*(measured[x].ratio for x in xs), strict=True)
        axes.plot(xs, value, label=label(f"{name}{suffix}"), **variant(name, index))
        axes.vlines(xs, low, high, color=style(name)["color"], lw=1)


def _point(axes: Axes, y: int, estimate: Estimate, look: dict[str, Any]) -> None:
    axes.hlines(y, estimate.low, estimate.high, color=look["color"], lw=1.1, zorder=2)
    axes.plot(estimate.value, y, **{**look, "linestyle": "none", "markersize": 5.5})


def _short(text: str) -> str:
    return label(text if len(text) < 60 else f"{text[:58]}…", 60)


def _dress_rows(axes: Axes, names: list[str], x_label: str) -> None:
    axes.set(xscale="log", xlabel=x_label, ylim=(len(names) - 0.4, -0.6))
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    log_scale(axes.xaxis)
    axes.grid(axis="x")


def _legend(figure: Figure, keys: dict[str, Any], place: Any, columns: int = 1) -> None:
    from matplotlib.lines import Line2D

    handles = [Line2D([], [], **{**look, "linestyle": "none"}) for look in keys.values()]
    band = Line2D([], [], color="#dddddd", lw=8, solid_capstyle="butt")
    figure.legend([*handles, band], [*map(label, keys), "band"], loc=place, ncols=columns)
