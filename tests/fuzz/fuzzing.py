"""Runs libFuzzer on one primitive, and replays what it finds."""

import random
import re
import shlex
from pathlib import Path

from fuzz import processes
from fuzz.builds import ADDRESS
from fuzz.processes import Outcome
from fuzz.targets import Target

_INPUT_BYTES = 256  # enough for a dozen edits
_FIRST_INPUTS = 6
# The judge keeps results from one input to the next, which libFuzzer would take for leaks. True
# ones are still reported at the exit.
_FLAGS = (f"-max_len={_INPUT_BYTES}", "-len_control=0", "-detect_leaks=0", "-timeout=600")


def fuzz(target: Target, corpora: Path, all_findings: Path, *limits: str) -> Outcome:
    """Carry on from its corpus, until libFuzzer's flags in `limits` say to stop."""
    corpus, findings = corpora / target.name, all_findings / target.name
    _start_corpus(corpus)
    findings.mkdir(parents=True, exist_ok=True)
    passed, output = _run(target, *limits, f"-artifact_prefix={findings}/", corpus)
    if passed:
        inputs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", output)[-1]
        return Outcome(f"fuzz {target.name}", True, f"{inputs} inputs, {edges} edges")
    lines = [line for line in output.splitlines() if not re.match(r"#\d|INFO:", line)]
    evidence = processes.evidence("\n".join(lines))
    if kept := re.findall(r"Test unit written to (.*)", output):
        evidence += f"\nTo replay: make fuzz REPLAY={shlex.quote(kept[-1])}"
    return Outcome(f"fuzz {target.name}", False, evidence)


def replay(target: Target, finding: Path) -> Outcome:
    passed, output = _run(target, "--replay=1", f"-artifact_prefix={finding.parent}/", finding)
    done = f"{output.count('trying ')} trials"
    return Outcome(f"replay {target.name}", passed, done if passed else processes.evidence(output))


def _run(target: Target, *arguments: object) -> tuple[bool, str]:
    own = target.arguments(target.fuzzed_operations)
    return processes.run([ADDRESS.output / "fuzzer", *own, *_FLAGS, *arguments])


def _start_corpus(corpus: Path) -> None:
    """Any bytes are a recipe. Random ones have many edits, where libFuzzer's first have none."""
    corpus.mkdir(parents=True, exist_ok=True)
    source = random.Random(corpus.name)
    for number in range(_FIRST_INPUTS):
        # Lengths differ since libFuzzer orders its inputs by them.
        (corpus / f"first-{number}").write_bytes(source.randbytes(_INPUT_BYTES - number))
