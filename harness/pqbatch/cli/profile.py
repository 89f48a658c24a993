"""pqbatch profile"""

from typing import Annotated

import typer

from pqbatch.base import fileio
from pqbatch.base.progress import say
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import InputError, exit_status, unknown_name
from pqbatch.plugins.case import Case
from pqbatch.plugins.configurations import configure_all, require_memory
from pqbatch.plugins.kinds import plain_name
from pqbatch.plugins.randomness import fresh_seed


def command(
    patterns: Annotated[
        list[str], typer.Argument(metavar="PATTERN...", help="Implementations to measure.")
    ],
    op: options.Operations = None,
    batch: options.Batches = None,
    knob: options.Knobs = None,
    format_name: Annotated[str, option("FORMAT", "text, md, latex or csv.", "--format")] = "text",
    out: options.OutFile = None,
    seed: options.Seed = None,
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Measure stack and heap use, code size and the share of time in hashing.

    By default a batch has as many items as the code works on side by side, and the variants of an
    operation, such as encaps-samekey and encaps-loaded, are left out.
    """
    from pqbatch.profile import tables
    from pqbatch.profile.footprints import measure

    fileio.require_new(out)
    format_name = options.parse_choice("format", format_name, tables.FORMATS)
    named, sizes = options.parse_list("--op", op), options.parse_counts("--batch", batch)
    catalog = options.open_catalog(target, "", timeout, patterns)
    cases = [
        Case(configuration, name, size)
        for configuration in configure_all(catalog.select(patterns), options.parse_knobs(knob))
        for size in sizes or [configuration.implementation.lanes]
        for name, operation in configuration.implementation.operations.items()
        if operation.timed
    ]
    known = {case.operation_name for case in cases}
    for name in set(named) - known:
        raise unknown_name("operation", name, known)
    wanted = named or [name for name in known if plain_name(name) == name]
    cases = [case for case in cases if case.operation_name in wanted]
    for case in cases:
        require_memory(case.batch, case.item_bytes, case.implementation.primitive)

    profile = measure(cases, catalog, fresh_seed() if seed is None else seed)
    if not profile.footprints and not profile.culprits:
        raise InputError(f"nothing was measured: {profile.left_out[0]}")
    if format_name == "csv":
        for reason in profile.left_out:
            say(f"warning: {reason}")
    fileio.deliver(tables.render(profile, catalog.machine.cpu, format_name), out)
    return exit_status(profile.culprits or catalog.load_faults)
