"""The gate reads the pqbatch.toml files of release 0.1, and regress.json has kept its keys."""

import itertools
import platform
import shutil

import pytest

from support.release import (
    CASE,
    MADE,
    RELEASE,
    SHIPPED,
    WRITTEN,
    add_starter,
    assert_holds,
    examples,
    only,
    parse_toml,
    read_json,
)
from support.repositories import git

pytestmark = pytest.mark.shortcuts("few_inputs", "least_check", "no_built_ins")

WRAPS, BUILD_AND_CASES, WAIVER = examples(RELEASE / "docs", "regress", "toml")


def commit(folder):
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Begin")


def regress(lab, folder, *arguments):
    out = lab.folder / "answer"
    lab.environment["PQBATCH_CACHE"] = str(lab.folder / "cache")
    lab.folder = folder
    lab("regress", *arguments, "--seed", "1", "--out", out)
    return read_json(out / "regress.json")


def kinds(record):
    return {key: type(value) for key, value in record.items()}


def test_a_project_gets_the_answer_that_it_got(lab):
    folder = shutil.copytree(WRITTEN / "project", lab.folder / "project")
    out = lab.folder / "answer"
    (folder / "pqbatch.toml").unlink()
    commit(folder)
    shutil.copy(WRITTEN / "project/pqbatch.toml", folder)
    (folder / "src/later").write_text("1\n")
    new, old = regress(lab, folder, "HEAD"), read_json(MADE / "regress.json")
    same = ["format_version", "status", "verdict", "metric", "unit", "counter", "seed"]
    assert only(same, [new]) == only(same, [old])
    assert kinds(new).items() >= kinds(old).items()
    assert new["machine"].keys() >= old["machine"].keys()
    for side in ("base", "head"):
        (build,), (old_build,) = new[side]["plugins"].values(), old[side]["plugins"].values()
        assert_holds(build, old_build | {"sha256": build["sha256"]})
    same = ["case", *CASE, "verdict", "threshold"]
    assert only(same, new["cases"]) == only(same, old["cases"])
    for case, old_case in zip(new["cases"], old["cases"], strict=True):
        assert kinds(case).items() >= kinds(old_case).items()
        assert set(case["notes"]) >= set(old_case["notes"])

    # A chart loses its history if a series changes its name.
    new, old = (read_json(each / "bencher.json") for each in (out, MADE))
    assert {name: set(each) for name, each in new.items()} == {n: set(e) for n, e in old.items()}
    new, old = (read_json(each / "github-benchmark.json") for each in (out, MADE))
    names = [each["name"].replace("x86_64", platform.machine()) for each in old]
    assert [each["name"] for each in new] == names


def new_cases(answer, *keys):
    assert {case["verdict"] for case in answer["cases"]} == {"new"}
    return {tuple(case[key] for key in keys) for case in answer["cases"]}


@pytest.mark.full
def test_the_docs_file_that_wraps_two_folders(lab):
    text = WRAPS.replace("ml-kem-768", "toy")  # or the toy would be held to ML-KEM's answers
    folder = lab.folder / "project"
    folder.mkdir()
    commit(folder)
    (folder / "pqbatch.toml").write_text(text)
    names = set()
    for entry in parse_toml(text)["wrap"]:
        copy = shutil.copytree(WRITTEN / "wrapped", folder / entry["folder"])
        if platform.machine() in entry.get("architectures", [platform.machine()]):
            names.add((f"supercop-{copy.name}",))
    assert new_cases(regress(lab, folder, "HEAD"), "implementation") == names


def test_the_docs_file_with_a_command_cases_and_a_waiver(lab):
    base = lab.folder / "base"
    add_starter(lab, into=base)
    folder = shutil.copytree(WRITTEN / "project", lab.folder / "project")
    (folder / "pqbatch.toml").write_text(BUILD_AND_CASES + WAIVER)
    (folder / "src/later").write_text("1\n")
    commit(folder)
    answer = regress(lab, folder, base)
    found = new_cases(answer, "implementation", "operation", "batch", "threshold")
    both = itertools.product(["ref", "avx2"], ["encaps", "decaps"], [1, 64])
    # The second entry adds the default cases of `ref`, and gives all of its cases a threshold.
    cases = {*both, ("ref", "keygen", 1)}
    assert found == {(*case, 0.1 if case[0] == "ref" else 0.03) for case in cases}


def test_the_repositorys_own_file(lab):
    """A stand-in has a name that the file lists, and gets the file's batch size."""
    add_starter(lab, into=lab.folder / "base")
    add_starter(lab, "fp2inv-p751", single="pb_inv-toy", into=lab.folder / "head")
    answer = regress(lab, lab.folder, "base", "head", "--config", SHIPPED / "pqbatch.toml")
    assert new_cases(answer, "implementation", "batch") == {("pb_inv-toy", 32)}
