"""The separator of a CSV file, and the cells that we write."""

import csv
import io

import pytest

from pqbatch.base.csvfile import CsvFile, joined
from pqbatch.errors import InputError


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "heading", ["Note, mine", "a;b", "x|y", "Ann's and Bo's", 'the "best"', "a, 'hot', run"]
)
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_heading_or_title_may_hold_another_separator(tmp_path, separator, heading, quoting):
    text = io.StringIO()
    rows = [["Times; all, in ms"], [heading, "batch", "time", "unit"], ["", "8", "1,5", "ms"]]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    (tmp_path / "t.csv").write_text(text.getvalue(), newline="")
    file = CsvFile.read(tmp_path / "t.csv", lambda names: "batch" in names, "batch")
    assert (file.count(3, "batch"), file.number(3, "time")) == (8, 1.5)


@pytest.mark.parametrize("separator", ";\t")
def test_a_header_with_more_commas_than_separators_is_named_and_quotes_mend_it(tmp_path, separator):
    def read(heading):
        text = f"Times\nbatch;threads;{heading}\n8;1;5\n".replace(";", separator)
        (tmp_path / "t.csv").write_text(text)
        return CsvFile.read(tmp_path / "t.csv", lambda names: "batch" in names, "batch")

    with pytest.raises(InputError, match="line 2 mixes separators, so quote"):
        read("sign, mean, total, us")
    assert read('"sign, mean, total, us"').count(3, "batch") == 8


def test_text_is_never_written_as_a_formula_and_no_value_is_an_empty_cell():
    assert joined([["=1+1", " @x", -1, 0.1 + 0.2, float("nan"), None]]) == "'=1+1,' @x,-1,0.3,,\n"
