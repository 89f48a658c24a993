"""What an unfinished run keeps on disk."""

import json

import pytest

from pqbatch.errors import InputError
from pqbatch.measure.budget import Effort, Pace
from pqbatch.measure.journal import Journal
from pqbatch.plugins.case_name import CaseName
from pqbatch.results.folder import RunFolder

CASE = CaseName("p", "cuda", "sign", 8, 1, "offset=-5 threads=32")
SPELLED = "p/cuda sign batch=8 threads=1 offset=-5 threads=32"


@pytest.fixture
def folder(tmp_path):
    with RunFolder(tmp_path) as folder:
        journal = Journal(folder, "time")
        journal.state.paces[CASE] = Pace(1.5, 2.5, on_device=True)
        journal.state.recalling.append(CASE)
        journal.state.efforts["p sign"] = Effort(10, 2)
        rows = [CASE._asdict() | {"round": n, "order": 0, "calls": 3, "ns": 4800} for n in (0, 1)]
        totals = dict.fromkeys(["ticks", "cycles", "instructions", "device_ns", "lost_ns"])
        for _ in range(2):
            journal.add_process("p sign", [row | totals for row in rows], 1.0)
        yield folder


def test_cases_are_spelled_in_the_file_and_read_back_as_names(folder):
    stored = json.loads((folder.path / "checkpoint.json").read_text())
    assert (stored["recalling"], stored["slices"]) == ([SPELLED], {"p sign": {SPELLED: 2}})
    assert stored["efforts"] == {"p sign": [10, 2]}
    state = Journal(folder, "time").state
    assert state.paces == {CASE: Pace(1.5, 2.5, on_device=True)}
    assert (state.recalling, state.efforts["p sign"].rounds) == ([CASE], 2)


@pytest.mark.parametrize(
    "change", [str, lambda text: text + "p,cuda,si", lambda text: text.replace(",", ";")]
)
def test_the_samples_that_count_are_kept_as_they_were_written(folder, change):
    file = folder.path / "samples.csv"
    written = file.read_text()
    file.write_text(change(written))
    assert Journal(folder, "time").figures("p sign").cost(CASE).value == pytest.approx(200)
    assert file.read_text() == written


def test_damaged_samples_are_refused_with_their_line_and_left_alone(folder):
    file = folder.path / "samples.csv"
    damaged = file.read_text().replace("4800", "fast", 1)
    file.write_text(damaged)
    with pytest.raises(InputError, match="line 2: ns must be a whole number"):
        Journal(folder, "time")
    assert file.read_text() == damaged
