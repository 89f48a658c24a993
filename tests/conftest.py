import functools
import os
import platform
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support import ROOT, TOYS, forks, shortcuts
from support.builds import BUILD, build, discover, require_arm
from support.lab import Lab

# Started in the background, pytest ignores Ctrl-C, and the commands that it runs would too.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Or each command would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# Its threads spin while they wait, on cores that the other workers need.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _usual_names_of_compilers(tmp_path_factory):
    """The tests' own commands say cc and c++, which conda's clang comes without."""
    from pqbatch.toolchain.tools import c_compiler, cxx_compiler

    for name, compiler in {"cc": c_compiler(), "c++": cxx_compiler()}.items():
        if not shutil.which(name):
            script = tmp_path_factory.mktemp("compiler") / name
            script.write_text(f'#!/bin/sh\nexec {compiler} "$@"\n')
            script.chmod(0o755)
            os.environ["PATH"] += f"{os.pathsep}{script.parent}"


@pytest.fixture(scope="session")
def new_lab(tmp_path_factory):
    """Return a function that makes a lab with the shortcuts that are its arguments."""
    forks.start()

    @functools.cache
    def compile_plugin(source, flags, target):
        output = tmp_path_factory.mktemp("plugin") / "plugin.so"
        compiler = f"{target}-linux-gnu-gcc" if target else "cc"
        command = [compiler, "-O1", "-shared", "-fPIC", f"-I{ROOT}/harness/include", *flags]
        subprocess.run([*command, TOYS / f"{source}.c", "-o", output], check=True)
        return output

    return lambda *names: Lab(tmp_path_factory.mktemp("lab"), compile_plugin, names)


@pytest.fixture
def lab(new_lab, request):
    """A lab with the shortcuts that the marks of the test and of its module name."""
    nearest_first = list(request.node.iter_markers("shortcuts"))
    return new_lab(*shortcuts.named_by(reversed(nearest_first)))


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):
    """The built-in plug-ins alone."""
    from pqbatch.plugins.catalog import Catalog
    from pqbatch.plugins.runner import Launch

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQBATCH_PLUGINS", str(tmp_path_factory.mktemp("none")))
        return Catalog.discover(Launch())


@pytest.fixture(scope="session")
def cross_catalog(tmp_path_factory):
    """The built-in plug-ins of `make arm`, under qemu."""
    if platform.machine() == "aarch64":
        pytest.skip("the other tests run this code natively")
    return discover(tmp_path_factory.mktemp("none"), require_arm())


@pytest.fixture(scope="session")
def vectors():
    if not os.environ.get("PQBATCH_VECTORS"):
        pytest.skip("PQBATCH_VECTORS names no folder of official files")
    return Path(os.environ["PQBATCH_VECTORS"]).resolve()


@pytest.fixture(scope="session")
def with_emulated_ifma():
    """The built-in plug-ins, and SIDH's lanes with their instructions written out in C++."""
    from pqbatch.plugins.runner import Launch

    build("sidh-emulated")
    return discover(BUILD / "sidh-emulated", Launch())
