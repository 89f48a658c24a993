"""Works out what each field of a record is to one primitive, before anything is run."""

import re
from dataclasses import dataclass, field

from pqbatch.check.kat import names
from pqbatch.check.kat.entries import SECTION, Entry
from pqbatch.check.kat.records import steps
from pqbatch.check.kat.rsp import FileRecord, why_not_bytes
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Field, Implementation
from pqbatch.plugins.primitives import RecordRules

_HINT = "is it cut short, or for another parameter set?"
_HASH_OF = re.compile(r"(?:hash|digest)(?:of)?(\w+)|(\w+?)(?:hash|digest|sha256|sha3256)")
# Botan keeps 16 or 32 bytes of a hash under the name of a long field.
_DIGEST_BYTES = (16, 32)
_LONG_FIELD_BYTES = 256
_SIGNING_SETTINGS = {
    "signatureinterface": "interface",
    "interface": "interface",
    "prehash": "prehash",
    "hashalg": "hash",
    "externalmu": "mu",
    "deterministic": "deterministic",
}
_OTHER_INTERFACE = re.compile(r"(?i)(?<![a-z])(internal|raw|pre-?hash(ed)?|hashed)(?![a-z])")


class UnfitError(Exception):
    """A record is not of this primitive's shape. The message starts with the line."""


@dataclass(frozen=True)
class Value:
    data: bytes
    entry: Entry


@dataclass
class Reading:
    source: FileRecord
    fields: dict[str, Value] = field(default_factory=dict)  # by our name
    digests: dict[str, Value] = field(default_factory=dict)  # of outputs, by our name
    coins: dict[str, Value] = field(default_factory=dict)  # by squashed name
    further_pairs: list[tuple[Value, Value]] = field(default_factory=list)  # ct_n with ss_n
    settings: dict[str, Entry] = field(default_factory=dict)
    doubts: list[Entry] = field(default_factory=list)  # not understood, and may change the result
    misfit: str = ""  # of a record that must be rejected: a length that no call can carry

    @property
    def must_fail(self) -> bool:
        return self.source.verdict is False


def names_other_interface(text: str) -> bool:
    return bool(_OTHER_INTERFACE.search(text))


def read_for(implementation: Implementation, rules: RecordRules, record: FileRecord) -> Reading:
    shapes = {f.name: f for step in steps(implementation) for f in step.inputs + step.outputs}
    if implementation.kind is kinds.SIGNATURE:
        shapes["sig"] = implementation.operations["sign"].outputs[0]
    ours = names.OF_KIND.get(implementation.kind, {}) | {names.squash(n): n for n in shapes}
    own_coins = (names.squash(n) for ways in rules.coins.values() for way in ways for n in way)
    usual_coins = (
        n for operation in implementation.operations for n in names.COINS.get(operation, ())
    )
    coins = {*own_coins, *usual_coins, *names.LOOSE_COINS}
    # Quotes mean text to BoringSSL and OpenSSL, and nothing in a file that quotes its keys.
    quotes_hex = any(e.is_quoted for e in record.entries if e.name in names.KEYS)

    reading = Reading(record)
    others: dict[str, Entry] = {}
    for entry in record.entries:
        hash_of = _HASH_OF.fullmatch(entry.name)
        hashed = ours.get(hash_of[1] or hash_of[2]) if hash_of else None
        if entry.name in ours and not re.fullmatch(r"\d", entry.text):
            name = ours[entry.name]
            if name in names.FREE_FORM and entry.is_quoted and not quotes_hex:
                reading.fields[name] = Value(entry.unquoted.encode(), entry)
            elif entry.text or name in names.FREE_FORM or not reading.must_fail or name == "sig":
                reading.fields[name] = _value(entry, record)
        elif entry.name in coins and (entry.hex_bytes() or entry.has_long_hex()):
            reading.coins[entry.name] = _value(entry, record)
        elif hashed and hashed not in names.FREE_FORM and entry.holds_data():
            reading.digests[hashed] = _value(entry, record)
        elif implementation.kind is kinds.SIGNATURE and entry.name in _SIGNING_SETTINGS:
            reading.settings[_SIGNING_SETTINGS[entry.name]] = entry
        else:
            others.setdefault(entry.name, entry)
    if implementation.kind is kinds.KEM:
        _pair_ciphertexts(reading, others, implementation, shapes)
    reading.doubts = [e for e in others.values() if _may_matter(e, implementation)]
    _sort_by_length(reading, rules, shapes)
    _require_lengths(reading, implementation, shapes)
    return reading


