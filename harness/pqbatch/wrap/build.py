"""Links a folder's code with the adapter into a plug-in, writing nothing into that folder."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import InputError, UnavailableError, unknown_name
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.execution import Executor
from pqbatch.toolchain.build_recipe import (
    GENERATED,
    BuildRecipe,
    TranslationUnit,
    digests,
    recipe_path,
)
from pqbatch.toolchain.tools import first_error
from pqbatch.wrap import glue, own_generators
from pqbatch.wrap.built_library import to_linker, usual_libraries
from pqbatch.wrap.compiler import CXX_SUFFIXES, BuildError, plugin_link_flags
from pqbatch.wrap.folder import SOURCE_SUFFIXES, inclusions, read_source
from pqbatch.wrap.habits import AT_THE_END, Habits, observe
from pqbatch.wrap.hints import Hints
from pqbatch.wrap.interface import RANDOM, Interface
from pqbatch.wrap.workshop import Workshop, plain_name

_ADAPTER = Path(__file__).with_name("adapter.c")
_GENERATOR = re.compile(r"(\w+_)?randombytes_?(\d*)")
_GENERATOR_FILES = re.compile(r"rng|random|drbg", re.IGNORECASE)


def is_named_as_generator(symbol: str) -> bool:
    return bool(_GENERATOR.fullmatch(plain_name(symbol)))


class Program:
    """The objects that some symbols need, ready to be linked with a source of ours."""

    def __init__(
        self, shop: Workshop, roots: Iterable[str], is_generator: Callable[[str], bool]
    ) -> None:
        self._shop = shop
        self.objects, outside = shop.gather(roots, is_generator)
        self.generators = [each for each in outside if is_generator(each)]  # which ours must define
        self._libraries = [] if shop.folder.library else usual_libraries(outside)
        if any(each.source.suffix in CXX_SUFFIXES for each in self.objects):
            self._libraries.append("-lstdc++")

    def facts(self, catalog: Catalog) -> dict[str, str]:
        """Return the plug-in's texts that the compiler knows. It knows none of a built library."""
        shop, machine = self._shop, catalog.machine
        declared = shop.folder.declared_features
        for feature in set(declared) - machine.features.keys():
            raise InputError(
                f"META.yml names an {unknown_name('CPU feature', feature, machine.features)}"
            )
        flags = [flag for flag in shop.flags if not flag.startswith("-std=")]
        features = {*declared, *shop.compiler.features_used(flags, machine.features)}
        features -= shop.compiler.features_used([], machine.features)
        return {
            "CPU_FEATURES": " ".join(sorted(features)),
            "COMPILER": "" if shop.folder.library else shop.compiler.version(),
            "FLAGS": "" if shop.folder.library else shlex.join(shop.flags),
        }

    def link(self, ours: Path, output: Path) -> None:
        shop, library = self._shop, self._shop.folder.library
        own_flags = ["-O2", "-fPIC", f"-I{shop.scratch}", f"-I{paths.NATIVE}/include"]
        adapter = shop.scratch / "adapter.o"
        shop.compiler.run([*own_flags, "-c", ours, "-o", adapter])
        code = library.link_flags(output) if library else [each.path for each in self.objects]
        options = [*shop.flags, *self._libraries, "-lm", "-Wl,-z,muldefs,--gc-sections"]
        try:
            # Ours comes first, so its randombytes is used where an object brings another.
            shop.compiler.run([adapter, *code, *options, *self._plugin_flags(output)])
        except BuildError as error:
            shop.blame_failure(
                re.findall(r"undefined (?:reference to .|symbol: )(\w+)", error.output)
            )
            raise
        if not library:
            recipe_path(output).write_text(self._recipe([*own_flags, ours]).as_json())

    def _plugin_flags(self, output: Path) -> list[str]:
        """A shared library finds our randombytes only among the plug-in's exports."""
        library = self._shop.folder.library
        if not (library and library.is_shared):
            return plugin_link_flags(output)
        exports = self._shop.scratch / "exports.map"
        names = "; ".join(["pqbatch_plugin_entry", *self.generators])
        exports.write_text(f"{{ global: {names}; local: *; }};")
        folders = [flag[2:] for flag in self._shop.flags if flag.startswith("-L")]
        search = to_linker(f"-rpath={Path(folder).absolute()}" for folder in folders)
        return [*search, "-Wl,--no-allow-shlib-undefined", *plugin_link_flags(output, exports)]

    def _recipe(self, own_command: Sequence[str | Path]) -> BuildRecipe:
        """Return how to build the same again, once the scratch folder has gone."""
        shop, scratch = self._shop, self._shop.scratch
        commands = [own_command, *(shop.command(each.source, each.part) for each in self.objects)]
        spelled = [tuple(str(w).replace(str(scratch), GENERATED) for w in c) for c in commands]
        texts = (each for each in scratch.rglob("*") if each.suffix in (".h", *SOURCE_SUFFIXES))
        sources = [each.source for each in self.objects]
        headers = filter(None, inclusions(sources, shop.folder.path).values())
        return BuildRecipe(
            compiler=tuple(shop.compiler.command),
            libraries=tuple(self._libraries),
            units=tuple(TranslationUnit(sources=w[-1:], flags=w[:-1]) for w in spelled),
            directory=str(Path.cwd()),
            generated={str(each.relative_to(scratch)): read_source(each) for each in sorted(texts)},
            sha256=digests(e for e in [*sources, *headers] if not e.is_relative_to(scratch)),
        )


