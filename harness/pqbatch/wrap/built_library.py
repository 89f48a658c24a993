"""Finds a built C library by its file, a folder or its pkg-config name, and links with it."""

import os
import re
import shlex
import shutil
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.errors import InputError, UnavailableError
from pqbatch.toolchain.companions import library_copy_path
from pqbatch.toolchain.tools import ToolError, run_tool
from pqbatch.wrap.compiler import BuildError, Compiler

_FILE_NAME = re.compile(r"lib(.+?)\.(a|so(\.[\d.]+)?)")
# From a repository down to build/lib, or from a prefix to lib/x86_64-linux-gnu.
_MOST_LEVELS = 3
# The installed libraries that other code assumes, by their symbols.
_USUAL_LIBRARIES = {
    "-lcrypto": r"(EVP|ERR|OPENSSL|AES|BN|RAND)_\w+|SHA\d+(_Init|_Update|_Final)?",
    "-lntl": r"_ZN.?3NTL.*",
    "-lgmp": r"__gmp.*",
    "-lstdc++": r"_ZN?K?St\d.*|_Zn[wa]m|__gxx_personality_v0",
}
_PT_DYNAMIC = 2
# DT_SONAME becomes DT_DEBUG, which means nothing in a library. DT_RUNPATH becomes DT_RPATH, so that
# the plug-in's own search path is tried too.
_RETAGGED = {14: 21, 29: 15}


def usual_libraries(symbols: Sequence[str]) -> list[str]:
    """Return the linker's options for those of the symbols that a well-known library has."""
    return [
        flag for flag, own in _USUAL_LIBRARIES.items() if any(re.fullmatch(own, s) for s in symbols)
    ]


@dataclass(frozen=True)
class BuiltLibrary:
    file: Path
    compiler: Compiler
    cflags: tuple[str, ...] = ()
    other_libraries: tuple[str, ...] = ()

    @property
    def stem(self) -> str:
        """Its name as -l takes it."""
        found = _FILE_NAME.fullmatch(self.file.name)
        return found[1] if found else self.file.stem

    @property
    def is_shared(self) -> bool:
        with self.file.open("rb") as file:
            head = file.read(18)
        return head[:4] == b"\x7fELF" and head[16:] == b"\3\0"

    @property
    def include_folders(self) -> list[Path]:
        return [Path(flag[2:]) for flag in self.cflags if flag.startswith("-I")]

    @cached_property
    def provenance(self) -> str:
        return f"{self.file.name}, SHA-256 {self._sha256[:16]}"

    @cached_property
    def _sha256(self) -> str:
        return fileio.sha256(self.file)

    @cached_property
    def _symbols(self) -> list[tuple[str, str]]:
        try:
            listed = self.compiler.symbols(self.file, *["--dynamic"] * self.is_shared)
        except BuildError:
            raise InputError(f"{self.file} is not a library for this architecture") from None
        return [(name.partition("@")[0], kind) for name, kind, *_ in listed]

    @cached_property
    def defined(self) -> dict[str, str]:
        """nm's letter for each symbol."""
        return {name: kind for name, kind in self._symbols if kind not in "Uvw"}

    @cached_property
    def referenced(self) -> tuple[str, ...]:
        """What it needs from outside, and what an archive's members need of each other."""
        return tuple(sorted({name for name, kind in self._symbols if kind == "U"}))

    def link_flags(self, output: Path) -> list[str]:
        """A shared library is copied beside the output, without its soname. Otherwise two builds of
        it would pass for one in a process, and a later build would replace the one that was named.
        """
        if not self.is_shared:
            own = [str(self.file), "-Wl,--exclude-libs,ALL", *self.other_libraries]
            folders = [flag[2:] for flag in self.other_libraries if flag.startswith("-L")]
            own += to_linker(f"-rpath={folder}" for folder in folders)
            return [*own, *usual_libraries([s for s in self.referenced if s not in self.defined])]
        copy = library_copy_path(output, self._sha256)
        copy.write_bytes(_without_soname(self.file))
        search = ["--disable-new-dtags", "-rpath=$ORIGIN", f"-rpath={self.file.parent}"]
        return [f"-L{copy.parent}", f"-l:{copy.name}", *to_linker(search)]


