"""The check finds each planted flaw, says where it is, and passes sound code."""

import json
import re
import shlex

import pytest

from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts("least_check", "no_built_ins")

FLAWS = {
    "swapped_lanes": [
        "encaps disagrees with the reference toy/plain at batch size 3",
        "item 1, ciphertext (ct) byte ",
        "what item 2 should have",
    ],
    "wrong_tail": ["keygen disagrees", "batch size 5", "item 4, public key (pk)", "never written"],
    "padded_tail": ["item 5, public key (pk) byte 0: written, but the last item is 4"],
    "overrun": ["item 2, shared secret (ss) byte 8: a guard byte was written"],
    "changes_input": ["item 1, public key (pk) byte 5: an input was changed"],
    "reads_past_input": ["encaps crashed (Segmentation fault"],
    "unset_status": ["item 4, status: got unset, expected OK"],
    "deaf_lane": ["of the ciphertext (ct) changed in item 3", "item 3, shared secret (ss) byte"],
    "deaf_second_group": ["at batch size 9", "changed in item 4"],
    "split_draw": ["known answer", "were 2 x 4 bytes; the reference's were 8 bytes"],
    "crash": ["decaps crashed (Segmentation fault, after printing: lane 5 does not exist)"],
    "hang": ["decaps hung", "at batch size 5"],
    "exits": ["decaps exited (status 0)"],
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_named_and_its_command_repeats_it(lab, flaw):
    lab.add_toy(flaw)
    timeout = ["--timeout", "2s"] * (flaw == "hang")
    done = lab("check", "toy", "--knob", "style=plain", "--seed", 7, *timeout, status=1)
    assert "2 ok, 1 failed, 0 skipped" in done.stdout
    assert f"error: toy/{flaw} " in done.stderr
    for phrase in FLAWS[flaw]:
        assert phrase in done.stderr

    command = done.stderr.partition("To reproduce: ")[2].splitlines()[0]
    program, *arguments = shlex.split(command)
    assert program == "pqbatch"
    again = lab(*arguments, status=1)
    assert explanation(again.stderr) == explanation(done.stderr)


def explanation(stderr):
    said = stderr[stderr.index("error: ") : stderr.index("To reproduce")]
    return re.sub(r"no answer in \d+ s", "", said)  # the wait grows with the measured pace


def test_sound_code_passes_with_each_knob_value_even_if_it_prints(lab):
    lab.add_toy("chatty")
    printed = re.sub(r"\+spoiled:0/\d+", "", lab("check", "toy").stdout)
    lines = [line.split() for line in printed.splitlines()[:-1]]
    assert ["ok", "toy/plain", "kat+roundtrip+self"] in lines
    assert ["ok", "toy/chatty", "kat+roundtrip+reference:plain"] in lines
    assert ["ok", "toy/wide", "style=fancy", "kat+roundtrip+reference:plain"] in lines


def test_a_chosen_batch_size_replaces_the_edge_sizes(lab):
    lab.add_toy("wrong_tail")
    lab("check", "toy/wrong_tail", "--batch", "8")
    assert "item 100," in lab("check", "toy/wrong_tail", "--batch", "103", status=1).stderr


def test_nothing_passes_on_the_word_of_a_failed_reference(lab):
    lab.add_toy()
    data = lab.plugins / "toy.toml"
    text = data.read_text()
    start = text.index('kat_sha256 = "') + 14
    data.write_text(text[:start] + "0" * 64 + text[start + 64 :])
    done = lab("check", "toy/wide", status=1)
    assert "toy/plain disagrees with the known answer" in done.stderr
    assert "its reference toy/plain failed" in done.stdout
    assert "0 ok" in done.stdout


def test_a_misspelt_reference_is_not_replaced_by_another(lab):
    lab.add_toy()
    data = lab.plugins / "toy.toml"
    data.write_text(data.read_text().replace('"plain"', '"plian"'))
    done = lab("check", "toy")
    assert "unknown reference 'plian'; did you mean plain" in done.stdout
    assert "0 ok" in done.stdout


def test_an_implementation_without_its_device_is_skipped_with_the_reason(lab):
    lab.add_toy("no_device")
    assert "no <i>card</i> & no driver" in lab("check", "toy/no_device").stdout
    assert "no_device: =no <i>card</i> & no driver" in lab("list", "toy/no_device").stdout
    listed = json.loads(lab("list", "toy", "--json").stdout)
    assert [each["implementation"] for each in listed if not each["runnable"]] == ["no_device"]


def test_the_other_kinds_chain_and_pass(lab):
    lab.add("toy_others")
    done = lab("check", "toysig/plain", "toysig/wide", "toydh", "toymap")
    assert "6 ok, 0 failed" in done.stdout
    assert "kat" not in done.stdout


@pytest.mark.parametrize(
    ("pattern", "phrase"),
    [
        ("toysig/wide-credulous", "item 2, status: got OK, expected REJECTED"),
        ("nosig", "verify takes no notice of a spoiled input"),
        ("nodh", "agree-b fails the round trip"),
    ],
)
def test_flaws_of_the_other_kinds(lab, pattern, phrase):
    lab.add("toy_others")
    assert phrase in lab("check", pattern, status=1).stderr


def test_descriptors_of_older_and_newer_headers_are_read(lab):
    lab.add("toy_abi")
    assert "toyabi/second  reference:first" in lab("check", "toyabi").stdout
    assert "1 ok" in lab("check", "toypair").stdout


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures")
def test_a_broken_plugin_fails_only_the_commands_that_name_it(lab):
    lab.add_toy()
    lab.add("toy_abi", "-DCRASH_ON_LOAD", name="toy+crashing")
    (lab.plugins / "other+stale.so").write_text("not a library, though long enough to be one " * 9)
    done = lab("run", "toy/wide", "--op", "keygen", "--batch", "1")
    assert "warning: " in done.stderr
    assert "toy+crashing.so crashed" in done.stderr
    assert "other+stale.so is not a usable plug-in" in done.stderr
    assert "4 ok, 0 failed" in lab("check", "toy", status=1).stdout
    assert "other+stale.so is not a usable plug-in" in lab.refuses("run", "other")


def test_broken_data_stops_only_the_plugins_that_may_need_it(lab):
    lab.add_toy()
    lab.add("toy_sealed")
    (lab.plugins / "mine.toml").write_text("format_version = 1\n[primitives.sealed]\nkind = kem\n")
    (lab.plugins / ".#mine.toml").symlink_to("nobody")
    (lab.plugins / "moved.toml").symlink_to("nowhere")
    assert "mine.toml is not valid TOML" in lab("check", "toy/plain").stderr
    assert "mine.toml is not valid TOML" in lab.refuses("check", "sealed")
