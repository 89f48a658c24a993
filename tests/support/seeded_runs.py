"""Runs whose slices come from a seeded generator, so that their figures are known."""

import json
import random

from pqbatch.plugins.case_name import CaseName
from pqbatch.results.columns import CASE_COLUMNS, TOTALS
from pqbatch.results.folder import RunFolder
from pqbatch.results.summary import GroupCounts, GroupSamples, estimate_columns

SINGLE = CaseName("p", "one", "op", 1, 1, "")
WIDE = CaseName("p", "four", "op", 4, 1, "")
BASELINE = "p/one op batch=1 threads=1"
COSTS = {SINGLE: 9000.0, WIDE: 3000.0}


def slices(costs, seed, processes, rounds, measure, spread):
    chance = random.Random(seed)
    for process in range(processes):
        layouts = {case: chance.lognormvariate(0, spread) for case in costs}
        for index in range(rounds):
            for order, (case, cost) in enumerate(costs.items()):
                total = 100 * case[3] * cost * layouts[case] * chance.lognormvariate(0, spread)
                yield {
                    **dict(zip(CASE_COLUMNS, case, strict=True)),
                    **{"group": "p op", "process": process, "round": index, "order": order},
                    **{"calls": 100, **dict.fromkeys(TOTALS), measure: round(total)},
                }


def store(folder, costs=COSTS, *, cpu="X", metric="time", processes=5, rounds=5, **changes):
    """`changes` may give seed, spread, architecture, `row` cells and keys of the environment."""
    seed, spread = changes.pop("seed", folder.name), changes.pop("spread", 0.01)
    figures = GroupSamples if metric == "time" else GroupCounts
    costs = {CaseName(*case): cost for case, cost in costs.items()}
    samples = list(slices(costs, seed, processes, rounds, figures.measure, spread))
    group = figures(samples)
    cells = {"status": "ok", "metric": metric, "machine": cpu, "build": "p-1", "distinct_inputs": 9}
    cells |= {"baseline": BASELINE, "gain_baseline": BASELINE} | changes.pop("row", {})
    rows = [
        dict(zip(CASE_COLUMNS, case, strict=True))
        | group.costs(case)
        | estimate_columns("speedup", group.speedup(case, SINGLE))
        | estimate_columns("gain", group.speedup(case, SINGLE))
        | group.against_sum("floor", case, {SINGLE: 0.25})
        | cells
        for case in costs
    ]
    machine = {"cpu": cpu, "architecture": changes.pop("architecture", "x86_64")}
    environment = {"format_version": 1, "command": f"run {folder.name}", "machine": machine}
    environment |= {"method": "means", "started": "2026-01-01T00:00:00+00:00", "finished": "then"}
    with RunFolder(folder) as run:
        run.write_whole(environment | changes, rows, samples)
    return folder


def environment(folder):
    return json.loads((folder / "environment.json").read_text())
