"""The fixed trials of sweep.cpp, under either sanitizer."""

from fuzz import processes
from fuzz.builds import THREAD, Build
from fuzz.processes import Outcome
from fuzz.targets import Target


def sweep(build: Build, target: Target) -> Outcome:
    threads = 2 if build is THREAD else 1
    arguments = [*target.arguments(target.operations), f"--threads={threads}"]
    passed, output = processes.run([build.output / "sweep", *arguments])
    names = " ".join(each.name for each in target.sanitized)
    done = f"{output.count('trying ')} trials of {names}"
    detail = done if passed else processes.evidence(output)
    return Outcome(f"{build.name} {target.name}", passed, detail)
