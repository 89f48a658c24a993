"""Follows clang's build of a plug-in's source with MemorySanitizer, where valgrind cannot run."""

import functools
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pqbatch.check.constant_time.follower import Follower, ToolLaunch
from pqbatch.check.constant_time.leaks import Frame, Leak, Place, frames_at
from pqbatch.check.constant_time.msan_build import SanitizingBuilder
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.runner import Launch

# Nothing but secrets is to be marked.
_OPTIONS = "halt_on_error=0:symbolize=0:poison_in_malloc=0:poison_in_free=0:poison_in_dtor=0"
_FRAME = re.compile(r"^ +#\d+ 0x\w+ +\((.+)\+0x(\w+)\)", re.MULTILINE)


class MemorySanitizer(Follower):
    name = "MemorySanitizer"
    planted_function = "pqbatch_planted_choice"
    serves_one_call = True

    def __init__(
        self, launch: Launch, seed: int, builder: SanitizingBuilder, every_stack: bool
    ) -> None:
        """With `every_stack`, a place is reported once for each chain of calls that reaches it."""
        super().__init__(seed)
        self._timeout_s = launch.timeout_s
        self._builder = builder
        self._every_stack = every_stack

    def subject(self, implementation: Implementation) -> tuple[Implementation, Sequence[str]]:
        return self._twin(implementation, self._builder, self._launch(self._logs / "log"))

    def _launch(self, log: Path) -> Launch:
        return ToolLaunch(
            timeout_s=self._timeout_s,
            words=(*_fixed_addresses(), str(self._builder.runner())),
            variables=(
                ("MSAN_OPTIONS", f'{_OPTIONS}:log_path="{log}"'),
                ("PQBATCH_EVERY_STACK", "1" if self._every_stack else ""),  # see msan_reports.c
            ),
        )

    def _read_leaks(self, log: str, plugin: Path) -> list[Leak]:
        reports = log.split("WARNING: MemorySanitizer: use-of-uninitialized-value")[1:]
        stacks = dict.fromkeys(tuple(_FRAME.findall(report)) for report in reports)
        places = ([Place(Path(file), int(at, 16)) for file, at in each] for each in stacks)
        return [_leak(each, plugin, self._every_stack) for each in places]


def _leak(stack: Sequence[Place], plugin: Path, is_of_one_stack: bool) -> Leak:
    own = [frames_at(*place) for place in stack if place.file == plugin]
    # What the runtime checks for the C library, such as memcmp, has no frame of ours on top.
    library = [frames_at(*place)[0] for place in stack[:1] if place.file != plugin]
    library = [Frame(re.sub(r"^_+interceptor_", "", each.function)) for each in library]
    owners = (*library, *(own[0] if own else ())) or (Frame("unknown code"),)
    callers = tuple(frame for frames in own[1:] for frame in frames)
    return Leak("secret branch, choice or address", owners, callers, is_of_one_stack)


@functools.cache
def _fixed_addresses() -> tuple[str, ...]:
    """Before clang 18 the runtime crashes at random on kernels that randomise addresses widely."""
    command = ("setarch", "--addr-no-randomize")
    if not shutil.which(command[0]):
        return ()
    tried = subprocess.run([*command, "true"], capture_output=True, check=False)
    return () if tried.returncode else command
