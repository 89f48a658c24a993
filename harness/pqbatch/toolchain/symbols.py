"""The functions and section sizes of a plug-in's file, as readelf lists them."""

import bisect
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqbatch.errors import InputError, UnavailableError
from pqbatch.toolchain.tools import run_binutil

# [number] name type address offset size
_SECTION = re.compile(r"^ *\[ *(\d+)\] (\S+) +\w+ +(\w+) \w+ (\w+)", re.MULTILINE)
# number: address size type binding visibility section name
_SYMBOL = re.compile(
    r"^ *\d+: (\w+) +(\w+) (FUNC|NOTYPE) +\w+ +\w+ (?:\[.*?\])? *(\d+) (.+)$", re.MULTILINE
)
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")


@dataclass(frozen=True)
class FunctionSymbol:
    address: int
    size: int
    name: str  # with its namespaces, and with no template arguments, parameters or result


@dataclass(frozen=True)
class Symbols:
    functions: Sequence[FunctionSymbol]  # by address
    # Code that no breakpoint can safely be set in: assembly that declares no function, or all of a
    # stripped file.
    undeclared_bytes: int
    data_bytes: int
    bss_bytes: int

    def function_at(self, address: int) -> FunctionSymbol | None:
        index = bisect.bisect_right(self.functions, address, key=lambda each: each.address) - 1
        found = self.functions[index] if index >= 0 else None
        return found if found and address < found.address + found.size else None

    def code_bytes(self, entered: Iterable[int]) -> int:
        sizes = {each.address: each.size for each in self.functions}
        return self.undeclared_bytes + sum(sizes[address] for address in set(entered))


def read_symbols(path: Path) -> Symbols:
    try:
        listing = run_binutil(
            "readelf", "--wide", "--section-headers", "--syms", "--demangle", path
        )
    except UnavailableError as reason:  # no case could be profiled, so none is merely skipped
        raise InputError(str(reason)) from None
    sections = {
        name: (number, int(address, 16), int(size, 16))
        for number, name, address, size in _SECTION.findall(listing)
    }
    if ".text" not in sections:
        raise InputError(f"readelf finds no .text section in {path}")
    text, start, text_bytes = sections[".text"]
    functions, labels = {}, set()
    for address_text, size_text, kind, section, name in _SYMBOL.findall(listing):
        address, size = int(address_text, 16), int(size_text, 0)
        if section == text and kind == "FUNC" and size:
            functions[address] = FunctionSymbol(address, size, bare_name(name))
        elif section == text and not name.startswith("$"):  # ARM marks code and data with $x, $d
            labels.add(address)

    ordered = [functions[address] for address in sorted(functions)]
    undeclared = _labelled_bytes(ordered, sorted(labels), start, start + text_bytes)
    data_bytes, bss_bytes = (sections.get(name, ("", 0, 0))[2] for name in (".data", ".bss"))
    if ".symtab" not in sections:
        return Symbols([], text_bytes, data_bytes, bss_bytes)
    return Symbols(ordered, undeclared, data_bytes, bss_bytes)


def _labelled_bytes(
    functions: Sequence[FunctionSymbol], labels: Sequence[int], start: int, end: int
) -> int:
    """Add up the gaps between functions, each from its first label. The rest of them is padding."""
    gap_starts = [start, *(each.address + each.size for each in functions)]
    gap_ends = [*(each.address for each in functions), end]
    total = 0
    for gap_start, gap_end in zip(gap_starts, gap_ends, strict=True):
        index = bisect.bisect_left(labels, gap_start)
        if index < len(labels):
            total += max(gap_end - labels[index], 0)
    return total


def bare_name(signature: str) -> str:
    name, removed = signature.replace("(anonymous namespace)::", ""), 1
    while removed:
        name, removed = _TEMPLATE_ARGUMENTS.subn("", name)
    return name.partition("(")[0].rpartition(" ")[2]
