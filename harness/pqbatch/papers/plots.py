"""Published ratios beside measured ones, as plots."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pqbatch.base.text import one_line
from pqbatch.papers import verdicts, wording
from pqbatch.papers.findings import Finding, Judged, Measurement
from pqbatch.papers.paper import LATENCY, OPERATIONS, SPEEDUP, Claim
from pqbatch.report import styles
from pqbatch.report.plots import Plot, dress, label, legend, log_scale, panels
from pqbatch.results.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Look = dict[str, Any]  # matplotlib's properties of a line

_WIDTH = 7.5  # this and the other lengths are in inches
_LETTER, _TEXT_LINE, _TICK_WIDTH, _AXIS_HEIGHT = 0.062, 0.14, 0.42, 0.55
_TITLES_SHARE, _LABELS_SHARE = 0.52, 0.3  # of the width
_MARK_HEIGHT, _TALLEST_STRIP, _ROW_GAP = 0.075, 0.4, 0.1
_MOST_TABLES, _MOST_ROWS, _MOST_PANELS, _MOST_STEPS, _MOST_LINES = 30, 60, 8, 10, 4

# None of these colours is among those that an implementation can get.
_BAND_COLOUR, _INK = "#dddddd", "#333333"
_BAND: Look = {"color": _BAND_COLOUR, "linewidth": 7, "solid_capstyle": "butt"}
_PUBLISHED_LINE: Look = {"color": _INK, "marker": "|", "markersize": 10, "linestyle": "none"}
_PUBLISHED_CURVE: Look = {"color": _INK, "marker": ".", "linestyle": "--", "linewidth": 1}
_NO_CHANGE: Look = {"color": "#aaaaaa", "linestyle": ":", "linewidth": 1}
_VERDICT_LOOKS: dict[str, Look] = {
    verdicts.REPRODUCED: {"color": styles.GREEN, "marker": "o"},
    verdicts.EXCEEDED: {"color": styles.BLUE, "marker": ">"},
    verdicts.NOT_REPRODUCED: {"color": styles.VERMILION, "marker": "X"},
    verdicts.INCONCLUSIVE: {"color": styles.PURPLE, "marker": "s", "fillstyle": "none"},
}
_AXES = {
    SPEEDUP: "speedup per item",
    LATENCY: "latency over the baseline's",
    OPERATIONS: "times fewer operations",
}
_BAND_NAME, _INSTRUCTIONS = "tolerance band", "instructions, not time"
_BARS = "A bar through a mark is its 95% interval."


def verdict_plot(all_judged: Sequence[Judged]) -> Plot | None:
    """Return a strip for each table that was measured, with its claims against the published."""
    measured = [judged for judged in all_judged if any(f.like for f in judged.findings)]
    shown = measured[:_MOST_TABLES]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        names: dict[float, str] = {}  # by y, which is in inches and runs downwards
        top, headings, letters = 0.0, [], _letters(figure, _TITLES_SHARE)
        for paper, own in itertools.groupby(shown, key=lambda judged: judged.paper.name):
            headings.append(len(names))
            names[top + _TEXT_LINE / 1.5] = label(paper, letters)
            top += _TEXT_LINE + _ROW_GAP / 2
            for judged in own:
                lines = _even_lines(judged.exhibit.title, letters)
                marks = min(_TALLEST_STRIP, _MARK_HEIGHT * len(judged.findings))
                height = max(_TEXT_LINE * len(lines), marks) + _ROW_GAP
                names[top + height / 2] = "\n".join(lines)
                _strip(axes, judged, top + (height - marks) / 2, marks)
                top += height
        figure.set_figheight(top + _AXIS_HEIGHT)
        axes.axvline(1, color=_INK, linewidth=0.8, zorder=1.5)
        axes.set_yticks(list(names), names.values())
        for index in headings:
            axes.get_yticklabels()[index].set_fontweight("bold")
        _dress_rows(axes, "against published\n(right is faster)", top, _TITLES_SHARE)
        found = {f.verdict for judged in shown for f in judged.findings if f.like}
        keys = {
            wording.verdict_name(name): look | {"linestyle": "-"}
            for name, look in _VERDICT_LOOKS.items()
            if name in found
        }
        _legend(figure, keys | {"published": _PUBLISHED_LINE, _BAND_NAME: _BAND})

    caption = (
        "Each mark is one claim: its measured ratio over the published one. A latency is inverted, "
        f"so that further right is always faster. {_BARS}{_cut(measured, shown, 'tables')}"
    )
    title = "Measured against published"
    return Plot("verdicts", title, caption, draw, (_WIDTH, 4.0)) if shown else None


def _strip(axes: Axes, judged: Judged, top: float, height: float) -> None:
    """Draw a table's measured claims one under another."""
    measured = [(finding, finding.like) for finding in judged.findings if finding.like]
    edges = top + np.linspace(0, height, len(measured) + 1)
    power = -1 if judged.exhibit.quantity == LATENCY else 1
    low, high = np.transpose([np.divide(_band(f.claim), f.claim.ratio) for f, _ in measured])
    axes.fill_betweenx(
        np.repeat(edges, 2)[1:-1], low.repeat(2), high.repeat(2), color=_BAND_COLOUR, linewidth=0
    )
    for (finding, like), y in zip(measured, (edges[:-1] + edges[1:]) / 2, strict=True):
        relative = Estimate(*((each / finding.claim.ratio) ** power for each in like.ratio))
        _point(axes, y, relative, _VERDICT_LOOKS[finding.verdict])


