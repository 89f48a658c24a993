"""Checks many configurations. Nothing is timed, so primitives share the machine."""

from collections.abc import Iterable, Iterator
from multiprocessing.pool import ThreadPool

from pqbatch.base.progress import stage
from pqbatch.check.checker import Checker
from pqbatch.check.examination import Depth
from pqbatch.check.verdict import Verdict
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration
from pqbatch.plugins.machine import usable_cores


def check_all(
    catalog: Catalog,
    configurations: Iterable[Configuration],
    seed: int,
    depth: Depth,
    title: str = "checking",
) -> Iterator[tuple[Configuration, Verdict]]:
    """Yield each one's verdict, and that of any judge whose failure stands in their way."""
    groups: dict[str, list[Configuration]] = {}
    for each in dict.fromkeys(configurations):
        groups.setdefault(each.implementation.primitive, []).append(each)

    def check_group(group: list[Configuration]) -> dict[Configuration, Verdict]:
        with Checker(catalog, seed, depth) as checker:
            for configuration in group:
                checker.check(configuration)
        return checker.verdicts

    crowded = []
    # One more than the cores, since two threads that both need Python take turns on one of them.
    with (
        ThreadPool(usable_cores() + 1) as pool,
        stage(title, len(groups), "primitives") as progress,
    ):
        results = pool.imap(check_group, groups.values())
        for primitive, group in groups.items():
            progress.begin(primitive)
            verdicts = next(results)
            if any(_found_it_busy(verdict) for verdict in verdicts.values()):
                crowded.append(group)
            else:
                yield from verdicts.items()
    for group in crowded:
        yield from check_group(group).items()


def _found_it_busy(verdict: Verdict) -> bool:
    """A card in exclusive mode says so while the check of another primitive has it."""
    return verdict.status == "skipped" and "busy" in verdict.detail
