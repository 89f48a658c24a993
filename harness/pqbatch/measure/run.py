"""A whole run: from a request to a folder of results."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from pqbatch.base.progress import say
from pqbatch.errors import InputError
from pqbatch.measure.counting import find_counter
from pqbatch.measure.description import describe_run, why_not_resumable
from pqbatch.measure.plan import Plan, make_plan
from pqbatch.measure.request import Request
from pqbatch.measure.session import Session
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.randomness import fresh_seed
from pqbatch.results.columns import ENVIRONMENT_FILE, INSTRUCTIONS, REPORT_FILE
from pqbatch.results.destination import default_folder, is_resumed, resumable
from pqbatch.results.environment import now, read_environment
from pqbatch.results.folder import CHECKPOINT_FILE, RunFolder
from pqbatch.results.reading import Run, load_run


def run(
    request: Request,
    catalog: Catalog,
    out: Path | None = None,
    seed: int | None = None,
    resume: bool = False,
    plan: Plan | None = None,
    verb: str = "run",
    conclude: Callable[[Path], Run] = load_run,
) -> Run:
    """With a `plan`, its cases are timed in place of those that the request selects. `verb` is the
    command that takes the request's options and would finish the run. `conclude` reads the
    finished folder, and may add to it while it is still locked."""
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
            return conclude(out)


def _is_unfinished(request: Request, folder: Path) -> bool:
    stored = read_environment(folder)
    done = stored.get("finished") and (folder / REPORT_FILE).exists()
    return stored.get("selection") == request.selection() and not done
