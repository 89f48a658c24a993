"""Cost against time on one machine, and against batch size on several."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from pqbatch.report.advice import SERIES_COLUMNS, advise
from pqbatch.report.plots import Plot, dress, label, legend, log_scale, panels
from pqbatch.report.run_tables import series_name
from pqbatch.report.styles import GREY, distinct_styles
from pqbatch.report.timeline import Timeline
from pqbatch.report.units import Unit, piece_of, unit_for
from pqbatch.results.columns import FOUR_CALLS, MEANS, MEDIANS
from pqbatch.results.reading import is_counted, records
from pqbatch.results.summary import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import Collection
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

_MOST_PANELS = 9
_MOST_SERIES = 12
_MOST_LABELS = 8
_LABEL_INCHES, _TITLE_AND_DATES_INCHES = 1.1, 0.8
_LETTERS_TO_AN_INCH = 12
_MACHINE_INCHES = 2.0  # the least that one machine's panels need, across or down
# An axis spans at least this ratio, so that a change of 1% does not look like a cliff.
_LEAST_SPAN = 1.2
_MOST_EVEN_SPAN = 6  # up to which ticks are at even steps
_ENDS = ("", "_low", "_high")


class _Legend:
    """Gives a series one style in all panels of a figure, and one entry under them."""

    def __init__(self) -> None:
        self._implementations: dict[str, str] = {}
        self._drawn: dict[str, list[tuple[Line2D, Collection]]] = {}

    def plot(self, axes: Axes, name: str, row: Row, x: Any, ends: Iterable[Any]) -> None:
        value, low, high = ends
        self._implementations[name] = row["implementation"]
        marks = axes.plot(x, value)[0], axes.vlines(x, low, high, lw=1)
        self._drawn.setdefault(name, []).append(marks)

    def draw(self, figure: Figure) -> None:
        styles = distinct_styles(list(self._implementations.values()))
        for drawn, style in zip(self._drawn.values(), styles, strict=True):
            for line, bars in drawn:
                line.set(**style)
                bars.set_color(style["color"])
        handles = [drawn[0][0] for drawn in self._drawn.values()]
        legend(figure, handles, list(map(label, self._drawn)))


def history_plot(name: str, line: Timeline, rows: pd.DataFrame, unit: Unit) -> Plot:
    """`rows` are one primitive's. Each operation gets a panel."""
    primitive = rows["primitive"].iloc[0]
    operations = list(rows.groupby("operation", sort=False))
    drawn = operations[:_MOST_PANELS]
    points = sorted(set(rows["point"]))
    places = {point: place for place, point in enumerate(points)}
    ticks = range(len(points) - 1, -1, -len(points) // _MOST_LABELS)  # back from the latest

    def draw(figure: Figure) -> None:
        keys, grid = _Legend(), panels(figure, len(drawn))
        columns = len({axes.bbox.x0 for axes in grid})
        figure.set_figheight(figure.get_figheight() + _TITLE_AND_DATES_INCHES)
        for index, (axes, (operation, some)) in enumerate(zip(grid, drawn, strict=True)):
            for series in _series(some):
                case = series[series["batch"] == _batch_to_follow(series)]
                row = next(records(case))
                text = series_name(row) + f", batch {row['batch']}" * any(rows["batch"] > 1)
                ends = (unit.shown(case, end) for end in _ENDS)
                keys.plot(axes, text, row, case["point"].map(places), ends)
            axes.set(yscale="log", xlim=(-0.5, len(points) - 0.5))
            axes.set_title(label(f"{primitive} {operation}", _letters(figure) // columns))
            axes.set_ylabel(f"{unit.symbol} per {piece_of(rows)}" * (index % columns == 0))
            is_lowest = index + columns >= len(drawn)
            texts = [label(line.points[points[tick]]) * is_lowest for tick in ticks]
            if len(ticks) * columns <= figure.get_figwidth() / _LABEL_INCHES:
                axes.set_xticks(ticks, [text.replace(" ", "\n") for text in texts], size=7.5)
            else:
                axes.set_xticks(
                    ticks, texts, rotation=45, ha="right", rotation_mode="anchor", size=7.5
                )
            _scale(axes)
            axes.grid()
        figure.suptitle(label(line.title, _letters(figure)), x=0.01, ha="left", size="medium")
        keys.draw(figure)

    caption = "Runs in order of time, evenly spaced and unpaired, on a logarithmic scale. "
    if rows["batch"].nunique() > 1:
        caption += "Each implementation is followed at the batch size that is best for it now. "
    caption += _bars([rows]) + _left_out([some for _, some in operations])
    if len(operations) > len(drawn):
        caption += f"Only the first {_MOST_PANELS} operations are drawn."
    title = f"History of {primitive} on {line.title}"
    return Plot(name, title, caption.strip(), draw)


def machines_plot(
    title: str, all_sides: Sequence[tuple[Timeline, pd.DataFrame]], unit: Unit | None
) -> Plot:
    """Two panels for each machine: its cost and its batching gain."""
    sides = all_sides[:_MOST_PANELS]
    everything = pd.concat([rows for _, rows in sides])
    has_gains = bool(everything["gain"].notna().any())
    batches = sorted(set(everything["batch"]))

    def draw(figure: Figure) -> None:
        keys = _Legend()
        if is_stacked := figure.get_figwidth() < _MACHINE_INCHES * len(sides):
            figure.set_figheight(_MACHINE_INCHES * len(sides))
            grid = figure.subplots(len(sides), 1 + has_gains, squeeze=False, sharex=True)
        else:
            grid = figure.subplots(1 + has_gains, len(sides), squeeze=False, sharex=True).T
        letters = _letters(figure) // (1 + has_gains if is_stacked else len(sides))
        sharing: dict[str, list[Axes]] = {}
        for column, (line, rows) in zip(grid, sides, strict=True):
            own_unit = unit_for(everything[everything["metric"] == rows["metric"].iloc[0]], unit)
            for series in (series.sort_values("batch") for series in _series(rows)):
                row, sizes = next(records(series)), series["batch"]
                costs = (own_unit.shown(series, end) for end in _ENDS)
                keys.plot(column[0], series_name(row), row, sizes, costs)
                if has_gains:
                    gains = (series[f"gain{end}"] for end in _ENDS)
                    keys.plot(column[1], series_name(row), row, sizes, gains)
            heading = "\n".join(filter(None, [_kind(line), label(line.machine, letters)]))
            x_label = "batch size" * (not has_gains)
            dress(column[0], heading, x_label, f"{own_unit.symbol} per {piece_of(rows)}", batches)
            sharing.setdefault(own_unit.name, []).append(column[0])
            if has_gains:
                column[1].axhline(1, color=GREY, lw=0.8, zorder=1)
                y_label = "times fewer instructions" if is_counted(rows) else "batching gain"
                dress(column[1], "", "batch size", y_label, batches)
                sharing.setdefault("gain", []).append(column[1])
        for name, alike in sharing.items():
            limits = [end for axes in alike for end in axes.get_ylim()]
            for axes in alike:
                axes.set_ylim(min(limits), max(limits))
                _scale(axes, "\N{MULTIPLICATION SIGN}" * (name == "gain"))
        figure.suptitle(label(title, _letters(figure)), x=0.01, ha="left", size="medium")
        keys.draw(figure)

    caption = "Each machine's latest figures. Panels in one unit share their logarithmic scale. "
    caption += "Each gain is against that machine's own single-item code. " * has_gains
    tables = [rows for _, rows in sides]
    caption += _bars(tables) + _left_out(tables)
    if len(all_sides) > len(sides):
        caption += f"Only the first {_MOST_PANELS} machines are drawn."
    size = (max(9.0, 1.5 + 2.5 * len(sides)), 5.4 if has_gains else 3.5)
    name = f"machines-{title.replace(' ', '-')}"
    return Plot(name, f"{title} on each machine", caption.strip(), draw, size)


def _letters(figure: Figure) -> int:
    return int(_LETTERS_TO_AN_INCH * figure.get_figwidth())


def _kind(line: Timeline) -> str:
    imported = f"{line.tool}, unchecked" if line.tool else ""
    architecture = "" if line.machine.startswith(line.architecture) else line.architecture
    return label(", ".join(filter(None, [architecture, imported])))


def _series(rows: pd.DataFrame) -> list[pd.DataFrame]:
    return [series for _, series in rows.groupby(SERIES_COLUMNS, sort=False)][:_MOST_SERIES]


def _batch_to_follow(series: pd.DataFrame) -> int:
    """Return the size to use, or in doubt the cheapest, among those that the most runs have."""
    runs = series.groupby("batch")["batch"].transform("size")
    advice = advise(series[runs == runs.max()].drop_duplicates("batch", keep="last"))
    is_usable = not advice.more_budget and advice.recommended in series["batch"].to_numpy()
    return advice.recommended if is_usable else advice.best


def _scale(axes: Axes, suffix: str = "") -> None:
    from matplotlib.ticker import MaxNLocator

    low, high = axes.get_ylim()
    margin = max(1.0, (_LEAST_SPAN * low / high) ** 0.5)
    axes.set_ylim(low / margin, high * margin)
    log_scale(axes.yaxis, suffix)
    if high / low < _MOST_EVEN_SPAN:
        axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], min_n_ticks=4))


def _bars(tables: Sequence[pd.DataFrame]) -> str:
    meanings = {MEANS: "95% intervals within a run", FOUR_CALLS: "the range of counts"}
    meanings[MEDIANS] = meanings[MEANS]
    methods = {method for rows in tables for method in rows["method"]}
    found = dict.fromkeys(meaning for method, meaning in meanings.items() if method in methods)
    return f"Bars are {', or '.join(found)}. " if found else ""


def _left_out(tables: Sequence[pd.DataFrame]) -> str:
    is_cut = any(rows.groupby(SERIES_COLUMNS).ngroups > _MOST_SERIES for rows in tables)
    return f"Only the first {_MOST_SERIES} series of a panel are drawn. " * is_cut
