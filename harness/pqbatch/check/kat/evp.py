"""Rewrites the stanzas of OpenSSL's evp_test data as records with the usual names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pqbatch.check.kat.entries import Entry
from pqbatch.check.kat.grouping import Block

_SIGNING = {"input": "msg", "output": "sig"}
# The line that opens a test, and what its fields are then.
_TESTS = {
    "kem": {"encodedpublickey": "pk", "encodedprivatekey": "sk", "input": "ct", "output": "ss"},
    "keygen": {},
    "signmessage": _SIGNING,
    "verifymessage": _SIGNING,
    "verifymessagepublic": _SIGNING,
}
_RAW_KEYS = {"privatekeyraw": "sk", "publickeyraw": "pk"}
_CONTROLS = {"hexcontext-string": "ctx", "hextest-entropy": "rnd", "hexikme": "entropy"}
_BUILD_CONDITIONS = ("fipsversion", "availablein", "title", "keyname")


def is_evp(entries: Sequence[Entry]) -> bool:
    used = {entry.name for entry in entries}
    return bool(used & _TESTS.keys() and used & {"output", "ctrl", "ctrlout", "encodedpublickey"})


def stanzas(entries: Sequence[Entry]) -> Iterator[Block]:
    starts = [index for index, entry in enumerate(entries) if entry.gap and index]
    keys: dict[str, Entry] = {}
    for start, end in pairwise([0, *starts, len(entries)]):
        block: Block = []
        renamed: dict[str, str] = {}
        for entry in entries[start:end]:
            first, _, rest = entry.text.partition(":")
            if entry.name in _RAW_KEYS:  # NAME:ALGORITHM:HEX
                keys[first] = replace(
                    entry, name=_RAW_KEYS[entry.name], text=rest.partition(":")[2]
                )
            elif entry.name in _TESTS:  # ALGORITHM, or ALGORITHM:KEY
                renamed = _TESTS[entry.name]
                block.append(replace(entry, name="algorithm", text=first))
                block += [keys[rest]] if rest in keys else []
            elif entry.name.startswith("ctrl"):
                block.append(_control(entry, first, rest))
            elif entry.name == "result":  # names the error that is expected
                block.append(replace(entry, text="fail"))
            elif entry.name not in _BUILD_CONDITIONS:
                block.append(replace(entry, name=renamed.get(entry.name, entry.name)))
        if block:
            yield block


def _control(entry: Entry, name: str, value: str) -> Entry:
    if name == "message-encoding":
        name, value = "interface", "internal" if value == "0" else "external"
    elif name == "mu":
        name = "externalmu"
    elif name == "context-string":
        name, value = "ctx", value.encode().hex()
    ours = _CONTROLS.get(name, name.removeprefix("hex"))
    return replace(entry, spelling=name, name=ours, text=value)
