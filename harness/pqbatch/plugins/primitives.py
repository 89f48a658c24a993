"""What the harness must know of a scheme, read from its primitives.toml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pqbatch.base.datafile import Table
from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins import kinds
from pqbatch.plugins.crafted_cases import CraftedCase, Numbers, read_crafted, read_harmless

FORMAT_VERSION = 1
_DEFAULT_BATCHES = (1, 2, 4, 8, 16, 64)
_FIPS_203_COINS = {"keygen": (("d", "z"),), "encaps": (("m",), ("msg",))}


@dataclass(frozen=True)
class QuickSuite:
    """A primitive's part in the quick suite."""

    operations: tuple[str, ...]
    batches: tuple[int, ...]


@dataclass(frozen=True)
class AcvpRule:
    """How to run the ACVP cases that have the values in `when`. All that match are combined."""

    when: Mapping[str, Any]
    operation: str
    fields: Mapping[str, str]  # ACVP's name for each of ours
    random: tuple[str, ...]  # ACVP's fields that are served, in order, as the randomness
    knobs: Mapping[str, str]
    keys_from: tuple[str, ...]  # ACVP's fields that keygen makes the case's keys from


@dataclass(frozen=True)
class RecordRules:
    """What is particular to a scheme in records of NAME = VALUE lines."""

    # For each operation, the ways to give its randomness: each the names of its parts, in order.
    coins: Mapping[str, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
    seed_key_bytes: int = 0  # a secret key of this length is keygen's randomness
    rejection_byte: int | None = None  # of the secret key, read only by an implicit rejection
    deterministic: Mapping[str, str] | None = None  # knobs that, with zero coins, sign so


@dataclass(frozen=True)
class Count:
    """How often a method uses another family's operation, as a polynomial in its size."""

    family: str
    operation: str
    coefficients: tuple[int, ...]  # of 1, n, n^2 ...

    def at(self, n: int) -> int:
        return sum(coefficient * n**power for power, coefficient in enumerate(self.coefficients))


@dataclass(frozen=True)
class Primitive:
    name: str
    kind: kinds.Kind
    reference: str = ""
    kat_sha256: str = ""  # of record 0
    kat_file_sha256: str = ""  # of the whole file of 100 records
    kat_title: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)  # by project
    warning: str = ""
    batches: tuple[int, ...] = _DEFAULT_BATCHES
    # For implementations that need other sizes, as a GPU does. The quick suite takes them too.
    batches_of: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    quick: QuickSuite | None = None
    costly: tuple[str, ...] = ()  # operations too slow to check at every edge size
    acvp: tuple[AcvpRule, ...] = ()
    records: RecordRules = field(default_factory=RecordRules)
    crafted: tuple[CraftedCase, ...] = ()
    # By field, the bits whose change leaves the decrypted message alone; see `read_harmless`.
    harmless: Mapping[str, tuple[tuple[Numbers, int], ...]] = field(default_factory=dict)
    malleable: tuple[str, ...] = ()  # inputs in which a change may go unnoticed
    # For each operation, the blocks that it cannot do without, by the primitive that times them.
    floor: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    # Of a primitive that floors are made of: the blocks in one item, and for implementations that
    # a few groups of lanes do not fill, the batch that does.
    blocks_per_item: int = 1
    block: str = "block"  # what tables call one
    full_batch: Mapping[str, int] = field(default_factory=dict)
    counts: Mapping[str, tuple[Count, ...]] = field(default_factory=dict)  # by method

    def item_columns(self) -> dict[str, Any]:
        """Return the cells of summary.csv that say what an item is, if it is several blocks."""
        cells = {"block": self.block, "blocks_per_item": self.blocks_per_item}
        return cells if self.blocks_per_item > 1 else {}

    @property
    def record_rules(self) -> RecordRules:
        """A KEM that does not name its coins has FIPS 203's names for them."""
        is_unsaid = self.kind is kinds.KEM and not self.records.coins
        return replace(self.records, coins=_FIPS_203_COINS) if is_unsaid else self.records

    def over(self, other: "Primitive") -> "Primitive":
        """Return it with the other's values where it has the defaults."""
        unsaid = vars(Primitive(self.name, self.kind))
        return replace(other, **{k: v for k, v in vars(self).items() if v != unsaid[k]})

    def is_costly(self, operation: str) -> bool:
        return operation.partition("-")[0] in self.costly or operation in self.costly


