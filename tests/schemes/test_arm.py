"""The aarch64 build: dispatch on three emulated processors, and the known answers."""

import functools
import hashlib
import json
import os
import platform
import shutil
import subprocess

import pytest

from pqbatch.check.kat import records
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import read_primitives
from pqbatch.plugins.runner import Launch
from support import ROOT
from support.builds import discover, require_arm
from support.marks import full

pytestmark = pytest.mark.shortcuts("least_check")

TARGET = ["--target", "aarch64"]
# What each processor has, of all that the built-in plug-ins ask for.
ARMV8_0 = {"asimd", "aes", "pmull", "sha1", "sha2", "crc32"}
CPUS = {
    "cortex-a72": ARMV8_0,
    "neoverse-n1": ARMV8_0 | {"atomics", "asimdrdm"},
    "max": ARMV8_0 | {"atomics", "asimdrdm", "sha3", "sha512"},
}
PRIMITIVES = {
    primitive.name: primitive
    for file in sorted(ROOT.glob("schemes/*/primitives.toml"))
    for primitive in read_primitives(file)
}
cross_only = pytest.mark.skipif(platform.machine() == "aarch64", reason="aarch64 is this machine")


def qemu(cpu):
    require_arm()
    if not shutil.which("qemu-aarch64"):
        pytest.skip("needs qemu-aarch64 (sudo apt-get install qemu-user)")
    return f"qemu-aarch64 -cpu {cpu}"


@pytest.fixture(scope="session")
def catalog_on(tmp_path_factory):
    """The built-in plug-ins on an emulated processor or, with none named, as --target has them."""

    @functools.cache
    def open_catalog(cpu=""):
        launch = Launch.on("aarch64", qemu(cpu)) if cpu else require_arm()
        return discover(tmp_path_factory.mktemp("none"), launch)

    return open_catalog


def runnable(catalog, pattern):
    found = [each for each in catalog.select([pattern]) if each.name != "cuda"]
    return [each for each in found if not catalog.why_not_runnable(each)]


def official_records(catalog, implementation, count):
    with Executor(catalog.launch) as executor:
        requests = records.official_requests(implementation, count)
        return list(records.respond(executor, implementation.configure(), requests))


def assert_first_records(catalog, pattern):
    for each in runnable(catalog, pattern):
        (record,) = official_records(catalog, each, 1)
        assert record.sha256() == catalog.primitive(each.primitive).kat_sha256, each


@pytest.mark.parametrize("cpu", CPUS)
def test_a_processor_runs_exactly_the_code_whose_features_it_has(catalog_on, cpu):
    catalog = catalog_on(cpu)
    assert not catalog.load_faults
    implementations = [each for each in catalog.select([]) if not each.plugin.unbuilt]
    assert any("sha3" in each.cpu_features for each in implementations)
    for each in implementations:
        assert bool(catalog.why_not_runnable(each)) != (set(each.cpu_features) <= CPUS[cpu]), each


@pytest.mark.parametrize("cpu", ["cortex-a72", full("neoverse-n1"), "max"])
def test_check_passes_what_a_processor_has_and_skips_the_rest(lab, catalog_on, cpu):
    patterns = ["lightsaber", "saber-gost", "keccak-f1600", "sha*-block"]
    lines = lab("check", *patterns, "--batch", "5", *TARGET, "--emulator", qemu(cpu)).stdout
    outcomes = {(words[1], words[0]) for words in map(str.split, lines.splitlines()[:-1])}
    assert outcomes >= {
        (str(each), "ok" if set(each.cpu_features) <= CPUS[cpu] else "skipped")
        for each in catalog_on(cpu).select(patterns)
        if each.name != "cuda"
    }


@pytest.mark.parametrize(
    ("cpu", "pattern"),
    [
        *(("max", name) for name in ("*saber*", "sphincs-*-128f", "sike-p434", "sidh-p434")),
        *(("cortex-a72", name) for name in ("slh-dsa-*-128f", "sike-p434")),
        ("neoverse-n1", "*saber*"),
    ],
)
def test_the_cheap_sets_give_their_first_records(catalog_on, cpu, pattern):
    assert_first_records(catalog_on(cpu), pattern)


@pytest.mark.full
@pytest.mark.parametrize("name", [name for name, each in PRIMITIVES.items() if each.kat_sha256])
def test_every_set_gives_its_first_record(catalog_on, name):
    assert_first_records(catalog_on(), name)


@pytest.mark.full
@pytest.mark.parametrize("name", [name for name, p in PRIMITIVES.items() if p.kat_file_sha256])
def test_every_set_gives_its_whole_official_file(catalog_on, name):
    catalog, primitive = catalog_on(), PRIMITIVES[name]
    for each in runnable(catalog, name):
        made = official_records(catalog, each, records.OFFICIAL_COUNT)
        text = records.file_text(primitive.kat_title or name, made)
        assert hashlib.sha256(text.encode()).hexdigest() == primitive.kat_file_sha256, each


