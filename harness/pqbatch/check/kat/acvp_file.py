"""Reads NIST's ACVP JSON: a prompt with its expected results, or the two merged by tcId."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pqbatch.base import fileio
from pqbatch.check.kat import foreign
from pqbatch.check.kat.prehash import pre_hash
from pqbatch.check.kat.trials import CannotRunError
from pqbatch.errors import InputError

# One test case, with the values of its group and of its file.
AcvpCase = dict[str, Any]

# NIST's largest files for these schemes are under 50 MB.
MAX_BYTES = 512 << 20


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
        if all("result" in case for case in cases.values()):
            raise foreign.other_json(path, "in Wycheproof's JSON format, not ACVP's")
        raise InputError(f"{path} names no parameterSet; give the prompt, and this as --expected")
    return list(cases.values())


def _read_cases(path: Path) -> dict[int, AcvpCase]:
    if not foreign.looks_like_json(path):
        foreign.refuse_other_formats(path)
        raise InputError(f"{path} is not JSON, and --expected is for ACVP's files alone")
    try:
        content = json.loads(fileio.read_text(path, MAX_BYTES))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            what = f"JSON Lines, or JSON with more after its end at line {error.lineno}"
            raise foreign.other_json(path, what) from None
        # A file that ends inside a string, or in a word such as `tru`, is blamed at its start.
        is_at_end = "Unterminated" in error.msg or re.fullmatch(r"\w*\s*", error.doc[error.pos :])
        hint = "; is it cut short?" if is_at_end else ""
        raise InputError(f"{path} is not valid JSON ({error}){hint}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error})") from None
    if isinstance(content, dict) and content.keys() & {"numberOfTests", "generatorVersion"}:
        raise foreign.other_json(path, "in Wycheproof's JSON format, not ACVP's")
    cases: dict[int, AcvpCase] = {}
    try:
        # On the wire, vector sets follow an object that gives the protocol's version.
        listed = content if isinstance(content, list) else [content]
        sets = [each for each in listed if "acvVersion" not in each or "testGroups" in each]
        if len(sets) > 1 and all("testGroups" in each for each in sets):
            raise InputError(f"{path} holds {len(sets)} vector sets; give one to a file")
        for case in _flatten(sets[0]):
            if cases.setdefault(int(case["tcId"]), case) is not case:
                raise InputError(f"{path} has two cases with tcId {case['tcId']}")
    except (LookupError, TypeError, ValueError, OverflowError):
        what = "JSON, but it is not ACVP, which has testGroups of tests with a tcId"
        raise foreign.other_json(path, what) from None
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
        digest, oid = pre_hash(str(case.get("hashAlg")), value_of(case, "message"))
        return oid if name == "hashOid" else digest
    if name not in case:
        raise CannotRunError(f"there is no {name}")
    try:
        return bytes.fromhex(case[name])
    except (TypeError, ValueError):
        raise InputError(f"tcId {case['tcId']}: {name} is not bytes in hexadecimal") from None
