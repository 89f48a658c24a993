"""A stand-in for an ARM server: the harness takes it for native aarch64, and times Saber on it.

As a program it takes a machine's folder and then the arguments of `pqbatch`.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from pqbatch.base import paths
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.machine import Machine
from pqbatch.plugins.runner import Launch
from support import ROOT
from support.stand_in.arm_times import OPERATIONS, TICK_NS, TICKS

_HERE = Path(__file__).parent
_N1 = "fp asimd evtstrm aes pmull sha1 sha2 crc32 atomics fphp asimdhp cpuid asimdrdm lrcpc dcpop"
# Each processor's part number and features.
PROCESSORS = {
    "Neoverse N1": ("0xd0c", f"{_N1} asimddp ssbs"),
    "Neoverse N2": ("0xd49", f"{_N1} asimddp jscvt fcma sha3 sm3 sm4 sha512 sve sve2 i8mm bf16"),
}
_CPUINFO = """processor\t: {number}
BogoMIPS\t: 50.00
Features\t: {features}
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x3
CPU part\t: {part}
CPU revision\t: 1

"""


@dataclass(frozen=True)
class ArmMachine:
    folder: Path

    @staticmethod
    def build(folder: Path, processor: str, host: Catalog, slowdown: int = 1) -> "ArmMachine":
        """Lay out what a native build installs. A slower machine makes fewer calls in a slice."""
        part, features = PROCESSORS[processor]
        (folder / "plugins").mkdir(parents=True)
        cpus = (_CPUINFO.format(number=n, features=features, part=part) for n in range(4))
        (folder / "cpuinfo").write_text("".join(cpus))
        for name in ("pqbatch-runner", "revision", "papers", "peers", "plugins/saber.toml"):
            (folder / name).symlink_to(paths.NATIVE / name)
        singles = (each for each in host.of_primitive("saber") if each.lanes == 1)
        *_, fastest = (each for each in singles if not host.why_not_runnable(each))
        _compile("arm_system.c", folder / "system.so", f'-DCPUINFO="{folder}/cpuinfo"')
        defines = f'-DHOST="{fastest.plugin.path}"', f"-DPLANTED={_planted(slowdown)}"
        _compile("arm_saber.c", folder / "plugins/saber.so", *defines)
        return ArmMachine(folder)

    def environment(self) -> dict[str, str]:
        own = {"LD_PRELOAD": self.folder / "system.so", "PQBATCH_PLUGINS": self.folder / "none"}
        own["PYTHONPATH"] = ROOT / "tests"
        return os.environ | {name: str(path) for name, path in own.items()}

    def command(self) -> list[str]:
        return [sys.executable, "-m", "support.stand_in.arm", str(self.folder)]

    def enter(self) -> None:
        """Make this process's harness use the machine. It must have the machine's environment."""
        paths.NATIVE = self.folder
        probe = Machine.probe
        (listed,) = set(re.findall(r"Features\t: (.*)", Path("/proc/cpuinfo").read_text()))

        def probe_arm(launch: Launch) -> Machine:
            """The runner asks the processor itself, which no preloaded code can answer for."""
            real = probe(launch)
            is_arm = "asimd" in real.features
            arm = real.features.keys() if is_arm else real.foreign_features
            return replace(
                real,
                features={name: name in listed.split() for name in arm},
                foreign_features=real.foreign_features if is_arm else frozenset(real.features),
                clocks=real.clocks | {"ticks": "cntvct_el0"},
            )

        Machine.probe = staticmethod(probe_arm)  # type: ignore[method-assign]


def _planted(slowdown: int) -> str:
    """Return the rows of kPlanted in arm_saber.c."""
    return ",".join(
        f'{{"{primitive}","{name}","{operation}",{("paper" in knobs) + 2 * ("4" in knobs)},'
        f"{ticks * TICK_NS * slowdown}}}"
        for (primitive, name, knobs), row in TICKS.items()
        for operation, ticks in zip(OPERATIONS, row, strict=True)
    )


def _compile(source: str, output: Path, *defines: str) -> None:
    flags = ["-O1", "-shared", "-fPIC", f"-I{paths.NATIVE / 'include'}", *defines]
    subprocess.run(["cc", *flags, _HERE / source, "-o", output, "-ldl"], check=True)


if __name__ == "__main__":
    ArmMachine(Path(sys.argv.pop(1))).enter()
    from pqbatch.cli import main

    main()
