"""C programs outside the checkout build against `make install`, and get what the models give."""

import functools
import itertools
import os
import re
import shutil
from pathlib import Path

import pytest

from models.mlkem import MlKem, spoil
from models.saber import Saber
from support import ROOT
from support.installed_library import CMAKE, CPUS, HOST, Installed, need, run, system_bytes
from support.marks import full, long

LIBRARIES = ["saber", "saber_gost"]
KEMS = [*LIBRARIES, "mlkem"]
EVERY_LIBRARY = [*KEMS, "mldsa", "slhdsa", "x25519"]
# A processor for each kind of code.
TIERS = [
    (HOST, None),
    ("x86_64", "Nehalem"),
    ("x86_64", "Haswell"),
    ("aarch64", "cortex-a72"),
    ("aarch64", "max"),
]

# The batches of transcript.c, and how many items share one request to the generator.
COUNTS = [1, 2, *range(18), 66]
CHUNK = 64


@pytest.fixture(params=["x86_64", "aarch64"])
def installed(request, install):
    return install(request.param)


def coins(library, state, item_bytes):
    """Each item's random bytes. A shorter batch gets the first of them."""
    most = max(COUNTS)
    if library == "saber":
        stream = system_bytes(state, most * item_bytes)
    else:
        pytest.importorskip("gostcrypto")
        from models.kuznyechik import KuznyechikGenerator

        generator = KuznyechikGenerator(system_bytes(state, 48))
        stream = generator.draw(CHUNK * item_bytes) + generator.draw((most - CHUNK) * item_bytes)
    return [stream[item * item_bytes :][:item_bytes] for item in range(most)]


@functools.cache
def expected_transcript(library):
    model = Saber(library.replace("_", "-"))
    items = []
    for item, (dez, x) in enumerate(zip(coins(library, 1, 96), coins(library, 2, 32), strict=True)):
        pk, sk = model.keygen(dez[:32], dez[32:64], dez[64:])
        ct, ss = model.encaps(pk, x)
        received = ss
        if item % 3 == 1:
            received = model.decaps(sk, ct[:item] + bytes([ct[item] ^ 1]) + ct[item + 1 :])
        items.append((pk, sk, ct, ss, received))
    return b"".join(item[field] for count in COUNTS for field in range(5) for item in items[:count])


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("machine", "cpu", "code"), CPUS)
def test_each_cpu_gets_its_widest_code_and_the_models_bytes(install, machine, cpu, code, library):
    installed = install(machine)
    done = installed.start(installed.compile("transcript", library, "-std=c99", "-pedantic"), cpu)
    assert done.stdout == expected_transcript(library)
    if code is None and "avx512bw" in Path("/proc/cpuinfo").read_text():
        code = "avx512-x8"
    assert f"{library.replace('_', '-')}/{code or ''}" in done.stderr.decode()


@functools.cache
def expected_mlkem_transcript():
    """Item i of mlkem_transcript.c has a bad key if i % 4 is 2, and is spoilt if i % 3 is 1."""
    parts = []
    for size, counts in ((512, [1, 9]), (768, [1, 2, 9, 66]), (1024, [1, 9])):
        model = MlKem(size)
        seeds, ms = system_bytes(1, 64 * max(counts)), system_bytes(2, 32 * max(counts))
        items = []
        for i in range(max(counts)):
            ek, dk = model.keygen(seeds[64 * i :][:32], seeds[64 * i + 32 :][:32])
            first_ek, first_dk = items[0][:2] if items else (ek, dk)
            item = [ek, dk]
            for key, secret, bad in ((ek, dk, i % 4 == 2), (first_ek, first_dk, False)):
                ct, ss = model.encaps(key, ms[32 * i :][:32])
                received = model.decaps(secret, spoil(ct, i)) if i % 3 == 1 else ss
                status = int(bad).to_bytes(4, "little")
                fields = [bytes(len(each)) if bad else each for each in (ct, ss, received)]
                item += [*fields[:2], status, fields[2], status]
            items.append(item)
        parts += [item[field] for count in counts for field in range(12) for item in items[:count]]
    return b"".join(parts)


@pytest.mark.parametrize(("machine", "cpu", "code"), CPUS)
def test_mlkem_gives_the_models_bytes_and_a_status_for_each_item(install, machine, cpu, code):
    installed = install(machine)
    program = installed.compile("mlkem_transcript", "mlkem", "-std=c99", "-pedantic")
    done = installed.start(program, cpu)
    assert done.stdout == expected_mlkem_transcript()
    assert done.stderr.decode().endswith(code or ("-x8", "-x4", "-x2", "portable"))


@pytest.mark.parametrize("library", KEMS)
@pytest.mark.parametrize(("machine", "cpu"), TIERS)
def test_threads_fork_and_failures(install, machine, cpu, library):
    installed = install(machine)
    source = "mlkem_behaviour" if library == "mlkem" else "behaviour"
    installed.start(installed.compile(source, library, "-pthread"), cpu)


# Binding the program's own calls late would save its registers on the stack that is searched.
STACK_OPTIONS = ("-pthread", "-Wl,-z,now")