class Linker:
    """The program of a KEM or a signature scheme, with our randomness in place of its own."""

    def __init__(self, shop: Workshop, interface: Interface, hints: Hints) -> None:
        self._shop, self._interface = shop, interface
        self._named_generator = hints.functions.get(RANDOM)
        roots = [function.symbol for function in interface.functions.values()]
        self._program = Program(shop, roots, self._is_generator)
        self._objects, generators = self._program.objects, self._program.generators
        if not (shop.folder.library or interface.is_seeded):
            generators += own_generators.weaken_global(shop, self._objects, self._is_generator)
            generators += (
                []
                if generators
                else own_generators.weaken_any(shop, self._objects, self._is_so_named)
            )
        self._generators = _lanes_of(sorted(set(generators)))
        claims = hints.claims_constant_time or shop.folder.claims_constant_time
        needed = {plain_name(symbol) for each in self._objects for symbol in each.needed}
        self._traits = ["PQBATCH_CLAIMS_CONSTANT_TIME"] * claims
        self._traits += ["PQBATCH_DECLASSIFIES"] * ("crypto_declassify" in needed)

    def _is_generator(self, symbol: str) -> bool:
        name = plain_name(symbol)
        found = _GENERATOR.fullmatch(name)
        if not found or not found[1]:
            return bool(found) or name == self._named_generator
        # With a prefix it may be a function of the scheme, unless a generator's file has it.
        definers = self._shop.definers.get(symbol, [])
        return all(_GENERATOR_FILES.search(each.source.name) for each in definers)

    def _is_so_named(self, name: str) -> bool:
        return is_named_as_generator(name) or name == self._named_generator

    def notes(self) -> list[str]:
        """Return what was guessed or chosen, for the user to confirm."""
        shop, notes = self._shop, []
        if shop.folder.parts[0].guessed:
            notes.append(f"Sources: {' '.join(shop.relative(e.source) for e in self._objects)}")
            notes += [f"Left out: {first_error(each.output)}" for each in shop.failures.values()]
        if self._interface.lanes > 1 or self._interface.is_seeded or shop.folder.library:
            notes.append(f"Calls: {' '.join(map(str, self._interface.functions.values()))}")
        return notes

    def build(self, strings: Mapping[str, str], catalog: Catalog, output: Path) -> None:
        """`strings` are the plug-in's texts, but for those that the compiler knows."""
        strings = {**strings, **self._program.facts(catalog)}
        self._link(strings, self._habits(strings, catalog, output.with_name("probe.so")), output)

    def _habits(self, strings: Mapping[str, str], catalog: Catalog, probe: Path) -> Habits:
        interface = self._interface
        shares_generator = interface.lanes > 1 and set(self._generators.values()) == {None}
        shares_generator &= not interface.is_seeded
        if not shares_generator and "open" not in interface.functions:
            return Habits()
        self._link(strings, Habits(), probe)
        (implementation,) = Catalog(catalog.launch).add_plugin(probe)
        if reason := catalog.why_not_runnable(implementation):
            if shares_generator:
                raise UnavailableError(f"wrapping it means running it, and {reason}")
            return Habits(message_at=AT_THE_END)
        with Executor(catalog.launch) as executor:
            return observe(executor, implementation, interface, shares_generator)

    def _link(self, strings: Mapping[str, str], habits: Habits, output: Path) -> None:
        (self._shop.scratch / "wrapped.h").write_text(
            glue.header(self._interface, habits, self._generators, strings, self._traits)
        )
        self._program.link(_ADAPTER, output)
        if not (self._generators or self._interface.is_seeded):
            raise InputError(
                "it never calls randombytes, so its results cannot be compared; name its "
                f"generator, which must take (bytes, length), with --function {RANDOM}=NAME, or "
                "name functions that take their coins, as in --function keygen=keypair_derand"
            )


def _lanes_of(symbols: Sequence[str]) -> dict[str, int | None]:
    """Return the lane of each numbered generator, whether they count from 0 or from 1."""
    found = {symbol: _GENERATOR.fullmatch(plain_name(symbol)) for symbol in symbols}
    numbers = {symbol: int(match[2]) for symbol, match in found.items() if match and match[2]}
    first = min(numbers.values(), default=0) if len(numbers) == len(symbols) else 0
    return {symbol: numbers[symbol] - first if symbol in numbers else None for symbol in symbols}
