"""Finds the divisions in the file that is timed, and sees whether secrets change their operands.

Their time depends on those on most processors, and neither valgrind nor MemorySanitizer objects.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pqbatch.check.constant_time.leaks import Leak, Place, frames_at
from pqbatch.plugins.descriptors import Configuration, Operation
from pqbatch.plugins.execution import Executor, Values
from pqbatch.plugins.randomness import Generator
from pqbatch.plugins.runner import Draw, Reply, Word
from pqbatch.toolchain.tools import run_binutil

Call = tuple[Sequence[Values], Sequence[Generator | int]]  # items and their sources

# address: bytes, prefixes, then an integer division with its width, or one of floating point
_INSTRUCTION = re.compile(
    r"^ *(\w+):\t([0-9a-f ]+)\t(?:[\w.{}]+ )*?"
    r"(?:i?div([bwlq])|v?(?:div|sqrt)[sp][sdh]|fi?divr?[psl]?|fsqrt)\b(.*)",
    re.MULTILINE,
)
_OPERAND_BYTES = {"b": 1, "w": 2, "l": 4, "q": 8}


@dataclass(frozen=True)
class Division:
    address: int
    length: int
    operand_bytes: int  # 0 where the operands cannot be compared


@functools.cache
def find_divisions(plugin: Path) -> list[Division]:
    listing = run_binutil("objdump", "--disassemble", "--insn-width=15", "-Msuffix", plugin)
    lines = (line for line in listing.splitlines() if "div" in line or "sqrt" in line)
    return [
        # The runner executes a copy, from which an address relative to the instruction is wrong.
        Division(
            int(address, 16),
            len(code.split()),
            0 if "%rip" in rest else _OPERAND_BYTES.get(width, 0),
        )
        for address, code, width, rest in _INSTRUCTION.findall("\n".join(lines))
    ]


class DivisionWatcher(Executor):
    """See runner/divisions.h."""

    _divisions: Sequence[Division]
    _digests: list[int]

    def watch(
        self, configuration: Configuration, operation: Operation, calls: Iterable[Call]
    ) -> tuple[set[Division], list[Leak]]:
        """Return the divisions that run, and the leaks. The calls differ in their secrets alone."""
        plugin = configuration.implementation.plugin.path
        self._divisions = find_divisions(plugin)
        seen: dict[Division, set[int]] = {each: set() for each in self._divisions}
        for items, sources in calls if self._divisions else ():
            self.run(configuration, operation, items, sources)
            for division, digest in zip(self._divisions, self._digests, strict=True):
                seen[division].add(digest)
            if not any(self._digests):
                break
        ran = [each for each in self._divisions if any(seen[each])]
        return set(ran), [
            Leak(
                "secret division" if each.operand_bytes else "division of unseen operands",
                frames_at(plugin, each.address),
                common_places=(Place(plugin, each.address),),
            )
            for each in ran
            if len(seen[each]) > 1 or not each.operand_bytes
        ]

    def _ask(self, request: Sequence[Word], operation: Operation, count: int, draw: Draw) -> Reply:
        triples = [(each.address, each.length, each.operand_bytes) for each in self._divisions]
        watching: list[Word] = ["watch-divisions", np.array(triples, np.uint64).tobytes()]
        reply = super()._ask([*watching, *request[1:]], operation, count, draw)
        self._digests = np.frombuffer(reply.raw(), np.uint64).tolist()
        return reply
