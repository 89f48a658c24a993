"""Sets the harness's time beside a bare loop's; status 3 if over 2% apart, and 4 if it cannot tell.

The two cannot share a process, so they take turns. The harness runs as it does by default. The loop
is held to one CPU, as by `taskset`, and is also timed without that, to show what it is worth here.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pqbatch.base import paths
from pqbatch.base.cores import on_one_cpu
from pqbatch.errors import ExitStatus
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.runner import Launch
from pqbatch.results.statistics import ratio

PRIMITIVE, OPERATION = "saber", "decaps"
TURNS, PROCESSES = 100, 3
TOLERANCE = 0.02


def compile_c(name: str, output: Path, *flags: str) -> Path:
    source = Path(__file__).with_name(name)
    include = f"-I{paths.NATIVE}/include"
    subprocess.run(["cc", "-O2", include, source, *flags, "-o", output], check=True)
    return output


def harness_ns(catalog: Catalog, what: Implementation, operation: str, batch: int) -> float:
    """Return what `run` reports for one item."""
    with TemporaryDirectory() as folder:
        request = Request((str(what),), (operation,), (batch,), budget_s=1, command=("run",))
        summary = run(request, catalog, Path(folder)).summary
    ours = summary[(summary["implementation"] == what.name) & (summary["batch"] == batch)]
    return float(ours["ns_per_item"].item())


def bare_ns(loop: Path, what: Implementation) -> float:
    """Return the mean over fresh processes, as the harness does."""
    case = [what.primitive, what.name, OPERATION, str(what.lanes)]
    printed = (subprocess.check_output([loop, what.plugin.path, *case]) for _ in range(PROCESSES))
    return float(np.mean([np.array(each.split(), float).mean() for each in printed]))


def main() -> int:
    catalog = Catalog.of_folders(Launch(), [paths.built_in_plugins()])
    runnable = (e for e in catalog.of_primitive(PRIMITIVE) if not catalog.why_not_runnable(e))
    kernel = max(runnable, key=lambda each: each.lanes)
    with TemporaryDirectory() as scratch:
        plugin = compile_c("empty_plugin.c", Path(scratch) / "empty.so", "-shared", "-fPIC")
        (empty,) = catalog.add_plugin(plugin)
        call_ns = harness_ns(catalog, empty, "nothing", 1)
        loop = compile_c("bare_loop.c", Path(scratch) / "loop", "-ldl")
        turns = []
        for _ in range(TURNS):
            with on_one_cpu():
                before = bare_ns(loop, kernel)
            reported = harness_ns(catalog, kernel, OPERATION, kernel.lanes)
            with on_one_cpu():
                after = bare_ns(loop, kernel)
            turns.append([(before + after) / 2, reported, bare_ns(loop, kernel)])
    held, *others = np.array(turns).T
    ours, roaming = (ratio(each, held) for each in others)
    print(f"{catalog.machine.cpu}\nan empty plug-in: {call_ns:.1f} ns a call")
    print(f"{kernel} {OPERATION}, batch {kernel.lanes}: {held.mean():.0f} ns in a loop on one CPU")
    for name, found in (("the loop on any CPU", roaming), ("the harness", ours)):
        print(f"{name}: {found.value:.3f} [{found.low:.3f}, {found.high:.3f}] times that")
    if ours.low >= 1 - TOLERANCE and ours.high <= 1 + TOLERANCE:
        return ExitStatus.FINE
    differs = ours.low > 1 + TOLERANCE or ours.high < 1 - TOLERANCE
    print(f"within {TOLERANCE:.0%}: {'MISSED' if differs else 'too noisy to tell'}")
    return ExitStatus.SLOWER if differs else ExitStatus.INCONCLUSIVE


if __name__ == "__main__":
    sys.exit(main())
