"""Reads a library of the PQ Code Package, such as mlkem-native, in its fast configuration."""

import re
from collections.abc import Sequence
from pathlib import Path

from pqbatch.errors import InputError
from pqbatch.wrap.folder import Folder, SourcePart, fingerprint, named_sources, read_source
from pqbatch.wrap.hints import Hints, level_of
from pqbatch.wrap.preprocessor import Preprocessor

_PARAMETER_SET = re.compile(r"#\s*define\s+(\w+_CONFIG_PARAMETER_SET)[\s\\]+(\d+)")
_BACK_END = re.compile(r"#\s*define\s+(\w+_CONFIG_USE_NATIVE_BACKEND_[A-Z0-9]+)\b")


def find_unit(path: Path) -> Path | None:
    """Return NAME_native.c, which includes all its other sources, in the folder or just below."""
    units = [*sorted(path.glob("*_native.c")), *sorted(path.glob("*/*_native.c"))]
    return next((unit for unit in units if _configuration(unit).is_file()), None)


def _configuration(unit: Path) -> Path:
    return unit.with_name(f"{unit.stem}_config.h")


def read_folder(path: Path, architecture: str, hints: Hints, preprocessor: Preprocessor) -> Folder:
    if not (unit := find_unit(path)):
        raise InputError(f"{path} has no NAME_native.c with a NAME_native_config.h")
    configuration = read_source(_configuration(unit))
    if not (default := _PARAMETER_SET.search(configuration)):
        raise InputError(f"{_configuration(unit)} defines no parameter set")
    levels = {default[2], *re.findall(rf"{default[1]}\s*==\s*(\d+)", configuration)}
    level = level_of(hints.primitive)
    if level not in levels:
        if level and not hints.routine:
            sets = ", ".join(sorted(levels, key=int))
            raise InputError(
                f"{hints.primitive} names none of its parameter sets, which are {sets}"
            )
        level = default[2]
    defines = {default[1]: f"={level}"} | dict.fromkeys(_BACK_END.findall(configuration), "")
    own = filter(Path.is_file, [unit, unit.with_name(f"{unit.stem}_asm.S")])
    sources = named_sources(path, hints.sources) or list(own)
    return Folder(
        layout="pqcp",
        path=unit.parent,
        parts=[SourcePart(sources, [unit.parent])],
        provenance=f"{unit.stem.replace('_', '-')}, {fingerprint(sources, unit.parent)}",
        scheme=unit.stem.removesuffix("_native") + level,
        variety="native",
        api_headers=[unit.with_suffix(".h").name],
        flags=_unless_given(defines, preprocessor.flags),
        is_for_this_cpu=True,
    )


def _unless_given(defines: dict[str, str], flags: Sequence[str]) -> list[str]:
    given = {flag[2:].partition("=")[0] for flag in flags if flag.startswith(("-D", "-U"))}
    return [f"-D{name}{value}" for name, value in defines.items() if name not in given]
