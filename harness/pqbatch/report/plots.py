"""Cost per item and whole-batch latency against batch size."""

import io
from collections.abc import Mapping
from typing import Any

import matplotlib
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pqbatch.report.advice import advise
from pqbatch.report.tables import Topic, series_name

# Okabe and Ito's colours, which the colour-blind can tell apart; the markers do the same in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvP<X>"
_LINES = ("-", "--", ":", "-.")
_MOST_TICKS = 10
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "svg.hashsalt": "pqbatch",
    "axes.spines.top": False,
    "axes.spines.right": False,
}

Styles = Mapping[str, Mapping[str, Any]]


def implementation_styles(names: "pd.Series[str]") -> Styles:
    """Give each implementation one colour and marker, for all plots of a report."""
    return {
        name: {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}
        for index, name in enumerate(sorted(set(names)))
    }


def batch_size_svg(topic: Topic, styles: Styles) -> bytes:
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=(10, 3.3))
        left, gap = (0.11, 0.42) if topic.is_counted else (0.07, 0.24)  # counts are long numbers
        figure.subplots_adjust(left=left, right=0.79, bottom=0.15, top=0.9, wspace=gap)
        cost_axes, latency_axes = figure.subplots(1, 2)
        _draw_series(cost_axes, latency_axes, topic, styles)
        symbol, batches = topic.unit.symbol, sorted(set(topic.rows["batch"]))
        _dress(cost_axes, "Cost per item", f"{symbol} per item", batches)
        whole = "Count for the whole batch" if topic.is_counted else "Latency of the whole batch"
        _dress(latency_axes, whole, f"{symbol} per batch", batches)
        legend = cost_axes.get_legend_handles_labels()
        figure.legend(*legend, loc="center left", bbox_to_anchor=(0.8, 0.5), frameon=False)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def _draw_series(cost_axes: Axes, latency_axes: Axes, topic: Topic, styles: Styles) -> None:
    drawn: list[str] = []
    for series in topic.series():
        first = series.to_dict("records")[0]
        name = first["implementation"]
        style = {**styles[name], "linestyle": _LINES[drawn.count(name) % len(_LINES)]}
        drawn.append(name)
        batch = series["batch"]
        cost, low, high = (topic.unit.per_item(series, end) for end in ("", "_low", "_high"))
        for axes, items in ((cost_axes, 1), (latency_axes, batch)):
            axes.plot(batch, cost * items, label=series_name(first), markersize=4, lw=1.3, **style)
            axes.vlines(batch, low * items, high * items, color=style["color"], lw=1)
        chosen = batch == advise(series).recommended
        cost_axes.scatter(batch[chosen], cost[chosen], 130, "none", edgecolors=style["color"])


def _dress(axes: Axes, title: str, unit_label: str, batches: list[int]) -> None:
    axes.set(xscale="log", yscale="log", xlabel="batch size", ylabel=unit_label)
    axes.set_title(title, loc="left")
    ticks = batches[:: -(-len(batches) // _MOST_TICKS)]
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    low, high = axes.get_ylim()
    if high / low < 4:
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5))
    else:
        axes.yaxis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,))
        )
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    axes.minorticks_off()
    axes.grid(color="#e4e4e4", lw=0.6)
    axes.set_axisbelow(True)
