"""Typed access to versioned TOML and JSON files, with errors that name the place."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

from pqbatch.base import fileio
from pqbatch.errors import InputError, unknown_name

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MAX_BYTES = 64 << 20
_Value = TypeVar("_Value")


def read_json(path: Path, format_version: int) -> dict[str, Any]:
    try:
        return _of_version(json.loads(fileio.read_text(path, _MAX_BYTES)), path, format_version)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def _of_version(content: object, path: Path, version: int) -> dict[str, Any]:
    if not isinstance(content, dict) or "format_version" not in content:
        raise InputError(f"{path} has no format_version; this pqbatch reads {version}")
    if isinstance(found := content["format_version"], bool | str):
        raise InputError(f"{path}: format_version must be the number {version}, with no quotes")
    if found != version:
        raise InputError(f"{path} has format_version {found!r}, and this pqbatch reads {version}")
    return content


def _is_a(value: object, kind: type[_Value]) -> TypeGuard[_Value]:
    """Python counts true and false as integers, and the files' formats do not."""
    return isinstance(value, kind) and not (kind is int and isinstance(value, bool))


class Table:
    """One table of a data file."""

    def __init__(self, values: dict[str, Any], place: str) -> None:
        self._values = values
        self.place = place

    @staticmethod
    def load(path: Path, format_version: int) -> "Table":
        try:
            values = tomllib.loads(fileio.read_text(path, _MAX_BYTES))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not valid TOML: {error}") from None
        return Table(_of_version(values, path, format_version), str(path))

    def names(self) -> list[str]:
        return list(self._values)

    def allow_only(self, keys: Iterable[str]) -> None:
        allowed = list(keys)
        for key in self._values.keys() - allowed:
            raise InputError(f"{self.place}: {unknown_name('key', key, allowed)}")

    def get(self, key: str, kind: type[_Value], default: _Value | None = None) -> _Value:
        value = self._values.get(key, default)
        if value is None:
            raise InputError(f"{self.place}: {key} is missing")
        if not _is_a(value, kind):
            raise InputError(f"{self.place}: {key} must be of type {kind.__name__}")
        return value

    def get_list(self, key: str, kind: type[_Value]) -> tuple[_Value, ...]:
        values = tuple(self.get(key, list, []))
        if not all(_is_a(value, kind) for value in values):
            raise InputError(f"{self.place}: {key} must be a list of {kind.__name__}")
        return values

    def get_texts(self, key: str) -> tuple[str, ...]:
        """Return a list of texts, where one alone needs no brackets."""
        value = self._values.get(key)
        return (value,) if isinstance(value, str) else self.get_list(key, str)

    def get_positive(self, key: str, default: float = math.nan) -> float:
        value = self._values.get(key)
        if value is None:
            return default
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < 1e100:
            raise InputError(
                f"{self.place}: {key} must be a number above 0 with no quotes, not {value!r}"
            )
        return float(value)

    def get_choice(self, key: str, choices: Sequence[str]) -> str:
        """Return one of the choices; by default, the first."""
        value = self.get(key, str, choices[0]).strip().lower()
        if value not in choices:
            raise InputError(f"{self.place}: {unknown_name(key, value, filter(None, choices))}")
        return value

    def table(self, key: str) -> "Table":
        return Table(self.get(key, dict, {}), f"{self.place}, {key}")

    def tables(self, key: str) -> list["Table"]:
        listed = enumerate(self.get_list(key, dict), start=1)
        return [Table(values, f"{self.place}, {key} {number}") for number, values in listed]

    def values_of(self, kind: type[_Value]) -> dict[str, _Value]:
        return {key: self.get(key, kind) for key in self._values}

    def over(self, defaults: "Table") -> "Table":
        return Table(defaults._values | self._values, self.place)
