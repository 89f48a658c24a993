"""Who calls whom in a plug-in's machine code."""

import bisect
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pqbatch.toolchain.tools import run_binutil

_FUNCTION = re.compile(r"^([0-9a-f]+) <(.+)>:$", re.MULTILINE)
_INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(.*)", re.MULTILINE)
_TARGET = re.compile(r"\b([0-9a-f]+) <(.+)>$")
_DIRECT_TRANSFER = re.compile(r"(?:\w+ +)*?(?:call|j)\w* +[0-9a-f]+ <")
_PADDING = re.compile(r"(?:\w+ +)*?(?:nop|int3|xchg +%ax,%ax)")
# A function that ends in a call has called one that does not return.
_LAST_INSTRUCTION = re.compile(r"(?:\w+ +)*?(?:ret|jmp|call|ud2|hlt)")
# An address in data: as an offset into the file, or by name.
_RELOCATION = re.compile(r" R_(?!\w+_JUMP_SLOT)\w+ +(?:\*ABS\*\+0x(\w+)|([^\s@+]+))")


@dataclass(frozen=True)
class CallGraph:
    """Functions are known by their first addresses. A jump to another function is a call."""

    functions: list[int]  # in order
    calls: dict[int, list[int]]  # the instructions that call each function
    callees: dict[int, int]  # by the last byte of each such instruction
    entered_otherwise: set[int]  # perhaps: through a pointer, or from the code just above

    def function_at(self, address: int) -> int:
        return self.functions[bisect.bisect_right(self.functions, address) - 1]


@functools.cache
def read_call_graph(plugin: Path) -> CallGraph:
    listing = run_binutil("objdump", "--disassemble", "--no-show-raw-insn", plugin)
    headings = [(name, int(address, 16)) for address, name in _FUNCTION.findall(listing)]
    by_name = dict(headings)
    graph = CallGraph(sorted(address for _, address in headings), {}, {}, set())
    instructions = [(int(at, 16), text) for at, text in _INSTRUCTION.findall(listing)]
    ends = [*(address for address, _ in instructions[1:]), instructions[-1][0] + 1]
    for (address, text), end in zip(instructions, ends, strict=True):
        if not (found := _TARGET.search(text)):
            continue
        target = int(found[1], 16)
        if found[2].endswith("@plt"):
            target = by_name.get(found[2].removesuffix("@plt"), target)
        if not _DIRECT_TRANSFER.match(text):
            graph.entered_otherwise.add(target)
        elif (callee := graph.function_at(target)) != graph.function_at(address):
            graph.calls.setdefault(callee, []).append(address)
            graph.callees[end - 1] = callee
    graph.entered_otherwise.update(_run_into(graph.functions, instructions))
    relocations = _RELOCATION.findall(run_binutil("objdump", "--dynamic-reloc", plugin))
    for offset, name in relocations:
        graph.entered_otherwise.add(int(offset, 16) if offset else by_name.get(name, 0))
    if not any(offset for offset, _ in relocations):  # they are packed, and objdump shows none
        graph.entered_otherwise.update(graph.functions)
    return graph


def _run_into(functions: list[int], instructions: list[tuple[int, str]]) -> Iterator[int]:
    """Yield the labels, as in assembly, that the code above them reaches with no jump."""
    labels, runs_on = set(functions), False
    for address, text in instructions:
        if runs_on and address in labels:
            yield address
        if not _PADDING.match(text):
            runs_on = not _LAST_INSTRUCTION.match(text)
