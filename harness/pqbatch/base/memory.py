"""How much memory there is, and how much of it a runner may hold."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from pqbatch.base.text import text_of
from pqbatch.errors import InputError

VARIABLE = "PQBATCH_MEMORY"
# A core fills a few GB a second, so a limit is overshot by some hundreds of MB at most.
LOOK_EVERY_S = 0.1
_USUAL_ALLOWANCE = 4 << 30
_SHIFTS = {"m": 20, "g": 30, "t": 40}
_HELD_KB = re.compile(r"^Vm(?:RSS|Swap|PTE):\s*(\d+) kB", re.MULTILINE)


def memory_bytes() -> int:
    """Return the physical memory, or the container's limit if that is less."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):  # no container, or "max"
        return min(physical, int(text_of(Path("/sys/fs/cgroup/memory.max"))))
    return physical


def allowance() -> int:
    """Return the bytes that a runner may hold besides its batches."""
    if not (text := os.environ.get(VARIABLE, "").strip()):
        return min(_USUAL_ALLOWANCE, memory_bytes() // 4)
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)\s*([mgt])(?:i?b)?", text.lower())
    if not match or not float(match[1]):
        raise InputError(f"{VARIABLE} takes a size, like 500M or 16G, not {text!r}")
    return int(float(match[1]) * (1 << _SHIFTS[match[2]]))


class MemoryWatch:
    """Watches the pages that a process has really touched.

    No rlimit would do: sanitizers, qemu and CUDA reserve terabytes that they never use, and code
    whose malloc fails only crashes, with no word of the cause.
    """

    def __init__(self, pid: int, limit: int) -> None:
        self.limit = limit
        self._status = Path(f"/proc/{pid}/status")
        self._next_look = time.monotonic() + LOOK_EVERY_S
        # Should the machine run out first, the kernel ends this process and no other.
        with suppress(OSError):
            self._status.with_name("oom_score_adj").write_text("1000")

    def is_exceeded(self) -> bool:
        """Costs a reading of the clock, unless it is time for another look."""
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + LOOK_EVERY_S
        try:
            return sum(map(int, _HELD_KB.findall(text_of(self._status)))) << 10 > self.limit
        except OSError:
            return False
