"""The files that belong to a plug-in: its recipe, its mark, and its copy of a shared library."""

import glob
from pathlib import Path

from pqbatch.toolchain.build_recipe import recipe_path

_DIGITS = 12


def library_copy_path(plugin: Path, sha256: str) -> Path:
    """The plug-in names this file, so that its own digest changes with the library's."""
    return plugin.with_suffix(f".{sha256[:_DIGITS]}.library")


def own_mark_path(plugin: Path) -> Path:
    """An empty file which says that the user wrapped it, so that no peer takes its place."""
    return plugin.with_suffix(".own")


def _library_copies(plugin: Path) -> list[Path]:
    return sorted(plugin.parent.glob(f"{glob.escape(plugin.stem)}.{'?' * _DIGITS}.library"))


def companions(plugin: Path) -> list[Path]:
    optional = [recipe_path(plugin), own_mark_path(plugin)]
    return [*filter(Path.exists, optional), *_library_copies(plugin)]


def code_file(plugin: Path) -> Path:
    """Return the file that holds the code that it times."""
    return next(iter(_library_copies(plugin)), plugin)
