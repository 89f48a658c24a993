"""`pqbatch run --threads 2`, with the runner and the plug-ins under ThreadSanitizer."""

import csv
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from fuzz import processes
from fuzz.builds import THREAD
from fuzz.processes import Outcome
from fuzz.targets import Target
from pqbatch.base import paths

RUNNER = "pqbatch-runner"
_WITH_OTHER_RUNNER = """
import pathlib, sys
from pqbatch import cli
from pqbatch.base import paths
paths.NATIVE = pathlib.Path(sys.argv.pop(1))
cli.main()
"""


def has_two_cpus() -> bool:
    return len(os.sched_getaffinity(0)) > 1


def run_on_two_threads(targets: Sequence[Target]) -> Outcome:
    names = [str(each) for target in targets for each in target.sanitized]
    with tempfile.TemporaryDirectory(prefix="pqbatch-threads-") as temporary:
        folder = Path(temporary)
        _link_native(folder / "native", targets)
        command = [sys.executable, "-c", _WITH_OTHER_RUNNER, folder / "native", "run", *names]
        options = ["--threads=2", "--batch=3", "--seed=1", "--budget=20s", "--out", folder / "run"]
        passed, output = processes.run(
            [*command, *options],
            PQBATCH_PLUGINS=str(folder / "none"),
            TSAN_OPTIONS=f"halt_on_error=1:log_path={folder / 'report'}",
        )
        reports = "".join(report.read_text() for report in folder.glob("report.*"))
        cases = _threaded_cases(folder / "run/summary.csv") if passed else 0
    subject = "thread runner"
    if reports or not cases:
        return Outcome(subject, False, reports or output)
    return Outcome(subject, True, f"{cases} cases of {' '.join(names)} on two threads")


def _link_native(native: Path, targets: Sequence[Target]) -> None:
    """Make the like of the package's folder `native`, with the sanitized files in their places."""
    links = {native / entry.name: entry for entry in paths.native().iterdir() if entry.is_file()}
    links[native / RUNNER] = THREAD.output / RUNNER
    for target in targets:
        for file in target.reference.plugin.path.parent.iterdir():
            links.setdefault(native / "plugins" / file.name, file)
        for name in (each.plugin.path.name for each in target.sanitized):
            links[native / "plugins" / name] = target.folder / name
    (native / "plugins").mkdir(parents=True)
    for link, file in links.items():
        link.symlink_to(file)


def _threaded_cases(summary: Path) -> int:
    with summary.open() as file:
        return sum(row["threads"] == "2" and row["status"] == "ok" for row in csv.DictReader(file))