@pytest.mark.parametrize(
    ("machine", "cpu", "library"),
    [
        long(machine, cpu, library) if cpu and library == "slhdsa" else (machine, cpu, library)
        for machine, cpu in TIERS
        for library in EVERY_LIBRARY
    ],
)
def test_the_stated_stack_is_enough_and_keeps_no_secret(install, machine, cpu, library):
    installed = install(machine)
    installed.start(installed.compile("stack", library, *STACK_OPTIONS), cpu)


@pytest.mark.parametrize("number", [n if n % 2 else full(n) for n in range(20, 32)])
def test_each_set_of_slh_dsa_wipes_its_own_stack(install, number):
    installed = install(HOST)
    installed.start(installed.compile("stack", "slhdsa", *STACK_OPTIONS, f"-DSET={number}"))


@pytest.mark.parametrize("library", EVERY_LIBRARY)
def test_binding_a_name_in_the_middle_of_a_call_leaves_no_secret(install, library):
    installed = install(HOST)
    installed.start(installed.compile("stack", library, "-pthread", "-Wl,-z,lazy", archive=True))


def stack_depth(folder, compiler, *options, slots="", reports=True, status=0):
    """What the build's own step makes of frames.cpp: its bounds, or why there is none."""
    report = "ci" if compiler == "g++" else "su"
    flags = ["-std=c++17", "-fPIC", "-ffunction-sections", *options]
    if reports:
        flags += ["-fcallgraph-info=su" if report == "ci" else "-fstack-usage"]
    for part in ("KERNELS", "JOBS"):
        source = ROOT / "tests/library/frames.cpp"
        run(need(compiler), *flags, f"-D{part}", "-c", source, "-o", folder / f"{part}.o")
    settings = {"scheme": "saber", "slots": slots, "report": report, "readelf": need("readelf")}
    settings |= {"kernels": folder / "KERNELS.o", "others": folder / "JOBS.o"}
    settings |= {"output": folder / "depths.cpp"}
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    done = run(CMAKE, *defines, "-P", ROOT / "library/write_stack_depths.cmake", status=status)
    if status:
        return " ".join(done.stderr.decode().split())
    return [*map(int, re.search(r"= \{(.+)\}", settings["output"].read_text())[1].split(","))]


@pytest.mark.parametrize(("compiler", "level"), [("g++", "-O2"), ("clang++", "-O0")])
def test_the_bound_is_the_deepest_job_and_the_deepest_kernel_in_use(tmp_path, compiler, level):
    first, all_ = 5000 + 20000 + 30000 + 10000, 5000 + 100000
    for slots, expected in {"0": [first], "": [all_], "0+1": [all_], "0;1": [first, all_]}.items():
        depths = stack_depth(tmp_path, compiler, level, slots=slots)
        assert all(0 <= got - arrays < 3000 for got, arrays in zip(depths, expected, strict=True))


@pytest.mark.parametrize(
    ("compiler", "option", "reason"),
    [
        ("g++", "-DUNBOUNDED", "no bound for the frame of _Z5frame"),
        ("clang++", "-DUNBOUNDED", "no bound for the frame of _Z5frame"),
        ("g++", "-DRECURSIVE", "is recursive"),
    ],
)
def test_a_stack_with_no_bound_stops_the_build(tmp_path, compiler, option, reason):
    assert reason in stack_depth(tmp_path, compiler, option, status=1)


def test_a_lost_report_stops_the_build(tmp_path):
    assert "no report on" in stack_depth(tmp_path, "g++", reports=False, status=1)


def build_alone(folder, machine, compiler, flags):
    options = ["-DPQBATCH_LIBRARY_ONLY=ON", "-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_CXX_FLAGS={flags}"]
    if machine != HOST:
        triple = f"{machine}-linux-gnu"
        need(f"{triple}-g++")
        options += ["-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_SYSTEM_PROCESSOR={machine}"]
        options += [f"-DCMAKE_CXX_COMPILER_TARGET={triple}", f"-DCMAKE_C_COMPILER={triple}-gcc"]
        compiler = f"{triple}-g++" if compiler == "g++" else compiler
    run(CMAKE, "-S", ROOT, "-B", folder, f"-DCMAKE_CXX_COMPILER={need(compiler)}", *options)
    run(CMAKE, "--build", folder, "--target", "library", "--parallel", "2")


HARDENED = "-O2 -flto -fstack-protector-strong -fstack-clash-protection -D_FORTIFY_SOURCE=2"


