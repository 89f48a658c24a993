"""Tells which tool wrote a file, and stores what it holds as a run."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from pqbatch.base import fileio
from pqbatch.base.csvfile import has_columns
from pqbatch.errors import InputError, command_line, unknown_name
from pqbatch.formats.importing import gbench, liboqs, pqm4, supercop
from pqbatch.formats.importing.source import Source
from pqbatch.report.rendering import with_report
from pqbatch.results.environment import Environment, new_environment, now
from pqbatch.results.folder import RunFolder, require_no_run
from pqbatch.results.reading import Run, in_order_of_time
from pqbatch.results.summary import Row

_HEAD_CHARACTERS = 1 << 16


class Format(NamedTuple):
    tool: str
    read: Callable[[Source], None]
    is_its_line: Callable[[str], object]


def _is_history_header(line: str) -> bool:
    return has_columns(line, liboqs.HISTORY_COLUMNS)


FORMATS = {
    "supercop": Format("SUPERCOP", supercop.read, supercop.RECORD.match),
    "gbench": Format("Google Benchmark", gbench.read, gbench.is_its_line),
    "pqm4": Format("pqm4", pqm4.read, pqm4.is_header),
    "liboqs": Format("liboqs", liboqs.read_speed, liboqs.HEADER.search),
    "liboqs-history": Format("liboqs", liboqs.read_history, _is_history_header),
}


def import_file(
    path: Path, out: Path, format_name: str = "", machine: str = "", only: Sequence[str] = ()
) -> Run:
    """With no `format_name`, the file's content tells. `only` holds patterns."""
    require_no_run(out)
    source = Source(path, only, machine.strip())
    tool = read_source(source, format_name)
    selection = [*(["--machine", machine] if machine else []), *(f"--only={p}" for p in only)]
    rows = in_order_of_time(list(source.rows.values()))
    environment = _environment(source, tool, rows) | {
        "command": command_line(["import", path, *selection]),
        "selection": list(only),
    }
    with RunFolder(out) as folder:
        require_no_run(out)
        folder.write_whole(environment, rows)
        del source, rows  # the run is read back
        return with_report(out)


def read_source(source: Source, format_name: str = "") -> str:
    """Fill in the source, and return the name of the tool that wrote it."""
    path = source.path
    if format_name and format_name not in FORMATS:
        raise unknown_name("format", format_name, FORMATS)
    if not path.is_file():
        cause = "is not a plain file" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}; name the file that the tool wrote")
    chosen = FORMATS[format_name] if format_name else _detect(path)
    if path.suffix.lower() == ".gz" and chosen.read is not supercop.read:
        raise InputError(f"{path} is compressed; unpack it first")
    try:
        chosen.read(source)
        if not source.rows:
            which = " that --only matches" if source.patterns else ""
            raise InputError(
                " ".join([f"{path} holds no {chosen.tool} results{which}.", *source.notes])
            )
    except InputError:
        if (seeming := _formats_in(_head(path))) and format_name not in ("", *seeming):
            raise InputError(
                f"{path} has the format {seeming[0]}, and not {format_name}; leave out --from"
            ) from None
        raise
    return chosen.tool


def _head(path: Path) -> str:
    with supercop.open_text(path) as file:
        return file.read(_HEAD_CHARACTERS)


def _formats_in(text: str) -> list[str]:
    lines = text.split("\n")
    return [name for line in lines for name, each in FORMATS.items() if each.is_its_line(line)]


def _detect(path: Path) -> Format:
    head = _head(path)
    if seeming := _formats_in(head):
        return FORMATS[seeming[0]]
    if not head.strip():
        raise InputError(f"{path} is empty")
    if "\0" in head:
        raise InputError(f"{path} is not UTF-8 text; unpack it, or save it as UTF-8")
    raise InputError(
        f"{path} does not begin as Google Benchmark's JSON or CSV, SUPERCOP's data, pqm4's "
        "benchmarks.csv or .md, or liboqs's speed output does; --from names its format"
    )


def _environment(source: Source, tool: str, rows: Sequence[Row]) -> Environment:
    machines = [
        {"cpu": name, "architecture": architecture or None}
        for name, architecture in source.architectures.items()
    ]
    names = ", ".join(source.architectures)
    return {
        **new_environment(),
        "metric": rows[0]["metric"],
        "started": rows[-1]["date"] or None,
        "finished": now(),
        "failed": [],
        "machine": machines[0] if len(machines) == 1 else {"cpu": names},
        "machines": machines,
        "imported": {
            "tool": tool,
            "file": source.path.name,
            "sha256": fileio.sha256(source.path),
            "facts": source.facts,
            "notes": source.notes,
        },
    }
