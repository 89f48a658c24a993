"""The kinds of core in a hybrid processor: Intel's performance and efficiency cores, or ARM's big
and little ones. Each has its own speed and its own counters, so measuring keeps to one kind."""

import ctypes
import functools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pqbatch.base.text import system_fact

SYSFS = Path("/sys")
# Fastest first. Intel's cores differ in their capacity even within a kind.
_INTEL_KINDS = ("cpu_core", "cpu_atom", "cpu_lowpower")
# From linux/perf_event.h.
_TYPE_HARDWARE, _HW_CPU_CYCLES, _HW_INSTRUCTIONS, _PMU_TYPE_SHIFT = 0, 0, 1, 32


@dataclass(frozen=True)
class CoreKind:
    name: str
    cpus: tuple[int, ...]
    # perf_event_attr's type, and its config for cycles and for instructions. Empty where one event
    # counts on every kind.
    events: tuple[int, ...]


def core_kind() -> CoreKind | None:
    """Return the fastest kind among the CPUs that this thread may use, with only those. On a
    processor of one kind, return None."""
    allowed = os.sched_getaffinity(0)
    for kind in _kinds(SYSFS):
        if cpus := tuple(cpu for cpu in kind.cpus if cpu in allowed):
            return replace(kind, cpus=cpus)
    return None


def measuring_cpus() -> list[int]:
    kind = core_kind()
    return list(kind.cpus) if kind else sorted(os.sched_getaffinity(0))


@contextmanager
def held_to(cpus: Iterable[int]) -> Iterator[None]:
    """Keep this thread on those CPUs for a while. A process that it starts stays on them."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus)
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@functools.cache
def _kinds(sysfs: Path) -> list[CoreKind]:
    """Return them fastest first, or none if all cores are alike."""
    folder = sysfs / "devices/system/cpu"
    # The counters of cores are those with a file "cpus". The others have "cpumask".
    files = sorted(sysfs.glob("bus/event_source/devices/*/cpus"))
    pmus = {cpu: file.parent for file in files for cpu in _cpu_list(file)}
    members: dict[str, list[int]] = {}
    for cpu in _cpu_list(folder / "online"):
        name = _arm_part(folder / f"cpu{cpu}") or (pmus[cpu].name if cpu in pmus else "")
        members.setdefault(name, []).append(cpu)
    if len(members) < 2:
        return []

    def slowness(name: str) -> tuple[int, int, int]:
        def most(file: str) -> int:
            return max(int(system_fact(folder / f"cpu{cpu}" / file) or 0) for cpu in members[name])

        place = _INTEL_KINDS.index(name) if name in _INTEL_KINDS else len(_INTEL_KINDS)
        return place, -most("cpu_capacity"), -most("cpufreq/cpuinfo_max_freq")

    def events(cpu: int) -> tuple[int, ...]:
        return _events(pmus[cpu]) if cpu in pmus and len(files) > 1 else ()

    return [
        CoreKind(name or "other", tuple(members[name]), events(members[name][0]))
        for name in sorted(members, key=slowness)
    ]


def _arm_part(cpu: Path) -> str:
    """One set of counters may span unlike ARM cores, and its name follows the order of booting."""
    midr = system_fact(cpu / "regs/identification/midr_el1")
    return f"part {int(midr, 16) >> 4 & 0xFFF:#05x}" if midr else ""


def _events(pmu: Path) -> tuple[int, ...]:
    """ARM's driver takes a generic event for one kind only in recent kernels, and its own events
    in all."""
    number = int(system_fact(pmu / "type"))
    texts = (system_fact(pmu / "events" / name) for name in ("cpu_cycles", "inst_retired"))
    own = [int(found[1], 16) for text in texts if (found := re.fullmatch(r"event=(0x\w+)", text))]
    if len(own) == 2:
        return (number, *own)
    generic = (_HW_CPU_CYCLES, _HW_INSTRUCTIONS)
    return (_TYPE_HARDWARE, *(number << _PMU_TYPE_SHIFT | event for event in generic))


def _cpu_list(file: Path) -> list[int]:
    """Read the kernel's notation, as in "0-3,8"."""
    ranges = re.findall(r"(\d+)(?:-(\d+))?", system_fact(file))
    return [cpu for first, last in ranges for cpu in range(int(first), int(last or first) + 1)]


@contextmanager
def on_one_cpu(cpu: int | None = None) -> Iterator[list[int]]:
    """Hold this process and those that it starts to one CPU, by default the one that it is on.

    A virtual CPU that has slept may wake on a busier core of its host, and every time would then
    be too high. With all the work on one, that one never sleeps. Yields the CPUs that were allowed
    before, which a Bench can give back to plug-ins. All of them are of one kind of core.
    """
    allowed = measuring_cpus()
    with held_to(allowed):  # the kernel moves it off any other kind, to a CPU of its choice
        cpu = ctypes.CDLL(None).sched_getcpu() if cpu is None else cpu
        with held_to([cpu] if cpu in allowed else allowed):
            yield allowed
