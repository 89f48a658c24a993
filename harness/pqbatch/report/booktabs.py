"""Tables for pdfLaTeX that fit the page of an article or of LNCS, and need only booktabs."""

import itertools
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "µ": r"$\mu$",
    "†": r"\dag{}",
    "…": r"\dots{}",
    "\N{EN DASH}": "--",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{NO-BREAK SPACE}": "~",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
    **{special: f"\\{special}" for special in "&%$#_{}"},
}
# Combining accents that every font encoding has.
_MARKS = "\u0300\u0301\u0302\u0303\u0306\u0307\u0308\u030a\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~u.\"rvc", strict=True))

# Each size, with the characters that fit across 345 pt and the lines that fit down a float.
_SIZES = {r"\small": (74, 36), r"\footnotesize": (80, 42), r"\scriptsize": (90, 50)}
_GAP = 1.6  # between columns, in characters
_NARROWEST = 8
_MOST_WAITING_FLOATS = 16
_INTERVAL = re.compile(r"\[[\d., ]+\]")


def escape(text: str) -> str:
    """Return LaTeX that prints the text; a character that its fonts lack, as U+XXXX."""
    escaped = map(_character, text)
    # Two hyphens would be set as a dash.
    return "".join("-{}" if text[i : i + 2] == "--" else each for i, each in enumerate(escaped))


def _character(character: str) -> str:
    if character.isascii() or character in _ESCAPES:
        return _ESCAPES.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"U+{ord(character):04X}"


def floats(
    title: str, rows: Sequence[Sequence[str]], alignment: str, notes: Sequence[str]
) -> Iterator[str]:
    """Return as many floats as the rows need. The first row is the heading; only rows are plain."""
    natural = [max(1, *map(len, column)) for column in zip(*rows, strict=True)]
    needed = sum(natural) + _GAP * len(natural)
    size = next((name for name, (fit, _) in _SIZES.items() if needed <= fit), r"\scriptsize")
    characters, lines = _SIZES[size]
    room = characters - _GAP * len(natural)
    whole_intervals = [[_INTERVAL.sub(_unbreakable, cell) for cell in row] for row in rows]
    if sum(_longest_words(whole_intervals)) <= room:
        rows = whole_intervals
    widths = _narrowed(rows, natural, room)
    heading, *body = (
        [textwrap.wrap(cell, width) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    note_lines = sum(len(note) // characters + 1 for note in notes)
    pages = list(_pages(body, max(lines // 2, lines - note_lines) - _height(heading)))
    for number, page in enumerate(pages):
        caption = f"{title.rstrip('.')}{' (continued)' * bool(number)}"
        yield from [r"\begin{table}[htbp]", r"\centering"]
        yield rf"\caption{{{caption}{'.' * (not caption.endswith('?'))}}}"
        yield from [rf"{size}\setlength{{\tabcolsep}}{{3pt}}\smallskip"]
        yield from [rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"  \toprule"]
        yield from [_row(heading, alignment, "b"), r"  \midrule"]
        gap = r" \addlinespace[2pt]" * any(_height(row) > 1 for row in body)
        yield from (_row(row, alignment, "t") + gap * (row is not page[-1]) for row in page)
        yield from [r"  \bottomrule", r"\end{tabular}"]
        if notes and page is pages[-1]:
            yield rf"\par\smallskip{{\raggedright {' '.join(notes)}\par}}"
        yield r"\end{table}"


def with_page_breaks(document: str) -> str:
    """With no text between them, floats would wait for a page until LaTeX gave up."""
    count = itertools.count(1)
    return re.sub(
        r"^\\end\{table\}$",
        lambda end: end[0] + "\n\\clearpage" * (next(count) % _MOST_WAITING_FLOATS == 0),
        document,
        flags=re.MULTILINE,
    )


def _unbreakable(interval: re.Match[str]) -> str:
    return interval[0].replace(" ", "\N{NO-BREAK SPACE}")


def _longest_words(rows: Sequence[Sequence[str]]) -> list[int]:
    columns = zip(*rows, strict=True)
    return [max(len(word) for cell in column for word in cell.split(" ")) for column in columns]


def _narrowed(rows: Sequence[Sequence[str]], natural: list[int], room: float) -> list[int]:
    """Take from the widest column until all fit, and break a word only when nothing else helps."""
    widths = [min(width, int(max(room, _NARROWEST))) for width in natural]
    for least in (_longest_words(rows), [_NARROWEST] * len(widths)):
        while sum(widths) > room:
            spare = [i for i, width in enumerate(widths) if width > max(1, least[i])]
            if not spare:
                break
            widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def _height(row: list[list[str]]) -> int:
    return max(1, *map(len, row))


def _pages(rows: list[list[list[str]]], lines: int) -> Iterator[list[list[list[str]]]]:
    page: list[list[list[str]]] = []
    for row in rows:
        if page and sum(map(_height, [*page, row])) > lines:
            yield page
            page = []
        page.append(row)
    yield page


def _row(cells: list[list[str]], alignment: str, baseline: str) -> str:
    def stacked(lines: list[str], side: str) -> str:
        text = r"\\".join(map(escape, lines))
        opening = rf"\begin{{tabular}}[{baseline}]{{@{{}}{side}@{{}}}}"
        return rf"{opening}{text}\end{{tabular}}" if len(lines) > 1 else text

    return f"  {' & '.join(map(stacked, cells, alignment))} \\\\"
