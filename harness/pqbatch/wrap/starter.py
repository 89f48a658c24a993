"""Writes the starter plug-in of `pqbatch new`."""

import shutil
from contextlib import suppress
from pathlib import Path

from pqbatch.base import fileio, paths
from pqbatch.base.text import text_of
from pqbatch.errors import InputError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import NAME

_TEMPLATES = Path(__file__).with_name("starter_files")


def write_starter(name: str, folder: Path, catalog: Catalog) -> None:
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} is no name: use 1 to 64 of a-z 0-9 . _ -, and --out for a path")
    if taken := catalog.of_primitive(name):
        raise InputError(f"{name} is already in {taken[0].plugin.path}; choose another name")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists; choose another --out, or remove it")
    try:
        _write_files(name, folder)
    except BaseException:  # half a folder would refuse the next attempt
        shutil.rmtree(folder / "pqbatch", ignore_errors=True)
        for template in _TEMPLATES.iterdir():
            with suppress(OSError):
                (folder / template.name).unlink()
        raise


def _write_files(name: str, folder: Path) -> None:
    for_make = str(paths.user_plugins()).replace("$", "$$").replace("#", r"\#")
    (folder / "pqbatch").mkdir(parents=True)
    for template in _TEMPLATES.iterdir():
        text = text_of(template).replace("@NAME@", name).replace("@PLUGINS@", for_make)
        fileio.replace_file(folder / template.name, text)
    # With its own copy of the ABI, the folder builds on any machine.
    header = "pqbatch/plugin.h"
    fileio.replace_file(folder / header, (paths.NATIVE / "include" / header).read_bytes())
