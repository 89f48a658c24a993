"""What SUPERCOP gives every implementation: its tree's libraries, or our stand-ins for them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pqbatch.wrap.folder import SourcePart, files_in, read_source

_INTEGERS = re.compile(r"crypto_(u?int(8|16|32|64))\.h")
_KECCAK = "libkeccak.a.headers"
# The folders of the tree's XKCP, under k/lib, that make its targets generic64 and AVX2.
_XKCP_COMMON = ["common", "low/common", "low/KeccakP-1600/common"]
_XKCP_COMMON += ["high/Keccak", "high/Keccak/FIPS202", "high/Keccak/SP800-185"]
_XKCP_TARGETS = {
    "generic64": ("/plain-64bits", "/plain-64bits/ua", "-times4/fallback-on1"),
    "AVX2": ("/AVX2", "-times4/AVX2", "-times4/AVX2/u12"),
}
_XKCP_FEATURES = ("KeccakP1600", "KeccakP1600times4", "Sponge_Keccak", "FIPS202", "SP800_185")
_OPENSSL = {
    "crypto_hash_sha256": ("HASH", "EVP_sha256", {"BYTES": 32}),
    "crypto_hash_sha512": ("HASH", "EVP_sha512", {"BYTES": 64}),
    "crypto_hash_sha3256": ("HASH", "EVP_sha3_256", {"BYTES": 32}),
    "crypto_hash_sha3512": ("HASH", "EVP_sha3_512", {"BYTES": 64}),
    "crypto_stream_aes128ctr": ("STREAM", "EVP_aes_128_ctr", {"KEYBYTES": 16, "NONCEBYTES": 16}),
    "crypto_stream_aes256ctr": ("STREAM", "EVP_aes_256_ctr", {"KEYBYTES": 32, "NONCEBYTES": 16}),
}


@dataclass(frozen=True)
class Support:
    name: str  # for the plug-in's provenance; empty if it makes no difference to the speed
    headers: dict[str, str]
    parts: Sequence[SourcePart] = ()


def is_of_a_library(header: str) -> bool:
    return bool(_INTEGERS.fullmatch(header)) or header.startswith(f"{_KECCAK}/")


def of_tree(header: str, tree: Path, with_avx2: bool) -> Support | None:
    if _INTEGERS.fullmatch(header) and (tree / "cryptoint" / header).is_file():
        blockers = sorted(tree.glob("cryptoint/*[0-9]_optblocker.c"))
        return Support("", {}, [SourcePart(blockers, spare=True)])
    if header.startswith(f"{_KECCAK}/") and (tree / "k/lib/low/KeccakP-1600/AVX2").is_dir():
        return _xkcp(tree / "k/lib", "AVX2" if with_avx2 else "generic64")
    return None


def _xkcp(library: Path, target: str) -> Support:
    names = [*_XKCP_COMMON, *(f"low/KeccakP-1600{end}" for end in _XKCP_TARGETS[target])]
    folders = [library / name for name in names]
    config = {"config.h": "".join(f"#define XKCP_has_{each}\n" for each in _XKCP_FEATURES)}
    # Its headers include each other by their bare names, so its build gathers them in one folder.
    headers = {file.name: read_source(file) for each in folders for file in files_in(each, [".h"])}
    sources = [file for each in folders for file in files_in(each)]
    return Support(
        f"XKCP/{target}",
        {f"{_KECCAK}/{name}": text for name, text in (headers | config).items()},
        [SourcePart(sources, folders, headers=config, spare=True)],
    )


def stand_in(header: str) -> Support | None:
    name = header.removesuffix(".h")
    if integers := _INTEGERS.fullmatch(header):
        return Support("", _integers(integers[1]))
    headers, lines = {}, ['#include "pqbatch_subroutines.h"']
    if verify := re.fullmatch(r"crypto_verify_(\d+)", name):
        sizes = {"BYTES": int(verify[1])}
        lines.append(f"PQBATCH_VERIFY({name}, {verify[1]})")
    elif sort := re.fullmatch(r"crypto_sort_(u?int(16|32|64))", name):
        sizes, headers = {"BYTES": int(sort[2]) // 8}, _integers(sort[1])
        lines += [f'#include "crypto_{sort[1]}.h"', f"PQBATCH_SORT({name}, crypto_{sort[1]})"]
    elif name in _OPENSSL:
        macro, algorithm, sizes = _OPENSSL[name]
        lines += ["#include <openssl/evp.h>", f"PQBATCH_{macro}({name}, {algorithm})"]
    else:
        return None
    lines += [f"#define {name}_{size} {value}" for size, value in sizes.items()]
    return Support(f"{name}/stand-in", headers | {header: "\n".join(["#pragma once", *lines])})


def _integers(integer: str) -> dict[str, str]:
    name, unsigned = f"crypto_{integer}", f"u{integer.removeprefix('u')}_t"
    lines = ["#pragma once", '#include "pqbatch_integers.h"', f"typedef {integer}_t {name};"]
    lines += [
        f"typedef {unsigned} {name}_unsigned;",
        f"PQBATCH_INTEGERS({name}, {name}, {unsigned})",
    ]
    return {f"{name}.h": "\n".join(lines)}
