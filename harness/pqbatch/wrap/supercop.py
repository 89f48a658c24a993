"""Reads a SUPERCOP implementation, crypto_*/PRIMITIVE/IMPLEMENTATION, in its tree or alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pqbatch.errors import InputError, UnavailableError
from pqbatch.wrap import supercop_support
from pqbatch.wrap.folder import (
    Folder,
    SourcePart,
    files_in,
    fingerprint,
    inclusions,
    named_sources,
    read_source,
)
from pqbatch.wrap.hints import Hints
from pqbatch.wrap.preprocessor import Preprocessor

_ABIS = {"x86_64": "amd64", "aarch64": "aarch64"}
_SCHEME_KINDS = ("crypto_kem", "crypto_sign")
_OUT, _IN, _LENGTH = "unsigned char*", "const unsigned char*", "unsigned long long"
# The functions of each kind, by what they add to its name.
_FUNCTIONS = {
    "crypto_kem": {
        "_keypair": f"int {{}}({_OUT}, {_OUT})",
        "_enc": f"int {{}}({_OUT}, {_OUT}, {_IN})",
        "_dec": f"int {{}}({_OUT}, {_IN}, {_IN})",
    },
    "crypto_sign": {
        "_keypair": f"int {{}}({_OUT}, {_OUT})",
        "": f"int {{}}({_OUT}, {_LENGTH}*, {_IN}, {_LENGTH}, {_IN})",
        "_open": f"int {{}}({_OUT}, {_LENGTH}*, {_IN}, {_LENGTH}, {_IN})",
    },
    "crypto_verify": {"": f"int {{}}({_IN}, {_IN})"},
    "crypto_decode": {"": f"void {{}}(void*, {_IN})"},
    "crypto_encode": {"": f"void {{}}({_OUT}, const void*)"},
    "crypto_sort": {"": "void {}(void*, long long)"},
    "crypto_core": {"": f"int {{}}({_OUT}, {_IN}, {_IN}, {_IN})"},
    "crypto_hashblocks": {"": f"int {{}}({_OUT}, {_IN}, {_LENGTH})"},
    "crypto_hash": {"": f"int {{}}({_OUT}, {_IN}, {_LENGTH})"},
    "crypto_xof": {"": f"int {{}}({_OUT}, long long, {_IN}, long long)"},
    "crypto_rng": {"": f"int {{}}({_OUT}, {_OUT}, {_IN})"},
    "crypto_stream": {
        "": f"int {{}}({_OUT}, {_LENGTH}, {_IN}, {_IN})",
        "_xor": f"int {{}}({_OUT}, {_IN}, {_LENGTH}, {_IN}, {_IN})",
    },
}
_SUBROUTINE_HEADER = re.compile(r"(crypto_[a-z]+)_(\w+)\.h")
_API_MACRO = re.compile(r"\bCRYPTO_(?!NAMESPACE|SHARED_NAMESPACE|ALIGN\b)(\w+)")
# Which implementation of a subroutine is taken, by the start of its name. SUPERCOP times them all.
_VECTOR_CODE = ("avx2", "avx", "neon")
_PLAIN_CODE = ("ref", "portable", "usekcp", "use", "unroll", "compact", "openssl")


@dataclass(frozen=True)
class _SourceFolder:
    path: Path
    kind: str
    primitive: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind}/{self.primitive}/{self.name}"

    @property
    def namespace(self) -> str:
        return re.sub(r"\W", "_", f"{self}_timingleaks", flags=re.ASCII)

    @property
    def alias(self) -> str:
        return re.sub(r"\W", "_", f"{self.kind}_{self.primitive}", flags=re.ASCII)

    def abis(self) -> list[str]:
        listed = self.path / "architectures"
        return read_source(listed).lower().split() if listed.exists() else [*_ABIS.values()]

    def public_header(self) -> dict[str, str]:
        """Return crypto_KIND_PRIMITIVE.h, through which others call it."""
        api = _API_MACRO.sub(rf"{self.namespace}_\1", read_source(self.path / "api.h"))
        forms = _FUNCTIONS[self.kind]
        functions = (f"{form.format(self.namespace + end)};" for end, form in forms.items())
        lines = ["#pragma once", api, "#ifdef __cplusplus", 'extern "C" {', "#endif", *functions]
        lines += ["#ifdef __cplusplus", "}", "#endif", *self._renames(self.alias)]
        return {f"{self.alias}.h": "\n".join(lines)}

    def part(self, sources: Sequence[Path], tree: Path | None) -> SourcePart:
        lines = ["#pragma once", f'#include "{self.alias}.h"', *self._renames(self.kind)]
        lines.append(f'#define {self.kind}_PRIMITIVE "{self.alias[len(self.kind) + 1 :]}"\n')
        defines = ["SUPERCOP", "CRYPTO_ALIGN(n)=__attribute__((aligned(n)))"]
        for start in ("", "_"):
            defines.append(f"{start}CRYPTO_NAMESPACETOP={start}{self.namespace}")
            for macro in ("CRYPTO_NAMESPACE", "CRYPTO_SHARED_NAMESPACE"):
                defines.append(f"{start}{macro}(name)={start}{self.namespace}_##name")
        includes = [self.path, *([tree / "cryptoint", tree / "include"] if tree else [])]
        return SourcePart(sources, includes, defines, {f"{self.kind}.h": "\n".join(lines)})

    def _renames(self, prefix: str) -> list[str]:
        macros = [f"_{name}" for name in _API_MACRO.findall(read_source(self.path / "api.h"))]
        lines = [f"#define {prefix}{end} {self.namespace}{end}" for end in _FUNCTIONS[self.kind]]
        for end in dict.fromkeys(macros):  # api.h may only mention it
            own = self.namespace + end
            lines += [f"#ifdef {own}", f"#define {prefix}{end} {own}", "#endif"]
        lines += [f"#ifndef {prefix}_VERSION", f'#define {prefix}_VERSION "-"', "#endif"]
        return [*lines, f'#define {prefix}_IMPLEMENTATION "{self.namespace}"']


def is_supercop(path: Path, preprocessor: Preprocessor) -> bool:
    kind_folder = _kind_folder(path)
    has_checksum = (_primitive_folder(path, kind_folder) / "checksumsmall").exists()
    if kind_folder and has_checksum:
        return True
    # Code for several frameworks is built as SUPERCOP's where SUPERCOP's own files are with it.
    has_its_files = has_checksum or any(path.glob("goal-const*"))
    return bool(_generated_kind(path, preprocessor, ["SUPERCOP"] * has_its_files))


def _generated_kind(path: Path, preprocessor: Preprocessor, defines: Sequence[str]) -> str:
    """Return the kind whose header the sources include, though the folder does not have it."""
    sources = files_in(path)
    absent = {name for name, own in inclusions(sources, path).items() if not own}
    wanted = absent & {f"{kind}.h" for kind in _SCHEME_KINDS}
    included = preprocessor.included(wanted, SourcePart(sources, defines=defines))
    return min(included, default="").removesuffix(".h")


def _kind_folder(path: Path) -> Path | None:
    return next((each for each in path.parents[1:] if each.name in _SCHEME_KINDS), None)


def _primitive_folder(path: Path, kind_folder: Path | None) -> Path:
    return kind_folder / path.relative_to(kind_folder).parts[0] if kind_folder else path.parent


def read_folder(path: Path, architecture: str, hints: Hints, preprocessor: Preprocessor) -> Folder:
    kind_folder = _kind_folder(path)
    kind = kind_folder.name if kind_folder else _generated_kind(path, preprocessor, ["SUPERCOP"])
    if not kind:
        raise InputError(f"{path} includes neither crypto_kem.h nor crypto_sign.h")
    primitive, tree = _primitive_folder(path, kind_folder), kind_folder and kind_folder.parent
    main = _SourceFolder(path, kind, primitive.name, str(path.relative_to(primitive)))
    if _ABIS[architecture] not in main.abis():
        hint = "; add --target aarch64" * ("aarch64" in main.abis())
        raise UnavailableError(
            f"{main} is for {', '.join(main.abis())}, and not for {architecture}{hint}"
        )
    own = named_sources(path, hints.sources) or files_in(path)
    calls = _Subroutines(main, tree, _ABIS[architecture], hints.subroutines, preprocessor)
    calls.add(main, own)
    for unused in set(hints.subroutines) - set(calls.names):
        raise InputError(
            f"--subroutine {unused} is not in the tree, or {main} does not call it; "
            f"it calls {', '.join(calls.names) or 'none'}"
        )
    called = f", with {' '.join(calls.names)}" if calls.names else ""
    return Folder(
        layout="supercop",
        path=path,
        parts=calls.parts,
        provenance=f"SUPERCOP {main}, {fingerprint(own, path)}{called}",
        scheme=primitive.name,
        variety=main.name,
        api_headers=[f"{kind}.h"],
        size_prefix=f"{kind}_",
        headers=calls.headers,
        flags=["-fwrapv", "-fcommon"],
        is_for_this_cpu=True,
        checksum=_read_checksum(primitive),
        claims_constant_time=all((path / f"goal-const{e}").exists() for e in ("branch", "index")),
    )


def _read_checksum(primitive: Path) -> str:
    file = primitive / "checksumsmall"
    # A primitive may change the test, and its checksum with it.
    if not file.exists() or any(primitive.glob("supercop/test-*.inc")):
        return ""
    text = read_source(file).strip().lower()
    if not re.fullmatch(r"[0-9a-f]{64}", text):
        raise InputError(f"{file} must hold 64 hexadecimal digits")
    return text


def _is_provided(header: str) -> bool:
    return bool(_SUBROUTINE_HEADER.fullmatch(header)) or supercop_support.is_of_a_library(header)


class _Subroutines:
    """Gathers what an implementation's headers ask for: from the tree, or else our stand-ins."""

    def __init__(
        self,
        main: _SourceFolder,
        tree: Path | None,
        abi: str,
        chosen: Sequence[str],
        preprocessor: Preprocessor,
    ) -> None:
        self.parts: list[SourcePart] = []
        self.headers: dict[str, str] = {}
        self.names: list[str] = []
        self._tree, self._abi, self._chosen = tree, abi, chosen
        self._preprocessor = preprocessor
        # Portable code gets portable subroutines.
        self._is_vector = any(word in main.name for word in _VECTOR_CODE)

    def add(self, caller: _SourceFolder, sources: Sequence[Path]) -> None:
        self.parts.append(part := caller.part(sources, self._tree))
        self.headers |= caller.public_header()
        # A header that nothing includes may be there to ask for a library.
        files = [*sources, *files_in(caller.path, [".h"])]
        mentioned = inclusions(files, caller.path)
        roots = [file for file in files if file in sources or file not in mentioned.values()]
        absent = {name for name, own in mentioned.items() if not own and _is_provided(name)}
        preprocessor = self._preprocessor.of_folder(caller.path)
        # The macros of one header may decide whether another is included.
        while included := preprocessor.included(
            absent - self.headers.keys(),
            replace(part, sources=roots, headers={**self.headers, **part.headers}),
        ):
            absent -= included
            for header in sorted(included):
                if header not in self.headers:
                    self._provide(header)

    def _provide(self, header: str) -> None:
        named = _SUBROUTINE_HEADER.fullmatch(header)
        if named and (found := self._choose(named[1], named[2])):
            self.names.append(str(found))
            self.add(found, files_in(found.path))
        elif (
            self._tree and (support := supercop_support.of_tree(header, self._tree, self._avx2))
        ) or (support := supercop_support.stand_in(header)):
            self._take(support)

    @property
    def _avx2(self) -> bool:
        return self._is_vector and self._abi == "amd64"

    def _take(self, support: supercop_support.Support) -> None:
        self.headers |= support.headers
        self.parts += [part for part in support.parts if part not in self.parts]
        self.names += [support.name] * bool(support.name and support.name not in self.names)

    def _choose(self, kind: str, primitive: str) -> _SourceFolder | None:
        if self._tree is None or kind not in _FUNCTIONS:
            return None
        home = self._tree / kind / primitive
        found = [
            _SourceFolder(api.parent, kind, primitive, str(api.parent.relative_to(home)))
            for api in sorted(home.glob("**/api.h"), reverse=True)  # portable5 before portable4
        ]
        order = (*(_VECTOR_CODE if self._is_vector else ()), *_PLAIN_CODE)

        def rank(each: _SourceFolder) -> tuple[bool, int, bool]:
            place = next((i for i, s in enumerate(order) if each.name.startswith(s)), len(order))
            return str(each) not in self._chosen, place, each.name not in order

        usable = (each for each in found if self._abi in each.abis() and files_in(each.path))
        return min(usable, key=rank, default=None)
