"""Reads .req and .rsp files, as NIST and other projects write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pqbatch.check.kat import evp, names
from pqbatch.check.kat.entries import Entry, read_entries
from pqbatch.check.kat.grouping import Block, group
from pqbatch.check.kat.records import Record
from pqbatch.errors import InputError
from pqbatch.plugins.randomness import SEED_BYTES

MAX_RECORDS = 100_000
# A record of 16 lanes has 66, and one with every intermediate value about as many.
_MAX_FIELDS = 256
_OF_LANE = re.compile(r"(pk|sk|ct|ss)(\d{1,2})")
_LENGTH = re.compile(r"(\w+?)len(gth)?")
_NIST_NAMES = ("seed", "pk", "sk", "ct", "ss", "sm")
_ANSWERS = ("pk", "sk", "ct", "ss", "sm", "sig")


@dataclass
class FileRecord:
    count: int
    entries: list[Entry]  # all but its count, its lengths and its verdict
    verdict: bool | None = None  # whether it must be accepted, if it says

    @cached_property
    def record(self) -> Record:
        """Return its bytes, under NIST's names where it has those fields."""
        values: dict[str, bytes] = {}
        for entry in self.entries:
            if (value := entry.hex_bytes()) is not None:
                values.setdefault(names.OF_ANY_KIND.get(entry.name, entry.spelling.lower()), value)
        return Record(self.count, values)

    @property
    def line(self) -> int:
        """Return the line on which it ends."""
        return max(entry.line for entry in self.entries)

    @property
    def first_line(self) -> int:
        return min(entry.line for entry in self.entries)

    def answered(self, answer: Record) -> "FileRecord":
        """Return this request with the fields of its answer."""
        fields = answer.values.items()
        return FileRecord(
            self.count, [Entry(n, names.squash(n), value.hex(), self.line) for n, value in fields]
        )


def read_rsp(path: Path) -> list[FileRecord]:
    blocks = _blocks(path)
    records = [
        _record(path, index, lane)
        for index, block in enumerate(blocks)
        for lane in _split_lanes(block)
    ]
    for each in records:
        _require_bytes(path, each, _NIST_NAMES)
    if records[-1].verdict is not False:
        _require_whole_end(path, blocks)
    return records


def read_req(path: Path) -> tuple[list[FileRecord], list[str]]:
    """Return the seeds and messages, and the names of the other fields that hold something."""
    requests: list[FileRecord] = []
    unused: dict[str, None] = {}
    blocks = _blocks(path)
    for index, block in enumerate(blocks):
        given = [e for e in block if names.OF_ANY_KIND.get(e.name) not in _ANSWERS]
        given = [e for e in given if e.name != "smlen" and (e.text or e.name in ("seed", "msg"))]
        if not any(entry.name == "seed" for entry in given):
            raise InputError(f"{path}, line {block[-1].line}: this request has no seed")
        whole = _record(path, index, given)
        request = replace(whole, entries=[e for e in whole.entries if e.name in ("seed", "msg")])
        unused |= dict.fromkeys(e.spelling for e in whole.entries if e not in request.entries)
        _require_bytes(path, request, ("seed", "msg"))
        if (length := len(request.record.values["seed"])) != SEED_BYTES:
            line = next(entry.line for entry in given if entry.name == "seed")
            raise InputError(
                f"{path}, line {line}: the seed has {length} bytes, and NIST's generator takes "
                f"{SEED_BYTES}"
            )
        if requests and request.record.values.keys() != requests[0].record.values.keys():
            raise InputError(
                f"{path}, line {request.line}: only some requests have a msg; is it cut short?"
            )
        requests.append(request)
    _require_whole_end(path, blocks)
    return requests, list(unused)


def has_answers(path: Path) -> bool:
    """Say whether the first record has a value for some output."""
    first = _blocks(path)[0]
    asked = [e for e in first if e.name not in ("seed", "msg")]
    return any(e.holds_data() and names.OF_ANY_KIND.get(e.name) in _ANSWERS for e in asked) or (
        len(asked) > 2 and all(entry.text for entry in first)  # the fields of another kind
    )


def _blocks(path: Path) -> list[Block]:
    entries = read_entries(path)
    blocks: list[Block] = []
    for block in evp.stanzas(entries) if evp.is_evp(entries) else group(path, entries):
        if len(blocks) == MAX_RECORDS or len(block) > _MAX_FIELDS:
            raise InputError(
                f"{path}, line {block[0].line}: past the limit of {MAX_RECORDS:,} records of "
                f"{_MAX_FIELDS} fields"
            )
        blocks.append(block)
    if blocks and all(entry.name in names.COUNTERS for entry in blocks[-1]):
        raise InputError(
            f"{path}, line {blocks[-1][0].line}: this record has no fields; is the file cut short?"
        )
    # Text alone is a title.
    blocks = [b for b in blocks if any(e.holds_data() or e.name in names.OF_ANY_KIND for e in b)]
    if not blocks:
        raise InputError(f"{path} holds no known-answer records: no line is NAME = HEXADECIMAL")
    return blocks


