"""What the harness must know of a scheme, read from its primitives.toml."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from pqbatch.base.datafile import (
    AnyTable,
    AtLeastOne,
    ByName,
    FileModel,
    LowerCase,
    Many,
    NotInFile,
    OneOrMany,
    one_of,
    read_as,
)
from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins import kinds
from pqbatch.plugins.crafted_cases import CraftedCase, HarmlessBits, Sha256

_DEFAULT_BATCHES = (1, 2, 4, 8, 16, 64)
_OPERATIONS_WITH_COINS = ("keygen", "encaps", "sign")
# What comes before the first word that holds a number, or else before the number itself.
_BEFORE_THE_SIZE = re.compile(r"(.{2,}?[a-z])([-_.][a-z]*)?[0-9]")
_FIPS_203_COINS = {"keygen": (("d", "z"),), "encaps": (("m",), ("msg",))}


class QuickSuite(FileModel):
    """A primitive's part in the quick suite."""

    operations: Many[str] = ()
    batches: Many[AtLeastOne] = ()  # by default, the primitive's


class AcvpRule(FileModel):
    """How to run the ACVP cases that have the values in `when`. All that match are combined."""

    when: AnyTable = {}
    operation: str = ""
    fields: ByName[str] = {}  # ACVP's name for each of ours
    random: Many[str] = ()  # ACVP's fields that are served, in order, as the randomness
    knobs: ByName[str] = {}
    keys_from: Many[str] = ()  # ACVP's fields that keygen makes the case's keys from


# The ways to give an operation its randomness: each the names of its parts, in order.
_Ways = Annotated[
    tuple[tuple[str, ...], ...],
    read_as(OneOrMany[str], lambda ways: tuple(tuple(way.split()) for way in ways if way.split())),
]


class RecordRules(FileModel):
    """What is particular to a scheme in records of NAME = VALUE lines."""

    coins: ByName[_Ways] = {}  # by operation
    seed_key_bytes: int = 0  # a secret key of this length is keygen's randomness
    rejection_byte: int | None = None  # of the secret key, read only by an implicit rejection
    deterministic: ByName[str] | None = None  # knobs that, with zero coins, sign so

    def mistakes(self) -> Iterator[str]:
        for operation in self.coins.keys() - _OPERATIONS_WITH_COINS:
            yield f"in coins, {unknown_name('key', operation, _OPERATIONS_WITH_COINS)}"


@dataclass(frozen=True)
class Count:
    """How often a method uses another family's operation, as a polynomial in its size."""

    family: str
    operation: str
    coefficients: tuple[int, ...]  # of 1, n, n^2 ...

    def at(self, n: int) -> int:
        return sum(coefficient * n**power for power, coefficient in enumerate(self.coefficients))


def _counts(families: Mapping[str, Mapping[str, tuple[int, ...]]]) -> tuple[Count, ...]:
    return tuple(
        Count(family, operation, coefficients)
        for family, operations in families.items()
        for operation, coefficients in operations.items()
    )


_KindName = Annotated[str, one_of(*kinds.BY_NAME)]
_Counts = Annotated[tuple[Count, ...], read_as(ByName[ByName[Many[int]]], _counts)]
_Batches = Annotated[Many[AtLeastOne], AfterValidator(lambda sizes: sizes or _DEFAULT_BATCHES)]


class Primitive(FileModel):
    name: NotInFile[str] = ""
    kind: Annotated[kinds.Kind, read_as(_KindName, kinds.BY_NAME.get)]
    family: LowerCase = ""  # a part of its name; see `family_name`
    reference: str = ""
    kat_sha256: Sha256 = ""  # of record 0
    kat_file_sha256: Sha256 = ""  # of the whole file of 100 records
    kat_title: str = ""
    aliases: ByName[str] = {}  # by project
    # For `wrap`: the bytes of each field, if no code here has them, and of each operation's seed.
    sizes: ByName[AtLeastOne] = {}
    random_bytes: ByName[AtLeastOne] = {}
    warning: str = ""
    batches: _Batches = _DEFAULT_BATCHES
    # For implementations that need other sizes, as a GPU does. The quick suite takes them too.
    batches_of: ByName[Many[AtLeastOne]] = {}
    quick: QuickSuite | None = None
    costly: Many[str] = ()  # operations too slow to check at every edge size
    acvp: Many[AcvpRule] = ()
    records: RecordRules = RecordRules.model_construct()
    crafted: Many[CraftedCase] = ()
    # By field, the bits whose change leaves the decrypted message alone.
    harmless: ByName[Many[HarmlessBits]] = {}
    malleable: OneOrMany[str] = ()  # inputs in which a change may go unnoticed
    # For each operation, the blocks that it cannot do without, by the primitive that times them.
    floor: ByName[ByName[AtLeastOne]] = {}
    # Of a primitive that floors are made of: the blocks in one item, and for implementations that
    # a few groups of lanes do not fill, the batch that does.
    blocks_per_item: AtLeastOne = 1
    block: str = "block"  # what tables call one
    full_batch: ByName[AtLeastOne] = {}
    counts: ByName[_Counts] = {}  # by method

    @staticmethod
    def undescribed(name: str, kind: kinds.Kind) -> "Primitive":
        return Primitive.model_construct(name=name, kind=kind)

    @property
    def family_name(self) -> str:
        """The scheme that it is a parameter set of: ml-kem for ml-kem-768, kyber for kyber512."""
        stem = _BEFORE_THE_SIZE.match(self.name)
        return self.family or (stem[1] if stem else self.name)

    def item_columns(self) -> dict[str, Any]:
        """Return the cells of summary.csv that say what an item is, if it is several blocks."""
        cells = {"block": self.block, "blocks_per_item": self.blocks_per_item}
        return cells if self.blocks_per_item > 1 else {}

    @property
    def record_rules(self) -> RecordRules:
        """A KEM that does not name its coins has FIPS 203's names for them."""
        is_unsaid = self.kind is kinds.KEM and not self.records.coins
        return self.records.replace(coins=_FIPS_203_COINS) if is_unsaid else self.records

    def over(self, other: "Primitive") -> "Primitive":
        """Return it with the other's values where it has the defaults."""
        unsaid = vars(Primitive.undescribed(self.name, self.kind))
        return other.replace(**{k: v for k, v in vars(self).items() if v != unsaid[k]})

    def is_costly(self, operation: str) -> bool:
        return operation.partition("-")[0] in self.costly or operation in self.costly


def spell_warnings(by_primitive: Mapping[str, str]) -> list[str]:
    """Return each warning once, after the primitives that it is about."""
    subjects: dict[str, list[str]] = {}
    for name, warning in by_primitive.items():
        subjects.setdefault(warning, []).append(name)
    return [f"{', '.join(names)}: {warning}" for warning, names in subjects.items() if warning]


class _PrimitivesFile(FileModel):
    defaults: AnyTable = {}
    primitives: ByName[AnyTable] = {}


def read_primitives(path: Path) -> list[Primitive]:
    file = _PrimitivesFile.from_toml(path)
    primitives = []
    for name, table in file.primitives.items():
        place = f"{path}, primitives, {name}"
        primitive = Primitive.from_table(file.defaults | table, place)
        if primitive.family not in name:  # or no pattern would name the family
            raise InputError(
                f"{place}: family must be a part of the name, not {primitive.family!r}"
            )
        if (quick := primitive.quick) and not quick.batches:
            quick = quick.replace(batches=primitive.batches)
        primitives.append(primitive.replace(name=name, quick=quick))
    return primitives
