"""Times `report` on a million samples, and fails if it takes 30 s or 2 GB.

The input is the reference run, repeated under other names of primitives. It is a reproduction, so
that the samples are read for the verdicts, as well as the summary for the tables.
"""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

REFERENCE = Path(__file__).parent.parent / "results/reference/sapphire-rapids"
RENAMED = ("primitive", "group", "baseline", "gain_baseline")
SAMPLES = 1_000_000
MOST_SECONDS, MOST_BYTES = 30, 2e9


def enlarge(folder: Path) -> tuple[int, int]:
    """Return the numbers of samples and of cases."""
    shutil.copytree(REFERENCE, folder)
    names = ("samples.csv", "summary.csv")
    tables = [pd.read_csv(folder / name, dtype=str, keep_default_na=False) for name in names]
    copies = math.ceil(SAMPLES / len(tables[0]))
    for name, table in zip(names, tables, strict=True):
        renamed = [column for column in RENAMED if column in table]
        parts = [table]
        for copy in range(1, copies):
            names_of_copy = (f"c{copy}-" + table[renamed]).where(table[renamed] != "", "")
            parts.append(table.assign(**{column: names_of_copy[column] for column in renamed}))
        pd.concat(parts).to_csv(folder / name, index=False)
    return copies * len(tables[0]), copies * len(tables[1])


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "run"
        print("{:,} samples of {:,} cases".format(*enlarge(folder)))
        for format_name in ("text", "csv", "latex", "html"):
            command = [sys.executable, "-m", "pqbatch", "report", folder, "--format", format_name]
            started = time.monotonic()
            with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            seconds, peak_bytes = time.monotonic() - started, usage.ru_maxrss * 1024
            print(f"{format_name:6} {seconds:5.1f} s {peak_bytes / 1e9:5.2f} GB")
            missed |= bool(status) or seconds > MOST_SECONDS or peak_bytes > MOST_BYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
