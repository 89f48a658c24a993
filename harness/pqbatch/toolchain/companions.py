"""The files beside a plug-in that belong to it: its recipe, and its copy of a shared library."""

import glob
from pathlib import Path

from pqbatch.toolchain.build_recipe import recipe_path

_DIGITS = 12


def library_copy_path(plugin: Path, sha256: str) -> Path:
    """The plug-in names this file, so that its own digest changes with the library's."""
    return plugin.with_suffix(f".{sha256[:_DIGITS]}.library")


def _library_copies(plugin: Path) -> list[Path]:
    return sorted(plugin.parent.glob(f"{glob.escape(plugin.stem)}.{'?' * _DIGITS}.library"))


def companions(plugin: Path) -> list[Path]:
    return [*filter(Path.exists, [recipe_path(plugin)]), *_library_copies(plugin)]


def code_file(plugin: Path) -> Path:
    """Return the file that holds the code that it times."""
    return next(iter(_library_copies(plugin)), plugin)
