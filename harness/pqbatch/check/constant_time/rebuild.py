"""Builds a plug-in again from its recipe, with its declassification switched on."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pqbatch.base import paths
from pqbatch.check.constant_time.build_cache import CachingCompiler, cache_folder
from pqbatch.errors import UnavailableError
from pqbatch.plugins.machine import usable_cores
from pqbatch.toolchain.build_recipe import GENERATED, BuildRecipe, read_recipe

# Lines and inlined functions, in a form that binutils and valgrind 3.19 read.
_FOLLOWED = ("-gdwarf-4", "-g1", "-w", "-fPIC", f"-include{Path(__file__).parent}/declassify.h")


@dataclass(frozen=True)
class Build:
    path: Path
    gaps: Sequence[str] = ()  # what in it cannot be followed


class Builder:
    """With the plug-in's own compiler and flags. Any thread may ask; each thing is tried once."""

    def __init__(self) -> None:
        self._outcomes: dict[Path, Build | UnavailableError] = {}
        self._locks: dict[Path, threading.Lock] = {}

    def build(self, plugin: Path) -> Build:
        return self._once(plugin, lambda: self._build(plugin))

    def _once(self, key: Path, make: Callable[[], Build]) -> Build:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._outcomes:
                try:
                    self._outcomes[key] = make()
                except UnavailableError as reason:
                    self._outcomes[key] = reason
                except OSError as error:
                    self._outcomes[key] = UnavailableError(
                        f"cannot build in {cache_folder()}: {error.strerror}; set PQBATCH_CACHE"
                    )
        if isinstance(outcome := self._outcomes[key], UnavailableError):
            raise outcome
        return outcome

    def _build(self, plugin: Path) -> Build:
        recipe = read_recipe(plugin)
        compiler = self._compiler(recipe)
        commands = list(_commands(compiler, recipe))
        with ThreadPoolExecutor(usable_cores()) as pool:
            units = list(pool.map(lambda words: self._compile(compiler, words), commands))
        link = ["-shared", *(unit.path for unit in units), *self._link_words(compiler)]
        link += [
            *recipe.libraries,
            "-lstdc++",
            "-lm",
            "-Wl,-z,muldefs,-z,noexecstack,--gc-sections",
        ]
        link += ["-Xlinker", f"--version-script={paths.NATIVE / 'plugin.map'}"]
        return Build(compiler.file(plugin.name, link), [gap for e in units for gap in e.gaps])

    def _compiler(self, recipe: BuildRecipe) -> CachingCompiler:
        return CachingCompiler(recipe.compiler, recipe.directory)

    def _compile(self, compiler: CachingCompiler, words: Sequence[str]) -> Build:
        """The last word is the source."""
        is_plain_assembly = words[-1].endswith(".s")
        source = Path(words[-1]).read_bytes() if is_plain_assembly else compiler.run(*words, "-E")
        return Build(compiler.file("unit.o", [*words, "-c"], source))

    def _link_words(self, compiler: CachingCompiler) -> Sequence[str | Path]:
        return ()


def _commands(compiler: CachingCompiler, recipe: BuildRecipe) -> Iterator[list[str]]:
    def write_generated(folder: Path) -> None:
        for name, text in recipe.generated.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", errors="replace")

    folder = str(compiler.folder([recipe.generated], write_generated))
    for unit in recipe.units:
        for source in unit.sources:
            *flags, name = (word.replace(GENERATED, folder) for word in (*unit.flags, source))
            yield [*flags, *_FOLLOWED, str(Path(recipe.directory, name))]
