"""pqbatch export"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base import fileio
from pqbatch.base.progress import say
from pqbatch.base.text import one_line
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import ExitStatus, exit_status
from pqbatch.plugins.randomness import fresh_seed

app = typer.Typer(
    help="Write code or results in the formats of other tools.", rich_markup_mode=None
)

_Run = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")]


@app.command("supercop")
def supercop_command(
    root: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or the top of SUPERCOP's tree.")
    ],
    patterns: options.Patterns = None,
) -> int:
    """Write built-in schemes as self-contained SUPERCOP folders, and list them."""
    from pqbatch.formats.exporting import supercop

    folders = supercop.select(patterns or [])
    catalog = options.open_catalog("", "", options.DEFAULT_TIMEOUT)
    files: supercop.Files = {}
    for folder in folders:
        files |= supercop.files_of(folder, catalog)
    supercop.write_tree(root, files)
    print("\n".join(str(root / supercop.place_of(folder, catalog)) for folder in folders))
    return ExitStatus.FINE


@app.command("gbench")
def gbench_command(folder: _Run, out: options.OutFile = None) -> int:
    """Write a run as Google Benchmark's JSON, which that project's compare.py reads.

    Each of the processes in which the run timed its code becomes one repetition.
    """
    from pqbatch.formats.exporting import gbench, slices
    from pqbatch.results.reading import load_run

    fileio.require_new(out)
    run = slices.only_machine(load_run(folder))
    fileio.deliver(gbench.render(run), out)
    _warn(slices.left_out(run))
    return ExitStatus.FINE


@app.command("pqm4")
def pqm4_command(
    folder: _Run,
    format_name: Annotated[str, option("FORMAT", "csv, md, text or latex.", "--format")] = "csv",
    unit: Annotated[
        str,
        option(
            "U",
            "ns, us, ms, s, ticks, cycles or instructions. [default: cycles if the run has them, "
            "else the unit that it was measured in]",
        ),
    ] = "",
    speed_only: Annotated[
        bool,
        typer.Option(
            "--speed-only", help="Leave out stack use, the share of hashing and code size."
        ),
    ] = False,
    out: options.OutFile = None,
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Write a run as pqm4's tables.

    A run holds only speeds, so stack use, the share of hashing and code size are measured now, as
    `profile` measures them.
    """
    from pqbatch.formats.exporting import pqm4, slices
    from pqbatch.profile.footprints import measure
    from pqbatch.results.reading import load_run

    fileio.require_new(out)
    format_name = options.parse_choice("format", format_name, pqm4.FORMATS)
    run = slices.only_machine(load_run(folder))
    chosen = pqm4.choose_unit(unit, run)
    entries, warnings = pqm4.read_entries(run, chosen)
    catalog = options.open_catalog(target, "", timeout)
    has_faults = False
    if not speed_only and not run.is_imported:
        cases, absent = pqm4.cases_to_profile(entries, catalog)
        profile = measure(list(cases), catalog, fresh_seed())
        pqm4.add_profile(cases, profile, catalog.machine.cpu)
        warnings += [*absent, *profile.left_out]
        has_faults = bool(profile.culprits)
    heading = f"{run.name}, on {run.machine.get('cpu')}. Speed is for one item."
    signatures = pqm4.signature_schemes(entries, catalog)
    fileio.deliver(pqm4.render(entries, signatures, chosen, format_name, heading), out)
    _warn([*slices.left_out(run), *warnings])
    return exit_status(has_faults)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {one_line(warning)}")
