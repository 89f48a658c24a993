"""Paper files, and the verdicts that stored runs give on them."""

import csv
import math

import pytest

from pqbatch import analysis
from pqbatch.errors import InputError
from pqbatch.papers import verdicts
from pqbatch.papers.planning import plan_experiments
from pqbatch.papers.reading import find_papers, read_paper
from pqbatch.plugins.case_name import CaseName
from pqbatch.results.statistics import Estimate
from support.made_up_runs import make_run

PAPER = """format_version = 1
citation = "A. Writer, Four at Once"

[[tables]]
title = "Table 1"
baseline = "p/one {operation}"
case = "p/four {operation} batch=4 style=old"
best = ["p/eight {operation} batch=8", "p/four {operation} batch=4"]
authors_baseline = "q/authors {operation}"
authors_case = "q/authors-x4 {operation} batch=4"
claims = [{ operation = "op", baseline_figure = 100, figure = 200, ratio = 2 }]
"""
ONE, FOUR = "p/one op", "p/four op batch=4 style=old"


@pytest.fixture
def write(tmp_path):
    def paper(text=PAPER):
        (tmp_path / "mine.toml").write_text(text)
        return tmp_path / "mine.toml"

    return paper


def claim_of(file, *runs):
    (row,) = analysis.papers(*runs, files=[file]).frame().query("paper == 'mine'").itertuples()
    return row


@pytest.mark.parametrize(
    ("published", "low", "high", "expected"),
    [
        (2.0, 1.9, 2.1, "reproduced"),
        (2.0, 1.83, 3.0, "reproduced"),
        (2.0, 2.21, 2.3, "exceeded"),
        (2.0, 1.7, 1.81, "not reproduced"),
        (2.0, 1.81, 2.1, "inconclusive"),
        # A 1% effect: no effect is refuted, and an ordinary interval says nothing.
        (1.01, 0.998, 1.002, "not reproduced"),
        (1.01, 0.98, 1.04, "inconclusive"),
        (1.01, 1.006, 1.02, "reproduced"),
        (0.5, 0.48, 0.52, "reproduced"),
        (0.5, 0.6, 0.7, "exceeded"),
    ],
)
def test_the_rule(published, low, high, expected):
    limits = verdicts.band(published, 0.1, two_sided=False)
    assert verdicts.verdict(Estimate(0, low, high), limits, False, False) == expected
    # A latency is the same claim upside down.
    limits = verdicts.band(1 / published, 0.1, two_sided=False)
    assert verdicts.verdict(Estimate(0, 1 / high, 1 / low), limits, False, True) == expected


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.95, 1.05, "reproduced"),
        (0.95, 1.2, "inconclusive"),
        (1.15, 1.2, "not reproduced"),
        (0.8, 0.9, "not reproduced"),
    ],
)
def test_a_two_sided_claim_is_never_exceeded(low, high, expected):
    limits = verdicts.band(1, 0.1, two_sided=True)
    assert verdicts.verdict(Estimate(0, low, high), limits, True, False) == expected


@pytest.mark.parametrize(
    ("cost", "expected"), [(200, "reproduced"), (150, "exceeded"), (300, "not reproduced")]
)
def test_the_verdict_follows_the_samples(tmp_path, write, cost, expected):
    group = {ONE: 100, FOUR: cost, "p/eight op batch=8": 160, "p/four op batch=4": 125}
    authors = {"q/authors op": 70, "q/authors-x4 op batch=4": 160}
    row = claim_of(write(), make_run(tmp_path / "run", [group, authors]))
    assert row.verdict == expected
    assert row.like_for_like_low < 400 / cost < row.like_for_like_high < 1.005 * 400 / cost
    assert (row.best, row.authors) == pytest.approx((5, 1.75), rel=0.005)
    assert row.best_case.startswith("p/eight")


def test_a_latency_is_the_ratio_of_whole_calls(tmp_path, write):
    file = write(PAPER.replace("claims", 'quantity = "latency"\nclaims'))
    row = claim_of(file, make_run(tmp_path / "run", [{ONE: 100, FOUR: 150}]))
    assert (row.like_for_like, row.verdict) == (pytest.approx(1.5, rel=0.005), "exceeded")


@pytest.mark.parametrize(
    ("groups", "options", "reason"),
    [
        ([{ONE: 100, FOUR: 200}], {"processes": 4}, "only 4 processes"),
        ([{ONE: 100, FOUR: 219}], {"noise": 0.2}, "crosses the edge"),
        ([{ONE: 100}, {FOUR: 200}], {}, "in pairs"),
        ([{ONE: 100, "p/four op batch=4": 200}], {}, "in pairs"),
        ([{ONE: 100, FOUR: 200}], {"counted": True}, "in pairs"),
    ],
)
def test_weak_evidence_gives_no_verdict(tmp_path, write, groups, options, reason):
    row = claim_of(write(), make_run(tmp_path / "run", groups, **options))
    assert row.verdict == "inconclusive"
    assert reason in row.reason


