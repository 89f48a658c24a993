"""pqbatch check"""

from collections import Counter
from typing import Annotated

import typer

from pqbatch.check.checker import knob_sweep
from pqbatch.check.constant_time.audit import TOOLS, Scope
from pqbatch.check.constant_time.leaks import parse_allowances
from pqbatch.check.examination import Depth
from pqbatch.check.oracle import LONGEST_USUAL_MESSAGE
from pqbatch.check.parallel import check_all
from pqbatch.cli import options
from pqbatch.cli.check_constant_time import check_constant_time
from pqbatch.cli.options import option
from pqbatch.cli.status_lines import print_verdict
from pqbatch.errors import InputError, exit_status
from pqbatch.plugins.configurations import configure_all, item_bytes, require_memory
from pqbatch.plugins.randomness import fresh_seed

# Python holds the inputs and outputs of a checked batch several times over.
_COPIES = 16


def command(
    patterns: options.Patterns = None,
    batch: options.Batches = None,
    knob: options.Knobs = None,
    seed: options.Seed = None,
    thorough: Annotated[
        bool,
        typer.Option(
            "--thorough",
            help="Try every spoiled input at every place in a batch, however long it takes.",
        ),
    ] = False,
    constant_time: Annotated[
        bool,
        typer.Option(
            "--constant-time",
            help="Instead of correctness, check whether a secret decides a branch, an address or a "
            "division.",
        ),
    ] = False,
    op: Annotated[
        list[str] | None,
        option("A,B", "With --constant-time, check only these operations.", "--op"),
    ] = None,
    allow: Annotated[
        list[str] | None,
        option(
            "FUNCTION=REASON",
            "With --constant-time, excuse the leaks in this function, and say why they are "
            "harmless. FUNCTION may be a glob. Repeatable.",
        ),
    ] = None,
    follow_with: Annotated[
        str,
        option(
            "TOOL",
            "With --constant-time, the tool that tracks the secrets: valgrind or msan. [default: "
            "valgrind, or msan for code that valgrind cannot run]",
        ),
    ] = "",
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Check that implementations are correct, and time nothing. With no PATTERN, it checks all.

    Each must give the known answers, agree with the reference implementation on every item of a
    batch, and treat spoiled inputs, such as a ciphertext with a flipped bit, as the reference does.

    For code that works on W items side by side, the default batch sizes are 1 to W+1 and 2W+1. Each
    knob is tried at its values. Spoiled inputs, large batches and messages of every length then get
    a few seconds, and `spoiled:` in the output says how far that went.
    """
    sizes, knobs = options.parse_counts("--batch", batch), options.parse_knobs(knob)
    seed = fresh_seed() if seed is None else seed
    tool = options.parse_choice("tool", follow_with, TOOLS) if follow_with else ""
    scope = Scope(seed, sizes, options.parse_list("--op", op), tool, parse_allowances(allow))
    if (op or allow or tool) and not constant_time:
        raise InputError("--op, --allow and --follow-with need --constant-time")
    if thorough and constant_time:
        raise InputError("--thorough is for correctness; leave it out with --constant-time")
    launch = options.launch(target, emulator, timeout)
    if constant_time and launch.emulator:
        raise InputError(
            "--constant-time follows this machine's code; leave out --target and --emulator"
        )
    catalog = options.open_catalog(target, emulator, timeout, patterns or options.EVERYTHING)
    implementations = catalog.select(patterns or [])
    configurations = configure_all(implementations, knobs)
    if not knobs:
        configurations = [
            turned
            for each in implementations
            for turned in ([each.configure()] if each.plugin.unbuilt else knob_sweep(each))
        ]
    for each in implementations if sizes else ():
        needs = {
            name: item_bytes(op, LONGEST_USUAL_MESSAGE) for name, op in each.operations.items()
        }
        require_memory(sizes[-1], _COPIES * max(needs.values()), f"checking {each.primitive}")
    if constant_time:
        return check_constant_time(catalog, configurations, scope)

    width = max((len(str(each)) for each in configurations), default=0)
    counts: Counter[str] = Counter()
    for configuration, verdict in check_all(catalog, configurations, seed, Depth(sizes, thorough)):
        print_verdict(configuration, verdict, width)
        counts[verdict.status] += 1
    print(
        f"{counts['ok']} ok, {counts['failed']} failed, {counts['skipped']} skipped (seed {seed})"
    )
    return exit_status(counts["failed"] or catalog.load_faults)