@pytest.mark.full
@pytest.mark.parametrize("file", ["keyGen", "sigGen-digests", "sigVer-subset"])
@pytest.mark.parametrize("name", [name for name in PRIMITIVES if name.startswith("slh-dsa")])
def test_all_of_acvp(catalog_on, lab, vectors, name, file):
    path = vectors / f"slhdsa/acvp-{file}.json"
    groups = json.loads(path.read_text())["testGroups"]
    cases = sum(len(group["tests"]) for group in groups if group["parameterSet"].lower() == name)
    for each in runnable(catalog_on(), name):
        with lab.start("kat", "check", each, path, *TARGET) as process:  # may take an hour
            lines = process.communicate()[0].splitlines()
        assert ["ok", str(each), str(cases), "cases", "passed"] in map(str.split, lines)


@pytest.mark.shortcuts("no_built_ins")
def test_code_for_the_other_architecture_is_skipped_and_not_refused(lab):
    feature = "avx2" if platform.machine() == "aarch64" else "asimd"
    lab.add("toy_loop", f'-DFEATURES="{feature}"')
    assert f"lacks {feature}" in lab("check", "toyloop").stdout


def test_this_machines_own_architecture_is_simply_native(lab):
    assert (
        lab("list", "saber", "--target", platform.machine()).stdout == lab("list", "saber").stdout
    )


@pytest.mark.shortcuts("no_built_ins")
@cross_only
def test_a_users_plugin_is_found_for_its_target_alone_and_its_failure_names_that(lab):
    lab.target = require_arm().target
    lab.add_toy("swapped_lanes")
    lab.add("toy_loop", '-DFEATURES="avx2"')
    assert "unknown primitive 'toy'" in lab.refuses("list", "toy")
    done = lab("check", "toy/plain", "toy/swapped_lanes", "toyloop", *TARGET, status=1)
    assert "kat+roundtrip+self" in done.stdout
    assert "lacks avx2" in done.stdout
    assert done.stderr.partition("To reproduce:")[2].splitlines()[0].endswith("--target aarch64")


@cross_only
def test_what_a_target_lacks_is_said_in_one_line(lab):
    assert "add --metric instructions" in lab.refuses("run", "saber", *TARGET)
    lab.environment["PATH"] = ""
    assert "qemu-aarch64 is not installed" in lab.refuses("list", *TARGET)


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo, and its registry")
@pytest.mark.long
def test_pqcleans_arm_code_wraps_and_agrees_with_our_reference(lab):
    require_arm()
    lab.allow_network()
    done = lab("peers", "lightsaber/pqclean-a*", *TARGET)
    assert done.stdout.partition("+spoiled:")[0].split() == [
        "ok",
        "lightsaber/pqclean-aarch64",
        "kat+roundtrip+reference:portable",
    ]
    (entry,) = json.loads(lab("list", "*/pqclean-*", "--json", *TARGET).stdout)
    assert (entry["flags"], entry["cpu_features"]) == ("-O3", ["asimd"])


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's dpkg-deb")
def test_unpacked_tools_run_from_the_environment_with_their_own_libraries(tmp_path):
    own = f"usr/lib/{platform.machine()}-linux-gnu"
    files = {
        "deb/DEBIAN/control": "Package: p\nVersion: 1\nArchitecture: all\n",
        "deb/usr/bin/qemu-aarch64": '#!/bin/sh\ncat "${LD_LIBRARY_PATH##*:}/needed"; echo "$1"\n',
        "deb/usr/bin/qemu-mips": "",
        f"deb/{own}/needed": "found ",
        "deb/usr/aarch64-linux-gnu/lib/libc.so": "GROUP ( /usr/aarch64-linux-gnu/lib/libc.so.6 )\n",
        "path/apt-get": '#!/bin/sh\ndpkg-deb -b deb "${4#Dir::Cache=}/archives/p.deb"\n',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(0o755, parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    prefix = tmp_path / "it's mine"
    path = f"{tmp_path}/path:{os.environ['PATH']}"
    unpack = [ROOT / "scripts/unpack_arm_tools.sh", prefix, "qemu-user"]
    subprocess.run(unpack, cwd=tmp_path, env={"PATH": path}, check=True)
    assert subprocess.check_output([prefix / "bin/qemu-aarch64", "a b"]) == b"found a b\n"
    assert not list(prefix.rglob("qemu-mips"))
    assert next(prefix.rglob("libc.so")).read_text() == "GROUP ( libc.so.6 )\n"
