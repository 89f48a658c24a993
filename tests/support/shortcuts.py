"""What a test can ask to have left out. Each would take most of a run of toy plug-ins.

None applies unless the test names it; see tests/README.md. As a program, this file takes the names
with commas between them, and then the arguments of `pqbatch`.
"""

import math
import sys
from pathlib import Path


def blank_pictures(patch):
    """Our code still draws each plot, but matplotlib renders none: every picture is empty."""
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    patch(Figure, "savefig", lambda *_, **__: None)
    patch(ConstrainedLayoutEngine, "execute", lambda *_, **__: None)


def few_inputs(patch):
    """A timed case goes round 33 items, however busy the machine is."""
    from pqbatch.measure import dealing

    patch(dealing, "MOST_ITEMS", 33)
    patch(dealing, "USUAL_DEAL_S", dealing.DEAL_S)


def fewest_rounds(patch):
    """A run plans the least that yields ratios, whatever its budget and the machine's load."""
    from pqbatch.measure import budget

    patch(budget, "allot", lambda groups, _: {n: g.ample_efforts[-1] for n, g in groups.items()})
    patch(budget, "cases_over_budget", lambda *_: ([], 0))


def no_extra_processes(patch):
    """A run does not spend the rest of its budget on narrowing its intervals."""
    from pqbatch.measure import budget

    patch(budget, "PRECISE_ENOUGH", ((budget.PLANNED_PROCESSES, math.inf),))


def few_requests(patch):
    """`advise` simulates 10,000 requests."""
    from pqbatch.serving import queue

    patch(queue, "REQUESTS", 10_000)


def least_check(patch):
    """Only --thorough runs the parts of a check that share a time, so the clock decides nothing."""
    from pqbatch.check import allowance

    for name in ("SPOILING_S", "WHOLE_SPOILING_S", "REST_S"):
        patch(allowance, name, 0)


def no_built_ins(patch):
    """Only the plug-ins in PQBATCH_PLUGINS are found."""
    from pqbatch.base import paths

    patch(paths, "built_in_plugins", lambda target="": Path(__file__).with_name("absent"))


SHORTCUTS = {
    shortcut.__name__: shortcut
    for shortcut in (
        blank_pictures,
        few_inputs,
        fewest_rounds,
        no_extra_processes,
        few_requests,
        least_check,
        no_built_ins,
    )
}
SHORT_TIMING = ("few_inputs", "fewest_rounds", "no_extra_processes")


def replace(owner, name, value):
    """Like setattr, but it fails if there is nothing to replace."""
    getattr(owner, name)
    setattr(owner, name, value)


def known(names):
    if unknown := set(names) - SHORTCUTS.keys():
        raise ValueError(f"no shortcut {min(unknown)}; there are {', '.join(SHORTCUTS)}")
    return set(names)


def named_by(marks):
    """Return the shortcuts of a test, given its marks from the module's to its own."""
    names = set()
    for mark in marks:
        names = _changed(names, *mark.args, **mark.kwargs)
    return names


def _changed(names, /, *more, without=None):
    if without and without not in names:
        raise ValueError(f"without={without!r} names no shortcut that the test would have")
    return (names | known(more)) - {without}


def take_here(monkeypatch, *names):
    """Take them in the test's own process, until the test ends."""
    for name in known(names):
        SHORTCUTS[name](monkeypatch.setattr)


def command(names):
    """Return what stands for `pqbatch` on a command line."""
    if not names:
        return [str(Path(sys.executable).with_name("pqbatch"))]
    return [sys.executable, __file__, ",".join(sorted(names))]


def run(names, arguments):
    """Take them for good, and become the command."""
    from pqbatch import cli

    for name in known(names):
        SHORTCUTS[name](replace)
    sys.argv = ["pqbatch", *arguments]
    cli.main()


if __name__ == "__main__":
    run(sys.argv[1].split(","), sys.argv[2:])
