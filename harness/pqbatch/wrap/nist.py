"""Reads a NIST submission's folder, or any other with an api.h and no rules of its own."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pqbatch.check.kat.rsp import read_rsp
from pqbatch.errors import InputError
from pqbatch.plugins.randomness import GENERATORS, SEED_BYTES
from pqbatch.wrap.folder import (
    SOURCE_SUFFIXES,
    Folder,
    SourcePart,
    files_in,
    fingerprint,
    inclusions,
    named_sources,
    read_source,
    require_few,
)
from pqbatch.wrap.hints import Hints
from pqbatch.wrap.preprocessor import Preprocessor

_NOT_THE_SCHEME = re.compile(r"\..*|.*tests?|(kat|bench|speed|example|doc|build).*", re.IGNORECASE)
_SIZES = re.compile(r"#\s*define\s+CRYPTO_PUBLICKEYBYTES\b")
_NAMES = re.compile(r"#\s*define\s+crypto_(kem|sign)_keypair\b")
# From Additional_Implementations/avx2/crypto_kem/SCHEME up to the folder that holds KAT.
_MOST_LEVELS = 4
_FIELD_ORDERS = {True: ("seed", "pk", "sk", "ct", "ss"), False: ("seed", "msg", "pk", "sk", "sm")}


def read_folder(path: Path, architecture: str, hints: Hints, preprocessor: Preprocessor) -> Folder:
    if hints.sources:
        sources = named_sources(path, hints.sources)
        includes = [*dict.fromkeys([path, *(file.parent for file in sources)])]
        # A glob takes in NIST's generator, which needs OpenSSL and is seldom wanted.
        generators = [file for file in sources if file.name == "rng.c"]
        own = [file for file in sources if file not in generators]
        parts = [SourcePart(own, includes), SourcePart(generators, includes, spare=True)]
    else:
        parts = _guess_parts(path, preprocessor)
    sources = [file for part in parts for file in part.sources]
    return Folder(
        layout="nist",
        path=path,
        parts=parts,
        provenance=f"NIST-style {path.parent.name}/{path.name}, {fingerprint(sources, path)}",
        scheme="",
        variety="",
        api_headers=hints.headers
        or (() if hints.routine else _api_headers(path, parts[0], preprocessor)),
        # Submissions define variables in headers, as compilers before gcc 10 allowed.
        flags=["-fcommon"],
        is_for_this_cpu=True,
    )


def _guess_parts(path: Path, preprocessor: Preprocessor) -> list[SourcePart]:
    """Return the folder's own sources, and then those of its subfolders."""
    folders, sources = [], []
    for parent, names, _ in os.walk(path):
        names[:] = sorted(name for name in names if not _NOT_THE_SCHEME.fullmatch(name))
        folders.append(Path(parent))
        sources += files_in(Path(parent))
        require_few(sources, path)
    includes = [path, *(folder for folder in folders[1:] if files_in(folder, [".h", ".hpp"]))]
    # A source that another includes is not compiled on its own.
    mentioned = inclusions(sources, path).items()
    named = {name: f.resolve() for name, f in mentioned if f and f.suffix in SOURCE_SUFFIXES}
    included = {named[name] for name in preprocessor.included(named, SourcePart(sources, includes))}
    sources = [file for file in sources if file.resolve() not in included]
    tiers = [s for s in sources if s.parent == path], [s for s in sources if s.parent != path]
    return [SourcePart(tier, includes, spare=True, guessed=True) for tier in tiers]


def _api_headers(path: Path, part: SourcePart, preprocessor: Preprocessor) -> list[str]:
    """Return api.h, and the headers that have the sizes or the functions' names if it does not."""
    api = path / "api.h"
    code, headers = preprocessor.code(api, part), ["api.h"]
    for wanted in (each for each in (_SIZES, _NAMES) if not each.search(code)):
        likely = (file for file in files_in(path, [".h"]) if wanted.search(read_source(file)))
        others = (f.name for f in likely if wanted.search(preprocessor.code(f, part, after=api)))
        headers += islice(others, 1)
    return list(dict.fromkeys(headers))


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def variety(path: Path, scheme: str) -> str:
    """Return what tells it from the submission's other folders: reference, optimized, avx2."""
    for part in reversed(path.parts[1:]):
        name = re.sub(r"(?i)[-_ ]?implementations?([-_ ](kem|sign\w*))?", "", part)
        if _plain(name) not in ("", _plain(scheme), "cryptokem", "cryptosign", "kem", "sign"):
            return name
    return path.name


def find_answers(path: Path, is_kem: bool, sk_bytes: int, scheme: str) -> Path | None:
    """Return the folder's .rsp file, or the one that the submission keeps for it under KAT."""
    name = f"PQC{'kem' if is_kem else 'sign'}KAT_{sk_bytes}.rsp"
    if (path / name).is_file():
        return path / name
    # The name gives only the key's size, which parameter sets share.
    ours = {_plain(path.name), _plain(scheme)}
    return next((f for f in _kept_answers(path, name) if _plain(f.parent.name) in ours), None)


def _kept_answers(path: Path, name: str) -> Iterator[Path]:
    for parent in [path, *path.parents][: _MOST_LEVELS + 1]:
        for folder in sorted(parent.glob("[Kk][Aa][Tt]*")):
            for depth in range(_MOST_LEVELS):
                yield from sorted(folder.glob("*/" * depth + name))


def first_record_digest(file: Path, is_kem: bool) -> tuple[str, str]:
    """Return the digest, and the name of the generator that made the file."""
    record = read_rsp(file)[0].record
    if missing := [name for name in _FIELD_ORDERS[is_kem] if name not in record.values]:
        raise InputError(f"{file}: its first record has no {', '.join(missing)}")
    master = bytes(range(SEED_BYTES))
    first_seeds = {make(master).draw(SEED_BYTES): name for name, make in GENERATORS.items()}
    if not (generator := first_seeds.get(record.values["seed"])):
        raise InputError(f"{file} does not begin with the first seed of NIST's program")
    record.count, record.values = 0, {name: record.values[name] for name in _FIELD_ORDERS[is_kem]}
    return record.sha256(), generator
