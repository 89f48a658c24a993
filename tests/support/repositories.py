"""Another project's git repository, with a toy plug-in and a pqbatch.toml."""

import json
import shutil
import subprocess

import pytest

from support import TOYS

# One implementation for each line of the file `loops`: its name, its turns, and further flags.
BUILD = """format_version = 1
[build]
command = '''
while read -r name turns flags; do
  $CC -O1 -shared -fPIC -I"$PQBATCH_INCLUDE" -DNAME="\\"$name\\"" -DTURNS="$turns" $flags \\
    toy_loop.c -o "$PQBATCH_PLUGINS/$name.so"
done <loops
'''
"""


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("needs git")
    settings = ["user.name=Tester", "user.email=tester@example.invalid", "commit.gpgsign=false"]
    settings += ["protocol.file.allow=always", "init.defaultBranch=main"]
    command = ["git", *(word for each in settings for word in ("-c", each)), *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.strip()


class Project:
    def __init__(self, lab):
        self.lab, self.folder = lab, lab.folder / "their project"
        self.out, self.cache = lab.folder / "answer", lab.folder / "build cache"
        self.folder.mkdir()
        lab.folder = self.folder
        lab.environment["PQBATCH_CACHE"] = str(self.cache)
        self.git("init")
        for name in ("toy.h", "toy_loop.c"):
            shutil.copy(TOYS / name, self.folder)
        self.configure()
        self.loops(steady=1000, tuned=1000)
        self.commit()

    def git(self, *arguments):
        return git(self.folder, *arguments)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def configure(self, *tables):
        self.write("pqbatch.toml", "\n".join([BUILD, *tables]))

    def loops(self, **turns):
        self.write("loops", "".join(f"{name} {each}\n" for name, each in turns.items()))

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change something")
        return self.git("rev-parse", "HEAD")

    def regress(self, *arguments, status=0):
        """Return each implementation's last case in regress.json."""
        self.done = self.lab("regress", *arguments, "--out", self.out, status=status)
        self.answer = json.loads((self.out / "regress.json").read_text())
        assert self.answer["status"] == status
        return {case["implementation"]: case for case in self.answer["cases"]}


def verdicts(cases):
    return {name: case["verdict"] for name, case in cases.items()}
