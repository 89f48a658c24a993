"""Measures the harness itself; status 3 if its figure and a bare loop's differ by over 2%.

The two cannot share a process, so they take turns, and each turn gives one ratio.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pqbatch import paths
from pqbatch.catalog import Catalog
from pqbatch.descriptors import Implementation
from pqbatch.errors import ExitStatus
from pqbatch.results.statistics import mean
from pqbatch.run import run
from pqbatch.runner import Launch
from pqbatch.timing.request import Request

PRIMITIVE, OPERATION = "saber", "decaps"
TURNS, PROCESSES = 60, 5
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
        bare, ratios = [bare_ns(loop, kernel)], []
        for _ in range(TURNS):
            reported = harness_ns(catalog, kernel, OPERATION, kernel.lanes)
            bare.append(bare_ns(loop, kernel))
            ratios.append(reported / np.mean(bare[-2:]))
    ratio = mean(np.array(ratios))
    agree = abs(ratio.value - 1) <= TOLERANCE
    print(f"{catalog.machine.cpu}\nan empty plug-in: {call_ns:.1f} ns a call")
    print(f"{kernel} {OPERATION}, batch {kernel.lanes}: {np.median(bare):.0f} ns in a bare loop")
    print(
        f"the harness reports {ratio.value:.3f} [{ratio.low:.3f}, {ratio.high:.3f}] times that "
        f"(within {TOLERANCE:.0%}){'' if agree else ': MISSED'}"
    )
    return ExitStatus.FINE if agree else ExitStatus.SLOWER


if __name__ == "__main__":
    sys.exit(main())
