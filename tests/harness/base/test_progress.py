"""Off a terminal, progress is a few lines."""

import itertools
import threading

import pytest

from pqbatch.base import progress
from pqbatch.errors import InputError


def test_a_stage_is_one_line_however_many_steps_it_has(capsys):
    for title, total, steps in (("timing", 500, "operations"), ("idling", 0, "steps")):
        with progress.stage(title, total, steps) as stage:
            for number in range(total):
                stage.begin(f"operation {number}")
                stage.reach(0.5)
    with progress.stage("calibrating", 2) as minor:
        minor.begin("saber keygen")
    with progress.task("building") as task:
        task.begin("a\x1b[2J\nname")
    assert capsys.readouterr() == ("", "timing: 500 operations\nbuilding: a [2J name\n")


@pytest.mark.parametrize("error", [InputError, OSError, KeyboardInterrupt])
def test_a_failure_is_placed(capsys, error):
    with pytest.raises(error), progress.stage("calibrating", 3) as stage:
        stage.begin("saber keygen")
        stage.begin("saber encaps")
        raise error
    assert capsys.readouterr().err == "stopped while calibrating: saber encaps (2 of 3)\n"


def test_a_step_that_takes_an_hour_gives_a_few_signs_of_life(monkeypatch):
    said, now_s, has_begun, is_over = [], [0.0], threading.Event(), threading.Event()

    class AnHour(threading.Event):
        def wait(self, timeout):
            has_begun.wait()
            now_s[0] += timeout
            if now_s[0] > 3600:
                is_over.set()
            return is_over.is_set()

    monkeypatch.setattr(progress, "Event", AnHour)
    monkeypatch.setattr(progress, "monotonic", lambda: now_s[0])
    monkeypatch.setattr(progress, "say", said.append)
    with progress.stage("calibrating", 2) as stage:
        stage.begin("saber keygen")
        has_begun.set()
        assert is_over.wait(60)
    assert said[0] == "calibrating: saber keygen (1 of 2), 1 min so far"
    minutes = [0, *(int(line.split()[-4]) for line in said), 60]
    assert max(later - earlier for earlier, later in itertools.pairwise(minutes)) < 10
    assert len(said) < 15
