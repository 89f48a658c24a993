"""The names of wrapped code: its primitive, its builds, its baseline and its file."""

import fnmatch
import glob
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins.catalog import Catalog, as_glob
from pqbatch.plugins.descriptors import NAME
from pqbatch.plugins.primitives import Primitive, read_primitives
from pqbatch.plugins.runner import Launch
from pqbatch.wrap import nist
from pqbatch.wrap.folder import Folder

_LONGEST_NAME = 64
_LONGEST_SUFFIX = 28
# The baseline of batched code that has no single-item rival yet.
_AWAITED_BASELINE = "single"


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", text.lower().replace("+", "plus")).strip("-._")


def _folder(target: str) -> Path:
    return (paths.user_plugins() / target).resolve()


def plugin_path(name: str, target: str) -> Path:
    return _folder(target) / f"{name.replace('/', '+')}.so"


def routine_data(primitive: str) -> Path:
    return paths.user_plugins() / f"{primitive}.routine.toml"


def remove_unused_data(primitive: str) -> None:
    """Remove what describes a wrapped routine, if no architecture has a plug-in of it."""
    patterns = (f"{folder}{glob.escape(primitive)}+*.so" for folder in ("", "[!.]*/"))
    if not any(any(paths.user_plugins().glob(each)) for each in patterns):
        routine_data(primitive).unlink(missing_ok=True)


def wrapped_plugins(target: str) -> dict[str, Path]:
    """Go by the files' names, so that even a plug-in that no longer loads is found."""
    return {file.stem.replace("+", "/"): file for file in sorted(_folder(target).glob("*+*.so"))}


def select_wrapped(patterns: Sequence[str], target: str) -> dict[str, Path]:
    wrapped = wrapped_plugins(target)
    chosen: dict[str, Path] = {}
    for pattern in patterns:
        if not (matches := fnmatch.filter(wrapped, as_glob(pattern))):
            raise unknown_name("wrapped implementation", pattern, wrapped)
        chosen |= {name: wrapped[name] for name in matches}
    return chosen


def full_name(folder: Folder, title: str, name: str, lanes: int, launch: Launch) -> str:
    """Fill in either part of `name`. `title` is the code's own name for its scheme, if any."""
    primitive, slash, implementation = name.partition("/")
    scheme = folder.scheme or title or folder.path.name
    if not implementation:
        variety = folder.variety or nist.variety(folder.path, scheme)
        implementation = f"{folder.layout}-{slug(variety)}" + f"-x{lanes}" * (lanes > 1)
    primitive = primitive or _our_name(folder.layout, slug(scheme), launch)
    return checked(f"{primitive}/{implementation}" if slash or not name else name)


def checked(name: str) -> str:
    primitive, _, implementation = name.partition("/")
    if not (NAME.fullmatch(primitive) and NAME.fullmatch(implementation)):
        raise InputError(
            f"{name!r} is no name; give --name PRIMITIVE/IMPLEMENTATION, each part 1 to 64 of "
            f"a-z 0-9 . _ -{f'; {name}/ names the primitive alone' * bool(NAME.fullmatch(name))}"
        )
    return name


def library_scheme(theirs: str, known: Sequence[Primitive]) -> str:
    """Return our name for a scheme of a library, whatever its case and punctuation. The standards
    call the signature without a pre-hash "pure", and so do some libraries."""

    def bare(name: str) -> str:
        return re.sub(r"pure|[^a-z0-9]", "", name.lower())

    ours = {bare(n): each.name for each in known for n in (each.name, *each.aliases.values())}
    return ours.get(bare(theirs)) or slug(theirs.replace("_", "-"))


def _our_name(layout: str, scheme: str, launch: Launch) -> str:
    """Return the primitive that claims the name, or one that differs by its hyphens alone."""
    project = "supercop" if layout == "supercop" else "pqclean"
    claimed = Catalog.schemes_only(launch).our_name(project, scheme)
    if claimed != scheme or layout == "pqclean":
        return claimed
    described = paths.built_in_plugins(launch.target).glob("*.toml")
    known = [primitive.name for file in described for primitive in read_primitives(file)]
    known += [name.partition("/")[0] for name in wrapped_plugins(launch.target)]
    alike = [name for name in known if re.sub("[-_]", "", name) == re.sub("[-_]", "", scheme)]
    return scheme if scheme in alike or not alike else alike[0]


def build_suffixes(compilers: Sequence[str], flag_sets: Sequence[str]) -> list[str]:
    """Return what tells the builds apart, for each compiler in turn with each set of flags."""

    def labels(texts: Sequence[str]) -> list[str]:
        slugs = [slug(text)[:_LONGEST_SUFFIX].strip("-._") or "default" for text in texts]
        if len(set(slugs)) < len(slugs):
            slugs = [f"{slug}-{number}" for number, slug in enumerate(slugs, start=1)]
        return [f"-{slug}" for slug in slugs] if len(texts) > 1 else [""]

    commands = [" ".join(Path(word).name for word in shlex.split(each)) for each in compilers]
    return [first + second for first in labels(commands) for second in labels(flag_sets)]


def with_suffix(name: str, suffix: str) -> str:
    if len(name.partition("/")[2] + suffix) > _LONGEST_NAME:
        raise InputError(f"{name}{suffix} is too long a name; give a shorter --name")
    return name + suffix


def choose_baseline(name: str, lanes: int, catalog: Catalog) -> str:
    """Return the single-item code to measure its gain against.

    Not the code itself: one item costs it a whole padded call, so any gain would be the padding's.
    """
    primitive, _, own = name.partition("/")
    twin = re.sub(rf"-x{lanes}\b", "", own)
    rivals = [
        each for each in catalog.of_primitive(primitive) if not catalog.why_not_runnable(each)
    ]
    singles = {each.name: each for each in rivals if each.lanes == 1 and not each.emulated}
    # What the widest code is measured against; without any, the one that uses most of the CPU.
    declared = [e.baseline for e in sorted(rivals, key=lambda each: -each.lanes) if e.lanes > 1]
    widest = sorted(singles, key=lambda single: -len(singles[single].cpu_features))
    installed = (each for each in (twin, *declared, *widest) if each in singles)
    return next(installed, twin if twin != own else _AWAITED_BASELINE)
