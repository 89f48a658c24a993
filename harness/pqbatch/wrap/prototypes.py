"""Works out what each parameter of a function means: from its declaration, or the user's words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pqbatch.errors import InputError, unknown_name

# Each operation's parameters, in the order that NIST, SUPERCOP and PQClean share.
ORDERS = {
    "keygen": ("pk", "sk"),
    "encaps": ("ct", "ss", "pk"),
    "decaps": ("ss", "ct", "sk"),
    "sign": ("sig", "siglen", "m", "mlen", "sk"),
    "verify": ("sig", "siglen", "m", "mlen", "pk"),
    "sign-attached": ("sm", "smlen", "m", "mlen", "sk"),
    "open": ("m", "mlen", "sm", "smlen", "pk"),
}
SEEDED = ("keygen", "encaps", "sign", "sign-attached")  # the operations that may take coins
KEM_NAMES = {"keygen": "crypto_kem_keypair", "encaps": "crypto_kem_enc", "decaps": "crypto_kem_dec"}
SIGNATURE_NAMES = {
    "keygen": "crypto_sign_keypair",
    "sign": "crypto_sign_signature",
    "verify": "crypto_sign_verify",
    "sign-attached": "crypto_sign",
    "open": "crypto_sign_open",
}
STANDARD_NAMES = (*KEM_NAMES.values(), *SIGNATURE_NAMES.values())

# Of the whole call: the number of items, a result for each, and FIPS 204's empty context, also as
# the prefix that its internal interface takes. Then the randomness of a seeded function.
COINS = "coins"
EXTRAS = ("n", "status", "ctx", "ctxlen", "pre", "prelen", "externalmu", COINS)
# What people call each role, without underscores or a plural's s.
_SPELLINGS = {
    "pk": "pk|ek|pub|pub(lic)?key",
    "sk": "sk|dk|priv|(sec(ret)?|priv(ate)?)key",
    "ct": "ct?|cipher(text)?",
    "ss": "ss|k|key|shared(secret|key)?",
    "m": "m|msg|message",
    "mlen": "(m|msg|message)len(gth)?",
    "sig": "sig(nature)?",
    "siglen": "sig(nature)?len(gth)?",
    "sm": "sm",
    "smlen": "smlen",
    "n": "n|num|count|batch(count|size)?|n(um)?item",
    "status": "status(es)?|result",
    "ctx": "ctx|context",
    "ctxlen": "(ctx|context)len",
    "pre": "pre(fix)?",
    "prelen": "pre(fix)?len",
    "externalmu": "externalmu",
    COINS: "coin|seed|rnd|rand(om(ness)?)?|entropy",
}
_USUAL_WORDS = "keypair|keygen|enc|encaps|dec|decaps|signature|sign|derand"


@dataclass(frozen=True)
class Parameter:
    name: str
    is_pointer: bool
    is_pointer_array: bool
    bound: str = ""  # of an array with one dimension, as a C expression


@dataclass(frozen=True)
class Prototype:
    result: str  # int, void or bool
    parameters: tuple[Parameter, ...]
    body: str  # empty for a declaration


@dataclass(frozen=True)
class Argument:
    role: str
    lane: int | None = None  # None: all lanes at once
    is_pointer_array: bool = False  # else their items lie back to back


def find_prototype(name: str, text: str) -> Prototype | None:
    """Return the function's definition in preprocessed code, or else a declaration."""
    return max(_prototypes(name, text), key=lambda each: bool(each.body), default=None)


def is_used(name: str, text: str) -> bool:
    """Say whether preprocessed code calls a function or takes its address."""
    code = re.sub(r'"(?:\\.|[^"\\\n])*"', '""', text)
    mentions = re.finditer(rf"\b{re.escape(name)}\b", code)
    return any(not _type_before(code, found.start()) for found in mentions)


def _type_before(text: str, position: int) -> str:
    """Return the words that declare the name at a position; none for a call or a longer name."""
    before = re.split(r"[;{}()=,]", text[max(position - 200, 0) : position])[-1]
    is_type = re.search(r"\w\s+$", before) and not re.search(r"\b(return|else|do)\b", before)
    return before if is_type else ""


def _prototypes(name: str, text: str) -> Iterator[Prototype]:
    for found in re.finditer(rf"{re.escape(name)}\s*\(", text):
        if not (before := _type_before(text, found.start())):
            continue
        end = _closing(text, found.end() - 1, "()")
        opening = re.compile(r"\s*(noexcept\s*)?\{").match(text, end)
        body = text[opening.end() - 1 : _closing(text, opening.end() - 1, "{}")] if opening else ""
        result = re.search(r"\b(void|_?bool)\b", before, re.IGNORECASE)
        declared = re.sub(r"__attribute__\s*\(\(.*?\)\)", "", text[found.end() : end - 1])
        each_one = re.findall(r"(?:\[[^\]]*\]|[^,])+", declared)
        parameters = tuple(_parameter(each) for each in each_one if each.strip())
        yield Prototype(result[1].lower().strip("_") if result else "int", parameters, body)


def _closing(text: str, start: int, pair: str) -> int:
    depth = 0
    for bracket in re.compile(f"[{pair}]").finditer(text, start):
        depth += 1 if bracket[0] == pair[0] else -1
        if depth == 0:
            return bracket.end()
    return len(text)


