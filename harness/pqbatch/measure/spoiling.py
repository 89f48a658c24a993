"""Gives a case spoiled items in every position, in the very calls that will be timed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

from pqbatch.check import crafted
from pqbatch.check.alterations import spread
from pqbatch.check.batches import mixed_circle
from pqbatch.check.oracle import Example, Oracle
from pqbatch.check.spoiler import Spoiler
from pqbatch.check.verdict import Verdict
from pqbatch.measure.bench import Bench, Calls, Slice
from pqbatch.measure.dealing import Dealer
from pqbatch.plugins import kinds
from pqbatch.plugins.case import Case
from pqbatch.plugins.execution import OK

_HONEST_ITEMS = 3
# For each case: the calls in which one position after another has the only spoiled item.
_LONE_ITEMS_S, _LARGEST_LONE_BATCH = 0.2, 1024


def is_needed(case: Case, verdict: Verdict) -> bool:
    """The check has done a batch of 1, and every timed call has its honest items compared."""
    assert verdict.scheme
    name = kinds.plain_name(case.operation_name)
    is_refused = any(
        name in each.operations and each.status != OK for each in verdict.scheme.crafted
    )
    return case.batch > 1 and (is_refused or name in case.implementation.kind.spoiled)


def rehearse(
    bench: Bench, case: Case, dealer: Dealer, verdict: Verdict, call_s: float, seed: int
) -> None:
    """Raise a FaultError if any item of any call is wrong."""
    dealt = dealer.deal(
        case.operation, [0], min(_HONEST_ITEMS, dealer.affordable(1, _HONEST_ITEMS))
    )
    (honest,) = dealt.decks
    spoiled = list(_spoiled(case, dealer.oracle, honest[0], verdict, seed))

    def turn(deck: Sequence[Example], starts: Sequence[int]) -> None:
        bench.load({case: replace(dealt, decks=[deck])})
        bench.round([Slice(case, Calls(start, 1)) for start in starts], call_s * len(starts))
        bench.unload()

    if not spoiled:
        return
    circle = mixed_circle(spoiled, honest)
    turn(circle, range(len(circle)))
    positions = list(islice(spread(case.batch), int(_LONE_ITEMS_S / call_s)))
    if positions and case.batch <= _LARGEST_LONE_BATCH:
        lone = [spoiled[0], *islice(cycle(honest), case.batch - 1)]
        turn(lone, [-position % case.batch for position in positions])


def _spoiled(
    case: Case, oracle: Oracle, honest: Example, verdict: Verdict, seed: int
) -> Iterator[Example]:
    assert verdict.scheme
    operation = case.operation
    spoiler = Spoiler(oracle, operation, verdict.scheme, seed)
    yield from (spoiler.sample(name, honest) for name in spoiler.fields(operation))
    for each in verdict.scheme.crafted:
        if (
            each.edit
            and each.status != OK
            and crafted.fits(each, case.implementation)
            and kinds.plain_name(operation.name) in each.operations
            and each.edit.field not in operation.shared_inputs
            and each.input_check not in verdict.omitted_checks(operation.name)
        ):
            yield next(crafted.edited(each, operation, oracle, honest))
