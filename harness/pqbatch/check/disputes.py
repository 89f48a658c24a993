"""Who is to blame when two implementations disagree."""

from pqbatch.base import paths
from pqbatch.check.references import is_declared
from pqbatch.errors import DisagreementError, DisputeError, FaultError
from pqbatch.plugins.catalog import Catalog


def is_dispute(fault: FaultError, catalog: Catalog) -> bool:
    """Say whether it rests on the word of an implementation that nobody has vouched for."""
    if not isinstance(fault, DisagreementError) or fault.judge == fault.culprit:
        return False
    return not is_declared(fault.judge, catalog)


def both_faults(fault: FaultError, catalog: Catalog) -> tuple[FaultError, FaultError]:
    """Return a dispute as the culprit's fault and as its judge's."""
    assert isinstance(fault, DisagreementError)
    primitive = catalog.primitive(fault.culprit.partition("/")[0])
    advice = f"{primitive.name}'s reference cannot judge that operation or knob."
    if not primitive.reference:
        keys = f'kind = "{primitive.kind.name}", reference = "NAME"'
        table = f'primitives."{primitive.name}" = {{ {keys} }}'
        advice = (
            f"To name the one to trust, put the lines `format_version = 1` and `{table}` in a "
            f".toml file in {paths.user_plugins()}, or add that reference to its data there."
        )
    evidence = [fault.headline.replace("the reference ", "", 1), *fault.evidence, advice]

    def against(culprit: str, other: str) -> FaultError:
        what = f"disagrees with {other}, and either may be wrong"
        return DisputeError(culprit, what, *evidence, repeat=fault.repeat)

    return against(fault.culprit, fault.judge), against(fault.judge, fault.culprit)
