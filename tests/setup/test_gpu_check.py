"""scripts/gpu_check.sh in a bundle, with mocks for pqbatch and compute-sanitizer."""

import os
import shutil
import subprocess
import tarfile

import pytest

from support import ROOT

BANNER, CLEAN = "COMPUTE-SANITIZER", "ERROR SUMMARY: 0 errors"
PYTHON = """#!/bin/sh
echo 'sm = 00'
"""
TIMEOUT = """#!/bin/sh
echo "$5" >>limits
shift 5
case "$*" in *" $HANGS "*) exit 124 ;; esac
exec "$@"
"""
SANITIZER = """#!/bin/sh
shift 4
"$@"
printf '%s' "$SAYS"
"""


def gpu_check(folder, says=(BANNER, CLEAN), **variables):
    """Return its status, and each step's."""
    for name in ("python/pqbatch", "scripts", "bin"):
        (folder / name).mkdir(parents=True)
    script = shutil.copy(ROOT / "scripts/gpu_check.sh", folder / "scripts")
    for name, text in (("python3", PYTHON), ("timeout", TIMEOUT), ("compute-sanitizer", SANITIZER)):
        (folder / "bin" / name).write_text(text)
        (folder / "bin" / name).chmod(0o755)
    environment = {
        "PATH": f"{folder}/bin:{os.environ['PATH']}",
        "SAYS": "".join(f"========= {line}\n" for line in says),
        "HANGS": "nothing",
        **variables,
    }
    done = subprocess.run([script], cwd=folder, env=environment, capture_output=True, check=False)
    (archive,) = folder.glob("results/runs/*.tar.gz")
    with tarfile.open(archive) as files:
        steps = files.extractfile(f"{archive.name.removesuffix('.tar.gz')}/steps.txt").read()
    lines = (line.split(maxsplit=2) for line in steps.decode().splitlines())
    return done.returncode, {name.rstrip(":"): (word, rest) for word, name, rest in lines}


@pytest.mark.parametrize(
    ("says", "outcome", "remark"),
    [
        ([BANNER, CLEAN], "ok", "done"),
        ([BANNER, "RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)"], "ok", "done"),
        ([], "failed", "did not attach"),
        ([BANNER], "failed", "did not attach"),
        (
            [BANNER, "Error: Target application terminated before first instrumented API call"],
            "failed",
            "did not attach",
        ),
        ([BANNER, "Invalid __global__ write", "ERROR SUMMARY: 1 error"], "failed", "see logs"),
        ([BANNER, "Internal Sanitizer Error", CLEAN], "failed", "see logs"),
        ([BANNER, "Error: Device not supported."], "skipped", "does not support"),
    ],
)
def test_the_sanitizer_must_say_that_it_found_nothing(tmp_path, says, outcome, remark):
    status, steps = gpu_check(tmp_path, says)
    word, rest = steps["memcheck-sphincs-sha2-192f-auto"]
    assert (word, status) == (outcome, int(outcome == "failed"))
    assert remark in rest


def test_a_step_that_hangs_leaves_time_for_the_next(tmp_path):
    status, steps = gpu_check(tmp_path, HANGS="reproduce", GPU_SECONDS="3000")
    assert max(map(int, (tmp_path / "limits").read_text().split())) == 1500
    assert (status, steps["papers"][0], steps["tune"][0]) == (1, "stopped", "ok")
