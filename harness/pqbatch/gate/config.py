"""pqbatch.toml: how a repository makes plug-ins, which cases it guards, and what it waives."""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from pqbatch.base.datafile import Table
from pqbatch.errors import InputError
from pqbatch.gate.selectors import Selector
from pqbatch.plugins.case_name import CaseName

FILE_NAME = "pqbatch.toml"
FORMAT_VERSION = 1
DEFAULT_THRESHOLD = 0.03
MAX_CASES = 10_000
_WAIVED = ("slower", "renamed_to", "removed", "changed_output")


@dataclass(frozen=True)
class Wrap:
    folder: str
    options: tuple[str, ...]  # of `pqbatch wrap`
    architectures: tuple[str, ...]


@dataclass(frozen=True)
class BuildPart:
    """One cached build: a shell command, or folders to wrap."""

    name: str
    sources: tuple[str, ...] = ()  # all that it may read; if empty, the whole tree
    primitives: tuple[str, ...] = ("*",)
    command: str = ""
    wraps: tuple[Wrap, ...] = ()


@dataclass(frozen=True)
class Cases:
    selectors: tuple[Selector, ...]
    threshold: float | None
    pin: bool


@dataclass(frozen=True)
class Waiver:
    case: Selector
    reason: str
    slower: float  # the most that is allowed; 0 if this waives something else
    renamed_to: Selector | None
    removed: bool
    changed_output: bool


@dataclass(frozen=True)
class Config:
    threshold: float = DEFAULT_THRESHOLD
    parts: tuple[BuildPart, ...] = ()
    cases: tuple[Cases, ...] = ()
    waivers: tuple[Waiver, ...] = ()

    def selectors(self) -> list[Selector]:
        return [selector for entry in self.cases for selector in entry.selectors]

    def threshold_of(self, key: CaseName) -> float:
        own = [entry.threshold for entry in self._entries(key) if entry.threshold is not None]
        return own[-1] if own else self.threshold

    def pins(self, key: CaseName) -> bool:
        return key.threads == 1 and all(entry.pin for entry in self._entries(key))

    def _entries(self, key: CaseName) -> list[Cases]:
        return [entry for entry in self.cases if any(s.matches(key) for s in entry.selectors)]


def parse_percent(subject: str, value: object) -> float:
    """Return "3%" or 3 as 0.03."""
    match = re.fullmatch(r"(\d{1,6}\.?\d*|\.\d+)\s*(%?)", str(value).strip())
    if not match:
        raise InputError(f"{subject} takes a percentage, like 3% or 2.5%, not {value!r}")
    number = float(match[1])
    if 0 < number < 1 and not match[2]:
        raise InputError(f"{subject} {value} is ambiguous; write {number * 100:g}% or {number:g}%")
    return number / 100


def read_config(path: Path) -> Config:
    top = Table.load(path, FORMAT_VERSION)
    top.allow_only(["format_version", "threshold", "build", "wrap", "cases", "waiver"])
    threshold = _read_percent(top, "threshold")
    parts = list(_read_build(top.table("build"))) if "build" in top.names() else []
    if wraps := tuple(map(_read_wrap, _tables(top, "wrap"))):
        parts.append(BuildPart("wrap", wraps=wraps))
    return Config(
        DEFAULT_THRESHOLD if threshold is None else threshold,
        tuple(parts),
        tuple(map(_read_cases, _tables(top, "cases"))),
        tuple(map(_read_waiver, _tables(top, "waiver"))),
    )


def _tables(top: Table, key: str) -> list[Table]:
    """Read [key] as one [[key]]."""
    return [top.table(key)] if isinstance(top.get(key, object, []), dict) else top.tables(key)


def _words(table: Table, key: str) -> tuple[str, ...]:
    """Read a list of names or numbers, or one that stands alone."""
    value = table.get(key, object, [])
    values = value if isinstance(value, list) else [value]
    if not all(type(each) in (str, int) and str(each).strip() for each in values):
        raise InputError(f"{table.place}: {key} must be a list of names or whole numbers")
    return tuple(str(each).strip() for each in values)


