"""The time that a method's operation counts predict, from the measured cost of each operation."""

from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog

# Enough that the call's own cost does not show beside a sum.
_GROUPS_OF_LANES = 16


def prediction_terms(case: Case, catalog: Catalog) -> dict[Case, float]:
    """Return the cases that time the operations, each with how many of its items one item needs.

    FAMILY-SET/METHOD-BACKEND has the counts of METHOD, in groups of lanes. They are priced by
    OTHER-SET/BACKEND with the same knobs; if one of those is missing, there is no prediction.
    """
    implementation = case.implementation
    parameter_set = implementation.primitive.partition("-")[2]
    method, _, backend = implementation.name.partition("-")
    counts = catalog.primitive(implementation.primitive).counts.get(method, ())
    groups = -(-case.batch // implementation.lanes)
    terms = {}
    for count in counts if case.threads == 1 else ():
        timer = catalog.implementations.get(f"{count.family}-{parameter_set}/{backend}")
        if timer is None or count.operation not in timer.operations:
            return {}
        configuration = timer.configure(dict(case.configuration.settings))
        term = Case(configuration, count.operation, _GROUPS_OF_LANES * timer.lanes)
        terms[term] = count.at(groups) * timer.lanes / case.batch
    return terms
