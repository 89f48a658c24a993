"""Names the formats that `kat` does not read, so that none is taken for a damaged file."""

import re
from pathlib import Path

from pqbatch.base.text import decode
from pqbatch.errors import InputError

_HEAD_BYTES = 1 << 16
_GIVE = "give records of NAME = VALUE lines, ACVP JSON or digests"
_UNPACK = "unpack it first"

_BINARY = {
    rb"\xff\xfe|\xfe\xff": "not UTF-8 text; save it as UTF-8",
    rb"\x1f\x8b": f"a gzip archive; {_UNPACK}",
    rb"PK\x03\x04": f"a zip archive or a spreadsheet; {_UNPACK}, or {_GIVE}",
    rb"BZh[1-9]1AY": f"a bzip2 archive; {_UNPACK}",
    rb"\xfd7zXZ": f"an xz archive; {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"a Zstandard archive; {_UNPACK}",
    rb"7z\xbc\xaf": f"a 7z archive; {_UNPACK}",
    rb"(?s).{257}ustar": f"a tar archive; {_UNPACK}",
    rb"%PDF-": f"a PDF document; {_GIVE}",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file itself with `git lfs pull`",
    rb"(?s).*?[\x00-\x08\x0e-\x19]": f"binary data; {_GIVE}",
}
# A comment or a Markdown fence above it makes JSON invalid, but no other format.
_JSON = r"(\s*(```|//|#|/\*).*\n){0,20}\s*(\{|\[\s*[{\]\"]|\[\s*\[\s*[{\[\"\d]|\[\s*\Z)"
# These have lines that would pass for fields.
_STRUCTURED = {
    _JSON: "JSON, where records of NAME = VALUE lines are needed",
    r"\s*<[?!a-zA-Z]": f"XML or HTML; {_GIVE}",
    r"(?sm).*?^[ \t]*- +[\w-]+: [^\n]*(\n[ \t]+[\w-]+:|[0-9A-Fa-f]{16})": f"YAML; {_GIVE}",
}
_FIELD = re.compile(r"(?m)^[ \t]*\[?[\w .-]{1,60}[=:]\s*[\"']?(0x)?[0-9A-Fa-f ]{8,}[\"'\s\]]")
# Tried where no line is a field.
_PLAIN = {
    r"^-----BEGIN ": "PEM",
    r"^\s*#\s*(include|define)\b|0x\w\w,\s*0x\w\w,|^(package|import|use|fn|def) ": "source code",
    r"^\|.*\|\s*\n\|[ :|-]+$": "a Markdown table",
    r"^[^=:\n,]*,[^=\n]*\n[^=:\n,]*,": "CSV",
    r"^[^=:\n;]*;[^=\n]*\n[^=:\n;]*;": "CSV",
    r"^[^=:\s][^=:\n\t]*\t[^=\n]*\n[^=:\n\t]*\t": "a table with tabs",
    r"^[0-9A-Fa-f ]{32,}\s*$": "hexadecimal with no names",
    r"^---\s*$|^[\w-]+:\s*\n\s+(- |[\w-]+:)": "YAML",
}


def head_of(path: Path) -> str:
    """Return the start of a file, which must be text."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head.strip() and len(head) < _HEAD_BYTES:
        raise InputError(f"{path} is empty")
    for pattern, what in _BINARY.items():
        if re.match(pattern, head):
            raise InputError(f"{path} is {what}")
    return decode(head)


def looks_like_json(path: Path) -> bool:
    return bool(re.match(_JSON, head_of(path)))


def refuse_other_formats(path: Path) -> None:
    """Raise an InputError if the file is plainly not made of NAME = VALUE lines."""
    head = head_of(path)
    for pattern, what in _STRUCTURED.items():
        if re.match(pattern, head):
            raise InputError(f"{path} is {what}")
    if not _FIELD.search(f"{head}\n"):
        for pattern, what in _PLAIN.items():
            if re.search(pattern, head, re.MULTILINE):
                raise InputError(f"{path} is {what}; {_GIVE}")


def other_json(path: Path, what: str) -> InputError:
    return InputError(f"{path} is {what}; {_GIVE}")
