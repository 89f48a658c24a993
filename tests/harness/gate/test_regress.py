"""regress in another project's repository. Verdicts on speed come from counts of known loops."""

import json
import shutil
import subprocess
from fnmatch import fnmatch
from xml.etree import ElementTree

import pytest

from models import toy as toy_model
from pqbatch.gate.config import Config
from support import ROOT, TOYS
from support.builds import require_arm
from support.pqclean_toy import API, KEM, META, MIX, RANDOMBYTES
from support.repositories import BUILD, Project, git, verdicts

pytestmark = pytest.mark.shortcuts("few_inputs", "least_check")

COUNT = ["--metric", "instructions"]
# No noise reaches this, so the clock decides nothing.
LENIENT = ["--threshold", "100000%"]
counted = pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")


@pytest.fixture
def project(lab):
    return Project(lab)


def waiver(case, what, reason="it is deliberate"):
    return f'[[waiver]]\ncase = "{case}"\nreason = "{reason}"\n{what}'


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@counted
def test_a_slowdown_in_the_working_tree_is_named_in_every_format(project):
    project.loops(steady=1000, tuned=1000, quick=1000)
    project.commit()
    project.loops(steady=1020, tuned=1050, quick=900, added=5)
    before = contents(project.folder)
    cases = project.regress("HEAD", *COUNT, status=3)
    assert contents(project.folder) == before  # .git too
    expected = {"steady": "unchanged", "tuned": "slower", "quick": "faster", "added": "new"}
    assert verdicts(cases) == expected
    assert cases["tuned"]["ratio"] == pytest.approx(2103 / 2003)
    assert project.done.stdout.endswith("Slower: 1 slower, 1 faster, 1 new, 1 unchanged\n")

    shown, _, folded = (project.out / "summary.md").read_text().partition("<details>")
    assert all(text in shown for text in ("toyloop/tuned spin batch=1", "2,103", "+4.99%"))
    assert "steady" in folded and "steady" not in shown
    (suite,) = ElementTree.parse(project.out / "junit.xml").getroot()
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["4", "1", "0"]
    assert suite.find("testcase[failure]").get("classname") == "toyloop/tuned"
    entries = json.loads((project.out / "github-benchmark.json").read_text())
    assert [entry["value"] for entry in entries] == [1803, 2043, 2103]
    assert all(entry.keys() == {"name", "unit", "value", "extra"} for entry in entries)
    bencher = json.loads((project.out / "bencher.json").read_text())
    assert bencher["toyloop/tuned spin batch=1 threads=1"]["instructions"] == {"value": 2103}
    # https://bencher.dev/v1/bmf.json: a list of variants, whose measures hold named numbers.
    bencher = json.loads((project.out / "bencher-v1.json").read_text())
    ratio = dict.fromkeys(("value", "lower_value", "upper_value"), pytest.approx(2103 / 2003))
    assert bencher["toyloop/tuned spin batch=1 threads=1"] == [
        {"measures": {"instructions": {"value": 2103}, "instructions-over-base": ratio}}
    ]

    assert project.regress("HEAD", *COUNT, "--only", "*/steady").keys() == {"steady"}
    project.regress("HEAD", *COUNT, "--only", "*/steady", "--threshold", "1.5", status=3)
    assert "building" not in project.done.stderr


def test_arm_code_is_gated_through_qemu(project):
    if not require_arm().target:
        pytest.skip("aarch64 is this machine")
    project.loops(steady=1000, tuned=1100)
    assert "--metric instructions" in project.lab.refuses("regress", "HEAD", "--target", "aarch64")
    cases = project.regress("HEAD", *COUNT, "--target", "aarch64", status=3)
    assert [cases["tuned"][side] for side in ("base_per_item", "head_per_item")] == [2003, 2203]
    assert project.answer["machine"]["architecture"] == "aarch64"


def test_times_take_enough_processes_or_are_inconclusive(project):
    for case in project.regress("HEAD", *LENIENT).values():
        assert len(case["process_ratios"]) >= 8
        assert case["ratio_low"] <= case["ratio"] <= case["ratio_high"]
    assert project.done.stderr.count("building") == 1  # a clean tree is its commit

    cases = project.regress("HEAD", "--budget", "1us", status=4)
    assert "raise --budget" in cases["tuned"]["notes"][0]
    project.regress("HEAD", "--budget", "1us", "--on-inconclusive", "warn")
    assert project.answer["verdict"] == "inconclusive"
    assert ElementTree.parse(project.out / "junit.xml").find("*/*/failure") is None


