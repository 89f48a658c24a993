"""Cost, latency and speedup against batch size."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from pqbatch.report.advice import advise
from pqbatch.report.plots import Plot, dress, label
from pqbatch.report.run_tables import Topic, series_name
from pqbatch.report.styles import variant
from pqbatch.report.units import piece_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LEGEND_LINE_INCHES = 0.2
_ENDS = ("", "_low", "_high")


def batch_size_plot(topic: Topic) -> Plot:
    def draw(figure: Figure) -> None:
        cost_axes, latency_axes = figure.subplots(1, 2)
        for series, style in _styled_series(topic):
            batch = series["batch"]
            costs = [topic.unit.shown(series, end) for end in _ENDS]
            _line(cost_axes, batch, costs, style)
            _line(
                latency_axes, batch, [topic.unit.per_item(series, e) * batch for e in _ENDS], style
            )
            if len(series) > 1 and not (advice := advise(series)).more_budget:
                used = batch == advice.recommended
                cost_axes.scatter(batch[used], costs[0][used], 130, "none", ec=style["color"])
        symbol, batches = topic.unit.symbol, sorted(set(topic.rows["batch"]))
        dress(
            cost_axes,
            label(topic.title),
            "batch size",
            f"{symbol} per {piece_of(topic.rows)}",
            batches,
        )
        whole = "Count for the whole batch" if topic.is_counted else "Latency of the whole batch"
        dress(latency_axes, whole, "batch size", f"{symbol} per batch", batches)
        figure.legend(*cost_axes.get_legend_handles_labels(), loc="outside right center")

    caption = f"{_bars(topic)} A ring marks the batch size to use."
    return Plot(topic.title, topic.title, caption, draw, (9.5, _height(topic)))


def speedup_plot(topic: Topic) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axhline(1, color="#999999", lw=0.8)
        for series, style in _styled_series(topic):
            ratios = [series[f"speedup{end}"] for end in _ENDS]
            _line(axes, series["batch"], ratios, style)
        gained = "times fewer instructions" if topic.is_counted else "speedup (times)"
        batches = sorted(set(topic.rows["batch"]))
        dress(axes, label(topic.title), "batch size", f"{gained}, per item", batches)
        figure.legend(loc="outside right center")

    caption = f"Each is against the baseline that its table names. {_bars(topic)}"
    title = f"{topic.title} speedup"
    return Plot(title, title, caption, draw, (7.0, _height(topic)))


def _styled_series(topic: Topic) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    drawn: Counter[str] = Counter()
    for series in topic.series():
        first = series.head(1).to_dict("records")[0]
        name = first["implementation"]
        yield series, {**variant(name, drawn[name]), "label": label(series_name(first))}
        drawn[name] += 1


def _line(axes: Axes, x: pd.Series[int], y: list[pd.Series[float]], style: dict[str, Any]) -> None:
    value, low, high = y
    axes.plot(x, value, **style)
    axes.vlines(x, low, high, color=style["color"], lw=1)


def _height(topic: Topic) -> float:
    return max(3.3, _LEGEND_LINE_INCHES * len(topic.lines))


def _bars(topic: Topic) -> str:
    return f"Bars are {'the range over inputs' if topic.has_ranges else '95% intervals'}."
