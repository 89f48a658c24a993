"""Makes a plug-in of one function, such as an NTT or a permutation."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pqbatch.base import fileio, paths
from pqbatch.errors import InputError, command_line, unknown_name
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.wrap import naming
from pqbatch.wrap.build import Program, is_named_as_generator
from pqbatch.wrap.compiler import Compiler, c_string
from pqbatch.wrap.hints import Hints, UnsureError, has_level, level_of
from pqbatch.wrap.install import Wrapped, install
from pqbatch.wrap.layouts import read_layout
from pqbatch.wrap.routine_spelling import Buffer, Routine
from pqbatch.wrap.workshop import Workshop, plain_name

_ALIGNMENT = 64
# The buffers of one item: so many that entering the plug-in costs nothing beside their calls, and
# so few that they stay in the first cache.
_ITEM_BYTES, _MOST_CALLS = 16 << 10, 256
_DATA = """# `wrap --routine` wrote this, and `unwrap` removes it.
format_version = 1

[primitives."{name}"]
kind = "map"
batches = [1, 2, 4, 8]
block = "call"
blocks_per_item = {calls}
"""


def wrap_routine(
    directory: Path | None,
    launch: Launch,
    name: str,
    flags: Sequence[str],
    hints: Hints,
    suffix: str = "",
    keep: bool = True,
) -> Wrapped:
    routine = Routine.parse(hints.routine)
    folder = read_layout(directory, launch.architecture, hints, flags)
    name = naming.full_name(replace(folder, scheme=routine.name), "", name, hints.lanes, launch)
    name = naming.with_suffix(name, suffix)
    primitive, _, implementation = name.partition("/")
    with tempfile.TemporaryDirectory(prefix="pqbatch-wrap-") as scratch:
        shop = Workshop(
            folder, Compiler(launch.target, hints.compiler), flags, launch, Path(scratch)
        )
        symbols = find_symbols(shop, hints)
        program = Program(shop, symbols.values(), is_named_as_generator)
        notes = [*shop.notes(), f"Calls {plain_name(symbols[routine.name])}."]

        def build(catalog: Catalog, output: Path) -> None:
            rivals = [each.name for each in catalog.of_primitive(primitive)]
            alike = catalog.implementations.get(f"{primitive}/{hints.same_as}")
            if hints.same_as and not alike:
                raise unknown_name(f"implementation of {primitive}", hints.same_as, rivals)
            if rivals and not alike:
                notes.append(f"To compare its outputs with a rival's, add --same-as {rivals[0]}.")
            if rivals:
                command = command_line(["run", primitive, "--baseline", rivals[0]])
                notes.append(f"To compare their times: {command}")
            baseline = hints.baseline
            if hints.lanes > 1:
                baseline = baseline or naming.choose_baseline(name, hints.lanes, catalog)
            calls = catalog.primitive(primitive).blocks_per_item
            macros = _layout(routine, symbols, hints.lanes, calls)
            if alike:
                _require_same_sizes(macros, calls, str(alike), catalog)
            texts = program.facts(catalog) | {
                "PRIMITIVE": primitive,
                "NAME": implementation,
                "BASELINE": baseline,
                "FORM": alike.form if alike else implementation,
                "SOURCE": f"{plain_name(symbols[routine.name])} of {folder.provenance}",
            }
            macros |= {key: c_string(text) for key, text in texts.items()}
            macros["TRAITS"] = "PQBATCH_CLAIMS_CONSTANT_TIME" if hints.claims_constant_time else 0
            lines = [*_declarations(routine, symbols, program.generators)]
            lines += [f"#define ROUTINE_{key} {value}" for key, value in macros.items()]
            (shop.scratch / "routine.h").write_text("\n".join([*lines, ""]))
            program.link(Path(__file__).with_suffix(".c"), output)

        with _described(primitive, routine, launch):
            wrapped = install(name, launch, build, keep)
    return replace(wrapped, notes=notes)


def find_symbols(shop: Workshop, hints: Hints) -> dict[str, str]:
    """Return the symbol of the routine, and then of each table that it is given."""
    routine = Routine.parse(hints.routine)
    names = [routine.name, *(each for each in routine.arguments if isinstance(each, str))]
    return {name: _symbol(name, shop, hints) for name in names}


def _symbol(name: str, shop: Workshop, hints: Hints) -> str:
    """Most projects put a prefix before their names, by a macro."""
    symbols = {plain_name(symbol): symbol for symbol in shop.definers if "." not in symbol}
    found = [name] if name in symbols else sorted(s for s in symbols if s.endswith(f"_{name}"))
    found = [each for each in found if has_level(each, level_of(hints.primitive))] or found
    # NS_ntt is meant rather than NS_poly_ntt, or the _NS_ntt that assembly defines for macOS.
    shortest = min(found, key=len, default="")
    if all(each.lstrip("_").startswith(shortest.removesuffix(name)) for each in found):
        found = [shortest] * bool(found)
    if len(found) > 1:
        likeliest = hints.routine.replace(name, shortest, 1)
        raise UnsureError(f"{name} could be {' or '.join(found[:4])}", routine=likeliest)
    if not found:
        shop.blame_failure([name])
        near = [each for each in symbols if name.lower() in each.lower()] or symbols
        raise unknown_name("symbol", name, near, " (a static function cannot be called)")
    return symbols[found[0]]


@contextmanager
def _described(primitive: str, routine: Routine, launch: Launch) -> Iterator[None]:
    """Give the primitive its data, for as long as it has a plug-in. The first routine decides how
    many calls an item is, since rivals must have the same."""
    data = naming.routine_data(primitive)
    naming.remove_unused_data(primitive)
    if not data.exists():
        if any(each.name == primitive for each in Catalog.discover(launch).primitives()):
            raise UnsureError(
                f"{primitive} is another kind of primitive, so the routine needs a name of its own",
                primitive=naming.slug(f"{primitive}-{routine.name}"),
            )
        calls = _ITEM_BYTES // sum(each.bytes for each in routine.buffers)
        paths.require_writable(data.parent)
        fileio.replace_file(
            data, _DATA.format(name=primitive, calls=min(max(calls, 2), _MOST_CALLS))
        )
    try:
        yield
    finally:
        naming.remove_unused_data(primitive)


def _layout(routine: Routine, symbols: dict[str, str], lanes: int, calls: int) -> dict[str, object]:
    rows, values, start = [], [], 0
    for each in routine.arguments:
        if not isinstance(each, Buffer):
            is_table = isinstance(each, str)
            values.append(f"table_{[*symbols].index(str(each))}" if is_table else f"{each}ULL")
            continue
        end = start + (lanes * each.bytes // _ALIGNMENT + 1) * _ALIGNMENT
        cells = [each.is_input, each.is_output, each.is_interleaved, start, end]
        cells += [each.element_bytes, each.count, each.bound]
        rows.append(f"{{{', '.join(f'{int(cell)}U' for cell in cells)}}}")
        values.append(f"(frame) + {start}")
        start = end
    return {
        "BUFFERS": ", ".join(rows),
        "CALL(frame)": f"routine({', '.join(values)})",
        "FRAME_BYTES": start,
        "ALIGNMENT": _ALIGNMENT,
        "LANES": lanes,
        "CALLS": calls,
        "INPUT_BYTES": max(1, calls * sum(b.bytes for b in routine.buffers if b.is_input)),
        "OUTPUT_BYTES": calls * sum(b.bytes for b in routine.buffers if b.is_output),
    }


def _declarations(
    routine: Routine, symbols: dict[str, str], generators: Sequence[str]
) -> Iterator[str]:
    types = ("uint64_t" if isinstance(each, int) else "void*" for each in routine.arguments)
    yield from (f"#include <{name}.h>" for name in ("stdint", "stdio", "stdlib"))
    yield f"void routine({', '.join(types)}) __asm__({c_string(symbols[routine.name])});"
    for index, symbol in enumerate(symbols.values()):
        yield f"extern char table_{index}[] __asm__({c_string(symbol)});" if index else ""
    for index, symbol in enumerate(generators):  # which the rest of its file may call
        head = f"void generator_{index}(void)"
        yield f"{head} __asm__({c_string(symbol)});"
        yield f'{head} {{ fputs("a routine may not draw random bytes\\n", stderr); abort(); }}'


def _require_same_sizes(
    macros: dict[str, object], calls: int, rival: str, catalog: Catalog
) -> None:
    (operation,) = catalog.implementations[rival].operations.values()
    for field in (*operation.inputs, *operation.outputs):
        if (own := int(str(macros[f"{field.name.upper()}_BYTES"]))) != field.size:
            raise InputError(
                f"its {field.name} has {own // calls} bytes and {rival}'s has "
                f"{field.size // calls}, so they cannot agree byte for byte"
            )
