"""Finds the plug-ins and the schemes' data, and answers to names and patterns."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pqbatch import paths, randomness
from pqbatch.descriptors import Implementation, read_plugin
from pqbatch.errors import FaultError, InputError, command_line, unknown_name
from pqbatch.kinds import Shape
from pqbatch.machine import Machine
from pqbatch.primitives import Primitive, read_primitives
from pqbatch.runner import Launch, RefusalError, Runner, RunnerError


class Catalog:
    def __init__(self, launch: Launch) -> None:
        """Start with nothing in it; see `discover`."""
        self.launch = launch
        self.machine = Machine.probe(launch)
        self.implementations: dict[str, Implementation] = {}
        self.load_faults: list[FaultError] = []  # plug-ins that died before naming any row
        self._primitives: dict[str, Primitive] = {}
        self._shapes: dict[tuple[str, str], tuple[Implementation, Shape]] = {}

    @staticmethod
    def schemes_only(launch: Launch) -> "Catalog":
        """Return the schemes' data, with no plug-in loaded."""
        catalog = Catalog(launch)
        for path in _files("*.toml", launch.target):
            catalog._add_primitives(path)
        return catalog

    @staticmethod
    def discover(launch: Launch, leave_out: Path | None = None) -> "Catalog":
        """Return the built-in plug-ins and the user's, but for the file `leave_out`."""
        catalog = Catalog.schemes_only(launch)
        catalog._add_plugins(path for path in _files("*.so", launch.target) if path != leave_out)
        return catalog

    @staticmethod
    def of_folders(launch: Launch, folders: Sequence[Path]) -> "Catalog":
        """Return these folders' plug-ins alone, under their own data or else the built-in data."""
        catalog = Catalog(launch)
        for path in (file for folder in folders for file in sorted(folder.glob("*.toml"))):
            catalog._add_primitives(path)
        for path in sorted(paths.built_in_plugins(launch.target).glob("*.toml")):
            for primitive in read_primitives(path):
                catalog._primitives.setdefault(primitive.name, primitive)
        catalog._add_plugins(file for each in folders for file in _plugins_in(each, launch.target))
        return catalog

    def borrow_references(self) -> None:
        """Add the built-in implementation of each reference that is named and missing."""
        primitives = {each.primitive for each in self.implementations.values()}
        named = {f"{p}/{name}" for p in primitives if (name := self.primitive(p).reference)}
        if missing := named - self.implementations.keys():
            built_in = Catalog.of_folders(self.launch, [paths.built_in_plugins(self.launch.target)])
            for name in sorted(missing & built_in.implementations.keys()):
                try:
                    self._admit(built_in.implementations[name])
                except ValueError as error:
                    raise InputError(f"the built-in {name} cannot judge: {error}") from None

    def add_plugin(self, path: Path) -> list[Implementation]:
        with Runner(self.launch) as runner:
            return self._describe(path, runner)

    def _describe(self, path: Path, runner: Runner) -> list[Implementation]:
        try:
            found = read_plugin(path, runner.ask(["describe", str(path)]))
            for implementation in found:
                self._admit(implementation)
        except RefusalError as refusal:
            raise _unusable(path, refusal.reply.text().removeprefix(f"{path}: ")) from None
        except ValueError as error:
            raise _unusable(path, str(error)) from None
        except RunnerError as error:
            raise FaultError(
                str(path), f"{error} while being loaded", repeat=["list", *self.launch.options()]
            ) from None
        return found

    def _add_plugins(self, files: Iterable[Path]) -> None:
        """Our own share a runner while none has failed, since an emulator starts one slowly."""
        built_in = paths.built_in_plugins(self.launch.target)
        with Runner(self.launch) as shared:
            for path in files:
                try:
                    if path.parent == built_in and not self.load_faults:
                        self._describe(path, shared)
                    else:
                        self.add_plugin(path)
                except FaultError as fault:
                    self.load_faults.append(fault)

    def _admit(self, implementation: Implementation) -> None:
        if earlier := self.implementations.get(str(implementation)):
            raise ValueError(f"{implementation} is already in {earlier.plugin.path}")
        known_features = self.machine.features.keys() | self.machine.foreign_features
        for feature in set(implementation.cpu_features) - known_features:
            raise ValueError(unknown_name("CPU feature", feature, known_features))
        if (generator := implementation.kat_generator) not in randomness.GENERATORS:
            raise ValueError(unknown_name("generator", generator, randomness.GENERATORS))
        name, kind = implementation.primitive, implementation.kind
        primitive = self._primitives.setdefault(name, Primitive(name, kind))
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
        for primitive in read_primitives(path):
            if primitive.name in self._primitives:
                raise InputError(f"{path} describes {primitive.name}, which is already described")
            self._primitives[primitive.name] = primitive

    def primitive(self, name: str) -> Primitive:
        return self._primitives[name]

    def kat_sha256(self, implementation: Implementation) -> str:
        """Return the known digest of its record 0: the scheme's, else its own, else nothing."""
        return self.primitive(implementation.primitive).kat_sha256 or implementation.kat_sha256

    def our_name(self, project: str, alias: str) -> str:
        """Return our name for another project's primitive: theirs, if no scheme claims it."""
        claims = (p.name for p in self._primitives.values() if p.aliases.get(project) == alias)
        return next(claims, alias)

    def sibling(self, implementation: Implementation, name: str) -> Implementation | None:
        return self.implementations.get(f"{implementation.primitive}/{name}")

    def of_primitive(self, name: str) -> list[Implementation]:
        found = (each for each in self.implementations.values() if each.primitive == name)
        return sorted(found, key=_plainness)

    def why_not_runnable(self, implementation: Implementation) -> str:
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
        raise unknown_name("primitive", pattern, known, hint)


def _files(pattern: str, target: str) -> list[Path]:
    user_folder = paths.user_plugins()
    if user_folder.exists() and not user_folder.is_dir():
        raise InputError(f"PQBATCH_PLUGINS must name a folder, and {user_folder} is a file")
    folders = [paths.built_in_plugins(target), user_folder / target]
    if pattern == "*.toml":
        folders.append(user_folder)  # a scheme's data hold on every architecture
    distinct = dict.fromkeys(folder.resolve() for folder in folders)
    return [path for folder in distinct for path in sorted(folder.glob(pattern))]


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
    command = command_line(["peers", *(["--target", launch.target] if launch.target else [])])
    return f" (`{command}` adds PQClean's code)" if "pqclean" in name else ""


def natural_key(name: str) -> list[str]:
    """Sort p64 before p128."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _plainness(implementation: Implementation) -> tuple[bool, int, str]:
    return bool(implementation.cpu_features), implementation.lanes, implementation.name


def _unusable(path: Path, reason: str) -> InputError:
    return InputError(f"{path} is not a usable plug-in: {reason}; rebuild or remove it")
