"""A whole run: from a request to a folder of results."""

from datetime import datetime
from pathlib import Path

from pqbatch import paths
from pqbatch.catalog import Catalog
from pqbatch.errors import InputError, command_line
from pqbatch.progress import say
from pqbatch.randomness import fresh_seed
from pqbatch.report.formats import render
from pqbatch.results.columns import ENVIRONMENT_FILE, INSTRUCTIONS, REPORT_FILE
from pqbatch.results.environment import (
    Environment,
    describe_run,
    now,
    read_environment,
    why_not_resumable,
)
from pqbatch.results.folder import RunFolder, holds_a_run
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
) -> Run:
    """With a `plan`, its cases are timed in place of those that the request selects."""
    plan = plan or make_plan(request, catalog)
    counter = find_counter(catalog) if request.metric == INSTRUCTIONS else None
    out = out or (_latest_unfinished(request) if resume else new_folder())
    with RunFolder(out) as folder:
        stored = _stored_environment(out, resume)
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
        try:
            if environment.get("finished"):
                say(f"{out} is already finished; a larger budget needs a new run.")
            else:
                folder.write_json(ENVIRONMENT_FILE, environment)
                journal = Session(
                    plan, catalog, folder, seed, request.budget_s, counter, request.per_call
                ).run()
                environment |= {"finished": now(), "failed": sorted(journal.state.failed)}
                folder.write_json(ENVIRONMENT_FILE, environment)
                journal.close()
            result = load_run(out) if request.command else with_report(out)
        except KeyboardInterrupt:
            if not request.command:
                again = [*request.words(), *catalog.launch.options(), "--out", out, "--resume"]
                say(f"Stopped; {out} holds what was done. To finish: {command_line(again)}")
            raise
    return result


def with_report(folder: Path) -> Run:
    """Return a finished run, after writing its page if it has none."""
    result = load_run(folder)
    if not (folder / REPORT_FILE).exists():
        paths.replace_file(folder / REPORT_FILE, render([result], "html"))
    return result


def _stored_environment(out: Path, resume: bool) -> Environment | None:
    if not holds_a_run(out):
        return None
    if not resume:
        raise InputError(f"{out} already holds a run; choose another --out, or add --resume")
    return read_environment(out)


def new_folder() -> Path:
    stamp = datetime.now().astimezone().strftime("%Y%m%d-%H%M%S")
    folder, attempt = RUNS / stamp, 1
    while True:
        try:
            folder.mkdir(parents=True)  # which claims it, among shards that start together
        except FileExistsError:
            attempt += 1
            folder = RUNS / f"{stamp}-{attempt}"
        else:
            return folder


def _latest_unfinished(request: Request) -> Path:
    for file in sorted(RUNS.glob(f"*/{ENVIRONMENT_FILE}"), reverse=True):
        try:
            stored = read_environment(file.parent)
        except InputError:
            continue
        done = stored.get("finished") and (file.parent / REPORT_FILE).exists()
        if stored.get("selection") == request.selection() and not done:
            return file.parent
    raise InputError(f"{RUNS} has no unfinished run of this command; name its folder with --out")
