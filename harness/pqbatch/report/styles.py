"""The colours, markers and lines that tell the series of a plot apart."""

import colorsys
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

# Okabe and Ito's colours, which the colour-blind can tell apart; the markers do the same in grey.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, GREY = COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#777777"),
)
# From Paul Tol's muted scheme. No built-in name has one, so other code is not taken for ours.
_SPARE_COLOURS = ("#882255", "#999933", "#332288", "#44aa99")
_MARKERS = "PXhpos^Dv<>*"
GRID = "#bbbbbb"  # for a line that is no series
# Drawn round a point, to mark it out.
RING: dict[str, Any] = {"marker": "o", "ms": 11, "fillstyle": "none", "color": "#444444", "ls": ""}
LINES = ("-", "--", ":", "-.")

# These look the same in every plot, unless an earlier series has taken their colour.
_USUAL = {
    "portable": (BLACK, "o"),
    "avx2": (ORANGE, "s"),
    "avx2-x4": (BLUE, "^"),
    "avx512": (VERMILION, "D"),
    "avx512-x8": (VERMILION, "D"),
    "shani": (GREEN, "v"),
    "neon": (ORANGE, "<"),
    "neon-x2": (PURPLE, ">"),
    "neon-sha2": (GREEN, "h"),
    "neon-sha3": (BLUE, "p"),
    "neon-sha3-x2": (GREEN, "p"),
    "cuda": (PURPLE, "*"),
    "mulx": (BLUE, "s"),
    "ifma-x8": (VERMILION, "D"),
    "pqclean-avx2": (GREY, "X"),
    "pqclean-aarch64": (GREY, "X"),
}
_GOLDEN_SHARE = 0.381966  # of a turn: each new hue falls in the widest gap


def distinct_styles(implementations: Sequence[str]) -> list[dict[str, Any]]:
    """Return matplotlib's `color`, `marker` and `linestyle` for each series of one plot.

    No two have one colour. A name may repeat, as for a knob's values, and then its line changes.
    """
    usual = [_USUAL.get(name, ("", "")) for name in implementations]
    colours = _dealt([colour for colour, _ in usual], _every_colour())
    markers = _dealt([marker for _, marker in usual], _MARKERS)
    repeats: Counter[str] = Counter()
    styles = []
    for index, name in enumerate(implementations):
        # Once the markers are used up, they go round again with another line.
        rounds, place = divmod(index, len(_MARKERS))
        line = LINES[(repeats[name] + rounds) % len(LINES)]
        marker = markers[index] or _MARKERS[place]
        styles.append({"color": colours[index], "marker": marker, "linestyle": line})
        repeats[name] += 1
    return styles


def _dealt(wishes: Sequence[str], supply: Iterable[str]) -> list[str]:
    """Grant each wish once, and give the rest what nobody wished for, while it lasts."""
    first = {wish: wishes.index(wish) for wish in set(wishes) if wish}
    free = (each for each in supply if each not in first)
    return [wish if first.get(wish) == i else next(free, "") for i, wish in enumerate(wishes)]


def _every_colour() -> Iterator[str]:
    yield from (*_SPARE_COLOURS, *COLOURS)
    for step in itertools.count():
        lightness = (0.3, 0.45, 0.6)[step % 3]
        shares = colorsys.hls_to_rgb(step * _GOLDEN_SHARE % 1, lightness, 0.75)
        yield "#" + "".join(f"{round(255 * share):02x}" for share in shares)
