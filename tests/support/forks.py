"""Runs a command in a fork of a process that has imported the libraries, which takes seconds."""

import functools
import importlib
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import forkserver
from unittest import mock

from support import ROOT, shortcuts

_PRELOADED = "support.preloaded"
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, _PRELOADED])
# Neither Python nor those libraries read these as they start. What the tests put in LD_PRELOAD is
# meant for the runners, which are new programs.
_READ_LATER = (
    *("PQBATCH_", "PATH=", "PYTEST_", "SLURM_", "CUDA_", "CARGO_", "CFLAGS="),
    *("LD_PRELOAD=", "STAND_IN_", "BENCHMARK_"),
)


@functools.cache
def _server_environment():
    # Before Python 3.13 the server does not get our sys.path in time to preload from it.
    path = os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
    with mock.patch.dict(os.environ, PYTHONPATH=path):
        forkserver.ensure_running()
    return dict(os.environ)


def start():
    """Call it before any test can change the environment."""
    _server_environment()


def can_serve(environment):
    changed = environment.items() ^ _server_environment().items()
    return all(f"{name}=".startswith(_READ_LATER) for name, _ in changed)


class Command:
    """A running command, with as much of subprocess.Popen as the tests use."""

    def __init__(self, arguments, folder, environment, shortcut_names):
        self._arguments = arguments
        pipes = [_FORKS.Pipe(duplex=False) for _ in ("stdout", "stderr")]
        job = arguments, folder, environment, shortcut_names, [theirs for _, theirs in pipes]
        self._process = _FORKS.Process(target=_main, args=job)
        self._process.start()
        self.stdout, self.stderr = (os.fdopen(os.dup(ours.fileno())) for ours, _ in pipes)
        for ends in pipes:
            for end in ends:
                end.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._process.join()
        self.stdout.close()
        self.stderr.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self._process.pid, number)

    def kill(self):
        self._process.kill()

    def communicate(self, timeout=None):
        with ThreadPoolExecutor(2) as readers:
            texts = [readers.submit(stream.read) for stream in (self.stdout, self.stderr)]
            try:
                self._process.join(timeout)
                if self.returncode is None:
                    raise subprocess.TimeoutExpired(self._arguments, timeout)
            finally:
                self.kill()
        return tuple(text.result() for text in texts)


def _main(arguments, folder, environment, shortcut_names, pipes):
    importlib.import_module(_PRELOADED)  # the server says nothing if it could not
    sys.dont_write_bytecode = False  # as for the other commands; see conftest.py
    for stream, pipe in zip((sys.stdout, sys.stderr), pipes, strict=True):
        with pipe:
            os.dup2(pipe.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    shortcuts.run(shortcut_names, arguments)
