"""Splits a known-answer file into its NAME = VALUE lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.check.kat import names
from pqbatch.check.kat.foreign import refuse_other_formats
from pqbatch.errors import InputError

# The largest of NIST's files of 100 records reach 700 MB.
MAX_BYTES = 1 << 30
SECTION = "[]"  # the name of a heading that has only a value, such as [ML-KEM-768]

_FIELD = re.compile(r"([^\W\d][^=:]{0,60}?)\s*(?::=|[=:])\s*(.*)")
_QUOTED = re.compile(r"""([^#"']*(["']).*?\2)[,;]?\s*(#.*|//.*)?""")
_LONG_HEX = re.compile(r"[0-9A-Fa-f]{16}")
_HEX_DIGITS = re.compile(r"[0-9A-Fa-f \t]*")


@dataclass(slots=True)
class Entry:
    spelling: str
    name: str  # squashed
    text: str
    line: int
    gap: int = 0  # empty lines and titles just above it
    is_heading: bool = False  # in brackets, for all the records below

    @property
    def is_quoted(self) -> bool:
        return len(self.text) > 1 and self.text[0] == self.text[-1] and self.text[0] in "\"'"

    @property
    def unquoted(self) -> str:
        return self.text[1:-1] if self.is_quoted else self.text

    def hex_bytes(self) -> bytes | None:
        try:
            return bytes.fromhex(self.unquoted.removeprefix("0x").removeprefix("0X"))
        except ValueError:
            return None

    def has_long_hex(self) -> bool:
        return bool(_LONG_HEX.search(self.text))

    def holds_data(self) -> bool:
        """Say whether it is bytes that could be an input, as a remark or a small number is not."""
        is_number = re.fullmatch(r"[1-9]\d{0,3}", self.text)
        is_remark = self.name in names.REMARKS or self.name in names.COUNTERS
        return not is_number and not is_remark and bool(self.hex_bytes())


def read_entries(path: Path) -> list[Entry]:
    refuse_other_formats(path)
    entries: list[Entry] = []
    rest: list[str] = []  # of a value that is wrapped over several lines
    gap = 0
    lines = fileio.read_text(path, MAX_BYTES).split("\n")
    for number, line in _without_comments(lines):
        may_continue = entries and not gap and not entries[-1].is_heading
        if line and may_continue and _HEX_DIGITS.fullmatch(line) and (rest or _is_hex(entries[-1])):
            rest.append(line)
            continue
        if rest:
            entries[-1].text += "".join(rest)
            rest.clear()
        if entry := _entry(line, number, gap):
            entries.append(entry)
            gap = 0
        elif entries and (_LONG_HEX.search(line) or (number == len(lines) and line.isalnum())):
            raise InputError(
                f"{path}, line {number}: expected NAME = VALUE, not {line[:40]!r}; is the file "
                "cut short, or damaged?"
            )
        else:
            gap += 1
    if rest:
        entries[-1].text += "".join(rest)
    return entries


def _without_comments(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, whole in enumerate(lines, start=1):
        line = whole.strip()
        if not line.startswith(("#", "//", ";")):
            quoted = ('"' in line or "'" in line) and _QUOTED.fullmatch(line)
            yield number, quoted[1] if quoted else line.partition("#")[0].partition("//")[0].strip()


def _is_hex(entry: Entry) -> bool:
    return bool(_HEX_DIGITS.fullmatch(entry.text.removeprefix("0x")))


def _entry(line: str, number: int, gap: int) -> Entry | None:
    is_heading = line.startswith("[") and line.endswith("]")
    content = line.strip("[] \t") if is_heading else line
    if match := _FIELD.fullmatch(content):
        return Entry(match[1], names.squash(match[1]), match[2], number, gap, is_heading)
    return Entry(SECTION, SECTION, content, number, gap, True) if is_heading else None
