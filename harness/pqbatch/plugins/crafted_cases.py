"""What a scheme's data tells the check: cases that only the scheme can make, and harmless bits."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pqbatch.base.datafile import Table
from pqbatch.errors import InputError
from pqbatch.plugins.descriptors import NAME
from pqbatch.plugins.execution import OK, REJECTED

_OUTCOMES = {"ok": OK, "rejected": REJECTED}
_RUN_KEYS = ("byte", "count", "width")
# Far above the largest keys' coefficients; each is a case.
_MOST_NUMBERS, _WIDEST = 1 << 20, 64


@dataclass(frozen=True)
class Numbers:
    """A run of little-endian numbers, packed into a field from some byte on."""

    byte: int
    count: int
    width: int  # in bits

    @property
    def end(self) -> int:
        """The least size of a field that holds them, in bytes."""
        return -(-self.first_bit(self.count) // 8)

    def first_bit(self, index: int) -> int:
        return 8 * self.byte + index * self.width


@dataclass(frozen=True)
class Edit:
    """Honest items in which one number at a time is set to each value, or has all bits flipped."""

    field: str
    numbers: Numbers
    values: tuple[int, ...]


@dataclass(frozen=True)
class CraftedCase:
    what: str
    operations: tuple[str, ...]
    status: int
    input_check: str  # the check that rejects it, if code may leave that out
    # Either an edit, which gives each operation that status,
    edit: Edit | None
    # or for each of the coins, the operations in turn on these inputs and the outputs so far. The
    # last has that status, and gets its fields with these bytes in place of their last ones.
    endings: Mapping[str, bytes]
    inputs: Mapping[str, bytes]
    coins: tuple[bytes, ...]
    sha256: str  # of all those outputs, in order


def read_crafted(table: Table) -> CraftedCase:
    table.allow_only(CraftedCase.__dataclass_fields__.keys() - {"status"} | {"outcome"})
    case = CraftedCase(
        what=table.get("what", str),
        operations=table.get_texts("operations"),
        status=_OUTCOMES[table.get_choice("outcome", list(_OUTCOMES))],
        input_check=table.get("input_check", str, ""),
        edit=_read_edit(table.table("edit")) if "edit" in table.names() else None,
        endings=_read_fields(table.table("endings")),
        inputs=_read_fields(table.table("inputs")),
        coins=tuple(_bytes(table, "coins", text) for text in table.get_texts("coins")),
        sha256=table.get("sha256", str, "").strip().lower(),
    )
    is_chain = bool(case.inputs or case.coins)
    faults = {
        "operations is missing": not case.operations,
        "give either an edit, or inputs and coins": bool(case.edit) == is_chain,
        "an edit has no sha256 or endings": case.edit and (case.sha256 or case.endings),
        "sha256 must be 64 hexadecimal digits": not re.fullmatch(r"([0-9a-f]{64})?", case.sha256),
        "an input_check is one word in lower case": not NAME.fullmatch(case.input_check or "a"),
        'an input_check needs outcome = "rejected"': case.input_check and case.status == OK,
    }
    for fault in filter(faults.get, faults):
        raise InputError(f"{table.place}: {fault}")
    return case


def read_harmless(table: Table) -> dict[str, tuple[tuple[Numbers, int], ...]]:
    """Return each field's runs of numbers, each with how many of a number's low bits are meant."""
    return {name: tuple(map(_read_low_bits, table.tables(name))) for name in table.names()}


def low_bits(runs: tuple[tuple[Numbers, int], ...]) -> Iterator[int]:
    for numbers, low in runs:
        for index, bit in itertools.product(range(numbers.count), range(low)):
            yield numbers.first_bit(index) + bit


def _read_low_bits(table: Table) -> tuple[Numbers, int]:
    table.allow_only([*_RUN_KEYS, "low"])
    numbers, low = _read_numbers(table), table.get("low", int)
    if not 1 <= low <= numbers.width:
        raise InputError(f"{table.place}: low must be from 1 to the width")
    return numbers, low


def _read_edit(table: Table) -> Edit:
    table.allow_only([*_RUN_KEYS, "field", "values"])
    edit = Edit(table.get("field", str), _read_numbers(table), table.get_list("values", int))
    if not all(0 <= value < 1 << edit.numbers.width for value in edit.values):
        raise InputError(f"{table.place}: values must fit in {edit.numbers.width} bits")
    return edit


def _read_numbers(table: Table) -> Numbers:
    numbers = Numbers(table.get("byte", int, 0), table.get("count", int), table.get("width", int))
    if numbers.byte < 0 or not (
        0 < numbers.count <= _MOST_NUMBERS and 0 < numbers.width <= _WIDEST
    ):
        raise InputError(
            f"{table.place}: byte must be at least 0, count from 1 to {_MOST_NUMBERS}, and width "
            f"from 1 to {_WIDEST}"
        )
    return numbers


def _read_fields(table: Table) -> dict[str, bytes]:
    return {name: _bytes(table, name, text) for name, text in table.values_of(str).items()}


def _bytes(table: Table, key: str, text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise InputError(f"{table.place}: {key} must be whole bytes in hexadecimal") from None
