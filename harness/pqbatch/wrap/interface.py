"""Finds the functions that do a scheme's operations, and how each takes its arguments."""

import re
from dataclasses import dataclass

from pqbatch.errors import InputError, unknown_name
from pqbatch.wrap.api import Api
from pqbatch.wrap.hints import Hints
from pqbatch.wrap.prototypes import (
    KEM_NAMES,
    ORDERS,
    SIGNATURE_NAMES,
    Argument,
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
_INNER = re.compile("cpa|pke|internal|derand", re.IGNORECASE)
_DETACHED, _ATTACHED = ("sign", "verify"), ("sign-attached", "open")
RANDOM = "random"


@dataclass(frozen=True)
class Function:
    symbol: str
    result: str
    arguments: tuple[Argument, ...]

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


def find_interface(shop: Workshop, api: Api, hints: Hints) -> Interface:
    finder = _Finder(shop, api, hints)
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
    def __init__(self, shop: Workshop, api: Api, hints: Hints) -> None:
        self._shop, self._api, self._hints = shop, api, hints
        self._standard = KEM_NAMES if api.is_kem else SIGNATURE_NAMES
        for operation in {*hints.functions, *hints.arguments} - {*self._standard, RANDOM}:
            raise unknown_name("operation", operation, [*self._standard, RANDOM])
        # By plain name. Assembly need not say that its symbols are functions.
        self._symbols = {
            plain_name(symbol): symbol
            for symbol, (first, *_) in reversed(shop.definers.items())
            if first.defined[symbol] in "TW"
        }

    def operations(self) -> list[str]:
        if self._api.is_kem:
            return list(KEM_NAMES)
        named = {*self._hints.functions, *self._hints.arguments}
        if self._shop.folder.layout == "pqclean" and self._hints.lanes == 1 and not named:
            return ["keygen", *_DETACHED, "sign-attached"]
        # Signed messages are what known answers prove, so they are also what is timed.
        has_attached = named & {*_ATTACHED} or self._candidates("open")
        use_detached = named & {*_DETACHED} or (not has_attached and self._candidates("verify"))
        if not use_detached:
            return ["keygen", *_ATTACHED]
        return ["keygen", *_DETACHED, *named & {"sign-attached"}]

    def name(self, operation: str) -> str:
        wanted = self._hints.functions.get(operation)
        found = list(self._symbols.keys() & {wanted}) if wanted else self._candidates(operation)
        advice = f"name the function with --function {operation}=NAME"
        if len(found) > 1:
            raise InputError(f"{operation} could be {' or '.join(found[:4])}; {advice}")
        if not found:
            self._shop.blame_failure([wanted or self._standard[operation]])
            if wanted:
                raise unknown_name("function", wanted, self._symbols)
            word = rf"({_WORDS[operation]})(?![a-z])"
            near = [name for name in self._symbols if re.search(word, name)]
            choices = f" (it has {', '.join(sorted(near)[:6])})" if near else ""
            raise InputError(f"no source defines {self._standard[operation]}; {advice}{choices}")
        return found[0]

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
        for name in (renamed, f"{renamed}_ctx", standard):
            if name in self._symbols:
                return [name]
        # Such as PREFIX_crypto_sign, and crypto_kem_enc_SUFFIX.
        pattern = rf"\w+_{standard}" + rf"|{standard}_(?!batch|x\d|\dx)\w+" * self._api.is_kem
        return [
            n for n in sorted(self._symbols) if re.fullmatch(pattern, n) and not _INNER.search(n)
        ]

    def _prototype(self, name: str) -> Prototype | None:
        home = self._shop.definer(self._symbols[name])
        if home.source.suffix not in (".s", ".S") and (
            defined := find_prototype(name, self._shop.preprocess(home.source, home.part))
        ):
            return defined
        return find_prototype(name, self._api.text)

    def function(self, operation: str, name: str) -> Function:
        prototype, order = self._prototype(name), ORDERS[operation]
        arguments: list[Argument] | None = [Argument(role) for role in order]
        if text := self._hints.arguments.get(operation):
            arguments = parse_arguments(operation, text)
        elif prototype:
            is_standard = self.is_standard(operation, name)
            arguments = infer_arguments(operation, prototype.parameters, is_standard)
        declared = [each.name for each in prototype.parameters] if prototype else []
        if arguments is None or (declared and len(declared) != len(arguments)):
            raise InputError(
                f"cannot tell what each parameter of {name}({', '.join(declared)}) is; give "
                f"their order with --arguments {operation}=..., from {', '.join(order)}, n; "
                f"{order[0]}0 is lane 0's, and {order[0]}[] an array of pointers"
            )
        require_complete(operation, name, arguments, self._hints.lanes)
        result = prototype.result if prototype else "int"
        return Function(self._symbols[name], result, tuple(arguments))
