"""Runs with chosen costs and seeded noise, for tests of what is computed from stored results."""

import json

import numpy as np

from pqbatch.plugins.case_name import CaseName
from pqbatch.results.columns import SAMPLE_COLUMNS, SUMMARY_COLUMNS
from pqbatch.results.folder import csv_text


def make_run(
    folder, groups, processes=10, noise=0.002, counted=False, defaults=None, seed=1, **machine
):
    """Each group gives the cost of one call of its cases. The machine drifts by up to half."""
    generator = np.random.default_rng(seed)
    clock = "instructions" if counted else "ns"
    summary, samples = {}, []
    for number, group in enumerate(groups):
        drift = np.ones((processes, 4)) if counted else generator.uniform(1, 1.5, (processes, 4))
        for order, (text, cost) in enumerate(group.items()):
            case = CaseName.parse(text)
            summary[case] = {
                **case._asdict(),
                **{"status": "ok", "proof": "kat", "metric": "instructions" if counted else "time"},
                f"{clock}_per_item": cost / case.batch,
            }
            totals = 1000 * cost * drift * generator.lognormal(0, noise, drift.shape)
            for (process, turn), total in np.ndenumerate(totals):
                place = {"group": f"g{number}", "process": process, "round": turn, "order": order}
                samples.append({**case._asdict(), **place, "calls": 1000, clock: round(total)})
    environment = {
        "format_version": 1,
        "method": "means",
        "finished": "then",
        "machine": {"cpu": "Made-up CPU", "architecture": "x86_64", **machine},
        "plugins": {"build": {"compiler": "cc 1", "knob_defaults": defaults or {}}},
    }
    folder.mkdir(parents=True)
    (folder / "environment.json").write_text(json.dumps(environment))
    (folder / "summary.csv").write_text(csv_text(list(SUMMARY_COLUMNS), summary.values()))
    (folder / "samples.csv").write_text(csv_text(SAMPLE_COLUMNS, samples))
    return folder
