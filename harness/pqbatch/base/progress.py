"""Progress on standard error: a bar on a terminal, plain lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Stage:
    def __init__(self, title: str, total: int, bar: "Progress | None") -> None:
        self._title = title
        self._total = total
        self._bar = bar
        if bar:
            self._task = bar.add_task(title, total=total, subject="")
        self._started = 0

    def begin(self, subject: str) -> None:
        """Announce the next of the stage's steps."""
        self._started += 1
        if not self._bar:
            say(f"{self._title} [{self._started}/{self._total}] {subject}")
            return
        self._bar.update(self._task, subject=subject)
        self.reach(0)

    def reach(self, fraction: float) -> None:
        """Show how far the present step has come."""
        if self._bar:
            self._bar.update(self._task, completed=self._started - 1 + fraction, refresh=True)


@contextmanager
def stage(title: str, total: int) -> Iterator[Stage]:
    if not sys.stderr.isatty():
        yield Stage(title, total, None)
        return
    from rich import progress
    from rich.console import Console

    # Redrawn only on request: a thread that refreshed it would disturb the slices.
    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(bar_width=30),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[subject]}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield Stage(title, total, bar)
