"""What a scheme's data tells the check: cases that only the scheme can make, and harmless bits."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from pqbatch.base.datafile import (
    NOT_EMPTY,
    AtLeastOne,
    ByName,
    FileModel,
    LowerCase,
    Many,
    OneOrMany,
    must_be,
    one_of,
    read_as,
)
from pqbatch.base.refusals import KEY
from pqbatch.plugins.descriptors import NAME
from pqbatch.plugins.execution import OK, REJECTED

_OUTCOMES = {"ok": OK, "rejected": REJECTED}
# Far above the largest keys' coefficients; each is a case.
_MOST_NUMBERS, _WIDEST = 1 << 20, 64


def _from_hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise ValueError(f"{KEY} must be whole bytes in hexadecimal") from None


_Hex = Annotated[bytes, read_as(str, _from_hex)]
Sha256 = Annotated[
    LowerCase, must_be("64 hexadecimal digits", lambda text: re.fullmatch("([0-9a-f]{64})?", text))
]


class Numbers(FileModel):
    """A run of little-endian numbers, packed into a field from some byte on."""

    byte: int = Field(default=0, ge=0)
    count: AtLeastOne = Field(le=_MOST_NUMBERS)
    width: AtLeastOne = Field(le=_WIDEST)  # in bits

    @property
    def end(self) -> int:
        """The least size of a field that holds them, in bytes."""
        return -(-self.first_bit(self.count) // 8)

    def first_bit(self, index: int) -> int:
        return 8 * self.byte + index * self.width


class Edit(Numbers):
    """Honest items in which one number at a time is set to each value, or has all bits flipped."""

    field: str
    values: Many[int] = ()

    def mistakes(self) -> Iterator[str]:
        if not all(0 <= value < 1 << self.width for value in self.values):
            yield f"values must fit in {self.width} bits"


class HarmlessBits(Numbers):
    low: AtLeastOne  # how many of each number's bits are meant

    def mistakes(self) -> Iterator[str]:
        if self.low > self.width:
            yield "low must be from 1 to the width"


class CraftedCase(FileModel):
    what: str
    operations: Annotated[OneOrMany[str], NOT_EMPTY]
    outcome: Annotated[LowerCase, one_of(*_OUTCOMES)] = "ok"
    input_check: str = ""  # the check that rejects it, if code may leave that out
    # Either an edit, which gives each operation that outcome,
    edit: Edit | None = None
    # or for each of the coins, the operations in turn on these inputs and the outputs so far. The
    # last has that outcome, and gets its fields with these bytes in place of their last ones.
    endings: ByName[_Hex] = {}
    inputs: ByName[_Hex] = {}
    coins: OneOrMany[_Hex] = ()
    sha256: Sha256 = ""  # of all those outputs, in order
    public_sha256: Sha256 = ""  # likewise without sk, for code whose secret key is a seed

    @property
    def status(self) -> int:
        return _OUTCOMES[self.outcome]

    def mistakes(self) -> Iterator[str]:
        if bool(self.edit) == bool(self.inputs or self.coins):
            yield "give either an edit, or inputs and coins"
        if self.edit and (self.sha256 or self.public_sha256 or self.endings):
            yield "an edit has no sha256 or endings"
        if self.input_check and not NAME.fullmatch(self.input_check):
            yield "an input_check is one word in lower case"
        if self.input_check and self.status == OK:
            yield 'an input_check needs outcome = "rejected"'


def low_bits(runs: Sequence[HarmlessBits]) -> Iterator[int]:
    for run in runs:
        for index, bit in itertools.product(range(run.count), range(run.low)):
            yield run.first_bit(index) + bit
