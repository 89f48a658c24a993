"""Starts sanitized programs, several at a time, and reports on each."""

import functools
import os
import resource
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

_Job = TypeVar("_Job")
_STACK_BYTES = 64 << 20  # what plugin.h promises
_OPTIONS = {
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "TSAN_OPTIONS": "halt_on_error=1",
}


@dataclass(frozen=True)
class Outcome:
    subject: str
    passed: bool
    detail: str  # what was done if it passed, and else the evidence

    def __str__(self) -> str:
        if self.passed:
            return f"ok       {self.subject}: {self.detail}"
        return "\n  ".join([f"FAILED   {self.subject}", *self.detail.splitlines()])


@functools.cache
def _launcher() -> list[str]:
    """Set up what every child inherits, and return the words to put before its command."""
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    stack = _STACK_BYTES if most == resource.RLIM_INFINITY else min(_STACK_BYTES, most)
    resource.setrlimit(resource.RLIMIT_STACK, (stack, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Before clang 18 the sanitizers cannot start where addresses have over 28 random bits.
    # Containers may forbid turning that off.
    words = ["setarch", "-R"]
    allowed = subprocess.run([*words, "true"], capture_output=True, check=False).returncode == 0
    return words if allowed else []


def run(command: Sequence[object], **variables: str) -> tuple[bool, str]:
    """Return whether it exited with 0, and all that it printed."""
    options = {name: f"{ours}:{os.environ.get(name, '')}" for name, ours in _OPTIONS.items()}
    done = subprocess.run(
        [*_launcher(), *map(str, command)],
        env=os.environ | options | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    ending = f"\n(exit status {done.returncode})" if done.returncode else ""
    return done.returncode == 0, done.stdout.rstrip() + ending


def evidence(output: str) -> str:
    """Return a driver's output from the last trial that it announced, less ASan's shadow bytes."""
    report = output[max(0, output.rfind("trying ")) :]
    return report.partition("Shadow bytes around")[0].rstrip()


def report_each(work: Callable[[_Job], Outcome], jobs: Iterable[_Job], at_once: int) -> bool:
    """Print the outcomes in order, and return whether all passed."""
    pool = ThreadPoolExecutor(at_once)
    passed = True
    try:
        for outcome in pool.map(work, jobs):
            print(outcome, flush=True)
            passed &= outcome.passed
    finally:
        pool.shutdown(cancel_futures=True)
    return passed
