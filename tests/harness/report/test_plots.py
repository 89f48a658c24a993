"""What a reader needs of every plot: series told apart, a whole legend, and legible text."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from pqbatch.errors import InputError
from pqbatch.report.answer import answers
from pqbatch.report.batch_plots import batch_size_plot, cost_plot, gain_plot, speedup_plot
from pqbatch.report.plots import parse_width
from pqbatch.report.run_tables import topics
from pqbatch.report.styles import GRID, distinct_styles
from support.summarised_runs import summarised_run, sweep

NAMES = ["portable", "avx512", "avx512-x8", "pqclean-avx2", "pqclean-aarch64", "supercop-ref", "x"]


@given(st.lists(st.sampled_from(NAMES), max_size=48))
def test_no_two_series_look_alike_in_colour(names):
    assert len({look["color"] for look in distinct_styles(names)}) == len(names)


@given(st.lists(st.sampled_from(NAMES), max_size=12))
def test_a_dozen_series_can_be_told_apart_in_grey(names):
    assert len({look["marker"] for look in distinct_styles(names)}) == len(names)


def test_our_code_keeps_its_colour_beside_wrapped_code():
    alone, (wrapped, beside) = distinct_styles(["avx2-x4"])[0], distinct_styles(["x", "avx2-x4"])
    assert beside == alone
    assert wrapped["color"] != distinct_styles(["avx512-x8"])[0]["color"]


@pytest.mark.parametrize(
    ("text", "inches"), [(" LNCS", 4.803), ("85 mm", 3.346), ("8,5cm", 3.346), ("347pt", 4.801)]
)
def test_a_width_as_it_is_typed(text, inches):
    assert parse_width(text) == pytest.approx(inches, abs=0.001)


@pytest.mark.parametrize("text", ["", "5", "wide", "1mm", "9999in", "-3in", "nanin"])
def test_a_width_that_is_none(text):
    with pytest.raises(InputError, match="a width"):
        parse_width(text)


def test_no_cost_lies_below_the_lowest_number_on_its_axis(tmp_path):
    run = summarised_run(tmp_path / "run", [sweep("p/a sign", {1: 26_000, 8: 3_300})])
    figure = Figure()
    cost_plot("p", topics(run, None)).draw(figure)
    (axes,) = figure.axes
    shown = [tick for tick in axes.get_yticks() if tick >= axes.get_ylim()[0]]
    assert min(shown) <= min(axes.lines[0].get_ydata())


@pytest.fixture(scope="module")
def plots(tmp_path_factory):
    groups = [
        dict(
            itertools.chain.from_iterable(
                sweep(f"p/{name} {op}", {1: 900 * n, 2: 700 * n, 4: 500, 1024: 490 + n}).items()
                for n, name in enumerate(NAMES[1:6], start=1)
            )
        )
        for op in ("keygen", "sign", "verify")
    ]
    run = summarised_run(tmp_path_factory.mktemp("plots") / "run", groups)
    own = topics(run, None)
    found = answers(run, own)
    return {
        "gain": gain_plot(found),
        "cost": cost_plot("p", own, found),
        "latency": batch_size_plot(own[0]),
        "speedup": speedup_plot(*own[:2]),
    }


@pytest.mark.parametrize(
    ("name", "width"),
    [("gain", "column"), ("cost", "lncs"), ("latency", "column"), ("speedup", "page")],
)
def test_a_figure_at_a_papers_width(plots, name, width, monkeypatch):
    drawn = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: drawn.append(figure))
    plots[name].at_width(parse_width(width)).image("pdf")
    (figure,) = drawn
    assert figure.get_figwidth() == parse_width(width)

    (legend,) = figure.legends
    keys = [(to_hex(key.get_color()), key.get_marker()) for key in legend.legend_handles]
    assert len({colour for colour, _ in keys}) == len(keys)
    for axes in figure.axes:
        marks = {(to_hex(line.get_color()), line.get_marker()) for line in axes.lines}
        assert marks - {(GRID, "None")} <= set(keys)
        assert not legend.get_window_extent().overlaps(axes.get_tightbbox())
        ticks = [tick.get_window_extent() for tick in axes.get_xticklabels()]
        assert not any(left.overlaps(right) for left, right in itertools.pairwise(ticks))
    whole = figure.get_tightbbox()
    assert whole.x0 >= 0
    assert whole.x1 <= figure.get_figwidth()
    assert min(text.get_fontsize() for text in legend.findobj(Text)) >= 8
