import functools
import shutil

import pytest

from support import ROOT
from support.builds import BUILD
from support.installed_library import HOST, Installed, run


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    @functools.cache
    def for_machine(machine):
        if machine not in (HOST, "aarch64"):
            pytest.skip(f"there is no cross build for {machine}")
        if machine != HOST and not (BUILD / machine / "configured").exists():
            pytest.skip("needs the cross build; run `make arm`")
        folder = tmp_path_factory.mktemp(machine)
        # Staged, then moved: no installed file may name where it was meant to go.
        options = [f"DESTDIR={folder}/stage", "PREFIX=/meant/for here", f"TARGET={machine}"]
        run("make", "-C", ROOT, "install", *options)
        prefix = (folder / "stage/meant/for here").rename(folder / "prefix")
        return Installed(machine, prefix, shutil.copytree(ROOT / "tests/library", folder / "user"))

    return for_machine
