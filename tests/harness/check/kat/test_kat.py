"""Known-answer files: as people have them, damaged, and wrong."""

import contextlib
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import toy as toy_model
from pqbatch.check.kat import entries, rsp
from pqbatch.check.kat.rsp import read_req, read_rsp
from pqbatch.errors import InputError
from pqbatch.plugins.randomness import NistGenerator

pytestmark = pytest.mark.shortcuts("no_built_ins")

CLEAN = toy_model.rsp(11)
AS_PEOPLE_HAVE_IT = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bom": "\ufeff" + CLEAN,
    "lower case": CLEAN.lower(),
    "upper case": CLEAN.upper(),
    "no header": CLEAN.removeprefix("# toy\n\n"),
    "title": "Known answers for the toy\n" + CLEAN,
    "no blank lines": CLEAN.replace("\n\n", "\n"),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "spacing": CLEAN.replace(" = ", "=").replace("\n", " \t\n  "),
    "comments": CLEAN.replace("\ncount", "\n# see https://example.org/?a=b\ncount"),
    "no final newline": CLEAN.rstrip(),
    "trailing comments": CLEAN.replace("\nsk", "  // the public key\nsk"),
    "colons": CLEAN.replace(" = ", ": "),
    "wrapped lines": re.sub(r"(seed = \w{40})", r"\1\n    ", CLEAN),
    "titles between records": CLEAN.replace("\ncount", "\nThe next vector\n----\ncount"),
    "no counts": re.sub(r"count = \d+\n", "", CLEAN),
}


def test_nists_generator_gives_the_seeds_of_every_official_file():
    master = NistGenerator(bytes(range(48)))
    assert master.draw(48).hex().upper().startswith("061550234D158C5EC95595FE04EF7A25")
    assert master.draw(48).hex().upper().startswith("D81C4D8D734FCBFBEADE3D3F8A039FAA")


@pytest.mark.parametrize("variant", AS_PEOPLE_HAVE_IT)
def test_a_file_as_people_have_it_reads_as_the_clean_one(tmp_path, variant):
    (tmp_path / "clean").write_text(CLEAN)
    (tmp_path / "other").write_text(AS_PEOPLE_HAVE_IT[variant], newline="")
    clean, other = ([e.record for e in read_rsp(tmp_path / name)] for name in ("clean", "other"))
    assert len(clean) == 11
    assert other == clean


@given(st.integers(0, len(CLEAN)), st.text("0aG=# \n\0", max_size=4), st.integers(0, 40))
def test_damage_gives_records_or_a_message_and_nothing_else(tmp_path_factory, at, inserted, cut):
    path = tmp_path_factory.getbasetemp() / "damaged.rsp"
    path.write_text(CLEAN[:at] + inserted + CLEAN[at + cut :])
    with contextlib.suppress(InputError):
        assert read_rsp(path)
    with contextlib.suppress(InputError):
        assert read_req(path)


@given(st.integers(0, len(CLEAN) - 1))
def test_a_cut_file_is_refused_or_is_whole_records_or_has_a_short_last_field(tmp_path_factory, at):
    path = tmp_path_factory.getbasetemp() / "cut.rsp"
    path.write_text(CLEAN)
    whole = [entry.record for entry in read_rsp(path)]
    path.write_text(CLEAN[:at])
    with contextlib.suppress(InputError):
        *before, last = (entry.record for entry in read_rsp(path))
        assert before == whole[: len(before)]
        assert whole[len(before)].text().startswith(last.text().rstrip())


