"""Reads --routine: a function and its arguments, as in `ntt(inout int16[256] < 3329, zetas)`."""

import re
from dataclasses import dataclass

from pqbatch.errors import InputError

_MAX_BUFFER_BYTES = 1 << 20
_MAX_ARGUMENTS = 16
_EXAMPLE = "as in 'poly_ntt(inout int16[256] < 3329)'"
_CALL = re.compile(r"([A-Za-z_]\w*)\s*\((.*)\)\s*;?", re.DOTALL)
_NUMBER = r"0x[0-9a-f]{1,16}|\d{1,19}"
_BUFFER = re.compile(
    rf"(?P<direction>in|out|in-?out)\s+(?:u?int|[ui])(?P<bits>8|16|32|64)(?:_t)?(?:\s+\w+)?\s*"
    rf"\[\s*(?P<count>\d{{1,9}})\s*\](?:\s*<\s*(?P<bound>{_NUMBER}))?(?P<mixed>\s+interleaved)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Buffer:
    is_input: bool
    is_output: bool
    element_bytes: int
    count: int  # of one item's elements
    bound: int  # of an input's elements, or 0
    is_interleaved: bool  # element by element with the other lanes' items, or else after them

    @property
    def bytes(self) -> int:
        return self.element_bytes * self.count


@dataclass(frozen=True)
class Routine:
    name: str
    arguments: tuple[Buffer | int | str, ...]  # a text names a symbol, whose address is passed

    @property
    def buffers(self) -> list[Buffer]:
        return [each for each in self.arguments if isinstance(each, Buffer)]

    @staticmethod
    def parse(text: str) -> "Routine":
        if not (call := _CALL.fullmatch(text.strip())):
            raise InputError(f"--routine takes a function and its buffers, {_EXAMPLE}")
        words = [word.strip() for word in call[2].split(",") if call[2].strip()]
        if len(words) > _MAX_ARGUMENTS:
            raise InputError(f"a routine may have up to {_MAX_ARGUMENTS} arguments")
        routine = Routine(call[1], tuple(map(_argument, words)))
        if not any(each.is_output for each in routine.buffers):
            raise InputError(f"{routine.name} needs a buffer that is out or inout, {_EXAMPLE}")
        return routine


def _integer(text: str) -> int:
    return int(text, 16 if "x" in text.lower() else 10)


def _argument(word: str) -> Buffer | int | str:
    if re.fullmatch(rf"-?({_NUMBER})", word, re.IGNORECASE):
        return _integer(word)
    if re.fullmatch(r"&?[A-Za-z_]\w*", word):
        return word.removeprefix("&")
    if not (found := _BUFFER.fullmatch(word)):
        raise InputError(
            f"cannot read the argument {word!r}; write in, out or inout and then a type and a "
            "count, such as `in uint8[32]`, or else a number or the name of a table"
        )
    direction, bits = found["direction"].lower(), int(found["bits"])
    buffer = Buffer(
        is_input=direction != "out",
        is_output=direction != "in",
        element_bytes=bits // 8,
        count=int(found["count"]),
        bound=_integer(found["bound"] or "0"),
        is_interleaved=bool(found["mixed"]),
    )
    if not 0 < buffer.bytes <= _MAX_BUFFER_BYTES:
        raise InputError(f"{word!r} must have 1 byte to {_MAX_BUFFER_BYTES >> 20} MB")
    if found["bound"] and not (buffer.is_input and 0 < buffer.bound < 1 << bits):
        raise InputError(f"in {word!r}, a bound is for an input, and must fit its type")
    return buffer
