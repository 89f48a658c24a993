"""A plot that is drawn when it is saved or shown, and the axes that all plots share.

matplotlib is slow to import, so no module does that before it draws.
"""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pqbatch.base import fileio
from pqbatch.base.text import one_line
from pqbatch.errors import unknown_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# No dates, so that the same data give the same bytes.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
IMAGE_FORMATS = tuple(_METADATA)
_PRINT_DPI, _SCREEN_DPI = 200, 100
_MOST_TICKS = 10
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

        with rc_context(_SETTINGS), warnings.catch_warnings():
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
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,)))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}" + suffix))
    axis.set_minor_locator(ticker.NullLocator())


def dress(axes: Axes, title: str, x_label: str, y_label: str, ticks: Sequence[float]) -> None:
    """Finish a plot on two logarithmic axes, with ticks at the measured values of x."""
    axes.set(xscale="log", yscale="log", xlabel=x_label, ylabel=y_label)
    axes.set_title(title)
    shown = ticks[:: -(-len(ticks) // _MOST_TICKS)]
    axes.set_xticks(shown, [f"{tick:.10g}" for tick in shown])
    axes.set_xticks([], minor=True)
    log_scale(axes.yaxis)
    axes.grid()
