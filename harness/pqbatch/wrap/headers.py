"""Finds the header that declares a scheme, where there is no api.h."""

import re
from collections.abc import Sequence
from pathlib import Path

from pqbatch.wrap.folder import MAX_FILES, without_comments
from pqbatch.wrap.hints import UnsureError

_MOST_LEVELS = 3
CXX_HEADERS = (".hpp", ".hh", ".hxx")
_SUFFIXES = (".h", *CXX_HEADERS)
_KEYGEN = re.compile(r"key_?(pair|gen)\w*\)?\s*\(", re.IGNORECASE)
_OTHER = re.compile(r"(dec|decaps?|decapsulate|verify|open)\)?\s*\(", re.IGNORECASE)


def find_header(folders: Sequence[Path], start: Path, near: Path) -> Path | None:
    """Return the one that lies highest. Of several, the guess is the nearest to `near`, named as
    from `start`."""
    for depth in range(_MOST_LEVELS):
        pattern = "[!.]*/" * depth + "*.h*"
        files = [f for each in folders for f in sorted(each.glob(pattern)) if f.suffix in _SUFFIXES]
        found = [*dict.fromkeys(file for file in files[:MAX_FILES] if _declares_a_scheme(file))]
        found.sort(key=lambda file: -len(set(file.parents) & {near, *near.parents}))
        names = [str(f.relative_to(start) if f.is_relative_to(start) else f) for f in found]
        if len(found) > 1:
            choices = " or ".join(names[:4])
            raise UnsureError(f"its header could be {choices}", headers=(names[0],))
        if found:
            return found[0]
    return None


def _declares_a_scheme(file: Path) -> bool:
    code = without_comments(file) if file.is_file() else ""
    return bool(_KEYGEN.search(code) and _OTHER.search(code))
