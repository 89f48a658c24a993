"""Runs compilers and binutils for their output."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from pqbatch.base.text import decode, printable
from pqbatch.errors import UnavailableError

# Not a warning, a file named error.c, a line of quoted source, or the driver's closing summary.
_REAL_ERROR = re.compile(
    r"(?!\s|.*(?:warning|note): |collect2|.*linker command failed)"
    r".*(?:\b[Ee]rror: |undefined reference|undefined symbol|relocation |cannot find |multiple def)"
)
_LONGEST_ERROR = 400


class ToolError(Exception):
    """A tool failed. The message is what it said, and is never empty."""


def c_compiler() -> str:
    return os.environ.get("CC") or _first_installed("cc", "gcc", "clang")


def cxx_compiler() -> str:
    return os.environ.get("CXX") or _first_installed("c++", "g++", "clang++")


def _first_installed(*names: str) -> str:
    """Not every system has the first name: conda's clang comes without it."""
    return next(filter(shutil.which, names), names[0])


def run_tool(
    command: Sequence[str | Path],
    directory: str | Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> bytes:
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=directory,
        env={**os.environ, **(variables or {}), "LC_ALL": "C"},  # its words are parsed
        check=False,
    )
    if done.returncode:
        said = decode(done.stderr).strip()
        raise ToolError(said or f"{command[0]} ended with status {done.returncode}")
    return done.stdout


def find_binutil(name: str) -> str | None:
    """conda's gcc keeps them off the PATH, and says where if asked."""
    if found := shutil.which(name):
        return found
    try:
        said = run_tool([*shlex.split(c_compiler()), f"-print-prog-name={name}"])
    except (OSError, ValueError, ToolError):
        return None
    return shutil.which(os.fsdecode(said).strip())


def run_binutil(*command: str | Path) -> str:
    if not (program := find_binutil(str(command[0]))):
        raise UnavailableError(f"{command[0]} is not installed (sudo apt-get install binutils)")
    try:
        return decode(run_tool([program, *command[1:]]))
    except ToolError as error:
        said = printable(str(error).encode())[:200]
        raise UnavailableError(f"{command[0]} failed: {said}") from None


def first_error(output: str) -> str:
    lines = output.splitlines()
    line = next((line for line in lines if _REAL_ERROR.match(line)), lines[0])
    return printable(line.encode())[:_LONGEST_ERROR]
