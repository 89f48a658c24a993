"""The plots of a reproduction, as matplotlib lays them out for a paper."""

import itertools
from dataclasses import replace

import pytest
from matplotlib.colors import to_hex

from pqbatch import analysis
from pqbatch.papers.reading import find_papers
from support.made_up_runs import make_run


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """Throughput has every role, and our best differs from row to row."""
    costs = {}
    for operation, wide in (("keygen", 100), ("encaps", 900), ("decaps", 100)):
        costs |= {
            f"saber/avx2 {operation} technique=paper": 100,
            f"saber/avx2-x4 {operation} batch=4 technique=paper": 280,
            f"saber/avx2-x4 {operation} batch=4": 200,
            f"saber/avx512-x8 {operation} batch=8": wide,
            f"saber/authors {operation}": 100,
            f"saber/authors-x4 {operation} batch=4": 300,
        }
    (thesis,) = find_papers(["pb-inv"])
    curves = [claim for table, claim in thesis.claims() if "trick, by modulus" in table.title]
    # One series is measured with GMP, and the other without.
    pairs = [claim.pairs[claim.series == "100 items"] for claim in curves]
    groups = [costs, *({str(pair.baseline): 200, str(pair.case): 100} for pair in pairs)]
    return analysis.papers(make_run(tmp_path_factory.mktemp("plots") / "run", groups))


def drawn(plot):
    figures = []

    def draw(figure):
        plot.draw(figure)
        figures.append(figure)

    replace(plot, draw=draw).image("png", 100)
    return figures[0]


@pytest.mark.parametrize(
    ("which", "entries"),
    [((), 5), (("saberx4", "Throughput"), 7), (("pb-inv", "trick, by modulus"), 3)],
    ids=["verdicts", "rows", "curves"],
)
def test_in_one_column_every_colour_has_one_entry_and_no_text_collides(papers, which, entries):
    figure = drawn((papers.plot(*which) if which else papers.plot_verdicts()).at_width(3.33))
    (legend,) = figure.legends
    named = [to_hex(handle.get_color()) for handle in legend.legend_handles]
    assert len(named) == len(set(named)) == entries
    used = {to_hex(line.get_color()) for axes in figure.axes for line in axes.lines}
    shapes = (shape for axes in figure.axes for shape in axes.collections)
    used |= {
        to_hex(c) for shape in shapes for c in [*shape.get_facecolor(), *shape.get_edgecolor()]
    }
    assert used == set(named)

    texts = list(legend.get_texts())
    for axes in figure.axes:
        texts += [*axes.texts, axes.xaxis.label, axes.yaxis.label]
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            texts += [t.label1 for t in axis.get_major_ticks() if low <= t.get_loc() <= high]
    boxes = [text.get_window_extent() for text in texts if text.get_text() and text.get_visible()]
    assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
