"""Runs a compiler, and keeps what it makes in the user's cache, named by all that went into it."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import UnavailableError
from pqbatch.toolchain.tools import ToolError, first_error, run_tool

_KEPT_S = 14 * 24 * 3600


def cache_folder() -> Path:
    return paths.user_cache() / "constant-time"


class CachingCompiler:
    def __init__(self, command: Sequence[str], directory: str = ".") -> None:
        if not (program := shutil.which(command[0])):
            raise UnavailableError(f"building it again needs {command[0]}, which is not installed")
        self._command, self._directory = [str(Path(program).absolute()), *command[1:]], directory
        self._identity = [*command, self.run("--version")]
        cache_folder().mkdir(parents=True, exist_ok=True)
        for old in cache_folder().iterdir():
            with suppress(FileNotFoundError):  # another run may be at the same
                if old.stat().st_mtime < time.time() - _KEPT_S:
                    shutil.rmtree(old, ignore_errors=True)

    def run(self, *words: str | Path) -> bytes:
        try:
            return run_tool([*self._command, *words], self._directory)
        except ToolError as error:
            raise UnavailableError(f"building it again failed: {first_error(str(error))}") from None

    def folder(self, inputs: Sequence[object], fill: Callable[[Path], object]) -> Path:
        """Return the folder for these inputs. It appears whole, or not at all."""
        digest = hashlib.sha256()
        for each in [self._identity, *inputs]:
            digest.update(each if isinstance(each, bytes) else ascii(each).encode())
        folder = cache_folder() / digest.hexdigest()[:24]
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
                (made := Path(scratch, "made")).mkdir()
                fill(made)
                try:
                    made.rename(folder)
                except OSError:
                    if not folder.exists():  # else another run was quicker
                        raise
        os.utime(folder)
        return folder

    def file(self, name: str, words: Sequence[str | Path], *inputs: object) -> Path:
        """Return the output of one command. `inputs` stand for the files that it reads."""
        key = [name, words, *inputs]
        return self.folder(key, lambda folder: self.run(*words, "-o", folder / name)) / name
