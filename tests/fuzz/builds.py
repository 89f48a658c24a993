"""Builds the plug-ins, the drivers and the runner with clang's sanitizers."""

import fcntl
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pqbatch.base.progress import say
from pqbatch.errors import InputError

ROOT = Path(__file__).parents[2]
_TOOLS = Path(sys.executable).parent
_PACKAGES = "sudo apt-get install clang libclang-rt-dev llvm libgmp-dev"
_COMMON_FLAGS = ("-O1", "-gline-tables-only", f"-I{ROOT}", "-include", "tests/fuzz/compact.h")


def compiler() -> str:
    name = os.environ.get("CLANGXX", "clang++")
    if not (found := shutil.which(name)):
        raise InputError(f"there is no {name}; name another in CLANGXX, or run: {_PACKAGES}")
    return found


@dataclass(frozen=True)
class Build:
    name: str
    sanitizer_flags: tuple[str, ...]

    @property
    def flags(self) -> tuple[str, ...]:
        return _COMMON_FLAGS + self.sanitizer_flags

    @property
    def folder(self) -> Path:
        return ROOT / "build/sanitize" / self.name

    @property
    def output(self) -> Path:
        """The folder of its programs and plug-ins."""
        return self.folder / "out"

    def make(self, targets: Iterable[str], jobs: int) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._configure()
            say(f"building in {self.folder.relative_to(ROOT)}")
            _cmake("--build", self.folder, "--parallel", jobs, "--target", *sorted(set(targets)))

    def _configure(self) -> None:
        options = [
            *shlex.split(os.environ.get("CMAKE_ARGS", "")),
            f"-DCMAKE_MAKE_PROGRAM={_TOOLS / 'ninja'}",
            f"-DCMAKE_CXX_COMPILER={compiler()}",
            f"-DCMAKE_CXX_FLAGS={shlex.join(self.flags)}",
            "-DCMAKE_BUILD_TYPE=None",
            f"-DCMAKE_LIBRARY_OUTPUT_DIRECTORY={self.output}",
            f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY={self.output}",
            "-DPQBATCH_TESTS=ON",
            "-DPQBATCH_CUDA=OFF",
        ]
        stamp = self.folder / "configured"
        if not stamp.exists() or stamp.read_text() != shlex.join(options):
            # Given another compiler, an old cache would make CMake drop the other options.
            _cmake("--fresh", "-S", ROOT, "-B", self.folder, "-G", "Ninja", *options)
            stamp.write_text(shlex.join(options))


def _cmake(*arguments: object) -> None:
    command = [str(word) for word in (_TOOLS / "cmake", *arguments)]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if done.returncode != 0:
        say("\n".join(done.stdout.splitlines()[-40:]))
        raise InputError(f"the sanitizers' build failed; if a tool is missing, run: {_PACKAGES}")


ADDRESS = Build(
    "address",
    (
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
        "-fsanitize-address-use-after-return=never",
        # These are slow to compile, and ASan sees a bad pointer once it is used.
        "-fno-sanitize=pointer-overflow,null,object-size,vptr,function",
        # libFuzzer's tracing of comparisons is slow, and of no use past a hash.
        "-fsanitize-coverage=inline-8bit-counters,pc-table",
    ),
)
THREAD = Build("thread", ("-fsanitize=thread",))
