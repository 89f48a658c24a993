"""Other tools' results: written here from known figures, and as the tools really wrote them."""

import gzip
import json
import math
import re
import statistics
import tracemalloc
from fractions import Fraction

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
from pqbatch.formats.importing.store import import_file, read_source
from pqbatch.report import history, imported
from pqbatch.report.rendering import FORMATS, render
from pqbatch.results.folder import RunFolder
from pqbatch.results.reading import by_machine, read_summary
from pqbatch.results.statistics import stabilized_quartiles

PREFIX = "20260330 host amd64 20260401 crypto_kem saber2/timingleaks"
SUPERCOP = f"""{PREFIX} try 7d/b8 ok 1 2 3 crypto_kem/saber2/avx2 gcc
{PREFIX} try 00 fails 1 2 3 crypto_kem/saber2/ref clang
{PREFIX} fromcompiler crypto_kem/saber2/ref gcc kem.c warning: 5 cycles
{PREFIX} implementation crypto_kem/saber2/opt/avx2 - \n{PREFIX} cpuid GenuineIntel-0005_
{PREFIX} cpucycles_implementation amd64-pmc
{PREFIX} compiler gcc_-O3 12.2
{PREFIX} enc_cycles - 101 -1+0
{PREFIX} enc_randombytes - 32 +0+0
{PREFIX} enc_cycles - 103 +0-1
+ the build log
20260330 host amd64 20260401 crypto_hash sha256/timingleaks cycles 64 900 +0+1
"""
PQM4 = """Speed Evaluation,,,,
Signature Schemes,,,,
Scheme,Implementation,Sign [cycles] (mean),Sign [cycles] (min),Sign [cycles] (max)
toy (100 executions),m4f,2000,1500,9000
Memory Evaluation,,,,
Scheme,Implementation,Sign [bytes],,
toy,m4f,512,,
huge,ref,99999,,
Hashing Evaluation,,,,
Scheme,Implementation,Sign [%],,
toy,m4f,61.5,,
Size Evaluation,,,,
Scheme,Implementation,.text [bytes],.data [bytes],.bss [bytes]
toy,m4f,4096,0,8
"""
LIBOQS = """Target platform:  x86_64-Linux
OQS version:      0.16.0 (major: 0)
Started at 2026-01-02 03:04:05
Operation | Iterations | Total (s) | Time (us): mean | pop. stdev | CPU cycles: mean | pop. stdev
--------- | ----------:| ---------:| ---------------:| ----------:| ----------------:| ---------:
Toy-512   |            |           |                 |            |                  |
keypair   |       1000 |     3.000 |           8.250 |      0.500 |            21000 |       1300
public key bytes: 800, secret key bytes: 1632
Ended at 2026-01-02 03:04:08
"""
HISTORY = """date,commit,name,cycles
2025-07-14,bbb,Toy keygen,120
2025-07-14,aaa,Toy keygen,150
2025-06-11,ccc,Toy keygen,100
"""


def gbench(*entries):
    return json.dumps({"context": {"host_name": "box"}, "benchmarks": list(entries)})


def entry(name, time, unit="ns", **more):
    return {"name": name, "real_time": time, "cpu_time": 1, "time_unit": unit, **more}


GBENCH = gbench(entry("toy/avx2/enc/batch:4/real_time", 8, "us", CYCLES=400), entry("b_mean", 2))
GBENCH_CSV = """2026-01-02T03:04:05+00:00
Running ./bench
name,iterations,real_time,cpu_time,time_unit,label,error_occurred,error_message,"CYCLES"
"toy/enc/batch:4",900,8.5,1,us,"a, b",,,400
"toy/enc/batch:4",900,7.5,1,us,"a, b",,,400
"toy/enc/batch:4_mean",2,8,1,us,,,,400
"toy/enc/batch:4_stddev",2,0.7,1,us,,,,0
"ntt_mean",3,12,1,ns,,,,
"ntt_median",3,11,1,ns,,,,
"ntt_stddev",3,2,1,ns,,,,
"ntt_min",3,10,1,ns,,,,
"ntt_inverse",5000,1.5e+06,1,ns,,,,
"ntt_BigO",,0.9,1,N,,,,
"rolling_mean",5000,7,1,ns,,,,
"bad",,,,,,true,"KAT, mismatch"
"absent",,,,,,false,"no AVX2"
"""
PQM4_MARKDOWN = """# Speed Evaluation
## Signature Schemes
| scheme | implementation | sign [cycles] |
| ------ | -------------- | ------------- |
| toy (100 executions) | m4f | AVG: 2,000 <br /> MIN: 1,500 <br /> MAX: 9,000 |
# Memory Evaluation
| Scheme | Implementation | Sign [bytes] |
| --- | --- | --- |
| toy | m4f | 512 |
| huge | ref | 99,999 |
# Hashing Evaluation
| Scheme | Implementation | Sign [%] |
| --- | --- | --- |
| toy | m4f | 61.5% |
# Size Evaluation
| Scheme | Implementation | .text [bytes] | .data [bytes] | .bss [bytes] |
| --- | --- | --- | --- | --- |
| toy | m4f | 4,096 | 0 | 8 |
"""
FILES = {"gbench": GBENCH, "supercop": SUPERCOP, "pqm4": PQM4, "liboqs": LIBOQS, "ci": HISTORY}
OTHER_FORMS = {"gbench-csv": GBENCH_CSV, "pqm4-md": PQM4_MARKDOWN}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("import") / "file"

    def read(text, format_name="", **options):
        path.write_text(text, newline="")
        source = Source(path, **options)
        read_source(source, format_name)
        return list(source.rows.values())

    read.folder = path.parent
    return read


@pytest.fixture
def run_of(tmp_path):
    def make(text, name="run", **options):
        (tmp_path / f"{name}.txt").write_text(text)
        return import_file(tmp_path / f"{name}.txt", tmp_path / name, **options)

    return make


def holds(row, **cells):
    assert {name: row.get(name) for name in cells} == cells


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


def test_a_file_of_another_format_than_was_named_is_not_blamed(rows):
    for text, named, actual in [(PQM4, "gbench", "pqm4"), (GBENCH_CSV, "supercop", "gbench")]:
        with pytest.raises(InputError, match=f"has the format {actual}, and not {named}"):
            rows(text, named)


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
    with pytest.raises(InputError, match="unknown unit of speed 'kcycles'"):
        rows(PQM4.replace("[cycles]", "[kcycles]"))
    with pytest.raises(InputError, match="speeds in cycles and in ns"):
        rows(PQM4.replace("[cycles] (min)", "[ns] (min)"))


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


def test_supercops_own_centres_are_our_stq2(vectors, rows):
    text = (vectors.parent / "samples/supercop_2026_kem_generated.data").read_text()
    lines = [line for line in text.splitlines(keepends=True) if "_cycles - " in line]
    assert len(lines) == 9
    for line in lines:
        assert abs(rows(line)[0]["stq2"] - int(line.split()[8])) <= 0.5
    assert [row["observations"] for row in rows(text)] == [96] * 3
    assert stabilized_quartiles([3, 1, 0, 2]) == (0.5, 1.5, 2.5)
