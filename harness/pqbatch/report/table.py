"""A table as text, Markdown, CSV and LaTeX. Names from plug-ins and files stay plain text."""

import itertools
import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pqbatch.base import fileio
from pqbatch.base.csvfile import joined
from pqbatch.base.text import one_line
from pqbatch.errors import unknown_name
from pqbatch.report import booktabs

TERMINAL_WIDTH = 100


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    alignment: str  # l or r for each column
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    caption: str = ""  # sentences that follow the title
    label: str = ""  # for LaTeX's \ref
    name: str = ""  # for its files, if the title will not do
    prose_widths: dict[str, int] = field(default_factory=dict)  # by heading: where a terminal wraps

    @property
    def whole_caption(self) -> str:
        return f"{self.title}. {self.caption}" if self.caption else self.title

    def without(self, headings: Collection[str]) -> "Table":
        kept = [index for index, name in enumerate(self.headings) if name not in headings]
        alignment = "".join(self.alignment[index] for index in kept)
        head, *rows = ([row[index] for index in kept] for row in [self.headings, *self.rows])
        return replace(self, headings=head, alignment=alignment, rows=rows)

    def without_empty(self) -> "Table":
        columns = zip(self.headings, *self.rows, strict=True)
        return self.without({name for name, *cells in columns if not any(cells)})

    def latex_lines(self) -> Iterator[str]:
        rows = [list(map(one_line, row)) for row in [self.headings, *self.rows]]
        notes = [escape_latex(note) for note in self.notes]
        caption = escape_latex(self.whole_caption)
        return booktabs.floats(caption, rows, self.alignment, notes, self.label)

    def save(self, path: str | Path) -> None:
        """Write a .md, .csv or .tex file."""
        suffix = Path(path).suffix.lower().lstrip(".")
        if suffix not in TABLE_FORMATS:
            raise unknown_name("table format", suffix, TABLE_FORMATS)
        fileio.replace_file(Path(path), "\n".join(TABLE_FORMATS[suffix](self)) + "\n")

    def __str__(self) -> str:
        return "\n".join(terminal_lines(self))

    def _repr_markdown_(self) -> str:
        return "\n".join(markdown_lines(self)).replace("###", "####", 1)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_<>|&$~]|\](?=[(\[:])|^[#+-]", r"\\\g<0>", one_line(text).strip())


def escape_latex(text: str) -> str:
    return booktabs.escape(one_line(text))


def _aligned(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    rows = [[escape(cell) for cell in row] for row in [table.headings, *table.rows]]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    return [
        [
            cell.ljust(width) if side == "l" else cell.rjust(width)
            for cell, width, side in zip(row, widths, table.alignment, strict=True)
        ]
        for row in rows
    ]


def _with_prose_wrapped(table: Table) -> Table:
    widths = [table.prose_widths.get(heading) for heading in table.headings]
    rows: list[list[str]] = []
    for row in table.rows:
        cells = (
            wrapped(cell, width=width).split("\n") if width else [cell]
            for cell, width in zip(row, widths, strict=True)
        )
        rows += map(list, itertools.zip_longest(*cells, fillvalue=""))
    return replace(table, rows=rows)


def terminal_lines(table: Table) -> Iterator[str]:
    yield one_line(table.title)
    yield from wrapped(table.caption, "  ").splitlines()
    for row in _aligned(_with_prose_wrapped(table), one_line):
        yield f"  {'  '.join(row)}".rstrip()
    for note in table.notes:
        yield from wrapped(note, "  ").splitlines()


def markdown_lines(table: Table) -> Iterator[str]:
    headings, *rows = _aligned(table, escape_markdown)
    rule = [
        "-" * len(heading) if side == "l" else ":".rjust(len(heading), "-")
        for heading, side in zip(headings, table.alignment, strict=True)
    ]
    yield f"### {escape_markdown(table.title)}\n"
    yield from [f"{escape_markdown(table.caption)}\n"] * bool(table.caption)
    yield from (f"| {' | '.join(row)} |" for row in [headings, rule, *rows])
    yield from (f"\n{escape_markdown(note)}" for note in table.notes)


def _csv_lines(table: Table) -> Iterator[str]:
    yield from joined(map(one_line, row) for row in [table.headings, *table.rows]).splitlines()


def latex_lines(table: Table) -> Iterator[str]:
    return table.latex_lines()


TABLE_FORMATS = {"md": markdown_lines, "csv": _csv_lines, "tex": latex_lines}


def _document(
    opening: Sequence[str],
    tables: Sequence[Table],
    lines: Callable[[Table], Iterator[str]],
    warnings: Sequence[str],
) -> str:
    shown = ("\n".join(lines(table)) for table in tables if table.rows)
    return "\n\n".join([*opening, *shown, *warnings]) + "\n"


def wrapped(paragraph: str, indent: str = "", width: int = TERMINAL_WIDTH) -> str:
    """Return a paragraph as lines for a terminal. Names, paths and options stay whole."""
    return textwrap.fill(
        one_line(paragraph),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


def terminal(
    heading: str, tables: Sequence[Table], warnings: Sequence[str], lead: Sequence[str] = ()
) -> str:
    shown = [wrapped(f"warning: {warning}") for warning in warnings]
    return _document([one_line(heading), *map(wrapped, lead)], tables, terminal_lines, shown)


def markdown(
    heading: str, tables: Sequence[Table], warnings: Sequence[str], lead: Sequence[str] = ()
) -> str:
    shown = [f"**Warning:** {escape_markdown(warning)}" for warning in warnings]
    opening = [f"## {escape_markdown(heading)}", *map(escape_markdown, lead)]
    return _document(opening, tables, markdown_lines, shown)


def latex(
    heading: str, tables: Sequence[Table], warnings: Sequence[str], lead: Sequence[str] = ()
) -> str:
    shown = [f"% Warning: {one_line(warning)}" for warning in warnings]
    opening = [f"% {one_line(heading)}\n% Needs \\usepackage{{booktabs}}."]
    opening += [f"% {one_line(paragraph)}" for paragraph in lead]
    return booktabs.with_page_breaks(_document(opening, tables, latex_lines, shown))


DOCUMENTS = {"text": terminal, "md": markdown, "latex": latex}
