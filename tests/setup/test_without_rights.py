"""An ordinary user with no home, in a checkout that is not theirs. Root acts as `nobody`."""

import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from support import ROOT


class Visitor:
    def __init__(self, folder):
        self.checkout, self.own = folder / "checkout", folder / "own"
        (self.checkout / "scripts").mkdir(parents=True)
        for name in ("run_bench.sh", "scripts/setup.sh"):
            shutil.copy(ROOT / name, self.checkout / name)
        self.own.mkdir()
        self.own.chmod(0o777)
        self._identity = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def start(self, *command, **variables):
        return subprocess.run(
            command,
            cwd=self.checkout,
            env={"PATH": os.defpath, "HOME": "/nonexistent", **variables},
            capture_output=True,
            text=True,
            check=False,
            **self._identity,
        )

    def refuses(self, *arguments, **variables):
        done = self.start("./run_bench.sh", *arguments, **variables)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        return done.stderr.splitlines()[-1]

    def link_the_build(self):
        """Lend the checkout this build, with a Python of this version that the visitor can run."""
        packages = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
        for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
            trial = self.start("env", python, "-c", f"{packages}; import pqbatch.errors")
            if trial.returncode == 0:
                break
        else:
            pytest.skip("an ordinary user can read no Python with this checkout's packages")
        programs = self.checkout / ".venv/bin"
        programs.mkdir(parents=True)
        (programs / "python").symlink_to(python)
        (programs / "pqbatch").write_text(f"#!{python}\n{packages}\nimport pqbatch.__main__\n")
        (programs / "pqbatch").chmod(0o755)
        (self.checkout / "harness").symlink_to(ROOT / "harness")


@pytest.fixture
def visitor():
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        try:
            found = Visitor(Path(folder))
            found.start("true")
        except (KeyError, OSError) as error:
            pytest.skip(f"root cannot become the user nobody here: {error}")
        yield found


def test_a_read_only_checkout_runs_and_says_where_it_cannot_write(visitor):
    visitor.link_the_build()
    visitor.checkout.chmod(0o555)
    question = ["run", "lightsaber/portable", "--op", "keygen", "--batch", "1", "--budget", "0.1s"]
    assert "Permission denied; name another folder with --out" in visitor.refuses(*question)

    done = visitor.start("./run_bench.sh", *question, "--out", visitor.own / "run")
    assert done.returncode == 0, done.stderr
    assert "is read-only, so it is used as it was last built" in done.stderr
    assert "MPLCONFIGDIR" not in done.stderr
    assert set(pd.read_csv(visitor.own / "run/summary.csv")["status"]) == {"ok"}

    (visitor.own / "closed").mkdir(0)
    line = visitor.refuses("list", HOME=str(visitor.own / "closed"))
    assert "cannot read the plug-in folder" in line
    assert "set PQBATCH_PLUGINS to another" in line


def test_a_read_only_checkout_that_was_never_built_says_what_to_do(visitor):
    visitor.checkout.chmod(0o555)
    assert "is read-only, and has no build that you can run; run this in a" in visitor.refuses()


def test_a_missing_package_is_named_with_the_line_to_copy(visitor):
    visitor.checkout.chmod(0o777)
    python = visitor.own / "python-without-venv"
    python.write_text('#!/bin/sh\n[ "$2" != "import ensurepip" ]\n')
    python.chmod(0o755)
    line = visitor.refuses(PYTHON=str(python))
    assert line.endswith("run this, then try again: sudo apt-get install python3-venv")
