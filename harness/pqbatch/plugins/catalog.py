"""Finds the plug-ins and the schemes' data, and answers to names and patterns."""

import fnmatch
import re
import threading
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pqbatch.base import paths
from pqbatch.base.text import text_of
from pqbatch.errors import FaultError, InputError, command_line, unknown_name
from pqbatch.plugins import randomness
from pqbatch.plugins.descriptors import Implementation, read_plugin
from pqbatch.plugins.families import families_of
from pqbatch.plugins.kinds import Shape
from pqbatch.plugins.machine import Machine
from pqbatch.plugins.primitives import Primitive, read_primitives
from pqbatch.plugins.runner import Launch, RefusalError, Runner, RunnerError


@dataclass(frozen=True)
class Broken:
    """A plug-in or a file of data that is left out."""

    path: Path
    reason: str  # a sentence that names the file
    names: Sequence[str]  # what it holds, as far as that is known

    def __str__(self) -> str:
        return self.reason


class _UnusableError(InputError):
    def __init__(self, reason: str, names: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.names = names


class Catalog:
    def __init__(self, launch: Launch) -> None:
        """Start with nothing in it; see `discover`."""
        self.launch = launch
        self.machine = Machine.probe(launch)
        self.implementations: dict[str, Implementation] = {}
        self.broken: list[Broken] = []
        self.load_faults: list[Broken] = []  # those of them that were asked for
        self._lender: Catalog | None = None
        self._borrows = False
        self._borrowing = threading.Lock()
        self._primitives: dict[str, Primitive] = {}
        # Built-in data that no file of the user's has added to yet.
        self._open_to_users: set[str] = set()
        self._shapes: dict[tuple[str, str], tuple[Implementation, Shape]] = {}

    @staticmethod
    def schemes_only(launch: Launch) -> "Catalog":
        """Return the schemes' data, with no plug-in loaded."""
        catalog = Catalog(launch)
        for path in _files("*.toml", launch.target):
            try:
                catalog._add_primitives(path)
            except InputError as error:
                catalog._leave_out(path, error)
            except OSError as error:
                catalog._leave_out(path, InputError(f"cannot read {path}: {error.strerror}"))
        return catalog

    @staticmethod
    def discover(launch: Launch, leave_out: Path | None = None) -> "Catalog":
        """Return the built-in plug-ins and the user's, but for the file `leave_out`.

        What was not built is there too, unless a plug-in has code of the same name.
        """
        catalog = Catalog.schemes_only(launch)
        files = [path for path in _files("*.so", launch.target) if path != leave_out]
        catalog._add_plugins([*files, *sorted(paths.unbuilt_plugins(launch.target).glob("*.so"))])
        return catalog

    @staticmethod
    def of_folders(launch: Launch, folders: Sequence[Path]) -> "Catalog":
        """Return these folders' plug-ins alone, under their own data or else the built-in data."""
        catalog = Catalog(launch)
        for path in (file for folder in folders for file in sorted(folder.glob("*.toml"))):
            catalog._add_primitives(path)
        for path in sorted(paths.built_in_plugins(launch.target).glob("*.toml")):
            for primitive in read_primitives(path):
                own = catalog._primitives.setdefault(primitive.name, primitive)
                if not primitive.reference and own.kind is primitive.kind:
                    catalog._primitives[own.name] = own.over(primitive)
                elif not own.crafted and own.kat_sha256 == primitive.kat_sha256:
                    # So that both of the gate's sides meet the same cases, however old one is.
                    catalog._primitives[own.name] = own.replace(crafted=primitive.crafted)
        catalog._add_plugins(file for each in folders for file in _plugins_in(each, launch.target))
        catalog._borrows = True
        return catalog

    def reference_of(self, primitive: Primitive) -> Implementation | None:
        """Return the reference that it names. Folders that lack theirs get the built-in one."""
        name = f"{primitive.name}/{primitive.reference}"
        with self._borrowing:  # primitives are checked side by side
            if self._borrows and primitive.reference and name not in self.implementations:
                built_in = [paths.built_in_plugins(self.launch.target)]
                self._lender = self._lender or Catalog.of_folders(self.launch, built_in)
                try:
                    self._admit([each for each in [self._lender.implementations.get(name)] if each])
                except ValueError as error:
                    raise InputError(f"the built-in {name} cannot judge: {error}") from None
        return self.implementations.get(name)

    def answer_for(self, patterns: Sequence[str]) -> None:
        """Note the broken files that the patterns name. Refuse one that leaves nothing to do."""
        built = [name for name, each in self.implementations.items() if not each.plugin.unbuilt]
        for glob in map(as_glob, patterns):
            for broken in (each for each in self.broken if fnmatch.filter(each.names, glob)):
                if broken.path.suffix == ".toml" or not fnmatch.filter(built, glob):
                    raise InputError(broken.reason)
                self.load_faults += [broken] * (broken not in self.load_faults)

    def add_plugin(self, path: Path) -> list[Implementation]:
        with Runner(self.launch) as runner:
            return self._describe(path, runner)

    def _describe(self, path: Path, runner: Runner) -> list[Implementation]:
        found: list[Implementation] = []
        try:
            found = read_plugin(path, runner.ask(["describe", str(path)]), self._why_unbuilt(path))
            self._require_data(found)
            self._admit(found)
        except RefusalError as refusal:
            raise _unusable(path, refusal.reply.text().removeprefix(f"{path}: ")) from None
        except ValueError as error:
            raise _unusable(path, str(error), found) from None
        except RunnerError as error:
            raise FaultError(
                str(path), f"{error} while being loaded", repeat=["list", *self.launch.options()]
            ) from None
        return found

    def _why_unbuilt(self, path: Path) -> str:
        if path.parent != paths.unbuilt_plugins(self.launch.target):
            return ""
        try:
            return f"not built: {text_of(path.with_suffix('.txt')).strip()}"
        except OSError:
            return "not built"

    def _add_plugins(self, files: Iterable[Path]) -> None:
        """Our own share a runner while none has failed, since an emulator starts one slowly."""
        target = self.launch.target
        ours = paths.built_in_plugins(target), paths.unbuilt_plugins(target)
        with Runner(self.launch) as shared:
            for path in files:
                try:
                    if path.parent in ours and not self.broken:
                        self._describe(path, shared)
                    else:
                        self.add_plugin(path)
                except (FaultError, _UnusableError) as error:
                    self._leave_out(path, error)

    def _leave_out(self, path: Path, error: Exception) -> None:
        # As `wrap` and `new` name their files.
        primitive, _, implementation = path.stem.lower().partition("+")
        names = error.names if isinstance(error, _UnusableError) else ()
        self.broken.append(Broken(path, str(error), names or [f"{primitive}/{implementation}"]))

    def _require_data(self, found: Sequence[Implementation]) -> None:
        """Without the data that a broken file may have held, a plug-in would get a weaker check."""
        unread = [each for each in self.broken if each.path.suffix == ".toml"]
        if unread and any(each.primitive not in self._primitives for each in found):
            reason = f"{unread[0]}; {found[0].plugin.path.name} may need that data"
            raise _UnusableError(reason, list(map(str, found)))

    def _admit(self, found: Sequence[Implementation]) -> None:
        """Add all of a plug-in's implementations, or none. Code displaces what was not built."""
        present = (self.implementations.get(str(each)) for each in found)
        displaced = {str(each): each for each in present if each and each.plugin.unbuilt}
        for name in displaced:
            del self.implementations[name]
        tables: list[dict[Any, Any]] = [self.implementations, self._primitives, self._shapes]
        sizes = list(map(len, tables))
        try:
            for implementation in found:
                self._admit_one(implementation)
        except ValueError:
            for table, size in zip(tables, sizes, strict=True):
                while len(table) > size:
                    table.popitem()
            self.implementations |= displaced
            raise

    def _admit_one(self, implementation: Implementation) -> None:
        if earlier := self.implementations.get(str(implementation)):
            if implementation.plugin.unbuilt:
                return
            raise ValueError(f"{implementation} is already in {earlier.plugin.path}")
        known_features = self.machine.features.keys() | self.machine.foreign_features
        for feature in set(implementation.cpu_features) - known_features:
            raise ValueError(unknown_name("CPU feature", feature, known_features))
        if (generator := implementation.kat_generator) not in randomness.GENERATORS:
            raise ValueError(unknown_name("generator", generator, randomness.GENERATORS))
        name, kind = implementation.primitive, implementation.kind
        primitive = self._primitives.get(name) or Primitive.undescribed(name, kind)
        self._primitives[name] = primitive
        if kind is not primitive.kind:
            raise ValueError(f"{name} is a {primitive.kind.name}, not a {kind.name}")
        for operation in implementation.operations.values():
            first, shape = self._shapes.setdefault(
                (name, operation.name), (implementation, operation.shape)
            )
            if shape != operation.shape:
                raise ValueError(f"its {operation.name} has other fields than {first}'s {shape}")
        self.implementations[str(implementation)] = implementation

    def _add_primitives(self, path: Path) -> None:
        found = {primitive.name: primitive for primitive in read_primitives(path)}
        for name in sorted(found.keys() & self._primitives.keys()):
            ours, is_same_kind = (
                self._primitives[name],
                found[name].kind is self._primitives[name].kind,
            )
            if name not in self._open_to_users or (ours.reference and not is_same_kind):
                raise InputError(f"{path} describes {name}, which is already described")
            # A file may be older than our code for its scheme, whose own data then come first.
            if is_same_kind:
                found[name] = ours.over(found[name]) if ours.reference else found[name].over(ours)
        self._primitives |= found
        self._open_to_users -= found.keys()
        if path.parent == paths.built_in_plugins(self.launch.target):
            self._open_to_users |= found.keys()

    def primitive(self, name: str) -> Primitive:
        return self._primitives[name]

    def primitives(self) -> list[Primitive]:
        return list(self._primitives.values())

    def kat_sha256(self, implementation: Implementation) -> str:
        """Return the known digest of its record 0: the scheme's, else its own, else nothing."""
        return self.primitive(implementation.primitive).kat_sha256 or implementation.kat_sha256

    def sizes_of(self, name: str) -> dict[str, int]:
        """Return the bytes of each field that a primitive's operations make; nothing if unknown."""
        if (primitive := self._primitives.get(name)) is None or primitive.sizes:
            return dict(primitive.sizes) if primitive else {}
        models = [self.reference_of(primitive), *self.of_primitive(name)]
        model = next((each for each in models if each and not each.seed_bytes), None)
        chain = [model.operations[each] for each in model.kind.chain] if model else []
        return {made.name: made.size for each in chain for made in each.outputs}

    def our_name(self, project: str, alias: str) -> str:
        """Return our name for another project's primitive: theirs, if no scheme claims it."""
        claims = (p.name for p in self._primitives.values() if p.aliases.get(project) == alias)
        return next(claims, alias)

    def sibling(self, implementation: Implementation, name: str) -> Implementation | None:
        return self.implementations.get(f"{implementation.primitive}/{name}")

    def of_primitive(self, name: str) -> list[Implementation]:
        """Return those that were built, plainest first: the others can judge or rival nothing."""
        found = (each for each in [*self.implementations.values()] if each.primitive == name)
        return sorted((each for each in found if not each.plugin.unbuilt), key=_plainness)

    def why_not_runnable(self, implementation: Implementation) -> str:
        if implementation.plugin.unbuilt:
            return implementation.plugin.unbuilt
        missing = [
            name for name in implementation.cpu_features if not self.machine.features.get(name)
        ]
        return f"this CPU lacks {', '.join(missing)}" if missing else ""

    def select(self, patterns: Sequence[str]) -> list[Implementation]:
        """Return what any pattern matches, or everything if there is none, in a stable order."""
        chosen = {name for pattern in patterns for name in self._match(pattern)}
        found = (self.implementations[name] for name in chosen or self.implementations)
        return sorted(found, key=lambda each: (natural_key(each.primitive), *_plainness(each)))

    def _match(self, pattern: str) -> list[str]:
        if matches := fnmatch.filter(self.implementations, as_glob(pattern)):
            return matches
        hint = peers_hint(pattern, self.launch)
        if "/" in pattern:
            raise unknown_name("implementation", pattern, self.implementations, hint)
        known = {each.primitive for each in self.implementations.values()}
        if any(each.name == pattern for each in self.implementations.values()):
            hint = f" (for the implementation of that name, write '*/{pattern}')"
        for family in families_of(map(self.primitive, known)):
            if family.name == pattern.lower():
                hint = f" (for the whole family, write '{family.pattern}')"
        raise unknown_name("primitive", pattern, known, hint)


def _files(pattern: str, target: str) -> list[Path]:
    user_folder = paths.user_plugins()
    if user_folder.exists() and not user_folder.is_dir():
        raise InputError(f"PQBATCH_PLUGINS must name a folder, and {user_folder} is a file")
    folders = [paths.built_in_plugins(target), user_folder / target]
    if pattern == "*.toml":
        folders.append(user_folder)  # a scheme's data hold on every architecture
    distinct = dict.fromkeys(folder.resolve() for folder in folders)
    # Not hidden ones, such as an editor's locks.
    return [path for folder in distinct for path in sorted(folder.glob(f"[!.]{pattern}"))]


def _plugins_in(folder: Path, target: str) -> list[Path]:
    """A cross build's are in a subfolder, as `wrap` leaves them, or in a folder of their own."""
    home = folder / target if (folder / target).is_dir() else folder
    return sorted(home.glob("*.so"))


def as_glob(pattern: str) -> str:
    return pattern.lower() if "/" in pattern else f"{pattern.lower()}/*"


def match_names(what: str, pattern: str, names: Collection[str]) -> list[str]:
    """Return the names, each PRIMITIVE/IMPLEMENTATION, that a pattern matches. Some must."""
    if matches := fnmatch.filter(names, as_glob(pattern)):
        return matches
    spelled = names if "/" in pattern else (name.partition("/")[0] for name in names)
    raise unknown_name(what, pattern, spelled)


def peers_hint(name: str, launch: Launch) -> str:
    target = ["--target", launch.target] if launch.target else []
    if (library := name.rpartition("/")[2]) in (each.name for each in paths.adapters()):
        return f" (`{command_line(['peers', name if '/' in name else library])}` adds it)"
    return f" (`{command_line(['peers', *target])}` adds PQClean's code)" * ("pqclean" in name)


def natural_key(name: str) -> list[str]:
    """Sort p64 before p128."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _plainness(implementation: Implementation) -> tuple[bool, int, str]:
    return bool(implementation.cpu_features), implementation.lanes, implementation.name


def _unusable(path: Path, reason: str, found: Sequence[Implementation] = ()) -> InputError:
    message = f"{path} is not a usable plug-in: {reason}; rebuild or remove it"
    return _UnusableError(message, list(map(str, found)))
