"""The files of a git revision or of the working tree. Nothing here writes to the repository."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqbatch.errors import InputError

_FILE, _PROGRAM, _LINK, _SUBMODULE = "100644", "100755", "120000", "160000"


def _git(folder: Path, *arguments: str, given: bytes = b"", index: str = "") -> bytes:
    environment = without_git_variables() | ({"GIT_INDEX_FILE": index} if index else {})
    command = ["git", "-C", str(folder), *arguments]
    done = subprocess.run(command, input=given, capture_output=True, env=environment, check=False)
    if done.returncode:
        raise InputError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def _ask(folder: Path, *arguments: str) -> str:
    """Return git's answer, or nothing if it has none."""
    try:
        return os.fsdecode(_git(folder, *arguments)).removesuffix("\n")
    except InputError:
        return ""


def without_git_variables() -> dict[str, str]:
    """A git hook sets these, and they would lead every git below us to the user's index."""
    local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
    return {name: value for name, value in os.environ.items() if name not in local}


def repository_root() -> Path:
    return Path(os.fsdecode(_git(Path.cwd(), "rev-parse", "--show-toplevel")).removesuffix("\n"))


def find_commit(root: Path, revision: str) -> str:
    """Return the commit that a revision names, or nothing."""
    return _ask(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def is_shallow(root: Path) -> bool:
    return _ask(root, "rev-parse", "--is-shallow-repository") == "true"


@dataclass(frozen=True)
class File:
    """One file of a tree, in the repository or submodule that holds it."""

    tree: "Tree"
    name: str  # within that tree
    identity: str  # git's mode and object name


@dataclass(frozen=True)
class Tree:
    root: Path
    commit: str = ""  # if empty, the working tree with its untracked files, but not ignored ones

    def read(self, name: str) -> bytes | None:
        if not self.commit:
            return (self.root / name).read_bytes() if (self.root / name).is_file() else None
        blob = _ask(self.root, "rev-parse", "--verify", f"{self.commit}:{name}")
        return _git(self.root, "cat-file", "blob", blob) if blob else None

    def files(self, sources: Sequence[str] = (), prefix: str = "") -> dict[str, File]:
        """Return those at or below the sources, or all, by their paths from the top."""
        found: dict[str, File] = {}
        for name, mode, object_name in self._entries():
            path = prefix + name
            wanted = not sources or any(_is_within(path, source) for source in sources)
            if mode == _SUBMODULE:
                if wanted or any(_is_within(source, path) for source in sources):
                    found |= self._submodule_files(name, object_name, sources, f"{path}/")
            elif wanted:
                content = object_name or _object_name(self.root / name)
                found[path] = File(self, name, f"{mode} {content}")
        return found

    def _entries(self) -> Iterable[tuple[str, str, str]]:
        if self.commit:
            for line in _names(_git(self.root, "ls-tree", "-r", "-z", self.commit)):
                facts, name = line.split("\t", 1)
                mode, _, object_name = facts.split()
                yield name, mode, object_name
            return
        listed = _git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for name in _names(listed):
            path = self.root / name
            if path.is_symlink():
                yield name, _LINK, ""
            elif path.is_dir():
                yield name.rstrip("/"), _SUBMODULE, ""
            elif path.is_file():
                yield name, _PROGRAM if path.stat().st_mode & 0o100 else _FILE, ""

    def _submodule_files(
        self, name: str, commit: str, sources: Sequence[str], prefix: str
    ) -> dict[str, File]:
        root = self.root / name
        if not (root / ".git").exists():
            return {}  # as git leaves one that is not initialised
        if commit and not find_commit(root, commit):
            raise InputError(f"the submodule {name} lacks {commit}; git fetch that commit in it")
        return Tree(root, commit).files(sources, prefix)


def export(files: dict[str, File], into: Path) -> None:
    """Write the files under a new folder."""
    into.mkdir()
    by_tree: dict[tuple[Tree, str], list[str]] = {}
    for path, file in files.items():
        by_tree.setdefault((file.tree, path.removesuffix(file.name)), []).append(file.name)
    for (tree, prefix), names in by_tree.items():
        if tree.commit:
            _check_out(tree, names, into / prefix)
            continue
        for name in names:
            (into / prefix / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tree.root / name, into / prefix / name, follow_symlinks=False)


def _check_out(tree: Tree, names: Sequence[str], into: Path) -> None:
    # Through an index of our own: `git archive` would leave out what is marked export-ignore.
    with tempfile.TemporaryDirectory() as scratch:
        index, given = f"{scratch}/index", b"\0".join(map(os.fsencode, names))
        _git(tree.root, "read-tree", tree.commit, index=index)
        options = ["-z", "--stdin", f"--prefix={into}/"]
        _git(tree.root, "checkout-index", *options, given=given, index=index)


def _names(listed: bytes) -> list[str]:
    return os.fsdecode(listed).split("\0")[:-1]


def _is_within(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def _object_name(path: Path) -> str:
    """Hash as git does, so that a clean working tree finds the build of its commit."""
    content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
