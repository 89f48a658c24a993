"""Follows secrets with valgrind, in the very file that is timed, unless it declassifies."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from pqbatch.constant_time.follower import Follower, ToolLaunch
from pqbatch.constant_time.leaks import Frame, Leak
from pqbatch.constant_time.rebuild import Builder
from pqbatch.descriptors import Implementation
from pqbatch.errors import UnavailableError
from pqbatch.runner import Launch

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
            return self._twin(implementation, self._builder, self._native)
        return implementation, ()

    def _launch(self, log: Path) -> Launch:
        to_log = f"--xml-file={str(log).replace('%', '%%')}"
        words = ("valgrind", *_OPTIONS, to_log, *self._native.command())
        return ToolLaunch(timeout_s=self._native.timeout_s, words=words)

    def _read_leaks(self, log: str, plugin: Path) -> list[Leak]:
        # The document is unfinished while the runner lives.
        errors = map(ElementTree.fromstring, re.findall(r"<error>.*?</error>", log, re.DOTALL))
        return [
            _leak(what, error.findall("stack[1]/frame"), plugin)
            for error in errors
            if (what := _KINDS.get(error.findtext("kind", "")))
        ]

    def _excuse(self, log: str) -> str:
        if "<signame>SIGILL</signame>" in log:
            return "valgrind cannot run one of its instructions; declare all its CPU features"
        return ""


def _leak(what: str, stack: Sequence[ElementTree.Element], plugin: Path) -> Leak:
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
    return Leak(what, (*library, *frames[own[0] : end]), tuple(frames[end : own[-1] + 1]))
