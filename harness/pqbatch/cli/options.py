"""Options that several commands share, and the reading of their values."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from pqbatch.base.progress import say
from pqbatch.errors import InputError, unknown_name
from pqbatch.measure.request import DEFAULT_BUDGET_S, Request
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import DEFAULT_TIMEOUT_S, Launch

DEFAULT_TIMEOUT = f"{DEFAULT_TIMEOUT_S:g}s"
EVERYTHING = ("*",)


def option(metavar: str, text: str, *names: str, **limits: Any) -> Any:
    """Declare an option that takes a value. Unless it is named, it has its parameter's name."""
    return typer.Option(*names, metavar=metavar, help=text, **limits)


Patterns = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PATTERN]...",
        help="Implementations by name or glob, as in saber/avx2-x4 or 'ml-kem-*/avx2*'. A name "
        "without a slash, such as saber, means all its implementations. `list` shows the "
        "names.",
    ),
]
Batches = Annotated[
    list[str] | None, option("N,N", "The numbers of items in one call, as in 1,4,8.", "--batch")
]
Operations = Annotated[
    list[str] | None, option("A,B", "Only these operations, as in encaps,decaps.", "--op")
]
Threads = Annotated[
    list[str] | None,
    option("N,N", "The numbers of threads to split each batch among, as in 1,2,4.", "--threads"),
]
Budget = Annotated[
    str | None,
    option(
        "TIME",
        "The most time to spend on timing, as in 90s or 5m. More time gives narrower "
        "intervals. Checking comes on top, and may take longer for slow signatures. "
        f"[default: {DEFAULT_BUDGET_S:g}s, or more if a GPU needs it]",
    ),
]
RunFolder = Annotated[
    Path | None, option("DIR", "The new folder for the results. [default: results/runs/DATE-TIME]")
]
OutFile = Annotated[
    Path | None, option("FILE", "Write to this new file instead of standard output.")
]
FilesFolder = Annotated[
    Path | None,
    option(
        "DIR",
        "Also write each table as Markdown, CSV and LaTeX, and each plot as PDF, SVG and PNG, "
        "into a new folder.",
    ),
]
Knobs = Annotated[
    list[str] | None,
    option(
        "K=V,V",
        "Set the knob K to each of these values. A knob is a setting of an implementation, "
        "and `list PATTERN` shows them. Repeat it for other knobs.",
        "--knob",
    ),
]
Seed = Annotated[
    int | None,
    option(
        "S",
        "Seed the inputs and the order of the calls, to repeat an earlier command. [default: "
        "random]",
        min=0,
        max=2**63,
    ),
]
Emulator = Annotated[
    str,
    option(
        "COMMAND",
        "Run the code under this emulator, as in 'qemu-x86_64 -cpu Nehalem'. Emulated code "
        "is never timed.",
    ),
]
Target = Annotated[
    str,
    option(
        "ARCH",
        "With aarch64, use the ARM code that `make arm` built, under qemu. [default: this machine]",
    ),
]
Timeout = Annotated[
    str, option("TIME", "A call counts as hung when it has taken this much longer than expected.")
]

_SECONDS = {"us": 1e-6, "ms": 1e-3, "": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}
_LONGEST_S = 7 * 24 * 3600


def parse_seconds(flag: str, text: str) -> float:
    plain = (
        text.strip()
        .lower()
        .replace("\N{MICRO SIGN}", "u")
        .replace("\N{GREEK SMALL LETTER MU}", "u")
    )
    match = re.fullmatch(r"(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+)\s*([a-z]*)", plain)
    seconds = float(match[1]) * _SECONDS.get(match[2], 0) if match else 0
    if not 0 < seconds <= _LONGEST_S:
        raise InputError(f"{flag} takes a time up to a week, like 90s, 5m or 1h, not {text!r}")
    return seconds


def parse_choice(what: str, text: str, choices: Collection[str]) -> str:
    if (choice := text.strip().lower()) not in choices:
        raise unknown_name(what, text, choices)
    return choice


def parse_list(flag: str, texts: Sequence[str] | None) -> tuple[str, ...]:
    words = [word.strip().lower() for text in texts or () for word in text.split(",")]
    if texts and not any(words):
        raise InputError(f"{flag} needs a value")
    return tuple(dict.fromkeys(filter(None, words)))


def parse_counts(flag: str, texts: Sequence[str] | None) -> tuple[int, ...]:
    words = parse_list(flag, texts)
    for word in words:
        if re.fullmatch(r"0\d\d", word):
            raise InputError(f"{flag} takes a list like 1,4,1024, with no comma inside a number")
        if not re.fullmatch(r"0*[1-9][0-9]{0,99}", word):
            raise InputError(f"{flag} takes whole numbers of at least 1, like 1,4,8, not {word!r}")
    return tuple(sorted(set(map(int, words))))


def parse_knobs(texts: Sequence[str] | None) -> dict[str, tuple[str, ...]]:
    values: dict[str, list[str]] = {}
    for text in texts or ():
        name, equals, listed = text.partition("=")
        if not equals:
            raise InputError(f"--knob takes NAME=VALUE or NAME=VALUE,VALUE, not {text!r}")
        values.setdefault(name.strip().lower(), []).append(listed)
    return {name: parse_list(f"--knob {name}", listed) for name, listed in values.items()}


def request(
    patterns: Sequence[str] | None,
    operations: Sequence[str] | None,
    batches: Sequence[str] | None,
    threads: Sequence[str] | None,
    knobs: Sequence[str] | None,
    budget: str | None,
) -> Request:
    return Request(
        patterns=tuple(patterns or ()),
        operations=parse_list("--op", operations),
        batches=parse_counts("--batch", batches),
        threads=parse_counts("--threads", threads),
        knobs=parse_knobs(knobs),
        budget_s=DEFAULT_BUDGET_S if budget is None else parse_seconds("--budget", budget),
        is_budget_default=budget is None,
    )


def launch(target: str, emulator: str, timeout: str) -> Launch:
    return Launch.on(target.strip().lower(), emulator.strip(), parse_seconds("--timeout", timeout))


def open_catalog(target: str, emulator: str, timeout: str, patterns: Sequence[str] = ()) -> Catalog:
    """A broken plug-in is left out. That fails the command only if a pattern names it."""
    catalog = Catalog.discover(launch(target, emulator, timeout))
    catalog.answer_for(patterns)
    for broken in catalog.broken:
        is_named = broken in catalog.load_faults
        say(f"{'error' if is_named else 'warning'}: {broken}\n  It is left out.")
    return catalog
