"""Links a folder's code with the adapter into a plug-in, writing nothing into that folder."""

import re
import shlex
from collections.abc import Mapping, Sequence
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
from pqbatch.wrap.compiler import BuildError, plugin_link_flags
from pqbatch.wrap.folder import CXX_SUFFIXES, SOURCE_SUFFIXES, inclusions, read_source
from pqbatch.wrap.habits import AT_THE_END, Habits, observe
from pqbatch.wrap.hints import Hints
from pqbatch.wrap.interface import RANDOM, Interface
from pqbatch.wrap.workshop import Workshop, plain_name

_ADAPTER = Path(__file__).with_name("adapter.c")
_GENERATOR = re.compile(r"(\w+_)?randombytes_?(\d*)")
_GENERATOR_FILES = re.compile(r"rng|random|drbg", re.IGNORECASE)
# The installed libraries that submissions assume, by their symbols.
_LIBRARIES = {
    "-lcrypto": r"(EVP|ERR|OPENSSL|AES|BN|RAND)_\w+|SHA\d+(_Init|_Update|_Final)?",
    "-lntl": r"_ZN.?3NTL.*",
    "-lgmp": r"__gmp.*",
}


class Linker:
    """The objects that an interface needs, ready to be made a plug-in."""

    def __init__(self, shop: Workshop, interface: Interface, hints: Hints) -> None:
        self._shop, self._interface = shop, interface
        self._named_generator = hints.functions.get(RANDOM)
        roots = [function.symbol for function in interface.functions.values()]
        self._objects, outside = shop.gather(roots, self._is_generator)
        generators = [each for each in outside if self._is_generator(each)]
        generators += own_generators.weaken_global(shop, self._objects, self._is_generator)
        generators = generators or own_generators.weaken_any(shop, self._objects, self._is_so_named)
        self._generators = _lanes_of(sorted(set(generators)))
        self._libraries = [
            flag for flag, own in _LIBRARIES.items() if any(re.fullmatch(own, s) for s in outside)
        ]
        if any(each.source.suffix in CXX_SUFFIXES for each in self._objects):
            self._libraries.append("-lstdc++")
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
        return bool(_GENERATOR.fullmatch(name)) or name == self._named_generator

    def notes(self) -> list[str]:
        """Return what was guessed or chosen, for the user to confirm."""
        shop, notes = self._shop, []
        if shop.folder.parts[0].guessed:
            notes.append(f"Sources: {' '.join(shop.relative(e.source) for e in self._objects)}")
            notes += [f"Left out: {first_error(each.output)}" for each in shop.failures.values()]
        if self._interface.lanes > 1:
            notes.append(f"Calls: {' '.join(map(str, self._interface.functions.values()))}")
        return notes

    def build(self, strings: Mapping[str, str], catalog: Catalog, output: Path) -> None:
        """`strings` are the plug-in's texts, but for those that the compiler knows."""
        compiler, machine = self._shop.compiler, catalog.machine
        declared = self._shop.folder.declared_features
        for feature in set(declared) - machine.features.keys():
            raise InputError(
                f"META.yml names an {unknown_name('CPU feature', feature, machine.features)}"
            )
        flags = [flag for flag in self._shop.flags if not flag.startswith("-std=")]
        features = {*declared, *compiler.features_used(flags, machine.features)}
        features -= compiler.features_used([], machine.features)
        strings = {
            **strings,
            "CPU_FEATURES": " ".join(sorted(features)),
            "COMPILER": compiler.version(),
            "FLAGS": shlex.join(self._shop.flags),
        }
        self._link(strings, self._habits(strings, catalog, output.with_name("probe.so")), output)
        recipe_path(output).write_text(self._recipe().as_json())

    def _recipe(self) -> BuildRecipe:
        """Return how to build the same again, once the scratch folder has gone."""
        shop, scratch = self._shop, self._shop.scratch
        commands = [[*self._adapter_flags(), _ADAPTER]]
        commands += [shop.command(each.source, each.part) for each in self._objects]
        spelled = [tuple(str(w).replace(str(scratch), GENERATED) for w in c) for c in commands]
        texts = (each for each in scratch.rglob("*") if each.suffix in (".h", *SOURCE_SUFFIXES))
        sources = [each.source for each in self._objects]
        headers = filter(None, inclusions(sources, shop.folder.path).values())
        return BuildRecipe(
            compiler=tuple(shop.compiler.command),
            libraries=tuple(self._libraries),
            units=tuple(TranslationUnit(sources=w[-1:], flags=w[:-1]) for w in spelled),
            directory=str(Path.cwd()),
            generated={str(each.relative_to(scratch)): read_source(each) for each in sorted(texts)},
            sha256=digests(e for e in [*sources, *headers] if not e.is_relative_to(scratch)),
        )

    def _adapter_flags(self) -> list[str | Path]:
        return ["-O2", "-fPIC", f"-I{self._shop.scratch}", f"-I{paths.NATIVE}/include"]

    def _habits(self, strings: Mapping[str, str], catalog: Catalog, probe: Path) -> Habits:
        interface = self._interface
        shares_generator = interface.lanes > 1 and set(self._generators.values()) == {None}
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
        shop, scratch = self._shop, self._shop.scratch
        (scratch / "wrapped.h").write_text(
            glue.header(self._interface, habits, self._generators, strings, self._traits)
        )
        adapter = scratch / "adapter.o"
        shop.compiler.run([*self._adapter_flags(), "-c", _ADAPTER, "-o", adapter])
        # The adapter comes first, so its randombytes is used where an object brings another.
        objects = [adapter, *(each.path for each in self._objects)]
        options = [*shop.flags, *self._libraries, "-lm", "-Wl,-z,muldefs,--gc-sections"]
        try:
            shop.compiler.run([*objects, *options, *plugin_link_flags(output)])
        except BuildError as error:
            shop.blame_failure(
                re.findall(r"undefined (?:reference to .|symbol: )(\w+)", error.output)
            )
            raise
        if not self._generators:
            raise InputError(
                "it never calls randombytes, so its results cannot be compared; name its "
                f"generator, which must take (bytes, length), with --function {RANDOM}=NAME"
            )


def _lanes_of(symbols: Sequence[str]) -> dict[str, int | None]:
    """Return the lane of each numbered generator, whether they count from 0 or from 1."""
    found = {symbol: _GENERATOR.fullmatch(plain_name(symbol)) for symbol in symbols}
    numbers = {symbol: int(match[2]) for symbol, match in found.items() if match and match[2]}
    first = min(numbers.values(), default=0) if len(numbers) == len(symbols) else 0
    return {symbol: numbers[symbol] - first if symbol in numbers else None for symbol in symbols}
