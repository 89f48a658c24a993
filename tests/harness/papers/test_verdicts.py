"""Where the times and the counts of a small speedup disagree."""

import pytest

from pqbatch.papers.verdicts import is_disputed
from pqbatch.results.statistics import Estimate

BAND = (1.005, 1.017)
SUPPORTING, REFUTING = Estimate(1.009, 1.008, 1.010), Estimate(1.001, 1.000, 1.002)
NOISY = Estimate(0.962, 0.927, 0.998)


@pytest.mark.parametrize(
    ("timed", "predicted", "expected"),
    [
        (NOISY, SUPPORTING, True),
        (NOISY, REFUTING, False),
        (Estimate(1.000, 0.999, 1.001), SUPPORTING, False),  # precise times outweigh counts
        (Estimate(0.5, 0.4, 0.6), SUPPORTING, False),  # and so does a plain loss
        (Estimate(1.01, 1.006, 1.014), SUPPORTING, False),
    ],
)
def test_counts_dispute_only_a_narrow_refutation(timed, predicted, expected):
    assert is_disputed(timed, predicted, BAND) == expected
