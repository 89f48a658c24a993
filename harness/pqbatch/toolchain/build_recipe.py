"""NAME.recipe.json beside a plug-in: how to build it again."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.base.datafile import ByName, FileModel, Many
from pqbatch.errors import InputError, UnavailableError
from pqbatch.toolchain.tools import c_compiler

GENERATED = "@GENERATED@"  # in sources and flags, the folder that holds the generated files


class TranslationUnit(FileModel):
    sources: Many[str] = ()
    flags: Many[str] = ()


class BuildRecipe(FileModel):
    compiler: Many[str] = ()  # by default, the C compiler here
    units: Many[TranslationUnit] = ()  # in the order of linking
    libraries: Many[str] = ()  # options of the linker
    directory: str = "."  # what paths start from; itself, from the recipe's folder
    generated: ByName[str] = {}  # texts by file name
    sha256: ByName[str] = {}  # of files that must not have changed

    def as_json(self) -> str:
        return json.dumps(self.as_table(), indent=1) + "\n"


def digests(files: Iterable[Path]) -> dict[str, str]:
    return {str(file): fileio.sha256(file) for file in files}


def recipe_path(plugin: Path) -> Path:
    return plugin.with_suffix(".recipe.json")


def read_recipe(plugin: Path) -> BuildRecipe:
    """Return a recipe whose sources are at hand, and are those that the plug-in was built from."""
    path = recipe_path(plugin)
    if not path.exists():
        raise UnavailableError(
            f"following it means building it again from C or C++ sources, and there is no {path}"
        )
    try:
        recipe = _parse(path)
    except InputError as error:
        raise UnavailableError(str(error)) from None
    sources = [each for unit in recipe.units for each in unit.sources if GENERATED not in each]
    for name in [".", *sources, *recipe.sha256]:
        source = Path(recipe.directory, name)
        if not source.exists():
            raise UnavailableError(f"following it means building it again, and {source} is gone")
        if name in recipe.sha256 and recipe.sha256[name] != fileio.sha256(source):
            raise UnavailableError(f"{source} has changed since the plug-in was built")
    return recipe


def _parse(path: Path) -> BuildRecipe:
    recipe = BuildRecipe.from_json(path)
    compiler = recipe.compiler or tuple(shlex.split(c_compiler()))
    recipe = recipe.replace(compiler=compiler, directory=str(path.parent / recipe.directory))
    if not any(unit.sources for unit in recipe.units):
        raise InputError(f"{path} names no sources")
    if "\\u0000" in recipe.as_json():
        raise InputError(f"{path} has a NUL character")
    for name in recipe.generated:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"{path}: the generated file {name} would be outside its folder")
    return recipe
