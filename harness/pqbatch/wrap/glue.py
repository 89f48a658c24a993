"""Writes wrapped.h, which tells adapter.c how to call the code."""

from collections.abc import Iterator, Mapping, Sequence

from pqbatch.wrap.compiler import c_string
from pqbatch.wrap.habits import EVERY_LANE, Habits
from pqbatch.wrap.interface import Function, Interface
from pqbatch.wrap.prototypes import COINS, Argument

# Where a signature grows with its message: above SUPERCOP's tests and NIST's known answers.
LONGEST_MESSAGE = 8192
_FIELDS = {"pk": "PK", "sk": "SK", "ct": "CT", "ss": "SS", "m": "MSG", "sig": "SIG", "sm": "SM"}
_OUTPUT_LENGTHS = {"sign": "siglen", "sign-attached": "smlen", "open": "mlen"}
_EXTRAS = {
    "n": ("size_t", "g->width"),
    "status": ("void*", "g->status"),
    "ctx": ("const void*", "NULL"),
    "ctxlen": ("size_t", "0"),
    "pre": ("const void*", '"\\0\\0"'),
    "prelen": ("size_t", "2"),
    "externalmu": ("int", "0"),
}
# For a seeded function: draws for each of some lanes, back to back.
_COINS = (
    "static void* coins(uint8_t* out, size_t size, size_t lane, size_t lanes) { "
    "for (size_t i = 0; i < lanes; ++i) draw_for_lane(lane + i, out + i * size, size); "
    "return out; }"
)
# How each type of result becomes 0 for success.
_RESULTS = {"int": ("int", "{}"), "void": ("void", "({}, 0)"), "bool": ("_Bool", "!{}")}


def header(
    interface: Interface,
    habits: Habits,
    generators: Mapping[str, int | None],
    strings: Mapping[str, str],
    traits: Sequence[str],
) -> str:
    """`generators` has the symbols to define, with the lane of each that has its own."""
    is_seeded = any(each.coins_bytes for each in interface.functions.values())
    macros: dict[str, object] = {key: c_string(text) for key, text in strings.items()}
    macros |= {
        "IS_KEM": int(interface.is_kem),
        "TRAITS": f"({' | '.join(traits) or 0})",
        "LANES": interface.lanes,
        "EVERY_LANE": EVERY_LANE,
        "MESSAGE_IS_PLAIN": int(habits.message_at is not None),
        "MESSAGE_AT": habits.message_at or 0,
        "LONGEST_MESSAGE": LONGEST_MESSAGE,
        "GENERATORS": " ".join([*_generators(generators), *[_COINS] * is_seeded]),
    }
    for name in ("pk", "sk", "ct", "ss", "sig"):
        macros[f"{name.upper()}_BYTES"] = interface.sizes.get(name, 0)
    lines = []
    for operation, function in interface.functions.items():
        name = operation.upper().replace("-", "_")
        types, values = zip(
            *(_pass(operation, each, function, interface.lanes) for each in function.arguments),
            strict=True,
        )
        result, success = _RESULTS[function.result]
        lines.append(f"{result} code_{name}({', '.join(types)}) {_named(function.symbol)};")
        owners = habits.owners.get(operation) or [b""] * interface.lanes
        macros |= {
            f"{name}_CALL(g)": success.format(f"code_{name}({', '.join(values)})"),
            f"{name}_PACKED": _packed(function, interface.lanes),
            f"{name}_COUNTED": int(function.is_counted),
            f"{name}_OWNERS": f"{{{', '.join(c_string(each.decode()) for each in owners)}}}",
        }
    return "\n".join([*lines, *(f"#define WRAPPED_{k} {v}" for k, v in macros.items()), ""])


def _named(symbol: str) -> str:
    return f"__asm__({c_string(symbol)})"


def _generators(generators: Mapping[str, int | None]) -> Iterator[str]:
    for index, (symbol, lane) in enumerate(generators.items()):
        head = f"int generator_{index}(uint8_t* out, size_t length)"
        draw = "draw_in_order(" if lane is None else f"draw_for_lane({lane}, "
        yield f"{head} {_named(symbol)}; {head} {{ return {draw}out, length); }}"


def _pass(operation: str, argument: Argument, function: Function, lanes: int) -> tuple[str, str]:
    """Return an argument's type and value."""
    if argument.role in _EXTRAS:
        return _EXTRAS[argument.role]
    if argument.role == COINS:
        size, which = (
            function.coins_bytes,
            "0, g->width" if argument.lane is None else f"{argument.lane}, 1",
        )
        return "void*", f"coins((uint8_t[{lanes * size}]){{0}}, {size}, {which})"
    field = _FIELDS[argument.role.removesuffix("len")]
    field = "OPENED" if (operation, field) == ("open", "MSG") else field
    lane = argument.lane or 0
    if not argument.role.endswith("len"):
        return "void*", f"g->at[{field}]" + f"[{lane}]" * (not argument.is_pointer_array)
    is_array = argument.lane is None and (lanes > 1 or argument.is_pointer_array)
    if is_array or argument.role == _OUTPUT_LENGTHS.get(operation):
        return "void*", f"&g->length[{field}][{lane}]"
    return "size_t", f"g->length[{field}][{lane}]"


def _packed(function: Function, lanes: int) -> str:
    roles = [each.role for each in function.arguments if each == Argument(each.role) and lanes > 1]
    return "(0" + "".join(f" | 1 << {_FIELDS[role]}" for role in roles if role in _FIELDS) + ")"
