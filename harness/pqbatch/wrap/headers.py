"""Finds the header that declares a scheme, where there is no api.h."""

import re
from collections.abc import Sequence
from pathlib import Path

from pqbatch.wrap.folder import MAX_FILES, without_comments
from pqbatch.wrap.hints import UnsureError

_MOST_LEVELS = 3
_KEYGEN = re.compile(r"key_?(pair|gen)\w*\)?\s*\(", re.IGNORECASE)
_OTHER = re.compile(r"(dec|decaps?|decapsulate|verify|open)\)?\s*\(", re.IGNORECASE)


def find_header(folders: Sequence[Path], start: Path) -> Path | None:
    """Return the one that lies highest. A choice among several is named as from `start`."""
    for depth in range(_MOST_LEVELS):
        files = [file for each in folders for file in sorted(each.glob("[!.]*/" * depth + "*.h"))]
        found = [*dict.fromkeys(file for file in files[:MAX_FILES] if _declares_a_scheme(file))]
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
