"""Reads files within a limit, and writes them so that a kill or a full disk loses nothing."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pqbatch.base.text import decoding
from pqbatch.errors import InputError, WriteError


def read_text(path: Path, max_bytes: int, errors: str = "strict") -> str:
    """Read a user's text file, with any line ends, refusing one past the limit."""
    with decoding(path.open("rb"), errors) as file:
        try:
            too_large = path.stat().st_size > max_bytes
            text = "" if too_large else file.read(max_bytes + 1)
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if too_large or len(text) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes >> 20} MB")
    return text


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def locked(folder: Path, waits: bool = False) -> Iterator[None]:
    """Make a folder if need be, and keep any other pqbatch from writing to it meanwhile."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"cannot write to the folder {folder}: {cause}") from None
        stack.callback(os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        except BlockingIOError:
            raise InputError(
                f"another pqbatch is writing to {folder}; wait for it, or choose another folder"
            ) from None
        yield


@contextmanager
def _written(partial: Path, path: Path, content: str | bytes, sync: bool) -> Iterator[None]:
    """Hold the whole content in `partial`, for the caller to move to `path`."""
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        yield
    except OSError as error:
        raise WriteError(path, error) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def replace_file(path: Path, content: str | bytes, sync: bool = True) -> None:
    """Write so that a kill or a full disk, and with `sync` a power cut, leaves either the old file
    or the new one. The next write takes over what a kill left, so writers must hold a lock."""
    partial = path.with_name(f".{path.name}.part")
    with _written(partial, path, content, sync):
        partial.replace(path)


def create_file(path: Path, content: str) -> None:
    """Write a file whole or not at all, and never over one that another process has just made."""
    partial = path.with_name(f".{path.name[:50]}.{os.getpid()}.part")
    with _written(partial, path, content, sync=True):
        try:
            os.link(partial, path)
        except OSError:  # it exists, or the file system has no links
            require_new(path)
            partial.replace(path)


def require_new(path: Path | None) -> None:
    """Refuse, before the work, a file that could not be delivered after it."""
    if not path:
        return
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; choose another --out, or remove it")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise WriteError(path, error, "choose another --out") from None


def deliver(text: str, path: Path | None) -> None:
    """Write a command's result to a new file, or with none to standard output."""
    if path:
        create_file(path, text)
    else:
        print(text, end="")
