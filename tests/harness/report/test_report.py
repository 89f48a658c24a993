"""Advice, warnings and formats, from made-up runs."""

import csv
import io
import json

import pandas as pd
import pytest

from pqbatch.errors import InputError
from pqbatch.report import advice
from pqbatch.report.rendering import render
from pqbatch.results.columns import SUMMARY_COLUMNS
from pqbatch.results.folder import csv_text
from pqbatch.results.reading import load_run
from support.spreadsheets import resave

GAINS = {1: 0.5, 2: 0.99, 4: 1.9, 8: 2.9, 16: 2.95, 64: 3.0}


def row(implementation, batch, gain, **changes):
    ratio = {"": gain, "_low": gain * 0.99, "_high": gain * 1.01}
    return {
        **{"primitive": "p", "implementation": implementation, "operation": "op", "batch": batch},
        **{"threads": 1, "status": "ok", "lanes": 4, "shares_work": 0, "noise": 0.02},
        **{"processes": 10, "rounds": 20},
        **{f"ns_per_item{end}": 12345.6 / gain**2 * value for end, value in ratio.items()},
        **{f"{name}{end}": v for name in ("gain", "speedup") for end, v in ratio.items()},
        **dict.fromkeys(["baseline", "gain_baseline"], "p/one op batch=1 threads=1"),
        **{"ticks_per_item": 30000.5 / gain, "cpu_features": "avx2", **changes},
    }


def summary_text(gains=GAINS, name="four", **changes):
    rows = [row("one", 1, 1.0), *(row(name, size, gain, **changes) for size, gain in gains.items())]
    return csv_text(list(SUMMARY_COLUMNS), rows)


@pytest.fixture
def store(tmp_path):
    def write(text, version=1):
        environment = {"format_version": version, "finished": "then", "machine": {"cpu": "X"}}
        environment |= {"method": "means", "command": "run p --budget 10s --seed 1"}
        (tmp_path / "environment.json").write_text(json.dumps(environment))
        (tmp_path / "summary.csv").write_text(text, newline="")
        return load_run(tmp_path)

    return write


@pytest.mark.parametrize(
    ("gains", "expected"),
    [
        (GAINS, (64, 8, 4)),
        ({1: 1.0, 4: 1.02, 8: 0.99}, (4, 1, None)),
        ({4: 2.0, 5: 0.9, 8: 2.2, 1000: 1.5}, (8, 8, 8)),
    ],
)
def test_best_recommended_and_break_even_sizes(store, gains, expected):
    rows = store(summary_text(gains)).summary.query("implementation == 'four'")
    assert advice.advise(rows) == advice.Advice(*expected)


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({}, None),
        ({"lanes": 2}, "gains 3.00x, above its lane count of 2"),
        ({"lanes": 2, "shares_work": 1}, None),
        ({"lanes": 2, "threads": 2}, None),
        ({"lanes": 2, "device_ns_per_item": 100.0}, None),
        ({"noise": 0.4}, "The machine was noisy"),
        ({"speedup_high": 9.0}, "uncertain by more than 5%"),
    ],
)
def test_warnings(store, changes, phrase):
    found = list(advice.warnings(store(summary_text(**changes))))
    assert [phrase in warning for warning in found] == ([True] if phrase else [])


def test_a_baseline_of_another_instruction_set_is_marked(store):
    assert "†" not in render([store(summary_text())])
    assert "one, batch 1 †" in render([store(summary_text(cpu_features="avx512f"))])


def test_units_are_never_converted_between_clocks(store):
    run = store(summary_text())
    for unit, expected in {"us": 12.3456, "ticks": 30000.5}.items():
        table = pd.read_csv(io.StringIO(render([run], "csv", unit)))
        assert table[f"{unit}_per_item"][0] == pytest.approx(expected)
        assert list(table["recommended_batch"]) == [1, *[8] * 6]
    with pytest.raises(InputError, match="has no cycles"):
        render([run], "md", "cycles")


@pytest.mark.parametrize(
    ("format_name", "escaped"),
    [
        ("html", r"=&lt;b&gt;a_$b|\input%"),
        ("md", r"=\<b\>a\_\$b\|\\input%"),
        ("latex", r"=\textless{}b\textgreater{}a\_\$b\textbar{}\textbackslash{}input\%"),
        ("csv", r"'=<b>a_$b|\input%"),
    ],
)
def test_names_stay_text(store, format_name, escaped):
    text = summary_text(name="NAME").replace("NAME", r"=<b>a_$b|\input%")
    assert escaped in render([store(text)], format_name)


CLEAN = summary_text()
THROUGH_A_SPREADSHEET = {
    "bom and crlf": "\ufeff" + resave(CLEAN),
    "semicolons and decimal commas": resave(CLEAN, delimiter=";").replace(".", ","),
    "tabs": resave(CLEAN, delimiter="\t"),
    "all quoted": resave(CLEAN, quoting=csv.QUOTE_ALL),
    "title": "My results\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "capitals": CLEAN.upper().replace("AVX2", "avx2"),
    "reordered and extra columns": resave(CLEAN, lambda rows: [["x", *r[::-1]] for r in rows]),
}


@pytest.mark.parametrize("variant", THROUGH_A_SPREADSHEET)
def test_a_summary_that_went_through_a_spreadsheet_gives_the_same_report(store, variant):
    assert render([store(THROUGH_A_SPREADSHEET[variant])]) == render([store(CLEAN)])


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "no header"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN[:-40], "line 8: .* cells under .* headings"),
        (CLEAN.replace("ns_per_item,", "time,", 1), "one column ns_per_item"),
        (CLEAN.replace("12345.6,", '"12,345",'), "no thousands separators"),
        (CLEAN.replace("12345.6,", "fast,"), "line 2: ns_per_item is 'fast'"),
        (CLEAN.replace(",ok,", ",fine,"), "status is 'fine'"),
        (CLEAN + CLEAN.splitlines()[1], "a second row for p/one"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_damaged_summary_is_refused_with_the_cause(store, text, phrase):
    with pytest.raises(InputError, match=phrase):
        store(text)


def test_a_later_format_is_refused(store):
    with pytest.raises(InputError, match="format_version 2"):
        store(CLEAN, version=2)
