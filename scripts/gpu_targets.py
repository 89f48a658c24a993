"""Sets the times in a folder that gpu_check.sh wrote beside the speed targets."""

import sys
from pathlib import Path

import pandas as pd

from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch

_LATENCY_TARGETS_MS = {
    ("sweep", "slh-dsa-sha2-128f", "sign"): 0.24,
    ("papers", "sphincs-sha2-192f", "keygen"): 0.19,
    ("papers", "sphincs-sha2-192f", "sign"): 0.8,
    ("papers", "sphincs-sha2-192f", "verify"): 3.4,
}


def best(run: Path, primitive: str, operation: str, column: str) -> float:
    """Return the least of a column, or NaN if no case was timed."""
    rows = pd.read_csv(run / "summary.csv")
    chosen = (rows["primitive"] == primitive) & (rows["operation"] == operation)
    is_timed = (rows["implementation"] == "cuda") & (rows["status"] == "ok")
    return float(rows.loc[chosen & is_timed, column].min())


def show(subject: str, value: float, low: float = 0, high: float = float("inf")) -> None:
    verdict = "no time" if pd.isna(value) else "met" if low <= value <= high else "missed"
    target = f"at least {low}" if low else f"at most {high}"
    print(f"{verdict:8}{subject}: {value:.3f} ({target})")


def main(folder: Path) -> None:
    schemes, sweep = Catalog.schemes_only(Launch()), folder / "sweep"
    blocks = schemes.primitive("slh-dsa-sha2-128f").floor["sign"]["sha256-block"]
    item_ns = best(sweep, "sha256-block", "iterate", "device_ns_per_item")
    block_ns = item_ns / schemes.primitive("sha256-block").blocks_per_item
    kernels_ns = best(sweep, "slh-dsa-sha2-128f", "sign", "device_ns_per_item")
    whole_ns = best(sweep, "slh-dsa-sha2-128f", "sign", "ns_per_item")
    print(f"SHA-256: {1 / block_ns:.2f} G blocks/s. 128f: {1e9 / kernels_ns:.0f} signatures/s.")
    show("128f signing's share of the raw rate", blocks * block_ns / kernels_ns, low=0.8)
    show("the share of that left with copies", kernels_ns / whole_ns, low=0.85)
    for (step, primitive, operation), target_ms in _LATENCY_TARGETS_MS.items():
        ms = best(folder / step, primitive, operation, "batch_latency_ns") / 1e6
        show(f"one {primitive} {operation} with copies, ms", ms, high=target_ms)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
