"""The command line. Only the command that runs is imported, and `--help` imports none."""

import atexit
import errno
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from pqbatch import __version__
from pqbatch.base.progress import say
from pqbatch.cli.overview import COMMANDS, overview
from pqbatch.cli.streams import open_streams
from pqbatch.errors import ExitStatus, InputError, UnavailableError, unknown_name

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def _carry_out(words: Sequence[str]) -> int:
    name = words[0].lower() if words else "--help"
    if name in ("-h", "--help", "--version"):
        print(f"pqbatch {__version__}" if name == "--version" else overview())
        return ExitStatus.FINE
    if name not in COMMANDS:
        raise unknown_name("command", words[0], COMMANDS, " (see --help)")
    from pqbatch.cli import dispatch

    return dispatch.start(name, words[1:])


def _explain(error: OSError) -> str:
    if file := error.filename2 or error.filename:  # of a copy, the destination
        return f"{file}: {error.strerror}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"cannot write a working file: {error.strerror}; see TMPDIR and PQBATCH_CACHE"
    return error.strerror or str(error)


def _refuse(message: str) -> NoReturn:
    say(f"error: {' '.join(message.splitlines())}")
    sys.exit(ExitStatus.BAD_INPUT)


def main() -> NoReturn:
    # A polite kill stops as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # With no home to keep its list of fonts in, it makes one each time, and would say so at length.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    # The libraries' objects live as long as the command. By default Python would search them for
    # garbage again and again, and several times more as it exits.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        open_streams()
        status = _carry_out(sys.argv[1:])
        sys.stdout.flush()
    except (InputError, UnavailableError) as error:
        _refuse(str(error))
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except OSError as error:
        _refuse(_explain(error))
    except KeyboardInterrupt:
        status = ExitStatus.INTERRUPTED
    sys.exit(int(status))