@counted
def test_a_lost_case_outranks_a_slower_one_and_waivers_last_for_one_change(project):
    project.loops(steady=1000, tuned=1000, old=1000, gone=1000)
    first = project.commit()
    project.loops(steady=1000, tuned=1080, new=1010)
    lost = {"steady": "unchanged", "tuned": "slower", "old": "lost", "gone": "lost", "new": "new"}
    assert verdicts(project.regress("HEAD", *COUNT, status=1)) == lost

    project.configure(
        waiver("toyloop/tuned spin batch=1", 'slower = "10%"', "<b>masking</b> | costs"),
        waiver("toyloop/old", 'renamed_to = "toyloop/new"'),
        waiver("toyloop/gone", "removed = true"),
    )
    cases = project.regress("HEAD", *COUNT)
    waived = {"steady": "unchanged", "tuned": "waived", "gone": "waived", "new": "unchanged"}
    assert verdicts(cases) == waived
    assert cases["new"]["ratio"] == pytest.approx(2023 / 2003)
    assert r"\<b\>masking\</b\> \| costs" in (project.out / "summary.md").read_text()

    project.commit()
    project.loops(steady=1000, tuned=1160, new=1010)
    assert "spent" in project.regress("HEAD", *COUNT, status=3)["tuned"]["notes"][0]
    note = project.regress(first, *COUNT, status=3)["tuned"]["notes"][0]
    assert note.startswith("exceeds its waiver of 10%")
    project.loops(steady=1000, new=1010)  # a waiver of slowness has nothing to say of a loss
    assert "spent" not in " ".join(project.regress("HEAD", *COUNT, status=1)["tuned"]["notes"])


@counted
def test_cases_and_thresholds_come_from_the_file(project):
    project.configure(
        '[[cases]]\npatterns = ["toyloop/tuned", "toyloop/typo"]\nbatches = [2, 5]',
        '[[cases]]\npatterns = "toyloop/tuned"\nbatches = 5\nthreshold = "10%"',
    )
    project.loops(steady=2000, tuned=1050)
    project.regress("HEAD", *COUNT, status=3)
    found = [(case["batch"], case["verdict"]) for case in project.answer["cases"]]
    assert found == [(2, "slower"), (5, "unchanged")]
    assert "neither side has: toyloop/typo" in project.done.stdout


def test_a_case_cannot_vanish_by_leaving_the_file_too(project):
    project.configure('[[cases]]\npatterns = ["*/steady", "*/tuned"]')
    project.commit()
    project.configure('[[cases]]\npatterns = ["*/steady"]')
    project.loops(steady=1000)
    assert project.regress("HEAD", *LENIENT, status=1)["tuned"]["verdict"] == "lost"


def test_a_lone_implementation_is_held_to_the_outputs_of_base(project):
    header = project.folder / "toy.h"
    header.write_text(header.read_text().replace("product >> 32", "product >> 31"))
    case = project.regress("HEAD", *LENIENT, status=1)["steady"]
    assert case["verdict"] == "wrong" and case["ratio"] is None
    assert "disagrees with BASE" in case["notes"][0]
    project.configure(waiver("toyloop", "changed_output = true"))
    assert project.regress("HEAD", *LENIENT)["steady"]["ratio"]


def test_a_broken_build_fails_head_and_leaves_base_inconclusive(project):
    project.loops(steady="1000 -include absent.h")
    project.regress("HEAD", status=1)
    assert "HEAD does not build" in project.done.stdout and "absent.h" in project.done.stdout
    assert "no cases" not in project.done.stdout
    assert ElementTree.parse(project.out / "junit.xml").find("*/*/error") is not None
    project.commit()
    project.regress("HEAD", status=1)  # a failure is not cached as a build
    assert set(verdicts(project.regress("HEAD", "HEAD~", status=4)).values()) == {"inconclusive"}


def test_a_build_is_redone_only_for_its_own_sources_and_tools(project):
    sources = 'sources = ["loops", "toy.h", "toy_loop.c"]\n[build.parts]\n'
    project.configure(sources + 'toys.primitives = ["toy*"]\nrest.primitives = ["saber"]')
    project.commit()

    def builds():
        project.regress("HEAD", "--only", "toyloop", *LENIENT)
        return project.done.stderr.count("building")

    assert builds() == 1
    project.write("README", "no source")
    assert builds() == 0
    project.lab.environment["CFLAGS"] = "-DOTHER"
    assert builds() == 1
    assert "did you mean saber?" in project.lab.refuses("regress", "HEAD", "--only", "sabre")


