"""Where pqbatch keeps things, and how it writes a file."""

import os
import tempfile
from pathlib import Path

import platformdirs

from pqbatch.errors import InputError

NATIVE = Path(__file__).parent / "native"


def native(target: str = "") -> Path:
    """Return the folder of the runner for this machine, or for another architecture."""
    return NATIVE / target


def built_in_plugins(target: str = "") -> Path:
    return (native(target) / "plugins").resolve()


def user_plugins() -> Path:
    """Return the folder that `wrap` writes to."""
    chosen = os.environ.get("PQBATCH_PLUGINS")
    folder = Path(chosen) if chosen else platformdirs.user_data_path("pqbatch") / "plugins"
    return folder.expanduser().absolute()


def require_writable(folder: Path) -> None:
    """Make the user's folder if need be, and see that files can be put in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"cannot write to the plug-in folder {folder}: {error.strerror}; "
            "set PQBATCH_PLUGINS to another"
        ) from None


def read_text(path: Path, max_bytes: int) -> str:
    """Read a user's text file, with any line ends, refusing one past the limit."""
    with path.open(encoding="utf-8-sig") as file:
        try:
            too_large = path.stat().st_size > max_bytes
            text = "" if too_large else file.read(max_bytes + 1)
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if too_large or len(text) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes >> 20} MB")
    return text


def replace_file(path: Path, content: str | bytes) -> None:
    """Write so that a kill or a full disk leaves either the old file or the new one."""
    partial = path.with_name(f".{path.name}.part")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if partial.exists():
            partial.unlink()


def require_new(path: Path | None) -> None:
    if path and path.exists():
        raise InputError(f"{path} already exists; choose another --out, or remove it")


def deliver(text: str, path: Path | None) -> None:
    """Write a command's result to a file, or with none to standard output."""
    if path:
        replace_file(path, text)
    else:
        print(text, end="")
