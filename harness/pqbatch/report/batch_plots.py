"""Cost, latency, speedup and gain against batch size."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pqbatch.report.advice import advise_rows
from pqbatch.report.answer import Answer
from pqbatch.report.plots import Plot, dress, label, legend, log_scale, panels
from pqbatch.report.run_tables import Row, Topic, series_name
from pqbatch.report.styles import GRID, RING, distinct_styles
from pqbatch.report.units import blocks_of, piece_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ENDS = ("", "_low", "_high")
_MOST_PANELS = 9
_MOST_GAIN_LINES = 12
_LEAST_SPAN = 1.3  # of an axis, so that a gain of 2% does not look like a cliff


@dataclass(frozen=True)
class _Series:
    name: str
    implementation: str
    rows: Sequence[Row]


@dataclass(frozen=True)
class _Panel:
    title: str
    y_label: str
    series: Sequence[_Series]
    height: Callable[[Row, str], float]  # of a row's point, or with a suffix, of its bar's end
    is_ratio: bool = False
    rings: Sequence[Row] = field(default_factory=list)


def batch_size_plot(topic: Topic) -> Plot:
    """Return one operation's cost per item, and beside it the whole batch's."""
    whole = "Count for the whole batch" if topic.is_counted else "Latency of the whole batch"
    column, unit = f"{topic.unit.clock}_per_item", topic.unit
    latency = _Panel(
        whole,
        f"{unit.symbol} per batch",
        _series_of(topic),
        lambda row, end: row.get(column + end, math.nan) / unit.scale * row["batch"],
    )
    both = [_cost_panel(topic, _rows_to_use(topic)), latency]
    caption = f"The cost of one item, and of the whole batch. {_bars([topic])}"
    return _plot(topic.title, caption, both, "the batch size to use")


def cost_plot(title: str, topics: Sequence[Topic], answers: Sequence[Answer] = ()) -> Plot:
    """Return a panel of cost per item for each topic. With answers, only they are ringed."""
    caption = f"The cost of one item against the size of its batch. {_bars(topics)}"
    if not answers:
        own = [_cost_panel(topic, _rows_to_use(topic)) for topic in topics]
        return _plot(title, caption, own, "the batch size to use")
    own = [_cost_panel(topic, [a.row for a in answers if a.topic is topic]) for topic in topics]
    return _plot(title, caption, own, "the fastest, at the size to use")


def speedup_plot(topic: Topic, *more: Topic) -> Plot:
    topics = [topic, *more]
    own = [
        _Panel(each.title, _over_what(each), _series_of(each), _ratio("speedup"), True)
        for each in topics
    ]
    caption = f"Speedups are per item. {_bars(topics)}"
    title = "Speedup against batch size" if more else f"{topic.title} speedup"
    return _plot(title, caption, own)


def gain_plot(answers: Sequence[Answer]) -> Plot | None:
    """Return the batching gain of each scheme's fastest code, if several sizes were timed."""
    curves = [each for each in answers if sum(row["gain"] > 0 for row in each.line) > 1]
    caption = "Each line is the fastest code's gain over doing the items one at a time. "
    if len(curves) > _MOST_GAIN_LINES // 2 and len({a.topic.primitive for a in curves}) > 1:
        curves = _typical_of_each_scheme(curves)
        caption += "A scheme is shown by the operation whose gain is in the middle. "
    if len(curves) > _MOST_GAIN_LINES:
        caption += f"Only the first {_MOST_GAIN_LINES} of {len(curves)} are drawn. "
    if not (curves := curves[:_MOST_GAIN_LINES]):
        return None
    topics = [each.topic for each in curves]
    series = [_Series(f"{a.title} ({a.name_of(a.row)})", "", a.line) for a in curves]
    rings = [each.row for each in curves if each.has_gained]
    panel = _Panel("", _gained(topics[0], "batching gain"), series, _ratio("gain"), True, rings)
    title = "Batching gain against batch size"
    return _plot(title, caption + _bars(topics), [panel], "the batch size to use")


