"""A plot that is drawn when it is saved or shown, and the axes that all plots share.

matplotlib is slow to import, so no module does that before it draws.
"""

from __future__ import annotations

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pqbatch.base import fileio
from pqbatch.base.text import one_line
from pqbatch.errors import InputError, unknown_name

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# No dates, so that the same data give the same bytes.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
IMAGE_FORMATS = tuple(_METADATA)
_PRINT_DPI, _SCREEN_DPI = 200, 100
_INCHES_FOR_A_DIGIT = 0.085
# In inches: the text of an LNCS page, and one and both columns of an IEEE or ACM page.
WIDTHS = {"lncs": 122 / 25.4, "column": 3.33, "page": 7.0}
_IN_AN_INCH = {"mm": 25.4, "cm": 2.54, "in": 1.0, "pt": 72.27}
_NARROWEST, _WIDEST = 2.0, 20.0
_LEAST_PANEL_WIDTH = 2.2  # under which its numbers collide
_PANEL_SHAPE, _PANEL_HEIGHTS = 0.72, (1.8, 2.8)
_MOST_KEYS_IN_A_PANEL = 8
_PRINT_FONT_SIZE = 8  # that of a caption or a footnote, at any width up to a page's
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "svg.hashsalt": "pqbatch",
    "svg.fonttype": "none",  # text stays text, and the file is half the size
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.3,
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
}


@dataclass(frozen=True)
class Plot:
    name: str  # for its files
    title: str
    caption: str
    draw: Callable[[Figure], None]
    size: tuple[float, float] = (9.0, 3.3)  # inches
    _drawn: dict[tuple[str, int], bytes] = field(default_factory=dict, init=False, compare=False)

    @staticmethod
    def of_nothing(title: str, reason: str) -> Plot:
        def draw(figure: Figure) -> None:
            figure.text(0.5, 0.5, reason, ha="center", va="center")

        return Plot(title, title, reason, draw, (5.0, 0.5))

    def at_width(self, inches: float) -> Plot:
        """Return it laid out anew, so that it can be printed at that width without scaling."""
        return replace(self, size=(inches, self.size[1]))

    def image(self, format_name: str, dpi: int = _PRINT_DPI) -> bytes:
        return self._images([format_name], dpi)[0]

    def save(self, *files: str | Path) -> None:
        """Write .pdf, .svg or .png files."""
        formats = [Path(file).suffix.lower().lstrip(".") for file in files]
        for file, image in zip(files, self._images(formats, _PRINT_DPI), strict=True):
            fileio.replace_file(Path(file), image)

    def _images(self, formats: Sequence[str], dpi: int) -> list[bytes]:
        for name in set(formats) - _METADATA.keys():
            raise unknown_name("image format", name, _METADATA)
        if missing := [name for name in formats if (name, dpi) not in self._drawn]:
            self._draw(missing, dpi)
        return [self._drawn[name, dpi] for name in formats]

    def _draw(self, formats: Sequence[str], dpi: int) -> None:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
        from matplotlib.layout_engine import ConstrainedLayoutEngine

        for_print: dict[Any, Any] = {"font.size": _PRINT_FONT_SIZE, "lines.markersize": 4}
        settings = _SETTINGS | (for_print if self.size[0] <= WIDTHS["page"] else {})
        with rc_context(settings), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # drawn as a box
            figure = Figure(figsize=self.size, layout="constrained")
            self.draw(figure)
            # Left to savefig, the layout would cost a whole drawing more for each format.
            ConstrainedLayoutEngine().execute(figure)
            figure.set_layout_engine(None)
            for name in formats:
                data = io.BytesIO()
                figure.savefig(data, format=name, dpi=dpi, metadata=_METADATA[name])
                self._drawn[name, dpi] = data.getvalue()

    def _repr_png_(self) -> bytes:
        return self.image("png", _SCREEN_DPI)

    def __repr__(self) -> str:
        return f"Plot: {self.title}. {self.caption}"


def parse_width(text: str) -> float:
    """Return the inches of a width's name or of a length, such as `85mm`."""
    spelled = text.strip().lower()
    if spelled in WIDTHS:
        return WIDTHS[spelled]
    length = re.fullmatch(r"([0-9]{1,4}(?:[.,][0-9]{1,9})?)\s*(mm|cm|in|pt)", spelled)
    if not length:
        names = ", ".join(WIDTHS)
        raise InputError(f"a width is {names} or a length in mm, cm, in or pt, not {text!r}")
    inches = float(length[1].replace(",", ".")) / _IN_AN_INCH[length[2]]
    if not _NARROWEST <= inches <= _WIDEST:
        raise InputError(f"a width must be from {_NARROWEST:g}in to {_WIDEST:g}in, not {text!r}")
    return inches


