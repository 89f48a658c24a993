"""Plug-ins beyond the usual build: those that only the tests build, and the aarch64 ones."""

import contextlib
import fcntl
import os
import re
import subprocess

import pytest

from pqbatch.errors import InputError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from support import ROOT

BUILD = ROOT / "build"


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


def require_arm():
    """Return the launch of aarch64 code, native or emulated, or skip the test."""
    launch = Launch.on("aarch64")
    try:
        launch.command()
    except InputError as reason:
        pytest.skip(str(reason))
    return launch


def build_shim(mode):
    build(f"cuda-shim-{mode}")
    return BUILD / "cuda-shim" / mode
