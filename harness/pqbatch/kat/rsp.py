"""Reads NIST's .req and .rsp files, as people have them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pqbatch import fileio
from pqbatch.errors import InputError
from pqbatch.kat.records import LENGTH_LINES, Record
from pqbatch.randomness import SEED_BYTES

# The largest of NIST's files of 100 records reach 700 MB.
MAX_BYTES = 1 << 30
MAX_RECORDS = 100_000
# A record of 16 lanes has 66.
_MAX_FIELDS = 256
_NUMBERS = {"count", *LENGTH_LINES.values()}
_ASKED = {"count", "seed", "mlen", "msg"}
_LINE = re.compile(r"(\w+)\s*=(.*)")
_OF_LANE = re.compile(r"(pk|sk|ct|ss)_?(\d{1,2})")
# FIPS 203's names.
_SYNONYMS = {"ek": "pk", "dk": "sk", "c": "ct", "k": "ss"}


@dataclass
class FileRecord:
    record: Record
    lines: dict[str, int] = field(default_factory=dict)  # where each field stands


class _Entry(NamedTuple):
    line: int
    text: str


_Block = dict[str, _Entry]


def read_rsp(path: Path) -> list[FileRecord]:
    blocks = _whole_blocks(path)
    return [
        _record(path, index, lane)
        for index, block in enumerate(blocks)
        for lane in _split_lanes(_with_our_names(block))
    ]


def read_req(path: Path) -> list[FileRecord]:
    """Return the seeds and messages. Outputs are left out, whether or not the file has them."""
    requests = []
    for index, block in enumerate(_whole_blocks(path)):
        asked = {name: entry for name, entry in block.items() if name in _ASKED}
        if "seed" not in asked:
            raise InputError(f"{path}, line {_last_line(block)}: this request has no seed")
        requests.append(_record(path, index, asked))
    return requests


def has_answers(path: Path) -> bool:
    """Say whether the first record has a value in every field."""
    return all(entry.text for entry in next(_blocks(path), {}).values())


def _last_line(block: _Block) -> int:
    return max(entry.line for entry in block.values())


def _whole_blocks(path: Path) -> list[_Block]:
    blocks = list(_blocks(path))
    if not blocks:
        raise InputError(f"{path} holds no known-answer records: no line is NAME = VALUE")
    # What stands before the first count and never again, such as a key, is common to all.
    first = blocks[0]
    before = {n: e for n, e in first.items() if "count" in first and e.line < first["count"].line}
    common = {name: e for name, e in before.items() if not any(name in b for b in blocks[1:])}
    for block in blocks:
        block.update(common)
        if missing := [name for name in first if name not in block]:
            raise InputError(
                f"{path}, line {_last_line(block)}: this record ends with no "
                f"{', '.join(missing)}; is the file cut short?"
            )
    return blocks


def _blocks(path: Path) -> Iterator[_Block]:
    """Split into records. Blank lines cannot be trusted, so a repeated name starts the next."""
    block: _Block = {}
    finished = 0
    for number, whole_line in enumerate(fileio.read_text(path, MAX_BYTES).split("\n"), start=1):
        line = whole_line.partition("#")[0].partition("//")[0].strip()
        match = _LINE.fullmatch(line)
        if not match:
            if line and block and not line.startswith("["):
                raise InputError(
                    f"{path}, line {number}: expected NAME = VALUE, not {line[:40]!r}; is the file "
                    "cut short, or a long line wrapped?"
                )
            continue  # a title, a comment or an empty line
        name = match[1].lower()
        if name in block:
            yield block
            block, finished = {}, finished + 1
        block[name] = _Entry(number, "".join(match[2].split()))
        if finished == MAX_RECORDS or len(block) > _MAX_FIELDS:
            raise InputError(
                f"{path}, line {number}: past the limit of {MAX_RECORDS:,} records of "
                f"{_MAX_FIELDS} fields"
            )
    if block:
        yield block


def _with_our_names(block: _Block) -> _Block:
    return (
        {_SYNONYMS.get(name, name): each for name, each in block.items()}
        if "ek" in block
        else block
    )


def _split_lanes(block: _Block) -> list[_Block]:
    """Make a record of each of pk0, pk1 ... They lose the seed: no standard shares one out."""
    lanes: dict[str, _Block] = {}
    for name, entry in block.items():
        if match := _OF_LANE.fullmatch(name):
            count = {"count": block["count"]} if "count" in block else {}
            lanes.setdefault(match[2], count)[match[1]] = entry
    return list(lanes.values()) if lanes and "pk" not in block else [block]


def _record(path: Path, index: int, block: _Block) -> FileRecord:
    numbers, values = {}, {}
    for name, (line, written) in block.items():
        place = f"{path}, line {line}"
        # NIST writes an empty string as 00, and others as nothing.
        is_empty = name in LENGTH_LINES and block.get(LENGTH_LINES[name], _Entry(0, "")).text == "0"
        text = "" if is_empty else written
        if not text and not is_empty:
            raise InputError(f"{place}: {name} has no value; is it a .req file, or cut short?")
        try:
            if name in _NUMBERS:
                numbers[name] = int(text)
            else:
                values[name] = bytes.fromhex(text.lower().removeprefix("0x"))
        except ValueError:
            wanted = "a number" if name in _NUMBERS else "whole bytes in hexadecimal"
            raise InputError(f"{place}: {name} is not {wanted}; is the file cut short?") from None

    lines = {name: entry.line for name, entry in block.items()}
    for name, length_name in LENGTH_LINES.items():
        if name in values and numbers.get(length_name, len(values[name])) != len(values[name]):
            raise InputError(
                f"{path}, line {lines[name]}: {name} has {len(values[name])} bytes, but "
                f"{length_name} is {numbers[length_name]}; is the file cut short?"
            )
    # FIPS 203's coins: d and z for the keys, then m.
    coins = [values.get("d"), values.get("z"), values.get("m", values.get("msg"))]
    record = Record(numbers.get("count", index), values)
    if all(coins):
        record.coins = b"".join(filter(None, coins))
    elif "seed" in values and len(values["seed"]) != SEED_BYTES:
        raise InputError(
            f"{path}, line {lines['seed']}: the seed has {len(values['seed'])} bytes, not "
            f"{SEED_BYTES}; is the file cut short?"
        )
    return FileRecord(record, lines)