def exhibit_plot(judged: Judged) -> Plot:
    return _curves_plot(judged) if judged.exhibit.is_curve else _rows_plot(judged)


def _rows_plot(judged: Judged) -> Plot:
    exhibit, findings = judged.exhibit, judged.findings[:_MOST_ROWS]
    marks = [_roles(finding) for finding in findings]
    series = list(dict.fromkeys(key for row in marks for key in row))
    looks = dict(zip(series, styles.distinct_styles([name for _, name in series]), strict=True))
    height = _MARK_HEIGHT * max(2, *map(len, marks))
    pitch = height + 2 * _ROW_GAP
    axis = _AXES[exhibit.quantity]
    if any(finding.instructions for finding in findings):
        axis = "ratio of times or instructions"

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        figure.set_figheight(pitch * len(findings) + _AXIS_HEIGHT)
        axes.axvline(1, **_NO_CHANGE)
        middles = pitch * (np.arange(len(findings)) + 0.5)
        for finding, row, y in zip(findings, marks, middles, strict=True):
            ends = y - height / 2, y + height / 2
            axes.fill_betweenx(ends, *_band(finding.claim), color=_BAND_COLOUR, linewidth=0)
            axes.vlines(finding.claim.ratio, *ends, color=_INK, linewidth=1)
            for place, (key, measurement) in enumerate(row.items()):
                offset = _MARK_HEIGHT * (place - (len(row) - 1) / 2)
                _point(axes, y + offset, measurement.ratio, looks[key])
        axes.set_yticks(
            middles, [label(f.claim.label, _letters(figure, _LABELS_SHARE)) for f in findings]
        )
        better = "left" if exhibit.quantity == LATENCY else "right"
        x_label = f"{axis}\n(further {better} is better)"
        _dress_rows(axes, x_label, pitch * len(findings), _LABELS_SHARE)
        keys = {
            f"{role}: {name}": look | {"linestyle": "-"} for (role, name), look in looks.items()
        }
        keys |= {
            "published": _PUBLISHED_LINE,
            _BAND_NAME: _BAND,
            "same as the baseline": _NO_CHANGE,
        }
        _legend(figure, keys)

    caption = _bars(findings) + _cut(judged.findings, findings, "claims")
    return Plot(exhibit.title, exhibit.title, caption.strip(), draw, (_WIDTH, 2.5))


def _roles(finding: Finding) -> dict[tuple[str, str], Measurement]:
    """Return what a row shows, by its role and its implementation."""
    roles = {
        "like for like": finding.like,
        "our best": finding.best if finding.best is not finding.like else None,
        "authors' code": finding.authors,
        _INSTRUCTIONS: finding.instructions,
    }
    return {(role, each.pair.case.implementation): each for role, each in roles.items() if each}