def _inches_across(figure: Figure) -> float:
    return float(figure.bbox.width / figure.dpi)


def is_narrow(figure: Figure) -> bool:
    """Say whether it is too narrow for two panels side by side."""
    return _inches_across(figure) < 2 * _LEAST_PANEL_WIDTH


def panels(figure: Figure, count: int, most_columns: int = 3) -> list[Axes]:
    """Return axes in as many columns as fit, and give the figure the height that they need."""
    width = _inches_across(figure)
    rows = math.ceil(count / max(1, min(most_columns, int(width / _LEAST_PANEL_WIDTH))))
    columns = math.ceil(count / rows)
    least, most = _PANEL_HEIGHTS
    if figure.figure is figure:  # else it is one part of a figure, whose maker sets the height
        figure.set_figheight(rows * min(max(least, _PANEL_SHAPE * width / columns), most))
    return [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def legend(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """Put the legend in a spare place, or else under the panels in as many columns as fit."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextToPath

    if not labels:
        return
    font, ruler = FontProperties(), TextToPath()
    points = [
        max(ruler.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))
        for text in labels
    ]
    # A handle and the gaps on both its sides take about four times the font's size.
    size = font.get_size_in_points()
    room, needs = 72 * _inches_across(figure), [width + 4 * size for width in points]
    rows = 1 if sum(needs) < room else math.ceil(len(labels) / max(1, room // max(needs)))
    columns = math.ceil(len(labels) / rows)
    if spare := _spare_place(figure, len(labels), max(needs) / 72):
        figure.legend(handles, labels, loc="center", bbox_to_anchor=spare)
        return
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1.2)
    if figure.figure is figure:
        lines = rows + sum(text.count("\n") for text in labels) / columns
        figure.set_figheight(figure.get_figheight() + (1.55 * lines + 1) * size / 72)


def _spare_place(figure: Figure, keys: int, inches: float) -> tuple[float, float] | None:
    """Return the middle of the place that an odd number of panels leaves, if a legend fits it."""
    spec = figure.axes[-1].get_subplotspec() if figure.axes else None
    rows, columns, _, last = spec.get_geometry() if spec else (1, 1, 0, 0)
    is_roomy = keys <= _MOST_KEYS_IN_A_PANEL and inches < _inches_across(figure) / columns
    return (1 - 0.5 / columns, 0.5 / rows) if last + 1 < rows * columns and is_roomy else None


def label(text: str, width: int = 40) -> str:
    """Return a name as a legend or an axis can show it. A legend hides those that start with _."""
    lines = textwrap.wrap(one_line(text), width, max_lines=2, placeholder="…")
    return " " * text.startswith("_") + "\n".join(lines)


def log_scale(axis: Axis, suffix: str = "") -> None:
    """Give a logarithmic axis plain numbers, however little it spans."""
    from matplotlib import ticker

    low, high = sorted(axis.get_view_interval())
    if high / low < 4:
        axis.set_major_locator(ticker.MaxNLocator(8, steps=[1, 2, 5, 10]))
    else:
        steps = (1, 1.5, 2, 3, 5, 7) if high < 12 * low else (1, 2, 5) if high < 500 * low else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}" + suffix))
    axis.set_minor_locator(ticker.NullLocator())


def _spread(ticks: Sequence[float], axes: Axes) -> list[float]:
    """Keep the ticks of a logarithmic x axis whose numbers have room."""
    inches = 0.85 * axes.bbox.width / axes.figure.dpi
    span = math.log(ticks[-1] / ticks[0]) if len(ticks) > 1 else 1
    kept = list(ticks[:1])
    for tick in ticks[1:]:
        digits = len(f"{kept[-1]:.10g}{tick:.10g}") / 2 + 0.7
        if math.log(tick / kept[-1]) / span * inches >= digits * _INCHES_FOR_A_DIGIT:
            kept.append(tick)
    return kept


def dress(axes: Axes, title: str, x_label: str, y_label: str, ticks: Sequence[float]) -> None:
    """Finish a plot on two logarithmic axes, with ticks at the measured values of x."""
    axes.set(xscale="log", yscale="log", xlabel=x_label, ylabel=y_label)
    axes.set_title(title)
    shown = _spread(ticks, axes)
    axes.set_xticks(shown, [f"{tick:.10g}" for tick in shown])
    axes.set_xticks([], minor=True)
    log_scale(axes.yaxis)
    axes.grid()
