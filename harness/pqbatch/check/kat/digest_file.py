"""Reads published digests: PQClean's META.yml, SUPERCOP's checksum files, or a list of either."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.base.text import text_of
from pqbatch.check.kat import digests
from pqbatch.check.kat.foreign import head_of
from pqbatch.errors import InputError

# A META.yml has about 2 kB.
MAX_BYTES = 1 << 20
_FILE_NAMES = ("META.yml", *digests.SUPERCOP)
_LENGTHS = {
    "length-public-key": "pk",
    "length-secret-key": "sk",
    "length-ciphertext": "ct",
    "length-shared-secret": "ss",
    "length-signature": "sig",
}
_NAMED = re.compile(r"([\w-]+)\s*[:=](.*)")
# Alone, or as sha256sum prints it.
_BARE = re.compile(r"([0-9a-f]{16,})(?:\s+\*?\S+)?")


@dataclass(frozen=True)
class StatedValue:
    value: str
    place: str


@dataclass
class DigestFile:
    folder: str  # its name, which in SUPERCOP is the primitive's
    api_h: str  # the text of an implementation's header there, if there is one
    digests: dict[str, StatedValue] = field(default_factory=dict)  # by name
    lengths: dict[str, StatedValue] = field(default_factory=dict)  # by field


def holds_digests(path: Path) -> bool:
    if path.is_dir():
        return True
    lines = [line for line in map(_content, head_of(path).split("\n")) if line]
    if path.stem.lower() == "meta" or _named_by(path.name):
        return True
    named = [match[1] for line in lines if (match := _NAMED.fullmatch(line))]
    if "seed" in named or "count" in named:
        return False
    bare = [match[1] for line in lines if (match := _BARE.fullmatch(line))]
    is_one_digest = not named and len(bare) == 1 and len(bare[0]) <= 64
    return is_one_digest or any(_named_by(name) or name in _LENGTHS for name in named)


def read_digests(path: Path, name: str = "") -> DigestFile:
    """Read a file, or those of a scheme's folder. `name` says which digest a bare one is."""
    files = [path]
    if path.is_dir():
        # An implementation's folder has them beside it.
        files = _files_in(path) or _files_in(path.resolve().parent)
        if not files:
            raise InputError(f"the folder {path} has no {' or '.join(_FILE_NAMES)}")
    folder = files[0].parent.resolve()
    header = min(folder.glob("*/api.h"), default=None)
    found = DigestFile(folder.name, text_of(header) if header else "")
    for file in files:
        _read_into(found, file, _named_by(file.name) or name)
    if name:
        if name not in found.digests:
            raise InputError(f"{path} has no {name}")
        found.digests = {name: found.digests[name]}
    return found


def _files_in(folder: Path) -> list[Path]:
    return [folder / name for name in _FILE_NAMES if (folder / name).is_file()]


def _content(line: str) -> str:
    return line.partition("#")[0].strip().lower()


def _named_by(text: str) -> str:
    """Return the digest that a key or a file's name stands for, if any."""
    stem = re.sub(r"[\W_]", "", text.lower().removesuffix(".txt"))
    return next((name for name in digests.NAMES if stem in _spellings(name)), "")


def _spellings(name: str) -> tuple[str, str]:
    return name.replace("-", ""), name.partition("-")[0]


def _read_into(found: DigestFile, path: Path, bare_name: str) -> None:
    seen = False
    for number, line in enumerate(fileio.read_text(path, MAX_BYTES).split("\n"), start=1):
        place, content = f"{path}, line {number}", _content(line)
        if match := _NAMED.fullmatch(content):
            name, value = _named_by(match[1]), match[2].strip().strip("'\"")
            if match[1] in _LENGTHS:
                found.lengths[_LENGTHS[match[1]]] = StatedValue(value, place)
        elif match := _BARE.fullmatch(content):
            name, value = bare_name, match[1]
            if not name:
                raise InputError(f"{place}: nothing says which digest this is; add --format")
        else:
            continue
        if not name:
            continue
        if not re.fullmatch(r"[0-9a-f]{64}", value):
            raise InputError(
                f"{place}: {name} is not 64 hexadecimal digits but {value[:70]!r}; is it cut short?"
            )
        if found.digests.setdefault(name, StatedValue(value, place)).value != value:
            raise InputError(f"{place}: another {name} than in {found.digests[name].place}")
        seen = True
    if not seen:
        wanted = bare_name or " or ".join(digests.NAMES)
        raise InputError(f"{path}, line {number}: it ends with no {wanted}; is it cut short?")
