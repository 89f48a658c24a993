"""Typed access to TOML data files, with errors that name the place."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pqbatch import paths
from pqbatch.errors import InputError, unknown_name

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MAX_BYTES = 4 << 20
_Value = TypeVar("_Value")


class Table:
    """One table of a data file."""

    def __init__(self, values: dict[str, Any], place: str) -> None:
        self._values = values
        self.place = place

    @staticmethod
    def load(path: Path, format_version: int) -> "Table":
        try:
            table = Table(tomllib.loads(paths.read_text(path, _MAX_BYTES)), str(path))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not valid TOML: {error}") from None
        if (found := table.get("format_version", int)) != format_version:
            raise InputError(
                f"{path} has format_version {found}, and this pqbatch reads {format_version}"
            )
        return table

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
        if not isinstance(value, kind):
            raise InputError(f"{self.place}: {key} must be of type {kind.__name__}")
        return value

    def get_list(self, key: str, kind: type[_Value]) -> tuple[_Value, ...]:
        values = tuple(self.get(key, list, []))
        if not all(isinstance(value, kind) for value in values):
            raise InputError(f"{self.place}: {key} must be a list of {kind.__name__}")
        return values

    def table(self, key: str) -> "Table":
        return Table(self.get(key, dict, {}), f"{self.place}, {key}")
