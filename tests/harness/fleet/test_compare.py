"""Stored runs beside each other: `compare`, history, and x86 beside ARM."""

import math

import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from pqbatch.fleet.side_by_side import compare
from pqbatch.report import history
from pqbatch.results.reading import load_run
from support.seeded_runs import COSTS, SINGLE, WIDE, store

ARM = {"cpu": "Neoverse", "architecture": "aarch64"}


def compared(tmp_path, costs=COSTS, **changes):
    return compare(
        load_run(store(tmp_path / "a")), load_run(store(tmp_path / "b", costs, **changes))
    )


def test_the_interval_is_welchs_adjusted_for_the_number_of_cases(tmp_path):
    found = compared(tmp_path, {SINGLE: 9000, WIDE: 3300}, processes=8, spread=0.03)
    shares = []
    for name in "ba":
        slices = pd.read_csv(tmp_path / name / "samples.csv").query("batch == 4")
        shares.append(slices.groupby("process")["ns"].mean() / slices["ns"].mean())
    _, reach = stats.ttest_ind(*shares, equal_var=False).confidence_interval(1 - 0.05 / 2)
    assert found.differences[1].ratio.margin == pytest.approx(math.expm1(1.15 * reach))


@pytest.mark.parametrize(
    ("costs", "changes", "verdict", "gated_status"),
    [
        (COSTS, {"spread": 0.001}, "alike", 0),
        ({SINGLE: 9000, WIDE: 9000}, {}, "slower", 3),
        ({SINGLE: 9000, WIDE: 2000}, {}, "faster", 0),
        ({SINGLE: 9000, WIDE: 3300}, {"spread": 0.5, "seed": 1}, "unclear", 0),
        ({SINGLE: 9000}, {}, "lost", 1),
        (COSTS, {"row": {"status": "failed"}}, "failed", 1),
    ],
)
def test_verdicts(tmp_path, costs, changes, verdict, gated_status):
    found = compared(tmp_path, costs, **changes)
    assert found.differences[1].verdict == verdict
    assert (found.status(gated=False), found.status(gated=True)) == (0, gated_status)


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        (ARM, "different CPUs, X and Neoverse"),
        ({"machine": {"cpu": "Y"}}, "different CPUs, X and Y"),
        ({"metric": "instructions"}, "one is in ns and the other in instructions"),
        ({"row": {"operation": "other"}}, "no case in common"),
        ({"cpu": "unknown machine"}, "does not name its machine"),
    ],
)
def test_unlike_runs_are_not_comparable(tmp_path, changes, phrase):
    found = compared(tmp_path, **changes)
    assert phrase in found.obstacle
    assert (found.status(gated=False), found.tables) == (4, [])


def test_the_command_says_that_runs_are_unpaired(lab):
    store(lab.folder / "a")
    store(lab.folder / "b", {SINGLE: 9000, WIDE: 9000})
    store(lab.folder / "arm", **ARM)
    shown = lab("compare", "a", "b", "--fail-above", "10%", "--format", "md", status=3).stdout
    assert "The runs are unpaired" in shown
    assert "| slower" in shown
    assert "not comparable" in lab("compare", "a", "arm", status=4).stdout
    assert "like 10%" in lab.refuses("compare", "a", "b", "--fail-above", "0.1")


def drawn(plot):
    figure = Figure(layout="constrained")
    plot.draw(figure)
    return figure.axes


@pytest.fixture
def runs(tmp_path):
    """Three days on x86, not in order, and one on ARM."""
    folders = [store(tmp_path / "arm", {SINGLE: 20000, WIDE: 10000}, spread=0, **ARM)]
    for day, cost in ((3, 3600), (1, 3000), (2, 2000)):
        when = {"started": f"2026-05-0{day}T10:00:00+00:00", "source_revision": str(day) * 40}
        folders.append(store(tmp_path / str(day), {SINGLE: 9000, WIDE: cost}, spread=0, **when))
    return list(map(load_run, folders))


def test_each_machine_has_its_own_history_in_order_of_time(runs):
    _, table = history.tables([*runs, runs[1]])
    assert table.title == "History on X, x86_64"
    assert table.rows[1][3:] == ["3", "3.00 µs", "3.60 µs", "+20.0%", "2.00 µs", "3.60 µs"]
    _, plot = history.plots(runs)
    (axes,) = drawn(plot)
    assert list(axes.lines[1].get_ydata()) == pytest.approx([3, 2, 3.6])
    labels = {tick.get_position()[0]: tick.get_text() for tick in axes.get_xticklabels()}
    assert labels == {day - 1: f"2026-05-0{day}\n{str(day) * 8}" for day in (1, 2, 3)}
    assert plot.image("svg")


def test_x86_stands_beside_arm_on_one_scale(runs):
    assert [row[1:] for row in history.tables(runs)[0].rows] == [
        ["X, x86_64", "four", "4", "3.60 µs", "2.50x"],
        ["Neoverse, aarch64", "four", "4", "10.0 µs", "2.00x"],
    ]
    x86, arm, _, arm_gain = drawn(history.plots(runs)[0])
    assert x86.get_ylim() == arm.get_ylim()
    assert list(arm_gain.lines[1].get_ydata()) == pytest.approx([2])


def test_counts_never_share_an_axis_or_a_history_with_times(runs, tmp_path):
    counted = load_run(store(tmp_path / "counted", metric="instructions"))
    (plot,) = history.plots([runs[1], counted])
    labels = [axes.get_ylabel() for axes in drawn(plot)[:2]]
    assert labels == ["µs per item", "instructions per item"]


def test_one_run_has_no_history(runs):
    assert history.tables(runs[:1]) == history.plots(runs[:1]) == []
