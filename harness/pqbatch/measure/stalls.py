"""Tells a pause that the kernel could not see from a slow call, by making the same calls again.

Some hypervisors take a CPU away and do not say so. A slice that is far too long may be that, or an
input that is slow, and only a repeat of its process can tell which.
"""

import statistics
from collections.abc import Callable, Iterator, Sequence

from pqbatch.plugins.case_name import CaseName
from pqbatch.results.columns import MEASURES
from pqbatch.results.summary import Row

# A slice is suspect at so many times the median, if that also moves its process's mean by so much.
_TIMES_THE_MEDIAN, _SHARE_OF_THE_MEAN = 4, 0.2
# Code may also be slow at random, and then only the count shows it: a case's second stall in this
# many processes is taken for its own.
_PROCESSES_FOR_A_STALL = 10


def drop(row: Row) -> None:
    """Leave a slice out of every figure, for having been interrupted."""
    row |= {**dict.fromkeys(MEASURES), "lost_ns": row["lost_ns"] + (row["ns"] or 0)}


def drop_stalls(
    rows: Sequence[Row],
    repeat: Callable[[], Sequence[Row]],
    process: int,
    tried: dict[CaseName, int],
) -> None:
    """Drop the suspect slices of each case that has none when the process is repeated.

    `tried` counts the repeats that each case has had, and is brought up to date.
    """
    allowed = 1 + process // _PROCESSES_FOR_A_STALL
    suspects = [(case, row) for case, row in _suspects(rows) if tried.get(case, 0) < allowed]
    if suspects:
        slow_again = {case for case, _ in _suspects(repeat())}
        for case, row in suspects:
            if case not in slow_again and tried.get(case, 0) < allowed:
                drop(row)
            tried[case] = tried.get(case, 0) + 1


def _suspects(rows: Sequence[Row]) -> Iterator[tuple[CaseName, Row]]:
    by_case: dict[CaseName, list[Row]] = {}
    for row in (row for row in rows if row["ns"]):
        by_case.setdefault(CaseName.of(row), []).append(row)
    for case, slices in by_case.items():
        usual = statistics.median(row["ns"] for row in slices)
        limit = usual * max(_TIMES_THE_MEDIAN, 1 + _SHARE_OF_THE_MEAN * len(slices))
        yield from ((case, row) for row in slices if row["ns"] > limit)
