"""targets.py [PATTERN]: measures the speed targets of targets.toml; status 3 if one is missed."""

import fnmatch
import platform
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from pydantic import InstanceOf

from pqbatch.base import paths
from pqbatch.base.datafile import ByName, Many, OpenModel
from pqbatch.errors import ExitStatus, InputError, UnavailableError
from pqbatch.measure.counting import find_counter
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.report.table import Table, terminal_lines
from pqbatch.results.columns import TIME

_BUDGET_S = 15
_COUNTING_BUDGET_S = 600  # only a limit: counting does not grow to fill it


class Target(OpenModel):
    primitives: Many[str] = ()
    baseline: str
    own_build: bool = False  # `peers` cannot fetch the baseline, so it must have been wrapped
    operations: Many[str] = ()
    mean_of_operations: bool = False
    batch: int
    architecture: str = "x86_64"
    metric: str = TIME
    at_least: ByName[InstanceOf[float]] = {}
    unit: str = ""  # the implementation whose cost `at_most` counts in
    at_most: ByName[InstanceOf[float]] = {}

    def mistakes(self) -> Iterator[str]:
        if self.at_most and not self.unit:
            yield "at_most needs a unit"


class TargetsFile(OpenModel):
    targets: Many[Target] = ()


def launch_for(architecture: str, metric: str) -> Launch:
    """Raise UnavailableError if this machine cannot measure that."""
    if architecture != platform.machine() and metric == TIME:
        raise UnavailableError(f"it is timed on {architecture}")
    try:
        launch = Launch.on(architecture)
        launch.command()
        if metric != TIME:
            find_counter(Catalog(launch))
    except InputError as reason:
        raise UnavailableError(str(reason)) from None
    return launch


def catalog_with(peer: str, launch: Launch, own_build: bool) -> Catalog:
    catalog = Catalog.discover(launch)
    if peer in catalog.implementations:
        return catalog
    if own_build:
        raise UnavailableError("it needs your own build, by `wrap --library`")
    command = [sys.executable, "-m", "pqbatch", "peers", peer, *launch.options()]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise InputError(f"the targets are set against {peer}, which is not built or wrapped")
    return Catalog.discover(launch)


def measure(target: Target, primitive: str) -> Iterator[list[str]]:
    baseline, batch = target.baseline, target.batch
    operations = target.operations
    metric, least_of = target.metric, target.at_least
    setting = [baseline, str(batch), metric]
    try:
        launch = launch_for(target.architecture, metric)
        catalog = catalog_with(f"{primitive}/{baseline}", launch, target.own_build)
    except UnavailableError as reason:
        for name, least in least_of.items():
            yield [primitive, name, str(reason), "", f"{least}x", "skipped", *setting]
        return
    ours = [
        each
        for each in catalog.of_primitive(primitive)
        if each.cpu_features and each.plugin.path.parent == paths.built_in_plugins(launch.target)
    ]
    request = Request(
        tuple(map(str, ours)),
        operations,
        (batch,),
        baseline=baseline,
        budget_s=_BUDGET_S if metric == TIME else _COUNTING_BUDGET_S,
        metric=metric,
    )
    summary = run(request, catalog).summary
    if (summary["status"] == "failed").any():
        raise InputError(f"an implementation of {primitive} failed its check")
    timed = summary[(summary["batch"] == batch) & (summary["implementation"] != baseline)]
    timed = timed[(timed["primitive"] == primitive) & timed["speedup"].notna()]

    together = target.mean_of_operations
    for name, least in least_of.items():
        for judged in [operations] if together else [(each,) for each in operations]:
            rows = timed[timed["operation"].isin(judged)]
            if name == "best":
                rows = rows.nlargest(1, "speedup")
            else:
                rows = rows[rows["implementation"] == name]
            yield [primitive, *judge(rows, name, least), *setting]
    for name, most in target.at_most.items():
        unit = target.unit
        yield [primitive, *judge_cost(summary, name, batch, unit, most), unit, str(batch), metric]


def judge_cost(summary: pd.DataFrame, name: str, batch: int, unit: str, most: float) -> list[str]:
    """Judge a cost as a multiple of that of `unit`, which was timed in the same rounds."""
    timed = summary[summary["status"] == "ok"]
    ours = timed[(timed["implementation"] == name) & (timed["batch"] == batch)]["ns_per_item"]
    units = timed[timed["primitive"] + "/" + timed["implementation"] == unit]["ns_per_item"]
    if ours.empty or units.empty:
        return [name, "it cannot run here", "", f"{most}x", "skipped"]
    cost = ours.iloc[0] / units.iloc[0]
    verdict = "met" if cost <= most else "MISSED"
    return [name, "a cost, so lower is better", f"{cost:.2f}x", f"{most}x", verdict]


def judge(rows: pd.DataFrame, name: str, least: float) -> list[str]:
    if rows.empty:
        return [name, "it cannot run here", "", f"{least}x", "skipped"]
    figures = rows[["operation", "speedup", "speedup_low", "speedup_high"]].itertuples(index=False)
    each = ", ".join("{} {:.2f} [{:.2f}, {:.2f}]".format(*row) for row in figures)
    mean = statistics.geometric_mean(rows["speedup"])
    verdict = "met" if mean >= least else "MISSED"
    return [rows["implementation"].iloc[0], each, f"{mean:.2f}x", f"{least}x", verdict]


def main(pattern: str = "*") -> int:
    try:
        file = TargetsFile.from_toml(Path(__file__).with_suffix(".toml"))
        rows = [
            row
            for target in file.targets
            for primitive in fnmatch.filter(target.primitives, pattern)
            for row in measure(target, primitive)
        ]
        if not rows:
            raise InputError(f"{pattern} matches no target's primitive")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return ExitStatus.BAD_INPUT
    headings = ["primitive", "implementation", "ratios [interval]", "judged", "target", "verdict"]
    table = Table("Speed targets", [*headings, "against", "batch", "in"], "lllrrllrl", rows)
    print("\n".join(terminal_lines(table)))
    return ExitStatus.SLOWER if any("MISSED" in row for row in rows) else ExitStatus.FINE


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
