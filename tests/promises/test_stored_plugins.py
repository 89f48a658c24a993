"""The plug-ins of release 0.1 work, with their data, their recipes and their tuning table."""

import hashlib
import json
import platform
import re
import shutil

import pytest

from models import toy as toy_model
from support import ROOT
from support.release import (
    CASE,
    MADE,
    OLD_INCLUDE,
    RUNS,
    SHIPPED,
    WRITTEN,
    add_starter,
    add_toys,
    add_wrapped,
    assert_holds,
    evaluate,
    only,
    parse_toml,
    read_csv,
    read_json,
)
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")

DATA = parse_toml((WRITTEN / "toys.toml").read_text())["primitives"]


def test_no_member_or_constant_of_the_abi_has_changed(tmp_path):
    header = re.sub(r"/\*.*?\*/", "", (OLD_INCLUDE / "pqbatch/plugin.h").read_text(), flags=re.S)
    # A column never grows, since it has no struct_size.
    facts = ["PQBATCH_ABI_MAJOR", "sizeof(pqbatch_column)", *re.findall(r"(PQBATCH_\w+) =", header)]
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.S):
        for member in map("".join, re.findall(r"\(\*(\w+)\)|(\w+);", body)):
            facts += [f"offsetof({struct}, {member})", f"sizeof((({struct}*)0)->{member})"]
    assert "offsetof(pqbatch_call, random)" in facts
    new, old = (
        evaluate(tmp_path, "#include <pqbatch/plugin.h>", facts, [f"-I{include}"])
        for include in (ROOT / "harness/include", OLD_INCLUDE)
    )
    assert new == old


def test_plug_ins_are_listed_as_they_were_and_pass_the_check(lab):
    add_starter(lab)
    add_toys(lab)
    add_wrapped(lab)
    stored = read_json(MADE / "list.json")
    listed = json.loads(lab("list", "--json").stdout)
    for new, old in zip(listed, stored, strict=True):
        assert_holds(new, old | {key: new[key] for key in ("plugin", "build", "compiler")})
    rows = [line.split()[:2] for line in lab("check").stdout.splitlines()]
    assert all(["ok", f"{each['primitive']}/{each['implementation']}"] in rows for each in stored)


def test_their_data_gives_the_same_run_in_the_same_columns(lab):
    add_toys(lab)
    lab("run", "--seed", "1", "--out", "out")
    folder, before = lab.folder / "out", RUNS / "finished"
    for name in ("summary.csv", "samples.csv"):
        new, old = (list(read_csv(each / name)[0]) for each in (folder, before))
        assert new[: len(old)] == old

    rows, stored = read_csv(folder / "summary.csv"), read_csv(before / "summary.csv")
    declared = [*CASE, "status", "metric", "lanes", "shares_work", "setup", "device_ns_per_item"]
    assert only(declared, rows) == only(declared, stored)
    for row, old in zip(rows, stored, strict=True):
        assert set(row["proof"].split("+")) >= set(old["proof"].split("+"))

    by_case = {(row["primitive"], row["implementation"], row["batch"]): row for row in rows}
    # Six blocks, two to an item; and 1 + 2n steps for n items.
    for case, column, steps, step_batch in (
        (("mykem", "ref", "1"), "floor_ns_per_item", 6 / 2, "5"),
        (("chain-a", "long-ref", "2"), "predicted_ns_per_item", (1 + 2 * 2) / 2, "16"),
    ):
        step_ns = float(by_case["step-a", "ref", step_batch]["ns_per_item"])
        if cell := by_case[case][column]:  # it is empty if too many slices were interrupted
            assert float(cell) == pytest.approx(steps * step_ns)

    new, old = (read_json(each / "environment.json") for each in (folder, before))
    assert new["warnings"] == old["warnings"] == {"mykem": DATA["mykem"]["warning"]}
    assert new.keys() >= old.keys() and new["machine"].keys() >= old["machine"].keys()
    (build,), (old_build,) = new["plugins"].values(), old["plugins"].values()
    assert_holds(build, old_build | {"sha256": build["sha256"]})


def test_their_data_gives_the_same_known_answers(lab):
    add_toys(lab)
    answers = lab("kat", "generate", "mykem").stdout
    assert answers == toy_model.rsp(100)
    assert hashlib.sha256(answers.encode()).hexdigest() == DATA["mykem"]["kat_file_sha256"]

    pk = toy_model.mix(7, 1).to_bytes(8, "little").hex()
    case = {"tcId": 1, "d": "07" + "00" * 7, "dk": "07" + "00" * 7, "ek": pk}
    group = {"tgId": 1, "parameterSet": "MY-KEM", "seeded": True, "tests": [case]}
    (lab.folder / "acvp.json").write_text(json.dumps({"mode": "keyGen", "testGroups": [group]}))
    assert "1 case passed" in lab("kat", "check", "mykem/ref", "acvp.json").stdout


def test_the_data_of_its_schemes_is_read_as_a_users(lab):
    add_starter(lab, "fp2inv-p751", single="single-portable")
    (lab.plugins / "fp2inv-p751.toml").unlink()
    shutil.copytree(SHIPPED / "schemes", lab.plugins, dirs_exist_ok=True)
    lab("list")  # which fails if it cannot read a file
    lab("run", "*/single-portable", "--out", "out")
    batches = [int(row["batch"]) for row in read_csv(lab.folder / "out/summary.csv")]
    assert batches == parse_toml((lab.plugins / "fp2inv.toml").read_text())["defaults"]["batches"]


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("valgrind"),
    reason="needs x86-64 and valgrind",
)
def test_wrapped_code_is_built_again_by_its_recipe(lab):
    """Only the second build declassifies the key that this code branches on."""
    add_wrapped(lab)
    lab.environment["PQBATCH_CACHE"] = str(lab.folder / "cache")
    done = lab("check", "--constant-time", "theirs", "--op", "keygen", "--batch", "1")
    assert done.stdout.split()[:4] == ["ok", "theirs/ref", "valgrind:", "keygen"]


def test_a_tuning_table_is_used_and_outlasts_more_tuning(lab):
    add_toys(lab)
    table = lab.plugins / "tuning.json"
    stored = read_json(MADE / "tuning.json")
    for each in stored["settings"]:
        each["device"] += ", elsewhere"
    table.write_text(json.dumps(stored))
    refusal = lab.refuses("run", "chain-a", "--tuned")
    device = re.search(r"nothing for these cases on ([^,]+, \d+ CPUs[^;]*);", refusal)[1]
    # This writes the table again, with a setting for batch 16 if the rounds show a best one.
    lab("tune", "chain-a", "--batch", "16", "--knob", "pace=slow,fast")
    assert table.read_text() != json.dumps(stored)
    others = [each for each in read_json(table)["settings"] if each["device"] != device]
    assert_holds(others, stored["settings"])

    # As if it had been tuned here, with another setting for the larger batches.
    here = [each | {"device": device} for each in stored["settings"]]
    here[1]["knobs"] = {"pace": "slow"}
    table.write_text(json.dumps(stored | {"settings": here}))
    lab("run", "chain-a", "--batch", "4,5", "--tuned", "--out", "out")
    rows = read_csv(lab.folder / "out/summary.csv")
    used = {(row["batch"], row["knobs"]) for row in rows if row["batch"] in ("4", "5")}
    assert used == {("4", "pace=fast"), ("5", "pace=slow")}
