"""A whole run: from a request to a folder of results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from pqbatch import fileio
from pqbatch.catalog import Catalog
from pqbatch.errors import InputError, WriteError, command_line
from pqbatch.progress import say
from pqbatch.randomness import fresh_seed
from pqbatch.report.formats import render
from pqbatch.results.columns import ENVIRONMENT_FILE, INSTRUCTIONS, REPORT_FILE
from pqbatch.results.environment import (
    describe_run,
    now,
    read_environment,
    why_not_resumable,
)
from pqbatch.results.folder import CHECKPOINT_FILE, RunFolder, holds_a_run
from pqbatch.results.reading import Run, load_run
from pqbatch.timing.counting import find_counter
from pqbatch.timing.plan import Plan, make_plan
from pqbatch.timing.request import Request
from pqbatch.timing.session import Session

RUNS = Path("results/runs")


def run(
    request: Request,
    catalog: Catalog,
    out: Path | None = None,
    seed: int | None = None,
    resume: bool = False,
    plan: Plan | None = None,
    verb: str = "run",
) -> Run:
    """With a `plan`, its cases are timed in place of those that the request selects. `verb` is the
    command that takes the request's options and would finish the run."""
    plan = plan or make_plan(request, catalog)
    counter = find_counter(catalog) if request.metric == INSTRUCTIONS else None
    if not counter:
        catalog.machine.refuse_hidden_emulator()
    out = out or default_folder(resume, ENVIRONMENT_FILE, partial(_is_unfinished, request))
    with RunFolder(out) as folder:
        stored = read_environment(out) if is_resumed(out, resume) else None
        if seed is None:
            seed = int(stored.get("seed", 0)) if stored else fresh_seed()
        implementations = dict.fromkeys(case.implementation for case in plan.cases())
        environment = describe_run(request, seed, catalog, implementations)
        if request.shard:
            environment["shard"] = {**request.shard._asdict(), "sweep": plan.sweep}
        if counter:
            environment["machine"]["clocks"] = counter.clocks()
        if stored and (reason := why_not_resumable(stored, environment)):
            raise InputError(f"cannot resume {out}: {reason}")
        environment = stored or environment
        words = [*request.words(verb), *catalog.launch.options()]
        with nullcontext() if request.command else resumable(out, words):
            if environment.get("finished"):
                say(f"{out} is already finished; a larger budget needs a new run.")
            else:
                folder.write_json(ENVIRONMENT_FILE, environment)
                session = Session(plan, catalog, folder, seed, request, counter)
                failed = sorted(session.run().state.failed)
                environment |= {"finished": now(), "failed": failed, "budget_s": session.budget_s}
                folder.write_json(ENVIRONMENT_FILE, environment)
            if (out / CHECKPOINT_FILE).exists():
                (out / CHECKPOINT_FILE).unlink()
            return load_run(out) if request.command else with_report(out)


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


def with_report(folder: Path) -> Run:
    """Return a finished run, after writing its page if it has none."""
    result, page = load_run(folder), folder / REPORT_FILE
    if not page.exists():
        try:
            fileio.replace_file(page, render([result], "html"))
        except WriteError as error:
            again = command_line(["report", folder, "--format", "html", "--out", page])
            error.advice = f"the run is whole but for this page. To write it: {again}"
            raise
    return result


def is_resumed(out: Path, resume: bool) -> bool:
    """Say whether the folder holds a run to go on with. Without `resume`, refuse one that does."""
    is_taken = holds_a_run(out)
    if is_taken and not resume:
        raise InputError(f"{out} already holds a run; choose another --out, or add --resume")
    return is_taken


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


def default_folder(resume: bool, file_name: str, is_unfinished: Callable[[Path], bool]) -> Path:
    """Return a new folder, or to resume, the newest unfinished one that has such a file."""
    if not resume:
        return _new_folder()
    for file in sorted(RUNS.glob(f"*/{file_name}"), reverse=True):
        with suppress(InputError):  # another command's damaged folder must not stop this one
            if is_unfinished(file.parent):
                return file.parent
    raise InputError(f"{RUNS} has no unfinished run of this command; name its folder with --out")


def _is_unfinished(request: Request, folder: Path) -> bool:
    stored = read_environment(folder)
    done = stored.get("finished") and (folder / REPORT_FILE).exists()
    return stored.get("selection") == request.selection() and not done
