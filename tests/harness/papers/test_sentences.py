"""The sentences and the words for verdicts, from runs with chosen costs."""

import pytest

from pqbatch import analysis
from support.made_up_runs import make_run

HEAD = 'format_version = 1\ncitation = "A. Writer, Four at Once"\n'
ONE, FOUR = "p/one op", "p/four op batch=4"


def table(title="Table 1", keys="", case=FOUR, claims="{ ratio = 2 }"):
    names = f'baseline = "{ONE}"\ncase = "{case}"'
    return f'[[tables]]\ntitle = "{title}"\n{names}\n{keys}\nclaims = [{claims}]\n'


@pytest.fixture
def judge(tmp_path):
    def papers(text, costs, *others):
        (tmp_path / "mine.toml").write_text(HEAD + text)
        run = make_run(tmp_path / "run", [costs], noise=0)
        return analysis.papers(run, *others, files=[tmp_path / "mine.toml"])

    return papers


def told(papers):
    return "\n".join(each for each in papers.summary("mine").paragraphs if "mine" in each)


@pytest.mark.parametrize(
    ("keys", "cost", "verdict", "words"),
    [
        ("", 200, "reproduced", "2.00x: reproduced"),
        ("", 100, "exceeded", "4.00x: better than published (higher speedup)"),
        ("", 400, "not reproduced", "1.00x: not reproduced (lower speedup)"),
        ("two_sided = true", 100, "not reproduced", "4.00x: not reproduced (higher speedup)"),
        ('quantity = "latency"', 100, "exceeded", "1.00x: better than published (lower latency)"),
        ('quantity = "latency"', 400, "not reproduced", "4.00x: not reproduced (higher latency)"),
    ],
)
def test_a_verdict_says_on_which_side_the_measurement_fell(judge, keys, cost, verdict, words):
    papers = judge(table(keys=keys), {ONE: 100, FOUR: cost})
    ratio, outcome = words.split(": ")
    assert told(papers).endswith(f"; here it was {ratio} ({outcome.split(' (')[0]}).")
    (row,) = papers.frame().query("paper == 'mine'").itertuples()
    assert (row.verdict, row.outcome) == (verdict, outcome)
    for shown in (papers.verdicts("mine"), papers.table("mine", "1")):
        assert shown.rows[0][-1] == outcome
        assert "exceeded" not in str(shown)


def test_a_file_with_no_words_of_its_own_is_told_by_its_titles(judge):
    text = table(claims="{ ratio = 2 }, { ratio = 3 }") + table("Table 2", case="p/eight op")
    assert told(judge(text, {ONE: 100, FOUR: 200})) == (
        "mine: Of its 3 claims, 1 was reproduced, 1 was not reproduced and 1 was not measured. "
        "The source is A. Writer, Four at Once. "
        'In "Table 1" it claims a speedup of 2.00 to 3.00x; '
        "here it was 2.00x (1 reproduced, 1 not reproduced).\n"
        'In "Table 2" mine also claims a speedup of 2.00x. '
        "That was not measured, because no run timed the baseline and the case in pairs."
    )


def test_a_table_that_is_not_told_still_counts(judge):
    text = 'summary = "It does four at once"\n' + table(claims="{ ratio = 9 }")
    text += table("Table 2", 'says = "four are {ratio} as fast."')
    assert told(judge(text, {ONE: 100, FOUR: 200})) == (
        "mine: Of its 2 claims, 1 was reproduced and 1 was not reproduced. It does four at once. "
        "It claims that four are 2.00x as fast; here it was 2.00x (reproduced)."
    )


def test_another_machines_figure_is_not_passed_off_as_this_ones(judge, tmp_path):
    there = make_run(tmp_path / "there", [{ONE: 100, FOUR: 200}], noise=0, cpu="N1")
    assert told(judge(table(), {ONE: 100}, there)).endswith("; on N1 it was 2.00x (reproduced).")


def test_one_reason_is_told_once_for_all_of_its_tables(judge):
    arm = 'architecture = "aarch64"\nneeds = "something else"'
    text = table(keys=arm) + table("Table 2", arm, claims="{ ratio = 3 }, { ratio = 4 }")
    assert told(judge(text, {ONE: 100, FOUR: 200})).endswith(
        "That is among 3 claims that could not be measured here, because the experiment needs "
        "an ARM "
        "processor. Run reproduce on one, and name its archive with --with."
    )
