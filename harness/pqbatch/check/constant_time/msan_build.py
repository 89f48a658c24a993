"""Builds plug-ins and the runner for MemorySanitizer."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from pqbatch.base import paths
from pqbatch.check.constant_time import llvm_ir
from pqbatch.check.constant_time.build_cache import CachingCompiler
from pqbatch.check.constant_time.rebuild import Build, Builder
from pqbatch.errors import UnavailableError
from pqbatch.toolchain.build_recipe import BuildRecipe

_HERE = Path(__file__).parent
_INSTALL = "sudo apt-get install clang libclang-rt-dev"
# No vectorising, which would turn a scalar branch into a blend. Every caller keeps its frame.
_TO_IR = (
    *("-O1", "-fno-vectorize", "-fno-slp-vectorize", "-fno-lto"),
    *("-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"),
    *("-U_FORTIFY_SOURCE", "-DPQBATCH_NO_ASSEMBLY"),
)
# Optimising would undo llvm_ir's work. Nothing but secrets is to be marked.
_INSTRUMENT = (
    *("-O0", "-fPIC", "-w", "-fsanitize=memory", "-fsanitize-recover=memory"),
    *("-mllvm", "-msan-poison-stack=0", "-mllvm", "-msan-poison-undef=0"),
    "-fno-sanitize-memory-param-retval",
)
_REPORTERS = ("warning", "warning_with_origin", *(f"maybe_warning_{n}" for n in (1, 2, 4, 8)))


class SanitizingBuilder(Builder):
    def runner(self) -> Path:
        return self._once(paths.NATIVE, _link_runner).path

    def _compiler(self, recipe: BuildRecipe) -> CachingCompiler:
        self.runner()
        return _clang(recipe.directory)

    def _compile(self, compiler: CachingCompiler, words: Sequence[str]) -> Build:
        if (source := Path(words[-1])).suffix.lower() == ".s":
            raise UnavailableError(f"MemorySanitizer cannot follow the assembly in {source.name}")
        command = [*words, *_TO_IR]

        def fill(folder: Path) -> None:
            text = compiler.run(*command, "-S", "-emit-llvm", "-o", "-")
            rewritten = llvm_ir.rewrite(text.decode(errors="surrogateescape"))
            module = folder / "unit.ll"
            module.write_text(rewritten.text, encoding="utf-8", errors="surrogateescape")
            compiler.run(*_INSTRUMENT, "-c", module, "-o", folder / "unit.o")
            module.unlink()
            (folder / "gaps.json").write_text(json.dumps(rewritten.gaps))

        rules = Path(llvm_ir.__file__).read_bytes()
        folder = compiler.folder([compiler.run(*command, "-E"), command, rules, _INSTRUMENT], fill)
        return Build(folder / "unit.o", json.loads((folder / "gaps.json").read_bytes()))

    def _link_words(self, compiler: CachingCompiler) -> Sequence[str | Path]:
        control = self._compile(compiler, ["-fPIC", str(_HERE / "msan_control.c")])
        source = _HERE / "msan_reports.c"
        reports = compiler.file("reports.o", ["-O2", "-fPIC", "-c", source], source.read_bytes())
        return [control.path, reports, *(f"-Wl,--wrap=__msan_{each}" for each in _REPORTERS)]


def _clang(directory: str = ".") -> CachingCompiler:
    clang = os.environ.get("PQBATCH_CLANG") or "clang"
    if not shutil.which(clang):
        raise UnavailableError(f"MemorySanitizer needs {clang} ({_INSTALL})")
    return CachingCompiler([clang], directory)


def _link_runner() -> Build:
    clang, objects = _clang(), paths.NATIVE / "libpqbatch-runner-objects.a"
    if not objects.exists():
        raise UnavailableError(f"{objects} is missing; build pqbatch again")
    link: list[str | Path] = ["--driver-mode=g++", "-fsanitize=memory", "-pthread", "-rdynamic"]
    link += ["-Wl,--whole-archive", objects, "-Wl,--no-whole-archive"]
    link += [*paths.NATIVE.glob("libbenchmark.*"), "-Xlinker", f"-rpath={paths.NATIVE}"]
    try:
        return Build(clang.file("pqbatch-runner", link, objects.read_bytes()))
    except UnavailableError as reason:
        raise UnavailableError(f"{reason} (try {_INSTALL})") from None
