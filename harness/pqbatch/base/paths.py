"""Where pqbatch keeps things."""

import os
import tempfile
from pathlib import Path

import platformdirs

from pqbatch.errors import InputError

NATIVE = Path(__file__).parents[1] / "native"
ADAPTER_FILE = "adapter.toml"
_ANOTHER_FOLDER = "set PQBATCH_PLUGINS to another"


def native(target: str = "") -> Path:
    """Return the folder of the runner for this machine, or for another architecture."""
    return NATIVE / target


def built_in_plugins(target: str = "") -> Path:
    return (native(target) / "plugins").resolve()


def unbuilt_plugins(target: str = "") -> Path:
    """Return the folder of the plug-ins that only describe what the build had to leave out."""
    return built_in_plugins(target).with_name("unbuilt")


def user_plugins() -> Path:
    """Return the folder that `wrap` writes to."""
    chosen = os.environ.get("PQBATCH_PLUGINS")
    folder = Path(chosen) if chosen else platformdirs.user_data_path("pqbatch") / "plugins"
    folder = folder.expanduser().absolute()
    try:
        os.scandir(folder).close()
    except PermissionError as error:  # as after `su`, which keeps HOME
        raise InputError(
            f"cannot read the plug-in folder {folder}: {error.strerror}; {_ANOTHER_FOLDER}"
        ) from None
    except OSError:
        pass  # it is made when first needed
    return folder


def adapters() -> list[Path]:
    """Return the folders of the libraries' adapters: ours, and then the user's."""
    homes = [NATIVE / "peers", user_plugins() / "peers"]
    return [file.parent for home in homes for file in sorted(home.glob(f"*/{ADAPTER_FILE}"))]


def user_cache() -> Path:
    chosen = os.environ.get("PQBATCH_CACHE")
    folder = Path(chosen) if chosen else platformdirs.user_cache_path("pqbatch")
    return folder.expanduser().absolute()


def require_writable(folder: Path) -> None:
    """Make the user's folder if need be, and see that files can be put in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"cannot write to the plug-in folder {folder}: {error.strerror}; {_ANOTHER_FOLDER}"
        ) from None
