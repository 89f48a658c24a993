"""Builds the one command that was asked for, from the file of its name, and starts it."""

import importlib
import keyword
from collections.abc import Iterable, Sequence
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand

from pqbatch.cli.overview import COMMANDS, as_typed
from pqbatch.errors import ExitStatus, InputError, command_line


class _Command(TyperCommand):
    """Shows an argument by its metavar alone, to which Typer would add braces and a Python type."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (each for each in self.params if isinstance(each, TyperArgument))
        return ["[OPTIONS]", *(str(each.metavar) for each in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments, options = [], []
        for each in self.get_params(ctx):
            if isinstance(each, TyperArgument):
                arguments.append((each.metavar, each.help))
            else:
                options.append(each.get_help_record(ctx))
        for title, records in (("Arguments", arguments), ("Options", options)):
            with formatter.section(title):
                formatter.write_dl(records)


def module_name(command: str) -> str:
    """A name that Python has for itself ends in _."""
    return f"pqbatch.cli.{command}" + "_" * (keyword.iskeyword(command) or command == "list")


def build(name: str) -> Any:
    """Return it as Typer's parser. Its file has a function `command`, or subcommands in `app`."""
    entry, module = COMMANDS[name], importlib.import_module(module_name(name))
    command: Any
    if entry.subcommands:
        for registered in module.app.registered_commands:
            registered.cls = _Command
        command = typer.main.get_group(module.app)
    else:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(cls=_Command)(module.command)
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
