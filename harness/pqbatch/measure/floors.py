"""An operation's floor: the blocks that it needs, times the measured cost of a block."""

import re

from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog

# Enough that the call's own cost does not show.
_GROUPS_OF_LANES = 4


def floor_terms(case: Case, catalog: Catalog) -> dict[Case, float]:
    """Return the cases that time the blocks, each with how many of its items one item needs.

    A block is timed with the implementation of the same name less a final -xN, else with its
    reference. Code that shares no name with any of them, such as a peer's, has no floor.
    """
    implementation = case.implementation
    needs = catalog.primitive(implementation.primitive).floor.get(case.operation_name, {})
    instruction_set = re.sub(r"-x\d+$", "", implementation.name)  # -xN counts items
    namesakes = {name: catalog.implementations.get(f"{name}/{instruction_set}") for name in needs}
    if case.threads > 1 or not any(namesakes.values()):
        return {}
    terms = {}
    for name, namesake in namesakes.items():
        if not catalog.of_primitive(name):
            return {}
        primitive = catalog.primitive(name)
        timer = namesake or catalog.implementations.get(f"{name}/{primitive.reference}")
        if timer is None:
            return {}
        batch = primitive.full_batch.get(timer.name, _GROUPS_OF_LANES * timer.lanes)
        blocks = Case(timer.configure(), next(iter(timer.operations)), batch)
        terms[blocks] = needs[name] / primitive.blocks_per_item
    return terms