def _require_whole_end(path: Path, blocks: Sequence[Block]) -> None:
    """Refuse a last record that stops early, where the others show what it should have."""
    *earlier, last = ([e for e in block if e.line >= block[0].line] for block in blocks)
    shapes = {tuple(entry.name for entry in block) for block in earlier}
    is_nists = any(e.name == "seed" and len(e.hex_bytes() or b"") == SEED_BYTES for e in last)
    if len(shapes) != 1 or (len(earlier) < 2 and not is_nists):
        return
    missing = earlier[0][len(last) :]
    is_prefix = [entry.name for entry in last] == [e.name for e in earlier[0][: len(last)]]
    if is_prefix and (is_nists or any(names.OF_ANY_KIND.get(e.name) in _ANSWERS for e in missing)):
        lost = [e.spelling for e in missing if e.holds_data() or not e.text]
        if lost and lost != ["ctx"]:
            raise InputError(
                f"{path}, line {last[-1].line}: this record ends with no {', '.join(lost)}; is the "
                "file cut short?"
            )


def _split_lanes(block: Block) -> list[Block]:
    """Make a record of each of pk0, pk1 ... They lose the seed: no standard shares one out."""
    lanes: dict[str, Block] = {}
    common: Block = []
    for entry in block:
        if match := _OF_LANE.fullmatch(entry.name):
            lanes.setdefault(match[2], []).append(replace(entry, name=match[1]))
        else:
            common.append(
                replace(entry, name="seed of all lanes") if entry.name == "seed" else entry
            )
    if not lanes or any(entry.name in ("ct", "ss") for entry in common):
        return [block]
    return [common + lane for lane in lanes.values()]


def _record(path: Path, index: int, block: Block) -> FileRecord:
    record = FileRecord(index, [])
    lengths: dict[str, Entry] = {}
    for entry in block:
        length_of = _LENGTH.fullmatch(entry.name)
        verdict = names.is_accepted(entry.name, entry.text)
        if entry.name in names.COUNTERS:
            record.count = _number(path, entry) if entry.unquoted.isdecimal() else index
        elif length_of and length_of[1] in names.OF_ANY_KIND:
            lengths[names.OF_ANY_KIND[length_of[1]]] = entry
        elif names.is_verdict(entry.name) and verdict is not None:
            record.verdict = verdict and record.verdict is not False
        else:
            record.entries.append(entry)

    for place, entry in enumerate(record.entries):
        if stated := lengths.pop(names.OF_ANY_KIND.get(entry.name, ""), None):
            length, value = _number(path, stated), entry.hex_bytes()
            if length == 0:  # NIST writes an empty string as 00
                record.entries[place] = replace(entry, text="")
            elif value and len(value) != length and record.verdict is not False:
                raise InputError(
                    f"{path}, line {entry.line}: {entry.spelling} has {len(value)} bytes, but "
                    f"{stated.spelling} is {length}; is the file cut short?"
                )
    if "sm" in lengths:
        raise InputError(
            f"{path}, line {lengths['sm'].line}: no sm follows; is the file cut short?"
        )
    return record


def _number(path: Path, entry: Entry) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", entry.unquoted):
        problem = "is not a number" if entry.text else "has no value; is it a .req file"
        raise InputError(f"{path}, line {entry.line}: {entry.spelling} {problem}, or cut short?")
    return int(entry.unquoted)


def _require_bytes(path: Path, record: FileRecord, wanted: Sequence[str]) -> None:
    for entry in record.entries:
        if entry.name in wanted and (problem := why_not_bytes(entry, record)):
            raise InputError(f"{path}, {problem}")


def why_not_bytes(entry: Entry, record: FileRecord) -> str:
    is_free = names.OF_ANY_KIND.get(entry.name) in names.FREE_FORM
    place = f"line {entry.line}: {entry.spelling}"
    if not entry.text and not is_free and record.verdict is not False:
        return f"{place} has no value; is it a .req file, or cut short?"
    if entry.hex_bytes() is not None or (is_free and entry.is_quoted):
        return ""
    if re.fullmatch(r"(0[xX])?[0-9A-Fa-f\s]+", entry.text):
        return f"{place} is not whole bytes in hexadecimal; is the file cut short?"
    return f"{place} is not hexadecimal but {entry.text[:20]!r}"
