"""A claim that was not measured is given the reason that really kept it out."""

import copy
import json
import platform
from dataclasses import replace

import pandas as pd
import pytest

from pqbatch import analysis
from pqbatch.check.verdict import reference_failed
from pqbatch.measure.rows import UNFINISHED
from pqbatch.papers.findings import Judge
from pqbatch.papers.gaps import Gaps
from pqbatch.papers.planning import plan_experiments
from pqbatch.papers.reading import find_papers, read_paper
from pqbatch.plugins.catalog import Broken
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.machine import Machine
from support.made_up_runs import make_run

KYBER = "kyber768/pqclean-avx2"
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="saberx4 is about AVX2")


def paper_text(baseline, case, keys=""):
    claim = f'{{ baseline = "{baseline}", case = "{case}", ratio = 2 }}'
    return (
        f'format_version = 1\ncitation = "C"\n[[tables]]\ntitle = "T"\n{keys}\nclaims = [{claim}]\n'
    )


@pytest.fixture
def paper(tmp_path):
    def write(*arguments):
        (tmp_path / "mine.toml").write_text(paper_text(*arguments))
        return read_paper(tmp_path / "mine.toml")

    return write


@pytest.fixture
def catalog(catalog):
    """One that the test may change."""
    own = copy.copy(catalog)
    own.implementations, own.broken = dict(catalog.implementations), []
    return own


def with_features(catalog, present):
    features = dict.fromkeys(catalog.machine.features, present)
    catalog.machine = replace(catalog.machine, features=features)


def unbuild(catalog, name, why):
    built = catalog.implementations[name]
    catalog.implementations[name] = replace(built, plugin=replace(built.plugin, unbuilt=why))


def planned(papers, catalog, quick=False, missing_peers=None):
    """Return the peers to get, and each table's first finding if nothing is then timed."""
    experiments = plan_experiments(papers, catalog, quick, missing_peers)
    gaps = Gaps(catalog.machine.architecture, experiments.obstacles, experiments.left_out)
    return list(experiments.peers), [each.findings[0] for each in Judge([], gaps).judge(papers)]


@x86_only
def test_a_missing_peer_is_not_blamed_on_the_processor_or_on_other_tables(catalog):
    with_features(catalog, True)
    papers = find_papers(["saberx4"])
    assert planned(papers, catalog)[0] == [KYBER]
    _, (throughput, _, kyber, *_) = planned(papers, catalog, missing_peers={KYBER: "no cargo"})
    assert kyber.verdict == "not measurable here"
    assert kyber.reason.startswith(f"{KYBER} could not be added (no cargo)")
    assert f"peers {KYBER}`" in kyber.reason
    assert "AVX2" not in kyber.reason
    assert throughput.claim.case == kyber.claim.case
    assert "kyber" not in throughput.reason


@x86_only
def test_a_processor_that_lacks_avx2_is_told_so_and_gets_no_peer(catalog):
    with_features(catalog, False)
    peers, findings = planned(find_papers(["saberx4"]), catalog)
    assert peers == []
    assert all("this CPU lacks" in f.reason and "peers" not in f.reason for f in findings)


def test_quick_gets_no_peer_for_a_table_that_it_leaves_out(catalog, paper):
    slow = paper("kyber768/pqclean-clean keygen", "saber/portable keygen", "slow = true")
    assert planned([slow], catalog)[0] == ["kyber768/pqclean-clean"]
    peers, (finding,) = planned([slow], catalog, quick=True)
    assert (peers, finding.verdict) == ([], "inconclusive")
    assert "without --quick" in finding.reason


def test_a_peer_for_the_other_architecture_is_not_got(catalog, paper):
    other = "aarch64" if catalog.machine.architecture == "x86_64" else "avx2"
    mine = paper(f"saber/pqclean-{other} keygen", "saber/portable keygen")
    peers, (finding,) = planned([mine], catalog)
    assert peers == []
    assert "(it is for " in finding.reason


def test_code_that_was_not_built_has_the_reason_of_the_build(catalog, paper):
    unbuild(catalog, "fp2inv-p751/pb_inv-gmp", "not built: GMP is missing; install it")
    names = "fp2inv-p751/single-portable invert", "fp2inv-p751/pb_inv-gmp invert"
    _, (finding,) = planned([paper(*names, 'needs = "a processor"')], catalog)
    assert finding.reason == "the pb_inv-gmp code was not built: GMP is missing; install it"


@pytest.mark.parametrize(("cards", "words"), [([], "no NVIDIA card"), (["H100"], "no nvcc")])
def test_only_a_machine_with_a_card_is_sent_to_build_cuda(catalog, monkeypatch, cards, words):
    monkeypatch.setattr(Machine, "describe", lambda _: {"gpu": cards})
    unbuild(catalog, "sphincs-sha2-192f/cuda", "not built: no nvcc")
    (gpu,) = find_papers(["sphincs-gpu"])
    _, (finding,) = planned([gpu.replace(exhibits=gpu.exhibits[:1], sweeps=())], catalog)
    assert words in finding.reason


def test_quick_is_not_blamed_for_a_slow_table_that_has_no_device(catalog, paper, monkeypatch):
    monkeypatch.setattr(Executor, "why_not_created", lambda *_: "no card answers")
    slow = paper("saber/portable keygen", "saber/portable keygen batch=2", "slow = true")
    _, (finding,) = planned([slow], catalog, quick=True)
    assert finding.verdict == "not measurable here"
    assert "no card answers" in finding.reason


def test_a_broken_plugin_is_not_called_absent(catalog, paper, tmp_path):
    catalog.broken.append(Broken(tmp_path / "x.so", "x.so is cut short", ["saber/mine"]))
    _, (finding,) = planned([paper("saber/portable keygen", "saber/mine keygen")], catalog)
    assert finding.reason == "saber/mine could not be loaded (x.so is cut short)"


@pytest.mark.parametrize(
    ("status", "proof", "detail", "verdict", "words"),
    [
        ("skipped", "kat", "needs about --budget 9s", "inconclusive", "--budget 9s"),
        ("skipped", "", UNFINISHED, "inconclusive", "--resume"),
        ("skipped", "", "no CUDA card", "not measurable here", "two code (no CUDA card)"),
        ("skipped", "", reference_failed("p/ref"), "inconclusive", "p/ref, the reference, failed"),
        ("failed", "", "item 3 differs", "inconclusive", "p/two failed its check (item 3 differs)"),
    ],
)
def test_a_case_that_the_run_lost_has_the_runs_reason(
    tmp_path, paper, status, proof, detail, verdict, words
):
    mine = paper("p/one op", "p/two op", 'needs = "AVX2"')
    run = make_run(tmp_path / "run", [{"p/one op": 1, "p/two op": 1}])
    summary = pd.read_csv(run / "summary.csv", dtype=str)
    summary.loc[1, ["status", "proof", "detail"]] = status, proof, detail
    summary.to_csv(run / "summary.csv", index=False)
    environment = json.loads((run / "environment.json").read_text()) | {"failed": ["p/ref"]}
    (run / "environment.json").write_text(json.dumps(environment))
    (row,) = analysis.papers(run, files=[mine.path]).frame().query("paper == 'mine'").itertuples()
    assert row.verdict == verdict
    assert words in row.reason
    assert "AVX2" not in row.reason
