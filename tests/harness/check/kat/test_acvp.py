"""The ACVP reader, on a toy scheme whose rules are data like any other's."""

import itertools
import json

import pytest

from models import toy as toy_model
from support import ROOT

pytestmark = pytest.mark.shortcuts("no_built_ins")

RULES = """
acvp = [
  { fields = { pk = "ek", sk = "dk", ct = "c", ss = "k" } },
  { when = { function = "encapsulation" }, operation = "encaps", random = ["m"] },
  { when = { function = "decapsulation" }, operation = "decaps" },
  { when = { keyFormat = "seed" }, keys_from = ["d", "z"] },
  { when = { function = "encapsulationKeyCheck" }, operation = "check-pk" },
]
"""


def word(value):
    return value.to_bytes(8, "little").hex().upper()


def vector_set(*groups):
    numbered = [{"tgId": index, **group} for index, group in enumerate(groups, start=1)]
    return {"vsId": 1, "algorithm": "TOY", "mode": "encapDecap", "testGroups": numbered}


PROMPTS = [{"tcId": i, "ek": word(i * 7919), "m": word(i**9)} for i in range(1, 13)]
ANSWERS = [
    {"tcId": i, "c": word(i**9 ^ i * 7919), "k": word(toy_model.mix(i**9, i * 7919))}
    for i in range(1, 13)
]
GROUP = {"parameterSet": "TOY-1", "function": "encapsulation"}
PROMPT = vector_set({**GROUP, "tests": PROMPTS})
EXPECTED = vector_set({"tests": ANSWERS})


@pytest.fixture
def write(lab):
    lab.add_toy("swapped_lanes")
    data = lab.plugins / "toy.toml"
    data.write_text(data.read_text().replace("aliases = {", 'aliases = { acvp = "TOY-1",') + RULES)

    def write(name, content):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (lab.folder / name).write_text(text)
        return name

    return write


def test_a_prompt_with_its_results_and_the_merged_form_agree(lab, write):
    apart = [write("p.json", PROMPT), "--expected", write("e.json", EXPECTED)]
    found = lab("kat", "check", "toy/wide", *apart).stdout
    assert found.split() == ["ok", "toy/wide", "12", "cases", "passed"]

    merged = vector_set({**GROUP, "tests": [p | a for p, a in zip(PROMPTS, ANSWERS, strict=True)]})
    for text in (json.dumps(merged), "\ufeff" + json.dumps([{"acvVersion": "1.0"}, merged])):
        assert lab("kat", "check", "toy/wide", write("m.txt", text)).stdout == found

    done = lab("kat", "check", "toy/swapped_lanes", *apart, status=1)
    assert "tcId 2, ciphertext (ct) byte 0" in done.stderr
    assert "p.json --expected e.json" in done.stderr


def test_an_answer_given_as_its_sha256_is_compared(lab, write):
    wrong = vector_set({**GROUP, "tests": [{**PROMPTS[0], "cSha256": "00" * 32}]})
    done = lab("kat", "check", "toy/plain", write("w.json", wrong), status=1)
    assert "tcId 1, SHA-256 of ct" in done.stderr


def test_cases_that_cannot_be_run_are_counted_and_named(lab, write):
    prompt = vector_set(
        {**GROUP, "tests": PROMPTS[:5]},
        {**GROUP, "function": "keyCheck", "tests": PROMPTS[5:8]},
        {**GROUP, "parameterSet": "TOY-2", "tests": PROMPTS[8:]},
    )
    expected = vector_set({"tests": [ANSWERS[0], ANSWERS[2]]})
    files = [write("p.json", prompt), "--expected", write("e.json", expected)]
    found = lab("kat", "check", "toy/plain", *files).stdout
    assert "2 cases passed" in found
    assert "3 (tcId 2, 4-5) not run: there is no expected result" in found
    assert "3 (tcId 6-8) not run: no operation serves a case with function 'keyCheck'" in found
    assert "4 (tcId 9-12) not run: they are for TOY-2" in found


