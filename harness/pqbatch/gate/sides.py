"""BASE and HEAD: from the words on the command line to their plug-ins."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pqbatch.errors import InputError
from pqbatch.gate import trees
from pqbatch.gate.building import SideBuildError, build
from pqbatch.gate.config import BuildPart, Config
from pqbatch.gate.selectors import Selector
from pqbatch.gate.trees import Tree
from pqbatch.plugins.case import Case
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.primitives import read_primitives
from pqbatch.plugins.runner import Launch

BASE, HEAD = "BASE", "HEAD"


@dataclass(frozen=True)
class Origin:
    role: str  # BASE or HEAD
    label: str
    place: Path | Tree

    def config(self, name: str) -> Config | None:
        """Return the pqbatch.toml that a tree has under that name."""
        content = self.place.read(name) if isinstance(self.place, Tree) else None
        if content is None:
            return None
        with tempfile.NamedTemporaryFile() as copy:
            copy.write(content)
            copy.flush()
            try:
                return Config.from_toml(Path(copy.name))
            except InputError as error:
                raise InputError(str(error).replace(copy.name, f"{name} of {self.label}")) from None


@dataclass
class Side:
    origin: Origin
    catalog: Catalog
    # Its own, without the references that were borrowed to judge them.
    implementations: dict[str, Implementation] = field(default_factory=dict)
    # The primitives that its own data leave out of their quick suite, if they have one.
    not_quick: frozenset[str] = frozenset()
    troubles: list[str] = field(default_factory=list)  # why plug-ins are missing

    def find(self, key: CaseName) -> Case | None:
        implementation = self.implementations.get(key.owner)
        if implementation is None or key.operation not in implementation.operations:
            return None
        try:
            configuration = implementation.configure(key.settings)
        except InputError:
            return None  # this build's knob has no such value
        case = Case(configuration, key.operation, key.batch, key.threads)
        has_knobs = len(configuration.settings) == len(key.settings)
        return case if has_knobs and case.operation.timed else None


def find_origin(role: str, text: str | None) -> Origin:
    """With no text, the working tree."""
    is_folder = bool(text) and Path(text or "").is_dir()
    try:
        root = trees.repository_root()
    except (InputError, FileNotFoundError) as reason:
        if text and is_folder:
            return _folder_origin(role, text)
        subject = f"{role} {text!r} is not a folder" if text else "HEAD is not named"
        raise InputError(f"{subject}, and there is no repository here ({reason})") from None
    if text is None:
        return Origin(role, "the working tree", Tree(root))
    commit = trees.find_commit(root, text)
    if is_folder and not commit:
        return _folder_origin(role, text)
    if not commit:
        shallow = " (this clone is shallow: `git fetch --unshallow`)" * trees.is_shallow(root)
        raise InputError(f"{role} {text!r} is neither a folder nor a git revision{shallow}")
    if is_folder and _holds_plugins(Path(text)):
        raise InputError(f"{text} is both a folder and a revision; write ./{text} or {text}^0")
    label = commit[:12] if commit.startswith(text) else f"{text} ({commit[:12]})"
    return Origin(role, label, Tree(root, commit))


def _folder_origin(role: str, text: str) -> Origin:
    # An empty HEAD has lost every case; against an empty BASE, everything would pass as new.
    if role == BASE and not _holds_plugins(Path(text)):
        raise InputError(f"the folder {text} holds no plug-ins (*.so)")
    return Origin(role, text, Path(text).resolve())


def _holds_plugins(folder: Path) -> bool:
    return any(folder.glob("*.so")) or any(folder.glob("aarch64/*.so"))


def open_side(
    origin: Origin, parts: Sequence[BuildPart], wanted: Sequence[Selector], launch: Launch
) -> Side:
    """Build what the selectors may need, and read the plug-ins."""
    troubles = []
    folders = [origin.place] if isinstance(origin.place, Path) else []
    for part in parts if isinstance(origin.place, Tree) else ():
        if any(each.may_match(glob) for each in wanted for glob in part.primitives):
            try:
                folders += _build(origin, part, launch)
            except SideBuildError as error:
                troubles.append(f"{origin.role} {error}")
    side = Side(origin, Catalog.of_folders(launch, folders), troubles=troubles)
    side.troubles += [f"in {origin.role}, {fault}" for fault in side.catalog.broken]
    side.implementations = {str(each): each for each in side.catalog.select([])}
    data = [
        p for folder in folders for file in folder.glob("*.toml") for p in read_primitives(file)
    ]
    if any(primitive.quick for primitive in data):
        side.not_quick = frozenset(primitive.name for primitive in data if not primitive.quick)
    return side


def _build(origin: Origin, part: BuildPart, launch: Launch) -> list[Path]:
    tree = origin.place
    assert isinstance(tree, Tree)
    wraps = tuple(
        wrap
        for wrap in part.wraps
        if launch.architecture in (wrap.architectures or [launch.architecture])
        # BASE may be older than a folder, whose cases are then new.
        and (origin.role == HEAD or wrap.build or not wrap.folder or tree.files([wrap.folder]))
    )
    if not wraps and not part.command:
        return []
    return [build(tree, replace(part, wraps=wraps), launch, origin.role)]
