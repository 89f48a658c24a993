"""Finds the functions that do a scheme's operations, and how each takes its arguments."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from pqbatch.errors import InputError, unknown_name
from pqbatch.wrap.api import Api, evaluate
from pqbatch.wrap.hints import Hints, UnsureError, has_level, level_of
from pqbatch.wrap.prototypes import (
    COINS,
    KEM_NAMES,
    ORDERS,
    SEEDED,
    SIGNATURE_NAMES,
    Argument,
    Parameter,
    Prototype,
    find_prototype,
    infer_arguments,
    parse_arguments,
    require_complete,
)
from pqbatch.wrap.workshop import Workshop, plain_name

# What batched code calls each operation, beside its mark: batch, x4 or 4x.
_WORDS = {
    "keygen": "keypair|keygen",
    "encaps": "enc|encaps?|encapsulate",
    "decaps": "dec|decaps?|decapsulate",
    "sign": "signature|sign",
    "verify": "verify",
    "sign-attached": "sign",
    "open": "open",
}
_PKE = re.compile("cpa|pke", re.IGNORECASE)
_INNER = re.compile(f"{_PKE.pattern}|internal|derand|seeded|deterministic", re.IGNORECASE)
_MOST_COINS = 4096
_DETACHED, _ATTACHED = ("sign", "verify"), ("sign-attached", "open")
RANDOM = "random"


@dataclass(frozen=True)
class Function:
    symbol: str
    result: str
    arguments: tuple[Argument, ...]
    coins_bytes: int = 0  # of one item, if it is seeded

    @property
    def is_counted(self) -> bool:
        return any(each.role == "n" for each in self.arguments)

    def __str__(self) -> str:
        words = (
            f"{a.role}{'[]' if a.is_pointer_array else '' if a.lane is None else a.lane}"
            for a in self.arguments
        )
        return f"{plain_name(self.symbol)}({','.join(words)})"


@dataclass(frozen=True)
class Interface:
    is_kem: bool
    lanes: int
    sizes: dict[str, int]  # of one item
    functions: dict[str, Function]
    items_in_sizes: int  # how many the headers' sizes are of

    @property
    def is_seeded(self) -> bool:
        return bool(self.functions["keygen"].coins_bytes)


def find_interface(
    shop: Workshop, api: Api, hints: Hints, random_bytes: Mapping[str, int]
) -> Interface:
    """`random_bytes` says how many the primitive's operations draw, if that is known."""
    finder = _Finder(shop, api, hints, random_bytes)
    names = {operation: finder.name(operation) for operation in finder.operations()}
    functions = {operation: finder.function(operation, name) for operation, name in names.items()}
    # Under the standard name, concatenated items pass for one large one, and so do their sizes.
    is_plain = functions["keygen"].arguments == (Argument("pk"), Argument("sk"))
    items = hints.lanes if is_plain and finder.is_standard("keygen", names["keygen"]) else 1
    sizes = dict(api.sizes)
    for name in (name for name in api.sizes if name not in hints.sizes):
        sizes[name], rest = divmod(api.sizes[name], items)
        if rest:
            raise InputError(
                f"its {name} of {api.sizes[name]} bytes cannot be {items} items; name its "
                "batched functions with --function, or check --lanes"
            )
    return Interface(api.is_kem, hints.lanes, sizes, functions, items)


