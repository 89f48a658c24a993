"""SUPERCOP's data file, a line at a time: only one implementation's samples are ever held."""

import gzip
import re
import statistics
import zlib
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from pqbatch.base.text import decoding
from pqbatch.errors import InputError
from pqbatch.formats.importing.source import Source, operation_name
from pqbatch.results.statistics import stabilized_quartiles

MAX_LINE_CHARACTERS = 1 << 20
MAX_BLOCK_SAMPLES = 10_000_000
# version, host, ABI, date, operation, primitive and kind
RECORD = re.compile(r"\s*(\d{8}\S*)\s+(\S+)\s+(\S+)\s+(\d{8})\s+(crypto_\w+)\s+(\S+)\s+(\S+)\s*")

# The public-key operations, with what their plain `cycles` is of.
_PLAIN = {
    "crypto_kem": "run",
    "crypto_sign": "sign",
    "crypto_encrypt": "encrypt",
    "crypto_dh": "derive",
    "crypto_scalarmult": "multiply",
}
_DECRYPT = ("crypto_encrypt", "open")
_FACTS = ("implementation", "compiler", "cpuid", "cpucycles_implementation")
# These counters run at a fixed rate, or are clocks that are scaled to look like cycles.
_OFF_CORE = re.compile(r"tsc|vct|rdtime|mftb|stckf|monotonic|gettimeofday|mach|(amd64|x86)cpu")
_OFFSET = re.compile(r"[+-][0-9]{1,18}")
_OFFSETS = re.compile(rf"(?:{_OFFSET.pattern})+")
_WHOLE = re.compile(r"-?[0-9]{1,18}")
_ARCHITECTURES = {"amd64": "x86_64"}


@dataclass
class _Block:
    """The lines of one run of the measuring program."""

    prefix: tuple[str, ...] = ()
    facts: dict[str, list[str]] = field(default_factory=dict)
    # By kind and message length.
    samples: dict[tuple[str, str], "array[int]"] = field(default_factory=dict)
    held: int = 0
    last_count: int = 0  # of the samples on its latest line
    has_offsets: bool = False


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    opener: Callable[[Path, str], Any] = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # Compilers' messages are in the file, in any encoding.
        with decoding(opener(path, "rb")) as file:
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None


def read(source: Source) -> None:
    block = _Block()
    passed_over: set[str] = set()
    unwanted: tuple[str, ...] = ()  # how most lines of a large file begin
    failures = 0
    for number, line in enumerate(_lines(source.path), start=1):
        if line.startswith(unwanted) or not (record := RECORD.match(line)):
            continue
        operation, kind = record[5], record[7]
        is_measurement = kind == "cycles" or kind.endswith("_cycles")
        if operation not in _PLAIN:
            passed_over.add(operation)
            unwanted = (line[: record.start(6)],)
        elif kind == "try":
            failures += "fails" in line[record.end() :].split()[:2]
        elif is_measurement or kind in _FACTS:
            if kind == "implementation" or record.groups()[:6] != block.prefix:
                _add_rows(source, block)
                block = _Block(record.groups()[:6])
            words = line[record.end() :].split()
            if is_measurement:
                _measure(block, kind, words, line.endswith("\n"), f"{source.path}, line {number}")
            else:
                block.facts[kind] = words
    _add_rows(source, block)
    if others := ", ".join(sorted(passed_over)[:20]):
        source.note(f"Only public-key operations were imported; the file also has {others}.")
    if failures:
        source.note(f"Builds that failed SUPERCOP's checksums, and have no row: {failures}.")


def _lines(path: Path) -> Iterator[str]:
    with open_text(path) as file:
        while line := file.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS} characters")
            yield line


def _measure(block: _Block, kind: str, words: list[str], is_ended: bool, place: str) -> None:
    """Take `length centre samples`. The samples are offsets from the centre, or whole."""
    length, centre, *rest = words if len(words) > 1 else ("", "")
    has_offsets = len(rest) == 1 and bool(_OFFSETS.fullmatch(rest[0]))
    numbers = [centre, *([] if has_offsets else rest), *([] if length == "-" else [length])]
    if not all(map(_WHOLE.fullmatch, numbers)):
        raise InputError(f"{place}: {kind} is not followed by a length, a centre and samples")
    if has_offsets:
        samples = [int(centre) + int(offset) for offset in _OFFSET.findall(rest[0])]
    else:
        samples = [int(word) for word in rest or [centre]]  # a lone sample is its own median
    if not is_ended and len(samples) < block.last_count:
        raise InputError(f"{place}: the file is cut short within this line")
    block.held += len(samples)
    if block.held > MAX_BLOCK_SAMPLES:
        raise InputError(f"{place}: one implementation has over {MAX_BLOCK_SAMPLES} samples")
    block.samples.setdefault((kind, length), array("q")).extend(samples)
    block.last_count = len(samples)
    block.has_offsets |= has_offsets


def _add_rows(source: Source, block: _Block) -> None:
    if not block.samples:
        return
    version, host, abi, day, operation, name = block.prefix
    primitive, _, timing_class = name.partition("/")
    folder, cpuid, counter = (
        next(iter(block.facts.get(kind, [])), "-")
        for kind in ("implementation", "cpuid", "cpucycles_implementation")
    )
    implementation = "-".join(folder.split("/")[2:]) or "unknown"
    if not source.wants(primitive, implementation):
        return
    metric = "ticks" if _OFF_CORE.search(counter) else "cycles"
    if metric == "ticks":
        source.note(
            f"SUPERCOP's cycles from {counter} are shown as ticks: that counter does not follow "
            "the core's clock."
        )
    source.facts |= {"SUPERCOP": version, f"Counter on {host}": counter}
    # One name, such as rsa2048, may be a primitive of several operations.
    api = "" if operation in ("crypto_kem", "crypto_sign") else operation.removeprefix("crypto_")
    for (kind, length), samples in block.samples.items():
        stq1, stq2, stq3 = stabilized_quartiles(samples)
        step = kind.removesuffix("cycles").rstrip("_") or _PLAIN[operation]
        knobs = {
            "api": api,
            "class": timing_class,
            "message_bytes": "" if length == "-" else length,
        }
        figures = {"stq1": stq1, "stq2": stq2, "stq3": stq3, "least": min(samples)}
        figures |= {"most": max(samples)}
        # Each style keeps the statistic that its SUPERCOP published.
        figures[f"{metric}_per_item"] = stq2 if block.has_offsets else statistics.median(samples)
        source.add(
            _ARCHITECTURES.get(abi, abi),
            primitive=primitive,
            implementation=implementation,
            operation="decrypt" if (operation, step) == _DECRYPT else operation_name(step),
            knobs=" ".join(f"{knob}={value}" for knob, value in knobs.items() if value),
            metric=metric,
            machine=f"{host} ({abi})" if cpuid == "-" else f"{host} ({abi}, {cpuid.strip('_')})",
            build=" ".join(block.facts.get("compiler", [])),
            source_name=f"{operation} {name} {kind}",
            date=f"{day[:4]}-{day[4:6]}-{day[6:]}",
            revision=version,
            statistic="StQ2" if block.has_offsets else "median",
            observations=len(samples),
            # A counter that stepped back gives a negative sample.
            **{column: value for column, value in figures.items() if value > 0},
        )
