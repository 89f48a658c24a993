"""Builds an adapter and its library, in C, Rust or Go, ready to be linked."""

import fcntl
import hashlib
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pqbatch.base import paths
from pqbatch.base.progress import say
from pqbatch.base.text import decode, text_of
from pqbatch.errors import InputError, UnavailableError
from pqbatch.plugins.machine import Machine, usable_cores
from pqbatch.toolchain.tools import ToolError, first_error, run_tool
from pqbatch.wrap.adapters import Adapter, CLibrary, LibraryCrate
from pqbatch.wrap.built_library import BuiltLibrary, find_libraries, installed_libraries
from pqbatch.wrap.compiler import BuildError, Compiler
from pqbatch.wrap.crates import cargo_cause, fetch_crates

INCLUDE = paths.NATIVE / "include"
_NATIVE = "-march=native"
_RUST_NATIVE = "-Ctarget-cpu=native"


@dataclass(frozen=True)
class BuiltAdapter:
    adapter: Adapter
    code: Path  # an object or an archive that defines adapter_open
    compiler: str  # and flags: those of the library's own code, as far as they are known
    flags: str
    source: str
    library: BuiltLibrary | None = None
    is_native: bool = False
    versions: Mapping[str, str] = field(default_factory=dict)  # of its crates
    link_options: Sequence[str] = ()

    def link_flags(self, output: Path) -> list[str]:
        library = self.library.link_flags(output) if self.library else []
        usual = ["-pthread", "-ldl", "-lm", "-Wl,--gc-sections"]
        return [str(self.code), *library, *self.link_options, *usual]


def installed_copy(wanted: CLibrary | None, compiler: Compiler) -> BuiltLibrary:
    """Raise UnavailableError if the system does not have it."""
    if not (wanted and wanted.installed):
        raise UnavailableError("it has to be built")
    for library in filter(wanted.is_it, installed_libraries(wanted.installed, compiler)):
        return library
    raise UnavailableError(f"the installed {wanted.installed} does not define {wanted.symbol}")


def crate_needed(adapter: Adapter, compiler: Compiler) -> LibraryCrate | None:
    """Return the crate that its C library must be built from, if that is not installed."""
    try:
        if adapter.library:
            installed_copy(adapter.library, compiler)
    except UnavailableError:
        if adapter.library and adapter.library.crate:
            return adapter.library.crate
        raise
    return None


def require_tools(adapter: Adapter, crate: LibraryCrate | None) -> None:
    own = {"Rust": {"cargo": ""}, "Go": {"go": ""}}.get(adapter.language, {})
    tools = own | adapter.tools | ({"cargo": ""} | crate.tools if crate else {})
    for tool, least in tools.items():
        if not shutil.which(tool, path=_search_path()):
            raise UnavailableError(f"it needs {tool}, which is not installed")
        if least and _numbers(found := _version(tool, adapter.folder)) < _numbers(least):
            raise UnavailableError(f"it needs {tool} {least} or later, and this one is {found}")


def build_adapter(
    adapter: Adapter,
    compiler: Compiler,
    machine: Machine,
    scratch: Path,
    library: BuiltLibrary | None = None,
    flags: Sequence[str] = (),
) -> BuiltAdapter:
    """Without a `library`, it takes the installed one or builds its crate's."""
    crate = None if library else crate_needed(adapter, compiler)
    require_tools(adapter, crate)
    flags = [*adapter.flags, *flags]
    if adapter.language == "Rust":
        return _build_rust(adapter, flags, scratch)
    if adapter.language == "Go":
        return _build_go(adapter, flags, compiler, scratch)
    if crate:
        library = _from_crate(crate, compiler, machine)
    elif adapter.library and not library:
        library = installed_copy(adapter.library, compiler)
    code, own = scratch / "adapter.o", ["-O3", *[_NATIVE] * adapter.native, *flags]
    includes = [f"-I{INCLUDE}", *(library.cflags if library else ())]
    try:
        compiler.run([*own, *includes, "-fPIC", "-c", adapter.folder / "adapter.c", "-o", code])
    except BuildError as error:
        if library and (refusal := re.search(r'#\s*error "(.*)"', error.output)):
            raise InputError(f"{library.file} will not do: {refusal[1]}") from None
        raise InputError(f"{adapter.name} does not compile: {first_error(error.output)}") from None
    built = BuiltAdapter(
        adapter, code, compiler.version(), shlex.join(own), "", library, adapter.native, {}, flags
    )
    if crate:
        origin = f"the crate {crate.crate.folder_name}"
        return replace(built, flags=_NATIVE * crate.native, source=origin, is_native=crate.native)
    if library:
        return replace(built, compiler="", flags="", source=library.provenance)
    return built


