"""Sets what `advise` predicts beside a real paced loop over libpqbatch_mlkem.

A machine's speed drifts, so each turn takes a fresh `run --per-call` and then runs every policy.
The table has the medians over the turns.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from pqbatch.catalog import Catalog
from pqbatch.run import run
from pqbatch.runner import Launch
from pqbatch.serving.queue import simulate
from pqbatch.serving.workloads import workloads
from pqbatch.table import Table
from pqbatch.timing.request import Request

ROOT = Path(__file__).parent.parent
OPERATIONS = ("encaps", "decaps")
BATCHES = tuple(range(1, 9))
# Requests a second, the largest batch, and the longest wait in nanoseconds.
POLICIES = ((20_000, 1, 0), (20_000, 8, 300_000), (60_000, 8, 0), (60_000, 8, 100_000))
TURNS, SECONDS = 5, 0.4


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
    server: Path, operation: str, policy: tuple[int, int, int], seed: int
) -> tuple[list[float], str]:
    """Return p50, p99 and the share of the core that was busy, and the code that ran."""
    rate, batch, wait_ns = policy
    arrivals = np.cumsum(np.random.default_rng(seed).exponential(1e9 / rate, int(SECONDS * rate)))
    command = [str(server), operation, str(batch), str(wait_ns)]
    done = subprocess.run(command, input=arrivals.tobytes(), capture_output=True, check=True)
    *latencies, busy_ns = np.frombuffer(done.stdout)
    return [*np.percentile(latencies, [50, 99]), busy_ns / arrivals[-1]], done.stderr.decode()


def main() -> None:
    catalog = Catalog.discover(Launch())
    figures: dict[tuple[str, tuple[int, int, int]], list[list[float]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        server = build_server(Path(scratch))
        name = serve(server, OPERATIONS[0], POLICIES[0], 0)[1]
        pattern = f"ml-kem-768/{name}"
        for turn in range(TURNS):
            for operation in OPERATIONS:
                request = Request((pattern,), (operation,), BATCHES, budget_s=2, per_call=True)
                timed = run(request, catalog, Path(scratch) / f"{operation}-{turn}")
                (workload,) = workloads(timed, [pattern], [])
                for policy in POLICIES:
                    rate, batch, wait_ns = policy
                    model = simulate(workload.services[name], batch, wait_ns, rate, cores=1)
                    real = serve(server, operation, policy, turn)[0]
                    both = [model.p50, real[0], model.p99, real[1], model.busy_cores, real[2]]
                    figures.setdefault((operation, policy), []).append(both)
    rows = []
    for (operation, (rate, batch, wait_ns)), turns in figures.items():
        *times, model_cpu, real_cpu = np.median(turns, axis=0)
        asked = [operation, f"{rate:,}", str(batch), f"{wait_ns / 1e3:g}"]
        rows.append(
            [*asked, *(f"{t / 1e3:.0f}" for t in times), f"{model_cpu:.0%}", f"{real_cpu:.0%}"]
        )
    results = [f"{what} {whose}" for what in ("p50", "p99", "CPU") for whose in ("model", "real")]
    headings = ["operation", "rate", "batch", "wait", *results]
    print(Table(f"{pattern} on {catalog.machine.cpu}; times in µs", headings, "l" + "r" * 9, rows))


if __name__ == "__main__":
    main()
