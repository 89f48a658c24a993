"""Versioned TOML and JSON files as models, with errors that name the file, place and cause."""

import json
import reprlib
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SkipValidation,
    ValidateAs,
    ValidationError,
    model_validator,
)

from pqbatch.base import fileio
from pqbatch.base.refusals import KEY, refusal, shown
from pqbatch.errors import InputError, unknown_name

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MAX_BYTES = 64 << 20
_Value = TypeVar("_Value")
_Model = TypeVar("_Model", bound="FileModel")


class FileModel(BaseModel):
    """A table of a data file. Its fields are the keys, and any other key is refused."""

    # A model is built on its first use, so that a command pays only for the files that it reads.
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)
    format_version: ClassVar[int] = 1  # of a whole file; a model whose format changes sets its own
    takes_any_key: ClassVar[bool] = False
    other_keys: ClassVar[Sequence[str]] = ()  # which `prepare` uses up

    @classmethod
    def file_keys(cls) -> list[str]:
        own = [each.alias or name for name, each in cls.model_fields.items() if not each.exclude]
        return [*own, *cls.other_keys]

    @classmethod
    def prepare(cls, table: dict[str, Any]) -> dict[str, Any]:
        """Return the table as the fields take it. Its values are not checked yet."""
        return table

    def mistakes(self) -> Iterable[str]:
        """Say what is wrong with its values together, once each is right alone."""
        return ()

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, table: object, check_fields: Callable[[object], _Model]) -> _Model:
        if isinstance(table, dict) and not cls.takes_any_key:
            known = cls.file_keys()
            for key in (key for key in table if key not in known):
                raise ValueError(unknown_name("key", key, known))
        model = check_fields(cls.prepare(table) if isinstance(table, dict) else table)
        for mistake in model.mistakes():
            raise ValueError(mistake)
        return model

    @classmethod
    def from_table(cls: type[_Model], table: dict[str, Any], place: object) -> _Model:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise refusal(error, place) from None

    @classmethod
    def from_toml(cls: type[_Model], path: Path) -> _Model:
        return cls.from_table(_without_version(read_toml(path, cls.format_version)), path)

    @classmethod
    def from_json(cls: type[_Model], path: Path) -> _Model:
        return cls.from_table(_without_version(read_json(path, cls.format_version)), path)

    def as_table(self) -> dict[str, Any]:
        return {"format_version": self.format_version, **self.model_dump()}

    def replace(self: _Model, **changes: object) -> _Model:
        return self.model_copy(update=changes)


class OpenModel(FileModel):
    """A table whose other keys are ignored."""

    takes_any_key = True


def read_toml(path: Path, format_version: int) -> dict[str, Any]:
    return _read(path, format_version, "TOML", tomllib.loads)


def read_json(path: Path, format_version: int) -> dict[str, Any]:
    return _read(path, format_version, "JSON", json.loads)


def _read(path: Path, version: int, syntax: str, parse: Callable[[str], object]) -> dict[str, Any]:
    try:
        content = parse(fileio.read_text(path, _MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {syntax}: {error}") from None
    if not isinstance(content, dict) or "format_version" not in content:
        raise InputError(f"{path} has no format_version; this pqbatch reads {version}")
    if isinstance(found := content["format_version"], bool | str):
        raise InputError(f"{path}: format_version must be the number {version}, with no quotes")
    if found != version:
        number = reprlib.repr(found)
        raise InputError(f"{path} has format_version {number}, and this pqbatch reads {version}")
    return content


def _without_version(content: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in content.items() if key != "format_version"}


def must_be(expected: str, test: Callable[[Any], object]) -> AfterValidator:
    def check(value: object) -> object:
        if not test(value):
            raise ValueError(f"{KEY} must be {expected}, not {shown(value)}")
        return value

    return AfterValidator(check)


def one_of(*choices: str) -> AfterValidator:
    def check(text: str) -> str:
        if text not in choices:
            raise ValueError(unknown_name(KEY, text, filter(None, choices)))
        return text

    return AfterValidator(check)


def read_as(written: Any, convert: Callable[[Any], object]) -> ValidateAs:
    """Mark a field that is converted from another type. An InputError gets the field's place."""

    def placed(value: object) -> object:
        try:
            return convert(value)
        except InputError as error:
            raise ValueError(error) from None

    return ValidateAs(written, placed)


NOT_EMPTY = Field(min_length=1)
NotInFile = Annotated[_Value, SkipValidation, Field(exclude=True)]  # the file's reader fills it in
Many = Annotated[tuple[_Value, ...], Field(strict=False, fail_fast=True)]  # a list will do
OneOrMany = Annotated[Many[_Value], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
ByName = Annotated[dict[str, _Value], Field(fail_fast=True)]
AnyTable = dict[str, Any]
LowerCase = Annotated[str, AfterValidator(lambda text: text.strip().lower())]
AtLeastOne = Annotated[int, Field(ge=1)]
Positive = Annotated[float, must_be("a number above 0", lambda number: 0 < number < 1e100)]
