"""What a plug-in says of itself (see include/pqbatch/plugin.h), as Python values."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from pqbatch.base import fileio
from pqbatch.base.text import printable
from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins import kinds
from pqbatch.plugins.runner import Reply, Word

NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
MAX_FIELD_BYTES = 64 << 20
MAX_LANES = 4096
_WORDS_OF_A_FIELD = 3  # its name, size and flags

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Field:
    name: str
    size: int
    secret: bool
    shared: bool
    variable: bool
    is_seed: bool = False  # of a secret key: it is keygen's randomness


@dataclass(frozen=True)
class Operation:
    name: str
    index: int
    inputs: tuple[Field, ...]
    outputs: tuple[Field, ...]
    max_batch: int  # 0: no limit of its own
    shares_work: bool
    timed: bool
    expected_item_s: float  # before any has been run
    is_loop: bool = False  # over single-item code

    @property
    def key_form(self) -> str:
        """How it gets its key, which is part of the job: loaded, as a seed or as bytes."""
        if self.name.endswith(kinds.LOADED):
            return "loaded"
        if any(each.is_seed for each in self.inputs + self.outputs):
            return "seed"
        return "bytes" * any(each.name in ("pk", "sk") for each in self.inputs)

    @functools.cached_property
    def shape(self) -> kinds.Shape:
        return kinds.Shape(*(tuple(f.name for f in side) for side in (self.inputs, self.outputs)))

    @functools.cached_property
    def shared_inputs(self) -> frozenset[str]:
        return frozenset(given.name for given in self.inputs if given.shared)


@dataclass(frozen=True)
class Knob:
    name: str
    help: str
    minimum: int
    maximum: int
    default: int
    changes_output: bool
    choices: tuple[str, ...] = ()

    def spell(self, value: int) -> str:
        return self.choices[value] if self.choices else str(value)

    def parse(self, text: str) -> int:
        if self.choices:
            if text not in self.choices:
                raise unknown_name(f"value of knob {self.name}", text, self.choices)
            return self.choices.index(text)
        if not re.fullmatch(r"-?\d{1,19}", text) or not self.minimum <= int(text) <= self.maximum:
            raise InputError(
                f"knob {self.name} takes a whole number from {self.minimum} to {self.maximum}, "
                f"not {text!r}"
            )
        return int(text)


# The one knob that the harness serves itself, for every signature scheme.
MESSAGE_BYTES = Knob("message_bytes", "length of timed messages", 0, 1 << 24, 32, False)


@dataclass(frozen=True)
class Plugin:
    path: Path
    compiler: str
    flags: str
    source: str
    stamp: tuple[int, int, int]
    unbuilt: str = ""  # if it has descriptors and no code: why, and what adds the code

    @functools.cached_property
    def sha256(self) -> str:
        """Taken when it is first used, since a command leaves most plug-ins unused."""
        digest = fileio.sha256(self.path)
        if _stamp(self.path) != self.stamp:
            raise self._replaced()
        return digest

    @property
    def build(self) -> str:
        return f"{self.path.stem}@{self.sha256[:10]}"

    def require_unchanged(self) -> None:
        """Every process loads the file anew, and another build in its place was never checked."""
        known = self.sha256
        if _stamp(self.path) != self.stamp and fileio.sha256(self.path) != known:
            raise self._replaced()

    def _replaced(self) -> InputError:
        return InputError(f"{self.path} was replaced while it was in use; start again")


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@dataclass(frozen=True, eq=False)
class Implementation:
    plugin: Plugin
    index: int
    primitive: str
    name: str
    kind: kinds.Kind
    lanes: int
    constant_time: bool
    emulated: bool
    declassifies: bool
    cpu_features: tuple[str, ...]
    baseline: str
    kat_sha256: str
    kat_generator: str
    operations: dict[str, Operation]
    plugin_knobs: tuple[Knob, ...]
    has_own_runtime: bool = False
    form: str = ""
    library: str = ""

    def __str__(self) -> str:
        return f"{self.primitive}/{self.name}"

    @property
    def seed_bytes(self) -> int:
        """The length of its secret key if that is a seed, and else 0."""
        made = self.operations["keygen"].outputs if "keygen" in self.operations else ()
        return next((each.size for each in made if each.is_seed), 0)

    @property
    def knobs(self) -> dict[str, Knob]:
        served = [MESSAGE_BYTES] if self.kind is kinds.SIGNATURE else []
        return {knob.name: knob for knob in [*self.plugin_knobs, *served]}

    def configure(self, settings: Mapping[str, str] | None = None) -> "Configuration":
        """Apply those of the settings that name a knob of this implementation."""
        knobs = self.knobs
        own = [(knobs[name], text) for name, text in (settings or {}).items() if name in knobs]
        return Configuration(self, tuple(sorted((k.name, k.spell(k.parse(t))) for k, t in own)))


@dataclass(frozen=True)
class Configuration:
    """An implementation with the knobs that were named; the others are at their defaults."""

    implementation: Implementation
    settings: tuple[tuple[str, str], ...] = field(default=())
    # As the judge of code whose secret key is a seed: the length of the seeds that it expands.
    expands_seeds: int = 0

    def __str__(self) -> str:
        return f"{self.implementation} {self.knob_text}".strip()

    @property
    def knob_text(self) -> str:
        return " ".join(f"{name}={text}" for name, text in self.settings)

    def value(self, knob: Knob) -> int:
        text = dict(self.settings).get(knob.name)
        return knob.default if text is None else knob.parse(text)

    def output_settings(self) -> dict[str, str]:
        """Return the settings that make its outputs differ from the default ones."""
        return {
            knob.name: knob.spell(self.value(knob))
            for knob in self.implementation.plugin_knobs
            if knob.changes_output and self.value(knob) != knob.default
        }

    def judged_by(self, judge: Implementation) -> "Configuration":
        """Return the judge, set to give the outputs that this configuration must give."""
        seed_bytes = 0 if judge.seed_bytes else self.implementation.seed_bytes
        return replace(judge.configure(self.output_settings()), expands_seeds=seed_bytes)

    def arguments(self) -> list[str]:
        """Return the command-line words that select it."""
        knobs = [word for name, text in self.settings for word in ("--knob", f"{name}={text}")]
        return [str(self.implementation), *knobs]

    def selection(self, operation: Operation) -> list[Word]:
        """Return the words from which the runner reads a Selection."""
        owner = self.implementation
        owner.plugin.require_unchanged()
        values = np.array([self.value(knob) for knob in owner.plugin_knobs], np.int64)
        return [str(owner.plugin.path), owner.index, operation.index, values.tobytes()]


def read_plugin(path: Path, reply: Reply, unbuilt: str = "") -> list[Implementation]:
    """Read the runner's description of a plug-in. Raise ValueError if it breaks the ABI."""
    compiler, flags, source = reply.text(), reply.text(), reply.text()
    plugin = Plugin(path, compiler, flags, source, _stamp(path), unbuilt)
    return list(_read_list(reply, lambda index: _read_implementation(reply, plugin, index)))


