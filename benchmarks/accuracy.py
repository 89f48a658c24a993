"""Sets `run`'s intervals and advice beside the truth; status 3 if a target is missed.

The plug-ins of known_costs.c are timed in many runs, each with a seed of its own.
"""

import argparse
import contextlib
import io
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from load import busy_loops

from pqbatch.base import paths
from pqbatch.errors import ExitStatus
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.machine import usable_cores
from pqbatch.plugins.runner import Launch
from pqbatch.report.advice import advise_rows
from pqbatch.results.reading import records
from pqbatch.results.summary import Row, estimate_of

STEPS, TRY_STEPS, CALL_STEPS, RARE_ONE_IN, RARE_TIMES = 16_000, 40_000, 2_586, 50, 11
# What each subject takes for an item on average. With CALL_STEPS, a batch of 16 gains 15%.
MEAN_STEPS = {
    "known-fixed": STEPS * 5 / 4,
    "known-input": 4 * TRY_STEPS,
    "known-rare": STEPS * (1 + (RARE_TIMES - 1) / RARE_ONE_IN),
    "known-gain": STEPS,
    "known-cache": STEPS,
}
# A small budget, since the intervals are most easily wrong where they rest on little.
SURVEY = Request(("known-*",), batches=(1, 4, 16), baseline="steady", budget_s=6, command=("run",))
SIGNING = Request(("known-input/subject",), batches=(1, 16), command=("run",))
SIGNING_RUNS, SIGNING_TOLERANCE = 10, 0.05
LEAST_COVERAGE = {"idle": 0.93, "loaded": 0.90}

Series = list[Row]
Finding = tuple[str, bool]  # a line of the result, and whether it meets its target


def build(folder: Path) -> Catalog:
    sizes = {"STEPS": STEPS, "TRY_STEPS": TRY_STEPS, "CALL_STEPS": CALL_STEPS}
    sizes |= {"RARE_ONE_IN": RARE_ONE_IN, "RARE_TIMES": RARE_TIMES}
    flags = [f"-D{name}={value}" for name, value in sizes.items()]
    flags += ["-O2", "-shared", "-fPIC", f"-I{paths.NATIVE}/include"]
    source = Path(__file__).with_name("known_costs.c")
    subprocess.run(["cc", *flags, source, "-o", folder / "known.so"], check=True)
    return Catalog.of_folders(Launch(), [folder])


def measure(request: Request, catalog: Catalog, seeds: range) -> Iterator[Series]:
    """Yield the rows of each implementation in each run, in order of batch size."""
    for seed in seeds:
        with TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
            summary = run(request, catalog, Path(folder), seed).summary
        if any(summary["status"] != "ok"):
            sys.exit(f"seed {seed}: {'; '.join(set(summary['detail']))}")
        print(f"[{seeds.index(seed) + 1}/{len(seeds)}] {request.patterns[0]}", file=sys.stderr)
        for _, rows in summary.groupby(["primitive", "implementation"]):
            yield list(records(rows.sort_values("batch")))


def gains(row: Row) -> bool:
    return (row["primitive"], row["implementation"]) == ("known-gain", "subject")


def true_ratios(row: Row) -> dict[str, float]:
    """Return those of a subject's row that are measured, and not 1 by definition."""
    single, own = (
        MEAN_STEPS[row["primitive"]] + gains(row) * CALL_STEPS / n for n in (1, row["batch"])
    )
    return {"speedup": STEPS / own} | ({"gain": single / own} if row["batch"] > 1 else {})


def coverage(surveyed: Sequence[Series], least: float) -> Iterator[Finding]:
    subjects = [row for rows in surveyed for row in rows if row["implementation"] == "subject"]
    for kind in MEAN_STEPS:
        pairs = [
            (estimate_of(row, name), truth)
            for row in subjects
            if row["primitive"] == kind
            for name, truth in true_ratios(row).items()
        ]
        held = sum(found.low <= truth <= found.high for found, truth in pairs)
        bias = statistics.fmean(found.value / truth - 1 for found, truth in pairs)
        margin = statistics.median(found.margin for found, _ in pairs)
        yield (
            f"{kind}: {held} of {len(pairs)} intervals hold the truth, {held / len(pairs):.1%} (at "
            f"least {least:.0%}); mean error {bias:+.2%}, median margin {margin:.1%}",
            held >= least * len(pairs),
        )


def advice(surveyed: Sequence[Series], is_loaded: bool) -> Iterator[Finding]:
    wrong, right = (
        [(advise_rows(rows).recommended or 1) > 1 for rows in surveyed if gains(rows[0]) == pays]
        for pays in (False, True)
    )
    yield (
        f"a batch advised for {sum(wrong)} of {len(wrong)} series that gain nothing (1 in 100)",
        100 * sum(wrong) <= len(wrong),
    )
    yield (
        f"a gain of 15% advised in {sum(right)} of {len(right)}" + " (19 in 20)" * (not is_loaded),
        is_loaded or 20 * sum(right) >= 19 * len(right),
    )


def signing(timed: Sequence[Series]) -> Finding:
    found = [rows[-1]["gain"] for rows in timed]
    return (
        f"signing in a loop, batch 16 against 1: {min(found):.3f} to {max(found):.3f} on "
        f"{len(found)} seeds (each within {SIGNING_TOLERANCE:.0%} of 1)",
        all(abs(gain - 1) <= SIGNING_TOLERANCE for gain in found),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("condition", choices=list(LEAST_COVERAGE))
    parser.add_argument("--runs", type=int, default=60, help="of the survey [default: 60]")
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    options = parser.parse_args()
    is_loaded, first = options.condition == "loaded", options.seed
    with TemporaryDirectory() as scratch, busy_loops(usable_cores() * is_loaded):
        catalog = build(Path(scratch))
        surveyed = list(measure(SURVEY, catalog, range(first, first + options.runs)))
        findings = [*coverage(surveyed, LEAST_COVERAGE[options.condition])]
        findings += advice(surveyed, is_loaded)
        findings.append(
            signing(list(measure(SIGNING, catalog, range(first, first + SIGNING_RUNS))))
        )
    print(f"{catalog.machine.cpu}, {options.condition}")
    for line, is_met in findings:
        print(line if is_met else f"{line}: MISSED")
    return ExitStatus.FINE if all(is_met for _, is_met in findings) else ExitStatus.SLOWER


if __name__ == "__main__":
    sys.exit(main())
