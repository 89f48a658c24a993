"""The published machines beside those that measured."""

import re
from collections.abc import Sequence
from typing import Any

from pqbatch.papers.findings import Judged
from pqbatch.papers.paper import MACHINE_FACTS, Paper
from pqbatch.report.table import Table

# Those that bear on the speed of cryptographic code.
_EXTENSIONS = re.compile(r"avx2|avx512f|avx512ifma|adx|asimd|sha.*|sve.*")


def machines_table(paper: Paper, own: Sequence[Judged], here: dict[str, dict[str, Any]]) -> Table:
    """`here` has the environment.json of this machine, by the name of its run."""
    used = (f.like.source for judged in own for f in judged.findings if f.like)
    measuring = here | {source.name: source.run.environment for source in used if source}
    described = {f"published: {each.name}": each.model_dump() for each in paper.machines}
    described |= {f"run {name}": _machine_facts(each) for name, each in measuring.items()}
    shown = [fact for fact in MACHINE_FACTS if any(each[fact] for each in described.values())]
    rows = [[name, *(facts[fact] for fact in shown)] for name, facts in described.items()]
    notes = ["Empty cells are not stated. Only ratios are compared, never times or cycles."]
    headings = ["machine", *("ISA" if fact == "architecture" else fact for fact in shown)]
    return Table("How the machines differ", headings, "l" * len(headings), rows, notes)


def _machine_facts(environment: dict[str, Any]) -> dict[str, str]:
    machine = environment.get("machine", {})
    compilers = (str(each.get("compiler")) for each in environment.get("plugins", {}).values())
    governor = machine.get("governor")
    return {
        "processor": str(machine.get("cpu", "")),
        "architecture": str(machine.get("architecture", "")),
        "extensions": " ".join(
            filter(_EXTENSIONS.fullmatch, map(str, machine.get("features", [])))
        ),
        "clock": f"governor {governor}" if governor else "not fixed by the system",
        "compiler": ", ".join(dict.fromkeys(compilers)),
        "gpu": ", ".join(map(str, machine.get("gpu", []))) or "none",
    }
