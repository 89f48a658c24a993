"""Runs the experiments behind some papers, and writes all that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pqbatch import __version__
from pqbatch.base import fileio
from pqbatch.base.progress import say
from pqbatch.errors import InputError
from pqbatch.measure.plan import Plan
from pqbatch.measure.request import Request, budget_words
from pqbatch.measure.run import run
from pqbatch.papers import stored
from pqbatch.papers.contribution import write_archive
from pqbatch.papers.findings import Judge
from pqbatch.papers.paper import Paper
from pqbatch.papers.peers import add_peers
from pqbatch.papers.planning import Experiments, plan_experiments
from pqbatch.papers.rows import verdict_rows
from pqbatch.papers.stored import Reproduction
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.randomness import fresh_seed
from pqbatch.plugins.runner import Launch
from pqbatch.report import files
from pqbatch.report.rendering import render
from pqbatch.results import stand_ins
from pqbatch.results.archive import PAPERS_FOLDER, RECORD_FILE
from pqbatch.results.columns import INSTRUCTIONS, REPORT_FILE
from pqbatch.results.destination import default_folder, resumable
from pqbatch.results.environment import now
from pqbatch.results.folder import RunFolder, csv_text, holds_a_run

_OWN_FILES = (RECORD_FILE, stored.VERDICTS_FILE, PAPERS_FOLDER, *files.FOLDERS)


@dataclass(frozen=True)
class Order:
    papers: Sequence[Paper]
    names: Sequence[str]  # as they were typed
    quick: bool
    budget_s: float
    others: Sequence[Path] = ()  # stored runs that fill in
    is_budget_default: bool = False

    def words(self) -> tuple[str, ...]:
        others = [word for folder in self.others for word in ("--with", str(folder))]
        budget = budget_words(self.budget_s, self.is_budget_default)
        return ("reproduce", *self.names, *["--quick"] * self.quick, *budget, *others)


def reproduce(
    order: Order, catalog: Catalog, out: Path | None, seed: int | None, resume: bool
) -> tuple[Reproduction, Path | None]:
    """Also return the archive, if the machine has something to contribute."""
    catalog.machine.refuse_hidden_emulator()
    # Whatever is wrong with the papers or the other runs shows now, and not after the timing.
    others = stored.runs_in(order.others)
    Judge(stored.evidence(others)).judge(order.papers)
    experiments = plan_experiments(order.papers, catalog, order.quick)
    kinds = stored.rehearsals(others)
    if sources := {case.implementation.plugin.source for case in experiments.plan.cases()}:
        kinds["this run"] = stand_ins.SOURCE in sources
    stand_ins.require_unmixed(kinds)
    out = out or default_folder(resume, RECORD_FILE, partial(_is_unfinished, order))
    with RunFolder(out) as folder:
        if resume and stored.is_reproduction(out):
            record = _resumable_record(out, order, seed)
            # The plan must stay the same, even if a peer that was missing has come since.
            missing_peers = record.get("missing_peers", {})
            for name in missing_peers:
                catalog.implementations.pop(name, None)
            if missing_peers:
                experiments = plan_experiments(order.papers, catalog, order.quick, missing_peers)
        else:
            _require_free(out)
            missing_peers = {}
            if experiments.peers:
                missing_peers = add_peers(list(experiments.peers.values()), catalog)
                experiments = plan_experiments(order.papers, catalog, order.quick, missing_peers)
            record = _new_record(order, catalog, seed, experiments, missing_peers)
            folder.write_json(RECORD_FILE, record)
            _copy_papers(out, order)
    request = Request(
        tuple(record["papers"]),
        budget_s=order.budget_s,
        is_budget_default=order.is_budget_default,
        command=order.words(),
    )
    with resumable(out, order.words()):
        if experiments.plan.groups:
            run(request, catalog, out, record["seed"], True, experiments.plan)
        if counting := _counting(order, catalog):
            counted = replace(request, metric=INSTRUCTIONS)
            emulated, plan = counting
            run(counted, emulated, out / stored.COUNTS_FOLDER, record["seed"], True, plan)
        with RunFolder(out) as folder:
            reproduction = _publish(out, order)
            record["finished"] = record["finished"] or now()
            archive = write_archive(replace(reproduction, record=record))
            folder.write_json(RECORD_FILE, record)
    return reproduction, archive


def _require_free(out: Path) -> None:
    if stored.is_reproduction(out):
        raise InputError(f"{out} already holds a reproduction; choose another --out, or --resume")
    if holds_a_run(out) or any((out / name).exists() for name in _OWN_FILES):
        raise InputError(f"{out} has files that this would replace; choose another --out")


def _new_record(
    order: Order,
    catalog: Catalog,
    seed: int | None,
    experiments: Experiments,
    missing_peers: dict[str, str],
) -> dict[str, Any]:
    return {
        "format_version": stored.FORMAT_VERSION,
        "pqbatch_version": __version__,
        "papers": [f"{paper.name}.toml" for paper in order.papers],
        "quick": order.quick,
        "seed": fresh_seed() if seed is None else seed,
        "started": now(),
        "finished": None,
        "machine": catalog.machine.describe(),
        "obstacles": experiments.obstacles,
        "left_out": experiments.left_out,
        "missing_peers": missing_peers,
    }


def _copy_papers(out: Path, order: Order) -> None:
    (out / PAPERS_FOLDER).mkdir(exist_ok=True)
    for paper in order.papers:
        copy, text = out / PAPERS_FOLDER / f"{paper.name}.toml", paper.path.read_bytes()
        if not copy.exists():
            fileio.replace_file(copy, text)
        elif copy.read_bytes() != text:
            raise InputError(f"cannot resume {out}: {paper.path} has changed")


def _is_for(record: dict[str, Any], order: Order) -> bool:
    papers = [f"{paper.name}.toml" for paper in order.papers]
    return bool(record["papers"] == papers and record.get("quick") == order.quick)


def _resumable_record(out: Path, order: Order, seed: int | None) -> dict[str, Any]:
    record = stored.read_record(out)
    if not _is_for(record, order) or seed not in (None, record["seed"]):
        papers = [Path(name).stem for name in record["papers"]]
        made_for = " ".join([*papers, *["--quick"] * bool(record.get("quick"))])
        raise InputError(f"cannot resume {out}: it is for {made_for} --seed {record['seed']}")
    _copy_papers(out, order)
    return record


def _is_unfinished(order: Order, folder: Path) -> bool:
    record = stored.read_record(folder)
    return _is_for(record, order) and not record.get("finished")


def _counting(order: Order, catalog: Catalog) -> tuple[Catalog, Plan] | None:
    """Return the cross build, and the cases of claims about ARM that it can count."""
    launch = Launch.on(stored.COUNTS_FOLDER, timeout_s=catalog.launch.timeout_s)
    exhibits = (exhibit for paper in order.papers for exhibit in paper.exhibits)
    if not launch.target or all(each.architecture != launch.target for each in exhibits):
        return None
    try:
        launch.command()
    except InputError as reason:
        say(f"No instructions are counted for ARM: {reason}.")
        return None
    emulated = Catalog.discover(launch)
    plan = plan_experiments(order.papers, emulated, order.quick).plan
    return (emulated, plan) if plan.groups else None


def _publish(out: Path, order: Order) -> Reproduction:
    reproduction = Reproduction.load([out, *order.others])
    rows = verdict_rows(reproduction.judged)
    fileio.replace_file(out / stored.VERDICTS_FILE, csv_text(list(rows[0]), rows))
    chapters = reproduction.chapters()
    files.write_files(chapters, out)
    own = [each for each in reproduction.runs if each.folder == out]
    fileio.replace_file(out / REPORT_FILE, render(own, "html", leading=chapters))
    return reproduction
