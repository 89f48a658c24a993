"""Compiles a folder's parts in a scratch folder, and picks the objects that a scheme needs."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pqbatch.errors import InputError
from pqbatch.plugins.machine import usable_cores
from pqbatch.plugins.runner import Launch
from pqbatch.wrap.compiler import BuildError, Compiler, flags_for, flags_of_language, native_flags
from pqbatch.wrap.folder import SUPPORT, Folder, SourcePart, without_comments
from pqbatch.wrap.preprocessor import Preprocessor, write_headers

_MAIN = re.compile(r"\bmain\s*\(")


@dataclass(frozen=True, eq=False)
class Compiled:
    source: Path
    part: int
    path: Path
    defined: dict[str, str]  # nm's letter for each symbol
    needed: tuple[str, ...]


def plain_name(symbol: str) -> str:
    """Return the name in the source, also of a C++ function outside any namespace."""
    mangled = re.match(r"_Z(\d+)", symbol)
    return symbol[mangled.end() :][: int(mangled[1])] if mangled else symbol


class Workshop:
    def __init__(
        self,
        folder: Folder,
        compiler: Compiler,
        extra: Sequence[str],
        launch: Launch,
        scratch: Path,
    ) -> None:
        self.folder = folder
        self.compiler = compiler
        self.scratch = scratch
        native = native_flags(launch.target, extra) * folder.is_for_this_cpu
        declared = flags_for(folder.declared_features, launch.architecture)
        self.flags = ["-O3", *declared, *native, *folder.flags, *extra]
        self.failures: dict[Path, BuildError] = {}  # of spare sources
        self._failed_code: dict[Path, str] = {}
        self._own_flags: dict[Path, Sequence[str]] = {}
        self._preprocessed: dict[Path, str] = {}
        write_headers(scratch / "shared", folder.headers)
        for index, part in enumerate(folder.parts):
            write_headers(scratch / f"{index}", part.headers)

    def notes(self) -> list[str]:
        """Return what the code was taken for, and how it is built."""
        built = f"Built with {' '.join(self.flags)}"
        if {"-march=native", "-mcpu=native"}.intersection(self.flags):
            built += ", so for every instruction set of this processor"
        return [f"Read as {self.folder.provenance}", *[built] * (not self.folder.library)]

    def command(self, source: Path, part: int = 0) -> list[str | Path]:
        own: SourcePart = self.folder.parts[part]
        # Ours come after the scheme's headers, and before those of SUPERCOP's harness.
        ours = [self.scratch / "shared", SUPPORT]
        early = own.includes[:1] if self.folder.layout == "supercop" else own.includes
        folders = [self.scratch / f"{part}", *early, *ours, *own.includes[len(early) :]]
        flags = [*flags_of_language(self.flags, source), *self._own_flags.get(source, ())]
        defines = [f"-D{each}" for each in own.defines]
        # Hidden symbols are called directly, as in a static build, and not through the PLT.
        code = ["-fPIC", "-fvisibility=hidden"]
        return [*(f"-I{each}" for each in folders), *defines, *flags, *code, source]

    def preprocess(self, source: Path, part: int = 0) -> str:
        if source not in self._preprocessed:
            self._preprocessed[source] = self.compiler.run(
                [*self.command(source, part), "-E", "-P"]
            )
        return self._preprocessed[source]

    @cached_property
    def objects(self) -> list[Compiled]:
        if library := self.folder.library:
            return [Compiled(library.file, 0, library.file, library.defined, library.referenced)]
        parts = self.folder.parts
        jobs = [(source, index) for index, part in enumerate(parts) for source in part.sources]
        pool = ThreadPoolExecutor(usable_cores())
        try:
            made = list(pool.map(self._compile, range(len(jobs)), jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        self.failures = {
            source: self.failures[source] for source, _ in jobs if source in self.failures
        }
        return [e for e in made if e and not (parts[e.part].guessed and "main" in e.defined)]

    def _compile(self, number: int, job: tuple[Path, int]) -> Compiled | None:
        source, part = job
        path = self.scratch / f"{number}-{source.stem}.o"
        try:
            self.compiler.run([*self.command(source, part), "-c", "-o", path])
        except BuildError as error:
            if not self.folder.parts[part].spare:
                raise
            if source.exists():
                self._record_failure(source, self.folder.parts[part], error)
            return None
        return self._with_symbols(source, part, path)

    def _record_failure(self, source: Path, part: SourcePart, error: BuildError) -> None:
        """That of a program is of no interest."""
        part = replace(part, headers={**self.folder.headers, **part.headers})
        code = Preprocessor(self.compiler, self.flags, self.folder.path).code(source, part)
        if not (_MAIN.search(code) and _MAIN.search(without_comments(source))):
            self.failures[source], self._failed_code[source] = error, code

    def compile_again(self, compiled: Compiled, flags: Sequence[str]) -> Compiled:
        """Replace an object by one with more flags, which its source keeps from then on."""
        self._own_flags[compiled.source] = flags
        command = self.command(compiled.source, compiled.part)
        self.compiler.run([*command, "-c", "-o", compiled.path])
        return self._with_symbols(compiled.source, compiled.part, compiled.path)

    def _with_symbols(self, source: Path, part: int, path: Path) -> Compiled:
        symbols = {name: kind for name, kind, *_ in self.compiler.symbols(path)}
        defined = {name: kind for name, kind in symbols.items() if kind not in "Uvw"}
        needed = tuple(name for name, kind in symbols.items() if kind == "U")
        return Compiled(source, part, path, defined, needed)

    @cached_property
    def definers(self) -> dict[str, list[Compiled]]:
        found: dict[str, list[Compiled]] = {}
        for each in self.objects:
            for symbol in each.defined:
                found.setdefault(symbol, []).append(each)
        return found

    def definer(self, symbol: str) -> Compiled:
        strong = [each for each in self.definers[symbol] if each.defined[symbol] in "TDRB"]
        first = (strong or self.definers[symbol])[0]
        rivals = [each for each in strong if each.part == first.part]
        if len(rivals) > 1 and self.folder.parts[first.part].guessed:
            files = " and ".join(self.relative(each.source) for each in rivals[:4])
            raise InputError(
                f"{files} each define {plain_name(symbol)}; name the sources with --source"
            )
        return first

    def gather(
        self, roots: Iterable[str], is_ours: Callable[[str], bool]
    ) -> tuple[list[Compiled], list[str]]:
        """Return the objects that the roots need, and the symbols that are left to others."""
        chosen: set[Compiled] = set()
        pending, seen, outside = list(roots), set(), []
        while pending:
            if (symbol := pending.pop()) in seen:
                continue
            seen.add(symbol)
            if is_ours(symbol) or symbol not in self.definers:
                outside.append(symbol)
            elif (found := self.definer(symbol)) not in chosen:
                chosen.add(found)
                pending += found.needed
        return [each for each in self.objects if each in chosen], sorted(outside)

    def blame_failure(self, names: Iterable[str]) -> None:
        """Raise the error of a source that was left out and might have had one of the names."""
        for name in names:
            for source, error in self.failures.items():
                texts = without_comments(source), self._failed_code[source]
                if all(re.search(rf"\b{re.escape(name)}\b", text) for text in texts):
                    raise error

    def relative(self, source: Path) -> str:
        own = source.is_relative_to(self.folder.path)
        return str(source.relative_to(self.folder.path) if own else source)
