"""Claims about numbers of operations, which a scheme's data gives exactly."""

import functools
from collections.abc import Sequence

from pqbatch.errors import InputError, unknown_name
from pqbatch.papers.paper import Exhibit
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.primitives import Count
from pqbatch.plugins.runner import Launch
from pqbatch.report.table import Table


@functools.cache
def _schemes() -> Catalog:
    return Catalog.schemes_only(Launch())


def _methods(case: CaseName) -> dict[str, tuple[Count, ...]]:
    try:
        return dict(_schemes().primitive(case.primitive).counts)
    except KeyError:
        raise InputError(f"no scheme's data describes {case.primitive}") from None


def operations(case: CaseName, counted: Sequence[str]) -> int:
    """Return how many of those operations one call takes. METHOD-BACKEND has METHOD's counts."""
    methods, method = _methods(case), case.implementation.partition("-")[0]
    if method not in methods:
        raise unknown_name("method with counts", method, methods)
    known = {count.operation for count in methods[method]}
    for name in set(counted) - known:
        raise unknown_name("counted operation", name, known)
    total = sum(count.at(case.batch) for count in methods[method] if count.operation in counted)
    if total < 1:
        raise InputError(f"{case} counts {total} of {', '.join(counted)}, which gives no ratio")
    return total


def counts_table(exhibit: Exhibit) -> Table:
    case = exhibit.claims[0].pairs[0].case
    formulas = {
        method: {count.operation: _formula(count.coefficients) for count in counts}
        for method, counts in _methods(case).items()
    }
    names = list(dict.fromkeys(name for each in formulas.values() for name in each))
    rows = [[method, *(each.get(name, "0") for name in names)] for method, each in formulas.items()]
    title = f"Operations of each method of {case.primitive}, for n items"
    return Table(title, ["method", *names], "l" + "r" * len(names), rows)


def _formula(coefficients: Sequence[int]) -> str:
    def term(power: int, factor: int) -> str:
        variable = {0: "", 1: "n"}.get(power, f"n^{power}")
        size = "" if variable and abs(factor) == 1 else abs(factor)
        return f"{'-' if factor < 0 else '+'} {size}{variable}"

    terms = [term(power, factor) for power, factor in enumerate(coefficients) if factor]
    return " ".join(reversed(terms)).removeprefix("+ ")
