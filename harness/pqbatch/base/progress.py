"""Progress on standard error: a bar on a terminal, and a few plain lines elsewhere."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event, Thread
from time import monotonic
from typing import TYPE_CHECKING

from pqbatch.base.text import one_line

if TYPE_CHECKING:
    from rich.progress import Progress

# Between the signs of life in a log. Some CI services stop a job after ten silent minutes.
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 60.0, 300.0


def say(message: str) -> None:
    # In one write, since another thread may be giving a sign of life.
    print(f"{message}\n", end="", file=sys.stderr, flush=True)


class Stage(ABC):
    """A part of a command's work, in a known number of steps."""

    def __init__(self) -> None:
        self._started = 0
        self._subject = ""

    def begin(self, subject: str) -> None:
        """Start the next step."""
        self._started += 1
        self.reach(0, subject)

    def reach(self, fraction: float, subject: str = "") -> None:
        """Note how far the present step has come, and what it is about if that has changed."""
        self._subject = one_line(subject) or self._subject
        self._show(fraction)

    @abstractmethod
    def _show(self, fraction: float) -> None: ...


class _Bar(Stage):
    def __init__(self, title: str, total: int, bar: "Progress") -> None:
        super().__init__()
        self._bar = bar
        self._task = bar.add_task(title, total=total, subject="")

    def _show(self, fraction: float) -> None:
        done = max(self._started - 1, 0) + fraction
        self._bar.update(self._task, completed=done, subject=self._subject, refresh=True)


class _Log(Stage):
    def __init__(self, title: str, total: int, steps: str) -> None:
        super().__init__()
        self._title, self._total = title, total
        self._unannounced = steps

    def _show(self, fraction: float) -> None:
        if steps := self._unannounced:
            self._unannounced = ""
            say(self.place if self._total == 1 else f"{self._title}: {self._total} {steps}")

    @property
    def place(self) -> str:
        step = f" ({self._started} of {self._total})" * (self._total > 1)
        return f"{self._title}: {self._subject}{step}" if self._subject else self._title

    def give_signs_of_life(self, has_ended: Event) -> None:
        began, pause_s = monotonic(), _FIRST_PAUSE_S
        while not has_ended.wait(pause_s):
            say(f"{self.place}, {(monotonic() - began) / 60:.0f} min so far")
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


def stage(title: str, total: int, steps: str = "") -> AbstractContextManager[Stage]:
    """A log gets a line as the stage starts only if `steps` names its steps, as in "primitives".
    Any stage tells a log where it is once it has taken long, and where an error stopped it."""
    return _on_a_terminal(title, total) if sys.stderr.isatty() else _in_a_log(title, total, steps)


def task(title: str) -> AbstractContextManager[Stage]:
    """A stage of one step. A log gets a line with the first subject that it is given."""
    return stage(title, 1, "steps")


@contextmanager
def _in_a_log(title: str, total: int, steps: str) -> Iterator[Stage]:
    log, has_ended = _Log(title, total, steps), Event()
    # One step may take hours, hence a thread. It wakes too seldom to disturb the slices.
    signs = Thread(target=log.give_signs_of_life, args=[has_ended], daemon=True)
    signs.start()
    try:
        yield log
    except BrokenPipeError:  # as under `head`, which is no failure
        raise
    except (Exception, KeyboardInterrupt):
        say(f"stopped while {log.place}")
        raise
    finally:
        has_ended.set()


@contextmanager
def _on_a_terminal(title: str, total: int) -> Iterator[Stage]:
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
        yield _Bar(title, total, bar)
