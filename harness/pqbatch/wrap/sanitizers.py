"""Runs the check with AddressSanitizer and UndefinedBehaviorSanitizer watching."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

from pqbatch.base.text import printable
from pqbatch.errors import InputError
from pqbatch.plugins.runner import Launch
from pqbatch.wrap.compiler import Compiler

_MOST_FINDINGS = 10
_MOST_LOG_BYTES = 16 << 20
# Of AddressSanitizer's long report: the access, its innermost frames, and the nearest object.
_TELLING = re.compile(r"ERROR: \w+Sanitizer|^(READ|WRITE) of|^\s*#[0-2] |is located|<== ")
_REPORT_END = re.compile(r"SUMMARY: AddressSanitizer|Thread T\d+ created")


class Sanitizers:
    def __init__(self, command: str, launch: Launch, log: Path) -> None:
        if launch.target:
            raise InputError("--sanitize cannot run under qemu; leave out --target")
        compiler = Compiler(command=command)
        self.flags = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-omit-frame-pointer"]
        library = "libasan.so"
        if "clang" in compiler.version():
            self.flags.append("-shared-libsan")
            library = f"libclang_rt.asan-{launch.architecture}.so"
        runtime = Path(compiler.run([f"-print-file-name={library}"]).strip())
        if not runtime.is_absolute():
            raise InputError(
                f"--sanitize needs this compiler's {library}; install libasan or libclang-rt-dev"
            )
        # The runtime must be the runner's first library. The plug-in is never unloaded, so what
        # it still holds is no leak.
        settings = [f"LD_PRELOAD={runtime}", "ASAN_OPTIONS=detect_leaks=0:color=never"]
        # Code that prints without end is stopped at the size that is read, in blocks of 512 bytes.
        script = f'ulimit -f {_MOST_LOG_BYTES // 512}; exec env "$@" 2>>"$0"'
        starter = ["sh", "-c", script, str(log), *settings]
        self.launch = replace(launch, emulator=shlex.join(starter))
        self._log = log
        log.write_bytes(b"")

    def findings(self) -> list[str]:
        """Return what they reported, each place once."""
        with self._log.open("rb") as file:
            lines = [printable(line) for line in file.read(_MOST_LOG_BYTES).splitlines()]
        undefined = {
            line.partition(" runtime error: ")[0]: line
            for line in lines
            if "runtime error: " in line
        }
        end = next((i for i, line in enumerate(lines) if _REPORT_END.match(line)), 0)
        memory = [re.sub(r"^==\d+==", "", line) for line in lines[:end] if _TELLING.search(line)]
        shown = list(undefined.values())[:_MOST_FINDINGS]
        more = [f"and {len(undefined) - len(shown)} more places"] * (len(undefined) > len(shown))
        return [*memory, *shown, *more]