def test_a_knob_at_its_default_need_not_be_spelled(tmp_path, write):
    groups = [{f"{ONE} style=new": 100, "p/four op batch=4": 200}]
    defaults = {"p/one": {"style": "new"}, "p/four": {"style": "old"}}
    run = make_run(tmp_path / "run", groups, defaults=defaults)
    assert claim_of(write(), run).verdict == "reproduced"


def test_other_machines_fill_in_and_counts_give_no_verdict(tmp_path, write):
    file = write(PAPER.replace("claims", 'architecture = "aarch64"\nneeds = "ARM"\nclaims'))
    here = make_run(tmp_path / "here", [{ONE: 100, FOUR: 200}])
    counts = make_run(
        tmp_path / "qemu", [{ONE: 100, FOUR: 250}], 1, 0, counted=True, architecture="aarch64"
    )
    arm = make_run(tmp_path / "arm", [{ONE: 100, FOUR: 100}], architecture="aarch64", cpu="N1")

    row = claim_of(file, here, counts)
    assert (row.verdict, row.instructions) == ("not measurable here", 1.6)
    assert "needs an ARM processor" in row.reason
    assert math.isnan(row.like_for_like)
    row = claim_of(file, here, counts, arm)
    assert (row.verdict, row.run, row.machine) == ("exceeded", "arm", "N1")
    assert "Measured on N1 (run arm) in 40 pairs" in str(
        analysis.papers(here, arm, files=[file]).table("mine", "Table 1").notes
    )


def test_this_machine_goes_before_the_others(tmp_path, write):
    here = make_run(tmp_path / "here", [{ONE: 100, FOUR: 300}])
    there = make_run(tmp_path / "there", [{ONE: 100, FOUR: 200}])
    assert claim_of(write(), here, there).verdict == "not reproduced"


def test_counts_of_a_step_predict_the_whole(tmp_path, write):
    part = 'part_baseline = "f/slow inv"\npart_case = "f/fast inv batch=10"\npart_count = 5\nclaims'
    group = {ONE: 1000, FOUR: 2000, "f/slow inv": 50, "f/fast inv batch=10": 100}
    row = claim_of(write(PAPER.replace("claims", part)), make_run(tmp_path / "run", [group]))
    assert row.from_counts == pytest.approx(1000 / (1000 - 5 * (50 - 10)), rel=0.002)


def test_products_are_counted_from_the_formulas(tmp_path):
    frame = analysis.papers(make_run(tmp_path / "run", [{ONE: 1}])).frame()
    rows = frame.query("quantity == 'operations'")
    assert rows["like_for_like"].item() == pytest.approx((9 * 248 - 5) / (7 * 248 - 3))
    assert rows["verdict"].item() == "not reproduced"


