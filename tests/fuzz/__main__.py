"""The commands behind `make sanitize`, `make fuzz` and `make sanitize-quick`."""

import argparse
import functools
import math
import os
import sys
import tempfile
from pathlib import Path

from fuzz import fuzzing, runner_threads
from fuzz.builds import ADDRESS, ROOT, THREAD, Build
from fuzz.processes import Outcome, report_each
from fuzz.sweeps import sweep
from fuzz.targets import Target, choose, plugin_names
from pqbatch.base import paths
from pqbatch.base.progress import say
from pqbatch.cli.options import parse_seconds
from pqbatch.errors import ExitStatus, InputError, exit_status
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch

CORPORA, FINDINGS = ROOT / "build/fuzz/corpus", ROOT / "build/fuzz/findings"
# The cheapest set of each scheme and hash, with the number of inputs in its seeded run.
QUICK = {
    "lightsaber": 300,
    "saber-gost": 100,
    "ml-kem-512": 500,
    "x25519": 100,
    "x25519mlkem768": 100,
    "ml-dsa-44": 200,
    "slh-dsa-sha2-128f": 30,
    "sphincs-shake-128f": 20,
    "sike-p434": 10,
    "fpmul-p434": 3000,
    "fpops-p434": 500,
    "fp2inv-p434": 200,
    "sha512-block": 30,
}
QUICK_THREADED = [*QUICK, "yoo-p434"]  # the one kernel that starts threads of its own
SLOW_TO_BUILD = "-p434"  # the quick run builds one back end of these
# The runner knows no scheme, so it needs only one with randomness and one with loaded states.
RUNNER_PATTERNS = ["ml-kem-512", "fpmul-p434"]


class Checks:
    """Each returns whether all passed."""

    def __init__(self, jobs: int, quick: bool) -> None:
        self._jobs, self._quick = jobs, quick
        self._catalog = Catalog.of_folders(Launch(), [paths.built_in_plugins()])
        for fault in self._catalog.load_faults:
            raise InputError(str(fault))

    def sweep(self, build: Build, patterns: list[str]) -> bool:
        targets = self._prepare(build, patterns, "sweep")
        return report_each(functools.partial(sweep, build), targets, self._jobs)

    def runner(self) -> bool:
        if not runner_threads.has_two_cpus():
            print("skipped  thread runner: it needs two CPUs")
            return True
        targets = self._prepare(THREAD, RUNNER_PATTERNS, runner_threads.RUNNER)
        return report_each(runner_threads.run_on_two_threads, [targets], 1)

    def fuzz(self, patterns: list[str], seconds: float) -> bool:
        targets = self._prepare(ADDRESS, patterns, "fuzzer")
        share = max(1, math.floor(seconds / math.ceil(len(targets) / self._jobs)))
        say(f"fuzzing each of {len(targets)} for {share} s")
        limit = f"-max_total_time={share}"
        return report_each(
            lambda target: fuzzing.fuzz(target, CORPORA, FINDINGS, limit), targets, self._jobs
        )

    def fuzz_seeded(self) -> bool:
        """From no corpus and by counts, so that the inputs do not depend on the machine's speed."""
        targets = self._prepare(ADDRESS, list(QUICK), "fuzzer")
        with tempfile.TemporaryDirectory(prefix="pqbatch-corpus-") as corpora:

            def fuzz(target: Target) -> Outcome:
                limits = "-seed=1", "-reload=0", f"-runs={QUICK[target.name]}"
                return fuzzing.fuzz(target, Path(corpora), FINDINGS, *limits)

            return report_each(fuzz, targets, self._jobs)

    def replay(self, finding: Path) -> bool:
        name = finding.resolve().parent.name
        if not finding.is_file() or not self._catalog.of_primitive(name):
            raise InputError(f"{finding} is not a file in a folder named after a primitive")
        targets = self._prepare(ADDRESS, [name], "fuzzer")
        return report_each(lambda target: fuzzing.replay(target, finding.resolve()), targets, 1)

    def _prepare(self, build: Build, patterns: list[str], program: str) -> list[Target]:
        targets = choose(self._catalog, patterns, build.output)
        if self._quick:
            targets = [
                t.in_widest_plugin() if build is THREAD or t.name.endswith(SLOW_TO_BUILD) else t
                for t in targets
            ]
        build.make([program, *plugin_names(targets)], self._jobs)
        return targets


def run(arguments: argparse.Namespace) -> bool:
    patterns = arguments.pattern.split()
    seconds = parse_seconds("DURATION", arguments.duration)
    if arguments.jobs < 1:
        raise InputError(f"JOBS must be at least 1, not {arguments.jobs}")
    checks = Checks(arguments.jobs, quick=arguments.command == "quick")
    if arguments.command == "quick":
        passed = [checks.sweep(ADDRESS, list(QUICK)), checks.fuzz_seeded()]
        passed += [checks.sweep(THREAD, QUICK_THREADED), checks.runner()]
    elif arguments.command == "sanitize":
        passed = [checks.sweep(build, patterns) for build in (ADDRESS, THREAD)]
        passed += [] if patterns else [checks.runner()]
    elif arguments.replay:
        passed = [checks.replay(Path(arguments.replay))]
    else:
        passed = [checks.fuzz(patterns, seconds)]
    return all(passed)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("command", choices=["sanitize", "fuzz", "quick"])
    parser.add_argument("--pattern", default="", help="globs over primitive/implementation")
    parser.add_argument("--duration", default="10m", help="of the whole fuzzing")
    parser.add_argument("--replay", default="", help="an input to run once")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    try:
        return exit_status(not run(parser.parse_args()))
    except InputError as error:
        say(f"error: {error}")
        return ExitStatus.BAD_INPUT
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