def spell_warnings(by_primitive: Mapping[str, str]) -> list[str]:
    """Return each warning once, after the primitives that it is about."""
    subjects: dict[str, list[str]] = {}
    for name, warning in by_primitive.items():
        subjects.setdefault(warning, []).append(name)
    return [f"{', '.join(names)}: {warning}" for warning, names in subjects.items() if warning]


def read_primitives(path: Path) -> list[Primitive]:
    top = Table.load(path, FORMAT_VERSION)
    top.allow_only(["format_version", "defaults", "primitives"])
    tables, defaults = top.table("primitives"), top.table("defaults")
    return [_read_primitive(name, tables.table(name).over(defaults)) for name in tables.names()]


def _read_primitive(name: str, table: Table) -> Primitive:
    table.allow_only(Primitive.__dataclass_fields__.keys() - {"name"})
    kind = table.get("kind", str)
    if kind not in kinds.BY_NAME:
        raise InputError(f"{table.place}: {unknown_name('kind', kind, kinds.BY_NAME)}")
    batches = table.get_list("batches", int) or _DEFAULT_BATCHES
    floors, methods, sizes = map(table.table, ("floor", "counts", "batches_of"))
    primitive = Primitive(
        name=name,
        kind=kinds.BY_NAME[kind],
        reference=table.get("reference", str, ""),
        kat_sha256=_read_digest(table, "kat_sha256"),
        kat_file_sha256=_read_digest(table, "kat_file_sha256"),
        kat_title=table.get("kat_title", str, ""),
        aliases=table.table("aliases").values_of(str),
        warning=table.get("warning", str, ""),
        batches=batches,
        batches_of={name: sizes.get_list(name, int) for name in sizes.names()},
        quick=_read_quick(table.table("quick"), batches) if "quick" in table.names() else None,
        costly=table.get_list("costly", str),
        acvp=tuple(map(_read_acvp_rule, table.tables("acvp"))),
        records=_read_record_rules(table.table("records")),
        crafted=tuple(map(read_crafted, table.tables("crafted"))),
        harmless=read_harmless(table.table("harmless")),
        malleable=table.get_texts("malleable"),
        floor={operation: floors.table(operation).values_of(int) for operation in floors.names()},
        blocks_per_item=table.get("blocks_per_item", int, 1),
        block=table.get("block", str, "block"),
        full_batch=table.table("full_batch").values_of(int),
        counts={method: _read_counts(methods.table(method)) for method in methods.names()},
    )
    counts = [*batches, primitive.blocks_per_item, *primitive.full_batch.values()]
    counts += primitive.quick.batches if primitive.quick else ()
    counts += [size for own in primitive.batches_of.values() for size in own]
    counts += [count for blocks in primitive.floor.values() for count in blocks.values()]
    if min(counts) < 1:
        raise InputError(f"{table.place}: batch sizes and numbers of blocks must be at least 1")
    return primitive


def _read_quick(table: Table, batches: tuple[int, ...]) -> QuickSuite:
    table.allow_only(QuickSuite.__dataclass_fields__)
    return QuickSuite(table.get_list("operations", str), table.get_list("batches", int) or batches)


def _read_counts(table: Table) -> tuple[Count, ...]:
    return tuple(
        Count(family, operation, table.table(family).get_list(operation, int))
        for family in table.names()
        for operation in table.table(family).names()
    )


def _read_acvp_rule(table: Table) -> AcvpRule:
    table.allow_only(AcvpRule.__dataclass_fields__)
    return AcvpRule(
        when=table.table("when").values_of(object),
        operation=table.get("operation", str, ""),
        fields=table.table("fields").values_of(str),
        random=table.get_list("random", str),
        knobs=table.table("knobs").values_of(str),
        keys_from=table.get_list("keys_from", str),
    )


def _read_record_rules(table: Table) -> RecordRules:
    table.allow_only(RecordRules.__dataclass_fields__)
    coins, given = table.table("coins"), table.names()
    coins.allow_only(["keygen", "encaps", "sign"])
    return RecordRules(
        coins={
            operation: tuple(
                tuple(way.split()) for way in coins.get_texts(operation) if way.split()
            )
            for operation in coins.names()
        },
        seed_key_bytes=table.get("seed_key_bytes", int, 0),
        rejection_byte=table.get("rejection_byte", int) if "rejection_byte" in given else None,
        deterministic=table.table("deterministic").values_of(str)
        if "deterministic" in given
        else None,
    )


def _read_digest(table: Table, key: str) -> str:
    digest = table.get(key, str, "").strip().lower()
    if digest and not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise InputError(f"{table.place}: {key} must be 64 hexadecimal digits")
    return digest