def to_linker(options: Iterable[str]) -> list[str]:
    """-Wl would split a path at its commas."""
    return [word for each in options for word in ("-Xlinker", each)]


def _without_soname(file: Path) -> bytes:
    image = bytearray(file.read_bytes())
    (first_header,) = struct.unpack_from("<Q", image, 0x20)
    header_bytes, headers = struct.unpack_from("<HH", image, 0x36)
    for header in range(first_header, first_header + headers * header_bytes, header_bytes):
        kind, _, start, _, _, length = struct.unpack_from("<IIQQQQ", image, header)
        for entry in range(start, start + length, 16) if kind == _PT_DYNAMIC else ():
            (tag,) = struct.unpack_from("<q", image, entry)
            struct.pack_into("<q", image, entry, _RETAGGED.get(tag, tag))
    return bytes(image)


def find_libraries(place: str, compiler: Compiler) -> list[BuiltLibrary]:
    """Return the libraries that the word may mean, nearest first. There is at least one."""
    path = Path(place).expanduser().absolute()
    if path.is_file():
        return [BuiltLibrary(path, compiler, _headers_near(path))]
    if path.is_dir():
        if not (found := libraries_under(path, compiler)):
            raise InputError(f"{place} holds no lib*.a or lib*.so; build the library first")
        return found
    if os.sep in place or _FILE_NAME.fullmatch(place):
        raise InputError(f"there is no file or folder {place}")
    try:
        return installed_libraries(place, compiler)
    except UnavailableError as reason:
        raise InputError(f"{place} is no file or folder, and {reason}") from None


def libraries_under(folder: Path, compiler: Compiler) -> list[BuiltLibrary]:
    """Of the files of one library, take the shared one, which is what programs load."""
    found: dict[tuple[Path, str], Path] = {}
    for depth in range(_MOST_LEVELS):
        files = folder.glob("[!.]*/" * depth + "lib*")
        for file in sorted(files, key=lambda each: (each.suffix == ".a", each)):
            if (name := _FILE_NAME.fullmatch(file.name)) and file.is_file():
                found.setdefault((file.parent, name[1]), file)
    distinct = {file.resolve(): file for file in found.values()}.values()
    return [BuiltLibrary(file, compiler, _headers_near(file)) for file in distinct]


def _headers_near(file: Path) -> tuple[str, ...]:
    folders = (parent / "include" for parent in list(file.parents)[:_MOST_LEVELS])
    return tuple(f"-I{folder}" for folder in folders if folder.is_dir())[:1]


def installed_libraries(requirement: str, compiler: Compiler) -> list[BuiltLibrary]:
    """Ask pkg-config for a name, or for a requirement such as "libfoo >= 2"."""
    if not shutil.which("pkg-config"):
        raise UnavailableError(f"finding {requirement} needs pkg-config")

    def ask(*options: str) -> list[str]:
        return shlex.split(os.fsdecode(run_tool(["pkg-config", *options, "--", requirement])))

    try:
        cflags, libraries, static = ask("--cflags"), ask("--libs"), ask("--libs", "--static")
    except ToolError:
        raise UnavailableError(
            f"{requirement} is not installed, or not in PKG_CONFIG_PATH"
        ) from None
    folders = [Path(flag[2:]) for flag in libraries if flag.startswith("-L")]
    found = []
    for flag in (flag for flag in libraries if flag.startswith("-l")):
        names = [f"lib{flag[2:]}.so", f"lib{flag[2:]}.a"]
        files = [folder / name for folder in folders for name in names]
        files += [Path(compiler.run([f"-print-file-name={name}"]).strip()) for name in names]
        others = tuple(each for each in static if each != flag)
        for file in [each for each in files if each.is_absolute() and each.is_file()][:1]:
            found.append(
                BuiltLibrary(file.parent.resolve() / file.name, compiler, tuple(cflags), others)
            )
    if not found:
        raise UnavailableError(f"pkg-config names no file of {requirement} that exists")
    return found
