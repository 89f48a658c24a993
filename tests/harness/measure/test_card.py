"""The harness on a stand-in card, whose times are planted. None of them really passes."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from pqbatch.base import paths
from pqbatch.measure.plan import make_plan
from pqbatch.measure.request import Request
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.results.reading import load_run
from support.builds import build_shim, discover
from support.shortcuts import SHORT_TIMING
from support.stand_in import card

pytestmark = pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")

CARD = "slh-dsa-sha2-128f/cuda"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    # Without the hashes' data, floors take small batches.
    card.build(folder, ["slhdsa-portable.so", "slhdsa.toml", "hashes-portable.so"])
    return folder


@pytest.fixture
def on_card(lab, built):
    shutil.copytree(built, lab.plugins, dirs_exist_ok=True)
    lab.log = lab.folder / "card.log"
    lab.environment |= card.environment(built, lab.log, start_s=0, pace=0)
    return lab


def test_it_has_the_interface_of_the_cuda_code(built):
    ours, real = Catalog.of_folders(Launch(), [built]), discover(build_shim("fibers"), Launch())
    shims = real.select(["*/cuda-shim"])
    assert len(shims) == 27
    for shim in shims:
        stand_in = ours.sibling(shim, "cuda")
        assert stand_in.operations == shim.operations
        knobs = [
            [(k.name, k.minimum, k.maximum, k.default, k.choices) for k in each.plugin_knobs]
            for each in (stand_in, shim)
        ]
        assert knobs[0] == knobs[1]


@pytest.mark.full
def test_a_paper_gets_the_verdicts_that_the_planted_times_imply(on_card):
    """The ladder, the merge, the launch shapes, and some stairs of signing."""
    head, *tables = (paths.NATIVE / "papers/sphincs-gpu.toml").read_text().split("[[tables]]")
    stairs = re.sub(r"  \{ x = (?!2048,|5120,|9216,)\d+.*\n", "", tables[4])
    stairs = re.sub(r"(model|wave) = .*\n", "", stairs)
    (on_card.folder / "cut.toml").write_text("[[tables]]".join([head, *tables[:3], stairs]))
    on_card("reproduce", "cut.toml", "--out", "run")
    claims = card.verdicts(on_card.folder / "run")
    assert len(claims) == 16
    assert claims["verdict"].tolist() == claims["implied"].tolist()
    # A first call takes 80 ms more, which would show in any of these.
    assert claims["like_for_like"].tolist() == pytest.approx(claims["planted"].tolist(), rel=0.015)
    unusual = claims[claims["verdict"] != "reproduced"]
    assert unusual["verdict"].tolist() == ["not reproduced", "exceeded"]
    assert unusual["claim"].tolist() == ["sign, level 1", "keygen"]


def test_tune_finds_the_optimum_and_checks_only_what_it_times(on_card):
    shapes = ["--knob=level=0", "--knob=blocks=128,256", "--knob=threads=64,128,256"]
    smi = on_card.folder / "nvidia-smi"
    smi.write_text("#!/bin/sh\necho A stand-in\n")
    smi.chmod(0o755)
    on_card.environment["PATH"] = f"{on_card.folder}:{on_card.environment['PATH']}"
    on_card("tune", "sphincs-sha2-128f/cuda", "--op=keygen", "--batch=65536", *shapes, "--out=run")
    (setting,) = json.loads((on_card.plugins / "tuning.json").read_text())["settings"]
    assert setting["knobs"] == {"level": "0", **card.OPTIMUM}
    assert setting["device"].endswith(", A stand-in") or Path("/proc/driver/nvidia").exists()
    events, run = card.events(on_card.log), load_run(on_card.folder / "run")
    assert set(run.summary["proof"]) == {"kat+reference:portable", "reference:portable"}
    assert events["sign"] == 6  # the known answer of each setting
    # Besides, one for each primitive's check, and one to calibrate.
    assert events["start"] <= 3 + run.summary["processes"].max()


@pytest.mark.long
def test_the_report_says_from_which_batch_the_card_wins(on_card):
    """At level 0 it takes about 20 ms for up to 4,096 keys, and a CPU 0.05 to 3 ms for one."""
    rivals = [CARD, "slh-dsa-sha2-128f/portable", "--op=keygen", "--knob=level=0"]
    for batches, lengths, answer in (("1,2", "1,2", "not up to 2"), ("1,256", "1", "256")):
        options = ["--batch", batches, f"--knob=message_bytes={lengths}", "--out", batches]
        text = on_card("run", *rivals, *options).stdout
        table = text[text.index("When does the device win?") :]
        for job in (f"message_bytes={length}" for length in lengths.split(",")):
            assert re.search(rf"cuda level=0 {job} +{answer} +\d+ .* portable {job}, batch", table)


@pytest.mark.shortcuts(without="least_check")
def test_a_card_in_exclusive_mode_is_checked_and_timed(on_card):
    on_card.environment["STAND_IN_ALONE"] = str(on_card.folder / "lock")
    on_card("run", CARD, "--op=verify", "--batch=1", "--knob=level=auto", "--out=run")
    assert set(load_run(on_card.folder / "run").summary["status"]) == {"ok"}


def test_a_card_has_batch_sizes_of_its_own(built):

    quick_suite = make_plan(Request(), Catalog.of_folders(Launch(), [built]))
    cases = quick_suite.groups["slh-dsa-sha2-128f sign"]
    largest = {str(case.implementation): case.batch for case in cases}
    assert (largest[CARD], largest["slh-dsa-sha2-128f/portable"]) == (4096, 16)


@pytest.mark.shortcuts(without="fewest_rounds")
def test_only_a_default_budget_grows_for_a_card(on_card):
    """A signature takes half a second at level 0."""
    case = ["sphincs-sha2-128f/cuda", "--op=sign", "--batch=1", "--knob=level=0"]
    on_card("run", *case, "--budget=2s", "--out=given")
    given = pd.read_csv(on_card.folder / "given/summary.csv").iloc[0]
    assert given["detail"].startswith("does not fit in the budget of 2s")

    assert "For the device, the budget is" in on_card("run", *case, "--out=default").stderr
    run = load_run(on_card.folder / "default")
    assert run.budget_s >= 45 + 5 * 2 * 0.49  # each process makes one untimed call too
    assert set(run.summary["status"]) == {"ok"}
