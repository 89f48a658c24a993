"""What the harness must know of a scheme, read from its primitives.toml."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pqbatch import kinds
from pqbatch.datafile import Table
from pqbatch.errors import InputError, unknown_name

FORMAT_VERSION = 1
_DEFAULT_BATCHES = (1, 2, 4, 8, 16, 64)


@dataclass(frozen=True)
class QuickSuite:
    """A primitive's part in the quick suite."""

    operations: tuple[str, ...]
    batches: tuple[int, ...]


@dataclass(frozen=True)
class Primitive:
    name: str
    kind: kinds.Kind
    reference: str = ""
    kat_sha256: str = ""  # of record 0
    kat_file_sha256: str = ""  # of the whole file of 100 records
    kat_title: str = ""
    aliases: dict[str, str] = field(default_factory=dict)  # by project
    warning: str = ""
    batches: tuple[int, ...] = _DEFAULT_BATCHES
    quick: QuickSuite | None = None


def read_primitives(path: Path) -> list[Primitive]:
    top = Table.load(path, FORMAT_VERSION)
    top.allow_only(["format_version", "primitives"])
    tables = top.table("primitives")
    return [_read_primitive(name, tables.table(name)) for name in tables.names()]


def _read_primitive(name: str, table: Table) -> Primitive:
    table.allow_only(Primitive.__dataclass_fields__.keys() - {"name"})
    kind = table.get("kind", str)
    if kind not in kinds.BY_NAME:
        raise InputError(f"{table.place}: {unknown_name('kind', kind, kinds.BY_NAME)}")
    aliases = table.table("aliases")
    batches = _read_batches(table, _DEFAULT_BATCHES)
    quick = table.table("quick")
    quick.allow_only(QuickSuite.__dataclass_fields__)
    return Primitive(
        name=name,
        kind=kinds.BY_NAME[kind],
        reference=table.get("reference", str, ""),
        kat_sha256=_read_digest(table, "kat_sha256"),
        kat_file_sha256=_read_digest(table, "kat_file_sha256"),
        kat_title=table.get("kat_title", str, ""),
        aliases={project: aliases.get(project, str) for project in aliases.names()},
        warning=table.get("warning", str, ""),
        batches=batches,
        quick=QuickSuite(quick.get_list("operations", str), _read_batches(quick, batches))
        if "quick" in table.names()
        else None,
    )


def _read_digest(table: Table, key: str) -> str:
    digest = table.get(key, str, "").strip().lower()
    if digest and not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise InputError(f"{table.place}: {key} must be 64 hexadecimal digits")
    return digest


def _read_batches(table: Table, default: tuple[int, ...]) -> tuple[int, ...]:
    batches = table.get_list("batches", int) or default
    if min(batches) < 1:
        raise InputError(f"{table.place}: batches must be at least 1")
    return batches