def _curves_plot(judged: Judged) -> Plot:
    """Each series has a panel, in which the published curve meets the measured one alone."""
    exhibit = judged.exhibit
    every = list(dict.fromkeys(claim.series for claim in exhibit.claims))
    shown = {
        series: [finding for finding in judged.findings if finding.claim.series == series]
        for series in every[:_MOST_PANELS]
    }
    likes = (f.like for findings in shown.values() for f in findings if f.like)
    names = list(dict.fromkeys(like.pair.case.implementation for like in likes))
    looks = dict(zip(names, styles.distinct_styles(names), strict=True))
    start = {} if math.isnan(exhibit.baseline_x) else {exhibit.baseline_x: 1.0}
    xs = sorted({claim.x for claim in exhibit.claims} | start.keys())

    def draw(figure: Figure) -> None:
        every_axes = panels(figure, len(shown), most_columns=2)
        for axes, findings in zip(every_axes, shown.values(), strict=True):
            if axes is not every_axes[0]:
                axes.sharey(every_axes[0])
            _curve(axes, findings, start, looks)
        for axes, series in zip(every_axes, shown, strict=True):
            dress(axes, label(series), label(exhibit.x_label), _AXES[exhibit.quantity], xs)
            if len(set(np.diff(xs))) == 1:  # evenly spaced
                axes.set(xscale="linear", yscale="linear", xlim=(0, 1.03 * xs[-1]), ylim=(0, None))
                if exhibit.wave >= xs[-1] / _MOST_STEPS:
                    axes.set_xticks(np.arange(0, xs[-1] + 1, exhibit.wave))
        measured = {f"measured: {name}": look for name, look in looks.items()}
        _legend(figure, measured | {"published": _PUBLISHED_CURVE})

    caption = _bars(judged.findings) + _cut(every, list(shown), "series")
    return Plot(exhibit.title, exhibit.title, caption.strip(), draw, (_WIDTH, 3.3))


def _curve(
    axes: Axes, findings: Sequence[Finding], start: dict[float, float], looks: dict[str, Look]
) -> None:
    published = start | {finding.claim.x: finding.claim.ratio for finding in findings}
    axes.plot(*zip(*sorted(published.items()), strict=True), **_PUBLISHED_CURVE)
    measured = {finding.claim.x: finding.like for finding in findings if finding.like}
    for name, look in looks.items():
        if xs := sorted(x for x, like in measured.items() if like.pair.case.implementation == name):
            value, low, high = zip(*(measured[x].ratio for x in xs), strict=True)
            axes.plot(xs, value, **look)
            axes.vlines(xs, low, high, color=look["color"], linewidth=1)


def _band(claim: Claim) -> tuple[float, float]:
    return verdicts.band(claim.ratio, claim.tolerance, claim.two_sided)


def _bars(findings: Sequence[Finding]) -> str:
    return _BARS * any(finding.like and finding.like.source for finding in findings)


def _cut(every: Sequence[object], shown: Sequence[object], things: str) -> str:
    return f" Only the first {len(shown)} {things} are drawn." * (len(shown) < len(every))


def _letters(figure: Figure, share: float) -> int:
    """Return how many letters fit in that share of its width."""
    return int(share * figure.get_figwidth() / _LETTER)


def _even_lines(text: str, letters: int) -> list[str]:
    """Wrap it in as few lines as it needs, with no word left alone on the last."""
    text = one_line(text)
    wrappings = (textwrap.wrap(text, most) for most in range(letters, letters // 2, -1))
    if len(fewest := next(wrappings)) > _MOST_LINES:
        return textwrap.wrap(text, letters, max_lines=_MOST_LINES, placeholder="…")
    return [fewest, *(lines for lines in wrappings if len(lines) == len(fewest))][-1]


def _point(axes: Axes, y: float, estimate: Estimate, look: Look) -> None:
    axes.hlines(y, estimate.low, estimate.high, color=look["color"], linewidth=1.1, zorder=2)
    mark: Look = look | {"linestyle": "none"}
    axes.plot(estimate.value, y, **mark)


def _dress_rows(axes: Axes, x_label: str, height: float, names_share: float) -> None:
    axes.set(xscale="log", xlabel=x_label, ylim=(height, 0))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    log_scale(axes.xaxis, "\N{MULTIPLICATION SIGN}")
    # Keep the ticks whose numbers have room, and 1 before any other.
    low, high = axes.get_xlim()
    inches = (0.95 - names_share) * axes.figure.bbox.width / axes.figure.dpi
    kept: list[float] = []
    for tick in sorted(
        (t for t in axes.get_xticks() if low <= t <= high), key=lambda t: abs(t - 1)
    ):
        gaps = (abs(math.log(tick / other)) / math.log(high / low) * inches for other in kept)
        if all(gap >= _TICK_WIDTH for gap in gaps):
            kept.append(tick)
    axes.set_xticks(sorted(kept))


def _legend(figure: Figure, keys: dict[str, Look]) -> None:
    from matplotlib.lines import Line2D

    legend(figure, [Line2D([], [], **look) for look in keys.values()], list(map(label, keys)))
