"""Runs a command in a fork of a process that has imported the libraries, which takes seconds."""

import functools
import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from multiprocessing import forkserver
from pathlib import Path

from support import shortcuts

_PRELOADED = [
    *("pqbatch.cli", "pqbatch.measure.run", "pqbatch.fleet.sweep"),
    *("pqbatch.gate.regress", "pqbatch.papers.reproduce", "pqbatch.wrap.install"),
    "typer._adapters",  # brings in pydantic, as Typer does on its first option
    *("jinja2", "pandas", "scipy.special", "matplotlib.figure"),
    *(f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")),
]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(_PRELOADED)
# Neither Python nor those libraries read these as they start.
_READ_LATER = ("PQBATCH_", "PATH=", "PYTEST_", "SLURM_", "CUDA_", "CFLAGS=")


@functools.cache
def _server_environment():
    forkserver.ensure_running()
    return dict(os.environ)


def start():
    """Call it before any test can change the environment."""
    _server_environment()


def can_serve(environment):
    changed = environment.items() ^ _server_environment().items()
    return all(f"{name}=".startswith(_READ_LATER) for name, _ in changed)


def run(arguments, folder, environment, shortcut_names, timeout_s):
    with tempfile.TemporaryDirectory() as scratch:
        out, err = Path(scratch, "out"), Path(scratch, "err")
        job = arguments, folder, environment, shortcut_names, out, err
        process = _FORKS.Process(target=_main, args=job)
        process.start()
        try:
            process.join(timeout_s)
        finally:
            process.kill()
            process.join()
        texts = out.read_text(), err.read_text()
    return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _main(arguments, folder, environment, shortcut_names, out, err):
    gc.freeze()  # or the first collection would copy every page
    sys.dont_write_bytecode = False  # as for the other commands; see conftest.py
    for stream, path in ((sys.stdout, out), (sys.stderr, err)):
        with path.open("wb") as file:
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    shortcuts.run(shortcut_names, arguments)