def _parameter(declaration: str) -> Parameter:
    bounds = re.findall(r"\[(?:\s*(?:static|const|(?:__)?restrict)\b)*([^\]]*)\]", declaration)
    declaration = re.sub(r"\[[^\]]*\]", "[]", declaration)
    stars, brackets = declaration.count("*") + declaration.count("&"), declaration.count("[")
    name = "".join(re.findall(r"\w+", declaration)[-1:])
    # uint8_t* pk[] and uint8_t** pk, but not uint8_t pk[][N] or uint8_t (*pk)[N]
    is_pointer_array = stars > 0 and stars + brackets > 1 and "(" not in declaration
    bound = bounds[0].strip() if (stars, brackets) == (0, 1) else ""
    return Parameter(name, stars + brackets > 0, is_pointer_array, bound)


def declared_sizes(text: str) -> dict[str, str]:
    """Return the bound that a header's declarations give each field, as in pk[1184]."""
    sizes: dict[str, str] = {}
    for name in dict.fromkeys(re.findall(rf"\b(\w*(?:{_USUAL_WORDS}))\s*\(", text)):
        for parameter in (each for found in _prototypes(name, text) for each in found.parameters):
            if parameter.bound and (argument := _by_name(parameter)):
                sizes.setdefault(argument.role, parameter.bound)
    return sizes


def infer_arguments(
    operation: str, parameters: Sequence[Parameter], is_standard: bool
) -> list[Argument] | None:
    """Go by the parameters' names; by the usual order for a standard function or mute names."""
    order = ORDERS[operation]
    named = [_by_name(each) for each in parameters]
    if operation == "encaps":  # FIPS 203 calls its randomness m
        named = [replace(e, role=COINS) if e and e.role == "m" else e for e in named]
    if not (is_standard and len(parameters) == len(order)) and None not in named:
        return _from_lane_0([each for each in named if each])
    counts = [each for each in parameters if not each.is_pointer and "mlen" not in order]
    if len(parameters) - len(counts) != len(order) or len(counts) > 1:
        return None
    roles = iter(order)
    usual = [
        Argument("n") if each in counts else Argument(next(roles), None, each.is_pointer_array)
        for each in parameters
    ]
    is_at_odds = any(
        ours and ours.role != theirs.role for ours, theirs in zip(named, usual, strict=True)
    )
    return None if is_at_odds and not is_standard else usual


def _by_name(parameter: Parameter) -> Argument | None:
    name = parameter.name.lower().replace("_", "")
    for role, spelling in _SPELLINGS.items():
        if found := re.fullmatch(rf"(?:{spelling})s?(?:out|in|array)?(?P<lane>\d*)", name):
            lane = int(found["lane"]) if found["lane"] else None
            if role.endswith("len") and role not in EXTRAS and not parameter.is_pointer:
                lane = lane or 0  # a length by value is one item's
            return Argument(role, lane, parameter.is_pointer_array)
    return None


def _from_lane_0(arguments: list[Argument]) -> list[Argument]:
    first = min((each.lane for each in arguments if each.lane is not None), default=0)
    return [
        each if each.lane is None else replace(each, lane=each.lane - first) for each in arguments
    ]


def parse_arguments(operation: str, text: str) -> list[Argument]:
    """Read the words of --arguments, as in pk0,pk1,sk0,sk1 or n,pk[],sk[]."""
    arguments = []
    for word in re.split(r"[\s,]+", text.strip(" ,()").lower()):
        found = re.fullmatch(r"([a-z]+)(?:(\d{1,3})|(\[\]))?", word)
        if not found or found[1] not in (*ORDERS[operation], *EXTRAS):
            raise unknown_name(f"argument of {operation}", word, [*ORDERS[operation], *EXTRAS])
        arguments.append(Argument(found[1], int(found[2]) if found[2] else None, bool(found[3])))
    return _from_lane_0(arguments)


def require_complete(operation: str, name: str, arguments: Sequence[Argument], lanes: int) -> None:
    """See that each role is there for all lanes at once, or once for each."""
    order = ORDERS[operation]
    advice = f"give their order with --arguments {operation}={','.join(order)}"
    for role in {each.role for each in arguments} - {*order, *EXTRAS}:
        raise InputError(f"{name} takes {role}, which {operation} does not have; {advice}")
    coins = [each for each in arguments if each.role == COINS]
    if coins and (operation not in SEEDED or any(each.is_pointer_array for each in coins)):
        raise InputError(f"{name} cannot be given its coins that way; {advice}")
    for role in order:
        own = [each for each in arguments if each.role == role]
        if len(own) > 1 and len(own) != lanes:
            raise InputError(f"{name} takes {len(own)} of {role}; give --lanes {len(own)}")
        if not own:
            raise InputError(f"{name} takes no {role}; {advice}")
        if [each.lane for each in own] != [None] and {e.lane for e in own} != set(range(lanes)):
            raise InputError(f"{name} must take {role} for each of its {lanes} lanes; {advice}")
        if role in ("m", "sm") and lanes > 1 and own[0] == Argument(role):
            raise InputError(
                f"{name} takes its messages back to back, but they differ in length; it needs a "
                "pointer and a length for each lane"
            )
