"""Plug-ins that only the tests build."""

import contextlib
import fcntl
import os
import re
import subprocess
from pathlib import Path

import pytest

from pqbatch.plugins.catalog import Catalog

BUILD = Path(__file__).parent.parent / "build"


def cached(variable):
    return re.search(rf"^{variable}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


@contextlib.contextmanager
def locked():
    with (BUILD / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def build(target):
    if not (BUILD / "CMakeCache.txt").exists():
        pytest.skip(f"{target} is built in a checkout; run `make test`")
    with locked():
        command = [cached("CMAKE_COMMAND"), "--build", BUILD, "--target", target]
        subprocess.run([*command, "--parallel", str(len(os.sched_getaffinity(0)))], check=True)


def discover(folder, launch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQBATCH_PLUGINS", str(folder))
        return Catalog.discover(launch)
