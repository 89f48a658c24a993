"""What the user may say about a folder, where it cannot be told from the code."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_LANES = 64
NO_KAT = "none"


@dataclass(frozen=True)
class Hints:
    layout: str = ""
    compiler: str = ""  # a command line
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
