"""Where the tests run commands."""

import os
import shutil
import subprocess
import time

from models import toy as toy_model
from support import forks, shortcuts

TIMEOUT_S = 3000


class Lab:
    """A working folder and a plug-in folder, with pqbatch run in them as a user would.

    Its commands are the real ones, but for the shortcuts that it is given by name.
    """

    def __init__(self, folder, compile_plugin, shortcut_names):
        self.folder = folder
        self.plugins = folder / "plug ins"
        self.plugins.mkdir()
        self.environment = {**os.environ, "PQBATCH_PLUGINS": str(self.plugins)}
        self.environment.pop("PQBATCH_COMMAND", None)
        self.environment["CARGO_NET_OFFLINE"] = "true"  # `reproduce` would get a paper's peers
        self.target = ""  # the architecture that `add` builds for, if not this machine's
        self.shortcuts = shortcuts.known(shortcut_names)
        self.may_fork = True  # or else each command starts a new Python, which takes longer
        self._compile = compile_plugin

    def allow_network(self):
        del self.environment["CARGO_NET_OFFLINE"]

    def add(self, source, *flags, name=None):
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
        words = list(map(str, arguments))
        if self.may_fork and not options and forks.can_serve(self.environment):
            return forks.Command(words, self.folder, self.environment, self.shortcuts)
        return subprocess.Popen(
            [*shortcuts.command(self.shortcuts), *words],
            cwd=self.folder,
            env=self.environment,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )

    def __call__(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            texts = process.communicate(timeout=TIMEOUT_S)
        done = subprocess.CompletedProcess(arguments, process.returncode, *texts)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, f"{done.stdout}{done.stderr}"
        return done

    def wait_for_a_first_figure(self, process):
        """Return once a run has timed its first operation, and so has begun on the second."""
        while not any(",ok," in each.read_text() for each in self.folder.rglob("summary.csv")):
            assert process.poll() is None, process.communicate()
            time.sleep(0.005)

    def refuses(self, *arguments, **options):
        """Return the one line with which bad input is refused."""
        done = self(*arguments, status=2, **options)
        assert done.stdout == ""
        (line,) = done.stderr.splitlines()
        assert line.startswith("error: ")
        return line
