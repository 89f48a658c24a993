"""Which folder a run goes to, and how to go on with one that was interrupted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from pqbatch.base.progress import say
from pqbatch.errors import InputError, WriteError, command_line
from pqbatch.results.folder import holds_a_run

RUNS = Path("results/runs")


def default_folder(resume: bool, file_name: str, is_unfinished: Callable[[Path], bool]) -> Path:
    """Return a new folder, or to resume, the newest unfinished one that has such a file."""
    if not resume:
        return _new_folder()
    for file in sorted(RUNS.glob(f"*/{file_name}"), reverse=True):
        with suppress(InputError):  # another command's damaged folder must not stop this one
            if is_unfinished(file.parent):
                return file.parent
    raise InputError(f"{RUNS} has no unfinished run of this command; name its folder with --out")


def _new_folder() -> Path:
    stamp = datetime.now().astimezone().strftime("%Y%m%d-%H%M%S")
    folder, attempt = RUNS / stamp, 1
    try:
        RUNS.mkdir(parents=True, exist_ok=True)
        while not _claim(folder):
            attempt += 1
            folder = RUNS / f"{stamp}-{attempt}"
    except OSError as error:
        raise WriteError(f"to {RUNS.absolute()}", error, "name another folder with --out") from None
    return folder


def _claim(folder: Path) -> bool:
    """Of shards that start together, only one makes it."""
    try:
        folder.mkdir()
    except FileExistsError:
        return False
    return True


def is_resumed(out: Path, resume: bool) -> bool:
    """Say whether the folder holds a run to go on with. Without `resume`, refuse one that does."""
    is_taken = holds_a_run(out)
    if is_taken and not resume:
        raise InputError(f"{out} already holds a run; choose another --out, or add --resume")
    return is_taken


@contextmanager
def resumable(out: Path, words: Sequence[object]) -> Iterator[None]:
    """If the work is interrupted or cannot be written, say what command finishes it."""
    again = command_line([*words, "--out", out, "--resume"])
    try:
        yield
    except KeyboardInterrupt:
        say(f"Stopped; {out} holds what was done. To finish: {again}")
        raise
    except WriteError as error:
        error.advice = (
            f"{out} holds what was done. Once the file can be written, to finish: {again}"
            if holds_a_run(out)
            else "choose another --out"
        )
        raise