def test_a_file_past_the_limits_is_refused(tmp_path):
    path = tmp_path / "large.rsp"
    path.write_text("count = 0\n" * (rsp.MAX_RECORDS + 1))
    with pytest.raises(InputError, match="line 100001: past the limit of 100,000 records"):
        read_rsp(path)
    os.truncate(path, entries.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 1024 MB"):
        read_rsp(path)


def test_a_key_before_the_first_count_serves_every_record(tmp_path):
    (tmp_path / "a").write_text("sk = AA\ncount = 0\nct = 01\ncount = 1\nct = 02\n")
    values = [entry.record.values for entry in read_rsp(tmp_path / "a")]
    assert values == [{"sk": b"\xaa", "ct": b"\1"}, {"sk": b"\xaa", "ct": b"\2"}]


def test_generate_writes_what_the_model_does_and_check_accepts_it(lab):
    lab.add_toy()
    lab("kat", "generate", "toy/wide", "--count", "11", "--out", "toy.rsp")
    assert (lab.folder / "toy.rsp").read_text() == CLEAN
    assert lab("kat", "check", "toy", "toy.rsp").stdout.count("11 records") == 2
    assert "already exists" in lab.refuses("kat", "generate", "toy", "--out", "toy.rsp")


def test_generate_writes_nothing_from_a_wrong_implementation(lab):
    lab.add_toy("split_draw")
    lab("kat", "generate", "toy/split_draw", "--out", "toy.rsp", status=1)
    assert not (lab.folder / "toy.rsp").exists()


def test_signature_records_come_back_through_a_file(lab):
    lab.add("toy_others")
    text = lab("kat", "generate", "toysig", "--count", "12").stdout
    names = re.findall(r"^(\w+) =", text, re.MULTILINE)[:8]
    assert names == ["count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm"]
    (lab.folder / "sig.rsp").write_text(text)
    assert "12 records" in lab("kat", "check", "toysig/wide", "sig.rsp").stdout


def test_a_wrong_answer_is_placed_by_record_line_field_and_byte(lab):
    lab.add_toy("swapped_lanes")
    lines = CLEAN.splitlines()
    number = [n for n, line in enumerate(lines) if line.startswith("ct")][6]
    right = lines[number][11:13]
    lines[number] = f"{lines[number][:11]}{int(right, 16) ^ 1:02X}{lines[number][13:]}"
    (lab.folder / "toy.rsp").write_text("\n".join(lines))
    done = lab("kat", "check", "toy/plain", "toy.rsp", status=1)
    assert (
        f"record 6 (line {number + 1}), ciphertext (ct) byte 3: got 0x{right.lower()}"
        in done.stderr
    )

    (lab.folder / "toy.rsp").write_text(CLEAN)
    lab("kat", "check", "toy/swapped_lanes", "toy.rsp", status=1)


@pytest.mark.parametrize(
    ("pattern", "text", "phrase"),
    [
        ("toy", "", "file.rsp is empty"),
        ("toy", "A title: and no more\n", "no known-answer records"),
        ("toy", CLEAN[:-5], "line 78: ss is not whole bytes"),
        ("toy", CLEAN[:-4], "line 78: ss has 7 bytes, and toy's has 8"),
        ("toy", CLEAN[: CLEAN.rindex("ct =")], "line 76: this record ends with no ct, ss"),
        ("toy", CLEAN[: CLEAN.index("seed =")], "line 3: this record has no fields"),
        ("toy", CLEAN.replace("ss = ", "ss ", 1), "line 8: expected NAME = VALUE"),
        ("toy", CLEAN.replace("ct = ", "ct = Zg==", 1), "line 7: ct is not hexadecimal but 'Zg=="),
        ("toy", re.sub(r"(pk|sk|ct|ss) = .*", r"\1 =", CLEAN), "is it a .req file"),
        ("toy", CLEAN + "cou", "line 80: expected NAME = VALUE, not 'cou'; is the file cut short"),
        ("saber", CLEAN, "for another parameter set"),
    ],
    ids=lambda value: value[:12],
)
def test_an_unusable_file_never_passes(lab, pattern, text, phrase):
    lab.add_toy()
    if not pattern.startswith("toy"):
        lab.shortcuts.remove("no_built_ins")
    (lab.folder / "file.rsp").write_text(text)
    assert phrase in lab.refuses("kat", "check", pattern, "file.rsp")


def test_a_file_too_short_for_the_lanes_still_goes_through_all_of_them(lab):
    lab.add_toy("swapped_lanes")
    (lab.folder / "two.rsp").write_text(toy_model.rsp(2))
    assert "item 1 of a batch of 4" in lab("kat", "check", "toy", "two.rsp", status=1).stderr


def test_a_mismatch_shows_the_requests_for_randomness_beside_the_references(lab):
    lab.add_toy("split_draw")
    (lab.folder / "toy.rsp").write_text(CLEAN)
    said = lab("kat", "check", "toy/split_draw", "toy.rsp", status=1).stderr
    assert "record 0 (line 5), public key (pk) byte " in said
    assert "requests for randomness were 2 x 4 bytes; the reference's were 8 bytes." in said


def test_requests_are_written_answered_and_checked(lab):
    lab.add_toy("swapped_lanes")
    lab("kat", "generate", "toy", "--count", "11", "--out", "toy.req")
    blank = re.sub(r"(pk|sk|ct|ss) = .*", r"\1 =", CLEAN.removeprefix("# toy\n\n"))
    assert (lab.folder / "toy.req").read_text() == blank
    assert lab("kat", "generate", "toy/wide", "--requests", "toy.req").stdout == CLEAN
    done = lab("kat", "check", "toy", "toy.req", status=1)
    assert re.search(r"ok +toy/wide +11 records, as toy/plain answers them", done.stdout)
    assert "failed  toy/swapped_lanes" in done.stdout
    lab.shortcuts.remove("no_built_ins")
    assert "line 2: a request with no msg is not for a signature" in lab.refuses(
        "kat", "check", "slh-dsa-sha2-128f", "toy.req"
    )


def test_a_mere_rival_cannot_make_code_wrong(lab):
    lab.add_toy("split_draw", "swapped_lanes")
    lab("kat", "generate", "toy/wide", "--count", "5", "--out", "toy.req")
    data = lab.plugins / "toy.toml"
    data.unlink()
    done = lab("kat", "check", "toy/split_draw", "toy.req", status=4)
    assert re.match("differs .* from toy/plain, and either may be wrong: record 0", done.stdout)
    assert 'reference = "NAME" in the data of toy' in done.stdout
    # Lanes that differ from the same code's single items need no witness.
    assert "failed" in lab("kat", "check", "toy/swapped_lanes", "toy.req", status=1).stdout

    named = 'format_version = 1\n[primitives.toy]\nkind = "kem"\nreference = "split_draw"\n'
    data.write_text(named)
    assert "failed" in lab("kat", "check", "toy/plain", "toy.req", status=1).stdout
    data.write_text(f'{named}kat_sha256 = "{toy_model.KAT_SHA256}"')
    said = lab("kat", "check", "toy/plain", "toy.req", status=2).stdout
    assert re.match("skipped .* nothing gives the answers, since toy/split_draw disagrees", said)


def test_a_request_says_which_fields_it_leaves_unused(lab):
    lab.add_toy()
    (lab.folder / "toy.req").write_text(f"count = 0\nseed = {'ab' * 48}\nctx = 00ff\npk =\n")
    assert lab("kat", "check", "toy/wide", "toy.req").stdout.endswith("; not used: ctx\n")
    assert "not used: ctx" in lab("kat", "generate", "toy", "--requests", "toy.req").stderr


def test_a_field_for_each_lane_makes_a_record_of_each(lab):
    lab.add_toy()
    first, second = (dict(re.findall(r"(\w+) = (\w+)", text)) for text in toy_model.records(2))
    lanes = "count = 0\nseed = {seed}\n".format(**first) + "".join(
        f"{name}{lane} = {record[name]}\n"
        for name in ("pk", "sk", "ct", "ss")
        for lane, record in enumerate([first, second])
    )
    (lab.folder / "lanes").write_text(lanes)
    said = lab("kat", "check", "toy/wide", "lanes").stdout
    assert "2 records: decaps, a round trip with its keys; not used: seed" in said
    (lab.folder / "lanes").write_text(lanes.replace(second["ss"], first["ss"]))
    said = lab("kat", "check", "toy/wide", "lanes", status=1).stderr
    assert "record 0 (line 10), shared secret (ss) byte 0" in said


@pytest.mark.shortcuts(without="no_built_ins")
def test_a_set_with_the_same_keys_is_told_by_its_signature_or_its_digest(lab):
    lab("kat", "generate", "slh-dsa-sha2-128f", "--count", "1", "--out", "f.rsp")
    said = lab.refuses("kat", "check", "slh-dsa-sha2-128s", "f.rsp")
    assert "line 10: sm has a signature of 17088 bytes, and slh-dsa-sha2-128s's has 7856" in said
    said = lab.refuses("kat", "check", "slh-dsa-shake-128f", "f.rsp")
    assert "line 4: it is for another parameter set: slh-dsa-sha2-128f" in said
