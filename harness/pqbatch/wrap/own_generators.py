"""Makes way for our generator where a scheme's objects define their own.

The compiler would inline it, or bind the calls to it. So its source is compiled again with the
definition weak, and the linker then takes the adapter's.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from pqbatch.errors import InputError
from pqbatch.wrap.compiler import CXX_SUFFIXES, BuildError
from pqbatch.wrap.prototypes import Prototype, find_prototype, is_used
from pqbatch.wrap.workshop import Compiled, Workshop, plain_name

_FUNCTION = re.compile(r"\b(\w+)\s*\(")
# A static function cannot be declared weak, so the assembler is told. The attributes keep the
# compiler from relying on its body.
_STATIC = """#ifdef __clang__
static {result} {name}() __attribute__((used, noinline, optnone));
#else
static {result} {name}() __attribute__((used, noipa));
#endif
__asm__(".weak {name}\\n.hidden {name}");
"""


def weaken_global(
    shop: Workshop, objects: Sequence[Compiled], is_generator: Callable[[str], bool]
) -> list[str]:
    """Return the generators that an object both defines and calls, now made to give way."""
    found = []
    for each in filter(_is_source_code, objects):
        own = {s: plain_name(s) for s, kind in each.defined.items() if kind in "TW"}
        found += _weaken(shop, each, {s: name for s, name in own.items() if is_generator(s)})
    return found


def weaken_any(
    shop: Workshop, objects: Sequence[Compiled], is_generator: Callable[[str], bool]
) -> list[str]:
    """Likewise for static functions too, and for those that only other objects call. It is slow,
    since it reads every source."""
    found = []
    needed = {symbol for each in objects for symbol in each.needed}
    for each in filter(_is_source_code, objects):
        names = set(_FUNCTION.findall(shop.preprocess(each.source, each.part)))
        symbols = {plain_name(symbol): symbol for symbol in each.defined}
        own = {symbols.get(name, name): name for name in sorted(filter(is_generator, names))}
        found += _weaken(shop, each, own, needed)
    return found


def _is_source_code(compiled: Compiled) -> bool:
    return compiled.source.suffix.lower() != ".s"


def _weaken(
    shop: Workshop, compiled: Compiled, names: dict[str, str], needed: Collection[str] = ()
) -> list[str]:
    """`names` has the plain name of each symbol."""
    if not (definitions := dict(_called_definitions(shop, compiled, names, needed))):
        return []
    header = shop.scratch / f"weak-{compiled.path.stem}.h"
    # Link-time optimisation would bind the calls after all.
    prelude, flags = "", ["-include", str(header), "-fno-lto"]
    for symbol, prototype in definitions.items():
        if symbol in compiled.defined:
            prelude += f"#pragma weak {symbol}\n"
        else:
            prelude += _STATIC.format(result=prototype.result, name=symbol)
            flags += _standard_before_c23(shop, compiled)
    header.write_text(prelude, encoding="utf-8")
    kinds = {}
    with suppress(BuildError):
        kinds = shop.compile_again(compiled, flags).defined
    for symbol in (symbol for symbol in definitions if kinds.get(symbol) != "W"):
        raise InputError(
            f"{shop.relative(compiled.source)} has a {plain_name(symbol)} of its own, which this "
            "compiler does not let ours replace; move it to a file of its own, such as rng.c"
        )
    return list(definitions)


def _standard_before_c23(shop: Workshop, compiled: Compiled) -> list[str]:
    """From C23 on, () declares a function with no parameters."""
    names_a_standard = any(flag.startswith("-std=") for flag in shop.flags)
    is_c = compiled.source.suffix not in CXX_SUFFIXES
    return ["-std=gnu17"] * (is_c and not names_a_standard)


def _called_definitions(
    shop: Workshop, compiled: Compiled, names: dict[str, str], needed: Collection[str]
) -> Iterator[tuple[str, Prototype]]:
    for symbol, name in names.items():
        code = shop.preprocess(compiled.source, compiled.part)
        prototype = find_prototype(name, code)
        if prototype and prototype.body and (symbol in needed or is_used(name, code)):
            if [each.is_pointer for each in prototype.parameters] != [True, False]:
                raise InputError(
                    f"{shop.relative(compiled.source)} has a {name} of its own, which ours cannot "
                    "replace, since it does not take (bytes, length)"
                )
            yield symbol, prototype
