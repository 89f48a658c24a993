"""An implementation's colour and marker, which depend on its name alone."""

import functools
import itertools
import zlib
from typing import Any

from pqbatch.base import paths
from pqbatch.plugins.primitives import read_primitives

# Okabe and Ito's colours, which the colour-blind can tell apart; the markers do the same in grey.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, GREY = COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#777777"),
)
MARKERS = "os^DvP<X>*ph"
LINES = ("-", "--", ":", "-.")

# Names that meet in one plot differ in both.
_KNOWN = {
    "portable": (BLACK, "o"),
    "avx2": (SKY, "s"),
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
    "ifma": (VERMILION, "D"),
    "ifma-x8": (VERMILION, "D"),
    "gmp": (GREY, "X"),
    "openssl": (GREY, "X"),
    "pqclean-clean": (GREY, "h"),
    "pqclean-avx2": (GREY, "X"),
    "pqclean-aarch64": (GREY, "X"),
    "pqclean-native": (ORANGE, "P"),
}
# METHOD-BACKEND has the colour and line of the method, and the marker of the back end.
_METHOD_STYLES = ((BLACK, ":"), (SKY, "-."), (ORANGE, "--"), (BLUE, "-"))


@functools.cache
def _methods() -> dict[str, tuple[str, str]]:
    """Deal the styles to the methods that built-in schemes give counts for, in their order."""
    files = sorted(paths.built_in_plugins().glob("*.toml"))
    primitives = (primitive for file in files for primitive in read_primitives(file))
    names = dict.fromkeys(method for primitive in primitives for method in primitive.counts)
    return dict(zip(names, itertools.cycle(_METHOD_STYLES)))


def style(implementation: str) -> dict[str, Any]:
    """Return matplotlib's `color`, `marker` and `linestyle`."""
    method, _, backend = implementation.partition("-")
    if method in _methods():
        colour, line = _methods()[method]
        return {**style(backend), "color": colour, "linestyle": line}
    marker_index, colour_index = divmod(zlib.crc32(implementation.encode()), len(COLOURS))
    by_chance = COLOURS[colour_index], MARKERS[marker_index % len(MARKERS)]
    colour, marker = _KNOWN.get(implementation, by_chance)
    return {"color": colour, "marker": marker, "linestyle": "-"}


def variant(implementation: str, index: int) -> dict[str, Any]:
    """Return the style of one of several series of an implementation, such as a knob's values."""
    base = style(implementation)
    line = LINES[(LINES.index(base["linestyle"]) + index) % len(LINES)]
    return {**base, "linestyle": line, "fillstyle": ("full", "none", "left")[index % 3]}
