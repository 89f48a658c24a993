"""Works out which of the field's layouts a folder has, and reads it."""

import os
import platform
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pqbatch.errors import InputError, UnavailableError, unknown_name
from pqbatch.wrap import nist, pqclean, pqcp, prebuilt, supercop
from pqbatch.wrap.adapters import adapter_for
from pqbatch.wrap.built_library import libraries_under
from pqbatch.wrap.compiler import Compiler, native_flags
from pqbatch.wrap.folder import (
    SUPPORT,
    Folder,
    SourcePart,
    files_in,
    fingerprint,
    inclusions,
    named_sources,
    without_comments,
)
from pqbatch.wrap.headers import find_header
from pqbatch.wrap.hints import Hints, UnsureError
from pqbatch.wrap.preprocessor import Preprocessor

_CORTEX_M = re.compile(r"^\s*\.(thumb|syntax\s+unified|cpu\s+cortex-m)", re.MULTILINE)
_SUGGESTIONS = 4


def read_layout(
    directory: Path | None, architecture: str, hints: Hints, flags: Sequence[str] = ()
) -> Folder:
    """`flags` are the user's, whose macros may choose what the sources include."""
    target = "" if architecture == platform.machine() else architecture
    compiler = Compiler(target, hints.compiler)
    if directory and not directory.is_dir():
        if directory.suffix in (".a", ".so"):
            raise UnsureError(f"{directory} is not a folder", folder=None, library=str(directory))
        raise InputError(f"{directory} is not a folder")
    if hints.library or not directory:
        return prebuilt.read_library(directory, hints, compiler)
    # Links are kept: a linked folder belongs to the scheme that it is reached through.
    path = Path(os.path.abspath(directory))  # noqa: PTH100
    has_api = os.path.lexists(path / "api.h")
    layout = hints.layout or "pqcp" * bool(not has_api and pqcp.find_unit(path))
    if not (has_api or hints.headers or hints.routine or layout == "pqcp"):
        hints = replace(hints, headers=(_other_header(directory, path, compiler),))
    preprocessor = Preprocessor(compiler, ["-O3", *native_flags(target, flags), *flags], path)
    layout = layout or (_detect(path, preprocessor) if has_api or hints.headers else "nist")
    if layout not in _READERS:
        raise unknown_name("layout", layout, _READERS)
    if hints.subroutines and layout != "supercop":
        raise InputError(f"--subroutine is for SUPERCOP's folders, and this one is {layout}'s")
    folder = _READERS[layout](path, architecture, hints, preprocessor)
    parts = [*folder.parts, SourcePart(files_in(SUPPORT))]
    return replace(folder, parts=parts, api_headers=hints.headers or folder.api_headers)


def _other_header(directory: Path, path: Path, compiler: Compiler) -> str:
    """Return the header of a folder that has no api.h, if it is one implementation at all."""
    fault = f"{directory} is not an implementation"
    for adapter in filter(None, map(adapter_for, libraries_under(path, compiler))):
        doubt = f"{fault}, but it holds a build of {adapter.name}"
        raise UnsureError(doubt, folder=None, library=str(directory))
    inner = (api for depth in (1, 2, 3) for api in sorted(path.glob("*/" * depth + "api.h")))
    if found := [directory / api.parent.relative_to(path) for api in islice(inner, _SUGGESTIONS)]:
        choices = " or ".join(map(str, found))
        raise UnsureError(f"{fault}: it has no api.h; try {choices}", folder=found[0])
    if header := find_header([path], path, path):
        return str(header.relative_to(path))
    raise InputError(f"{fault}: it has no api.h; --header names another header")


def _detect(path: Path, preprocessor: Preprocessor) -> str:
    if (path.resolve().parent / "META.yml").is_file() or pqclean.has_its_names(path, preprocessor):
        return "pqclean"
    if _pqm4_root(path):
        return "pqm4"
    return "supercop" if supercop.is_supercop(path, preprocessor) else "nist"


def _read_pqclean(
    path: Path, architecture: str, hints: Hints, preprocessor: Preprocessor
) -> Folder:
    found = pqclean.read_folder(path, architecture, preprocessor)
    includes = [found.path, found.common]
    own = named_sources(found.path, hints.sources) or found.sources()
    return Folder(
        layout="pqclean",
        path=found.path,
        # Some schemes bring their own copy of a common file; theirs comes first.
        parts=[
            SourcePart(own, includes),
            SourcePart(_wanted(found.common_sources(), own, path), includes),
        ],
        provenance=found.provenance(),
        scheme=found.scheme,
        variety=found.path.name,
        function_prefix=found.prefix,
        size_prefix=f"{found.prefix}CRYPTO_",
        declared_features=found.declared_features,
        kat_sha256=found.kat_sha256,
        kat_generator=found.kat_generator,
    )


def _wanted(common: list[Path], own: list[Path], path: Path) -> list[Path]:
    """Leave out common sources whose header nothing includes: they take seconds to compile."""
    wanted = [file for file in common if not file.with_suffix(".h").exists()]
    while True:
        readable = [file for file in [*own, *wanted] if file.exists()]
        included = {Path(name).stem for name in inclusions(readable, path)}
        found = [file for file in common if file in wanted or file.stem in included]
        if found == wanted:
            return wanted
        wanted = found


def _pqm4_root(path: Path) -> Path | None:
    """Return mupq's folder, for crypto_*/SCHEME/IMPLEMENTATION in it or in pqm4 around it."""
    if path.parent.parent.name not in ("crypto_kem", "crypto_sign"):
        return None
    roots = (path.parents[2] / "mupq", path.parents[2])
    return next((root for root in roots if (root / "common/fips202.h").is_file()), None)


def _read_pqm4(path: Path, architecture: str, hints: Hints, preprocessor: Preprocessor) -> Folder:
    root = _pqm4_root(path)
    if root is None:
        raise InputError(f"mupq's common folder is not above {path}; keep the tree whole")
    own = named_sources(path, hints.sources) or files_in(path)
    name = f"{path.parent.name}/{path.name}"
    assembly = [without_comments(file) for file in own if file.suffix == ".s"]
    assembly += [preprocessor.code(file) for file in own if file.suffix == ".S"]
    if any(map(_CORTEX_M.search, assembly)):
        raise UnavailableError(
            f"{name} has assembly for Cortex-M, and not for {architecture}; "
            "pqm4's portable folders are named ref, opt, opt-ct and clean"
        )
    common, pqcleans = root / "common", root / "pqclean/common"
    # mupq's AES and SHA-2 end in Cortex-M assembly, so its own host build takes PQClean's.
    shared = [file for name in ("aes.c", "sha2.c") if (file := pqcleans / name).is_file()]
    shared += [file for file in files_in(common) if file.name not in {s.name for s in shared}]
    shared = _wanted(shared, own, path)
    includes, defines = [path, common, pqcleans], ["MUPQ_NAMESPACE="]
    return Folder(
        layout="pqm4",
        path=path,
        parts=[
            SourcePart(own, includes, defines),
            SourcePart(shared, includes, defines, spare=True),
        ],
        provenance=f"pqm4 {name}, {fingerprint(own, path)}",
        scheme=path.parent.name,
        variety=path.name,
    )


_READERS: dict[str, Callable[[Path, str, Hints, Preprocessor], Folder]] = {
    "pqclean": _read_pqclean,
    "pqm4": _read_pqm4,
    "supercop": supercop.read_folder,
    "nist": nist.read_folder,
    "pqcp": pqcp.read_folder,
}
