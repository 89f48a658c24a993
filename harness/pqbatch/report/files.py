"""Every table and plot of a report as files for a paper."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pqbatch.base.progress import stage
from pqbatch.errors import InputError
from pqbatch.report.chapter import Chapter
from pqbatch.report.plots import IMAGE_FORMATS
from pqbatch.report.table import TABLE_FORMATS

TABLES, PLOTS = FOLDERS = ("tables", "plots")
_LONGEST_NAME = 80


def require_empty(folder: Path | None) -> None:
    if folder and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; choose another --files")


def write_files(chapters: Sequence[Chapter], folder: Path, width: float = 0) -> None:
    """With a width in inches, plots are laid out to be printed at that width."""
    for name in FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    taken = {name: set[str]() for name in FOLDERS}
    with stage("writing tables and plots", len(chapters)) as progress:
        for chapter in chapters:
            progress.begin(chapter.name)
            for part in chapter.parts:
                title = (part.table and part.table.name) or part.title
                name = _stem(f"{chapter.name} {title}")
                # A table and a plot of one name belong together, in whichever parts they are.
                if part.table:
                    own = free_name(name, taken[TABLES])
                    table = replace(part.table, label=part.table.label or f"tab:{own}")
                    for suffix in TABLE_FORMATS:
                        table.save(folder / TABLES / f"{own}.{suffix}")
                if part.plot:
                    own = free_name(name, taken[PLOTS])
                    plot = part.plot.at_width(width) if width else part.plot
                    plot.save(*(folder / PLOTS / f"{own}.{each}" for each in IMAGE_FORMATS))


def _stem(title: str) -> str:
    words = dict.fromkeys(re.findall(r"[a-z0-9]+", title.lower()))
    return "-".join(words)[:_LONGEST_NAME] or "untitled"


def free_name(stem: str, taken: set[str]) -> str:
    """Return it, with a number if it is taken, and take that."""
    names = (f"{stem}{f'-{n}' * (n > 1)}" for n in range(1, len(taken) + 2))
    taken.add(name := next(name for name in names if name not in taken))
    return name
