"""Holds `advise` to a real paced loop over libpqbatch_mlkem; status 3 if a p99 is over its budget.

For each operation and latency budget, it finds the highest rate that `advise` allows on one core,
and serves that and lower rates at the advised settings. Each turn takes a fresh `run --per-call`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from load import busy_loops

from pqbatch.errors import ExitStatus
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.machine import usable_cores
from pqbatch.plugins.runner import Launch
from pqbatch.report.table import Table
from pqbatch.serving.policies import Demand, Policy, advise, most_load
from pqbatch.serving.queue import cores_at_least
from pqbatch.serving.served import ServedOperation, served_operations

ROOT = Path(__file__).parent.parent
OPERATIONS = ("encaps", "decaps")
BATCHES = (1, 2, 4, 8, 16)
BUDGETS_US = {"idle": (500, 2000, 5000), "loaded": (5000, 10_000, 20_000)}
SHARES = (0.3, 0.7, 1.0)  # of the highest rate
RUN_S, SERVE_S, HALVINGS = 10, 2.0, 4


def build_server(folder: Path) -> Path:
    install = [ROOT / "scripts/install_library.sh"]
    subprocess.run(
        install, env={**os.environ, "PREFIX": str(folder)}, check=True, stdout=sys.stderr
    )
    (library,) = folder.rglob("libpqbatch_mlkem.a")
    source, server = ROOT / "benchmarks/paced_server.c", folder / "server"
    (header,) = folder.rglob("pqbatch_mlkem.h")
    subprocess.run(["cc", "-O2", f"-I{header.parent}", source, library, "-o", server], check=True)
    return server


def serve(
    server: Path, operation: str, rate: float, batch: int, wait_ns: float
) -> tuple[float, str]:
    """Return the p99, and the code that ran."""
    arrivals = np.cumsum(np.random.default_rng(0).exponential(1e9 / rate, int(SERVE_S * rate)))
    command = [str(server), operation, str(batch), str(wait_ns)]
    done = subprocess.run(command, input=arrivals.tobytes(), capture_output=True, check=True)
    return float(np.percentile(np.frombuffer(done.stdout), 99)), done.stderr.decode()


def advised(served: ServedOperation, budget_ns: float) -> Iterator[tuple[float, float, Policy]]:
    """Yield shares of the highest rate that one core is allowed, each with its rate and setting."""

    def policy(rate: float) -> Policy | None:
        return advise(served.offers, Demand(budget_ns, rate, 1), served.spells, most_cores=1).chosen

    item_s = min(cores_at_least(each.service, each.batch, 1) for each in served.offers)
    low, high = 0.0, 1.05 * most_load(served.spells) / item_s
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if policy(middle) else (low, middle)
    for share in SHARES if low else ():
        if found := policy(share * low):
            yield share, share * low, found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("condition", choices=list(BUDGETS_US))
    parser.add_argument("--turns", type=int, default=2)
    options = parser.parse_args()
    catalog, rows, missed = Catalog.discover(Launch()), [], 0
    with tempfile.TemporaryDirectory() as scratch:
        server = build_server(Path(scratch))
        pattern = f"ml-kem-768/{serve(server, OPERATIONS[0], 100, 1, 0)[1]}"
        with busy_loops(usable_cores() * (options.condition == "loaded")):
            for turn, operation in enumerate(OPERATIONS * options.turns):
                request = Request((pattern,), (operation,), BATCHES, budget_s=RUN_S, per_call=True)
                (served,) = served_operations(
                    run(request, catalog, Path(scratch) / str(turn)), [pattern], []
                )
                for budget_us in BUDGETS_US[options.condition]:
                    settings = list(advised(served, 1e3 * budget_us))
                    rows += [[operation, str(budget_us), "none allowed", *[""] * 6]] * (
                        not settings
                    )
                    for share, rate, policy in settings:
                        batch, wait_ns = policy.offer.batch, policy.wait_ns
                        real, _ = serve(server, operation, rate, batch, wait_ns)
                        missed += real > 1e3 * budget_us
                        times = [f"{ns / 1e3:.0f}" for ns in (wait_ns, policy.p99, real)]
                        load = [f"{rate:,.0f}", f"{share:.0%}", f"{policy.busy_cores:.0%}"]
                        rows.append([operation, str(budget_us), *load, str(batch), *times])
    headings = ["operation", "budget", "rate", "of the highest", "CPU", "batch", "wait"]
    title = f"{pattern} on {catalog.machine.cpu}, {options.condition}; times in µs"
    tried = sum(bool(row[-1]) for row in rows)
    notes = [f"The real p99 was over the budget at {missed} of {tried} settings."]
    print(Table(title, [*headings, "p99 advised", "p99 real"], "l" + "r" * 8, rows, notes))
    return ExitStatus.SLOWER if missed else ExitStatus.FINE


if __name__ == "__main__":
    sys.exit(main())