@counted
def test_submodules_untracked_files_and_a_base_older_than_the_file(project):
    vendor = project.folder.with_name("vendor")
    vendor.mkdir()
    (vendor / "loops").write_text("tuned 1000\n")
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(vendor, *command)
    project.git("rm", "loops", "pqbatch.toml")
    project.git("submodule", "add", vendor, "third party")
    project.write(".gitattributes", "toy.h export-ignore\n")
    project.commit()
    project.write("pqbatch.toml", BUILD.replace("<loops", '<"third party/loops"'))
    project.write("third party/loops", "tuned 2000\n")

    assert project.regress("HEAD", *COUNT, status=3)["tuned"]["head_per_item"] == 4003


@pytest.mark.shortcuts("no_built_ins")
@counted
def test_each_side_runs_its_own_copy_of_a_library_with_one_soname(lab):
    for name, turns in (("old", 1000), ("new", 2000)):
        (folder := lab.folder / name).joinpath("lib").mkdir(parents=True)
        inner = ["-Dpqbatch_plugin_entry=inner", f"-DTURNS={turns}", "-Wl,-soname,libtoy.so"]
        lab.add("toy_loop", *inner).rename(folder / "lib/libtoy.so")
        outer = "void* inner(void); void* pqbatch_plugin_entry(void) { return inner(); }"
        command = "cc -shared -fPIC -xc - -Llib -ltoy -Wl,-rpath,$ORIGIN/lib -o toy.so"
        subprocess.run(command.split(), input=outer.encode(), cwd=folder, check=True)
    assert "+99.85%" in lab("regress", "old", "new", *COUNT, status=3).stdout


@pytest.mark.shortcuts("no_built_ins")
@pytest.mark.parametrize("flaw", ["swapped_lanes", "late_crash"])
def test_a_fault_fails_head_but_not_its_repair(lab, flaw):
    lab.add_toy()
    shutil.copytree(lab.plugins, lab.folder / "sound")
    source = (TOYS / "toy_kem.c").read_text().replace("NAME(ONLY)", '"mine"')
    shutil.copytree(lab.plugins, lab.folder / "flawed")
    for folder, only in (("sound", "sound"), ("flawed", flaw)):
        includes = [f"-I{ROOT}/harness/include", f"-I{TOYS}"]
        command = [
            "cc",
            "-shared",
            "-fPIC",
            *includes,
            f"-DONLY={only}",
            "-xc",
            "-o",
            "mine.so",
            "-",
        ]
        subprocess.run(command, input=source.encode(), cwd=lab.folder / folder, check=True)
    options = ["--only", "*/mine", "--op", "keygen,decaps", "--batch", "4", *LENIENT]
    assert "Failed: 2 wrong\n" in lab("regress", "sound", "flawed", *options, status=1).stdout
    assert "in BASE, toy/mine" in lab("regress", "flawed", "sound", *options).stdout


@pytest.mark.shortcuts("no_built_ins")
def test_each_scheme_takes_those_of_the_operations_that_it_has(lab):
    (lab.folder / "side").mkdir()
    for source in ("toy_loop", "toy_kem"):
        lab.add(source).rename(lab.folder / f"side/{source}.so")
    command = ["regress", "side", "side", "--only=toyloop", "--only=toy/plain", "--batch=1"]
    lab(*command, "--op=spin,keygen", *LENIENT, "--out=out")
    suite = ElementTree.parse(lab.folder / "out/junit.xml").getroot()[0]
    assert {(each.get("classname"), each.get("name").split()[0]) for each in suite} == {
        ("toyloop/loop", "spin"),
        ("toy/plain", "keygen"),
    }
    for operations, unknown in (("spin,keygen,keygne", "keygne"), ("spin", "spin")):
        said = lab(*command, f"--op={operations}", status=2).stderr
        assert f"unknown operation '{unknown}'" in said


@pytest.mark.shortcuts("no_built_ins")
def test_what_cannot_run_here_never_passes_silently(lab):
    for name, flags in (("here", []), ("elsewhere", ['-DFEATURES="sve2 avx512f"'])):
        (lab.folder / name).mkdir()
        lab.add("toy_loop", *flags).rename(lab.folder / name / "toy.so")
    assert "no case could be compared" in lab("regress", "elsewhere", "elsewhere", status=4).stdout
    assert "this CPU lacks" in lab("regress", "here", "elsewhere", status=1).stdout


