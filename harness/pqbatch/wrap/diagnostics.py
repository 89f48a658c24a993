"""Says what to try for an error of a compiler or linker."""

import re

from pqbatch.toolchain.tools import first_error

_NO_HEADER = r"(?:: No such file|' file not found)"
# The first that matches the error is given.
_ADVICE = {
    r"No space left|Disk quota exceeded": "make room in TMPDIR and in PQBATCH_PLUGINS",
    rf"openssl/\S+{_NO_HEADER}|-lcrypto": "install OpenSSL's headers (libssl-dev)",
    rf"gmp\S*{_NO_HEADER}|-lgmp": "install GMP's headers (libgmp-dev)",
    rf"NTL/\S+{_NO_HEADER}|-lntl": "install NTL (libntl-dev)",
    r"libkeccak|XKCP|undefined.*Keccak": (
        "it needs XKCP: keep it in SUPERCOP's tree, or add yours with --source or "
        "--cflags='-IDIR -LDIR -lXKCP'"
    ),
    rf"crypto_\w+\.h{_NO_HEADER}": "that header is SUPERCOP's: keep the folder in its tree",
    r"arm_neon\.h|arm_sve\.h": "it is ARM code: add --target aarch64",
    r"\w+intrin\.h" + _NO_HEADER: "it is x86 code: leave out --target",
    r"cc1plus": "install a C++ compiler (g++)",
    r"\.[sS]:\d+.*(no such instruction|unknown mnemonic|unknown pseudo-op|invalid instruction)": (
        "the assembly is for another processor or assembler: try --target, or --cc clang"
    ),
    r"target specific option|requires target feature|needs isa option": (
        "name its instruction set, as in --cflags=-march=native"
    ),
    rf"(\.h|\.hpp|\.inc){_NO_HEADER}": "add that header's folder with --cflags=-IDIR",
    r"cannot find ": "install that library, or add its folder with --cflags=-LDIR",
    r"undefined.*adapter_": "the adapter must define that function; see adapter.h",
    r"\.library: undefined": "add the library that has it with --cflags='-LDIR -lNAME'",
    r"undefined (reference|symbol)": (
        "name every source with --source, or add a library with --cflags=-lNAME"
    ),
    r"generic ELF|wrong format|incompatible with": "it is for another architecture: check --target",
    r"relocation ": (
        "a plug-in must be position-independent: build the library with -fPIC, or mend its assembly"
    ),
    r"implicit.*declaration|incompatible.pointer|int-conversion": (
        "older compilers allowed this: try --cflags='-std=gnu11 -fpermissive'"
    ),
    r"unrecognized command|unknown argument|bad value|unsupported (option|argument)": (
        "check --cflags against this compiler"
    ),
}
_USUAL_ADVICE = "see its Makefile for flags to add with --cflags, or try another --cc"


def explain(output: str) -> str:
    error = first_error(output)
    advice = (text for symptom, text in _ADVICE.items() if re.search(symptom, error))
    return f"{error}; {next(advice, _USUAL_ADVICE)}"
