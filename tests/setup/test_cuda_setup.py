"""Set-up chooses an nvcc that works, and survives one that does not. nvcc and driver are mocks."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

ANYTHING = "."
PINNED = "nvcc/nvidia/cu13"
TOOLS = Path(sys.executable).parent


@pytest.fixture(scope="session")
def mocks(tmp_path_factory):
    """A folder with the driver and an empty object, and a PATH that has no nvcc."""
    folder = tmp_path_factory.mktemp("mocks")
    driver = ["cc", "-shared", "-fPIC", ROOT / "tests/cuda/mock_driver.c", "-o", "libcuda.so.1"]
    subprocess.run(driver, cwd=folder, check=True)
    subprocess.run(["cc", "-xc", "-c", os.devnull, "-o", "empty.o"], cwd=folder, check=True)
    path = []
    for place in map(Path, os.get_exec_path()):
        path.append(place)
        if (place / "nvcc").exists():
            path[-1] = tmp_path_factory.mktemp("bin")
            for program in set(place.iterdir()) - {place / "nvcc"}:
                (path[-1] / program.name).symlink_to(program)
    return folder, os.pathsep.join(map(str, path))


class Host:
    def __init__(self, folder, mocks, monkeypatch):
        self.folder, self._patch = folder, monkeypatch
        self.mocks, path = mocks
        monkeypatch.setenv("PATH", f"{folder}/own/bin{os.pathsep}{path}")
        monkeypatch.setenv("LD_LIBRARY_PATH", str(self.mocks), prepend=os.pathsep)
        for name in ("CUDA_HOME", "CUDA_PATH", "CMAKE_ARGS"):
            monkeypatch.delenv(name, raising=False)

    def driver(self, cuda, card=89):
        self._patch.setenv("MOCK_CUDA", str(cuda))
        self._patch.setenv("MOCK_CARD", str(card))

    def toolkit(self, place, version, refuses=""):
        top = self.folder / place
        files = {
            "bin/version": version,
            "bin/refuses": refuses,
            "include/cuda_runtime.h": "",
            "lib/libcudart_static.a": "!<arch>\n",
        }
        for name, text in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
        shutil.copy(self.mocks / "empty.o", top / "bin")
        return Path(shutil.copy(ROOT / "tests/cuda/mock_nvcc.sh", top / "bin/nvcc"))


@pytest.fixture
def host(tmp_path, mocks, monkeypatch):
    return Host(tmp_path, mocks, monkeypatch)


@pytest.fixture
def choose(host, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "cmake")
    finder = importlib.import_module("find_nvcc")
    monkeypatch.setattr(finder, "SYSTEM", host.folder)
    library = finder.nvidia_driver.ctypes.CDLL(str(host.mocks / "libcuda.so.1"))
    monkeypatch.setattr(finder.nvidia_driver, "_library", lambda: library)
    return lambda purpose="", cxx="true": finder.choose(cxx, "", host.folder / "nvcc", purpose)


def test_the_first_nvcc_that_compiles_is_taken(host, choose):
    host.driver(13000)
    host.toolkit("own", "12.0.140", refuses=ANYTHING)
    usual = host.toolkit("usr/local/cuda", "12.8.93")
    host.toolkit(PINNED, "13.4.92")
    assert choose().nvcc == usual


def test_without_a_driver_only_the_path_is_searched_unless_asked(host, choose):
    usual = host.toolkit("usr/local/cuda", "12.8.93")
    assert choose().problem == "there is no nvcc"
    assert choose("asked").nvcc == usual


@pytest.mark.parametrize(
    ("refuses", "flag", "is_there"),
    [("-ccbin", "-ccbin", False), (r"(compute_80|-ccbin \S+) -I", "-U_GNU_SOURCE", True)],
)
def test_another_host_compiler_or_fewer_declarations_are_tried(
    host, choose, refuses, flag, is_there
):
    host.toolkit("own", "12.0.140", refuses)
    assert (flag in choose().host_flags) == is_there


@pytest.mark.parametrize(
    ("version", "refuses", "missing", "problem"),
    [
        ("12.0.1", ANYTHING, "", "nvcc 12.0 cannot compile with true (unsupported GNU version)"),
        ("12.0.1", "", "include/cuda_runtime.h", "nvcc 12.0 has no cuda_runtime.h"),
        ("12.0.1", "", "lib/libcudart_static.a", "nvcc 12.0 has no libcudart_static.a"),
        ("11.5.1", "", "", "is not nvcc 11.8 or later"),
    ],
)
def test_an_unusable_nvcc_is_explained(host, choose, version, refuses, missing, problem):
    host.toolkit("own", version, refuses)
    if missing:
        (host.folder / "own" / missing).unlink()
    refusal = choose()
    assert refusal.problem.endswith(problem)
    assert refusal.wants_pinned


def test_a_runtime_that_does_not_link_is_refused(host, choose):
    host.toolkit("own", "12.0.1")
    (host.folder / "own/lib/libcudart_static.a").write_bytes(b"\0 no archive")
    assert "does not link" in choose(cxx="c++").problem


def test_an_old_driver_gets_a_toolkit_that_it_can_run_or_the_remedy(host, choose):
    host.driver(12020)
    new = host.toolkit("own", "13.0.88")
    refusal = choose()
    assert "too new for the driver" in refusal.problem
    assert "580" in refusal.remedy
    assert "cuda-nvcc-impl=12" in refusal.remedy
    assert not refusal.wants_pinned
    assert choose("bundle").nvcc == new  # for another machine
    assert refusal.remedy in choose("asked").warning
    later_minor = host.toolkit("usr/local/cuda-12.9", "12.9.86")
    assert choose().nvcc == choose("asked").nvcc == later_minor
    assert not choose().warning


def test_nothing_is_fetched_for_a_card_that_is_too_old(host, choose):
    host.driver(13000, card=75)
    assert "compute capability 7.5" in choose().problem
    assert not choose().wants_pinned


@pytest.mark.parametrize(
    ("card", "purpose", "added"),
    [
        (86, "", ""),
        (121, "", "sm_120,"),
        (0, "", "sm_100,sm_120,"),
        (86, "bundle", "sm_100,sm_120,"),
    ],
)
def test_a_newer_card_gets_machine_code(host, choose, card, purpose, added):
    host.driver(13000, card)
    host.toolkit("own", "13.4.92")
    assert f"-code=sm_80,sm_89,sm_90,{added}compute_80" in choose(purpose).flags


def test_the_probe_includes_what_the_kernels_include():
    def standard_headers(file, seen):
        seen.add(file)
        text = file.read_text()
        ours = {ROOT / name for name in re.findall(r'#include "(.*)"', text)}
        nested = (standard_headers(each, seen) for each in ours if each not in seen)
        return set(re.findall(r"#include <(\w+)>", text)).union(*nested)

    needed = set().union(*(standard_headers(each, set()) for each in ROOT.glob("schemes/**/*.cu")))
    assert "string" in needed
    assert needed <= standard_headers(ROOT / "cmake/cuda_probe.cu", set())


TOY_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(toy CXX)
set(PQBATCH_TESTS OFF)
set(PQBATCH_NATIVE_DIR pqbatch/native)
add_custom_target(pqbatch-runner)
include(cmake/Binutils.cmake)
include(cmake/Plugin.cmake)
include(cmake/Unbuilt.cmake)
include(cmake/Cuda.cmake)
add_subdirectory(schemes/toy/cuda)
"""
TOY_SCHEME = "pqbatch_add_cuda_plugin(toy HOST a.cc KERNELS k.cu)"
# Installs the toolkit in `offered`, if there is one.
MOCK_PIP = """#!/bin/sh
case "$*" in *cuda.txt) echo >>fetches && mkdir -p build/nvcc/nvidia &&
  cp -r ../offered build/nvcc/nvidia/cu13 ;; esac
"""


