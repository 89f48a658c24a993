"""pqm4's tables, as CSV and as Markdown."""

import pytest

from pqbatch.errors import InputError
from support import foreign_results
from support.foreign_results import (
    PQM4,
    PQM4_MARKDOWN,
    holds,
)

rows = foreign_results.rows
run_of = foreign_results.run_of


def test_pqm4s_markdown_gives_what_its_csv_does(rows):
    assert rows(PQM4_MARKDOWN) == rows(PQM4)
    exported = "| Scheme | Implementation | Sign [us] (mean) |\n|-|-|-:|\n| a\\_b | c | 2.400 |\n"
    holds(rows(exported)[0], primitive="a_b", ns_per_item=2400)


def test_pqm4s_four_tables_meet_in_one_row(rows):
    toy, huge = rows(PQM4)
    holds(toy, case="toy/m4f sign batch=1 threads=1", cycles_per_item=2000, least=1500, most=9000)
    holds(toy, observations=100, stack_bytes=512, hashing_percent=61.5, data_bytes=0, bss_bytes=8)
    holds(huge, status="skipped", stack_bytes=99999)


@pytest.mark.parametrize(
    ("cell", "case"),
    [
        ("x4 batch=4 threads=2", "toy/x4 sign batch=4 threads=2"),
        ("gpu level=3 threads=64 batch=1", "toy/gpu sign batch=1 threads=1 level=3 threads=64"),
        ("my code", "toy/my code sign batch=1 threads=1"),
    ],
)
def test_pqm4s_implementation_may_carry_its_settings(rows, cell, case):
    assert rows(PQM4.replace("m4f", cell))[0]["case"] == case


def test_a_column_that_pqm4_does_not_have_is_not_dropped_in_silence(run_of):
    notes = run_of(PQM4.replace("Sign [bytes]", "Sing [bytes]")).environment["imported"]["notes"]
    assert notes == ["pqm4 has no column sing_bytes, so it was not imported."]


def test_pqm4s_speeds_are_in_one_known_unit(rows):
    holds(rows(PQM4.replace("[cycles]", "[kcycles]"))[0], cycles_per_item=2e6, least=1.5e6)
    with pytest.raises(InputError, match="unknown unit of speed 'joules'"):
        rows(PQM4.replace("[cycles]", "[joules]"))
    with pytest.raises(InputError, match="speeds in cycles and in ns"):
        rows(PQM4.replace("[cycles] (min)", "[ns] (min)"))
