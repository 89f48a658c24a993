"""A test gets the shortcuts that it names and no others, and a stale one fails."""

import pytest

from pqbatch.serving import queue
from support import shortcuts

mark = pytest.mark.shortcuts


def test_a_lab_has_no_shortcut_unasked_even_with_a_toy(lab):
    lab.add_toy()
    assert lab.shortcuts == set()
    assert "saber/portable" in lab("list", "saber").stdout


@mark("least_check", "no_built_ins")
class TestMarks:
    @mark("few_inputs", without="least_check")
    def test_those_of_a_test_change_those_around_it(self, lab):
        assert lab.shortcuts == {"few_inputs", "no_built_ins"}

    @pytest.mark.parametrize("may_fork", [True, False])
    def test_they_reach_the_command(self, lab, may_fork):
        lab.may_fork = may_fork
        lab.add_toy()
        assert "unknown primitive 'saber'" in lab.refuses("list", "saber")


@pytest.mark.parametrize("wrong", [mark("least_chek"), mark(without="least_check")])
def test_a_mark_that_would_do_nothing_is_an_error(wrong):
    with pytest.raises(ValueError, match="no shortcut"):
        shortcuts.named_by([wrong])


def test_a_shortcut_whose_target_has_gone_is_an_error(monkeypatch):
    monkeypatch.delattr(queue, "REQUESTS")
    with pytest.raises(AttributeError, match="REQUESTS"):
        shortcuts.few_requests(shortcuts.replace)
    with pytest.raises(AttributeError, match="REQUESTS"):
        shortcuts.take_here(monkeypatch, "few_requests")
