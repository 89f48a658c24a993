"""Every table and plot of a report as files for a paper."""

import re
from collections.abc import Sequence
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


def write_files(chapters: Sequence[Chapter], folder: Path) -> None:
    for name in FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    with stage("writing tables and plots", len(chapters)) as progress:
        for chapter in chapters:
            progress.begin(chapter.name)
            for part in chapter.parts:
                name = _free_name(f"{chapter.name} {part.title}", taken)
                if part.table:
                    for suffix in TABLE_FORMATS:
                        part.table.save(folder / TABLES / f"{name}.{suffix}")
                if part.plot:
                    part.plot.save(*(folder / PLOTS / f"{name}.{each}" for each in IMAGE_FORMATS))


def _free_name(title: str, taken: set[str]) -> str:
    stem = "-".join(dict.fromkeys(re.findall(r"[a-z0-9]+", title.lower())))[:_LONGEST_NAME]
    names = (f"{stem or 'untitled'}{f'-{n}' * (n > 1)}" for n in range(1, len(taken) + 2))
    taken.add(name := next(name for name in names if name not in taken))
    return name
