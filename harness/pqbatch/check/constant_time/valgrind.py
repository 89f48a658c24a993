"""Follows secrets with valgrind, in the very file that is timed, unless it declassifies."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from pqbatch.check.constant_time.follower import Follower, ToolLaunch
from pqbatch.check.constant_time.leaks import Frame, Leak, Place
from pqbatch.check.constant_time.rebuild import Builder
from pqbatch.errors import UnavailableError
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.runner import Launch

# It runs ADX too, though its CPUID denies that.
_CANNOT_RUN = re.compile(r"avx512.*|sha_ni|gfni|vaes|vpclmulqdq")
_OPTIONS = (
    "--tool=memcheck",
    "--command-line-only=yes",  # a user's settings might silence it
    "--default-suppressions=no",
    "--error-limit=no",
    "--leak-check=no",
    "--vgdb=no",
    "--keep-stacktraces=none",
    f"--max-stackframe={64 << 20}",
    "--xml=yes",
)
_KINDS = {
    "UninitCondition": "secret branch",
    "UninitValue": "secret address",
    "SyscallParam": "secret system call",
}
_COMPARED_FRAMES = 4  # it reports one of the errors whose stacks agree so far


def features_beyond_valgrind(implementation: Implementation) -> list[str]:
    return [each for each in implementation.cpu_features if _CANNOT_RUN.fullmatch(each)]


class Valgrind(Follower):
    name = "valgrind"
    planted_function = "runner::planted_branch"

    def __init__(self, launch: Launch, seed: int, builder: Builder) -> None:
        super().__init__(seed)
        self._native, self._builder = launch, builder

    def subject(self, implementation: Implementation) -> tuple[Implementation, Sequence[str]]:
        if beyond := features_beyond_valgrind(implementation):
            raise UnavailableError(f"valgrind cannot run {beyond[0]}")
        if not shutil.which("valgrind"):
            raise UnavailableError("valgrind is not installed (sudo apt-get install valgrind)")
        if implementation.declassifies:
            return self.rebuilt(implementation)
        return implementation, ()

    def rebuilt(self, implementation: Implementation) -> tuple[Implementation, Sequence[str]]:
        return self._twin(implementation, self._builder, self._native)

    def _launch(self, log: Path) -> Launch:
        to_log = f"--xml-file={str(log).replace('%', '%%')}"
        words = ("valgrind", *_OPTIONS, to_log, *self._native.command())
        return ToolLaunch(timeout_s=self._native.timeout_s, words=words)

    def _read_leaks(self, log: str, plugin: Path) -> list[Leak]:
        # The document is unfinished while the runner lives.
        errors = map(ElementTree.fromstring, re.findall(r"<error>.*?</error>", log, re.DOTALL))
        base = _load_address(log, plugin)
        return [
            _leak(what, error.findall("stack[1]/frame"), plugin, base)
            for error in errors
            if (what := _KINDS.get(error.findtext("kind", "")))
        ]

    def _excuse(self, log: str) -> str:
        if "<signame>SIGILL</signame>" in log:
            return "valgrind cannot run one of its instructions; declare all its CPU features"
        return ""


def _load_address(log: str, plugin: Path) -> int | None:
    """Return None once the process has gone."""
    with suppress(OSError):
        for process in re.findall(r"<pid>(\d+)</pid>", log)[:1]:
            for line in os.fsdecode(Path(f"/proc/{process}/maps").read_bytes()).splitlines():
                if line.endswith(f" {plugin.resolve()}"):
                    return int(line.partition("-")[0], 16)
    return None


def _common_places(
    stack: Sequence[ElementTree.Element], plugin: Path, base: int
) -> tuple[Place, ...]:
    # Inlined functions repeat an address, and so does recursion, which also repeats the function.
    compared: list[ElementTree.Element] = []
    for frame in stack:
        is_inlined = compared and frame.findtext("ip") == compared[-1].findtext("ip")
        if not is_inlined or frame.findtext("fn") == compared[-1].findtext("fn"):
            compared.append(frame)
    return tuple(
        Place(plugin, int(frame.findtext("ip", ""), 16) - base)
        for frame in compared[:_COMPARED_FRAMES]
        if frame.findtext("obj") == str(plugin.resolve())
    )


def _leak(what: str, stack: Sequence[ElementTree.Element], plugin: Path, base: int | None) -> Leak:
    frames = [
        Frame.of(*(each.findtext(key, "") for key in ("fn", "file", "line")))
        if each.findtext("fn")
        else Frame(f"an unnamed function of {Path(each.findtext('obj', 'unknown code')).name}")
        for each in stack
    ]
    own = [i for i, each in enumerate(stack) if each.findtext("obj") == str(plugin.resolve())]
    if not own:
        return Leak(what, tuple(frames[:1]), tuple(frames[1:]))
    # An inlined function is a frame of its own, at the same address.
    addresses = [each.findtext("ip") for each in stack]
    end = own[0] + 1
    while end < len(stack) and addresses[end] == addresses[own[0]]:
        end += 1
    library = frames[: min(own[0], 1)]
    owners, callers = (*library, *frames[own[0] : end]), tuple(frames[end : own[-1] + 1])
    places = () if base is None else _common_places(stack, plugin, base)
    return Leak(what, owners, callers, common_places=places)
