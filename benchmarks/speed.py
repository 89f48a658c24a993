"""speed.py [PATTERN]: the README's table, our code against the fastest library on this machine."""

import fnmatch
import subprocess
import sys
from collections.abc import Iterator, Sequence

from pqbatch.base import paths
from pqbatch.base.progress import say
from pqbatch.errors import ExitStatus, InputError
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins import kinds
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.report import run_tables, titles
from pqbatch.report.advice import advise_rows
from pqbatch.report.run_tables import Row, Topic
from pqbatch.report.table import Table, terminal_lines
from pqbatch.report.units import cost_text, time_unit_for
from pqbatch.results.columns import TOO_FEW
from pqbatch.results.pairing import Pairs
from pqbatch.results.statistics import CONFIDENCE
from pqbatch.wrap.peers import select_peers

# The standards that we have, each with its operations and its budget in seconds.
_WORK = {
    "x25519mlkem768": (("keygen", "encaps", "decaps"), 30),
    "ml-kem-768": (("keygen", "encaps", "decaps", "encaps-samekey", "decaps-samekey"), 90),
    "ml-dsa-65": (("keygen", "sign", "verify", "sign-samekey", "verify-samekey"), 90),
    "slh-dsa-sha2-128f": (("keygen", "sign", "verify"), 120),
    "slh-dsa-shake-128f": (("keygen", "sign", "verify"), 120),
}


def add_libraries(primitives: Sequence[str], launch: Launch) -> None:
    """Those that are there stay, so a newer build from `wrap --library` counts."""
    present = Catalog.discover(launch).implementations
    peers = select_peers(primitives, launch.architecture)
    if missing := [str(peer) for peer in peers if peer.adapter and str(peer) not in present]:
        command = [sys.executable, "-m", "pqbatch", "peers", *missing]
        subprocess.run(command, stdout=sys.stderr, check=False)


def measure(primitive: str, catalog: Catalog, libraries: set[str]) -> Iterator[list[str]]:
    runnable = [e for e in catalog.of_primitive(primitive) if not catalog.why_not_runnable(e)]
    built_in = [each for each in runnable if each.plugin.path.parent == paths.built_in_plugins()]
    ours = [each for each in built_in if each.cpu_features] or built_in[:1]
    if not (theirs := [each for each in runnable if each.library]):
        raise InputError(f"no library has {primitive} here; `peers --list` says what each needs")
    wanted, budget_s = _WORK[primitive]
    operations = tuple(name for name in wanted if any(name in e.operations for e in theirs))
    result = run(Request(tuple(map(str, ours + theirs)), operations, budget_s=budget_s), catalog)
    if (result.summary["status"] == "failed").any():
        raise InputError(f"an implementation of {primitive} failed its check; see {result.folder}")
    say(f"Every figure of {primitive} is in {result.folder}")
    libraries.update(each.library for each in theirs)
    topics = {topic.title: topic for topic in run_tables.topics(result, None)}
    pairs, names = Pairs(result), {each.name for each in ours}
    for operation in operations:
        title = titles.job_title(primitive, operation, {})
        yield [title, *compare(topics[f"{primitive} {operation}"], names, pairs)]


def compare(topic: Topic, ours: set[str], pairs: Pairs) -> list[str]:
    """A library's batch is a loop, so it differs from its single item only under one key."""
    lines = [line for line in topic.lines if line[0]["implementation"] in ours]
    single = min((line[0] for line in lines), key=_cost)
    advised = (r for line in lines for r in line if r["batch"] == advise_rows(line).recommended)
    batched = min(advised, key=_cost)
    rivals = (row for row in topic.cases.values() if row["library"])
    rival = min((row for row in rivals if row["batch"] <= batched["batch"]), key=_cost)

    def speedup(row: Row) -> str:
        value, low, high = pairs.speedup(CaseName.of(row), CaseName.of(rival), CONFIDENCE)
        return f"{value:.2f}x [{low:.2f}, {high:.2f}]" if value > 0 else TOO_FEW

    unit = time_unit_for(rival["ns_per_item"])
    is_one_key = rival["operation"].endswith(kinds.SAME_KEY)
    return [
        run_tables.series_name(rival),
        cost_text(rival["ns_per_item"] / unit.scale, unit, rival),
        "" if is_one_key else speedup(single),
        *([speedup(batched), str(batched["batch"])] if batched["batch"] > 1 else ["the same", ""]),
    ]


def _cost(row: Row) -> float:
    return float(row["cost"])


def main(pattern: str = "*") -> int:
    launch, libraries = Launch(), set[str]()
    try:
        if not (primitives := fnmatch.filter(_WORK, pattern)):
            raise InputError(f"{pattern} matches none of {', '.join(_WORK)}")
        add_libraries(primitives, launch)
        catalog = Catalog.discover(launch)
        rows = [row for each in primitives for row in measure(each, catalog, libraries)]
    except InputError as error:
        say(f"error: {error}")
        return ExitStatus.BAD_INPUT
    headings = ["work", "fastest library", "per item", "ours, one item", "ours in batches", "batch"]
    notes = [f"Timed: {', '.join(sorted(libraries, key=str.lower))}."]
    title = f"Times as fast as the fastest library, from the keys' bytes, on {catalog.machine.cpu}"
    print("\n".join(terminal_lines(Table(title, headings, "llrllr", rows, notes))))
    return ExitStatus.FINE


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
