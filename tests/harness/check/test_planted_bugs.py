"""A bug of each kind loses its time, and the right code is blamed. `make check-bench` has all."""

import re
import shlex
import sys

import pandas as pd
import pytest

from pqbatch.plugins.machine import usable_cores
from support import ROOT, TOYS
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts("least_check", "no_built_ins")

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

NAMED = 'reference = "plain"\n'
HARMLESS = "harmless.ct = [{ byte = 64, count = 139, width = 8, low = 8 }]\n"
IMPLICIT = f"{HARMLESS}records.rejection_byte = -1\n"
RUN = ["--batch", "1,4", "--out", "out"]


def plant(lab, toy, *bugs, data=""):
    text = (TOYS / f"toy_{toy}.toml").read_text()
    (lab.plugins / "toy.toml").write_text(text + data)
    return [lab.add(f"toy_{toy}", f"-DBUG={bug}", name=bug) for bug in bugs]


def rows(lab):
    return pd.read_csv(lab.folder / "out/summary.csv", keep_default_na=False)


@pytest.mark.parametrize(
    ("subject", "phrase"),
    [
        ("sealed/one_bit_ignored", "with bit 5 of byte 117 of the ciphertext (ct) changed, the"),
        ("sealed/xors_words", " and bit "),
        ("sealed/lane_skips_a_byte", "of byte 117 of the ciphertext (ct) changed in item"),
        ("sealed/partial_group_xors", "at batch size 3, with bit "),
        ("sealed/key_check_status_dropped", "encaps reports success and writes no ct"),
        ("sealed/key_cached_in_state", "given new contents at the addresses of the call before"),
        ("sealed/keeps_a_pointer", "given the contents of the call before at new addresses"),
        ("sealed/key_cached_by_prefix", "after a key with bit 0 of byte"),
        ("sealed/key_check_skips_a_byte", "makes the range check on some such items, and not"),
        ("sealed/wrong_on_zero_coins", "decaps is wrong with coins of zeros"),
        ("tagged/mask_of_16_bits", "status: got OK, expected REJECTED"),
        ("tagged/signer_length_of_8_bits", "a message of 65797 bytes"),
        ("tagged/length_of_16_bits", "of byte 65796 of the message (msg) changed"),
        ("tagged/drops_a_byte_after_a_prefix", "of byte 68 of the message (msg) changed"),
        ("tagged/ignores_a_padding_byte", "of byte 157 of the signature (sig) changed"),
    ],
)
def test_a_bug_is_found_with_no_other_code_to_compare_with(lab, subject, phrase):
    plant(lab, *subject.split("/"))
    assert phrase in lab("check", subject, "--thorough", "--seed", 1, status=1).stderr


@pytest.mark.parametrize(
    ("bug", "data", "phrase"),
    [
        ("binding_skips_a_byte", IMPLICIT, "the secret does not depend on the rejection key"),
        ("raw_mask", IMPLICIT, "another rejection key changes only"),
        ("explicit_skips_a_byte", HARMLESS, "the status is OK, though it rejects other such"),
    ],
)
def test_an_accepted_forgery_is_found_though_its_secret_is_new(lab, bug, data, phrase):
    plant(lab, "sealed", bug, data=data)
    assert phrase in lab("check", "--thorough", status=1).stderr


@pytest.mark.parametrize(
    ("variety", "data"), [("sound", ""), ("binding", IMPLICIT), ("explicit", HARMLESS)]
)
def test_sound_code_passes_all_of_it(lab, variety, data):
    plant(lab, "sealed", variety, data=data)
    assert "roundtrip+self+spoiled:all\n" in lab("check", "--thorough").stdout


def test_data_may_say_that_a_scheme_is_malleable(lab):
    plant(lab, "sealed", "low_bit_only", data='malleable = ["ct"]\n')
    lab("check", "--thorough")


def test_the_mutants_of_the_benchmark_still_apply():
    for each in tomllib.loads((ROOT / "benchmarks/planted_bugs.toml").read_text())["mutants"]:
        assert (ROOT / each["file"]).read_text().count(each["old"]) == 1, each["name"]


@pytest.mark.shortcuts(*SHORT_TIMING)
@pytest.mark.parametrize(
    ("subject", "operation", "batch", "threads"),
    [
        ("tagged/accepts_past_16", "verify", 64, 1),
        ("tagged/mask_of_64_bits", "verify", 128, 1),
        ("sealed/no_comparison_past_299", "decaps", 512, 1),
        ("sealed/no_comparison_off_thread", "decaps", 8, 2),
    ],
)
def test_what_is_timed_gets_spoiled_items(lab, subject, operation, batch, threads):
    if threads > usable_cores():
        pytest.skip("needs two CPUs")
    plant(lab, *subject.split("/"))
    axes = ["--op", operation, "--batch", batch, "--threads", threads]
    done = lab("run", subject, *axes, "--out", "out", status=1)
    assert f"among spoiled items at batch size {batch}" in done.stderr
    assert set(rows(lab)["status"]) == {"failed"}
    lab(*shlex.split(re.search(r"To reproduce: pqbatch (.*)", done.stderr)[1]), status=1)


