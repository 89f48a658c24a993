"""Builds the one command that was asked for, from the file of its name, and starts it."""

import importlib
import keyword
from collections.abc import Iterable, Sequence
from typing import Any

import typer

from pqbatch.cli.overview import COMMANDS, as_typed
from pqbatch.errors import ExitStatus, InputError, command_line


def module_name(command: str) -> str:
    """A name that Python has for itself ends in _."""
    return f"pqbatch.cli.{command}" + "_" * (keyword.iskeyword(command) or command == "list")


def build(name: str) -> Any:
    """Return it as Typer's parser. Its file has a function `command`, or subcommands in `app`."""
    entry, module = COMMANDS[name], importlib.import_module(module_name(name))
    command: Any
    if entry.subcommands:
        command = typer.main.get_group(module.app)
    else:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command()(module.command)
        command = typer.main.get_command(app)
    command.epilog = _epilog(entry.example_lines())
    for each in entry.subcommands:
        subcommand = command.commands[each.name]
        subcommand.short_help = each.summary
        subcommand.epilog = _epilog(f"{name} {line}" for line in each.example_lines())
    return command


def _epilog(examples: Iterable[str]) -> str:
    lines = [f"  {line}" for line in as_typed(examples)]
    # After \b, Typer keeps the lines as they are.
    return "\n".join(["\b", "Examples:" if len(lines) > 1 else "Example:", *lines])


def start(name: str, arguments: Sequence[str]) -> int:
    command = build(name)
    try:
        with command.make_context(
            command_line([name]), list(arguments), help_option_names=["-h", "--help"]
        ) as context:
            return int(command.invoke(context) or ExitStatus.FINE)
    except typer.Exit as shown:  # its help
        return shown.exit_code
    except typer.TyperException as error:
        raise InputError(f"{error.format_message()} (see --help)") from None
