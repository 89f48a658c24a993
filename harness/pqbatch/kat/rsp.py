"""Reads NIST's .rsp files, as people have them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pqbatch import paths
from pqbatch.errors import InputError
from pqbatch.kat.records import LENGTH_LINES, Record
from pqbatch.randomness import SEED_BYTES

# Above the 100 records of Classic McEliece or Rainbow, which reach 700 MB.
MAX_BYTES = 1 << 30
_NUMBERS = {"count", *LENGTH_LINES.values()}
_LINE = re.compile(r"(\w+)\s*=(.*)")


@dataclass
class FileRecord:
    record: Record
    lines: dict[str, int] = field(default_factory=dict)  # where each field stands


def read_rsp(path: Path) -> list[FileRecord]:
    blocks = _blocks(path)
    if not blocks:
        raise InputError(f"{path} holds no known-answer records")
    for block in blocks:
        if missing := [name for name in blocks[0] if name not in block]:
            last_line = max(line for line, _ in block.values())
            raise InputError(
                f"{path}, line {last_line}: this record ends with no {', '.join(missing)}; "
                "is the file cut short?"
            )
    return [_record(path, index, block) for index, block in enumerate(blocks)]


def _blocks(path: Path) -> list[dict[str, tuple[int, str]]]:
    """Split into records. Blank lines cannot be trusted, so a repeated name starts the next."""
    blocks: list[dict[str, tuple[int, str]]] = []
    for number, whole_line in enumerate(paths.read_text(path, MAX_BYTES).split("\n"), start=1):
        line = whole_line.partition("#")[0].strip()
        match = _LINE.fullmatch(line)
        if not match:
            if line and blocks and not line.startswith(("//", "[")):
                raise InputError(f"{path}, line {number}: expected NAME = VALUE, not {line[:40]!r}")
            continue  # a title, a comment or an empty line
        name = match[1].lower()
        if not blocks or name in blocks[-1]:
            blocks.append({})
        blocks[-1][name] = (number, "".join(match[2].split()))
    return blocks


def _record(path: Path, index: int, block: dict[str, tuple[int, str]]) -> FileRecord:
    numbers, values = {}, {}
    for name, (line, text) in block.items():
        place = f"{path}, line {line}"
        if not text:
            raise InputError(f"{place}: {name} has no value; is it a .req file, or cut short?")
        try:
            if name in _NUMBERS:
                numbers[name] = int(text)
            else:
                values[name] = bytes.fromhex(text)
        except ValueError:
            wanted = "a number" if name in _NUMBERS else "whole bytes in hexadecimal"
            raise InputError(f"{place}: {name} is not {wanted}; is the file cut short?") from None

    lines = {name: line for name, (line, _) in block.items()}
    if len(values.get("seed", b"")) != SEED_BYTES:
        line = lines.get("seed", min(lines.values()))
        raise InputError(f"{path}, line {line}: this record has no seed of {SEED_BYTES} bytes")
    for name, length_name in LENGTH_LINES.items():
        if name in values and length_name in numbers:
            if numbers[length_name] == 0:
                values[name] = b""  # written as 00
            elif numbers[length_name] != len(values[name]):
                raise InputError(
                    f"{path}, line {lines[name]}: {name} has {len(values[name])} bytes, but "
                    f"{length_name} is {numbers[length_name]}; is the file cut short?"
                )
    return FileRecord(Record(numbers.get("count", index), values), lines)