@pytest.mark.shortcuts(*SHORT_TIMING)
@pytest.mark.parametrize("pattern", ["sealed", "sealed/plain", "sealed/rejection*"])
def test_with_no_reference_neither_of_two_that_disagree_gets_a_time(lab, pattern):
    plant(lab, "sealed", "plain", "rejection_skips_the_tail")
    done = lab("run", pattern, "--op", "decaps", *RUN, status=1)
    assert "either may be wrong" in done.stderr
    assert set(rows(lab)["status"]) == {"failed"}


def test_the_advice_names_the_one_to_trust(lab):
    plant(lab, "sealed", "plain", "rejection_skips_the_tail")
    (lab.plugins / "toy.toml").unlink()
    lines = re.search(r"`(.*)` and `(.*)`", lab("check", status=1).stderr).groups()
    (lab.plugins / "trust.toml").write_text("\n".join(lines).replace("NAME", "plain"))
    assert "1 ok, 1 failed" in lab("check", status=1).stdout


def test_a_rival_that_is_wrong_by_itself_costs_nobody_else(lab):
    plant(lab, "tagged", "sound", "empty_message_verifies", "takes_a_long_signature")
    assert "error" not in lab("check", "tagged/sound").stderr
    assert "1 ok, 2 failed" in lab("check", status=1).stdout


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures")
def test_code_without_an_input_check_is_timed_and_marked(lab):
    plant(lab, "sealed", "plain", "no_key_check", data=NAMED)
    done = lab("run", "sealed", "--op", "keygen,encaps", *RUN)
    assert "no_key_check (no range check)" in done.stdout
    for row in rows(lab).itertuples():
        lacks = row.implementation == "no_key_check"
        assert row.status == "ok"
        assert row.proof.endswith("+no-range-check") == lacks
        assert row.omitted_checks == ("range" if lacks and row.operation == "encaps" else "")


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures")
def test_runs_that_differ_in_their_input_checks_say_so(lab):
    for bug in ("sound", "no_key_check"):
        plant(lab, "sealed")
        lab.add("toy_sealed", f"-DBUG={bug}", '-DTITLE="a"')
        lab("run", "sealed", "--op", "encaps", "--batch", 1, "--out", bug)
    for command in ("compare", "report"):
        assert "a (the runs differ in input checks)" in lab(command, "sound", "no_key_check").stdout
    assert "leaves out the standard's range" in lab("export", "pqm4", "no_key_check").stderr


@pytest.mark.shortcuts("few_inputs")
def test_the_gate_calls_a_lost_input_check_wrong(lab):
    for side, bug in (("with", "sound"), ("without", "no_key_check")):
        (lab.folder / side).mkdir()
        lab.add("toy_sealed", f"-DBUG={bug}", '-DTITLE="a"').rename(lab.folder / side / "a.so")
        plant(lab, "sealed")
        (lab.plugins / "toy.toml").rename(lab.folder / side / "toy.toml")
    only = ["--only", "sealed/a encaps batch=4", "--threshold", "100000%"]
    said = lab("regress", "with", "without", *only, status=1).stdout
    assert "encaps no longer makes the standard's range check" in said
    assert (
        "it leaves out the standard's range check"
        in lab("regress", "without", "without", *only).stdout
    )


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("count = 24", "count = 25", "encaps has no pk of 25 bytes"),
        ("[200, 255]", "[256]", "values must fit in 8 bits"),
        ('coins = ["00"]', 'coins = ["0"]', "coins must be whole bytes"),
        ('outcome = "rejected"', "", "an input_check needs outcome"),
        ('["keygen", "encaps", "decaps"]', '["decaps"]', "nothing gives decaps its"),
    ],
)
def test_a_crafted_case_that_makes_no_sense_is_refused(lab, old, new, phrase):
    plant(lab, "sealed", "plain")
    data = lab.plugins / "toy.toml"
    data.write_text(data.read_text().replace(old, new))
    assert phrase in lab("check", "sealed", status=2).stderr


@pytest.mark.shortcuts(without="no_built_ins")
def test_a_user_may_name_the_reference_of_a_scheme_that_is_built_in_as_data(lab):
    text = 'format_version = 1\nprimitives.kyber768 = { kind = "kem", reference = "a" }'
    (lab.plugins / "mine.toml").write_text(text)
    assert lab("list", "saber").stderr == ""


@pytest.mark.shortcuts("least_check", without="no_built_ins")
def test_a_users_data_from_before_a_scheme_was_built_in_adds_to_ours(lab):
    keys = f'kind = "signature", reference = "a", kat_sha256 = "{"0" * 64}", warning = "mine"'
    (lab.plugins / "mine.toml").write_text(
        f"format_version = 1\nprimitives.ml-dsa-44 = {{ {keys} }}"
    )
    assert "kat+roundtrip+self" in lab("check", "ml-dsa-44/portable").stdout
    assert "ml-dsa-44: mine" in lab("list", "ml-dsa-44").stdout
    (lab.plugins / "more.toml").write_text((lab.plugins / "mine.toml").read_text())
    assert "already described" in lab.refuses("list")