@pytest.mark.full
@pytest.mark.parametrize(
    ("machine", "compiler", "flags"),
    [
        *itertools.product(["x86_64", "aarch64"], ["g++", "clang++"], ["-O0", "-O2", "-O3", "-Os"]),
        ("x86_64", "g++", HARDENED),
    ],
)
def test_the_stack_is_wiped_whatever_compiled_the_library(
    install, tmp_path, machine, compiler, flags
):
    usual = install(machine)
    build_alone(tmp_path / "build", machine, compiler, flags)
    run(CMAKE, "--install", tmp_path / "build", "--component", "library", "--prefix", tmp_path)
    installed = Installed(machine, tmp_path, usual.sources)
    options = [*STACK_OPTIONS, *(["-DUNOPTIMISED_LIBRARY"] if flags == "-O0" else [])]
    for library in EVERY_LIBRARY:
        # A program that is there already takes up this build's shared library.
        program = installed.compile("stack", library, *options)
        for cpu in (cpu for each, cpu in TIERS if each == machine):
            installed.start(program, cpu)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_static_program_and_a_cpp_program(install, library):
    installed = install(HOST)
    installed.start(installed.compile("behaviour", library, "-static", "-pthread"))
    program = installed.compile("transcript", library, "-std=c++11", "-pedantic", compiler="g++")
    assert installed.start(program).stdout == expected_transcript(library)


def test_mlkem_from_cpp(install):
    installed = install(HOST)
    program = installed.compile("mlkem_transcript", "mlkem", "-std=c++11", compiler="g++")
    assert installed.start(program).stdout == expected_mlkem_transcript()


def test_the_examples_of_the_page_run(install):
    installed = install(HOST)
    page = (ROOT / "docs/link-the-libraries.md").read_text()
    examples = re.findall(r"```c\n(.*?)```", page, re.S)
    for library, example in zip(("mlkem", "x25519", "mldsa", "saber"), examples, strict=True):
        (installed.sources / "example.c").write_text(example)
        assert installed.start(installed.compile("example", library, "-static")).stdout


def test_a_cmake_project_links_each_library_and_all(installed, tmp_path):
    options = [f"-DCMAKE_PREFIX_PATH={installed.prefix}"]
    options += [f"-DCMAKE_C_COMPILER={installed.tool('gcc')}"]
    run(CMAKE, "-S", installed.sources, "-B", tmp_path, *options)
    run(CMAKE, "--build", tmp_path)
    for program in ("both", "both_static"):
        installed.start(tmp_path / program)
    for program, library in (("saber_static", "saber"), ("saber_gost", "saber_gost")):
        assert installed.start(tmp_path / program).stdout == expected_transcript(library)


def test_the_libraries_cannot_be_mixed_up(install, tmp_path):
    installed = install(HOST)
    command = ["gcc", installed.sources / "transcript.c", "-o", tmp_path / "program"]
    both = installed.flags("--cflags", "--libs", "pqbatch_saber", "pqbatch_saber_gost")
    assert b"could mean either library" in run(*command, *both, status=1).stderr
    crossed = installed.flags("--cflags", "pqbatch_saber_gost")
    crossed += installed.flags("--libs", "pqbatch_saber")
    assert b"pqbatch_saber_gost_keypair" in run(*command, *crossed, status=1).stderr


@pytest.mark.parametrize("library", EVERY_LIBRARY)
def test_a_shared_library_needs_libc_alone_and_exports_its_interface_alone(installed, library):
    path = installed.prefix / f"lib/libpqbatch_{library}.so"
    dynamic = run(installed.tool("readelf"), "-d", path).stdout.decode()
    listed = re.findall(r"\((?:NEEDED|SONAME)\).*\[(.*)\]", dynamic)  # conda adds an RPATH
    names = {name for name in listed if not name.startswith("ld-")}
    assert names == {"libc.so.6", f"{path.name}.0"}

    stem = f"pqbatch_{library.removesuffix('_gost')}"
    header = (installed.prefix / f"include/{stem}/{stem}.h").read_text()
    declared = re.findall(rf"(pqbatch_{library}(?!_gost)\w+)\(", header)
    symbols = run(installed.tool("nm"), "-D", "--defined-only", path).stdout.decode()
    assert sorted(re.findall(r" [^A] (\w+)", symbols)) == sorted(declared)


def test_an_unknown_target_is_refused():
    environment = {**os.environ, "TARGET": "sparc"}
    done = run(ROOT / "scripts/install_library.sh", status=2, env=environment)
    assert done.stderr == b"error: TARGET must be aarch64 or left out, not 'sparc'\n"


def test_the_library_alone_is_configured_without_google_benchmark(tmp_path):
    run(CMAKE, "-S", ROOT, "-B", tmp_path, "-DPQBATCH_LIBRARY_ONLY=ON")
    assert "benchmark" not in (tmp_path / "CMakeCache.txt").read_text()
    targets = run(CMAKE, "--build", tmp_path, "--target", "help").stdout
    assert b"pqbatch_saber_gost" in targets
    assert b"pqbatch_mlkem" in targets


@pytest.mark.full
def test_a_fresh_checkout_installs_without_python(tmp_path):
    left_out = shutil.ignore_patterns(".*", "build", "native", "results")
    checkout = shutil.copytree(ROOT, tmp_path / "checkout", ignore=left_out)
    environment = {**os.environ, "PATH": f"{os.environ['PATH']}:{Path(CMAKE).parent}"}
    run("make", "-C", checkout, "install", f"PREFIX={tmp_path}/prefix", env=environment)
    assert not (checkout / ".venv").exists()
    installed = Installed(HOST, tmp_path / "prefix", checkout / "tests/library")
    assert installed.start(installed.compile("transcript", "saber")).stdout == expected_transcript(
        "saber"
    )