def test_a_card_with_the_published_times_reproduces_the_staircase_and_its_models(tmp_path):
    (paper,) = find_papers(["sphincs-gpu"])
    chosen = [e for e in paper.exhibits if e.title.startswith(("Staircase: sign", "Threads for"))]
    groups = [
        {str(c.pairs[0].baseline): 1e6 * c.baseline_figure, str(c.pairs[0].case): 1e6 * c.figure}
        for exhibit in chosen
        for c in exhibit.claims
    ]
    papers = analysis.papers(make_run(tmp_path / "card", groups, noise=0, gpu=["A card"]))
    judged = papers.frame().set_index("table").loc[[exhibit.title for exhibit in chosen]]
    assert list(judged["verdict"]) == ["reproduced"] * (63 + 3)

    published, measured = papers.model("sphincs-gpu", "Staircase: sign").rows
    assert published[1:] == measured[1:]
    assert published[1] == "48"
    assert float(published[3].rstrip("%")) < 0.2
    for row in papers.model("sphincs-gpu", "65,536").rows:
        assert float(row[1].split()[0]) == pytest.approx(100 / 142.64, rel=0.02)
        assert row[4:] == ["undetermined", "32768"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ratio = 2", "ratio = 2,,", "line 11"),
        ("format_version = 1", "format_version = 2", "format_version 2"),
        ("citation", "Citation", "unknown key 'Citation'; did you mean citation"),
        ("ratio = 2", "ration = 2", "tables 1, claims 1: unknown key 'ration'"),
        ("ratio = 2", 'ratio = "2x"', "claims 1: ratio must be a number, not the text '2x'"),
        ("figure = 200", "figure = 0", "claims 1: figure must be a number above 0"),
        ("ratio = 2", "ratio = nan", "claims 1: ratio must be a number above 0"),
        ("ratio = 2", "ratio = 0.5", "the figures give 2 if each is for one call"),
        (", figure = 200", "", "baseline_figure and figure go together"),
        (", baseline_figure = 100, figure = 200, ratio = 2", "", "give ratio"),
        ('operation = "op", ', "", "claims 1: operation is missing"),
        ("p/one {operation}", "p/one {op}", "unknown placeholder 'op'"),
        ("p/one {operation}", "p/one", "claims 1, baseline: 'p/one' is not a case"),
        ("batch=4 style", "batch=0 style", "whole numbers from 1"),
        ('"p/one {operation}"', '["p/one op", "p/two op"]', "they go in pairs"),
        ("p/four {operation} batch=4 style=old", "p/one op", "the same as baseline"),
        ("claims", 'machine = "mine"\nclaims', "tables 1: unknown machine"),
        ("claims", 'quantity = "speed"\nclaims', "did you mean speedup"),
        ("claims", 'says = "it is fast"\nclaims', "says must hold {ratio}"),
        ("claims", "tolerance = 10\nclaims", "a fraction"),
        ("claims", 'model = "overhead"\nclaims', "a model needs"),
        ("claims", 'model = "overhead"\nbaseline_x = 1\nx = 0.5\nclaims', "needs whole numbers"),
        ("claims = [", "claims = [" + "{}," * 2000, "more than 2000 claims"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_reported_with_its_place(write, old, new, message):
    with pytest.raises(InputError, match=r"mine\.toml") as error:
        read_paper(write(PAPER.replace(old, new)))
    assert message in str(error.value)


def test_the_parts_of_titles_that_the_notebooks_of_0_1_used_still_name_one_table(tmp_path):
    papers = analysis.papers(make_run(tmp_path / "run", [{ONE: 1}]))
    used = {
        "pb-inv": ["Products", "trick, by modulus", "inversions, by modulus", "finished thesis"],
        "saberx2": ["against the NTT", "tried on AVX2"],
        "saberx4": ["Throughput"],
        "sphincs-gpu": ["Latency", "Staircase: sign", "Threads"],
    }
    for paper, parts in used.items():
        assert all(papers.table(paper, part).rows for part in parts)


def test_a_case_may_be_typed_loosely():
    typed = CaseName.parse(" Saber / AVX2-x4  Encaps, Technique = Paper, batch = 4")
    assert str(typed) == "saber/avx2-x4 encaps batch=4 threads=1 technique=paper"
    with_a_knob = CaseName.parse("p/cuda sign batch=2 threads=1 blocks=8 threads=32")
    assert (with_a_knob.threads, with_a_knob.settings["threads"]) == (1, "32")


def test_the_built_in_papers_name_only_cases_that_exist(catalog, cross_catalog):
    papers = find_papers([])
    known = catalog.implementations.keys() | cross_catalog.implementations.keys()
    for _, claim in (each for paper in papers for each in paper.claims()):
        for case in [*(c for pair in claim.pairs + claim.part for c in pair), *claim.best]:
            optional = case.implementation.rpartition("-")[2] in ("cuda", "gmp")
            assert optional or "pqclean" in case.owner or case.owner in known, claim.place
    # Planning refuses an unknown operation, knob or value.
    for each in (catalog, cross_catalog):
        assert plan_experiments(papers, each, quick=False).plan.groups


def test_every_published_row_is_in_a_paper_file(vectors):
    def rows(name):
        with (vectors.parent / "papers" / name).open() as file:
            return list(csv.DictReader(file))

    claims = {paper.name: [claim for _, claim in paper.claims()] for paper in find_papers([])}

    def has(paper, figure, baseline_figure="", ratio="", **case):
        def fits(claim):
            both = zip(claim.pairs[0], (claim.baseline_figure, claim.figure), strict=True)
            return any(
                value == float(figure) and all(str(getattr(name, k)) == v for k, v in case.items())
                for name, value in both
            )

        return any(
            float(baseline_figure or claim.baseline_figure) == claim.baseline_figure
            and float(ratio or claim.ratio) == claim.ratio
            for claim in filter(fits, claims[paper])
        )

    for row in rows("claims.csv"):
        case = {} if row["operation"] == "not stated" else {"operation": row["operation"]}
        assert has(
            row["paper"], row["value"], row["baseline_value"], row["claimed_speedup"], **case
        )
    for row in rows("pb_inv_modulus_size.csv"):
        case = {"primitive": f"fp2inv-p{row['modulus_bits']}", "batch": row["batch"]}
        for rival in ("montgomery_s", "single_s"):
            assert has("pb-inv", row["pb_inv_s"], row[rival], **case)
    for row in rows("sphincs_gpu_throughput.csv"):
        for name in ("keygen", "sign", "verify"):
            assert has("sphincs-gpu", row[f"{name}_ms"], operation=name, batch=row["batch"])
