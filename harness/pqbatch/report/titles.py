"""Names as a paper's prose spells them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pqbatch.base import paths
from pqbatch.plugins import kinds
from pqbatch.plugins.primitives import read_primitives
from pqbatch.results.likeness import machine_name
from pqbatch.results.reading import Run

_NATURAL_ORDER = ["keygen", "keygen-a", "keygen-b", "encaps", "decaps", "sign", "verify"]
_NATURAL_ORDER += ["agree-a", "agree-b"]
_VERSION = r"\d+(?:\.\d+)+"


def primitive_title(name: str) -> str:
    """Return a built-in scheme's official name; of any other, the name that it has."""
    return _official_titles().get(name, name)


@cache
def _official_titles() -> dict[str, str]:
    files = sorted(paths.built_in_plugins().glob("*.toml"))
    every = [primitive for file in files for primitive in read_primitives(file)]
    titles = {each.name: each.aliases.get("acvp") or each.kat_title for each in every}
    uses = Counter(titles.values())

    def own(name: str, title: str) -> str:
        """A title that a whole family shares is followed by the parameter set."""
        words = [word.upper() if word[:1].isalpha() else word for word in name.split("-")[1:]]
        return "-".join([title, *words]) if uses[title] > 1 else title

    return {name: own(name, title) for name, title in titles.items() if title}


def operation_title(name: str) -> str:
    plain = kinds.plain_name(name)
    if plain != name:
        key = "loaded key" if name.endswith(kinds.LOADED) else "one key"
        return f"{operation_title(plain)} ({key})"
    if name not in _NATURAL_ORDER:
        return name[:1].upper() + name[1:]
    return name.replace("-", " ").title().replace("Keygen", "KeyGen")


def job_title(primitive: str, operation: str, names: Mapping[str, str]) -> str:
    """`names` has the user's own, where there are any."""
    subject = names.get(primitive) or primitive_title(primitive)
    return f"{subject} {names.get(operation) or operation_title(operation)}"


def in_natural_order(operations: Sequence[str]) -> list[str]:
    """A scheme's own come as a protocol uses them, then their variants, then others as they are."""

    def rank(name: str) -> tuple[int, int]:
        plain = kinds.plain_name(name)
        return (plain != name, _NATURAL_ORDER.index(plain)) if plain in _NATURAL_ORDER else (2, 0)

    return sorted(dict.fromkeys(operations), key=rank)


def machine_title(run: Run, has_device: bool = False) -> str:
    name = re.sub(r"\((R|TM)\)|®|™| (\d+-Core )?Processor\b| CPU(?= @| E\d)", "", machine_name(run))
    name = " ".join(re.sub(r"@ ?([\d.]+) ?GHz", r"at \1 GHz", name).split())
    if name.startswith("emulated by"):
        name = f"{run.machine.get('architecture') or 'a processor'} {name}"
    devices = list(dict.fromkeys(map(str, run.machine.get("gpu") or []))) if has_device else []
    return " with ".join([name, *devices])


def compiler_title(plugin: Mapping[str, Any]) -> str:
    """Return a plug-in's compiler, from CMake's words or --version's, and how it optimised."""
    said = str(plugin.get("compiler") or "")
    if found := re.search(rf"(Apple ?)?clang(?: version)? ({_VERSION})", said, re.IGNORECASE):
        said = f"{'Apple ' * bool(found[1])}Clang {found[2]}"
    elif found := re.match(
        rf"(?:GNU|(?:\S+-)?(?:g?cc|[cg]\+\+)(?:-\d+)? \(.*\)) ({_VERSION})", said
    ):
        said = f"GCC {found[1]}"
    flags = str(plugin.get("flags") or "").split()
    level = [flag for flag in flags if flag.startswith("-O")][-1:]
    native = [
        flag for flag in ("-march=native", "-mcpu=native", "-Ctarget-cpu=native") if flag in flags
    ]
    return f"{said} at {' '.join(level + native)}" if said and level + native else said


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
