"""run --metric instructions, against loops whose length is known from their source."""

import json
import platform
import shutil
import signal

import pandas as pd
import pytest

from conftest import require_arm

COUNT = ["--metric", "instructions"]
TIME_COLUMNS = r"(^|_)ns(_|$)|items_per_s|ticks|cycles|noise"


def instructions(turns):
    return 2 * turns + 3


def installed(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return program


def has_counters(catalog):
    return not catalog.machine.clocks["instructions"].startswith("none")


@pytest.fixture(params=["valgrind", "qemu", "aarch64"])
def counting(request, lab, catalog):
    """The options of each exact source, with the lab's plug-ins being built for it."""
    if request.param == "aarch64":
        lab.target = require_arm().target
        if not lab.target:
            pytest.skip("aarch64 is this machine")
        return [*COUNT, "--target", "aarch64"]
    if request.param == "qemu":
        return request.getfixturevalue("qemu")
    forced = ["--emulator", f"{installed('valgrind')} --tool=none"]
    return [*COUNT, *forced * has_counters(catalog)]


@pytest.fixture
def qemu():
    return [*COUNT, "--emulator", installed(f"qemu-{platform.machine()}")]


def add_loops(lab):
    lab.add("toy_loop")
    lab.add("toy_loop", '-DNAME="long"', "-DTURNS=50000", name="long")


def summary(lab, folder="out"):
    return pd.read_csv(lab.folder / folder / "summary.csv").set_index(["implementation", "batch"])


def test_the_count_is_that_of_run_alone_to_the_instruction(lab, counting):
    add_loops(lab)
    lab("run", "toyloop", "--batch", "1,4", "--baseline", "long", *counting, "--out", "out")
    rows = summary(lab)
    assert len(rows) == 4
    for (name, batch), row in rows.iterrows():
        expected = instructions(1000 if name == "loop" else 50000)
        assert list(row.filter(regex="^instructions_per_item")) == [expected / batch] * 3
        assert row["speedup"] == pytest.approx(instructions(50000) / expected, rel=1e-12)
        assert row["gain"] == batch
    assert set(rows["metric"]) == {"instructions"}
    assert rows.filter(regex=TIME_COLUMNS).isna().all(axis=None)
    samples = pd.read_csv(lab.folder / "out/samples.csv")
    assert samples.filter(regex=TIME_COLUMNS).isna().all(axis=None)
    assert set(samples["instructions"]) == {instructions(1000), instructions(50000)}


def test_hardware_counters_are_used_or_else_it_says_what_to_install(lab, catalog):
    lab.add("toy_loop")
    lab.environment["PATH"] = ""
    command = ["run", "toyloop", "--batch", "1", *COUNT, "--out", "out"]
    if has_counters(catalog):
        lab(*command)
        # An interrupt adds to a hardware count.
        count = summary(lab)["instructions_per_item"].item()
        assert count == pytest.approx(instructions(1000), abs=20)
    else:
        assert "apt-get install valgrind" in lab.refuses(*command)


def test_an_emulator_that_cannot_count_is_refused(lab):
    lab.add("toy_loop")
    wrapper = lab.folder / "no-plugins"
    wrapper.write_text('#!/bin/sh\n[ "$1" != -plugin ] || shift 2\nexec "$@"\n')
    wrapper.chmod(0o755)
    assert "cannot count" in lab.refuses("run", "toyloop", *COUNT, "--emulator", wrapper)


def test_wrong_code_gets_no_count_even_if_it_passed_the_check(lab, qemu):
    lab.add("toy_loop")
    lab.add("toy_loop", '-DNAME="wrong"', "-DWRONG_AT_BATCH=6", name="wrong")
    done = lab(
        "run", "toyloop", "--batch", "1,6", "--threads", "1,2", *qemu, "--out", "out", status=1
    )
    assert "--metric instructions" in done.stderr.partition("To reproduce:")[2]
    rows = summary(lab)
    assert set(rows.loc["wrong", "status"]) == {"failed"}
    assert rows.loc["wrong", "instructions_per_item"].isna().all()
    loop = rows.loc["loop"]
    assert list(loop["status"] == "ok") == list(loop["threads"] == 1)


def test_reports_show_counts_and_never_a_time(lab, qemu):
    add_loops(lab)
    shown = [lab("run", "toyloop", "--batch", "1,4", *qemu, "--out", "out").stdout]
    shown += [lab("report", "out", "--format", name).stdout for name in ("md", "latex")]
    shown.append((lab.folder / "out/report.html").read_text())
    for text in shown:
        assert "100,003" in text
        assert "and not times" in text
        assert not any(word in text for word in ("µs", " ns/item", "latency"))
    assert ",100003,100003,100003," in lab("report", "out", "--format", "csv").stdout
    assert "counted instructions" in lab.refuses("report", "out", "--unit", "us")
    assert "counted instructions" in lab.refuses("tune", "--from", "out")


def test_floors_are_counts_too(lab, qemu):
    lab("run", "slh-dsa-sha2-128f/portable", "--op", "keygen", "--batch", "1", *qemu, "--out", "o")
    row = pd.read_csv(lab.folder / "o/summary.csv").query("operation == 'keygen'").iloc[0]
    over = row["instructions_per_item"] / row["floor_instructions_per_item"]
    assert row["over_floor"] == pytest.approx(over)
    assert 0.5 < over < 2
    assert pd.isna(row["floor_ns_per_item"])


def test_a_resumed_run_has_the_very_counts_of_an_unbroken_one(lab, qemu):
    command = ["run", "lightsaber/portable", "--batch", "1", "--op", "keygen,encaps,decaps"]
    command += ["--seed", "3"]
    lab(*command, *qemu, "--out", "whole")
    with lab.start(*command, *qemu, "--out", "out") as process:
        next(line for line in process.stderr if line.startswith("counting"))
        process.send_signal(signal.SIGINT)
        assert "--metric instructions" in process.communicate()[1]
    assert not json.loads((lab.folder / "out/environment.json").read_text())["finished"]
    assert "another command" in lab.refuses(*command, "--out", "out", "--resume")
    lab(*command, *qemu, "--out", "out", "--resume")
    pd.testing.assert_frame_equal(summary(lab), summary(lab, "whole"))
