"""pqbatch wrap"""

import itertools
import shlex
import tempfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pqbatch.base.progress import say
from pqbatch.base.text import one_line
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.cli.status_lines import print_verdict
from pqbatch.errors import (
    ExitStatus,
    FaultError,
    InputError,
    UnavailableError,
    exit_status,
    unknown_name,
)
from pqbatch.plugins.runner import Launch
from pqbatch.wrap import naming
from pqbatch.wrap.api import SIZE_MACROS
from pqbatch.wrap.compiler import BuildError, Compiler, split_words
from pqbatch.wrap.hints import MAX_LANES, NO_KAT, Hints
from pqbatch.wrap.interface import RANDOM
from pqbatch.wrap.prototypes import ORDERS
from pqbatch.wrap.sanitizers import Sanitizers

if TYPE_CHECKING:
    from pqbatch.wrap.install import Wrapped
    from pqbatch.wrap.jobs import Job

_Repeated = list[str] | None
_COINS = ("keygen-coins", "encaps-coins", "sign-coins")


def command(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            help="The folder of one implementation, such as PQClean/crypto_kem/ml-kem-768/avx2, or "
            "of an adapter. With --library, the folder of its headers.",
        ),
    ] = None,
    library: Annotated[
        str,
        option(
            "WHERE",
            "Wrap a built library: its file, a prefix or build folder that holds it, or its "
            "pkg-config name. liboqs, OpenSSL and AWS-LC need no other option.",
        ),
    ] = "",
    routine: Annotated[
        str,
        option(
            "CALL",
            "Wrap one function, given with its buffers, as in 'ntt(inout int16[256] < 3329)'.",
        ),
    ] = "",
    same_as: Annotated[
        str, option("IMPL", "With --routine, the implementation whose bytes it must give.")
    ] = "",
    name: Annotated[
        str,
        option(
            "PRIMITIVE/IMPL",
            "What to call it, as in saber/mine. Either part may be empty. [default: the scheme "
            "as recognised, then the layout and folder, as in saber/pqclean-avx2]",
        ),
    ] = "",
    cflags: Annotated[
        _Repeated,
        option(
            "FLAGS",
            "Compiler flags, added after -O3 and those of the layout. Repeat it to make a build "
            "with each set of flags.",
        ),
    ] = None,
    cc: Annotated[
        _Repeated,
        option(
            "COMMAND", "The compiler. Repeat it to make a build with each. [default: $CC, or cc]"
        ),
    ] = None,
    sanitize: Annotated[
        bool, typer.Option("--sanitize", help="Check it under ASan and UBSan, and save nothing.")
    ] = False,
    lanes: Annotated[
        int,
        option("N", "The number of items that the code handles in one call.", min=1, max=MAX_LANES),
    ] = 1,
    baseline: Annotated[
        str,
        option(
            "IMPL",
            "With --lanes, the single-item implementation to measure its batching gain against.",
        ),
    ] = "",
    layout: Annotated[
        str,
        option(
            "NAME",
            "Whose conventions the folder follows: pqclean, pqm4, supercop, pqcp or nist. "
            "[default: recognised from its files]",
        ),
    ] = "",
    source: Annotated[
        _Repeated,
        option(
            "GLOB",
            "Compile these files, named relative to DIR, instead of those that wrap would find. "
            "Repeatable.",
        ),
    ] = None,
    header: Annotated[
        _Repeated, option("FILE", "A header to read in place of api.h. Repeatable.")
    ] = None,
    function: Annotated[
        _Repeated,
        option(
            "OP=NAME",
            "Name a function that wrap does not find, as in encaps=seal. Repeatable. "
            f"OP is {', '.join(ORDERS)} or {RANDOM}.",
        ),
    ] = None,
    arguments: Annotated[
        _Repeated,
        option(
            "OP=A,B",
            "Give a function's parameters in order, as in encaps=pk[],ct[],ss[],n. Repeatable.",
        ),
    ] = None,
    size: Annotated[
        _Repeated,
        option(
            "FIELD=BYTES",
            "Give the size of one item's pk, sk, ct, ss or sig, or of its keygen-coins, "
            "encaps-coins or sign-coins, as a number or a C expression. Repeatable.",
        ),
    ] = None,
    subroutine: Annotated[
        _Repeated,
        option(
            "PATH",
            "Choose the version of a SUPERCOP subroutine that the code calls, as in "
            "crypto_sort/int32/avx2. Repeatable.",
        ),
    ] = None,
    kat: Annotated[
        str,
        option(
            "FILE",
            f"The authors' .rsp file of known answers, or '{NO_KAT}' to ignore the known answers "
            "that come with the code.",
        ),
    ] = "",
    constant_time: Annotated[
        bool,
        typer.Option(
            "--constant-time",
            help="Declare that the code takes constant time, so that a leak fails `check "
            "--constant-time`.",
        ),
    ] = False,
    target: options.Target = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Make a plug-in of unmodified source code, a built library or one routine, and check it.

    The code runs with your rights. If it passes, it is saved in the folder of your plug-ins, which
    PQBATCH_PLUGINS can name, and `list` and `run` then know it.
    """
    launch = options.launch(target, "", timeout)
    if not (folder or library):
        raise InputError("name the folder of the code, or a built library with --library")
    if same_as and not routine:
        raise InputError("--same-as is for --routine; a scheme's implementations must always agree")
    hints = Hints(
        primitive=name.lower().partition("/")[0],
        library=library,
        routine=routine,
        same_as=same_as.strip().lower().rpartition("/")[2],
        layout=layout.strip().lower(),
        lanes=lanes,
        baseline=baseline.strip().lower(),
        sources=tuple(source or ()),
        headers=tuple(header or ()),
        subroutines=tuple(each.strip("/") for each in subroutine or ()),
        functions=_assignments("--function", function, [*ORDERS, RANDOM]),
        arguments=_assignments("--arguments", arguments, ORDERS),
        sizes=_assignments("--size", size, [*SIZE_MACROS, *_COINS]),
        kat=kat,
        claims_constant_time=constant_time,
    )
    compilers, texts = [*dict.fromkeys(cc or [""])], [*dict.fromkeys(cflags or [""])]
    flag_sets = [split_words("--cflags", text) for text in texts]
    for command in compilers:
        Compiler(launch.target, command)  # a missing one is refused before any build
    suffixes = naming.build_suffixes(compilers, texts)
    from pqbatch.wrap.jobs import Job

    statuses = []
    builds = itertools.product(compilers, flag_sets)
    for (command, flags), suffix in zip(builds, suffixes, strict=True):
        job = Job(folder, name.lower(), replace(hints, compiler=command), flags, suffix)
        try:
            statuses.append(_sanitize(job, launch) if sanitize else _add(job, launch))
        except BuildError as error:
            if not suffix:
                raise
            say(f"error: {shlex.join([command or 'cc', *flags])}: {error}")
            statuses.append(ExitStatus.BAD_INPUT)
    return ExitStatus.WRONG if ExitStatus.WRONG in statuses else max(statuses)


def _assignments(option: str, texts: _Repeated, keys: Collection[str]) -> dict[str, str]:
    values = {}
    for text in texts or ():
        key, _, value = (part.strip() for part in text.partition("="))
        if not value:
            raise InputError(f"{option} takes NAME=VALUE, with NAME one of {', '.join(keys)}")
        if key.lower() not in keys:
            raise unknown_name(f"name in {option}", key, keys)
        values[key.lower()] = value
    return values


def _add(job: "Job", launch: Launch, keep: bool = True) -> ExitStatus:
    try:
        return max(_report(wrapped, launch, keep) for wrapped in job.run(launch, keep))
    except FaultError as fault:  # before it could be checked
        fault.repeat = ()
        say(fault.explain("No plug-in was added."))
        return ExitStatus.WRONG


def _report(wrapped: "Wrapped", launch: Launch, keep: bool) -> ExitStatus:
    print_verdict(wrapped.implementation.configure(), wrapped.verdict)
    for note in wrapped.notes:
        say(one_line(note))
    if not keep:
        if wrapped.verdict.status == "skipped":
            raise UnavailableError(f"the sanitizers saw nothing, since {wrapped.verdict.detail}")
        return exit_status(wrapped.verdict.fault)
    remarks = {
        "skipped": ", unchecked: it is checked wherever it can run",
        "failed": ". Neither gets a time until one is mended, unwrapped or named as the reference.",
    }
    remark = remarks.get(wrapped.verdict.status, "")
    say(f"Saved as {wrapped.path}{remark}" if wrapped.path else "No plug-in was added.")
    is_from_source = wrapped.implementation.plugin.flags and not wrapped.implementation.library
    if wrapped.verdict.fault and is_from_source and not launch.target:
        say("If you suspect a memory error, --sanitize will look for one.")
    return exit_status(wrapped.path is None or wrapped.verdict.fault)


def _sanitize(job: "Job", launch: Launch) -> ExitStatus:
    with tempfile.NamedTemporaryFile(prefix="pqbatch-sanitizers-") as log:
        sanitizers = Sanitizers(job.hints.compiler, launch, Path(log.name))
        sanitized = replace(job, flags=[*sanitizers.flags, *job.flags])
        status = _add(sanitized, sanitizers.launch, keep=False)
        findings = sanitizers.findings()
    if findings:
        say("\n  ".join(["error: the sanitizers found faults", *findings]))
    else:
        say("The sanitizers found nothing. A sanitized build is not saved.")
    return exit_status(status or findings)
