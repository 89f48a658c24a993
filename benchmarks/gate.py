"""Measures the error rates of `pqbatch regress` on the Saber plug-ins; status 3 if one is missed.

Each run of the gate is added to the log as it ends, and the same command goes on from there.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from load import busy_loops

from pqbatch.base import fileio, paths
from pqbatch.errors import ExitStatus
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.machine import usable_cores
from pqbatch.plugins.runner import Launch

ROOT = Path(__file__).resolve().parents[1]
FORMAT_VERSION = 2
CASES = 30
# The slowdown in all, in percent, and the one call in so many that has it.
PLANTS = ((5, 1), (10, 20))
MOST_DEFAULT_SECONDS = 180
# Bytes before the code. They move it within a fetch block, a cache line and a page.
PADDINGS = (16, 1072, 2080, 3136)
RUNS = {"same": 100, "planted": 20, "layout": len(PADDINGS), "default": 1}

Record = dict[str, Any]


@dataclass(frozen=True)
class Suite:
    objects: Path  # CMake's, of the Saber plug-ins
    keys: list[CaseName]
    catalog: Catalog

    def link(self, folder: Path, padding: int = 0) -> None:
        """Link the same objects anew, so that no two sides share a file or its pages."""
        folder.mkdir()
        pad = folder / "pad.s"
        pad.write_text(f".text\n.fill {padding}\n")
        flags = ["-shared", f"-Wl,-z,noexecstack,--version-script={paths.NATIVE}/plugin.map"]
        for kernels in self.objects.glob("saber-*-kernels.dir"):
            plugin = kernels.name.removesuffix("-kernels.dir")
            objects = [*self.objects.glob(f"{plugin}.dir/*.o"), *kernels.glob("*.o")]
            output = folder / f"{plugin}.so"
            subprocess.run(["c++", *flags, pad, *objects, "-o", output], check=True)

    def plant(self, folder: Path, key: CaseName, percent: int, one_in: int) -> None:
        plugin = folder / self.catalog.implementations[key.owner].plugin.path.name
        real = plugin.rename(plugin.with_suffix(f".under-{percent}"))
        texts = {"REAL": real, "PRIMITIVE": key.primitive}
        texts |= {"IMPLEMENTATION": key.implementation, "OPERATION": key.operation}
        flags = [f"-D{name}={json.dumps(str(text))}" for name, text in texts.items()]
        flags += [f"-DBATCH={key.batch}", f"-DPERCENT={percent}", f"-DONE_IN={one_in}"]
        flags += ["-O2", "-shared", "-fPIC", f"-I{paths.NATIVE}/include"]
        source = Path(__file__).with_name("gate_plant.c")
        subprocess.run(["cc", *flags, source, "-ldl", "-o", plugin], check=True)


def choose_suite(build: Path) -> Suite:
    """Take every operation of Saber alone and in full lanes; of more sets, if that is too few."""
    objects = build / "schemes/saber/CMakeFiles"
    if not objects.is_dir():
        sys.exit(f"{objects} is missing; run `make build`, or name a build with --build")
    catalog = Catalog.of_folders(Launch(), [paths.built_in_plugins()])
    keys: list[CaseName] = []
    for primitive in ("saber", "lightsaber", "firesaber"):
        if len(keys) < CASES:
            keys += [
                CaseName(primitive, each.name, operation, batch, 1, "")
                for each in catalog.of_primitive(primitive)
                if not catalog.why_not_runnable(each)
                for operation in each.operations
                for batch in sorted({1, each.lanes})
            ]
    del keys[CASES:]
    # The plant visits them in this order.
    random.Random(0).shuffle(keys)
    return Suite(objects, keys, catalog)


def cpu_ticks() -> tuple[int, int]:
    """Return the machine's idle ticks and all its ticks."""
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[3] + ticks[4], sum(ticks)