class Checkout:
    """The real scripts and CMake modules, around a scheme with no code."""

    def __init__(self, folder):
        self.folder = folder
        for part in ("scripts", "cmake", "requirements"):
            shutil.copytree(ROOT / part, folder / part)
        finder = (ROOT / "cmake/find_nvcc.py").read_text()
        files = {
            "cmake/find_nvcc.py": finder.replace('Path("/")', f'Path("{folder}")'),
            "CMakeLists.txt": TOY_PROJECT,
            "schemes/toy/cuda/CMakeLists.txt": TOY_SCHEME,
            ".venv/made": str(folder.resolve()),
            ".venv/bin/pip": MOCK_PIP,
            "pyproject.toml": "",
        }
        files |= {f"schemes/toy/cuda/{name}": "" for name in ("a.cc", "k.cu", "unbuilt.cpp")}
        files |= {f"batching/gpu/{name}.cpp": "" for name in ("pipeline", "runtime")}
        for tool in ("python", "cmake", "ninja"):
            files[f".venv/bin/{tool}"] = f'#!/bin/sh\nexec "{TOOLS / tool}" "$@"\n'
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)

    def run(self, script="setup.sh", status=0):
        command = [self.folder / "scripts" / script]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def installed(self):
        return [file.name for file in self.folder.glob("harness/pqbatch/native/*/*.so")]

    def fetches(self):
        return len((self.folder / "fetches").read_text())


@pytest.fixture
def checkout(host):
    if not (TOOLS / "ninja").exists():
        pytest.skip("set-up is tested in a checkout; run `make test`")
    return Checkout(host.folder / "a checkout")


def test_a_driver_brings_the_pinned_nvcc_and_a_failed_download_is_not_repeated(host, checkout):
    assert "CUDA" not in checkout.run()
    assert not (checkout.folder / "fetches").exists()

    host.driver(13000)
    assert "could not be installed (see build/cuda.log); `make cuda` tries" in checkout.run()
    assert checkout.run() == ""
    assert (checkout.installed(), checkout.fetches()) == (["toy-cuda-unbuilt.so"], 1)

    host.toolkit("offered", "13.4.92")
    checkout.run("cuda_build.sh", status=int(bool(shutil.which("nvdisasm"))))
    assert (checkout.installed(), checkout.fetches()) == (["toy-cuda.so"], 2)


def test_kernels_that_fail_after_the_probe_break_nothing_else(host, checkout):
    host.driver(12040)
    nvcc = host.toolkit("own", "12.4.131", refuses=r"k\.cu")
    assert "the CUDA plug-ins did not compile" in checkout.run()
    assert checkout.installed() == ["toy-cuda-unbuilt.so"]
    calls = nvcc.with_name("calls").read_text()
    assert checkout.run() == ""
    assert nvcc.with_name("calls").read_text() == calls
    assert "unsupported GNU version" in checkout.run("cuda_build.sh", status=2)

    host.toolkit("own", "12.9.86")
    checkout.run()
    assert checkout.installed() == ["toy-cuda.so"]