def test_a_built_in_reference_judges_a_folder_that_lacks_it(lab, catalog):
    vector = next(each for each in catalog.of_primitive("keccak-f1600") if each.cpu_features)
    if reason := catalog.why_not_runnable(vector):
        pytest.skip(reason)
    shutil.copy(vector.plugin.path, lab.folder)
    done = lab("regress", ".", ".", "--only", "keccak-f1600 batch=1", *LENIENT)
    assert done.stdout.endswith("Passed: 1 unchanged\n")


def test_this_repository_has_a_part_for_every_primitive(catalog):
    globs = [g for part in Config.from_toml(ROOT / "pqbatch.toml").parts for g in part.primitives]
    for implementation in catalog.select([]):
        assert sum(fnmatch(implementation.primitive, glob) for glob in globs) == 1


def test_wrapped_folders(project):
    files = {"crypto_kem/toy/META.yml": META, "common/randombytes.h": RANDOMBYTES}
    files |= {"crypto_kem/toy/ref/api.h": API, "crypto_kem/toy/ref/kem.c": KEM, "common/mix.c": MIX}
    files["pqbatch.toml"] = 'format_version = 1\n[[wrap]]\nfolder = "crypto_kem/toy/ref/"\n'
    files["typer.py"] = "raise SystemExit('the project was imported')"
    project.git("rm", "pqbatch.toml")
    project.commit()
    for name, text in files.items():
        project.write(name, text)
    project.lab.folder = project.folder / "common"
    assert verdicts(project.regress("HEAD")) == {"pqclean-ref": "new"}
    project.commit()
    assert project.regress("HEAD", *LENIENT)["pqclean-ref"]["ratio"]
    project.write("common/mix.c", MIX.replace("SHIFT 32", "SHIFT 31"))
    project.regress("HEAD", status=1)
    assert "known answer" in project.done.stdout and toy_model.KAT_SHA256 in project.done.stderr


@counted
@pytest.mark.long
def test_a_projects_own_build_is_gated_from_the_change_that_adds_the_file(project):
    makefile = "lib:\n\tmkdir out; $(CC) -O1 -c kem.c mix.c; ar rcs out/libtoy.a kem.o mix.o\n"
    files = {"api.h": API.replace("PQCLEAN_TOY_REF_CRYPTO", "CRYPTO"), "kem.c": KEM, "mix.c": MIX}
    for name, text in (files | {"randombytes.h": RANDOMBYTES, "README": ""}).items():
        project.write(name, text)
    project.git("rm", "pqbatch.toml")
    without_a_target = project.commit()
    project.write("Makefile", makefile)
    project.commit()
    project.write(
        "pqbatch.toml", 'format_version = 1\n[[wrap]]\nbuild = "make lib"\nlibrary = "out"'
    )
    assert verdicts(project.regress("HEAD", *COUNT)) == {"library-toy": "unchanged"}
    assert verdicts(project.regress(without_a_target)) == {"library-toy": "new"}
    project.write(
        "mix.c", MIX.replace("uint64_t p =", '__asm__("nop;" "nop;" "nop"); uint64_t p =')
    )
    assert verdicts(project.regress("HEAD", *COUNT, "--threshold=1", status=3)) == {
        "library-toy": "slower"
    }


@pytest.mark.parametrize(
    ("arguments", "tables", "message"),
    [
        (["nowhere"], "", "neither a folder nor a git revision"),
        (["."], "", "holds no plug-ins"),
        (["HEAD", "--threshold", "0.03"], "", "write 3% or 0.03%"),
        (["HEAD", "--on-inconclusive", "pass"], "", "choose from: fail, warn"),
        (["HEAD", "--only", "toyloop batch=0"], "", "names no cases"),
        (["HEAD"], "[[case]]", "pqbatch.toml of the working tree: unknown key 'case'"),
        (["HEAD"], "[[cases]]\nbatches = [1.5]", "cases 1: entry 1 of batches must be"),
        (["HEAD"], '[[wrap]]\nfolder = "../other"', "inside the repository"),
        (["HEAD"], '[[wrap]]\nbuild = "make"', "name a folder or a library"),
        (["HEAD"], waiver("toyloop", 'slower = "5%"', " "), "reason is empty"),
        (["HEAD"], waiver("toyloop", ""), "say what it waives"),
    ],
)
def test_bad_input_is_refused_before_any_build(project, arguments, tables, message):
    project.configure(tables)
    assert message in project.lab.refuses("regress", *arguments)
    assert not project.cache.exists()
