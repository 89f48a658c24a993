"""Google Benchmark's JSON and CSV."""

import math
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import foreign_results
from support.foreign_results import (
    GBENCH_CSV,
    entry,
    gbench,
    holds,
)

rows = foreign_results.rows


@given(
    st.lists(st.floats(1e-3, 1e6), min_size=2, max_size=9),
    st.sampled_from(["ns", "us", "ms", "s"]),
    st.integers(1, 64),
)
def test_gbench_gives_the_median_from_repetitions_or_aggregates_alone(rows, times, unit, batch):
    name = f"toy/sign/batch:{batch}"
    repetitions = [entry(name, time, unit, run_type="iteration") for time in times]
    figures = {"mean": statistics.mean(times), "median": statistics.median(times), "cv": 0.5}
    aggregates = [entry(f"{name}_{n}", t, unit, aggregate_name=n) for n, t in figures.items()]
    expected = figures["median"] * 1000 ** ["ns", "us", "ms", "s"].index(unit) / batch
    for entries in (repetitions, aggregates, repetitions + aggregates):
        (row,) = rows(gbench(*entries))
        assert row["ns_per_item"] == pytest.approx(expected)


def test_gbench_names_errors_and_gaps(rows):
    found = rows(
        gbench(
            entry("toy/avx2/enc/batch:4/manual_time/threads:2", 8, "us", CYCLES=400),
            entry("BM_Sort/8/kind:3", 5),
            entry("BM_sort/8/kind:3", 6),
            entry("BM_Sort_BigO", None, aggregate_name="BigO"),
            entry("bad", 3),
            entry("bad", 0, error_occurred=True, error_message="KAT mismatch"),
            entry("absent", 0, skipped=True, skip_message="no AVX2"),
            entry("nan", math.nan),
        )
    )
    holds(found[0], case="toy/avx2 encaps batch=4 threads=2", ns_per_item=2000, cycles_per_item=100)
    assert [row["knobs"] for row in found[1:3]] == ["arg1=8 kind=3", "arg1=8 kind=3 variant=2"]
    holds(found[3], status="failed", detail="KAT mismatch", ns_per_item=None)
    holds(found[4], status="skipped", detail="no AVX2")
    holds(found[5], status="skipped", ns_per_item=None)


def test_gbenchs_csv_has_repetitions_aggregates_and_errors(rows):
    toy, ntt, inverse, rolling, bad, absent = rows(GBENCH_CSV)
    holds(toy, case="toy/imported encaps batch=4 threads=1", ns_per_item=2000, cycles_per_item=100)
    holds(toy, observations=2, detail="a, b", date="2026-01-02T03:04:05+00:00")
    holds(ntt, primitive="ntt", ns_per_item=11, least=10, observations=3)
    holds(inverse, primitive="ntt_inverse", ns_per_item=1.5e6)
    holds(rolling, primitive="rolling_mean", ns_per_item=7)
    holds(bad, status="failed", detail="KAT, mismatch")
    holds(absent, status="skipped", detail="no AVX2")
