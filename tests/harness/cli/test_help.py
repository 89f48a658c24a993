"""The overview names every command, and its examples are commands that pqbatch takes."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from pqbatch import cli
from pqbatch.cli import dispatch
from pqbatch.cli.overview import COMMANDS, overview
from pqbatch.wrap.peers import select_peers

EXAMPLES = [
    *(line for entry in COMMANDS.values() if entry.examples for line in entry.example_lines()),
    *(
        f"{entry.name} {line}"
        for entry in COMMANDS.values()
        for each in entry.subcommands
        for line in each.example_lines()
    ),
]


@pytest.fixture(autouse=True)
def _through_the_script(monkeypatch):
    """It has the longer of the program's two names."""
    monkeypatch.setenv("PQBATCH_COMMAND", "./run_bench.sh")


def test_every_file_of_a_command_is_in_the_overview():
    files = Path(cli.__file__).parent.glob("*.py")
    found = {
        f"pqbatch.cli.{file.stem}"
        for file in files
        if re.search(r"^(def command\(|app = )", file.read_text(), re.MULTILINE)
    }
    assert found == set(map(dispatch.module_name, COMMANDS))


def test_the_overview_fits_and_has_a_sentence_and_an_example_for_each():
    text = overview()
    assert max(map(len, text.splitlines())) <= 80
    assert len(text.splitlines()) <= 60
    for name in COMMANDS:
        assert re.search(rf"^  {name} +[A-Z].*[^.]\.\n +\$ ./run_bench.sh {name} ", text, re.M)


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_has_real_options_and_names(example, catalog):
    name, *words = shlex.split(example)
    command = dispatch.build(name)
    if COMMANDS[name].subcommands:
        command = command.commands[words.pop(0)]
    given = command.make_context(name, words).params
    if name == "peers":
        assert select_peers(given["patterns"], "x86_64")
    elif name != "unwrap":  # which names code that is not built in
        for pattern in given.get("patterns") or filter(None, [given.get("pattern")]):
            assert catalog.select([pattern])


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_own_help_shows_its_examples_and_cuts_nothing_off(name, capsys):
    def help_of(*words):
        assert dispatch.start(name, [*words, "-h"]) == 0
        text = capsys.readouterr().out
        assert f"\n    {shlex.join(['./run_bench.sh', name, *words])} " in text
        assert not re.search(r"None|<\w+.*>|\{", text)
        return text

    listed = re.findall(r"^  ([a-z]\w+) +(.*)", help_of().partition("\nCommands:")[2], re.M)
    assert [each for each, _ in listed] == [each.name for each in COMMANDS[name].subcommands]
    for subcommand, summary in listed:
        assert not summary.endswith("...")
        help_of(subcommand)


def test_the_overview_loads_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "pqbatch", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"{overview()}\n"
    loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.M))
    assert "pqbatch" in loaded
    assert not loaded & {"typer", "pydantic", "numpy"}
