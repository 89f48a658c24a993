"""Whose outputs an implementation is held to."""

from collections.abc import Iterator

from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration, Implementation


def rivals(implementation: Implementation, catalog: Catalog) -> list[Implementation]:
    """Return all of its primitive and form, plainest first. Code without lanes cannot mix them up,
    and code whose secret key is a seed cannot take another's keys. A form's namesake leads."""
    form, every = implementation.form, catalog.of_primitive(implementation.primitive)
    alike = (each for each in every if each.form == form)
    return sorted(
        alike, key=lambda each: (each.name != form, bool(each.seed_bytes), each.lanes > 1)
    )


def judges(
    configuration: Configuration,
    catalog: Catalog,
    first: Implementation | None,
    operation: str = "",
) -> Iterator[Implementation]:
    """Yield those that have the operation and the knobs that change its outputs, the most trusted
    first: `first`, then each plainer rival, and last the implementation itself."""
    own, knobs = configuration.implementation, configuration.output_settings().keys()
    for judge in filter(None, [first, *rivals(own, catalog)]):
        if judge is own:
            break
        has_operation = not operation or kinds.plain_name(operation) in judge.operations
        if has_operation and knobs <= judge.knobs.keys():
            yield judge
    yield own


def trusted_reference(
    configuration: Configuration, catalog: Catalog, operation: str = ""
) -> Configuration:
    """Return the first judge that can run here, without checking it."""
    own = configuration.implementation
    declared = catalog.reference_of(catalog.primitive(own.primitive))
    listed = judges(configuration, catalog, declared, operation)
    judge = next(each for each in listed if each is own or not catalog.why_not_runnable(each))
    return configuration.judged_by(judge)


def is_declared(judge: str, catalog: Catalog) -> bool:
    """Say whether PRIMITIVE/IMPLEMENTATION is the reference that its scheme's data names."""
    primitive, _, name = judge.partition("/")
    return catalog.primitive(primitive).reference == name
