"""What a secret was seen to decide, and where."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pqbatch.base.text import printable
from pqbatch.errors import InputError
from pqbatch.toolchain.symbols import bare_name
from pqbatch.toolchain.tools import run_binutil

Allowances = Mapping[str, str]  # for globs over function names, why what they decide is public

_SHOWN_FRAMES = 3


@dataclass(frozen=True)
class Frame:
    function: str
    line: str = ""  # FILE:NUMBER, where the code has debugging information

    @staticmethod
    def of(symbol: str, file: str = "", number: str = "") -> "Frame":
        # gcc's copies of a function are named like f.constprop.0.
        function = bare_name(symbol).partition(".")[0] or symbol
        known = file not in ("", "??") and number.isdigit() and int(number) > 0
        return Frame(printable(function.encode()), f"{Path(file).name}:{number}" if known else "")

    def __str__(self) -> str:
        return f"{self.function} ({self.line})" if self.line else self.function


class Place(NamedTuple):
    file: Path
    address: int


@dataclass(frozen=True)
class Leak:
    what: str
    # From the instruction outwards: the library function that has it, if any; then the plug-in's,
    # and those that it is inlined in.
    owners: tuple[Frame, ...]
    callers: tuple[Frame, ...] = ()
    # Otherwise the tool reports only the first of the stacks that have `common_places`, which are
    # the plug-in's, from the instruction outwards. A call is given by its last byte.
    is_of_one_stack: bool = False
    common_places: tuple[Place, ...] = ()

    @property
    def headline(self) -> str:
        return f"{self.what} in {self.owners[0]}"

    def __str__(self) -> str:
        outer = [*self.owners, *self.callers][1:_SHOWN_FRAMES]
        return ", from ".join([self.headline, *map(str, outer)])


def parse_allowances(texts: Sequence[str] | None) -> dict[str, str]:
    allowances = {}
    for text in texts or ():
        glob, _, reason = (part.strip() for part in text.partition("="))
        if not (glob and reason):
            raise InputError(
                f"--allow takes FUNCTION=REASON, as in '*sample*=the seed is public', not {text!r}"
            )
        allowances[glob] = reason
    return allowances


@functools.cache
def frames_at(file: Path, address: int) -> tuple[Frame, ...]:
    """Return the function at an address of a file, and those that it is inlined in."""
    options = ["--functions", "--inlines", "--demangle", f"--exe={file}"]
    lines = run_binutil("addr2line", *options, hex(address)).splitlines()
    return tuple(
        Frame.of(
            f"{file.stem}+{address:#x}" if symbol == "??" else symbol,
            *place.partition(" (discriminator")[0].rsplit(":", 1),
        )
        for symbol, place in zip(lines[::2], lines[1::2], strict=True)
    )
