"""The package works outside the checkout, and the build says what it lacks."""

import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT
from support.builds import BUILD, cached, locked
from support.guide import follow_the_guide

TOOLS = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def with_our_objects(folder):
    """Return settings for a new build that compiles only what the checkout's has not."""
    if not (BUILD / "CMakeCache.txt").exists():
        return {}
    with locked():
        objects = [file for part in ("harness", "schemes") for file in BUILD.glob(f"{part}/**/*.o")]
        for file in [BUILD / ".ninja_log", BUILD / ".ninja_deps", *objects]:
            copy = folder / file.relative_to(BUILD)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
    # The checkout's Google Benchmark may be one that set-up fetched, which pip would not find.
    fetched = BUILD / "_deps/benchmark-src"
    benchmark = f"FETCHCONTENT_SOURCE_DIR_BENCHMARK={fetched}"
    if not fetched.exists():
        benchmark = f"benchmark_ROOT={BUILD}/packages/usr"
    return {
        "SKBUILD_BUILD_DIR": str(folder),
        "SKBUILD_CMAKE_DEFINE": f"{benchmark};PQBATCH_CUDA=OFF",  # its kernels take minutes
        "CXX": cached("CMAKE_CXX_COMPILER"),
    }


@pytest.mark.long
def test_a_wheel_holds_the_runner_the_plugins_and_the_templates(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    build = ["wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT]
    subprocess.run([*pip, *build], env=TOOLS | with_our_objects(tmp_path / "build"), check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", wheel], check=True)

    # -S keeps the checkout's own copy of the package out of reach.
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()]),
        "PQBATCH_PLUGINS": str(tmp_path / "none"),
    }

    def pqbatch(*arguments):
        command = [sys.executable, "-S", tmp_path / "site/bin/pqbatch", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert f"{tmp_path}/site/pqbatch/native/plugins/" in pqbatch("list", "saber", "--json")
    assert "pip install" in json.loads(pqbatch("list", "sha256-block/cuda", "--json"))[0]["reason"]
    pqbatch("run", "lightsaber/portable", "--op", "keygen", "--batch", "1", "--out", "out")
    assert "<img" in (tmp_path / "out/report.html").read_text()
    pqbatch("export", "supercop", "tree", "saber2/avx2")
    assert (tmp_path / "tree/crypto_kem/saber2/pqbatch-avx2/batching/isa/avx2.h").is_file()
    assert "%" in pqbatch("profile", "lightsaber/portable", "--op", "keygen")
    assert (tmp_path / "site/pqbatch/native/papers/saberx4.toml").is_file()
    for name in (
        "wrap/adapter.c",
        "native/include/pqbatch/plugin.h",
        "native/peers/peers.toml",
        "wrap/libraries/shell.c",
    ):
        assert (tmp_path / "site/pqbatch" / name).is_file()

    (tmp_path / "user/bin").mkdir(parents=True)
    starter = tmp_path / "user/bin/pqbatch"
    starter.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -S "{tmp_path}/site/bin/pqbatch" "$@"\n'
    )
    starter.chmod(0o755)
    follow_the_guide(
        tmp_path / "user", {**environment, "PATH": f"{starter.parent}:{TOOLS['PATH']}"}
    )


def test_a_download_that_is_not_the_pinned_one_is_refused_and_the_package_named(tmp_path):
    (tmp_path / "benchmark.tar.gz").write_bytes(b"something else")
    options = [
        "-DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON",
        f"-DPQBATCH_BENCHMARK_URL={(tmp_path / 'benchmark.tar.gz').as_uri()}",
    ]
    command = [
        shutil.which("cmake", path=TOOLS["PATH"]),
        "-GNinja",
        "-S",
        ROOT,
        "-B",
        tmp_path / "b",
    ]
    done = subprocess.run(
        [*command, *options], env=TOOLS, capture_output=True, text=True, check=False
    )
    assert done.returncode != 0
    assert "SHA-256 is not the pinned one" in " ".join(done.stderr.split())
    assert "sudo apt-get install libbenchmark-dev" in done.stderr
