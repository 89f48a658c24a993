"""`new`, by the commands of docs/time-your-code.md."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.runner import Launch
from support.guide import follow_the_guide


@pytest.mark.long
def test_the_guide_leads_from_nothing_to_a_speedup_table_of_true_inverses(lab):
    lab.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    follow_the_guide(lab.folder, lab.environment)

    prime = 2**61 - 1
    words = [5, 0, prime, 1, prime - 1, 2**64 - 1, prime + 1, 2**61, 12345678901234567]
    _, batched = Catalog(Launch()).add_plugin(lab.plugins / "mine.so")
    with Executor(Launch()) as executor:
        items = [{"x": word.to_bytes(8, "little")} for word in words]
        results = executor.run(batched.configure(), batched.operations["invert"], items, [0] * 9)
    inverses = [int.from_bytes(each.outputs["y"], "little") for each in results]
    assert inverses == [pow(word, prime - 2, prime) for word in words]

    kernel = lab.folder / "mine/kernel.c"
    kernel.write_text(kernel.read_text().replace("x[i] | (x[i] == 0)", "x[i]"))
    subprocess.run(["make", "-C", kernel.parent, "install"], env=lab.environment, check=True)
    said = lab("check", "mine", status=1).stderr
    assert "zero, which must not spoil" in said and "swapped" not in said

    assert "already in" in lab.refuses("new", "mine", "--out", "elsewhere")
    assert "already exists" in lab.refuses("new", "other", "--out", "mine")
    subprocess.run(
        ["make", "-C", lab.folder / "mine", "uninstall"], env=lab.environment, check=True
    )
    assert list(lab.plugins.iterdir()) == []
