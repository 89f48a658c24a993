"""Built-in implementations as SUPERCOP folders, each with all the headers that it includes."""

import fnmatch
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqbatch import __version__
from pqbatch.base import fileio, paths
from pqbatch.base.datafile import Table
from pqbatch.check.kat import digests
from pqbatch.errors import InputError, WriteError
from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog, match_names

FORMAT_VERSION = 1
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


@dataclass(frozen=True)
class SupercopFolder:
    """One implementation of one of SUPERCOP's primitives, with the tables that describe it."""

    their_name: str
    instruction_set: str
    family: Table
    primitive: Table
    implementation: Table
    needs: Table

    @property
    def our_name(self) -> str:
        return self.primitive.get("ours", str)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{name}/{self.instruction_set}" for name in (self.our_name, self.their_name))


def all_folders() -> list[SupercopFolder]:
    if not _DATA.is_file():
        raise InputError("the sources are not installed; run ./run_bench.sh or `pip install .`")
    top = Table.load(_DATA, FORMAT_VERSION)
    families, needs = top.table("families"), top.table("instruction_sets")
    folders = []
    for family in map(families.table, families.names()):
        primitives, implementations = family.table("primitives"), family.table("implementations")
        folders += [
            SupercopFolder(name, isa, family, primitives.table(name), table, needs.table(isa))
            for name in primitives.names()
            for isa in implementations.names()
            if fnmatch.fnmatch(name, (table := implementations.table(isa)).get("only", str, "*"))
        ]
    return folders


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
    adapter = (_SOURCES / folder.family.get("adapter", str)).read_text()
    choice = "".join(f"{line}\n" for line in _choice_lines(folder))
    own = {
        f"{place.parts[0].removeprefix('crypto_')}.cpp": adapter,
        "choice.h": choice,
        "api.h": _api_h(folder, catalog),
        "LICENSE": (_SOURCES / "LICENSE").read_text(),
        "architectures": "".join(f"{abi}\n" for abi in folder.needs.get_list("abis", str)),
        "goal-constbranch": "",
        "goal-constindex": "",
        **_included(adapter + choice),
    }
    common = {name: f"{folder.primitive.get(name, str)}\n" for name in digests.SUPERCOP}
    common |= {f"goal-{goal}": "" for goal in folder.family.get_list("goals", str)}
    return {
        **{place / name: text for name, text in own.items()},
        **{place.parent / name: text for name, text in common.items()},
    }


def _api_h(folder: SupercopFolder, catalog: Catalog) -> str:
    reference = f"{folder.our_name}/{catalog.primitive(folder.our_name).reference}"
    operations = catalog.implementations[reference].operations.values()
    sizes = {_SIZE_MACROS.get(made.name): made.size for op in operations for made in op.outputs}
    # The checksums of a bundle depend on its product having no parentheses.
    times = f"*{items}" if (items := folder.primitive.get("items", int, 1)) > 1 else ""
    lines = [f"#define {macro} {size}{times}\n" for macro, size in sizes.items() if macro]
    return "".join([*lines, f'#define CRYPTO_VERSION "pqbatch-{__version__}"\n'])


def _choice_lines(folder: SupercopFolder) -> Iterator[str]:
    yield f"// {folder.our_name} for {folder.instruction_set}, from `pqbatch export supercop`."
    yield "#pragma once\n"
    if macros := folder.needs.get_list("macros", str):
        yield f"#if {' || '.join(f'!defined({macro})' for macro in macros)}"
        yield f'#error "needs {folder.needs.get("flags", str)}"'
        yield "#endif\n"
    yield from (f'#include "{name}"' for name in folder.implementation.get_list("headers", str))
    yield ""
    for table in (folder.primitive, folder.implementation):
        for macro, value in table.table("defines").values_of(str).items():
            yield f"#define {macro} {value}"


def _included(text: str) -> dict[str, str]:
    """Return our headers that a text includes, directly or not. SUPERCOP's have no folder."""
    found: dict[str, str] = {}
    pending = _INCLUDE.findall(text)
    while pending:
        if (name := pending.pop()) not in found:
            found[name] = (_SOURCES / name).read_text()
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
