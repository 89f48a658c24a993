"""What the tests of ML-KEM, ML-DSA and the hybrid share."""

import platform
import re
import shutil
import subprocess

import pytest

IMPLEMENTATIONS = ["portable", "avx2", "avx2-x4", "avx512-x8", "neon", "neon-x2", "neon-sha3-x2"]


def runnable_implementation(request, name):
    """Return its catalog and the implementation, under qemu if need be, or skip the test."""
    is_cross = "/neon" in name and platform.machine() != "aarch64"
    catalog = request.getfixturevalue("cross_catalog" if is_cross else "catalog")
    implementation = catalog.implementations.get(name)
    if implementation is None or catalog.why_not_runnable(implementation):
        pytest.skip(f"{name} cannot run on this CPU")
    return catalog, implementation


def assert_no_division(catalog, primitive):
    objdump = shutil.which("objdump") or pytest.skip("needs objdump")
    for path in {each.plugin.path for each in catalog.select([primitive])}:
        code = subprocess.check_output([objdump, "-d", "--no-show-raw-insn", path], text=True)
        mnemonics = set(re.findall(r":\t(\w+)", code))
        assert "ret" in mnemonics or "retq" in mnemonics
        assert not [each for each in mnemonics if "div" in each], path