def _build_rust(adapter: Adapter, own_flags: Sequence[str], scratch: Path) -> BuiltAdapter:
    words = [*[_RUST_NATIVE] * adapter.native, *os.environ.get("RUSTFLAGS", "").split(), *own_flags]
    flags = " ".join(words)
    lock = adapter.folder / "Cargo.lock"
    command = ["cargo", "rustc", "--release", "--lib", "--crate-type=staticlib"]
    command += [f"--target-dir={scratch}", *["--locked"] * lock.exists()]
    try:
        _run(command, adapter.folder, RUSTFLAGS=flags, PQBATCH_INCLUDE=str(INCLUDE))
    except ToolError as error:
        compilers = re.search(r"^error(\[\w+\])?: (.*)\n *--> (.*)", str(error), re.MULTILINE)
        cause = f"{compilers[3]}: {compilers[2]}" if compilers else cargo_cause(str(error))
        cause += "; run `cargo update` there" * ("--locked" in cause)
        raise InputError(f"cargo could not build {adapter.name}: {cause}") from None
    (code,) = scratch.glob("**/release/*.a")
    return BuiltAdapter(
        adapter,
        code,
        decode(_run(["rustc", "--version"], adapter.folder)).strip(),
        f"--release {flags}".strip(),
        "",
        is_native=adapter.native,
        versions=locked_versions(adapter),
    )


def locked_versions(adapter: Adapter, direct_only: bool = False) -> dict[str, str]:
    """Return the version of each crate in its Cargo.lock."""
    lock = adapter.folder / "Cargo.lock"
    found = re.findall(r'name = "(.*)"\nversion = "(.*)"', text_of(lock) if lock.exists() else "")
    direct = re.findall(r"^([\w-]+)[ .=]", text_of(adapter.folder / "Cargo.toml"), re.MULTILINE)
    return {name: version for name, version in found if name in direct or not direct_only}


def _build_go(
    adapter: Adapter, flags: Sequence[str], compiler: Compiler, scratch: Path
) -> BuiltAdapter:
    code = scratch / "adapter.a"
    command = ["go", "build", "-buildmode=c-archive", "-buildvcs=false", "-trimpath", f"-o={code}"]
    cgo = {"CGO_ENABLED": "1", "CC": shlex.join(compiler.command), "CPATH": str(INCLUDE)}
    try:
        _run([*command, *flags], adapter.folder, **cgo)
    except ToolError as error:
        cause = next(line for line in str(error).splitlines() if not line.startswith("#"))
        raise InputError(f"go could not build {adapter.name}: {cause}") from None
    return BuiltAdapter(
        adapter, code, f"Go {_version('go', adapter.folder)}", shlex.join(flags), ""
    )


def _from_crate(crate: LibraryCrate, compiler: Compiler, machine: Machine) -> BuiltLibrary:
    """Such a build takes minutes, so it is kept."""
    key = repr([crate, compiler.version(), machine.cpu, os.environ.get("CFLAGS")])
    prefix = cache_folder() / f"{crate.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "done").exists():
            say(f"Building the crate {crate.crate.folder_name}: {rough_time(crate.seconds)}.")
            _build_crate(crate, compiler, prefix)
            (prefix / "done").touch()
    return find_libraries(str(prefix), compiler)[0]


def _build_crate(crate: LibraryCrate, compiler: Compiler, prefix: Path) -> None:
    for name in ("lib", "include"):
        shutil.rmtree(prefix / name, ignore_errors=True)
        (prefix / name).mkdir()
    with tempfile.TemporaryDirectory(prefix=".build-", dir=prefix) as scratch:
        source = fetch_crates({crate.crate}, Path(scratch)) / crate.crate.folder_name
        try:
            _run(
                ["sh", "-ec", crate.build],
                source,
                PREFIX=str(prefix),
                JOBS=str(usable_cores()),
                CC=shlex.join(compiler.command),
                CMAKE_GENERATOR="Unix Makefiles",
                GIT_CEILING_DIRECTORIES=scratch,
            )
        except ToolError as error:
            (prefix / "log").write_text(str(error), encoding="utf-8")
            cause = f"{first_error(str(error))} (see {prefix / 'log'})"
            raise InputError(f"the crate {crate.name} does not build: {cause}") from None


def cache_folder() -> Path:
    return paths.user_cache() / "peers"


def rough_time(seconds: int) -> str:
    return f"about {seconds} s" if seconds < 90 else f"about {round(seconds / 60)} min"


def _search_path() -> str:
    """A checkout's environment has a CMake."""
    return os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])


def _run(command: Sequence[str], folder: Path, **variables: str) -> bytes:
    return run_tool(command, folder, {"PATH": _search_path(), **variables})


def _version(tool: str, folder: Path) -> str:
    """In the adapter's folder, since a file there may choose the toolchain."""
    try:
        said = decode(_run([tool, "version" if tool == "go" else "--version"], folder))
    except ToolError as error:
        raise UnavailableError(f"{tool} does not start: {first_error(str(error))}") from None
    return next(iter(re.findall(r"\d+\.\d+(?:\.\d+)?", said)), "0")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
