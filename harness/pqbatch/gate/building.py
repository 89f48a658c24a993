"""Builds a tree's plug-ins from a copy of its files, and keeps them for the next time."""

import errno
import fcntl
import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pqbatch import __version__
from pqbatch.base import paths
from pqbatch.base.progress import say, task
from pqbatch.base.text import printable
from pqbatch.errors import InputError
from pqbatch.gate.config import BuildPart
from pqbatch.gate.trees import Tree, export, without_git_variables
from pqbatch.plugins.machine import Machine
from pqbatch.plugins.runner import Launch
from pqbatch.toolchain.tools import c_compiler, cxx_compiler

_TOOL_VARIABLES = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "RUSTFLAGS")
# With -m, the Python files of the project that is being built could stand in for our imports.
_PQBATCH = (sys.executable, "-c", "import sys; del sys.path[0]; import pqbatch.__main__")
_KEPT_BUILDS = 32
# A younger one may be in use by another gate.
_SHORTEST_LIFE_S = 6 * 3600
_SHOWN_LOG_LINES = 15
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_LEAST_FREE_BYTES = 1 << 20


class SideBuildError(Exception):
    """The message completes a sentence about a side: "does not build ..."."""


def cache_folder() -> Path:
    return paths.user_cache() / "builds"


def build(tree: Tree, part: BuildPart, launch: Launch, title: str) -> Path:
    """Return the folder of its plug-ins."""
    files = tree.files(part.sources)
    facts = [(path, file.identity) for path, file in sorted(files.items())]
    key = repr([facts, part.name, part.command, part.wraps, *_toolchain(part, launch)])
    # Names of one length, since a path in a binary would otherwise move the code after it.
    entry = cache_folder() / hashlib.sha256(key.encode()).hexdigest()[:20]
    entry.mkdir(parents=True, exist_ok=True)
    with (entry / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (entry / "done").exists():
            for name in ("source", "plugins"):
                shutil.rmtree(entry / name, ignore_errors=True)
            (entry / "plugins").mkdir()
            # The copy stays, since a plug-in may load a library that was built in it.
            export(files, entry / "source")
            with task(f"building {title}") as progress:
                progress.begin(part.name)
                _build_part(part, entry, launch)
            (entry / "done").touch()
        os.utime(entry)
    _prune()
    return entry / "plugins"


def _toolchain(part: BuildPart, launch: Launch) -> Iterator[object]:
    """Yield what shapes a build besides its files: an old BASE must not meet a new compiler."""
    yield __version__, launch.architecture, Machine.probe(launch).cpu  # for -march=native
    yield [os.environ.get(name) for name in _TOOL_VARIABLES]
    tools = ["cc", "c++", "clang", "rustc", "nvcc", *_compilers(launch).values()]
    for words in [["go", "version"], *([*shlex.split(tool), "--version"] for tool in tools)]:
        if shutil.which(words[0]):
            yield subprocess.run(words, capture_output=True, check=False).stdout
    if part.wraps:
        own = sorted((Path(__file__).parents[1] / "wrap").rglob("*.*"))
        own += [file for folder in paths.adapters() for file in sorted(folder.glob("adapter.*"))]
        yield [file.read_bytes() for file in own if file.suffix in (".py", ".c", ".h")]


def _compilers(launch: Launch) -> dict[str, str]:
    if launch.target:
        return {"CC": f"{launch.target}-linux-gnu-gcc", "CXX": f"{launch.target}-linux-gnu-g++"}
    return {"CC": c_compiler(), "CXX": cxx_compiler()}


def _build_part(part: BuildPart, entry: Path, launch: Launch) -> None:
    source, log = entry / "source", entry / "log"
    environment = without_git_variables() | _compilers(launch)
    environment |= {
        "PQBATCH_PLUGINS": str(entry / "plugins"),
        "PQBATCH_INCLUDE": str(paths.NATIVE / "include"),
        "PQBATCH_TARGET": launch.target,
        "PQBATCH_PART": part.name,
        "PQBATCH_BIN": str(Path(sys.executable).parent),
        # The cache may lie inside a repository that is none of the build's business.
        "GIT_CEILING_DIRECTORIES": str(entry),
    }
    scripts = dict.fromkeys(filter(None, [part.command, *(wrap.build for wrap in part.wraps)]))
    commands = [["sh", "-ec", script] for script in scripts]
    commands += [
        [*_PQBATCH, "wrap", *wrap.arguments()] + ["--target", launch.target] * bool(launch.target)
        for wrap in part.wraps
    ]
    log.write_bytes(b"")
    for command in commands:
        if status := _run_logged(command, source, environment, log):
            lines = [printable(line) for line in log.read_bytes().splitlines() if line.strip()]
            for line in lines[-_SHOWN_LOG_LINES:]:
                say(f"  | {line}")
            _require_room(entry, lines)
            errors = (line for line in lines if "error" in line.lower())
            cause = next(errors, lines[-1] if lines else f"status {status}")
            raise SideBuildError(f"does not build: {cause[:300]} (see {log})")
    if not any((entry / "plugins").rglob("*.so")):
        raise SideBuildError("does not build: its command put no *.so in $PQBATCH_PLUGINS")


def _require_room(entry: Path, log_lines: Sequence[str]) -> None:
    """A build that found the disk full says nothing of the code. The log may be cut short too."""
    is_said = any(os.strerror(code) in line for code in _NO_ROOM for line in log_lines)
    if is_said or shutil.disk_usage(entry).free < _LEAST_FREE_BYTES:
        raise InputError(
            f"the build in {entry} ran out of disk space; make room there and in TMPDIR, or set "
            "PQBATCH_CACHE to another folder"
        )


def _run_logged(command: Sequence[str], folder: Path, variables: dict[str, str], log: Path) -> int:
    with (
        log.open("ab") as output,
        subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        try:
            return process.wait()
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGTERM)  # its compilers too
            raise


def _prune() -> None:
    with suppress(FileNotFoundError):  # another gate is at it
        used = {lock.parent: lock.parent.stat().st_mtime for lock in cache_folder().glob("*/lock")}
        for entry in sorted(used, key=used.__getitem__)[:-_KEPT_BUILDS]:
            if time.time() - used[entry] > _SHORTEST_LIFE_S:
                (entry / "done").unlink(missing_ok=True)
                shutil.rmtree(entry, ignore_errors=True)
