"""Counts of instructions in place of times: where they come from."""

import shutil
from dataclasses import dataclass, replace

from pqbatch.errors import InputError
from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.machine import Machine
from pqbatch.plugins.runner import Launch, Runner, RunnerError, Tool


@dataclass(frozen=True)
class Counter:
    source: str  # for people
    launch: Launch
    features: dict[str, bool]  # valgrind hides some of the processor's

    def clocks(self) -> dict[str, str]:
        """Return the sources that environment.json names."""
        unused = dict.fromkeys(("ns", "ticks", "cycles"), "none: this run counts instructions")
        return {**unused, "instructions": self.source}

    def obstacle(self, case: Case) -> str:
        """Say why a case that passed its check cannot be counted; empty if it can."""
        if case.threads > 1:
            return "instructions are counted with --threads 1 only"
        if case.implementation.has_own_runtime:
            return "its language's runtime works on threads of its own, which cannot be counted"
        if hidden := [n for n in case.implementation.cpu_features if not self.features.get(n)]:
            return f"there are no hardware counters, and valgrind cannot run {', '.join(hidden)}"
        return case.obstacle()


def find_counter(catalog: Catalog) -> Counter:
    """Return the emulator's counter, or natively the hardware's, or else valgrind's."""
    for tool in _tools(catalog):
        launch = replace(catalog.launch, tool=tool)
        with Runner(launch) as runner:
            try:
                runner.start_counter()
            except RunnerError as error:
                reason = str(error)
                continue
        return Counter(tool.value, launch, Machine.probe(launch).features)
    raise InputError(
        f"{launch.emulator or tool.value} cannot count instructions: the runner {reason}; it "
        "takes valgrind (--emulator valgrind), any qemu-aarch64, or another qemu-user with plug-ins"
    )


def _tools(catalog: Catalog) -> list[Tool]:
    """Return what to try, in order. Only a qemu itself knows which plug-ins it takes, if any."""
    launch, hardware = catalog.launch, catalog.machine.clocks["instructions"]
    if "valgrind" in launch.emulator:
        return [Tool.CALLGRIND]
    if launch.emulator:
        return [Tool.QEMU, Tool.QEMU_7, *[Tool.BLOCKS] * (launch.architecture == "aarch64")]
    if not hardware.startswith("none"):
        return [Tool.HARDWARE]
    if shutil.which("valgrind"):
        return [Tool.CALLGRIND]
    raise InputError(
        f"nothing can count instructions: {hardware.removeprefix('none: ')}; install valgrind "
        "(sudo apt-get install valgrind), or name a qemu with --emulator"
    )
