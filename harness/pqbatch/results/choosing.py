"""The one rule by which a batch size, an implementation or a setting is recommended."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pqbatch.results.statistics import CONFIDENCE, LEAST_REAL_GAIN, Estimate

# The chance that any comparison among options that are all alike shows one to be better.
RISK = 0.005
# Less than this is not worth a larger batch or more threads.
NEAR_BEST = 1.05
# An option is ruled out once its 95% interval is under the first. With a margin of the second, such
# a gain would be shown.
_GAIN_IN_DOUBT, _MARGIN_TO_TELL = 1.10, 0.035

_Option = TypeVar("_Option")
# How many times as fast the first option is as the second, with an interval at that confidence.
Speedup = Callable[[_Option, _Option, float], Estimate]


@dataclass(frozen=True)
class Choice(Generic[_Option]):
    chosen: _Option
    better: list[_Option]  # all that were shown to beat the first option
    # If another may be much better than the chosen one: by how many times the budget must grow to
    # tell. It is infinite where there is no interval.
    more_budget: float = 0


def confidence_among(options: int) -> float:
    """Bonferroni's rule, for all pairs."""
    return 1 - 2 * RISK / max(1, math.comb(options, 2))


def is_shown(speedup: Estimate, least: float = LEAST_REAL_GAIN) -> bool:
    return speedup.low > 1 and speedup.value >= least


def choose(options: Sequence[_Option], speedup: Speedup[_Option]) -> Choice[_Option]:
    """Keep to the first option, unless others are shown to be better; then take the earliest of
    those that no other is shown to beat by much. So the plainest must come first."""
    first, *others = options
    confidence = confidence_among(len(options))
    better = [option for option in others if is_shown(speedup(option, first, confidence))]
    for option in better:
        rivals = [other for other in better if other is not option]
        if not any(is_shown(speedup(other, option, confidence), NEAR_BEST) for other in rivals):
            leads = (speedup(other, option, CONFIDENCE) for other in rivals)
            unproven = [lead for lead in leads if lead.value > _GAIN_IN_DOUBT]
            return Choice(option, better, max(map(_budget_to_tell, unproven), default=0))
    doubts = (_budget_to_tell(speedup(option, first, CONFIDENCE)) for option in others)
    return Choice(first, [], max(doubts, default=0))


def _budget_to_tell(speedup: Estimate) -> float:
    if math.isnan(speedup.high):
        return math.inf
    if speedup.high <= _GAIN_IN_DOUBT:
        return 0
    # An interval narrows as the root of the time spent.
    return max(2, (math.log1p(speedup.margin) / math.log1p(_MARGIN_TO_TELL)) ** 2)


def budget_to_try(more_budget: float, budget_s: float | None) -> str:
    """Complete the sentence "... would tell"."""
    if budget_s:
        return f"about --budget {_round_up(more_budget * budget_s):g}s"
    return f"about {_round_up(more_budget):g} times the budget"


def _round_up(value: float) -> float:
    step = 10.0 ** math.floor(math.log10(value))
    return math.ceil(value / step) * step
