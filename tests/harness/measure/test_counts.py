"""run --metric instructions, against loops whose length is known from their source."""

import functools
import json
import os
import platform
import shutil
import signal

import pandas as pd
import pytest

from pqbatch.errors import InputError
from pqbatch.measure.counting import find_counter
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch, Tool
from support.builds import require_arm
from support.marks import full

pytestmark = pytest.mark.shortcuts("few_inputs", "fewest_rounds", "least_check", "blank_pictures")

COUNT = ["--metric", "instructions"]
# As the static builds of Debian 13 answer.
NO_PLUGINS = """case $* in *-plugin*) echo "qemu: unknown option 'plugin'" >&2; exit 1 ;; esac"""
TIME_COLUMNS = r"(^|_)ns(_|$)|items_per_s|ticks|cycles|noise"


def instructions(turns):
    return 2 * turns + 3


def installed(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return program


def has_counters(catalog):
    return not catalog.machine.clocks["instructions"].startswith("none")


@functools.cache
def why_no_plugin(architecture):
    """Say why the installed qemu of that architecture loads neither plug-in; empty if it does."""
    launch = Launch.on(architecture, f"qemu-{architecture}")
    try:
        is_loaded = find_counter(Catalog(launch)).launch.tool is not Tool.BLOCKS
    except InputError as reason:
        return str(reason)
    return "" if is_loaded else f"this qemu-{architecture} was built without plug-ins"


def stand_in_for_qemu(lab, script):
    """Put a qemu-aarch64 on the lab's PATH that runs the script, and then the real one."""
    real, stand_in = shutil.which(installed("qemu-aarch64")), lab.folder / "bin/qemu-aarch64"
    stand_in.parent.mkdir(exist_ok=True)
    stand_in.write_text(f'#!/bin/sh\n{script}\nexec {real} "$@"\n')
    stand_in.chmod(0o755)
    lab.environment["PATH"] = f"{stand_in.parent}:{os.environ['PATH']}"


@pytest.fixture
def arm(lab):
    lab.target = require_arm().target
    return [*COUNT, "--target", "aarch64", "--emulator", f"{installed('qemu-aarch64')} -cpu max"]


@pytest.fixture
def blocks(lab, arm):
    stand_in_for_qemu(lab, NO_PLUGINS)
    return arm


@pytest.fixture
def valgrind(catalog):
    forced = ["--emulator", f"{installed('valgrind')} --tool=none"]
    return [*COUNT, *forced * has_counters(catalog)]


@pytest.fixture
def qemu():
    if reason := why_no_plugin(platform.machine()):
        pytest.skip(reason)
    return [*COUNT, "--emulator", f"qemu-{platform.machine()}"]


@pytest.fixture(params=["valgrind", "qemu", "arm", "blocks"])
def counting(request):
    """The options of each exact source, with the lab's plug-ins being built for it."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def exact(request):
    """The options of an exact source for this machine's own code."""
    return request.getfixturevalue("valgrind" if why_no_plugin(platform.machine()) else "qemu")


def add_loops(lab):
    lab.add("toy_loop")
    lab.add("toy_loop", '-DNAME="long"', "-DTURNS=50000", name="long")


def summary(lab, folder="out"):
    return pd.read_csv(lab.folder / folder / "summary.csv").set_index(["implementation", "batch"])


@pytest.mark.shortcuts("no_built_ins")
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


@pytest.mark.shortcuts("no_built_ins")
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


@pytest.mark.shortcuts("no_built_ins")
@pytest.mark.skipif(platform.machine() == "aarch64", reason="the runner counts under any emulator")
def test_an_emulator_that_cannot_count_is_refused(lab):
    lab.add("toy_loop")
    wrapper = lab.folder / "no-plugins"
    wrapper.write_text('#!/bin/sh\n[ "$1" != -plugin ] || shift 2\nexec "$@"\n')
    wrapper.chmod(0o755)
    assert "cannot count" in lab.refuses("run", "toyloop", *COUNT, "--emulator", wrapper)


@pytest.mark.parametrize("cpu", ["max", full("cortex-a72")])
def test_the_block_counter_agrees_with_the_plugin_on_every_call(lab, arm, cpu):
    if reason := why_no_plugin("aarch64"):
        pytest.skip(reason)
    command = [
        "run",
        "keccak-f1600/portable",
        "sha256-block/neon-sha2",
        "--batch",
        "1",
        "--seed",
        "1",
    ]
    command += [*arm[:-1], f"qemu-aarch64 -cpu {cpu}"]
    lab(*command, "--out", "plugin")
    stand_in_for_qemu(lab, NO_PLUGINS)
    lab(*command, "--out", "blocks")
    theirs, ours = (pd.read_csv(lab.folder / out / "samples.csv") for out in ("plugin", "blocks"))
    pd.testing.assert_frame_equal(ours, theirs)
    assert ours["instructions"].min() > 1000
    said = lab.refuses("merge", "plugin", "blocks", "--out", "both")
    assert "plug-in interface" in said
    assert "the runner's block counter" in said


@pytest.mark.shortcuts("no_built_ins")
def test_counts_under_another_release_of_qemu_are_kept_apart(lab, arm):
    lab.add("toy_loop")
    command = ["run", "toyloop", "--batch", "1", *arm, "--out", "out"]
    version = 'case $* in *--version) echo "qemu-aarch64 version {} (Debian)"; exit ;; esac'
    stand_in_for_qemu(lab, version.format("8.2.2"))
    lab(*command)
    assert json.loads((lab.folder / "out/environment.json").read_text())["machine"]["qemu"] == "8.2"
    stand_in_for_qemu(lab, version.format("10.0.13"))
    assert "in qemu 8.2" in lab.refuses(*command, "--resume")


@pytest.mark.shortcuts("no_built_ins")
def test_wrong_code_gets_no_count_even_if_it_passed_the_check(lab, exact):
    lab.add("toy_loop")
    lab.add("toy_loop", '-DNAME="wrong"', "-DWRONG_AT_BATCH=6", name="wrong")
    done = lab(
        "run", "toyloop", "--batch", "1,6", "--threads", "1,2", *exact, "--out", "out", status=1
    )
    assert "--metric instructions" in done.stderr.partition("To reproduce:")[2]
    rows = summary(lab)
    assert set(rows.loc["wrong", "status"]) == {"failed"}
    assert rows.loc["wrong", "instructions_per_item"].isna().all()
    loop = rows.loc["loop"]
    assert list(loop["status"] == "ok") == list(loop["threads"] == 1)


@pytest.mark.shortcuts("no_built_ins")
def test_reports_show_counts_and_never_a_time(lab, exact):
    add_loops(lab)
    shown = [lab("run", "toyloop", "--batch", "1,4", *exact, "--out", "out").stdout]
    shown += [lab("report", "out", "--format", name).stdout for name in ("md", "latex")]
    shown.append((lab.folder / "out/report.html").read_text())
    for text in shown:
        assert "100,003" in text
        assert "and not times" in text
        assert not any(word in text for word in ("µs", " ns/item", "latency"))
    assert ",100003,100003,100003," in lab("report", "out", "--format", "csv").stdout
    assert "counted instructions" in lab.refuses("report", "out", "--unit", "us")
    assert "counted instructions" in lab.refuses("tune", "--from", "out")


def test_floors_are_counts_too(lab, exact):
    lab("run", "slh-dsa-sha2-128f/portable", "--op", "keygen", "--batch", "1", *exact, "--out", "o")
    row = pd.read_csv(lab.folder / "o/summary.csv").query("operation == 'keygen'").iloc[0]
    over = row["instructions_per_item"] / row["floor_instructions_per_item"]
    assert row["over_floor"] == pytest.approx(over)
    assert 0.5 < over < 2
    assert pd.isna(row["floor_ns_per_item"])


def test_a_resumed_run_has_the_very_counts_of_an_unbroken_one(lab, exact):
    command = ["run", "lightsaber/portable", "--batch", "1", "--op", "keygen,encaps,decaps"]
    command += ["--seed", "3"]
    lab(*command, *exact, "--out", "whole")
    with lab.start(*command, *exact, "--out", "out") as process:
        next(line for line in process.stderr if line.startswith("counting"))
        process.send_signal(signal.SIGINT)
        assert "--metric instructions" in process.communicate()[1]
    assert not json.loads((lab.folder / "out/environment.json").read_text())["finished"]
    assert "another command" in lab.refuses(*command, "--out", "out", "--resume")
    lab(*command, *exact, "--out", "out", "--resume")
    pd.testing.assert_frame_equal(summary(lab), summary(lab, "whole"))