def test_a_key_given_as_its_seed_is_made_first(lab, write):
    pk, seed = toy_model.mix(5 << 32 | 3, 1), word(5 << 32 | 3)
    case = {"tcId": 1, "d": seed[:8], "z": seed[8:], "c": word(9 ^ pk)}
    case["k"] = word(toy_model.mix(9, pk))
    group = {**GROUP, "function": "decapsulation", "keyFormat": "seed"}
    right = write("right.json", vector_set({**group, "tests": [case]}))
    assert "1 case passed" in lab("kat", "check", "toy/wide", right).stdout
    wrong = write("wrong.json", vector_set({**group, "tests": [{**case, "z": seed[:8]}]}))
    assert "tcId 1, shared secret" in lab("kat", "check", "toy/wide", wrong, status=1).stderr


def test_code_with_no_check_of_keys_is_not_failed_for_that(lab, write):
    tests = [{"tcId": i, "ek": word(i), "testPassed": i < 3} for i in (1, 2, 3)]
    group = {**GROUP, "function": "encapsulationKeyCheck", "tests": tests}
    said = lab("kat", "check", "toy/wide", write("k.json", vector_set(group))).stdout
    assert "2 cases passed; 1 (tcId 3) not run: this code has no check-pk, and its encaps" in said


def test_the_rules_of_ml_dsa_run_what_plain_signing_code_can(lab):
    lab.add("toy_others")
    data = (ROOT / "schemes/mldsa/primitives.toml").read_text()
    (lab.plugins / "sig.toml").write_text(data.replace("primitives.ml-dsa-44", "primitives.toysig"))
    seed, pk = word(7), word(21)
    signed = {"message": "", "context": "", "signature": word(toy_model.mix(21, 0))}
    pure = {"signatureInterface": "external", "preHash": "pure", "deterministic": True}

    def check(mode, *groups, status=0):
        numbers = itertools.count(1)
        groups = [
            {"parameterSet": "ML-DSA-44", **group, "tests": [{"tcId": next(numbers), **case}]}
            for group, case in groups
        ]
        (lab.folder / "a.json").write_text(json.dumps({"mode": mode, "testGroups": groups}))
        return lab("kat", "check", "toysig/wide", "a.json", status=status).stdout

    assert "1 case passed" in check("keyGen", ({}, {"seed": seed, "pk": pk, "sk": seed}))
    said = check(
        "sigGen",
        (pure, {"sk": seed, **signed}),
        ({**pure, "keyFormat": "seed"}, {"seed": seed, **signed}),
        (pure, {"sk": seed, **signed, "context": "01"}),
        ({"signatureInterface": "internal"}, {"sk": seed, **signed}),
        ({"signatureInterface": "internal", "externalMu": True}, {"sk": seed, "mu": "00"}),
        ({**pure, "deterministic": False}, {"sk": word(9), "rnd": "11" * 32, **signed}),
    )
    assert "2 cases passed" in said
    for number, why in enumerate(
        ["takes no context", "has no internal", "takes no external mu", "signs with no random"], 3
    ):
        assert f"(tcId {number}) not run: this code {why}" in said
    forged = {"pk": word(22), **signed}
    assert "1 case passed" in check("sigVer", (pure, {**forged, "testPassed": False}))
    assert "failed" in check("sigVer", (pure, {**forged, "testPassed": True}), status=1)


def test_a_prompt_alone_passes_nothing(lab, write):
    done = lab("kat", "check", "toy/plain", write("p.json", PROMPT), status=2)
    assert "give it with --expected" in done.stdout


@pytest.mark.parametrize(
    ("prompt", "expected", "phrase"),
    [
        (json.dumps(PROMPT)[:-30], EXPECTED, "is it cut short"),
        (f"```json\n{json.dumps(PROMPT)}\n```", EXPECTED, "is not valid JSON (Expecting value"),
        ({"tests": []}, EXPECTED, "is not ACVP"),
        (vector_set(), EXPECTED, "holds no test cases"),
        (EXPECTED, EXPECTED, "names no parameterSet"),
        (PROMPT, {**EXPECTED, "mode": "keyGen"}, "is for another prompt"),
        (vector_set({**GROUP, "tests": PROMPTS[:1] * 2}), EXPECTED, "two cases with tcId 1"),
        (vector_set({**GROUP, "tests": [{**PROMPTS[0], "ek": "xy"}]}), EXPECTED, "tcId 1: ek"),
    ],
    ids=range(8),
)
def test_an_unusable_file(lab, write, prompt, expected, phrase):
    files = [write("p.json", prompt), "--expected", write("e.json", expected)]
    assert phrase in lab.refuses("kat", "check", "toy/plain", *files)
