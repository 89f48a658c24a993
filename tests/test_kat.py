"""Known-answer files: as people have them, damaged, and wrong."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy_model
from pqbatch.errors import InputError
from pqbatch.kat.rsp import read_rsp
from pqbatch.randomness import NistGenerator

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
        ("toy", "", "no known-answer records"),
        ("toy", CLEAN[:-5], "line 78: ss is not whole bytes"),
        ("toy", CLEAN[:-4], "line 78: ss has 7 bytes, and toy's has 8"),
        ("toy", CLEAN[: CLEAN.rindex("ct =")], "line 76: this record ends with no ct, ss"),
        ("toy", CLEAN[: CLEAN.index("ct =")], "line 6: no ct"),
        ("toy", re.sub(r"(pk|sk|ct|ss) = .*", r"\1 =", CLEAN), "is it a .req file"),
        ("saber", CLEAN, "for another parameter set"),
    ],
    ids=lambda value: value[:12],
)
def test_an_unusable_file_never_passes(lab, pattern, text, phrase):
    lab.add_toy()
    (lab.folder / "file.rsp").write_text(text)
    assert phrase in lab.refuses("kat", "check", pattern, "file.rsp")
