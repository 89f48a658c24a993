"""What `import` does with the results of any tool: marks, merging, damage and limits."""

import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqbatch.errors import InputError
from pqbatch.fleet.merging import merge
from pqbatch.fleet.side_by_side import compare
from pqbatch.formats.importing import source as limits
from pqbatch.formats.importing import supercop
from pqbatch.formats.importing.source import Source
from pqbatch.formats.importing.store import read_source
from pqbatch.report.rendering import FORMATS, render
from pqbatch.results.folder import RunFolder
from pqbatch.results.reading import by_machine, read_summary
from support import foreign_results
from support.foreign_results import (
    FILES,
    GBENCH,
    GBENCH_CSV,
    HISTORY,
    LIBOQS,
    OTHER_FORMS,
    PQM4,
    PQM4_MARKDOWN,
    SUPERCOP,
    entry,
    gbench,
)

rows = foreign_results.rows
run_of = foreign_results.run_of


def test_a_file_of_another_format_than_was_named_is_not_blamed(rows):
    for text, named, actual in [(PQM4, "gbench", "pqm4"), (GBENCH_CSV, "supercop", "gbench")]:
        with pytest.raises(InputError, match=f"has the format {actual}, and not {named}"):
            rows(text, named)


@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from([str, str.upper, lambda text: "\ufeffMy board\n" + text.replace(",,", "")]),
)
def test_a_table_that_went_through_a_spreadsheet_reads_the_same(rows, separator, line_end, change):
    for text in (PQM4, HISTORY):
        saved = change(text).replace(",", separator).replace("\n", line_end)
        found = rows(saved if separator == "," else saved.replace("61.5", "61,5"))
        for row, clean in zip(found, rows(text), strict=True):
            assert row | {"source_name": ""} == clean | {"source_name": ""}


@pytest.mark.parametrize("name", FILES)
def test_an_imported_run_is_marked_in_every_format(run_of, name):
    run = run_of(FILES[name])
    assert set(pd.read_csv(run.folder / "summary.csv")["proof"]) == {"imported, unchecked"}
    assert run.summary["speedup"].isna().all()
    for format_name in FORMATS:
        assert "unchecked" in render([run], format_name)


def test_cycles_are_never_turned_into_time(run_of):
    with pytest.raises(InputError, match="imported in cycles, and has no us"):
        render([run_of(PQM4)], "text", "us")


def test_imports_are_compared_and_merged_by_machine(run_of, tmp_path):
    slower = PQM4.replace("2000", "3000")
    assert "does not name its machine" in compare(run_of(PQM4, "a"), run_of(slower, "b")).obstacle
    first, second = run_of(PQM4, "c", machine="L4R5"), run_of(slower, "d", machine="L4R5")
    assert compare(first, second).differences[0].ratio.value == 1.5
    with pytest.raises(InputError, match="cannot be pooled"):
        merge([first.folder, second.folder], tmp_path / "no")
    both = by_machine([merge([tmp_path / "a", second.folder], tmp_path / "both")])
    assert [run.summary["cycles_per_item"][0] for run in both] == [2000, 3000]


def test_merged_imports_are_in_order_of_time(run_of, tmp_path):
    later = run_of(LIBOQS.replace("2026-01", "2026-02").replace("8.250", "9.000"), "later")
    merged = merge([later.folder, run_of(LIBOQS).folder], tmp_path / "both")
    assert list(merged.summary["ns_per_item"]) == [8250, 9000]


