"""pqbatch kat check, pqbatch kat generate"""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pqbatch import paths
from pqbatch.catalog import Catalog
from pqbatch.cli import options
from pqbatch.configurations import configure_all
from pqbatch.descriptors import Configuration
from pqbatch.errors import ExitStatus, FaultError, InputError, UnavailableError, exit_status
from pqbatch.execution import Executor
from pqbatch.kat import records
from pqbatch.kat.files import check_records, why_unfit
from pqbatch.kat.rsp import read_rsp
from pqbatch.progress import say

_MOST_RECORDS = 10_000

app = typer.Typer(help="Known-answer files.", rich_markup_mode=None)


@app.command("check")
def check_command(
    pattern: Annotated[str, typer.Argument(metavar="PATTERN", help="Implementations to check.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .rsp file in NIST's format.")],
    knob: options.Knobs = None,
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Hold implementations to every record of a file, in batches that fill their lanes."""
    catalog = options.open_catalog(emulator, timeout)
    configurations = configure_all(catalog.select([pattern]), options.parse_knobs(knob))
    entries = read_rsp(file)
    unfit = {each: why_unfit(each.implementation, entries) for each in configurations}
    if all(unfit.values()):
        raise InputError(f"{file}, {unfit[configurations[0]]}")

    def check(executor: Executor, configuration: Configuration) -> str:
        if unfit[configuration]:
            raise UnavailableError(unfit[configuration])
        check_records(executor, configuration, entries)
        return f"{len(entries)} records"

    return _check_each(configurations, catalog, check, file)


def _check_each(
    configurations: Sequence[Configuration],
    catalog: Catalog,
    check: Callable[[Executor, Configuration], str],
    file: Path,
) -> int:
    statuses = []
    width = max(len(str(each)) for each in configurations)
    for configuration in configurations:
        explanation = ""
        try:
            _require_runnable(configuration, catalog)
            with Executor(catalog.launch) as executor:
                status, remark = "ok", check(executor, configuration)
        except UnavailableError as reason:
            status, remark = "skipped", str(reason)
        except FaultError as fault:
            name, *knobs = configuration.arguments()
            fault.repeat = ("kat", "check", name, file, *knobs, *catalog.launch.options())
            status, remark, explanation = "failed", fault.headline, fault.explain()
        print(f"{status:8}{configuration!s:{width}}  {remark}", flush=True)
        if explanation:
            say(explanation)
        statuses.append(status)
    if set(statuses) == {"skipped"}:
        raise InputError("nothing was checked, as every implementation was skipped")
    return exit_status("failed" in statuses or catalog.load_faults)


@app.command("generate")
def generate_command(
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="An implementation, or a primitive for its reference."),
    ],
    count: Annotated[
        int, typer.Option(metavar="N", min=1, max=_MOST_RECORDS, help="Records.")
    ] = records.OFFICIAL_COUNT,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write to a new file, not standard output.")
    ] = None,
    knob: options.Knobs = None,
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Write the .rsp file that NIST's program would, and compare it with the official digest."""
    paths.require_new(out)
    catalog = options.open_catalog(emulator, timeout)
    configuration = _only_configuration(name, options.parse_knobs(knob), catalog)
    _require_runnable(configuration, catalog)
    implementation = configuration.implementation
    primitive = catalog.primitive(implementation.primitive)
    try:
        with Executor(catalog.launch) as executor:
            requests = records.official_requests(implementation, count)
            made = list(records.respond(executor, configuration, requests))
        text = records.file_text(primitive.kat_title or primitive.name, made)
        if not configuration.output_settings():
            require = partial(_require_digest, str(implementation))
            require("record 0", made[0].text(), primitive.kat_sha256 or implementation.kat_sha256)
            if count == records.OFFICIAL_COUNT:
                require("the file", text, primitive.kat_file_sha256)
    except FaultError as fault:
        fault.repeat = ("check", *configuration.arguments(), *catalog.launch.options())
        say(fault.explain("No file was written."))
        return ExitStatus.WRONG
    paths.deliver(text, out)
    return ExitStatus.FINE


def _require_digest(culprit: str, what: str, text: str, expected: str) -> None:
    got = hashlib.sha256(text.encode()).hexdigest()
    if expected and got != expected:
        evidence = f"SHA-256 of {what}: got {got}, expected {expected}"
        raise FaultError(culprit, "disagrees with the known answers", evidence)
    if expected:
        say(f"{culprit}: {what} has the official SHA-256")


def _only_configuration(
    name: str, knobs: dict[str, tuple[str, ...]], catalog: Catalog
) -> Configuration:
    found = catalog.select([name])
    if "/" not in name and len({each.primitive for each in found}) == 1:
        reference = catalog.primitive(found[0].primitive).reference
        found = [catalog.sibling(found[0], reference) or found[0]]
    configurations = configure_all(found, knobs)
    if len(configurations) > 1:
        raise InputError(f"name one implementation and setting, such as {configurations[0]}")
    return configurations[0]


def _require_runnable(configuration: Configuration, catalog: Catalog) -> None:
    if reason := catalog.why_not_runnable(configuration.implementation):
        raise UnavailableError(reason)
