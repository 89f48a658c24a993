"""What the user may say about a folder, where it cannot be told from the code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pqbatch.errors import InputError

MAX_LANES = 64
NO_KAT = "none"


@dataclass(frozen=True)
class Hints:
    primitive: str = ""  # as --name gives it
    layout: str = ""
    compiler: str = ""  # a command line
    library: str = ""  # a file, a folder, or a name for pkg-config
    lanes: int = 1
    baseline: str = ""
    sources: tuple[str, ...] = ()  # files or globs, within the folder
    headers: tuple[str, ...] = ()
    subroutines: tuple[str, ...] = ()  # SUPERCOP's, as in crypto_sort/int32/avx2
    functions: Mapping[str, str] = field(default_factory=dict)  # by operation, and "random"
    arguments: Mapping[str, str] = field(default_factory=dict)  # by operation
    sizes: Mapping[str, str] = field(default_factory=dict)  # C expressions, by field
    kat: str = ""  # a .rsp file, or NO_KAT
    claims_constant_time: bool = False
    routine: str = ""  # a function and its buffers
    same_as: str = ""  # the implementation whose bytes that routine must give


class UnsureError(InputError):
    """There is a choice that only the user can make. `guess` has one way to make it, as values for
    Hints, or for `folder`."""

    def __init__(self, doubt: str, **guess: Any) -> None:
        super().__init__(doubt)
        self.guess = guess


def level_of(name: str) -> str:
    """Return the number by which code tells a parameter set from the others: 768, or 65."""
    return str(max(reversed(re.findall(r"\d+", name)), key=len, default=""))


def has_level(name: str, level: str) -> bool:
    return level in re.findall(r"\d+", name)
