"""Runs `reproduce saberx2`, with its defaults, on two stand-in ARM machines.

Their times are planted, so this shows whether the harness would give the right verdicts on such a
machine, and nothing of how fast one is. Usage: PYTHONPATH=tests python benchmarks/arm_rehearsal.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from support.stand_in.arm import PROCESSORS, ArmMachine
from support.stand_in.arm_times import IMPLIED, misjudged


def rehearse(processor: str, host: Catalog, folder: Path) -> list[str]:
    machine, out = ArmMachine.build(folder / "machine", processor, host), folder / "out"
    command = [*machine.command(), "reproduce", "saberx2", "--out", str(out)]
    started = time.monotonic()
    done = subprocess.run(
        command, env=machine.environment(), capture_output=True, text=True, check=False
    )
    if done.returncode:
        return [done.stderr]
    wrong = misjudged(out / "verdicts.csv")
    print(
        f"stand-in {processor}: {len(IMPLIED) - len(wrong)} of {len(IMPLIED)} ARM claims got the "
        f"planted verdict and ratio, in {time.monotonic() - started:.0f} s",
        flush=True,
    )
    return wrong


def main() -> int:
    host, wrong = Catalog.discover(Launch()), []
    for processor in PROCESSORS:
        with tempfile.TemporaryDirectory() as scratch:
            wrong += rehearse(processor, host, Path(scratch))
    for line in wrong:
        print(f"error: {line}", file=sys.stderr)
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
