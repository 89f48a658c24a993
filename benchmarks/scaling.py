"""scaling.py [PATTERN]: does the cost per item hold up in very large batches? Status 3 if not.

One run finds each case's best batch size. A second pairs that with a hundred times as many.
"""

import fnmatch
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pqbatch.errors import ExitStatus
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.report.table import Table

FACTOR = 100
MOST_RISE = 0.10
KEM = ("keygen", "encaps", "decaps")
SIGNATURE = ("keygen", "sign", "verify", "sign-samekey", "verify-samekey")
# The implementation, its operations, the sizes to choose from, and the seconds for a run.
CASES = (
    ("saber/avx2-x4", KEM, (4, 8, 16, 64), 8),
    ("saber/avx512-x8", KEM, (8, 16, 32, 64), 8),
    ("ml-kem-768/avx2-x4", KEM, (4, 8, 16, 64), 8),
    ("ml-kem-768/avx512-x8", KEM, (8, 16, 32, 64), 8),
    ("x25519mlkem768/avx2-x4", KEM, (8, 16, 64), 8),
    ("x25519mlkem768/ifma-x8", KEM, (8, 16, 64), 8),
    ("ml-dsa-65/avx2-x4", SIGNATURE, (16,), 30),
    ("ml-dsa-65/avx512-x8", SIGNATURE, (16,), 30),
    ("fp2inv-p751/pb_inv-mulx", ("invert",), (64, 256, 1024, 4096), 25),
    ("fp2inv-p751/pb_inv-ifma", ("invert",), (64, 256, 1024, 4096), 25),
    ("sike-p434/ifma-x8", ("decaps",), (8, 16), 30),
    ("slh-dsa-sha2-128f/avx512", ("sign",), (1, 4), 25),
    ("slh-dsa-sha2-128f/avx512", ("verify",), (16, 32, 64), 25),
    ("slh-dsa-shake-128f/avx512", ("verify",), (8, 16, 32), 25),
)


def timed(catalog: Catalog, request: Request) -> pd.DataFrame:
    """Return the rows that were asked for, by batch size."""
    with TemporaryDirectory() as folder:
        summary = run(request, catalog, Path(folder)).summary
    names = summary["primitive"] + "/" + summary["implementation"]
    asked = names.isin(request.patterns) & summary["batch"].isin(request.batches)
    return summary[asked].set_index("batch")


def rows(catalog: Catalog, pattern: str) -> Iterator[list[str]]:
    for name, operations, sizes, budget_s in CASES:
        if not fnmatch.fnmatch(name, pattern) or name not in catalog.implementations:
            continue
        if reason := catalog.why_not_runnable(catalog.implementations[name]):
            yield [name, "", "", "", "", f"skipped: {reason}"]
            continue
        for operation in operations:
            sweep = timed(catalog, Request((name,), (operation,), sizes, budget_s=budget_s / 2))
            best = int(sweep["speedup"].fillna(0).sort_values().index[-1])  # skipped sizes lose
            both = (best, FACTOR * best)
            pair = timed(catalog, Request((name,), (operation,), both, budget_s=budget_s))
            # Both are paired with one baseline, which cancels.
            rise = pair["speedup"][both[0]] / pair["speedup"][both[1]] - 1
            verdict = "met" if rise <= MOST_RISE else "MISSED"
            yield [name, operation, *map(str, both), f"{rise:+.1%}", verdict]


def main(pattern: str = "*") -> int:
    catalog = Catalog.discover(Launch())
    if not (found := list(rows(catalog, pattern))):
        print(f"error: {pattern} matches no case", file=sys.stderr)
        return ExitStatus.BAD_INPUT
    headings = ["implementation", "operation", "best batch", "large batch", "cost", "verdict"]
    title = f"Cost per item in a large batch (at most {MOST_RISE:+.0%}) on {catalog.machine.cpu}"
    print(Table(title, headings, "llrrrl", found))
    return ExitStatus.SLOWER if any("MISSED" in row for row in found) else ExitStatus.FINE


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
