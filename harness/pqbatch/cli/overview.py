"""Every command with its summary and examples, grouped by job, and the text of `pqbatch --help`."""

from collections.abc import Iterable
from typing import NamedTuple

from pqbatch.errors import command_line


class Entry(NamedTuple):
    name: str
    summary: str  # up to 67 characters, for a screen of 80 columns
    examples: tuple[str, ...] = ()  # what follows the name; the overview shows the first
    subcommands: tuple["Entry", ...] = ()

    def example_lines(self) -> list[str]:
        """Return its examples, or the first of each subcommand, without the program's name."""
        tails = self.examples or [each.example_lines()[0] for each in self.subcommands]
        return [f"{self.name} {tail}".strip() for tail in tails]


_KAT = (
    Entry(
        "check",
        "Hold implementations to every record of a file.",
        ("saber PQCkemKAT_2304.rsp", "'slh-dsa-*' prompt.json --expected results.json"),
    ),
    Entry(
        "generate",
        "Write a known-answer file, or its digests.",
        ("saber --out saber.rsp", "ml-kem-768 --format digests"),
    ),
)
_EXPORT = (
    Entry("supercop", "Write built-in schemes as SUPERCOP folders.", ("~/supercop saber",)),
    Entry("gbench", "Write a run as Google Benchmark's JSON.", ("my-run --out my-run.json",)),
    Entry("pqm4", "Write a run as pqm4's tables.", ("my-run --format md",)),
)

JOBS = {
    "Compare batch sizes and implementations": (
        Entry(
            "list",
            "Show what there is, and what runs on this machine.",
            ("saber", "'ml-kem-*'", "'*/avx2*' --json"),
        ),
        Entry(
            "run",
            "Check and time. With no arguments, it runs the quick suite.",
            (
                "saber --op encaps --batch 1,4,8 --out my-run",
                "ml-kem-768 --batch 1 --baseline portable",
            ),
        ),
        Entry(
            "advise",
            "Choose a server's batch size for a latency budget.",
            ("my-run --latency 500us --rate 20000",),
        ),
        Entry(
            "tune",
            "Find the best number of threads, or the best value of a setting.",
            ("saber/avx2-x4 --batch 256 --threads 1,2,4",),
        ),
        Entry(
            "profile",
            "Measure stack use, code size and the share of time in hashing.",
            ("saber --op encaps",),
        ),
    ),
    "Reproduce a paper, or write one": (
        Entry(
            "reproduce",
            "Measure what a paper claims, and give a verdict on each claim.",
            ("saberx4 --quick", "my-paper.toml"),
        ),
        Entry(
            "report",
            "Show all of a stored run, or make a paper's tables and plots of it.",
            (
                "my-run --format latex",
                "my-run --only saber --baseline avx2 --format md",
                "my-run --files for-print --width lncs",
            ),
        ),
    ),
    "Check and time your own code": (
        Entry(
            "wrap",
            "Add unmodified source code, a built library, or one routine.",
            (
                "PQClean/crypto_kem/ml-kem-768/avx2",
                "my-saber --lanes 4 --name saber/mine-x4",
                "--library liboqs/build",
                "src --routine 'ntt(inout int16[256] < 3329)' --name ntt/mine",
            ),
        ),
        Entry(
            "peers",
            "Add OpenSSL, liboqs and other libraries to compare with.",
            ("ml-kem-768", "--list", "aws-lc"),
        ),
        Entry("unwrap", "Remove code that wrap or peers added.", ("saber/pqclean-avx2",)),
        Entry("new", "Start a plug-in of your own from a small working one.", ("my-kernel",)),
        Entry(
            "check",
            "Check that code is correct, or that it takes constant time.",
            ("saber", "saber/avx2-x4 --batch 5 --seed 7", "ml-kem-768 --constant-time"),
        ),
        Entry("kat", "Check or generate known-answer files.", subcommands=_KAT),
    ),
    "Gate CI": (
        Entry(
            "regress",
            "Fail if a change made the code wrong or slower.",
            ("main --only saber", "v1.0 v1.1 --metric instructions --out verdict"),
        ),
    ),
    "Use results from other days, machines and tools": (
        Entry(
            "compare",
            "Set two stored runs side by side.",
            ("monday friday", "monday friday --fail-above 10%"),
        ),
        Entry("merge", "Join several runs into one.", ("shard-1 shard-2 --out both",)),
        Entry(
            "import",
            "Read results of Google Benchmark, SUPERCOP, pqm4 or liboqs.",
            ("benchmarks.csv --out from-pqm4", "data.gz --only 'saber*' --out from-supercop"),
        ),
        Entry("export", "Write code or results in those tools' formats.", subcommands=_EXPORT),
    ),
}
COMMANDS = {entry.name: entry for entries in JOBS.values() for entry in entries}


def as_typed(examples: Iterable[str]) -> list[str]:
    return [f"{command_line([])} {example}" for example in examples]


def overview() -> str:
    lines = [
        f"Usage: {command_line([])} COMMAND [ARGS]...",
        "",
        "pqbatch checks post-quantum code, and measures what batching buys it.",
    ]
    width = max(map(len, COMMANDS))
    for job, entries in JOBS.items():
        lines += ["", f"{job}:"]
        for entry in entries:
            example = as_typed(entry.example_lines())[0]
            lines += [f"  {entry.name:{width}}  {entry.summary}", f"  {'':{width}}  $ {example}"]
    lines += [
        "",
        "Options:",
        "  -h, --help  Show this overview, or after a COMMAND its options and examples.",
        "  --version   Show the version.",
        "",
        "Exit status: 0 fine, 1 an implementation is wrong or crashed, 2 bad usage or",
        "input, 3 slower, 4 inconclusive or not comparable.",
    ]
    return "\n".join(lines)
