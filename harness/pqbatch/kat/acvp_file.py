"""Reads NIST's ACVP JSON: a prompt with its expected results, or the two merged by tcId."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pqbatch import fileio
from pqbatch.errors import InputError

# One test case, with the values of its group and of its file.
AcvpCase = dict[str, Any]

# NIST's largest files for these schemes are under 50 MB.
MAX_BYTES = 512 << 20

# hashAlg: hashlib's name, the digest's bytes, and the last arc of 2.16.840.1.101.3.4.2.
_PRE_HASHES = {
    "SHA2-256": ("sha256", 32, 1),
    "SHA2-384": ("sha384", 48, 2),
    "SHA2-512": ("sha512", 64, 3),
    "SHA2-224": ("sha224", 28, 4),
    "SHA2-512/224": ("sha512_224", 28, 5),
    "SHA2-512/256": ("sha512_256", 32, 6),
    "SHA3-224": ("sha3_224", 28, 7),
    "SHA3-256": ("sha3_256", 32, 8),
    "SHA3-384": ("sha3_384", 48, 9),
    "SHA3-512": ("sha3_512", 64, 10),
    "SHAKE-128": ("shake_128", 32, 11),
    "SHAKE-256": ("shake_256", 64, 12),
}
_OID_PREFIX = bytes.fromhex("06096086480165030402")


class CannotRunError(Exception):
    """A case that is counted and named, and never passed. The message says why."""


def looks_like_json(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(4096).lstrip().startswith(("{", "[{", "[\n", "[ "))


def read_acvp(path: Path, expected: Path | None) -> list[AcvpCase]:
    cases = _read_cases(path)
    if expected:
        answers = _read_cases(expected)
        for number in cases.keys() & answers.keys():
            for key in ("algorithm", "mode", "vsId", "tgId"):
                ours, theirs = cases[number].get(key), answers[number].get(key)
                if None not in (ours, theirs) and ours != theirs:
                    raise InputError(
                        f"{expected} is for another prompt than {path}: at tcId {number} its "
                        f"{key} is {theirs}, not {ours}"
                    )
            cases[number] |= answers[number]
    if not any("parameterSet" in case for case in cases.values()):
        raise InputError(f"{path} names no parameterSet; give the prompt, and this as --expected")
    return list(cases.values())


def _read_cases(path: Path) -> dict[int, AcvpCase]:
    try:
        content = json.loads(fileio.read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}); is it cut short?") from None
    cases: dict[int, AcvpCase] = {}
    try:
        # On the wire, a vector set follows an object that gives the protocol's version.
        for case in _flatten(content[-1] if isinstance(content, list) else content):
            if cases.setdefault(int(case["tcId"]), case) is not case:
                raise InputError(f"{path} has two cases with tcId {case['tcId']}")
    except (LookupError, TypeError, ValueError, OverflowError):
        raise InputError(f"{path} is not ACVP: it needs testGroups of tests with a tcId") from None
    if not cases:
        raise InputError(f"{path} holds no test cases")
    return cases


def _flatten(vector_set: dict[str, Any]) -> Iterator[AcvpCase]:
    for group in vector_set["testGroups"]:
        for test in group["tests"]:
            yield {**vector_set, **group, **test}


def value_of(case: AcvpCase, name: str) -> bytes:
    """Return a field's bytes. `messageDigest` and `hashOid` are worked out from `hashAlg`."""
    if name in ("messageDigest", "hashOid"):
        algorithm = str(case.get("hashAlg")).upper()
        if algorithm not in _PRE_HASHES:
            raise CannotRunError(f"the hashAlg {algorithm[:40]} is unknown")
        function, length, arc = _PRE_HASHES[algorithm]
        if name == "hashOid":
            return _OID_PREFIX + bytes([arc])
        hashed: Any = hashlib.new(function, value_of(case, "message"))
        return bytes(hashed.digest() if hashed.digest_size else hashed.digest(length))
    if name not in case:
        raise CannotRunError(f"there is no {name}")
    try:
        return bytes.fromhex(case[name])
    except (TypeError, ValueError):
        raise InputError(f"tcId {case['tcId']}: {name} is not bytes in hexadecimal") from None