def _value(entry: Entry, record: FileRecord) -> Value:
    data = entry.hex_bytes()
    if (problem := why_not_bytes(entry, record)) or data is None:
        raise UnfitError(problem or f"line {entry.line}: {entry.spelling} is not hexadecimal")
    return Value(data, entry)


def _may_matter(entry: Entry, implementation: Implementation) -> bool:
    if entry.name == "seed of all lanes":
        return False
    if entry.holds_data() and entry.name != SECTION:
        return True
    is_signature = implementation.kind is kinds.SIGNATURE
    names_interface = entry.name not in names.REMARKS and names_other_interface(entry.text)
    return names.is_verdict(entry.name) or (is_signature and names_interface)


def _pair_ciphertexts(
    reading: Reading,
    others: dict[str, Entry],
    implementation: Implementation,
    shapes: dict[str, Field],
) -> None:
    for name in [name for name in others if name.startswith("ct") and f"ss{name[2:]}" in others]:
        ct, ss = (_value(others.pop(n), reading.source) for n in (name, f"ss{name[2:]}"))
        for value, shape in ((ct, shapes["ct"]), (ss, shapes["ss"])):
            if problem := _why_other_length(value, shape, implementation):
                raise UnfitError(f"{problem}; {_HINT}")
        reading.further_pairs.append((ct, ss))


def _sort_by_length(reading: Reading, rules: RecordRules, shapes: dict[str, Field]) -> None:
    """Find the fields that stand for something else than their names say."""
    key = reading.fields.get("sk")
    if key and key.data and len(key.data) == rules.seed_key_bytes:
        reading.coins[names.COINS["keygen"][0]] = reading.fields.pop("sk")
    elif key and shapes.get("sk") and shapes["sk"].is_seed:  # it can neither take nor give another
        del reading.fields["sk"]
        reading.misfit = "this code takes a secret key only as its seed" * reading.must_fail
    for name, value in list(reading.fields.items()) if "seed" in reading.coins else ():
        is_long = name in shapes and name != "sm" and shapes[name].size >= _LONG_FIELD_BYTES
        if is_long and len(value.data) in _DIGEST_BYTES and not reading.must_fail:
            reading.digests[name] = reading.fields.pop(name)


def _require_lengths(
    reading: Reading, implementation: Implementation, shapes: dict[str, Field]
) -> None:
    for name, value in reading.fields.items():
        if name == "sm":
            problem = _why_other_signature(reading, implementation, shapes["sig"])
        elif name in shapes and shapes[name].size:
            problem = _why_other_length(value, shapes[name], implementation)
        else:
            continue
        if problem and not reading.must_fail:
            raise UnfitError(f"{problem}; {_HINT}")
        if problem and name in ("pk", "sk", "ct"):
            reading.misfit = f"its {name} has a length that this code cannot be given"


def _fits(length: int, shape: Field) -> bool:
    return length == shape.size or (shape.variable and length < shape.size)


def _why_other_length(value: Value, shape: Field, implementation: Implementation) -> str:
    if _fits(len(value.data), shape):
        return ""
    return (
        f"line {value.entry.line}: {value.entry.spelling} has {len(value.data)} bytes, and "
        f"{implementation.primitive}'s has {shape.size}"
    )


def _why_other_signature(reading: Reading, implementation: Implementation, shape: Field) -> str:
    signed, message = reading.fields["sm"], reading.fields.get("msg")
    if message is None or _fits(length := len(signed.data) - len(message.data), shape):
        return ""
    return (
        f"line {signed.entry.line}: sm has a signature of {length} bytes, and "
        f"{implementation.primitive}'s has {shape.size}"
    )
