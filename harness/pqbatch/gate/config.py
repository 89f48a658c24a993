"""pqbatch.toml: how a repository makes plug-ins, which cases it guards, and what it waives."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from pqbatch.base.datafile import ByName, FileModel, OneOrMany, read_as
from pqbatch.base.refusals import KEY
from pqbatch.errors import InputError
from pqbatch.gate.selectors import Selector
from pqbatch.plugins.case_name import CaseName

FILE_NAME = "pqbatch.toml"
DEFAULT_THRESHOLD = 0.03
MAX_CASES = 10_000


def parse_percent(subject: str, value: object) -> float:
    """Return "3%" or 3 as 0.03."""
    match = re.fullmatch(r"(\d{1,6}\.?\d*|\.\d+)\s*(%?)", str(value).strip())
    if not match:
        raise InputError(f"{subject} takes a percentage, like 3% or 2.5%, not {value!r}")
    number = float(match[1])
    if 0 < number < 1 and not match[2]:
        raise InputError(f"{subject} {value} is ambiguous; write {number * 100:g}% or {number:g}%")
    return number / 100


def _word(value: object) -> str:
    if type(value) not in (str, int) or not (word := str(value).strip()):
        raise ValueError(f"{KEY} must be a name or a whole number")
    return word


def _inside(text: str) -> str:
    path = PurePosixPath(text)
    if path.is_absolute() or ".." in path.parts:
        raise ValueError(f"{text} must be a path inside the repository")
    return str(path)


_Percent = Annotated[float, read_as(Any, partial(parse_percent, KEY))]
_Word = Annotated[str, read_as(Any, _word)]
_Name = Annotated[_Word, AfterValidator(str.lower)]
_Inside = Annotated[str, AfterValidator(_inside)]
_Sources = OneOrMany[Annotated[_Word, AfterValidator(_inside)]]


class Wrap(FileModel):
    folder: _Inside | None = None
    build: str | None = None  # a shell command to run first
    library: _Inside | None = None
    header: _Inside | None = None
    name: str | None = None
    cflags: str | None = None
    options: OneOrMany[_Word] = ()
    architectures: OneOrMany[_Name] = ()

    def mistakes(self) -> Iterator[str]:
        if not (self.folder or self.library):
            yield "name a folder or a library"
        if set(self.architectures) - {"x86_64", "aarch64"}:
            yield "the architectures are x86_64 and aarch64"

    def arguments(self) -> list[str]:
        """Return those of `pqbatch wrap`."""
        named = self.model_dump(include={"header", "name", "cflags"}, exclude_none=True)
        words = [f"./{self.folder}"] * bool(self.folder)
        words += [f"--library=./{self.library}"] * bool(self.library)
        return [*words, *(f"--{key}={value}" for key, value in named.items()), *self.options]


@dataclass(frozen=True)
class BuildPart:
    """One cached build: a shell command, or folders to wrap."""

    name: str
    sources: tuple[str, ...] = ()  # all that it may read; if empty, the whole tree
    primitives: tuple[str, ...] = ("*",)
    command: str = ""
    wraps: tuple[Wrap, ...] = ()


class _OwnSources(FileModel):
    """What one part reads besides the sources of the whole build, and what it makes."""

    sources: _Sources = ()
    primitives: OneOrMany[_Name] = ()


class _ShellBuild(FileModel):
    command: str
    sources: _Sources = ()
    parts: ByName[_OwnSources] = {}

    def mistakes(self) -> Iterator[str]:
        if not self.command.strip():
            yield "command is empty"

    def split(self) -> list[BuildPart]:
        return [
            BuildPart(name, self.sources + own.sources, own.primitives or ("*",), self.command)
            for name, own in (self.parts or {"build": _OwnSources()}).items()
        ]


class Cases(FileModel):
    patterns: OneOrMany[_Word] = ()
    operations: OneOrMany[_Word] = ()
    batches: OneOrMany[_Word] = ()
    threads: OneOrMany[_Word] = ()
    knobs: ByName[OneOrMany[_Word]] = {}
    threshold: _Percent | None = None
    pin: bool = True

    @cached_property
    def selectors(self) -> list[Selector]:
        settings = [("batch", self.batches), ("threads", self.threads), *self.knobs.items()]
        axes = [self.patterns or ("*",), self.operations]
        axes += [tuple(f"{name}={value}" for value in values) for name, values in settings]
        axes = [axis for axis in axes if axis]
        if math.prod(map(len, axes)) > MAX_CASES:
            raise InputError(f"that is more than {MAX_CASES} cases; name fewer")
        return [Selector.parse(" ".join(words)) for words in itertools.product(*axes)]

    def mistakes(self) -> Iterator[str]:
        try:
            _ = self.selectors
        except InputError as error:
            yield str(error)


class Waiver(FileModel):
    case: Annotated[Selector, read_as(str, Selector.parse)]
    reason: Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
    slower: _Percent = 0.0  # the most that is allowed; 0 if this waives something else
    renamed_to: Annotated[
        Selector | None, read_as(str, lambda text: Selector.parse(text) if text else None)
    ] = None
    removed: bool = False
    changed_output: bool = False

    def mistakes(self) -> Iterator[str]:
        if not self.reason:
            yield "reason is empty; say why this is deliberate"
        waivable = [key for key, field in Waiver.model_fields.items() if not field.is_required()]
        if not any(getattr(self, key) for key in waivable):
            yield f"say what it waives, with one of {', '.join(waivable)}"


class Config(FileModel):
    threshold: _Percent = DEFAULT_THRESHOLD
    build: _ShellBuild | None = None
    wraps: OneOrMany[Wrap] = Field(default=(), alias="wrap")
    cases: OneOrMany[Cases] = ()
    waivers: OneOrMany[Waiver] = Field(default=(), alias="waiver")

    @property
    def parts(self) -> list[BuildPart]:
        built = self.build.split() if self.build else []
        return [*built, BuildPart("wrap", wraps=self.wraps)] if self.wraps else built

    def selectors(self) -> list[Selector]:
        return [selector for entry in self.cases for selector in entry.selectors]

    def threshold_of(self, key: CaseName) -> float:
        own = [entry.threshold for entry in self._entries(key) if entry.threshold is not None]
        return own[-1] if own else self.threshold

    def pins(self, key: CaseName) -> bool:
        return key.threads == 1 and all(entry.pin for entry in self._entries(key))

    def _entries(self, key: CaseName) -> list[Cases]:
        return [entry for entry in self.cases if any(s.matches(key) for s in entry.selectors)]


def with_threshold(config: Config, threshold: float) -> Config:
    """Return it with one threshold for every case."""
    cases = tuple(entry.replace(threshold=None) for entry in config.cases)
    return config.replace(threshold=threshold, cases=cases)