def test_two_hosts_are_never_taken_for_one(rows):
    joined = SUPERCOP + SUPERCOP.replace(" host ", " other ")
    assert len(rows(joined)) == 2
    with pytest.raises(InputError, match="several machines"):
        rows(joined, machine="mine")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "is empty"),
        ("some notes\n", "--from names its format"),
        (GBENCH[:-9], "cut short"),
        (GBENCH + "done", r"Extra data[^;]*$"),
        ("warning\n" + GBENCH, "other output before it"),
        ("Benchmark  Time  CPU  Iterations\na  1 ns  1 ns  9\n", "console.*--benchmark_out"),
        (GBENCH_CSV[: GBENCH_CSV.index(",1,us")], "line 4: 3 cells"),
        (PQM4_MARKDOWN[: PQM4_MARKDOWN.index(",999")], "line 10: .* cut short"),
        (PQM4_MARKDOWN.replace("MIN", "LOW"), "line 5: .* not like"),
        (PQM4.replace("[cycles]", "[us]").replace("2000", '"2,000"'), "line 4: .* comma"),
        (gbench(), "holds no Google Benchmark results"),
        (gbench(entry("a", 1, "min")), "time_unit is 'min'"),
        (gbench(entry("a", "fast")), "real_time is 'fast'"),
        (SUPERCOP[: SUPERCOP.index("+0-1") + 2], "line 10: the file is cut short"),
        (SUPERCOP.replace("-1+0", "-1+x"), "line 8: enc_cycles is not followed"),
        (SUPERCOP.splitlines()[-1], "the file also has crypto_hash"),
        (PQM4.replace("2000", '"2,000"'), "line 4: .* no separators"),
        (PQM4[: PQM4.index(",9000")], "line 4: 4 cells under 5 headings"),
        (PQM4[: PQM4.index(",m4f")], "line 4: 1 cells under 5 headings"),
        (PQM4 + "toy,m4f,1,2,3", "line 15: a second text_bytes"),
        (LIBOQS[: LIBOQS.index("21000")], "line 7: .* cut short"),
        (HISTORY.replace("2025-06-11", "06/11/2025"), "line 4: .* YYYY-MM-DD"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_file_is_refused_with_the_cause(run_of, tmp_path, text, phrase):
    with pytest.raises(InputError, match=phrase):
        run_of(text)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", FILES | OTHER_FORMS)
@given(st.data())
def test_any_damage_is_refused_or_gives_a_summary_that_reads_back(rows, name, data):
    text = (FILES | OTHER_FORMS)[name]
    start = data.draw(st.integers(0, len(text)))
    filler = st.text('0123456789+-.,:|/="{}[]e \n\0') | st.sampled_from(
        ["9" * 400, "null", "1e999"]
    )
    damaged = text[:start] + data.draw(filler) + text[start + data.draw(st.integers(0, 9)) :]
    try:
        found = rows(damaged)
    except InputError:
        return
    with RunFolder(rows.folder) as folder:
        folder.write_summary(found, imported=True)
    assert len(read_summary(rows.folder / "summary.csv")) == len(found)


def test_limits(rows, tmp_path, monkeypatch):
    with (tmp_path / "big").open("w") as file:
        file.write(GBENCH)
        file.truncate(limits.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256 MB"):
        read_source(Source(tmp_path / "big"))
    with pytest.raises(InputError, match="a line of over"):
        rows(SUPERCOP + "x" * supercop.MAX_LINE_CHARACTERS)
    monkeypatch.setattr(supercop, "MAX_BLOCK_SAMPLES", 3)
    with pytest.raises(InputError, match="over 3 samples"):
        rows(SUPERCOP)
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="choose some with --only"):
        rows(PQM4)
    assert len(rows(PQM4, patterns=["Toy"])) == 1


def test_the_command(lab):
    (lab.folder / "data").write_text(SUPERCOP.replace("saber2", "=<b>"))
    done = lab("import", "data", "--out", "run")
    assert "1 ok" in done.stdout
    assert "imported from SUPERCOP and unchecked" in done.stderr
    assert "StQ3" in lab("report", "run").stdout
    assert "<b>" not in (lab.folder / "run/report.html").read_text()
    assert "\n'=<b>," in (lab.folder / "run/summary.csv").read_text()
    assert "already holds a run" in lab.refuses("import", "data", "--out", "run")


@pytest.mark.parametrize(
    ("name", "count", "case", "column", "cost"),
    [
        ("gbench_mlkem_x86_64.json", 9, "ml_kem_512/imported decaps", "ns", 18822.70172749535),
        ("gbench_repetitions_error_generated.json", 3, "bad/imported run", "ns", math.nan),
        ("pqm4_benchmarks.csv", 417, "ml-kem-768/m4fspeed keygen", "cycles", 642096),
        ("liboqs_speed_kem_generated.txt", 3, "ml-kem-768/liboqs decaps", "ticks", 30667),
        ("liboqs_ci_history.csv", 3330, "dilithium2/liboqs sign", "cycles", 194340),
    ],
)
def test_the_tools_own_files(vectors, rows, name, count, case, column, cost):
    found = rows((vectors.parent / "samples" / name).read_text())
    row = next(row for row in found if row["case"].startswith(case))
    assert len(found) == count
    assert row.get(f"{column}_per_item", math.nan) == pytest.approx(cost, nan_ok=True)
