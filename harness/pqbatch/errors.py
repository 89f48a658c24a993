"""The ways a command can go wrong, and how they are worded."""

import difflib
import os
import shlex
from collections.abc import Iterable
from enum import IntEnum


class ExitStatus(IntEnum):
    FINE = 0
    WRONG = 1
    BAD_INPUT = 2
    SLOWER = 3
    INCONCLUSIVE = 4  # or not comparable
    INTERRUPTED = 130


class InputError(Exception):
    """Bad usage or input. The message is one line."""


class WriteError(InputError):
    """A file could not be written. A caller that knows what was saved replaces `advice`."""

    def __init__(self, place: object, cause: OSError, advice: str = "") -> None:
        super().__init__(f"cannot write {place}: {cause.strerror}")
        self.cause = cause
        self.advice = advice

    def __str__(self) -> str:
        return "; ".join(filter(None, [super().__str__(), self.advice]))


class UnavailableError(Exception):
    """An implementation cannot run here. The message says why."""


class FaultError(Exception):
    """An implementation gave a wrong result, crashed or hung."""

    def __init__(
        self, culprit: str, what: str, *evidence: str, repeat: Iterable[object] = ()
    ) -> None:
        self.culprit = culprit
        self.what = what
        self.headline = f"{culprit} {what}"
        self.evidence = evidence
        self.repeat = tuple(repeat)
        super().__init__("; ".join([self.headline, *evidence]))

    def explain(self, consequence: str = "") -> str:
        reproduce = f"To reproduce: {command_line(self.repeat)}" if self.repeat else ""
        lines = [f"error: {self.headline}", *self.evidence, consequence, reproduce]
        return "\n  ".join(line for line in lines if line)


class DisagreementError(FaultError):
    """Its result differs from another implementation's, which may be the wrong one."""

    def __init__(
        self, culprit: str, what: str, *evidence: str, judge: str, repeat: Iterable[object] = ()
    ) -> None:
        super().__init__(culprit, what, *evidence, repeat=repeat)
        self.judge = judge


class DisputeError(FaultError):
    """Two implementations disagree, and nothing says which of them is right."""


def exit_status(faults: object) -> ExitStatus:
    return ExitStatus.WRONG if faults else ExitStatus.FINE


def command_line(arguments: Iterable[object]) -> str:
    """Return a command as the user would type it, through run_bench.sh if that started us."""
    return shlex.join([os.environ.get("PQBATCH_COMMAND", "pqbatch"), *map(str, arguments)])


def unknown_name(what: str, name: str, known: Iterable[str], hint: str = "") -> InputError:
    names = sorted(set(known))
    nearest = difflib.get_close_matches(name.lower(), names, n=3, cutoff=0.6)
    if nearest:
        advice = f"did you mean {', '.join(nearest)}?"
    else:
        shown = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
        advice = f"choose from: {shown}" if names else "there are none here"
    return InputError(f"unknown {what} {name!r}; {advice}{hint}")
