"""The machine that a runner sees."""

import functools
import os
import platform
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pqbatch.base.arm_cores import arm_name, is_imitation
from pqbatch.base.cores import CoreKind, measuring_cpus
from pqbatch.base.text import decode, system_fact
from pqbatch.errors import InputError
from pqbatch.plugins.runner import Launch, Runner, RunnerError

_CLOCKS = ("ns", "ticks", "cycles", "instructions")
_OTHER_ARCHITECTURE = -1


@dataclass(frozen=True)
class Machine:
    cpu: str
    architecture: str
    features: dict[str, bool]  # every name of this architecture
    foreign_features: frozenset[str]  # those of the other, which a plug-in may ask for in vain
    clocks: dict[str, str]
    benchmark_version: str
    emulator: str
    core_kind: CoreKind | None  # of a hybrid processor

    @staticmethod
    def probe(launch: Launch) -> "Machine":
        with Runner(launch) as runner:
            try:
                reply = runner.ask(["machine"])
            except RunnerError as error:
                hint = "; --target says which architecture to emulate" * ("ELF" in str(error))
                raise InputError(f"the runner cannot start: it {error}{hint}") from None
        clocks = {unit: reply.text() for unit in _CLOCKS}
        benchmark_version = reply.text()
        support = []
        while reply:
            support.append((reply.text(), reply.number()))
        features = {name: bool(level) for name, level in support if level != _OTHER_ARCHITECTURE}
        foreign = frozenset(name for name, _ in support if name not in features)
        kind = launch.core_kind()
        cpu = f"emulated by {launch.emulator}" if launch.emulator else _cpu_name(kind)
        return Machine(
            cpu,
            launch.architecture,
            features,
            foreign,
            clocks,
            benchmark_version,
            launch.emulator,
            kind,
        )

    @property
    def device(self) -> str:
        """What a tuned setting holds for."""
        return ", ".join([self.cpu, f"{len(measuring_cpus())} CPUs", *dict.fromkeys(_gpu_names())])

    def refuse_hidden_emulator(self) -> None:
        """Call this before timing. `--emulator` is not hidden, and yields no time anyway."""
        if is_imitation(self.architecture, self.cpu):
            raise InputError(
                f"aarch64 is emulated here, on {self.cpu}, and emulated time is no measurement; "
                "run this on an ARM processor, or in a container of the host's own kind"
            )

    def describe(self) -> dict[str, Any]:
        """Return what environment.json holds of the machine."""
        kind = self.core_kind
        cpu = kind.cpus[0] if kind else 0
        governor = system_fact(f"/sys/devices/system/cpu/cpu{cpu}/cpufreq/scaling_governor")
        return {
            "cpu": self.cpu,
            "architecture": self.architecture,
            "cores": len(kind.cpus) if kind else usable_cores(),
            "core_kind": {"name": kind.name, "cpus": list(kind.cpus)} if kind else None,
            "features": sorted(name for name, usable in self.features.items() if usable),
            "gpu": list(_gpu_names()),
            "kernel": platform.release(),
            "governor": governor or None,
            "load_average": round(os.getloadavg()[0], 2),
            "emulator": self.emulator or None,
            "qemu": _qemu_release(self.emulator),
            "clocks": self.clocks,
            "google_benchmark": self.benchmark_version,
        }


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def _qemu_release(emulator: str) -> str | None:
    """What `-cpu max` has grows with each release, and the C library picks its routines by it."""
    if "qemu" not in emulator:
        return None
    command = [*shlex.split(emulator), "--version"]
    said = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    found = re.search(r"version (\d+\.\d+)", decode(said.stdout))
    return found[1] if found else None


@functools.cache
def _gpu_names() -> tuple[str, ...]:
    """A bare container has no nvidia-smi, and WSL and gVisor have no such folder."""
    if cards := sorted(Path("/proc/driver/nvidia/gpus").glob("*/information")):
        return tuple(_entry(system_fact(card), "Model") for card in cards)
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        said = subprocess.run(command, capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ()
    return tuple(decode(said.stdout).splitlines())


def _cpu_name(kind: CoreKind | None) -> str:
    """Virtual machines give one name to several generations, so the numbers are part of it. So is
    the kind of core, which keeps its figures apart from another's wherever they are pooled."""
    info = system_fact("/proc/cpuinfo")
    if kind and (own := re.search(rf"^processor\s*: {kind.cpus[0]}\n(.+\n)*", info, re.MULTILINE)):
        info = own[0]
    keys = ("cpu family", "model")
    numbers = " ".join(f"{key.split()[-1]} {n}" for key in keys if (n := _entry(info, key)))
    numbers += f", {kind.name}" if kind else ""
    return arm_name(info) or f"{_entry(info, 'model name') or platform.machine()} ({numbers})"


def _entry(text: str, key: str) -> str:
    match = re.search(rf"^{key}\s*:\s*(.*)$", text, re.MULTILINE)
    return match[1].strip() if match else ""
