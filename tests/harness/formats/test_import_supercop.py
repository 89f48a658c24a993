"""SUPERCOP's data files, in both of their styles."""

import gzip
import statistics
import tracemalloc
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqbatch.errors import InputError
from pqbatch.formats.importing.source import Source
from pqbatch.formats.importing.store import read_source
from pqbatch.results.statistics import stabilized_quartiles
from support import foreign_results
from support.foreign_results import (
    SUPERCOP,
    holds,
)

rows = foreign_results.rows


def test_supercop_pools_a_measurements_lines(rows):
    (row,) = rows(SUPERCOP)
    holds(row, case="saber2/opt-avx2 encaps batch=1 threads=1 class=timingleaks", observations=4)
    holds(row, stq1=100.5, stq2=101.5, stq3=102.5, cycles_per_item=101.5, ns_per_item=None)
    holds(row, machine="host (amd64, GenuineIntel-0005)", build="gcc_-O3 12.2", date="2026-04-01")
    (row,) = rows(SUPERCOP.replace("amd64-pmc", "amd64-tsc"))
    holds(row, ticks_per_item=101.5, cycles_per_item=None)


def quartiles_by_weight(samples):
    """Each sample covers 1/n of the unit interval; a quartile averages a quarter of it."""
    width = Fraction(1, len(samples))
    return [
        float(
            4
            * sum(
                sample
                * max(0, min((i + 1) * width, start + Fraction(1, 4)) - max(i * width, start))
                for i, sample in enumerate(sorted(samples))
            )
        )
        for start in (Fraction(1, 8), Fraction(3, 8), Fraction(5, 8))
    ]


@given(st.lists(st.lists(st.integers(1, 10**12), min_size=2, max_size=32), min_size=1, max_size=3))
def test_both_styles_of_supercop_give_the_samples_quartiles(rows, lines):
    head = "20200906 host aarch64 20201001 crypto_sign toy"
    old = [f"{head} cycles 59 {each[0]} {' '.join(map(str, each))} \n" for each in lines]
    new = [f"{head} cycles 59 7 {''.join(f'{n - 7:+}' for n in each)} \n" for each in lines]
    samples = [sample for each in lines for sample in each]
    expected = quartiles_by_weight(samples)
    for style, cost in ((old, statistics.median(samples)), (new, expected[1])):
        (row,) = rows("".join(style))
        holds(row, operation="sign", knobs="message_bytes=59", least=min(samples))
        found = [row[name] for name in ("stq1", "stq2", "stq3", "cycles_per_item")]
        assert found == pytest.approx([*expected, cost])


def test_supercop_is_streamed_from_gzip(tmp_path):
    with gzip.open(tmp_path / "data.gz", "wb", compresslevel=1) as file:
        file.writelines([(SUPERCOP + "+ " + "log " * 5000).encode() + b"\xff\n"] * 1000)
    source = Source(tmp_path / "data.gz")
    tracemalloc.start()
    read_source(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 << 20  # of 20 MB
    assert ["more than once" in row["detail"] for row in source.rows.values()] == [True]
    assert ["crypto_hash" in source.notes[0], "1000" in source.notes[1]] == [True, True]
    (tmp_path / "data.gz").write_bytes((tmp_path / "data.gz").read_bytes()[:-99])
    with pytest.raises(InputError, match="not a whole gzip file"):
        read_source(source)


def test_supercops_own_centres_are_our_stq2(vectors, rows):
    text = (vectors.parent / "samples/supercop_2026_kem_generated.data").read_text()
    lines = [line for line in text.splitlines(keepends=True) if "_cycles - " in line]
    assert len(lines) == 9
    for line in lines:
        assert abs(rows(line)[0]["stq2"] - int(line.split()[8])) <= 0.5
    assert [row["observations"] for row in rows(text)] == [96] * 3
    assert stabilized_quartiles([3, 1, 0, 2]) == (0.5, 1.5, 2.5)
