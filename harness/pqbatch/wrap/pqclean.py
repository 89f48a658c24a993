"""Reads a PQClean implementation folder: crypto_*/SCHEME/IMPLEMENTATION, beside common/."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from pqbatch.base import fileio
from pqbatch.errors import InputError, UnavailableError
from pqbatch.wrap.folder import read_source
from pqbatch.wrap.preprocessor import Preprocessor

_MAX_BYTES = 1 << 20
_SOURCE_SUFFIXES = (".c", ".S", ".s")
_ARCHITECTURES = {"x86_64": "x86_64", "arm_8": "aarch64"}
_GENERATORS = {"": "nist", "hqc": "shake256"}


@dataclass(frozen=True)
class PQCleanFolder:
    path: Path
    common: Path
    prefix: str  # of its symbols and macros
    kat_sha256: str
    kat_generator: str
    declared_features: tuple[str, ...]
    version: str

    @property
    def scheme(self) -> str:
        return self.path.parent.name

    def sources(self) -> list[Path]:
        return sorted(file for file in self.path.iterdir() if file.suffix in _SOURCE_SUFFIXES)

    def common_sources(self) -> list[Path]:
        """Return the shared hashes that suit its instruction set, and not PQClean's randombytes."""
        patterns = ["*.c"]
        patterns += ["keccak4x/*.c"] * ("avx2" in self.declared_features)
        patterns += ["keccak2x/*.[cS]"] * ("asimd" in self.declared_features)
        found = (file for pattern in patterns for file in sorted(self.common.glob(pattern)))
        return [file for file in found if file.name != "randombytes.c"]

    def provenance(self) -> str:
        digest = hashlib.sha256()
        for file in sorted(file for file in self.path.iterdir() if file.is_file()):
            digest.update(file.read_bytes())
        name = f"PQClean {self.scheme}/{self.path.name}"
        return f"{name}, version {self.version}, files {digest.hexdigest()[:16]}"


def has_its_names(folder: Path, preprocessor: Preprocessor) -> bool:
    api = folder / "api.h"
    if not os.path.lexists(api) or "PQCLEAN_" not in read_source(api):
        return False
    return any(prefix.startswith("PQCLEAN_") for prefix in _prefixes(api, preprocessor))


def _prefixes(api: Path, preprocessor: Preprocessor) -> list[str]:
    return re.findall(r"#\s*define\s+(\w*)CRYPTO_PUBLICKEYBYTES\b", preprocessor.code(api))


def read_folder(folder: Path, architecture: str, preprocessor: Preprocessor) -> PQCleanFolder:
    path = folder.resolve()
    if not (path / "api.h").is_file():
        inner = sorted(str(folder / api.parent.name) for api in path.glob("*/api.h"))
        advice = f"try {' or '.join(inner[:4])}" if inner else "try crypto_kem/SCHEME/clean"
        raise InputError(f"{folder} is not a PQClean implementation: it has no api.h; {advice}")
    meta_path = path.parent / "META.yml"
    if not meta_path.is_file():
        raise InputError(f"{folder} has no META.yml beside it; keep it in its scheme's folder")
    candidates = [parent / "common" for parent in path.parents[1:3]]
    common = next((each for each in candidates if (each / "randombytes.h").is_file()), None)
    if common is None:
        raise InputError(f"PQClean's common folder is not at {candidates[-1]}; keep the tree whole")

    if not (prefixes := _prefixes(path / "api.h", preprocessor)):
        raise InputError(f"{path / 'api.h'} does not define CRYPTO_PUBLICKEYBYTES")
    try:
        # BaseLoader keeps every value as text, a digest of decimal digits too.
        meta = yaml.load(fileio.read_text(meta_path, _MAX_BYTES), yaml.BaseLoader)
        return _interpret(path, common, prefixes[0], meta, architecture)
    except yaml.YAMLError as error:
        raise InputError(f"{meta_path} is not YAML: {' '.join(str(error).split())}") from None
    except KeyError as error:
        raise InputError(f"{meta_path} has no {error.args[0]}") from None
    except (TypeError, AttributeError, RecursionError):
        raise InputError(f"{meta_path} is not laid out as PQClean's are") from None


def _interpret(
    path: Path, common: Path, prefix: str, meta: Any, architecture: str
) -> PQCleanFolder:
    place = path.parent / "META.yml"
    kind, digest = meta["type"].lower(), meta["nistkat-sha256"].lower()
    generator = meta.get("nistkat-rng", "").lower()
    if kind not in ("kem", "signature"):
        raise InputError(f"{place}: type is {kind!r}, not kem or signature")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise InputError(f"{place}: nistkat-sha256 must be 64 hexadecimal digits")
    if generator not in _GENERATORS:
        raise InputError(f"{place}: the generator {generator!r} of nistkat-rng is unknown")
    entry = {each["name"]: each for each in meta["implementations"]}.get(path.name)
    if entry is None:
        raise InputError(
            f"{place} lists no implementation named {path.name}; add it there, or copy the "
            "scheme's whole folder and change the copy"
        )
    return PQCleanFolder(
        path=path,
        common=common,
        prefix=prefix,
        kat_sha256=digest,
        kat_generator=_GENERATORS[generator],
        declared_features=_features(path, entry.get("supported_platforms"), architecture),
        version=" ".join(entry.get("version", "unknown").split()),
    )


def _features(path: Path, platforms: Any, architecture: str) -> tuple[str, ...]:
    if not platforms:
        return ()
    for each in platforms:
        if _ARCHITECTURES.get(each["architecture"]) == architecture:
            return tuple(flag.lower() for flag in each.get("required_flags") or ())
    wanted = ", ".join(each["architecture"] for each in platforms)
    hint = "; add --target aarch64" * ("arm_8" in wanted)
    raise UnavailableError(
        f"{path.parent.name}/{path.name} is for {wanted}, and not for {architecture}{hint}"
    )
