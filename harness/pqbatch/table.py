"""A table as terminal text, Markdown and LaTeX. Names from plug-ins and files stay plain text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "µ": r"$\mu$",
    "†": r"\dag{}",
    **{special: f"\\{special}" for special in "&%$#_{}"},
}


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    alignment: str  # l or r for each column
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_<>|&$~]|\](?=[(\[:])|^[#+-]", r"\\\g<0>", one_line(text))


def escape_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in one_line(text))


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


def terminal_lines(table: Table) -> Iterator[str]:
    yield one_line(table.title)
    yield from (f"  {'  '.join(row)}".rstrip() for row in _aligned(table, one_line))
    yield from (f"  {note}" for note in table.notes)


def _markdown_lines(table: Table) -> Iterator[str]:
    headings, *rows = _aligned(table, escape_markdown)
    rule = [
        "-" * len(heading) if side == "l" else ":".rjust(len(heading), "-")
        for heading, side in zip(headings, table.alignment, strict=True)
    ]
    yield f"### {escape_markdown(table.title)}\n"
    yield from (f"| {' | '.join(row)} |" for row in [headings, rule, *rows])
    yield from (f"\n{note}" for note in table.notes)


def _latex_lines(table: Table) -> Iterator[str]:
    headings, *rows = (f"  {' & '.join(row)} \\\\" for row in _aligned(table, escape_latex))
    caption = " ".join(
        [table.title.rstrip(".?") + ("?" if "?" in table.title else "."), *table.notes]
    )
    yield from [r"\begin{table}", r"\centering", rf"\caption{{{escape_latex(caption)}}}"]
    yield from [rf"\begin{{tabular}}{{{table.alignment}}}", r"  \toprule", headings, r"  \midrule"]
    yield from [*rows, r"  \bottomrule", r"\end{tabular}", r"\end{table}"]


def _document(
    heading: str,
    tables: Sequence[Table],
    lines: Callable[[Table], Iterator[str]],
    warnings: Sequence[str],
) -> str:
    return (
        "\n\n".join([heading, *("\n".join(lines(t)) for t in tables if t.rows), *warnings]) + "\n"
    )


def terminal(heading: str, tables: Sequence[Table], warnings: Sequence[str]) -> str:
    shown = [f"warning: {one_line(warning)}" for warning in warnings]
    return _document(one_line(heading), tables, terminal_lines, shown)


def markdown(heading: str, tables: Sequence[Table], warnings: Sequence[str]) -> str:
    shown = [f"**Warning:** {escape_markdown(warning)}" for warning in warnings]
    return _document(f"## {escape_markdown(heading)}", tables, _markdown_lines, shown)


def latex(heading: str, tables: Sequence[Table], warnings: Sequence[str]) -> str:
    shown = [f"% Warning: {one_line(warning)}" for warning in warnings]
    heading = f"% {one_line(heading)}\n% Needs \\usepackage{{booktabs}}."
    return _document(heading, tables, _latex_lines, shown)
