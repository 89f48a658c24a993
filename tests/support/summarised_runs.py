"""Made-up runs with the ratios that `run` would have put in summary.csv."""

import csv

from pqbatch.plugins.case_name import CaseName
from pqbatch.results.columns import SUMMARY_COLUMNS
from pqbatch.results.folder import csv_text
from pqbatch.results.reading import load_run, records
from pqbatch.results.summary import GroupSamples, estimate_columns
from support.made_up_runs import make_run


def sweep(case, ns_per_item):
    """Return the cost of a call at each batch size, as `make_run` takes it."""
    return {f"{case} batch={batch}": batch * ns for batch, ns in ns_per_item.items()}


def summarised_run(folder, groups, baseline="", helpers=(), lanes=4):
    """Each implementation is its own single-item code. Primitives in `helpers` get no ratios."""
    make_run(folder, groups)
    samples = load_run(folder).samples()
    with (folder / "summary.csv").open(newline="") as file:
        rows = {tuple(row.values())[:6]: row for row in csv.DictReader(file)}
    for _, slices in samples.groupby("group"):
        timed = GroupSamples(list(records(slices)))
        for case in {CaseName.of(each) for each in records(slices)}:
            row = rows[tuple(map(str, case))]
            row |= timed.costs(case) | {"lanes": lanes, "shares_work": 1}
            single = case._replace(batch=1, threads=1)
            rival = case._replace(implementation=baseline) if baseline else single
            if case.primitive not in helpers:
                row |= {"gain_baseline": str(single), "baseline": str(rival)}
                row |= estimate_columns("gain", timed.speedup(case, single))
                row |= estimate_columns("speedup", timed.speedup(case, rival))
    (folder / "summary.csv").write_text(csv_text(list(SUMMARY_COLUMNS), rows.values()))
    run = load_run(folder)
    run.environment["selection"] = ["--baseline", baseline] * bool(baseline)
    return run
