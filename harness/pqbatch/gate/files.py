"""The gate's answer for programs: its own JSON, JUnit, github-action-benchmark and Bencher."""

import json
import os
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pqbatch import __version__
from pqbatch.base import fileio
from pqbatch.base.text import one_line
from pqbatch.errors import ExitStatus, InputError
from pqbatch.gate import summary
from pqbatch.gate.regress import GateAnswer
from pqbatch.gate.sequential import GateVerdict
from pqbatch.gate.sides import Side
from pqbatch.gate.suite import BuildPair
from pqbatch.results.columns import MEANS, TIME

FORMAT_VERSION = 1
# What only our file of each name begins with, in every released version. The last three are empty
# where no case was measured.
_BEGINNINGS = {
    "summary.md": r"## pqbatch regress\. ",
    "regress.json": r'\{\n "format_version": \d+,\n "pqbatch_version": ',
    "junit.xml": r'<testsuites>\n  <testsuite name="pqbatch regress ',
    "github-benchmark.json": r'\[\]\n\Z|\[\n \{\n  "name": ".* \(\w+, \w+\)",\n.*/item",',
    "bencher.json": r'\{\}\n\Z|\{\n ".*": \{\n  "(\w+)": \{\n.*\n  \},\n  "\1-over-base": ',
    "bencher-v1.json": r'\{\}\n\Z|\{\n ".*": \[\n.*\n.*\n +"(\w+)": \{\n.*\n.*\n +"\1-over-base": ',
}
_BEGINNING_BYTES = 4096
NAMES = tuple(_BEGINNINGS)


def prepare(folder: Path) -> None:
    """Fail before the work if it must, and leave no earlier answer to be taken for this one."""
    _require_only_ours(folder)
    fileio.replace_file(folder / NAMES[0], "")
    for name in NAMES:
        (folder / name).unlink(missing_ok=True)


def _require_only_ours(folder: Path) -> None:
    for path in (folder / name for name in NAMES):
        if os.path.lexists(path) and not _is_ours(path):
            raise InputError(
                f"{path} is not from an earlier `regress`, and would be replaced; choose another "
                "--out, or move it"
            )


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        beginning = file.read(_BEGINNING_BYTES)
    # A kill within `prepare` leaves an empty one.
    return not beginning or bool(re.match(_BEGINNINGS[path.name].encode(), beginning))


def write(answer: GateAnswer, folder: Path) -> None:
    _require_only_ours(folder)  # another step of the job may have written there meanwhile
    contents = [
        summary.markdown(answer),
        _json(_record(answer)),
        _junit(answer),
        _json(_github_benchmark(answer)),
        # A Bencher project has one of two versions of the format, and refuses the other.
        _json(_bencher(answer)),
        _json({case: [{"measures": measures}] for case, measures in _bencher(answer).items()}),
    ]
    for name, content in zip(NAMES, contents, strict=True):
        fileio.replace_file(folder / name, content)


def _json(content: object) -> str:
    return json.dumps(content, indent=1, allow_nan=False) + "\n"


def _unit(answer: GateAnswer) -> str:
    return "ns" if answer.question.metric == TIME else "instructions"


def _record(answer: GateAnswer) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "pqbatch_version": __version__,
        "status": int(answer.status),
        "verdict": answer.verdict.name.lower(),
        "metric": answer.question.metric,
        "method": MEANS,
        "unit": _unit(answer),
        "counter": answer.counter or None,
        "seed": answer.question.seed,
        "seconds": round(answer.seconds, 2),
        "machine": answer.head.catalog.machine.describe(),
        "base": _side_record(answer.base),
        "head": _side_record(answer.head),
        "warnings": [*summary.problems(answer), *answer.warnings],
        "cases": list(map(_case_record, answer.pairs)),
    }


def _side_record(side: Side) -> dict[str, Any]:
    plugins = {
        plugin.build: {"sha256": plugin.sha256, "compiler": plugin.compiler, "flags": plugin.flags}
        for plugin in (each.plugin for each in side.implementations.values())
    }
    return {"name": side.origin.label, "plugins": plugins}


