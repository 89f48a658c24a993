import functools
import os
import platform
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

import forks
import toy_model
from shortcuts import Shortcuts, leave_no_time_for_checking

ROOT = Path(__file__).parent.parent
TIMEOUT_S = 3000

# Started in the background, pytest ignores Ctrl-C, and the commands that it runs would too.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Or each command would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# What a test finds must not depend on the clock. `make check-bench` has the default check.
leave_no_time_for_checking()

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


def require_arm():
    """Return the launch of aarch64 code, native or emulated, or skip the test."""
    from pqbatch.errors import InputError
    from pqbatch.plugins.runner import Launch

    launch = Launch.on("aarch64")
    try:
        launch.command()
    except InputError as reason:
        pytest.skip(str(reason))
    return launch


def full(*values):
    """A case that only `make test-full` runs."""
    return pytest.param(*values, marks=pytest.mark.full)


class Lab:
    """A working folder and a plug-in folder, with pqbatch run in them as a user would."""

    def __init__(self, folder, compile_plugin):
        self.folder = folder
        self.plugins = folder / "plug ins"
        self.plugins.mkdir()
        self.environment = {**os.environ, "PQBATCH_PLUGINS": str(self.plugins)}
        self.environment.pop("PQBATCH_COMMAND", None)
        self.target = ""  # the architecture that `add` builds for, if not this machine's
        self.shortcuts = Shortcuts()
        self._compile = compile_plugin

    def add(self, source, *flags, name=None):
        """From then on, its commands see no built-in plug-in."""
        self.shortcuts.no_built_ins = True
        plugin = self.plugins / self.target / f"{name or source}.so"
        plugin.parent.mkdir(exist_ok=True)
        shutil.copy(self._compile(source, flags, self.target), plugin)
        return plugin

    def add_toy(self, *flaws):
        (self.plugins / "toy.toml").write_text(toy_model.PRIMITIVES_TOML)
        self.add("toy_kem")
        for flaw in flaws:
            self.add("toy_kem", f"-DONLY={flaw}", name=flaw)

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [*self.shortcuts.command(), *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )

    def __call__(self, *arguments, status=0, **options):
        if not options and forks.can_serve(self.environment):
            words = list(map(str, arguments))
            done = forks.run(words, self.folder, self.environment, self.shortcuts, TIMEOUT_S)
        else:
            with self.start(*arguments, **options) as process:
                texts = process.communicate(timeout=TIMEOUT_S)
            done = subprocess.CompletedProcess(arguments, process.returncode, *texts)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, f"{done.stdout}{done.stderr}"
        return done

    def refuses(self, *arguments, **options):
        """Return the one line with which bad input is refused."""
        done = self(*arguments, status=2, **options)
        assert done.stdout == ""
        (line,) = done.stderr.splitlines()
        assert line.startswith("error: ")
        return line


@pytest.fixture(scope="session")
def new_lab(tmp_path_factory):
    forks.start()

    @functools.cache
    def compile_plugin(source, flags, target):
        output = tmp_path_factory.mktemp("plugin") / "plugin.so"
        compiler = f"{target}-linux-gnu-gcc" if target else "cc"
        command = [compiler, "-O1", "-shared", "-fPIC", f"-I{ROOT}/harness/include", *flags]
        subprocess.run([*command, ROOT / f"tests/plugins/{source}.c", "-o", output], check=True)
        return output

    return lambda: Lab(tmp_path_factory.mktemp("lab"), compile_plugin)


@pytest.fixture
def lab(new_lab):
    return new_lab()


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
    from builds import discover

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
    from builds import BUILD, build, discover
    from pqbatch.plugins.runner import Launch

    build("sidh-emulated")
    return discover(BUILD / "sidh-emulated", Launch())
