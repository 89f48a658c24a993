"""The order and extent of the alterations, and how their time is shared."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqbatch.check import allowance
from pqbatch.check.allowance import TimedPart
from pqbatch.check.alterations import FieldFlips, Flip, spread
from pqbatch.check.batches import mixed_circle

SEEDS = st.integers(0, 1000)


@given(st.integers(0, 300), SEEDS)
def test_spread_is_a_permutation_that_begins_with_the_ends(count, offset):
    order = list(spread(count, offset))
    assert sorted(order) == list(range(count))
    assert set(order[:2]) == {0, count - 1} & set(order)


@pytest.mark.parametrize("size", [1, 8, 9, 203, 1088])
@pytest.mark.parametrize("harmless", [(), range(0, 8704, 10)])
def test_every_bit_is_flipped_once_and_the_leading_ones_reach_every_byte(size, harmless):
    flips = FieldFlips("ct", size, 1, True, harmless)
    made = [each.bits for each in flips]
    assert len(made) == len(set(made)) == len(flips)
    assert sorted(bits[0] for bits in made if len(bits) == 1) == list(range(8 * size))
    assert {bits[0] // 8 for bits in made[: flips.leading]} == set(range(size))
    assert not harmless or all(set(bits) <= set(harmless) for bits in made if len(bits) > 1)


@given(SEEDS)
def test_the_ends_and_each_position_in_a_word_come_first(seed):
    flips = FieldFlips("sig", 600, seed, False)
    firsts = [each.bits[0] for each in itertools.islice(flips, 80)]
    assert set(firsts[:16]) == {*range(8), *range(8 * 599, 8 * 600)}
    assert {bit % 64 for bit in firsts} == set(range(64))


def test_pairs_could_cancel_in_a_word_of_any_width():
    pairs = [each.bits for each in FieldFlips("ct", 1088, 1, True) if len(each.bits) == 2]
    for word_bits in (8, 16, 32, 64, 128, 256, 512):
        assert {a % 64 for a, b in pairs if b - a == word_bits} == set(range(64))


def test_a_flip_numbers_bits_from_the_lowest_of_the_first_byte():
    assert Flip("ct", (0, 15)).apply(b"\x01\x00\x07") == b"\x00\x80\x07"


@pytest.mark.parametrize("spoiled", ["a", "ab", "abc"])
def test_positions_a_power_of_two_apart_are_told_apart(spoiled):
    circle = mixed_circle(spoiled, "-")
    for distance in (1, 2, 4, 16, 64, 256):
        turned = [circle[(i + distance) % len(circle)] for i in range(len(circle))]
        assert any(a != "-" and b == "-" for a, b in zip(circle, turned, strict=True))


def test_parts_share_their_time_and_one_within_reach_is_finished(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(allowance, "work_s", lambda: clock[0])
    monkeypatch.setattr(allowance, "_WAITING", 0)

    def part(items, item_s, total=0):
        def steps():
            for _ in range(items):
                yield 1
                clock[0] += item_s

        return TimedPart(steps(), item_s, total)

    parts = [part(2, 1), part(99, 1), part(99, 2), part(1, 50)]
    allowance.share(parts, 22)
    assert [each.items for each in parts] == [2, 10, 5, 0]
    parts = [part(99, 1, total=99), part(12, 1, total=12)]
    allowance.share(parts, 10, to_finish_s=20)
    assert [each.items for each in parts] == [5, 12]
