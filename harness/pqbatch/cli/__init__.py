"""The command line. Commands import what is slow to load only when they run."""

import errno
import importlib
import logging
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from pqbatch import __version__
from pqbatch.base.progress import say
from pqbatch.cli.streams import open_streams
from pqbatch.errors import ExitStatus, InputError, UnavailableError, command_line

# In the order of --help. A name that Python has for itself ends in _.
_COMMAND_FILES = (
    *("list_", "check", "run", "report", "tune", "reproduce", "advise", "regress", "compare"),
    *("merge", "wrap", "unwrap", "new", "peers", "import_", "profile", "kat", "export"),
)

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _file in _COMMAND_FILES:
    _name, _module = _file.rstrip("_"), importlib.import_module(f"pqbatch.cli.{_file}")
    if hasattr(_module, "app"):  # it has subcommands
        app.add_typer(_module.app, name=_name)
    else:
        app.command(_name)(_module.command)


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Checked, paired timings of batched post-quantum cryptography.

    Exit status: 0 fine, 1 an implementation is wrong or crashed, 2 bad usage or input, 3 slower,
    4 inconclusive or not comparable.
    """
    if version or context.invoked_subcommand is None:
        print(f"pqbatch {__version__}" if version else context.get_help())
        raise typer.Exit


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
    try:
        open_streams()
        status = app(prog_name=command_line([]), standalone_mode=False)
        sys.stdout.flush()
    except (InputError, UnavailableError) as error:
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(f"{error.format_message()} (see --help)")
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except OSError as error:
        _refuse(_explain(error))
    except (KeyboardInterrupt, typer.Abort):
        status = ExitStatus.INTERRUPTED
    sys.exit(int(status or ExitStatus.FINE))
