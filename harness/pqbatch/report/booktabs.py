"""Tables for pdfLaTeX that fit a page of LNCS or of an article, and need only booktabs."""

import itertools
import math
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
    "“": "``",
    "”": "''",
    "‡": r"\ddag{}",
    "≈": r"$\approx$",
    "·": r"$\cdot$",
    "²": r"$^2$",
    "\N{GREEK SMALL LETTER MU}": r"$\mu$",
    "\N{EM DASH}": "---",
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
# The text of `article`, which is just narrower than that of LNCS, and one of its two columns.
PAGE_POINTS, COLUMN_POINTS = 345, 229
# The widths of Computer Modern's characters in ems, rounded up. Other capitals have 0.76.
_EMS = {" .,:;'!il": 0.28, "-fjI": 0.37, "()rst_": 0.4, "cez": 0.45, "0123456789agov/": 0.5}
_EMS |= {"bdhknpquxy\N{EN DASH}": 0.56, "µ": 0.61, "=+w≈±\N{MULTIPLICATION SIGN}": 0.78}
_EMS |= {"m%&": 0.84, "MW\N{EM DASH}": 1.03}
_GAP = 1.6  # between columns, in characters
_NARROWEST = 8
_MOST_WAITING_FLOATS = 16
_INTERVAL = re.compile(r"\[[\d., ]+\]")
_QUOTATION = re.compile(r'(?<!\S)"(\w[^"]*)"')
_TIMES_AFTER_A_RATIO = re.compile(r"(?<![\w.-])(\d[\d,]*(?:\.\d+)?)x(?![\w-])")


def escape(text: str) -> str:
    """Return LaTeX that prints the text; a character that its fonts lack, as U+XXXX."""
    text = _TIMES_AFTER_A_RATIO.sub("\\1\N{MULTIPLICATION SIGN}", text)
    text = _QUOTATION.sub(r"“\1”", text)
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


def ems(text: str) -> float:
    """Return about how wide plain text is set."""
    shown = "".join(c if not (code := _character(c)).startswith("U+") else code for c in text)
    return sum(next((em for some, em in _EMS.items() if c in some), 0.76) for c in shown)


def in_float(
    body: Sequence[str], caption: str, label: str, is_wide: bool, is_continued: bool
) -> Iterator[str]:
    """A starred float spans both columns of a page that has two, and is a plain one elsewhere."""
    name = "table" + "*" * is_wide
    caption = f"{caption.rstrip('.')}{' (continued)' * is_continued}"
    yield from [rf"\begin{{{name}}}[htbp]", r"\centering"]
    yield from [r"\addtocounter{table}{-1}"] * is_continued  # it keeps its number
    yield rf"\caption{{{caption}{'.' * (not caption.endswith('?'))}}}"
    yield from [rf"\label{{{label}}}"] * bool(label and not is_continued)
    yield from [*body, rf"\end{{{name}}}"]


def floats(
    caption: str, rows: Sequence[Sequence[str]], alignment: str, notes: Sequence[str], label: str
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

    def tabular(page: list[list[list[str]]]) -> Iterator[str]:
        yield from [rf"{size}\setlength{{\tabcolsep}}{{3pt}}\smallskip"]
        yield from [rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"  \toprule"]
        yield from [_row(heading, alignment, "b"), r"  \midrule"]
        gap = r" \addlinespace[2pt]" * any(_height(row) > 1 for row in body)
        yield from (_row(row, alignment, "t") + gap * (row is not page[-1]) for row in page)
        yield from [r"  \bottomrule", r"\end{tabular}"]
        if notes and page is pages[-1]:
            yield rf"\par\smallskip{{\raggedright {' '.join(notes)}\par}}"

    is_wide = needed > 0.9 * characters * COLUMN_POINTS / PAGE_POINTS
    for number, page in enumerate(pages):
        yield from in_float(list(tabular(page)), caption, label, is_wide, bool(number))


def with_page_breaks(document: str) -> str:
    """With no text between them, floats would wait for a page until LaTeX gave up."""
    count = itertools.count(1)
    return re.sub(
        r"^\\end\{table\*?\}$",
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
    """Take from the column that is widest for the text it holds until all fit, and break a word
    only when nothing else helps."""
    needs = [math.sqrt(1 + sum(map(len, column))) for column in zip(*rows, strict=True)]
    widths = [min(width, int(max(room, _NARROWEST))) for width in natural]
    for least in (_longest_words(rows), [_NARROWEST] * len(widths)):
        while sum(widths) > room:
            spare = [i for i, width in enumerate(widths) if width > max(1, least[i])]
            if not spare:
                break
            widths[max(spare, key=lambda i: widths[i] / needs[i])] -= 1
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
