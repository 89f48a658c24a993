"""What the readers of other tools' files have in common."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pqbatch.base.text import one_line
from pqbatch.errors import InputError
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import as_glob
from pqbatch.results.columns import CASE_COLUMNS, CLOCKS, ROW_KEY, TIME, UNCHECKED, UNKNOWN_MACHINE
from pqbatch.results.summary import Row

MAX_ROWS = 200_000
MAX_TEXT_BYTES = 256 << 20
# No cost is this large, and sums of smaller ones stay finite.
MAX_FIGURE = 1e18
_LONGEST_TEXT = 300

_OPERATIONS = {
    "keygen": ("keypair", "key_generation"),
    "encaps": ("enc", "encap", "encapsulation", "encapsulate"),
    "decaps": ("dec", "decap", "decapsulation", "decapsulate"),
    "verify": ("open",),
}
_OUR_OPERATIONS = {theirs: ours for ours, names in _OPERATIONS.items() for theirs in names}
_DEFAULTS: Row = {
    **{"batch": 1, "threads": 1, "knobs": "", "status": "ok", "detail": "", "metric": TIME},
    **{"machine": UNKNOWN_MACHINE, "date": "", "revision": "", "proof": UNCHECKED},
}


def operation_name(theirs: str) -> str:
    return _OUR_OPERATIONS.get(theirs.lower(), theirs.lower())


@dataclass
class Source:
    """A file, and what a reader has found in it so far."""

    path: Path
    patterns: Sequence[str] = ()
    machine: str = ""  # the user's name for it, in place of the file's
    rows: dict[tuple[str, ...], Row] = field(default_factory=dict)
    architectures: dict[str, str] = field(default_factory=dict)  # by machine
    facts: dict[str, str] = field(default_factory=dict)  # how it was measured, for people
    notes: list[str] = field(default_factory=list)  # what a reader of the report must know
    _renamed: str = ""  # the file's name for `machine`

    def wants(self, primitive: str, implementation: str) -> bool:
        name = f"{primitive}/{implementation}".lower()
        return not self.patterns or any(fnmatch.fnmatch(name, as_glob(p)) for p in self.patterns)

    def add(self, architecture: str = "", **cells: Any) -> None:
        """Add a row. One for the same case, machine, date and revision gives way to it."""
        row: Row = _DEFAULTS | cells
        if self.machine:
            self._renamed = self._renamed or row["machine"]
            if row["machine"] != self._renamed:
                raise InputError(f"{self.path} holds several machines; leave out --machine")
            row["machine"] = self.machine
        for name, value in row.items():
            if isinstance(value, str):
                text = one_line(value[:_LONGEST_TEXT]).strip()
                row[name] = text.lower() if name in CASE_COLUMNS else text
        for name in ("primitive", "implementation", "operation"):
            if not row[name]:
                raise InputError(f"{self.path}: {row['source_name']!r} names no {name}")
        if not self.wants(row["primitive"], row["implementation"]):
            return
        _settle_cost(row)
        row["case"] = str(CaseName.of(row))
        key = tuple(row[name] for name in ROW_KEY)
        if key in self.rows:
            remark = "the file has it more than once, and this is the last"
            row["detail"] = "; ".join(filter(None, [row["detail"], remark]))
        elif len(self.rows) == MAX_ROWS:
            raise InputError(f"{self.path} has more than {MAX_ROWS} cases; choose some with --only")
        self.rows[key] = row
        self.architectures[row["machine"]] = architecture

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def _settle_cost(row: Row) -> None:
    """A cost of 0 was not measured, and a row without one is skipped."""
    for name in (f"{clock}_per_item" for clock in CLOCKS.values()):
        if not 1 / MAX_FIGURE < row.get(name, 0) < MAX_FIGURE:
            row.pop(name, None)
    if row["status"] == "ok" and f"{CLOCKS[row['metric']]}_per_item" not in row:
        row |= {"status": "skipped", "detail": "the file gives no cost for it"}
    if ns := row.get("ns_per_item"):
        row |= {"batch_latency_ns": ns * row["batch"], "items_per_s": 1e9 / ns}
