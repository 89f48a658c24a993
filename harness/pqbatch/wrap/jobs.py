"""One build that `wrap` was asked for: which way it goes, and the command to try if in doubt."""

import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pqbatch.errors import InputError, UnavailableError, command_line
from pqbatch.plugins.runner import Launch
from pqbatch.toolchain.companions import own_mark_path
from pqbatch.wrap import folders, routine
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.hints import Hints, UnsureError
from pqbatch.wrap.install import Wrapped
from pqbatch.wrap.layouts import read_layout
from pqbatch.wrap.libraries.wrapping import find_adapted, wrap_adapted
from pqbatch.wrap.workshop import Workshop

_MOST_GUESSES = 8
_OF_SOURCES = ("--source", "--layout", "--subroutine")
_OF_A_SCHEME = ("--header", "--size", "--function", "--arguments", "--kat")


@dataclass(frozen=True)
class Job:
    folder: Path | None
    name: str
    hints: Hints
    flags: Sequence[str] = ()
    suffix: str = ""  # that tells it from the command's other builds

    def run(self, launch: Launch, keep: bool = True) -> Iterator[Wrapped]:
        try:
            for wrapped in self._run(launch, keep):
                if wrapped.path:
                    own_mark_path(wrapped.path).touch()
                yield wrapped
        except UnsureError as doubt:
            words = self._settled(doubt, launch).words(launch)
            raise InputError(f"{doubt}. For example: {command_line(words)}") from None

    def _run(self, launch: Launch, keep: bool) -> Iterator[Wrapped]:
        request = launch, self.name, self.flags, self.hints, self.suffix
        adapted = find_adapted(self.folder, self.hints, self._compiler(launch))
        if not keep and (adapted or self.hints.library):
            raise InputError("--sanitize needs the sources, and cannot see into a whole library")
        self._refuse_idle_options(bool(adapted), launch)
        if adapted:
            yield from wrap_adapted(adapted, *request)
        else:
            wrap = routine.wrap_routine if self.hints.routine else folders.wrap
            yield wrap(self.folder, *request, keep)

    def _refuse_idle_options(self, is_adapted: bool, launch: Launch) -> None:
        idle: dict[str, str] = {}
        if self.hints.library:
            if self.suffix:
                raise InputError(
                    "a library is timed as it was built, so give one --cc and --cflags"
                )
            idle |= dict.fromkeys(_OF_SOURCES, "a built library")
        if self.hints.routine:
            idle |= dict.fromkeys(_OF_A_SCHEME, "one routine")
        if is_adapted:
            others = ("--lanes", "--baseline", "--routine")
            idle |= dict.fromkeys(
                [*_OF_SOURCES, *_OF_A_SCHEME, *others], "a library with an adapter"
            )
        for option in (str(word) for word in self.words(launch) if word in idle):
            raise InputError(f"{option} does not apply to {idle[option]}; leave it out")

    def _compiler(self, launch: Launch) -> Compiler:
        return Compiler(launch.target, self.hints.compiler)

    def _settled(self, doubt: UnsureError, launch: Launch) -> "Job":
        """Return it with a guess for this doubt and for each that would follow."""
        job = self._with(doubt.guess)
        for _ in range(_MOST_GUESSES):
            try:
                job._look(launch)
            except UnsureError as further:
                job = job._with(further.guess)
                continue
            except (InputError, UnavailableError):
                pass  # which that command will explain
            break
        return job

    def _with(self, guess: Mapping[str, Any]) -> "Job":
        hints = replace(self.hints, **{key: guess[key] for key in guess.keys() - {"folder"}})
        name = f"{hints.primitive}/{self.name.partition('/')[2]}"
        return replace(self, folder=guess.get("folder", self.folder), name=name, hints=hints)

    def _look(self, launch: Launch) -> None:
        """Go as far as finding the functions."""
        if find_adapted(self.folder, self.hints, self._compiler(launch)):
            return
        folder = read_layout(self.folder, launch.architecture, self.hints, self.flags)
        with tempfile.TemporaryDirectory(prefix="pqbatch-wrap-") as scratch:
            shop = Workshop(folder, self._compiler(launch), self.flags, launch, Path(scratch))
            if self.hints.routine:
                routine.find_symbols(shop, self.hints)
            else:
                folders.read_interface(shop, self.hints, launch)

    def words(self, launch: Launch) -> Sequence[object]:
        hints = self.hints
        single = {
            "--library": hints.library,
            "--routine": hints.routine,
            "--same-as": hints.same_as,
            "--name": self.name if self.name != "/" else "",
            "--cc": hints.compiler,
            "--lanes": hints.lanes if hints.lanes > 1 else "",
            "--baseline": hints.baseline,
            "--layout": hints.layout,
            "--kat": hints.kat,
            "--target": launch.target,
        }
        repeated = {
            "--source": hints.sources,
            "--header": hints.headers,
            "--subroutine": hints.subroutines,
            "--function": map("=".join, hints.functions.items()),
            "--arguments": map("=".join, hints.arguments.items()),
            "--size": map("=".join, hints.sizes.items()),
        }
        options = [(option, value) for option, value in single.items() if value]
        options += [(option, value) for option, values in repeated.items() for value in values]
        words = ["wrap", *filter(None, [self.folder]), *(w for pair in options for w in pair)]
        words += [f"--cflags={shlex.join(self.flags)}"] * bool(self.flags)
        return words + ["--constant-time"] * hints.claims_constant_time