@contextmanager
def _in(table: Table) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{table.place}: {error}") from None


def _read_percent(table: Table, key: str) -> float | None:
    if key not in table.names():
        return None
    with _in(table):
        return parse_percent(key, table.get(key, object))


def _inside(table: Table, text: str) -> str:
    path = PurePosixPath(text)
    if path.is_absolute() or ".." in path.parts:
        raise InputError(f"{table.place}: {text} must be a path inside the repository")
    return str(path)


def _read_build(table: Table) -> Iterator[BuildPart]:
    def sources(of: Table) -> tuple[str, ...]:
        return tuple(_inside(of, text) for text in _words(of, "sources"))

    table.allow_only(["command", "sources", "parts"])
    whole = BuildPart("build", sources(table), command=table.get("command", str))
    if not whole.command.strip():
        raise InputError(f"{table.place}: command is empty")
    parts = table.table("parts")
    if not parts.names():
        yield whole
    for name in parts.names():
        part = parts.table(name)
        part.allow_only(["primitives", "sources"])
        primitives = tuple(map(str.lower, _words(part, "primitives"))) or whole.primitives
        yield BuildPart(name, whole.sources + sources(part), primitives, whole.command)


def _read_wrap(table: Table) -> Wrap:
    table.allow_only(["folder", "name", "cflags", "options", "architectures"])
    named = [f"--{key}={table.get(key, str)}" for key in ("name", "cflags") if key in table.names()]
    architectures = tuple(map(str.lower, _words(table, "architectures")))
    if set(architectures) - {"x86_64", "aarch64"}:
        raise InputError(f"{table.place}: the architectures are x86_64 and aarch64")
    folder = _inside(table, table.get("folder", str))
    return Wrap(folder, (*named, *_words(table, "options")), architectures)


def _read_cases(table: Table) -> Cases:
    table.allow_only(["patterns", "operations", "batches", "threads", "knobs", "threshold", "pin"])
    knobs = table.table("knobs")
    axes = [
        _words(table, "patterns") or ["*"],
        _words(table, "operations"),
        [f"batch={count}" for count in _words(table, "batches")],
        [f"threads={count}" for count in _words(table, "threads")],
        *([f"{name}={value}" for value in _words(knobs, name)] for name in knobs.names()),
    ]
    axes = [axis for axis in axes if axis]
    with _in(table):
        if math.prod(map(len, axes)) > MAX_CASES:
            raise InputError(f"that is more than {MAX_CASES} cases; name fewer")
        selectors = tuple(Selector.parse(" ".join(words)) for words in itertools.product(*axes))
    return Cases(selectors, _read_percent(table, "threshold"), table.get("pin", bool, True))


def _read_waiver(table: Table) -> Waiver:
    table.allow_only(["case", "reason", *_WAIVED])
    case, new_name = table.get("case", str), table.get("renamed_to", str, "")
    with _in(table):
        selector, renamed_to = Selector.parse(case), Selector.parse(new_name) if new_name else None
    waiver = Waiver(
        selector,
        " ".join(table.get("reason", str).split()),
        _read_percent(table, "slower") or 0.0,
        renamed_to,
        table.get("removed", bool, False),
        table.get("changed_output", bool, False),
    )
    if not waiver.reason:
        raise InputError(f"{table.place}: reason is empty; say why this is deliberate")
    if not any(getattr(waiver, name) for name in _WAIVED):
        raise InputError(f"{table.place}: say what it waives, with one of {', '.join(_WAIVED)}")
    return waiver


def with_threshold(config: Config, threshold: float) -> Config:
    """Return it with one threshold for every case."""
    cases = tuple(replace(entry, threshold=None) for entry in config.cases)
    return replace(config, threshold=threshold, cases=cases)