def _typical_of_each_scheme(answers: Sequence[Answer]) -> list[Answer]:
    """The best of a scheme's operations would flatter it."""
    schemes: dict[str, list[Answer]] = {}
    for answer in sorted(answers, key=lambda a: a.row["gain"] if a.has_gained else 1):
        schemes.setdefault(answer.topic.primitive, []).append(answer)
    typical = [own[(len(own) - 1) // 2] for own in schemes.values()]
    return [answer for answer in answers if any(answer is each for each in typical)]


def _cost_panel(topic: Topic, rings: Sequence[Row]) -> _Panel:
    column, unit = f"{topic.unit.clock}_per_item", topic.unit
    return _Panel(
        topic.title,
        f"{unit.symbol} per {piece_of(topic.rows)}",
        _series_of(topic),
        lambda row, end: row.get(column + end, math.nan) / unit.scale / blocks_of(row),
        rings=rings,
    )


def _series_of(topic: Topic) -> list[_Series]:
    return [_Series(series_name(line[0]), line[0]["implementation"], line) for line in topic.lines]


def _rows_to_use(topic: Topic) -> list[Row]:
    advised = ((line, advise_rows(line)) for line in topic.lines if len(line) > 1)
    sure = ((line, advice.recommended) for line, advice in advised if not advice.more_budget)
    return [row for line, size in sure for row in line if row["batch"] == size]


def _ratio(column: str) -> Callable[[Row, str], float]:
    return lambda row, end: float(row[column + end])


def _gained(topic: Topic, name: str) -> str:
    return "times fewer instructions" if topic.is_counted else name


def _over_what(topic: Topic) -> str:
    """Name the baseline on the axis, since a figure is often seen without its table."""
    compared = [row for row in topic.cases.values() if row["speedup"] > 0]
    rivals = [topic.cases.get(row["baseline"]) for row in compared]
    names = {series_name(rival) if rival else "" for rival in rivals}
    if all(row["baseline"] == row["gain_baseline"] for row in compared):
        rival_name = "one item at a time"
    else:
        rival_name = (names.pop() if len(names) == 1 else "") or "each one's baseline"
    word = "than" if topic.is_counted else "over"
    return f"{_gained(topic, 'speedup')}\n{word} {label(rival_name, 24)}"


def _bars(topics: Sequence[Topic]) -> str:
    has_ranges = any(topic.has_ranges for topic in topics)
    bars = "the range over inputs" if has_ranges else "95% intervals"
    return f"Both axes are logarithmic. Bars are {bars}, and a mark may hide a short one."


def _plot(title: str, caption: str, every: Sequence[_Panel], ring_name: str = "") -> Plot:
    """A series has one style in all the panels, and one entry in the legend."""
    shown = every[:_MOST_PANELS]
    names = {series.name: series.implementation for panel in shown for series in panel.series}

    def draw(figure: Figure) -> None:
        # Series that are no implementations have no usual style, and count as no repeats.
        looks = distinct_styles([each or name for name, each in names.items()])
        styles, keys = dict(zip(names, looks, strict=True)), dict[str, "Artist"]()
        rings = {}
        for axes, panel in zip(panels(figure, len(shown)), shown, strict=True):
            keys |= _draw(axes, panel, styles)
            if panel.rings:
                points = ([r["batch"] for r in panel.rings], _heights(panel, panel.rings, ""))
                (rings[ring_name],) = axes.plot(*points, **RING)
        keys |= rings
        legend(figure, list(keys.values()), [label(name, 44) for name in keys])

    if len(every) > len(shown):
        caption += f" Only the first {len(shown)} of {len(every)} panels are drawn."
    return Plot(title, title, caption, draw, (9.5 if len(shown) > 1 else 5.6, 3.3))


def _draw(
    axes: Axes, panel: _Panel, styles: Mapping[str, Mapping[str, object]]
) -> dict[str, Artist]:
    keys: dict[str, Artist] = {}
    for series in panel.series:
        sizes = [row["batch"] for row in series.rows]
        value, low, high = (_heights(panel, series.rows, end) for end in _ENDS)
        if any(each > 0 for each in value):
            (line,) = axes.plot(sizes, value)
            line.set(**styles[series.name])
            axes.vlines(sizes, low, high, color=line.get_color(), lw=1)
            keys[series.name] = line
    if panel.is_ratio:
        axes.axhline(1, color=GRID, lw=1, zorder=1)
    sizes = sorted({row["batch"] for series in panel.series for row in series.rows})
    dress(axes, label(panel.title, 32), "batch size", panel.y_label, sizes)
    bottom, top = axes.get_ylim()
    margin = max(1.04, (_LEAST_SPAN * bottom / top) ** 0.5)  # also room for a ring
    axes.set_ylim(bottom / margin, top * margin)
    log_scale(axes.yaxis, "\N{MULTIPLICATION SIGN}" * panel.is_ratio)
    if not panel.is_ratio:  # the best costs are the lowest, so they must not hang below the scale
        lowest_tick = max(
            (tick for tick in axes.get_yticks() if 0 < tick <= bottom), default=bottom
        )
        axes.set_ylim(bottom=min(bottom / margin, lowest_tick))
    return keys


def _heights(panel: _Panel, rows: Sequence[Row], end: str) -> list[float]:
    return [panel.height(row, end) for row in rows]
