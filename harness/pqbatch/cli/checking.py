"""pqbatch check"""

from collections import Counter
from itertools import groupby
from multiprocessing.pool import ThreadPool

from pqbatch.check import Checker, Verdict, knob_sweep
from pqbatch.cli import options
from pqbatch.configurations import configure_all, item_bytes, require_memory
from pqbatch.descriptors import Configuration
from pqbatch.errors import exit_status
from pqbatch.machine import usable_cores
from pqbatch.progress import say, stage
from pqbatch.randomness import fresh_seed
from pqbatch.table import one_line

# Python holds the inputs and outputs of a checked batch several times over.
_COPIES = 16
_LONGEST_MESSAGE = 255


def check_command(
    patterns: options.Patterns = None,
    batch: options.Batches = None,
    knob: options.Knobs = None,
    seed: options.Seed = None,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Correctness alone: known answers, then batches against the reference.

    By default the batch sizes are 1, W-1, W, W+1 and 2W+1 for W lanes, and each knob is turned
    through its values.
    """
    sizes, knobs = options.parse_counts("--batch", batch), options.parse_knobs(knob)
    catalog = options.open_catalog(target, emulator, timeout)
    implementations = catalog.select(patterns or [])
    configurations = configure_all(implementations, knobs)
    if not knobs:
        configurations = [turned for each in implementations for turned in knob_sweep(each)]
    for each in implementations if sizes else ():
        needs = {name: item_bytes(op, _LONGEST_MESSAGE) for name, op in each.operations.items()}
        require_memory(sizes[-1], _COPIES * max(needs.values()), f"checking {each.primitive}")

    seed = fresh_seed() if seed is None else seed
    width = max((len(str(each)) for each in configurations), default=0)
    by_primitive = [
        list(group) for _, group in groupby(configurations, lambda c: c.implementation.primitive)
    ]

    def check_together(group: list[Configuration]) -> dict[Configuration, Verdict]:
        with Checker(catalog, seed, sizes) as checker:
            asked = {configuration: checker.check(configuration) for configuration in group}
        # A reference that was not asked for is shown only if it stands in the way.
        return {
            each: v for each, v in checker.verdicts.items() if v.fault and each not in asked
        } | asked

    counts: Counter[str] = Counter()
    # Nothing is timed, so primitives can share the machine.
    with ThreadPool(usable_cores()) as pool, stage("checking", len(by_primitive)) as progress:
        results = pool.imap(check_together, by_primitive)
        for group in by_primitive:
            progress.begin(group[0].implementation.primitive)
            for configuration, verdict in next(results).items():
                print_verdict(configuration, verdict, width)
                counts[verdict.status] += 1
    print(
        f"{counts['ok']} ok, {counts['failed']} failed, {counts['skipped']} skipped (seed {seed})"
    )
    return exit_status(counts["failed"] or catalog.load_faults)


def print_status(status: str, name: str, width: int, remark: str) -> None:
    print(f"{status:8}{name:{width}}  {one_line(remark)}", flush=True)


def print_verdict(configuration: Configuration, verdict: Verdict, width: int = 0) -> None:
    proofs = (verdict.proof(configuration.implementation, name) for name in verdict.references)
    remark = verdict.fault.headline if verdict.fault else verdict.detail or next(proofs)
    print_status(verdict.status, str(configuration), width, remark)
    if verdict.fault:
        say(verdict.fault.explain())
