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
from pqbatch.cli.checking import print_status
from pqbatch.configurations import configure_all
from pqbatch.descriptors import Configuration
from pqbatch.errors import ExitStatus, FaultError, InputError, UnavailableError, exit_status
from pqbatch.execution import Executor
from pqbatch.kat import acvp, records
from pqbatch.kat.acvp_file import looks_like_json, read_acvp
from pqbatch.kat.files import check_records, why_unfit
from pqbatch.kat.rsp import read_rsp
from pqbatch.progress import say
from pqbatch.table import one_line

_MOST_RECORDS = 10_000

# Checks one configuration, and says what passed.
_Check = Callable[[Executor, Configuration], str]

app = typer.Typer(help="Known-answer files.", rich_markup_mode=None)


@app.command("check")
def check_command(
    pattern: Annotated[str, typer.Argument(metavar="PATTERN", help="Implementations to check.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="NIST's .rsp, or ACVP JSON.")],
    expected: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The expected results of an ACVP prompt.")
    ] = None,
    knob: options.Knobs = None,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Hold implementations to every record of a file, in batches that fill their lanes."""
    catalog = options.open_catalog(target, emulator, timeout)
    configurations = configure_all(catalog.select([pattern]), options.parse_knobs(knob))
    if expected or looks_like_json(file):
        check = _acvp_check(configurations, catalog, file, expected)
    else:
        check = _rsp_check(configurations, file)

    files = [file, "--expected", expected] if expected else [file]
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
            fault.repeat = ("kat", "check", name, *files, *knobs, *catalog.launch.options())
            status, remark, explanation = "failed", fault.headline, fault.explain()
        print_status(status, str(configuration), width, remark)
        if explanation:
            say(explanation)
        statuses.append(status)
    if set(statuses) == {"skipped"}:
        raise InputError("nothing was checked, as every implementation was skipped")
    return exit_status("failed" in statuses or catalog.load_faults)


def _rsp_check(configurations: Sequence[Configuration], file: Path) -> _Check:
    entries = read_rsp(file)
    unfit = {each: why_unfit(each.implementation, entries) for each in configurations}
    if all(unfit.values()):
        raise InputError(f"{file}, {unfit[configurations[0]]}")

    def check(executor: Executor, configuration: Configuration) -> str:
        if unfit[configuration]:
            raise UnavailableError(unfit[configuration])
        check_records(executor, configuration, entries)
        return f"{len(entries)} records"

    return check


def _acvp_check(
    configurations: Sequence[Configuration], catalog: Catalog, file: Path, expected: Path | None
) -> _Check:
    cases = read_acvp(file, expected)
    chosen = {each.implementation.primitive for each in configurations}
    primitives = [catalog.primitive(name) for name in chosen]
    others = [case for case in cases if not any(acvp.is_for(p, case) for p in primitives)]
    sets = one_line(", ".join(dict.fromkeys(str(case.get("parameterSet")) for case in others)))
    if len(others) == len(cases):
        raise InputError(f"{file} has no case for the implementations named; it is for {sets}")
    if others:
        print(f"{acvp.name_cases(others)} not run: they are for {sets}")

    def check(executor: Executor, configuration: Configuration) -> str:
        primitive = catalog.primitive(configuration.implementation.primitive)
        own = [case for case in cases if acvp.is_for(primitive, case)]
        tally = acvp.check_cases(executor, configuration, primitive, own)
        if not tally.passed:
            raise UnavailableError(str(tally) if own else "the file has no case for it")
        return str(tally)

    return check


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
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Write the .rsp file that NIST's program would, and compare it with the official digest."""
    paths.require_new(out)
    catalog = options.open_catalog(target, emulator, timeout)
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
