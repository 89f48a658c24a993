"""A reproduction as one .tar.gz file. Strangers send these, so nothing in one is trusted."""

import gzip
import io
import json
import re
import tarfile
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from pqbatch.base.datafile import read_json
from pqbatch.errors import InputError
from pqbatch.results.columns import ENVIRONMENT_FILE, SAMPLES_FILE, SUMMARY_FILE

FORMAT_VERSION = 1
SUFFIX = ".tar.gz"
RECORD_FILE, PAPERS_FOLDER = "reproduction.json", "papers"
MAX_BYTES, MAX_MEMBERS = 128 << 20, 5000

_VERSION_FILE = "archive.json"
_FILES = (_VERSION_FILE, RECORD_FILE, ENVIRONMENT_FILE, SUMMARY_FILE, SAMPLES_FILE)
_PAPER = re.compile(rf"{PAPERS_FOLDER}/[^/\0]+\.toml")
_GZIP_MAGIC = b"\x1f\x8b"
_MAX_HEADER_BYTES = 4096


def pack(name: str, files: Mapping[str, bytes]) -> bytes:
    """Return the files in a folder of that name, with no owner and no date."""
    version = json.dumps({"format_version": FORMAT_VERSION}) + "\n"
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w") as tar,
    ):
        for file, content in sorted({**files, _VERSION_FILE: version.encode()}.items()):
            member = tarfile.TarInfo(f"{name}/{file}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@contextmanager
def opened(place: Path) -> Iterator[Path]:
    """Yield a folder as it is, or a temporary one with an archive's reproduction."""
    if not place.is_file():
        yield place
        return
    with tempfile.TemporaryDirectory(prefix="pqbatch-") as scratch:
        folder = Path(scratch)
        (folder / PAPERS_FOLDER).mkdir()
        try:
            for name, content in _reproduction(place).items():
                (folder / name).write_bytes(content)
            if (folder / _VERSION_FILE).exists():  # a folder that tar has packed has none
                read_json(folder / _VERSION_FILE, FORMAT_VERSION)
            yield folder
        except OSError as error:
            folder_name, _, name = str(error.filename).partition(f"{scratch}/")
            if folder_name:
                raise
            raise InputError(f"{place}, {name[:200]!r}: {error.strerror}") from None
        except InputError as error:
            raise InputError(str(error).replace(scratch, str(place))) from None


def _reproduction(path: Path) -> dict[str, bytes]:
    """Return its files by names that are known to be harmless. tarfile itself writes nothing."""
    try:
        content = _decompressed(path)
        members = _members(path, content)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{path} is cut short or damaged; copy it again") from None
    except (tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError) as error:
        raise InputError(f"{path} holds no whole tar archive: {error}") from None
    roots = [name.parent for name in members if name.name == RECORD_FILE]
    if len(roots) != 1:
        raise InputError(
            f"{path} must hold one reproduction, a folder with {RECORD_FILE}, and holds "
            f"{len(roots)}; unpack it, and name a folder"
        )
    inside = {
        str(name.relative_to(roots[0])): member
        for name, member in members.items()
        if name.is_relative_to(roots[0])
    }
    if ENVIRONMENT_FILE in inside and SAMPLES_FILE not in inside:
        raise InputError(f"{path} has no {SAMPLES_FILE}, from which verdicts are computed")
    return {
        name: content[member.offset_data : member.offset_data + member.size]
        for name, member in inside.items()
        if name in _FILES or _PAPER.fullmatch(name)
    }


def _decompressed(path: Path) -> bytes:
    with path.open("rb") as file:
        if not file.peek().startswith(_GZIP_MAGIC):
            raise InputError(
                f"{path} is a file, and no {SUFFIX}; name a run's folder, or the archive that "
                "`reproduce` wrote"
            )
        is_large = path.stat().st_size > MAX_BYTES
        content = b"" if is_large else gzip.GzipFile(fileobj=file).read(MAX_BYTES + 1)
    if is_large or len(content) > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES >> 20} MB")
    return content


class _ShortHeaders(io.BytesIO):
    """Older Pythons take quadratic time over a long extended header."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or not 0 <= size <= _MAX_HEADER_BYTES:
            raise tarfile.ReadError(f"a header is longer than {_MAX_HEADER_BYTES} bytes")
        return super().read(size)


def _members(path: Path, content: bytes) -> dict[PurePosixPath, tarfile.TarInfo]:
    """Return its plain files, provided that it would be as harmless to unpack with tar."""
    files: dict[PurePosixPath, tarfile.TarInfo] = {}
    with tarfile.open(fileobj=_ShortHeaders(content), mode="r:") as tar:
        for count, member in enumerate(tar, start=1):
            name, holds = PurePosixPath(member.name), f"{path} holds {member.name[:200]!r}"
            if count > MAX_MEMBERS:
                raise InputError(f"{path} holds more than the limit of {MAX_MEMBERS} files")
            if name.is_absolute() or ".." in name.parts:
                raise InputError(f"{holds}, which lies outside its folder")
            if member.isdir():
                continue
            if not member.isfile() or member.issparse() or member.size < 0:
                raise InputError(f"{holds}, which is a link or other special file")
            if files.setdefault(name, member) is not member:
                raise InputError(f"{holds} twice")
    # Extended headers can make members overlap.
    if sum(member.size for member in files.values()) > len(content):
        raise tarfile.ReadError("its files are larger than it is")
    return files