def _case_record(pair: BuildPair) -> dict[str, Any]:
    assert pair.outcome
    base, head = summary.mean_costs(pair) if pair.ratio else (None, None)
    low, high = pair.ratio[1:3] if pair.ratio and summary.is_bounded(pair) else (None, None)
    return {
        "case": str(pair.name),
        **pair.name._asdict(),
        "verdict": pair.outcome.value,
        "notes": pair.notes,
        "threshold": pair.threshold,
        "base_per_item": base,
        "head_per_item": head,
        "ratio": pair.ratio.value if pair.ratio else None,
        "ratio_low": low,
        "ratio_high": high,
        "process_ratios": [each.ratio for each in pair.observations] if pair.ratio else [],
    }


def _junit(answer: GateAnswer) -> str:
    """A test fails exactly where it keeps the exit status from being 0."""
    undecided = "skipped" if answer.question.tolerates_inconclusive else "failure"
    tags = {GateVerdict.WRONG: "error", GateVerdict.LOST: "error", GateVerdict.SLOWER: "failure"}
    tags |= {GateVerdict.INCONCLUSIVE: undecided, GateVerdict.SKIPPED: "skipped"}
    name = f"pqbatch regress {answer.question.launch.architecture} {answer.question.metric}"
    top = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(top, "testsuite", name=name, time=f"{answer.seconds:.2f}")

    def add(owner: str, title: str, tag: str | None, kind: str, message: str) -> None:
        test = ElementTree.SubElement(suite, "testcase", classname=owner, name=title)
        detail = ElementTree.SubElement(test, tag or "system-out")
        detail.text = one_line(message)
        if tag:
            detail.attrib = {"message": detail.text} | ({} if tag == "skipped" else {"type": kind})

    for number, trouble in enumerate(answer.head.troubles, start=1):
        add("HEAD", f"plug-ins {number}", "error", GateVerdict.WRONG.value, trouble)
    if answer.compared_nothing and answer.verdict is ExitStatus.INCONCLUSIVE:
        add(
            "HEAD", "suite", undecided, GateVerdict.INCONCLUSIVE.value, summary.problems(answer)[-1]
        )
    for pair in answer.pairs:
        assert pair.outcome
        verdict, title = pair.outcome.value, str(pair.name).partition(" ")[2]
        message = "; ".join([f"{verdict} {summary.change(pair)}".strip(), *pair.notes])
        add(pair.name.owner, title, tags.get(pair.outcome), verdict, message)
    totals = {"tests": "", "failures": "/failure", "errors": "/error", "skipped": "/skipped"}
    for total, tag in totals.items():
        suite.set(total, str(len(suite.findall(f"testcase{tag}"))))
    ElementTree.indent(top)
    return ElementTree.tostring(top, encoding="unicode") + "\n"


def _github_benchmark(answer: GateAnswer) -> list[dict[str, Any]]:
    """For `tool: customSmallerIsBetter`, which joins entries by name and ignores their units."""
    series = f"{answer.question.launch.architecture}, {answer.question.metric}"
    cpu = answer.head.catalog.machine.cpu
    return [
        {
            "name": f"{pair.name} ({series})",
            "unit": f"{_unit(answer)}/item",
            "value": summary.mean_costs(pair)[1],
            "extra": f"{summary.change(pair)} against {answer.base.origin.label}\n{cpu}",
        }
        for pair in filter(summary.is_bounded, answer.pairs)
    ]


def _bencher(answer: GateAnswer) -> dict[str, Any]:
    """Return each case's measures. Bencher's built-in measure `latency` is in nanoseconds."""
    cost = "latency" if answer.question.metric == TIME else "instructions"
    bounds = ("value", "lower_value", "upper_value")
    return {
        str(pair.name): {
            cost: {"value": summary.mean_costs(pair)[1]},
            f"{cost}-over-base": dict(zip(bounds, pair.ratio[:3], strict=True)),
        }
        for pair in answer.pairs
        if pair.ratio and summary.is_bounded(pair)
    }
