"""Built-in implementations as SUPERCOP folders, each with all the headers that it includes."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqbatch import __version__
from pqbatch.base import fileio, paths
from pqbatch.base.datafile import ByName, Many, OpenModel
from pqbatch.base.text import text_of
from pqbatch.check.kat import digests
from pqbatch.errors import InputError, WriteError
from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog, match_names

_SOURCES = paths.NATIVE / "sources"
_DATA = _SOURCES / "schemes/supercop/folders.toml"
_INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+/[^"]+)"', re.MULTILINE)
_SIZE_MACROS = {
    "pk": "CRYPTO_PUBLICKEYBYTES",
    "sk": "CRYPTO_SECRETKEYBYTES",
    "ct": "CRYPTO_CIPHERTEXTBYTES",
    "ss": "CRYPTO_BYTES",
    "sig": "CRYPTO_BYTES",
}

Files = dict[Path, str]  # by their place in SUPERCOP's tree


class _TheirPrimitive(OpenModel):
    ours: str
    items: int = 1
    defines: ByName[str] = {}
    checksumsmall: str
    checksumbig: str


class _TheirImplementation(OpenModel):
    only: str = "*"
    headers: Many[str] = ()
    defines: ByName[str] = {}


class _ExportedFamily(OpenModel):
    adapter: str
    goals: Many[str] = ()
    primitives: ByName[_TheirPrimitive] = {}
    implementations: ByName[_TheirImplementation] = {}


class _InstructionSetNeeds(OpenModel):
    abis: Many[str] = ()
    macros: Many[str] = ()
    flags: str = ""

    def mistakes(self) -> Iterator[str]:
        if self.macros and "flags" not in self.model_fields_set:
            yield "flags is missing"


class _FoldersFile(OpenModel):
    families: ByName[_ExportedFamily] = {}
    instruction_sets: ByName[_InstructionSetNeeds] = {}


@dataclass(frozen=True)
class SupercopFolder:
    """One implementation of one of SUPERCOP's primitives, with the tables that describe it."""

    their_name: str
    instruction_set: str
    family: _ExportedFamily
    primitive: _TheirPrimitive
    implementation: _TheirImplementation
    needs: _InstructionSetNeeds

    @property
    def our_name(self) -> str:
        return self.primitive.ours

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{name}/{self.instruction_set}" for name in (self.our_name, self.their_name))


def all_folders() -> list[SupercopFolder]:
    if not _DATA.is_file():
        raise InputError("the sources are not installed; run ./run_bench.sh or `pip install .`")
    file = _FoldersFile.from_toml(_DATA)
    needs = defaultdict(_InstructionSetNeeds, file.instruction_sets)
    return [
        SupercopFolder(name, isa, family, primitive, implementation, needs[isa])
        for family in file.families.values()
        for name, primitive in family.primitives.items()
        for isa, implementation in family.implementations.items()
        if fnmatch.fnmatch(name, implementation.only)
    ]


def select(patterns: Sequence[str]) -> list[SupercopFolder]:
    """Return the folders that any pattern matches, by our name or SUPERCOP's; with none, all."""
    folders = all_folders()
    known = [name for folder in folders for name in folder.names]
    chosen = {
        name for each in patterns or ["*"] for name in match_names("code to export", each, known)
    }
    return [folder for folder in folders if chosen.intersection(folder.names)]


def place_of(folder: SupercopFolder, catalog: Catalog) -> Path:
    is_kem = catalog.primitive(folder.our_name).kind is kinds.KEM
    operation = "crypto_kem" if is_kem else "crypto_sign"
    return Path(operation, folder.their_name, f"pqbatch-{folder.instruction_set}")


def files_of(folder: SupercopFolder, catalog: Catalog) -> Files:
    place = place_of(folder, catalog)
    adapter = text_of(_SOURCES / folder.family.adapter)
    choice = "".join(f"{line}\n" for line in _choice_lines(folder))
    own = {
        f"{place.parts[0].removeprefix('crypto_')}.cpp": adapter,
        "choice.h": choice,
        "api.h": _api_h(folder, catalog),
        "LICENSE": text_of(_SOURCES / "LICENSE"),
        "architectures": "".join(f"{abi}\n" for abi in folder.needs.abis),
        "goal-constbranch": "",
        "goal-constindex": "",
        **_included(adapter + choice),
    }
    common = {name: f"{getattr(folder.primitive, name)}\n" for name in digests.SUPERCOP}
    common |= {f"goal-{goal}": "" for goal in folder.family.goals}
    return {
        **{place / name: text for name, text in own.items()},
        **{place.parent / name: text for name, text in common.items()},
    }


def _api_h(folder: SupercopFolder, catalog: Catalog) -> str:
    reference = f"{folder.our_name}/{catalog.primitive(folder.our_name).reference}"
    operations = catalog.implementations[reference].operations.values()
    sizes = {_SIZE_MACROS.get(made.name): made.size for op in operations for made in op.outputs}
    # The checksums of a bundle depend on its product having no parentheses.
    times = f"*{items}" if (items := folder.primitive.items) > 1 else ""
    lines = [f"#define {macro} {size}{times}\n" for macro, size in sizes.items() if macro]
    return "".join([*lines, f'#define CRYPTO_VERSION "pqbatch-{__version__}"\n'])


def _choice_lines(folder: SupercopFolder) -> Iterator[str]:
    yield f"// {folder.our_name} for {folder.instruction_set}, from `pqbatch export supercop`."
    yield "#pragma once\n"
    if macros := folder.needs.macros:
        yield f"#if {' || '.join(f'!defined({macro})' for macro in macros)}"
        yield f'#error "needs {folder.needs.flags}"'
        yield "#endif\n"
    yield from (f'#include "{name}"' for name in folder.implementation.headers)
    yield ""
    for table in (folder.primitive, folder.implementation):
        for macro, value in table.defines.items():
            yield f"#define {macro} {value}"


def _included(text: str) -> dict[str, str]:
    """Return our headers that a text includes, directly or not. SUPERCOP's have no folder."""
    found: dict[str, str] = {}
    pending = _INCLUDE.findall(text)
    while pending:
        if (name := pending.pop()) not in found:
            found[name] = text_of(_SOURCES / name)
            pending += _INCLUDE.findall(found[name])
    return found


def write_tree(root: Path, files: Mapping[Path, str]) -> None:
    """Add files to a tree, which may be SUPERCOP's own. Write none if one would be replaced."""
    missing = {}
    for place, text in files.items():
        path = root / place
        if not path.exists():
            missing[path] = text
        elif path.read_bytes().split() != text.encode().split():
            raise InputError(
                f"{path} already exists, with other contents; remove it, or choose another folder"
            )
    with fileio.locked(root):
        for path, text in missing.items():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                fileio.replace_file(path, text, sync=False)  # there are thousands
            except (OSError, WriteError) as error:
                cause = error.cause if isinstance(error, WriteError) else error
                raise WriteError(path, cause, "the same command adds what is missing") from None