def _read_list(reply: Reply, read: Callable[[int], _Item]) -> tuple[_Item, ...]:
    return tuple(read(index) for index in range(reply.number()))


def _read_name(reply: Reply) -> str:
    return _name(reply.raw())


# Every command reads thousands of names, fields and operations, of which few differ.
@functools.cache
def _name(raw: bytes) -> str:
    name = printable(raw)
    if not NAME.fullmatch(name):
        raise ValueError(f"the name {name[:80]!r} is not 1 to 64 of a-z 0-9 . _ -")
    return name


def _require_distinct(names: Iterable[str], what: str) -> None:
    listed = list(names)
    if len(set(listed)) != len(listed):
        raise ValueError(f"two {what} have one name")


@functools.cache
def _field(raw_name: bytes, raw_size: bytes, raw_flags: bytes) -> Field:
    name, size, flags = _name(raw_name), int(raw_size), int(raw_flags)
    if size > MAX_FIELD_BYTES:
        raise ValueError(f"field {name} is past the limit of {MAX_FIELD_BYTES >> 20} MB")
    secret, shared, variable, is_seed = (bool(flags & bit) for bit in (1, 2, 4, 8))
    return Field(name, size, secret, shared, variable, is_seed)


def _read_operation(reply: Reply, index: int) -> Operation:
    name, flags, max_batch = _read_name(reply), reply.number(), reply.number()
    inputs = reply.take(_WORDS_OF_A_FIELD * reply.number())
    outputs = reply.take(_WORDS_OF_A_FIELD * reply.number())
    return _operation(name, index, flags, max_batch, inputs, outputs)