def run_gate(suite: Suite, trial: str, index: int, scratch: Path) -> Record:
    base, head = scratch / "base", scratch / "head"
    # Each plant is in a case of its own, another in each run.
    turns = range(len(PLANTS) * (trial == "planted"))
    planted = [suite.keys[(index + turn * CASES // 2) % CASES] for turn in turns]
    if trial == "default":
        cases = [f"--config={ROOT}/pqbatch.toml"]
        for folder in (base, head):
            shutil.copytree(paths.built_in_plugins(), folder)
    else:
        cases = [f"--only={key}" for key in suite.keys]
        suite.link(base)
        suite.link(head, PADDINGS[index] if trial == "layout" else 0)
    for key, plant in zip(planted, PLANTS, strict=False):
        suite.plant(head, key, *plant)
    command = [sys.executable, "-m", "pqbatch", "regress", "base", "head", *cases, "--out=."]
    before, started = cpu_ticks(), time.monotonic()
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    idle, total = (now - then for now, then in zip(cpu_ticks(), before, strict=True))
    if done.returncode not in (ExitStatus.FINE, ExitStatus.SLOWER, ExitStatus.INCONCLUSIVE):
        sys.exit(done.stderr + done.stdout)
    answer = json.loads((scratch / "regress.json").read_text())
    measured = [case for case in answer["cases"] if case["ratio"]]
    return {
        "format_version": FORMAT_VERSION,
        "trial": trial,
        "index": index,
        "seed": answer["seed"],
        "cpu": answer["machine"]["cpu"],
        "status": done.returncode,
        "seconds": round(time.monotonic() - started, 1),
        "busy_cores": round(usable_cores() * (1 - idle / total), 2),
        "load_average": answer["machine"]["load_average"],
        "planted": list(map(str, planted)),
        "slower": [case["case"] for case in measured if case["verdict"] == "slower"],
        "ratios": {case["case"]: round(case["ratio"], 4) for case in measured},
    }


def schedule() -> list[tuple[str, int]]:
    """Mix the trials, so that all meet the same load and an unfinished log has some of each."""
    runs = [(trial, index) for trial, count in RUNS.items() for index in range(count)]
    return sorted(runs, key=lambda run: (run[1] + 0.5) / RUNS[run[0]])


def findings(records: list[Record]) -> Iterator[tuple[str, bool]]:
    """Yield each line of the result, and whether it meets its target."""
    same, planted, layout, default = ([r for r in records if r["trial"] == trial] for trial in RUNS)
    seconds = [record["seconds"] for record in same]
    busy, load = (
        statistics.mean(r[key] for r in records) for key in ("busy_cores", "load_average")
    )
    yield f"{records[0]['cpu']}, {len(records[0]['ratios'])} cases", True
    yield f"{busy:.2f} of {usable_cores()} cores busy, load average {load:.1f}", True
    yield f"seconds a run: median {statistics.median(seconds):.0f}, most {max(seconds):.0f}", True
    statuses = Counter(record["status"] for record in same)
    alarms, undecided = statuses[ExitStatus.SLOWER], statuses[ExitStatus.INCONCLUSIVE]
    yield f"same code: {alarms} alarms in {len(same)} runs (none in 100)", alarms == 0
    yield f"same code: {undecided} inconclusive in {len(same)} (at most 5 in 100)", undecided <= 5
    for turn, (percent, one_in) in enumerate(PLANTS if planted else ()):
        caught = sum(record["planted"][turn] in record["slower"] for record in planted)
        sizes = sorted(record["ratios"][record["planted"][turn]] - 1 for record in planted)
        yield (
            f"{percent}% from 1 call in {one_in}: named in {caught} of {len(planted)} (at least 19 "
            f"of 20), and measured as {sizes[0]:.1%} to {sizes[-1]:.1%}",
            len(planted) - caught <= 1,
        )
    others = sum(len(set(record["slower"]) - set(record["planted"])) for record in planted)
    yield f"other cases named in those runs: {others}", True
    for record in default:
        yield (
            f"this repository's suite: {len(record['ratios'])} cases, status {record['status']}, "
            f"{record['seconds']:.0f} s (under {MOST_DEFAULT_SECONDS})",
            record["seconds"] < MOST_DEFAULT_SECONDS,
        )
    for record in layout:
        changes = [ratio - 1 for ratio in record["ratios"].values()]
        yield (
            f"code moved by {PADDINGS[record['index']]} bytes: status {record['status']}, "
            f"{len(record['slower'])} slower, changes {min(changes):+.1%} to {max(changes):+.1%}",
            True,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("condition", choices=["idle", "loaded"])
    parser.add_argument("--spinners", type=int, help="busy loops if loaded [default: one a core]")
    parser.add_argument("--jobs", type=int, default=1, help="gates at once, if loaded")
    parser.add_argument("--log", type=Path, help="[default: results/runs/gate-CONDITION.jsonl]")
    parser.add_argument("--minutes", type=float, default=1e9, help="start no run after this long")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="CMake's folder")
    options = parser.parse_args()
    spinners = usable_cores() if options.spinners is None else options.spinners
    log = options.log or ROOT / f"results/runs/gate-{options.condition}.jsonl"
    log.parent.mkdir(parents=True, exist_ok=True)
    records = list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
    finished = {(record["trial"], record["index"]) for record in records}
    deadline = time.monotonic() + 60 * options.minutes

    suite, is_loaded = choose_suite(options.build), options.condition == "loaded"

    def attempt(trial: str, index: int) -> Record | None:
        with TemporaryDirectory(prefix="pqbatch-gate-") as scratch:
            in_time = time.monotonic() < deadline
            return run_gate(suite, trial, index, Path(scratch)) if in_time else None

    with ExitStack() as stack:
        stack.enter_context(busy_loops(spinners * is_loaded))
        pool = ThreadPoolExecutor(options.jobs if is_loaded else 1)
        stack.callback(pool.shutdown, cancel_futures=True)
        runs = [pool.submit(attempt, *run) for run in schedule() if run not in finished]
        for record in filter(None, (run.result() for run in as_completed(runs))):
            records.append(record)
            fileio.replace_file(log, "".join(f"{json.dumps(each)}\n" for each in records))
            outcome = f"{record['trial']}: status {record['status']} in {record['seconds']} s"
            print(f"[{len(records)}/{len(schedule())}] {outcome}", file=sys.stderr)

    lines = list(findings(records)) if any(r["trial"] == "same" for r in records) else []
    for line, is_met in lines:
        print(line if is_met else f"{line}: MISSED")
    if not all(is_met for _, is_met in lines):
        return ExitStatus.SLOWER
    if len(records) < len(schedule()):
        print(f"unfinished: {len(records)} of {len(schedule())} runs; run it again to go on")
        return ExitStatus.INCONCLUSIVE
    return ExitStatus.FINE


if __name__ == "__main__":
    sys.exit(main())
