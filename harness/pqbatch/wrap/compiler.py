"""Runs the C compiler, and translates between its flags and CPU features."""

import functools
import os
import shlex
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pqbatch.base import paths
from pqbatch.base.text import decode
from pqbatch.errors import InputError
from pqbatch.toolchain.tools import ToolError, c_compiler, run_tool
from pqbatch.wrap.diagnostics import explain

CXX_SUFFIXES = (".cc", ".cpp", ".cxx")

# gcc's and clang's -m name for a feature, where that is not its name in /proc/cpuinfo.
_FLAG_NAMES = {
    "pni": "sse3",
    "sse4_1": "sse4.1",
    "sse4_2": "sse4.2",
    "pclmulqdq": "pclmul",
    "abm": "lzcnt",
    "bmi1": "bmi",
    "sha_ni": "sha",
}
# Every processor with AVX2 has these, and code for it is published with them, whether or not it
# declares them. Without them its scalar hashing would be slower than its authors measured.
_WITH_AVX2 = ("bmi1", "bmi2", "popcnt")

# The ARM features that compilers announce, by the ends of their macros __ARM_FEATURE_*.
_ARM_MACROS = {
    "aes": "AES",
    "sha2": "SHA2",
    "sha3": "SHA3",
    "sha512": "SHA512",
    "sm3": "SM3",
    "sm4": "SM4",
    "crc32": "CRC32",
    "atomics": "ATOMICS",
    "asimdrdm": "QRDMX",
    "asimddp": "DOTPROD",
    "asimdhp": "FP16_VECTOR_ARITHMETIC",
    "i8mm": "MATMUL_INT8",
    "sve": "SVE",
    "sve2": "SVE2",
}


def _flag_name(feature: str) -> str:
    return _FLAG_NAMES.get(feature, feature.replace("_", ""))


def flags_for(features: Sequence[str], architecture: str) -> list[str]:
    if architecture == "aarch64":
        return ["-march=armv8.2-a+sha3"] * ("sha3" in features)
    implied = _WITH_AVX2 if "avx2" in features else ()
    return [f"-m{_flag_name(feature)}" for feature in dict.fromkeys([*features, *implied])]


def native_flags(target: str, own_flags: Sequence[str]) -> list[str]:
    """Return what builds for this very CPU, unless the user has named another."""
    chooses_cpu = any(flag.startswith(("-march=", "-mcpu=")) for flag in own_flags)
    return ["-march=native"] * (not (target or chooses_cpu))


def flags_of_language(flags: Sequence[str], source: Path) -> list[str]:
    """One set of flags serves both C and C++, but a standard belongs to one of them."""
    is_cxx = source.suffix in CXX_SUFFIXES
    return [flag for flag in flags if not flag.startswith("-std=") or ("++" in flag) == is_cxx]


def plugin_link_flags(output: Path, exports: Path = paths.NATIVE / "plugin.map") -> list[str]:
    version_script = f"--version-script={exports}"
    # Some schemes' assembly would otherwise ask for an executable stack.
    return ["-shared", "-o", str(output), "-Xlinker", version_script, "-Wl,-z,noexecstack,-z,defs"]


def c_string(text: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode(errors="replace")) + '"'


class BuildError(InputError):
    """A tool failed. The message has its first real error, and what to try."""

    def __init__(self, output: str) -> None:
        super().__init__(f"the build failed: {explain(output)}")
        self.output = output


class Compiler:
    """The one named, else CC's, else cc; for another architecture, its cross compiler."""

    def __init__(self, target: str = "", command: str = "") -> None:
        usual = f"{target}-linux-gnu-gcc" if target else c_compiler()
        self.command = split_words("--cc", command) or split_words("CC", usual)
        if not shutil.which(self.command[0]):
            fix = f"install gcc-{target}-linux-gnu" if target else "install gcc, or set CC"
            fix = "install it, or give its path" if command else fix
            raise InputError(f"there is no C compiler {self.command[0]}; {fix}")

    def version(self) -> str:
        return self.run(["--version"]).partition("\n")[0]

    def features_used(self, flags: Sequence[str], known: Iterable[str]) -> set[str]:
        """Return the features that code built with these flags may need."""
        macros = set(self.run([*flags, "-dM", "-E", "-x", "c", os.devnull]).split())
        if "__aarch64__" in macros:
            return {f for f, name in _ARM_MACROS.items() if f"__ARM_FEATURE_{name}" in macros}
        return {f for f in known if f"__{_flag_name(f).upper().replace('.', '_')}__" in macros}

    def added_features(self, flags: Sequence[str], known: Collection[str]) -> set[str]:
        """Return the features that the flags add to the baseline."""
        return self.features_used(flags, known) - self.features_used([], known)

    def symbols(self, compiled: Path, *options: str) -> list[list[str]]:
        """Return each global symbol's name and type, then its value and size if it is defined."""
        lines = _run([self._nm, "-P", "-g", *options, compiled]).splitlines()
        return [line.split() for line in lines if line and not line.endswith(":")]

    @functools.cached_property
    def _nm(self) -> str:
        return self.run(["-print-prog-name=nm"]).strip()

    def run(self, arguments: Sequence[str | Path]) -> str:
        return _run([*self.command, *arguments])


def split_words(option: str, text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"cannot read {option} {text!r}: {error}") from None


def _run(command: Sequence[str | Path]) -> str:
    try:
        return decode(run_tool(command))
    except ToolError as error:
        raise BuildError(str(error)) from None