@functools.cache
def _operation(
    name: str, index: int, flags: int, max_batch: int, *sides: tuple[bytes, ...]
) -> Operation:
    step = _WORDS_OF_A_FIELD
    inputs, outputs = (
        tuple(_field(*words[at : at + step]) for at in range(0, len(words), step))
        for words in sides
    )
    _require_distinct((each.name for each in inputs + outputs), f"fields of {name}")
    shares_work = bool(flags & 1) or any(given.shared for given in inputs)
    timed, expected_item_s = not flags & 2, 5.0 if flags & 4 else 1e-3
    return Operation(
        name,
        index,
        inputs,
        outputs,
        max_batch,
        shares_work,
        timed,
        expected_item_s,
        bool(flags & 8),
    )


def _read_knob(reply: Reply) -> Knob:
    name, help_text = _read_name(reply), reply.text()
    minimum, maximum, default, flags = (reply.number() for _ in range(4))
    choices = _read_list(reply, lambda _: _read_name(reply))
    if not minimum <= default <= maximum or (choices and minimum != 0):
        raise ValueError(f"knob {name} has an impossible range or default")
    return Knob(name, help_text, minimum, maximum, default, bool(flags & 1), choices)


def _read_implementation(reply: Reply, plugin: Plugin, index: int) -> Implementation:
    primitive, name = _read_name(reply), _read_name(reply)
    kind_number, lanes, flags = reply.number(), reply.number(), reply.number()
    features, baseline, kat_sha256, kat_generator, form, library = (reply.text() for _ in range(6))
    operations = _read_list(reply, lambda position: _read_operation(reply, position))
    knobs = _read_list(reply, lambda _: _read_knob(reply))

    if kind_number not in kinds.BY_NUMBER:
        raise ValueError(f"{primitive}/{name} has the unknown kind {kind_number}")
    if not 1 <= lanes <= MAX_LANES:
        raise ValueError(f"{primitive}/{name} has {lanes} lanes, not 1 to {MAX_LANES}")
    _require_distinct((operation.name for operation in operations), "operations")
    _require_distinct((knob.name for knob in (*knobs, MESSAGE_BYTES)), "knobs")
    kind = kinds.BY_NUMBER[kind_number]
    if form and kind is not kinds.MAP:
        raise ValueError(f"{primitive}/{name} names a form, which only a map may")
    kind.require_shapes({operation.name: operation.shape for operation in operations})
    return Implementation(
        plugin=plugin,
        index=index,
        primitive=primitive,
        name=name,
        kind=kind,
        lanes=lanes,
        constant_time=bool(flags & 1),
        emulated=bool(flags & 2),
        declassifies=bool(flags & 4),
        cpu_features=tuple(sorted(features.split())),
        baseline=baseline or name,
        kat_sha256=kat_sha256.lower(),
        kat_generator=kat_generator or "nist",
        operations={operation.name: operation for operation in operations},
        plugin_knobs=knobs,
        has_own_runtime=bool(flags & 8),
        form=form,
        library=library,
    )