class _Finder:
    def __init__(
        self, shop: Workshop, api: Api, hints: Hints, random_bytes: Mapping[str, int]
    ) -> None:
        self._shop, self._api, self._hints, self._random_bytes = shop, api, hints, random_bytes
        self._standard = KEM_NAMES if api.is_kem else SIGNATURE_NAMES
        for operation in {*hints.functions, *hints.arguments} - {*self._standard, RANDOM}:
            raise unknown_name("operation", operation, [*self._standard, RANDOM])
        # By plain name. Assembly need not say that its symbols are functions.
        self._symbols = {
            plain_name(symbol): symbol
            for symbol, (first, *_) in reversed(shop.definers.items())
            if first.defined[symbol] in "TWi"
        }
        self._declared = set(re.findall(r"\b(\w+)\s*\(", api.text))

    def operations(self) -> list[str]:
        if self._api.is_kem:
            return list(KEM_NAMES)
        named = {*self._hints.functions, *self._hints.arguments}
        if self._shop.folder.layout == "pqclean" and self._hints.lanes == 1 and not named:
            return ["keygen", *_DETACHED, "sign-attached"]
        # Signed messages are what known answers prove, so they are also what is timed.
        is_of_a_standard = self._shop.folder.layout in ("pqcp", "library")
        has_attached = named & {*_ATTACHED} or (not is_of_a_standard and self._candidates("open"))
        use_detached = named & {*_DETACHED} or (not has_attached and self._candidates("verify"))
        if not use_detached:
            return ["keygen", *_ATTACHED]
        return ["keygen", *_DETACHED, *named & {"sign-attached"}]

    def name(self, operation: str) -> str:
        wanted = self._hints.functions.get(operation)
        found = list(self._symbols.keys() & {wanted}) if wanted else self._candidates(operation)
        if not wanted and (not found or self._wants_seeds()):
            found = self._seeded(operation) or found
        advice = f"name the function with --function {operation}=NAME"
        if len(found) > 1:
            # The functions of one parameter set have like names.
            earlier = next(iter(self._hints.functions.values()), "")
            likeliest = max(found, key=lambda n: SequenceMatcher(None, n, earlier).ratio())
            functions = {**self._hints.functions, operation: likeliest}
            raise UnsureError(f"{operation} could be {' or '.join(found[:4])}", functions=functions)
        if not found:
            self._shop.blame_failure([wanted or self._standard[operation]])
            if wanted:
                raise unknown_name("function", wanted, self._symbols)
            lacks = "the library has no" if self._shop.folder.library else "no source defines"
            word = rf"({_WORDS[operation]})(?![a-z])"
            near = [name for name in self._symbols if re.search(word, name)]
            choices = f" (it has {', '.join(sorted(near)[:6])})" if near else ""
            if near and all(name.startswith("_ZN") for name in near):
                raise InputError(f"{operation} is in a C++ namespace or class; declare it outside")
            raise InputError(f"{lacks} {self._standard[operation]}; {advice}{choices}")
        return found[0]

    def _wants_seeds(self) -> bool:
        """Code that leaves randombytes to its caller is called as its users call it. A library that
        does not, or source with no randombytes at all, has randomness that we cannot set."""
        if RANDOM in self._hints.functions or self._hints.lanes > 1:
            return False
        defined = set(self._shop.definers)
        needed = {symbol for each in self._shop.objects for symbol in each.needed}
        replaceable = needed - defined if self._shop.folder.library else needed | defined
        return not any("randombytes" in name for name in replaceable)

    def _seeded(self, operation: str) -> list[str]:
        if operation not in SEEDED:
            return []
        # A signature's internal interface signs other bytes, unless it can be given the prefix.
        needed = {"derand|seeded|deterministic": {COINS}, "internal": {COINS, "pre"}}
        if not operation.startswith("sign"):
            needed["internal"] = {COINS}
        found = (self._by_word(operation, f"_({end})", roles) for end, roles in needed.items())
        return next(filter(None, found), [])

    def _by_word(self, operation: str, ending: str = "", extras: Collection[str] = ()) -> list[str]:
        """Return the functions that are named for the operation, and declared with its fields."""

        def fits(name: str) -> bool:
            if not (prototype := self._prototype(name)):
                return False
            arguments = self._inferred(operation, prototype, is_seeded=COINS in extras) or ()
            return {*ORDERS[operation], *extras} <= {each.role for each in arguments}

        word = re.compile(rf"(?:^|_)(?:{_WORDS[operation]}){ending}$", re.IGNORECASE)
        named = [n for n in sorted(self._symbols) if word.search(n) and not _PKE.search(n)]
        shapes = {re.sub(r"\d+", "0", name) for name in self._declared}  # whatever their set
        public = [name for name in named if re.sub(r"\d+", "0", name) in shapes] or named
        level = level_of(self._hints.primitive)
        of_level = [name for name in public if has_level(name, level)]
        return [*filter(fits, of_level or [n for n in public if n in self._declared] or public)]

    def _twin(self, name: str) -> str:
        """Return what a library's header declares in its place, under another prefix."""
        end = re.split(r"\d+", name)[-1]
        twins = [each for each in self._declared if re.search(rf"\d{re.escape(end)}$", each)]
        return min(twins, default="") if self._shop.folder.library and end != name else ""

    def is_standard(self, operation: str, name: str) -> bool:
        return name in self._single(operation)

    def _candidates(self, operation: str) -> list[str]:
        single, lanes = self._single(operation), self._hints.lanes
        if lanes == 1:
            return single
        mark = rf"(?:batch(?:{lanes})?|x{lanes}|{lanes}x)(?!\d)"
        word = rf"(?:^|_)(?:{_WORDS[operation]})$"
        batched = [
            name
            for name in sorted(self._symbols)
            if re.search(mark, name, re.IGNORECASE)
            and re.search(word, re.sub(rf"_?{mark}$", "", name.lower()))
            and not _INNER.search(name)
        ]
        # The standard function is itself batched if it takes more arguments, or hands them on.
        prototype = self._prototype(single[0]) if single else None
        if prototype and (
            len(prototype.parameters) >= 2 * len(ORDERS[operation])
            or any(name in prototype.body for name in batched)
        ):
            return single
        return batched or single

    def _single(self, operation: str) -> list[str]:
        standard = self._standard[operation]
        renamed = self._api.names[standard]
        # A library may hold several parameter sets, whichever one its header's macros name.
        if self._shop.folder.library and (found := self._by_word(operation)):
            return found
        for name in (renamed, f"{renamed}_ctx", standard):
            if name in self._symbols:
                return [name]
        # Such as PREFIX_crypto_sign, and crypto_kem_enc_SUFFIX.
        pattern = rf"\w+_{standard}" + rf"|{standard}_(?!batch|x\d|\dx)\w+" * self._api.is_kem
        found = [n for n in self._symbols if re.fullmatch(pattern, n) and not _INNER.search(n)]
        return sorted(found) or self._by_word(operation)

    def _prototype(self, name: str) -> Prototype | None:
        home = self._shop.definer(self._symbols[name])
        is_code = not self._shop.folder.library and home.source.suffix not in (".s", ".S")
        if is_code and (own := find_prototype(name, self._shop.preprocess(home.source, home.part))):
            return own
        declared = name if name in self._declared else self._twin(name)
        return find_prototype(declared, self._api.text) if declared else None

    def _inferred(
        self,
        operation: str,
        prototype: Prototype,
        is_standard: bool = False,
        is_seeded: bool = False,
    ) -> list[Argument] | None:
        arguments = infer_arguments(operation, prototype.parameters, is_standard)
        if arguments is None and is_seeded:  # whatever their name, the coins come last
            usual = infer_arguments(operation, prototype.parameters[:-1], is_standard)
            return usual and [*usual, Argument(COINS)]
        return arguments

    def _coins_bytes(self, operation: str, name: str, parameter: Parameter | None) -> int:
        plain = operation.removesuffix("-attached")
        given = self._hints.sizes.get(f"{plain}-{COINS}") or self._random_bytes.get(plain)
        if not (size := given or (parameter and parameter.bound)):
            raise InputError(
                f"cannot tell how many coins {name} takes; give --size {plain}-{COINS}=BYTES"
            )
        if not 0 < (value := evaluate(self._shop, {COINS: str(size)})[COINS]) <= _MOST_COINS:
            raise InputError(f"{name} takes {value} bytes of coins, not 1 to {_MOST_COINS}")
        return value

    def function(self, operation: str, name: str) -> Function:
        prototype, order = self._prototype(name), ORDERS[operation]
        arguments: list[Argument] | None = [Argument(role) for role in order]
        if text := self._hints.arguments.get(operation):
            arguments = parse_arguments(operation, text)
        elif prototype:
            is_seeded = operation in SEEDED and bool(_INNER.search(name))
            arguments = self._inferred(
                operation, prototype, self.is_standard(operation, name), is_seeded
            )
        declared = [each.name for each in prototype.parameters] if prototype else []
        if arguments is None or (declared and len(declared) != len(arguments)):
            raise InputError(
                f"cannot tell what each parameter of {name}({', '.join(declared)}) is; give "
                f"their order with --arguments {operation}=..., from {', '.join(order)}, n; "
                f"{order[0]}0 is lane 0's, and {order[0]}[] an array of pointers"
            )
        require_complete(operation, name, arguments, self._hints.lanes)
        result = prototype.result if prototype else "int"
        coins_bytes = 0
        for index in [i for i, each in enumerate(arguments) if each.role == COINS][:1]:
            is_one_items = prototype and (
                self._hints.lanes == 1 or arguments[index].lane is not None
            )
            parameter = prototype.parameters[index] if prototype and is_one_items else None
            coins_bytes = self._coins_bytes(operation, name, parameter)
        return Function(self._symbols[name], result, tuple(arguments), coins_bytes)
