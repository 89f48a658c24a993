"""The output of liboqs's speed programs, and the history that its CI keeps."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqbatch.report import history, imported
from support import foreign_results
from support.foreign_results import (
    HISTORY,
    LIBOQS,
    holds,
)

rows = foreign_results.rows
run_of = foreign_results.run_of


@given(st.integers(1, 10**8), st.integers(1, 10**8))
def test_liboqs_counts_keep_their_clock(rows, ns, count):
    text = LIBOQS.replace("8.250", f"{ns / 1000:.3f}").replace("21000", str(count))
    (row,) = rows(text)
    holds(row, case="toy-512/liboqs keygen batch=1 threads=1", ns_per_item=pytest.approx(ns))
    holds(row, ticks_per_item=count, cycles_per_item=None, revision="0.16.0", observations=1000)
    arm = text.replace("x86_64", "aarch64")
    holds(rows(arm)[0], ticks_per_item=None, cycles_per_item=count)
    holds(rows(arm.replace("CPU cycles", "High-prec time (ns)"))[0], ns_per_item=count)


def liboqs_with(*figures):
    """Each is the calls, the mean and deviation in seconds, and the true count."""
    rows = [
        f"op{index} | {calls} | 9.0 | {mean * 1e6:.3f} | {stdev * 1e6:.3f} | {count % 2**32} | 0\n"
        for index, (calls, mean, stdev, count) in enumerate(figures)
    ]
    return re.sub("keypair.*\n", "".join(rows), LIBOQS)


def test_liboqs_counts_that_outlasted_32_bits_are_left_out(rows):
    quick, slow = (3000, 0.001, 1e-5, 2_500_000), (3, 1.2, 0.01, 3_000_000_000)
    too_slow, uneven = (1, 2.5, 0, 6_250_000_000), (4, 0.9, 0.7, 2_250_000_000)
    text = liboqs_with(quick, slow, too_slow, uneven, (2, 1.5, 0, 3_750_000_000))
    found = rows(text)
    assert [row.get("ticks_per_item") for row in found] == [quick[3], slow[3], None, None, None]
    holds(found[2], status="ok", ns_per_item=2.5e9)
    # With no quick operation beside it, nothing tells the counter's rate.
    holds(rows(liboqs_with(slow))[0], ticks_per_item=None)
    holds(rows(text.replace("x86_64", "armv7l"))[2], cycles_per_item=None)
    assert all(row["cycles_per_item"] for row in rows(text.replace("x86_64", "aarch64")))


def test_a_history_is_put_in_order_and_shown_as_one(run_of):
    run = run_of(HISTORY)
    assert list(run.summary["revision"]) == ["ccc", "bbb", "aaa"]
    assert history.tables([run])[0].rows[0][3:7] == ["3", "100 cycles", "150 cycles", "+50.0%"]
    assert imported.tables(run)[0].rows == [["toy keygen", "liboqs", "150"]]
