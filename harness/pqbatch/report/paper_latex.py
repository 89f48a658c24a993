"""The standard table in LaTeX: one line to a row, in type no smaller than 8 pt."""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pqbatch.report import booktabs
from pqbatch.report.table import Table, escape_latex

ABSENT = "\N{EN DASH}"  # for a cost that was not measured
_POINTS_IN_AN_INCH = 72.27
_MOST_LINES = 34  # of one float, which leave room for its caption and notes
_NARROWEST_NOTES = 220
_WIDEST_COLUMN = 255  # of the usual classes with two
_GAP_IN_A_PAIR = 4  # between a cost and its speedup, where no headings set the pairs apart


class _Setting(NamedTuple):
    size: str
    em: float  # of Computer Modern at that size, which is wider than Times and Libertine
    gap: int  # on each side of a column, in points
    is_roomy: bool  # it has a heading for each column, and settings stand beside their names


_SMALL = [_Setting(r"\small", 9.25, *each) for each in ((5, True), (3, True), (4, False))]
_SMALLER = [_Setting(r"\fontsize{8}{9.5}\selectfont", 8.5, gap, False) for gap in (4, 3)]


@dataclass(frozen=True)
class PaperTable(Table):
    """Its last columns are in groups, one for each operation."""

    groups: list[str] = field(default_factory=list)
    subheadings: list[str] = field(default_factory=list)  # of each group's columns
    # Words that end a row's name, each with the note that stands for it: always, or to save room.
    footnotes: dict[str, str] = field(default_factory=dict)
    asides: dict[str, str] = field(default_factory=dict)
    gaps: list[int] = field(default_factory=list)  # the rows that have space above them
    width: float = 0  # in inches; with none it fits LNCS, and spans two columns if it must

    def latex_lines(self) -> Iterator[str]:
        """Operations that do not fit side by side go to more tabulars, one under the other."""
        room = self.width * _POINTS_IN_AN_INCH or booktabs.PAGE_POINTS
        everything = range(len(self.groups))
        for count in (len(everything), 3, 2, 1):
            blocks = [everything[start : start + count] for start in everything[::count]]
            # Two-column classes set their own tables in 8 pt.
            for setting in _SMALL + _SMALLER * (room <= _WIDEST_COLUMN or count == 1):
                layout = _Layout(self, setting)
                if all(layout.points(block) <= room for block in blocks):
                    return layout.floats(blocks, room)
        return super().latex_lines()  # a name is too long for any line


