"""An installed copy of the C libraries, and the programs that are built against it."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.builds import BUILD

HOST = platform.machine()
# The machine, the processor that qemu plays, and the code that the KEMs then choose.
CPUS = [
    (HOST, None, None),
    ("x86_64", "Nehalem", "portable"),
    ("x86_64", "Haswell,-xsave", "portable"),
    ("x86_64", "Haswell", "avx2-x4"),
    ("aarch64", "cortex-a72", "neon-x2"),
    ("aarch64", "neoverse-n1", "neon-x2"),
    ("aarch64", "max", "neon-sha3-x2"),
]
STRICT = ["-O1", "-Wall", "-Wextra", "-Werror"]
CMAKE = shutil.which("cmake", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert done.returncode == status, done.stderr.decode(errors="replace")
    return done


def need(tool):
    return shutil.which(tool) or pytest.skip(f"needs {tool}")


@dataclass
class Installed:
    machine: str
    prefix: Path
    sources: Path

    def tool(self, name):
        return need(name if self.machine == HOST else f"{self.machine}-linux-gnu-{name}")

    def flags(self, *query):
        environment = {**os.environ, "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        return shlex.split(run(need("pkg-config"), *query, env=environment).stdout.decode())

    def compile(self, source, library, *options, compiler="gcc", archive=False):
        """With `archive`, the static library goes into a program that is otherwise dynamic."""
        program = self.sources / f"{source}-{library}-{compiler}{''.join(options)}-{archive}"
        if not program.exists():
            flags = self.flags("--cflags", "--libs", f"pqbatch_{library}")
            if archive:
                flags = ["-Wl,-Bstatic", *flags, "-Wl,-Bdynamic"]
            command = [self.tool(compiler), *STRICT, *options, self.sources / f"{source}.c"]
            run(*command, *flags, "-o", program)
        return program

    def start(self, program, cpu=None):
        emulator = []
        if cpu or self.machine != HOST:
            emulator = [need(f"qemu-{self.machine}"), "-cpu", cpu or "max"]
        if self.machine != HOST:
            emulator += ["-L", (BUILD / self.machine / "sysroot").read_text()]
        environment = {**os.environ, "LD_LIBRARY_PATH": str(self.prefix / "lib")}
        return run(*emulator, program, env=environment)


def system_bytes(state, length):
    """What getrandom gives in known_stream.h."""
    states = [state := (state * 1664525 + 1013904223) % 2**32 for _ in range(length)]
    return bytes(each >> 24 for each in states)
