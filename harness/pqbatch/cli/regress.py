"""pqbatch regress"""

import itertools
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pqbatch.base import fileio
from pqbatch.base.progress import say
from pqbatch.cli import options
from pqbatch.cli.options import option
from pqbatch.errors import InputError
from pqbatch.gate.config import parse_percent
from pqbatch.gate.selectors import Selector
from pqbatch.plugins.machine import Machine
from pqbatch.plugins.randomness import fresh_seed
from pqbatch.results.columns import METRICS, TIME

_DEFAULT_BUDGET = "120s"
_ON_INCONCLUSIVE = ("fail", "warn")


def command(
    base: Annotated[
        str,
        typer.Argument(
            metavar="BASE", help="The old version: a git revision, or a folder of plug-ins."
        ),
    ],
    head: Annotated[
        str | None,
        typer.Argument(
            metavar="[HEAD]", help="The new version, in the same form. [default: the working tree]"
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        option(
            "PATTERN",
            "Run only the cases that match, as in mykem or 'mykem/avx2 decaps batch=1'. If none "
            "in pqbatch.toml matches, the pattern is tried on the default cases. Repeatable. "
            "[default: all in pqbatch.toml]",
        ),
    ] = None,
    op: options.Operations = None,
    batch: options.Batches = None,
    threshold: Annotated[
        str | None,
        option(
            "PERCENT",
            "The smallest change that counts as slower or faster, for every case. [default: as "
            "pqbatch.toml says, or else 3%]",
        ),
    ] = None,
    metric: Annotated[
        str,
        option(
            "M",
            "What to compare: time or instructions. Counts of instructions do not vary with the "
            "machine's load.",
        ),
    ] = TIME,
    on_inconclusive: Annotated[
        str,
        option(
            "fail|warn",
            "What to do if the gate cannot decide: fail with status 4, or warn and pass.",
        ),
    ] = "fail",
    budget: Annotated[
        str, option("TIME", "The most time to spend on timing. Building and checking come on top.")
    ] = _DEFAULT_BUDGET,
    out: Annotated[
        Path | None,
        option("DIR", "Also write the verdict into this folder as Markdown, JUnit XML and JSON."),
    ] = None,
    config: Annotated[
        Path | None,
        option(
            "FILE", "The file that says what to build and measure. [default: HEAD's pqbatch.toml]"
        ),
    ] = None,
    seed: options.Seed = None,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Build and check two versions, time them in turns, and fail if HEAD is wrong or slower.

    A case is one operation of one implementation at one batch size. The exit status is 1 if HEAD is
    wrong, crashes, does not build or has lost a case. Otherwise it is 3 if any case is slower, 4 if
    any is inconclusive, and else 0. The builds run with your rights.
    """
    from pqbatch.gate import files, summary
    from pqbatch.gate.regress import Question, regress

    question = Question(
        base=base,
        head=head,
        only=_selectors(only, op, batch),
        threshold=None if threshold is None else parse_percent("--threshold", threshold),
        metric=options.parse_choice("metric", metric, METRICS),
        budget_s=options.parse_seconds("--budget", budget),
        tolerates_inconclusive=options.parse_choice("action", on_inconclusive, _ON_INCONCLUSIVE)
        == "warn",
        config_file=config,
        seed=fresh_seed() if seed is None else seed,
        launch=options.launch(target, emulator, timeout),
    )
    if question.metric == TIME and question.launch.emulator:
        raise InputError("emulated time is no measurement; add --metric instructions")
    if question.metric == TIME:
        Machine.probe(question.launch).refuse_hidden_emulator()
    with fileio.locked(out) if out else nullcontext():
        if out:
            files.prepare(out)
        answer = regress(question)
        try:
            if out:
                files.write(answer, out)
        finally:  # a full disk does not cost the verdict
            print(summary.terminal(answer), end="", flush=True)
    if answer.status != answer.verdict:
        say("warning: the gate could not decide, and passes because of --on-inconclusive warn")
    return answer.status


def _selectors(
    only: Sequence[str] | None, operations: Sequence[str] | None, batches: Sequence[str] | None
) -> list[Selector]:
    if not (only or operations or batches):
        return []
    axes = itertools.product(
        map(Selector.parse, only or ["*"]),
        options.parse_list("--op", operations) or [""],
        options.parse_counts("--batch", batches) or [0],
    )
    return [replace(s, operation=name or s.operation, batch=n or s.batch) for s, name, n in axes]