class _Layout:
    def __init__(self, table: PaperTable, setting: _Setting) -> None:
        self._table, self._setting = table, setting
        self._span = len(table.subheadings)
        self._leading = table.headings[: len(table.headings) - self._span * len(table.groups)]
        if not setting.is_roomy:
            self._leading[0] = self._leading[0].replace("Implementation", "Impl.")
        self._has_subheadings = setting.is_roomy and self._span > 1
        notes = ({} if setting.is_roomy else table.asides) | table.footnotes
        self._notes = dict(zip(string.ascii_lowercase, notes.items(), strict=False))
        self._names = [self._marked(row[0]) for row in table.rows]

    def _marked(self, name: str) -> tuple[str, str]:
        """Return the name without the words that notes stand for, and their letters."""
        letters = []
        for letter, (words, _) in reversed(self._notes.items()):
            if name.endswith(f" {words}"):
                name = name.removesuffix(f" {words}")
                letters.append(letter)
        return name, ",".join(reversed(letters))

    def _columns(self, group: int) -> range:
        start = len(self._leading) + group * self._span
        return range(start, start + self._span)

    def points(self, block: range) -> float:
        """Return about how wide a tabular of these groups is, and never much less."""
        table, em, gap = self._table, self._setting.em, 2 * self._setting.gap

        def widest(column: int, heading: str) -> float:
            return em * max(map(booktabs.ems, [heading, *(row[column] for row in table.rows)]))

        names = [self._leading[0], *(name + letters for name, letters in self._names)]
        total = em * max(map(booktabs.ems, names))
        total += sum(gap + widest(*each) for each in list(enumerate(self._leading))[1:])
        subheadings = table.subheadings if self._has_subheadings else [""] * self._span
        inside = (self._span - 1) * (gap if self._has_subheadings else _GAP_IN_A_PAIR)
        for group in block:
            own = inside + sum(map(widest, self._columns(group), subheadings))
            total += gap + max(own, em * booktabs.ems(table.groups[group]))
        return total

    def floats(self, blocks: Sequence[range], room: float) -> Iterator[str]:
        table, points = self._table, max(map(self.points, blocks))
        is_wide = room > _WIDEST_COLUMN if table.width else points > booktabs.COLUMN_POINTS
        caption = _tied(escape_latex(table.whole_caption))
        for number, page in enumerate(self._pages(blocks)):
            body = [rf"{self._setting.size}\setlength{{\tabcolsep}}{{{self._setting.gap}pt}}"]
            for index, (block, rows) in enumerate(page):
                body += [*[r"\par\medskip"] * bool(index), *self._tabular(block, rows)]
            body += self._note_lines(min(room, max(points, _NARROWEST_NOTES)))
            yield from booktabs.in_float(body, caption, table.label, is_wide, bool(number))

    def _pages(self, blocks: Sequence[range]) -> list[list[tuple[range, list[int]]]]:
        """Return the tabulars of each float: their groups, and the rows that have a cost there."""
        pages: list[list[tuple[range, list[int]]]] = [[]]
        for block in blocks:
            costs = [self._columns(group)[0] for group in block]
            every = enumerate(self._table.rows)
            own = [index for index, row in every if any(row[n] != ABSENT for n in costs)]
            for start in range(0, len(own), _MOST_LINES):
                piece = block, own[start : start + _MOST_LINES]
                height = sum(len(rows) + 4 for _, rows in [*pages[-1], piece])  # with headings
                if pages[-1] and height > _MOST_LINES:
                    pages.append([])
                pages[-1].append(piece)
        return pages

    def _tabular(self, block: range, rows: Sequence[int]) -> Iterator[str]:
        table = self._table
        inside = "" if self._has_subheadings else rf"@{{\hspace{{{_GAP_IN_A_PAIR}pt}}}}"
        sides = "l".ljust(len(self._leading), "r") + inside.join("r" * self._span) * len(block)
        yield from [rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}", r"  \toprule"]
        yield from [*self._heading_lines(block), r"  \midrule"]
        columns = [*range(1, len(self._leading)), *(n for g in block for n in self._columns(g))]
        for above, index in zip([rows[0], *rows], rows, strict=False):
            name, letters = self._names[index]
            cells = [escape_latex(table.rows[index][column]) for column in columns]
            yield from [r"  \addlinespace"] * any(above < gap <= index for gap in table.gaps)
            yield _row([escape_latex(name) + _raised(letters), *cells])
        yield from [r"  \bottomrule", r"\end{tabular}"]

    def _heading_lines(self, block: range) -> Iterator[str]:
        leading = list(map(escape_latex, self._leading))
        groups = [escape_latex(self._table.groups[group]) for group in block]
        if self._span > 1:
            groups = [
                rf"\multicolumn{{{self._span}}}{{c{'@{}' * (n == len(block))}}}{{{text}}}"
                for n, text in enumerate(groups, start=1)
            ]
        if self._has_subheadings:
            yield _row([""] * len(leading) + groups)
            ends = [len(leading) + self._span * (n + 1) for n in range(len(block))]
            yield "  " + "".join(
                rf"\cmidrule({'l' if end == ends[-1] else 'lr'}){{{end - self._span + 1}-{end}}}"
                for end in ends
            )
            groups = list(map(escape_latex, self._table.subheadings)) * len(block)
        yield _row(leading + groups)

    def _note_lines(self, points: float) -> list[str]:
        notes = list(map(escape_latex, self._table.notes))
        notes += [f"{_raised(mark)}{escape_latex(note)}" for mark, (_, note) in self._notes.items()]
        box = rf"\par\smallskip\parbox{{{int(points)}pt}}{{\raggedright"
        return [box, *(f"  {note}" for note in notes), "}"] if notes else []


def _tied(caption: str) -> str:
    """No line may begin with a number, or break inside a compiler's flag."""
    return re.sub(r" (-\w+)", r"~\\mbox{\1}", re.sub(r" (?=\d)", "~", caption))


def _raised(letters: str) -> str:
    return rf"\textsuperscript{{{letters}}}" if letters else ""


def _row(cells: Sequence[str]) -> str:
    return f"  {' & '.join(cells)} \\\\"
