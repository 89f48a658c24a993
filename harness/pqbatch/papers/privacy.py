"""Takes out of a run's text what would tell who made it, or where."""

import getpass
import re
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pqbatch.errors import command_line

_LEFT_OUT = "[left out]"
# A path that starts at the root, a home or the working folder, also straight after an option.
_PATH = r"(?:(?<![\w.:/*<)\]}-])|(?<=-[A-Za-z])(?<!\w-[A-Za-z]))(?:~[\w.-]*|\.\.?)?/+[^\s/]"
# A path may hold spaces, and a plug-in may print anything, so the end of neither can be told.
_PRIVATE_TAIL = re.compile(rf"(?:{_PATH}|(?<=:)/(?!/[^/])|(?<=after printing: )).*", re.DOTALL)
_PATH_IN_TOML = re.compile(rf"{_PATH}[^\"'\\\r\n]*")
# Those that bear on the code that is generated, and can hold no path.
_FLAG = re.compile(r"-(?:[Ofgm]|-?std=|-?arch=)[\w.,+=-]*|-DNDEBUG")


def message(text: str) -> str:
    """Return free text up to its first path, and without this user's and host's names."""
    text = _PRIVATE_TAIL.sub(_LEFT_OUT, text.replace(command_line([]), "pqbatch"))
    for name in sorted(filter(None, _own_names()), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", _LEFT_OUT, text)
    return text


def flags(text: str) -> str:
    return " ".join(
        word for word in text.split() if _FLAG.fullmatch(word) and message(word) == word
    )


def kernel(release: str) -> str:
    """Whoever builds a kernel may add anything to its version."""
    return re.split(r"[^\d.]", release)[0]


def paper(text: str) -> str:
    """Names stay: a paper's authors are its citation."""
    return _PATH_IN_TOML.sub(_LEFT_OUT, text)


def _own_names() -> Iterator[str]:
    host = socket.gethostname()
    yield from (host, host.partition(".")[0])
    with suppress(KeyError, OSError, RuntimeError):  # a container's user may have no name or home
        yield getpass.getuser()
        yield Path.home().name
