"""pqbatch kat check, pqbatch kat generate"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base import fileio
from pqbatch.base.progress import say
from pqbatch.check.kat import digests, file_kinds, records
from pqbatch.check.kat.digest_file import holds_digests
from pqbatch.check.kat.foreign import looks_like_json
from pqbatch.check.kat.rsp import has_answers, read_req
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.cli.status_lines import print_status
from pqbatch.errors import (
    ExitStatus,
    FaultError,
    InputError,
    UnavailableError,
    exit_status,
    unknown_name,
)
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.configurations import configure_all
from pqbatch.plugins.descriptors import Configuration
from pqbatch.plugins.execution import Executor

_MOST_RECORDS = 10_000

# For each format of digests, the one that it stands for; `digests` is all of them.
_DIGESTS = {name.removesuffix("-sha256"): name for name in digests.NAMES} | {"digests": ""}
_FORMATS = ("rsp", "req", *_DIGESTS)

_Format = Annotated[
    str,
    option(
        "FORMAT",
        f"{', '.join(_FORMATS)}. [default: recognised from the file's name or content, or "
        "else rsp]",
        "--format",
    ),
]

app = typer.Typer(help="Check or generate known-answer files.", rich_markup_mode=None)


@app.command("check")
def check_command(
    pattern: Annotated[str, typer.Argument(metavar="PATTERN", help="Implementations to check.")],
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="NIST's .rsp or .req file, an ACVP JSON file, PQClean's META.yml, or SUPERCOP's "
            "checksumsmall or checksumbig. The folder of the last three will do.",
        ),
    ],
    format_name: _Format = "",
    expected: Annotated[
        Path | None, option("FILE", "If FILE is an ACVP prompt, the file of its expected results.")
    ] = None,
    knob: options.Knobs = None,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Check implementations against every record of a known-answer file, in batches."""
    catalog = options.open_catalog(target, emulator, timeout, [pattern])
    configurations = configure_all(catalog.select([pattern]), options.parse_knobs(knob))
    form = _parse_format(format_name)
    if expected:
        check = file_kinds.acvp_check(configurations, catalog, file, expected)
    else:
        check = _choose_check(configurations, catalog, file, form)

    files = [file, "--expected", expected] if expected else [file, *["--format", form] * bool(form)]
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
        except file_kinds.UndecidedError as dispute:
            status, remark = "differs", str(dispute)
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
    is_wrong = "failed" in statuses or catalog.load_faults
    return (
        ExitStatus.INCONCLUSIVE if "differs" in statuses and not is_wrong else exit_status(is_wrong)
    )


def _choose_check(
    configurations: Sequence[Configuration], catalog: Catalog, file: Path, form: str
) -> file_kinds.Check:
    if form in _DIGESTS or (not form and holds_digests(file)):
        return file_kinds.digest_check(configurations, catalog, file, _DIGESTS.get(form, ""))
    if not form and looks_like_json(file):
        return file_kinds.acvp_check(configurations, catalog, file, None)
    if form == "req" or (not form and _format_by_name(file) == "req" and not has_answers(file)):
        return file_kinds.req_check(configurations, catalog, file)
    return file_kinds.rsp_check(configurations, catalog, file)


def _parse_format(text: str) -> str:
    form = text.strip().lower().removeprefix(".").removesuffix("-sha256")
    if form and form not in _FORMATS:
        raise unknown_name("format", text, _FORMATS)
    return form


def _format_by_name(file: Path | None) -> str:
    words = file.name.lower().replace("-sha256", "").split(".") if file else []
    return next((word for word in reversed(words) if word in _FORMATS), "rsp")


@app.command("generate")
def generate_command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="The implementation that makes the answers. A name without a slash, such as "
            "saber, means its reference implementation.",
        ),
    ],
    format_name: _Format = "",
    count: Annotated[
        int | None, option("N", "The number of records. [default: 100]", min=1, max=_MOST_RECORDS)
    ] = None,
    requests: Annotated[
        Path | None,
        option(
            "FILE", "Take the seeds and messages from this .req file instead of NIST's usual ones."
        ),
    ] = None,
    out: options.OutFile = None,
    knob: options.Knobs = None,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Write NIST's .req or .rsp, PQClean's digests or SUPERCOP's checksums.

    If the scheme has official known answers, the implementation must first reproduce their first
    record, or nothing is written.
    """
    fileio.require_new(out)
    form = _parse_format(format_name) or _format_by_name(out)
    if form in _DIGESTS and (count or requests):
        raise InputError(f"--count and --requests do not apply to {form}")
    if count and requests:
        raise InputError("give either --count or --requests")
    catalog = options.open_catalog(target, emulator, timeout, [name])
    configuration = _only_configuration(name, options.parse_knobs(knob), catalog)
    implementation = configuration.implementation
    if requests:
        entries, unused = read_req(requests)
        if reason := file_kinds.why_unanswerable(requests, entries, implementation):
            raise InputError(reason)
        if unused:
            say(f"warning: only seeds and messages are answered; not used: {', '.join(unused)}")
        asked = [entry.record for entry in entries]
    else:
        asked = list(records.official_requests(implementation, count or records.OFFICIAL_COUNT))
    if form == "req":
        fileio.deliver(records.request_text(implementation, asked), out)
        return ExitStatus.FINE

    _require_runnable(configuration, catalog)
    try:
        with Executor(catalog.launch) as executor:
            if file_kinds.require_first_record(executor, configuration, catalog):
                say(f"{implementation}: record 0 has the known SHA-256")
            if form == "rsp":
                text = _responses(executor, configuration, catalog, asked)
            else:
                text = _digest_lines(executor, configuration, _DIGESTS[form])
    except FaultError as fault:
        fault.repeat = ("check", *configuration.arguments(), *catalog.launch.options())
        say(fault.explain("No file was written."))
        return ExitStatus.WRONG
    fileio.deliver(text, out)
    return ExitStatus.FINE


def _responses(
    executor: Executor, configuration: Configuration, catalog: Catalog, asked: list[records.Record]
) -> str:
    implementation = configuration.implementation
    primitive = catalog.primitive(implementation.primitive)
    made = records.respond(executor, configuration, asked)
    text = records.file_text(primitive.kat_title or primitive.name, made)
    official = list(records.official_requests(implementation, records.OFFICIAL_COUNT))
    if primitive.kat_file_sha256 and asked == official and not configuration.output_settings():
        if (got := hashlib.sha256(text.encode()).hexdigest()) != primitive.kat_file_sha256:
            evidence = f"SHA-256 of the file: got {got}, expected {primitive.kat_file_sha256}"
            raise FaultError(str(implementation), "disagrees with the known answers", evidence)
        say(f"{implementation}: the file has the known SHA-256")
    return text


def _digest_lines(executor: Executor, configuration: Configuration, only: str) -> str:
    if only:
        return f"{digests.make_digest(executor, configuration, only)}\n"
    names = [n for n in digests.NAMES if digests.applies_to(n, configuration.implementation)]
    return "".join(f"{n}: {digests.make_digest(executor, configuration, n)}\n" for n in names)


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
