"""The CUDA sources on the CPU shim, and what can be seen of the real plug-ins without a card."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pqbatch.base import paths
from pqbatch.check.oracle import Oracle
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.randomness import NistGenerator
from pqbatch.plugins.runner import Launch
from support import ROOT
from support.builds import build_shim, cached, discover
from support.marks import full
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts("least_check")

KERNELS = ROOT / "schemes/slhdsa/cuda"
BARRIERS = [
    f"{file.name}:{number}"
    for file in sorted(KERNELS.iterdir())
    for number, line in enumerate(file.read_text().splitlines(), 1)
    if "__syncthreads()" in line
]
OK, REJECTED, ERROR = range(3)


@pytest.fixture(scope="session")
def fibers():
    return build_shim("fibers")


@pytest.fixture(scope="session")
def shim(fibers):
    return discover(fibers, Launch(timeout_s=300))


@pytest.fixture
def shim_lab(lab, fibers):
    lab.environment["PQBATCH_PLUGINS"] = str(fibers)
    return lab


def compare(catalog, primitive, operations, size, launch=None, **knobs):
    """Hold one batch of each operation to the widest CPU code, whose own tests vouch for it."""
    implementation = catalog.implementations[f"{primitive}/cuda-shim"]
    on_cpu = [each for each in catalog.of_primitive(primitive) if "cuda" not in each.name]
    judge = [each for each in on_cpu if not catalog.why_not_runnable(each)][-1]
    configuration = implementation.configure({name: str(value) for name, value in knobs.items()})
    with Executor(launch or catalog.launch) as executor, Executor(catalog.launch) as judging:
        oracle = Oracle(judging, judge.configure(), 1)
        for name in operations.split():
            operation = implementation.operations[name]
            examples = [oracle.example(operation, item) for item in range(size)]
            items = [each.inputs for each in examples]
            sources = [oracle.source(each.entropy) for each in examples]
            results = executor.run(configuration, operation, items, sources)
            assert results == [each.expected for each in examples], name


def call(catalog, name, operation, items):
    implementation = catalog.implementations[name]
    sources = [NistGenerator(bytes(48)) for _ in items]
    with Executor(catalog.launch) as executor:
        return executor.run(
            implementation.configure(), implementation.operations[operation], items, sources
        )


def test_check_passes_every_operation(shim_lab):
    names = ["slh-dsa-sha2-128f/cuda-shim", "sha*-block/cuda-shim", "keccak-f1600/cuda-shim"]
    assert "4 ok, 0 failed" in shim_lab("check", *names, "--knob", "hedged=0", "--batch", 2).stdout


@pytest.mark.parametrize("level", "0123")
def test_check_passes_at_each_level(shim_lab, level):
    done = shim_lab("check", "sphincs-sha2-128f/cuda-shim", f"--knob=level={level}", "--batch=2")
    assert "kat+roundtrip+reference:portable" in done.stdout


@pytest.mark.parametrize(
    ("primitive", "level"),
    [
        # Each shuffle switches fibers 32 times, so this signature takes minutes.
        full("slh-dsa-sha2-128f", "4"),
        *((f"slh-dsa-{sets}f", "auto") for sets in ("sha2-192", "sha2-256", "shake-256")),
        *((f"sphincs-shake-{bits}f", "auto") for bits in (128, 192)),
    ],
)
def test_the_first_record(shim, shim_lab, primitive, level):
    arguments = [f"{primitive}/cuda-shim", "--count=1", f"--knob=level={level}", "--timeout=300s"]
    text = shim_lab("kat", "generate", *arguments).stdout
    record = text[text.index("count = 0") :].rstrip() + "\n"
    assert hashlib.sha256(record.encode()).hexdigest() == shim.primitive(primitive).kat_sha256


@pytest.mark.parametrize("primitive", ["slh-dsa-shake-128f", "slh-dsa-sha2-192f"])
@pytest.mark.parametrize("level", "014")
def test_other_hashes_at_other_levels(shim, primitive, level):
    compare(shim, primitive, "keygen verify", 1, level=level)


@pytest.mark.parametrize("merge", ["shared", "halving", "single"])
def test_each_merge_of_a_tree_taller_than_a_block(shim, merge):
    compare(shim, "slh-dsa-sha2-128s", "keygen", 2, merge=merge, level=2)
    compare(shim, "slh-dsa-sha2-128f", "sign", 1, merge=merge)


@pytest.mark.parametrize(("blocks", "threads"), [(1, 1), (3, 50), (2, 256)])
def test_any_launch_shape(shim, blocks, threads):
    shape = {"blocks": blocks, "threads": threads}
    compare(shim, "slh-dsa-sha2-128f", "keygen sign verify", 3, **shape)
    compare(shim, "sphincs-sha2-128f", "keygen", 1, level=4, **shape)
    compare(shim, "sha256-block", "iterate", 70, **shape)


@pytest.mark.parametrize(("primitive", "size"), [("sha2-128f", 35), ("sha2-256f", 17)])
def test_verify_with_a_full_group_and_a_partial_one(shim, primitive, size):
    compare(shim, f"slh-dsa-{primitive}", "verify", size)


@pytest.mark.parametrize(
    ("operation", "size", "memory"),
    [("keygen", 15, 70_000), ("sign", 5, 1_000_000), ("verify", 15, 250_000)],
)
def test_a_batch_larger_than_the_memory_runs_in_chunks(shim, monkeypatch, operation, size, memory):
    """An item needs more than 5 kB, 300 kB and 17 kB."""
    monkeypatch.setenv("PQBATCH_SHIM_MEMORY", str(memory))
    compare(shim, "slh-dsa-sha2-128f", operation, size)


def test_no_room_for_one_item_is_a_skip(shim, monkeypatch):
    monkeypatch.setenv("PQBATCH_SHIM_MEMORY", "100000")
    with pytest.raises(UnavailableError, match="cudaMalloc: out of memory"):
        compare(shim, "slh-dsa-sha2-128f", "sign", 1)


@pytest.mark.parametrize("name", ["cudaLaunchKernelEx", "cudaMemcpyAsync"])
def test_a_failed_call_is_named(shim_lab, name):
    shim_lab.environment["PQBATCH_SHIM_FAIL"] = name
    assert name in shim_lab("check", "sha256-block/cuda-shim", status=1).stderr


def test_usual_messages_need_no_memory_pinned_within_a_call(shim, monkeypatch):
    monkeypatch.setenv("PQBATCH_SHIM_FAIL", "pinning-in-a-call")
    compare(shim, "slh-dsa-sha2-128f", "verify", 4)
    item = {"pk": bytes(32), "msg": bytes(1000), "sig": bytes(17088)}
    with pytest.raises(FaultError, match="cudaMallocHost"):
        call(shim, "slh-dsa-sha2-128f/cuda-shim", "verify", [item])


@pytest.mark.parametrize("sets", ["sha2-128f", "sha2-192f", "shake-128f"])
def test_messages_that_end_anywhere_in_a_block(shim, sets):
    """The lengths put the hashed string's end on each side of where padding takes a new block."""
    lengths = {"sha2-128f": (5, 6, 13, 14), "sha2-192f": (37, 38, 53, 54), "shake-128f": (85, 86)}
    cpu, card = f"slh-dsa-{sets}/portable", f"slh-dsa-{sets}/cuda-shim"
    (keys,) = call(shim, cpu, "keygen", [{}])
    items = [{**keys.outputs, "msg": b"m" * length} for length in lengths[sets]]
    signed = zip(items, call(shim, cpu, "sign", items), strict=True)
    results = call(shim, card, "verify", [{**item, **made.outputs} for item, made in signed])
    assert {result.status for result in results} == {OK}


def test_long_messages_split_a_chunk_and_bad_lengths_fail_only_their_item(shim, monkeypatch):
    monkeypatch.setenv("PQBATCH_SHIM_MEMORY", "1500000")
    cpu, card = "slh-dsa-sha2-128f/portable", "slh-dsa-sha2-128f/cuda-shim"
    (keys,) = call(shim, cpu, "keygen", [{}])
    good = {**keys.outputs, "msg": bytes(range(250)) * 400, "context": bytes(255)}
    too_long = {**good, "context": bytes(256)}
    signed = call(shim, card, "sign-context", [too_long, good])
    assert signed == call(shim, cpu, "sign-context", [too_long, good])

    sig = signed[1].outputs["sig"]
    items = [{**good, "sig": sig}] * 4 + [{**too_long, "sig": sig}, {**good, "sig": sig[:-1]}]
    results = call(shim, card, "verify-context", items)
    assert [result.status for result in results] == [OK] * 4 + [ERROR, REJECTED]


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures")
def test_the_shim_yields_no_time(shim_lab):
    shim_lab("run", "sha256-block/cuda-shim", "--batch", 1, "--out", "run")
    rows = pd.read_csv(shim_lab.folder / "run/summary.csv")
    assert set(rows["status"]) == {"skipped"}
    assert rows[["ns_per_item", "device_ns_per_item"]].isna().all(axis=None)


@pytest.mark.full
@pytest.mark.parametrize("sets", [f"{h}-{n}" for h in ("sha2", "shake") for n in (128, 192, 256)])
def test_check_passes_every_set(shim_lab, sets):
    options = ["--batch=2", "--timeout=900s"]
    shim_lab("check", f"*-{sets}?/cuda-shim", "--knob=level=auto", *options)
    shim_lab("check", f"sphincs-{sets}f/cuda-shim", "--knob=level=0,1,2,3", *options)


@pytest.fixture(scope="session")
def sanitized():
    """A catalog of the threaded shim, and a way to start runners under ThreadSanitizer."""
    compiler = os.environ.get("CXX", "c++")
    library = subprocess.check_output([compiler, "-print-file-name=libtsan.so"], text=True).strip()
    # Without setarch, gcc 12's library cannot start where addresses have over 28 random bits.
    prefix = ["setarch", "-R", "env", f"LD_PRELOAD={library}"]
    if not Path(library).is_absolute() or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("ThreadSanitizer (libtsan) is missing, or cannot start here")
    launch = Launch(emulator=" ".join(prefix))
    catalog = Catalog.discover(Launch())
    catalog.implementations = {k: v for k, v in catalog.implementations.items() if "cuda" not in k}
    catalog.launch = launch
    catalog.add_plugin(build_shim("threads") / "slhdsa-cuda-shim-threads.so")
    catalog.launch = Launch()
    return catalog, launch


def race_reports(sanitized, monkeypatch, folder, operations, **knobs):
    catalog, launch = sanitized
    monkeypatch.setenv("TSAN_OPTIONS", f"halt_on_error=1 log_path={folder}/report")
    try:
        compare(catalog, "slh-dsa-sha2-128f", operations, 2, launch, **knobs)
    except FaultError:
        if not any(folder.iterdir()):
            raise
    return "".join(report.read_text() for report in folder.iterdir())


@pytest.mark.long
def test_thread_sanitizer_finds_no_race(sanitized, monkeypatch, tmp_path):
    assert race_reports(sanitized, monkeypatch, tmp_path, "keygen sign verify", blocks=2) == ""


@pytest.mark.parametrize("barrier", BARRIERS)
@pytest.mark.long
def test_thread_sanitizer_finds_each_missing_barrier(sanitized, monkeypatch, tmp_path, barrier):
    monkeypatch.setenv("PQBATCH_SHIM_SKIP_BARRIER", barrier)
    assert "data race" in race_reports(sanitized, monkeypatch, tmp_path, "keygen verify")


@pytest.fixture(scope="session")
def real_plugin():
    plugin = paths.built_in_plugins() / "slhdsa-cuda.so"
    if not plugin.exists():
        pytest.skip("there was no nvcc; `make cuda` installs one")
    return plugin


@pytest.fixture
def no_card(lab, real_plugin):
    lab.environment["CUDA_VISIBLE_DEVICES"] = ""
    return lab


def test_the_real_plugin_has_the_operations_of_the_cpu_code(catalog, real_plugin):
    on_card = [each for each in catalog.select([]) if each.plugin.path.name == real_plugin.name]
    assert len(on_card) == 24
    for each in on_card:
        cpu = catalog.sibling(each, "portable")
        assert each.name == "cuda"
        assert each.operations == cpu.operations


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures")
def test_no_card_is_a_skip_with_the_reason(no_card):
    no_card("run", "slh-dsa-sha2-128f/cuda", "--op", "sign", "--batch", 4, "--out", "run")
    rows = pd.read_csv(no_card.folder / "run/summary.csv")
    assert set(rows["primitive"]) == {"slh-dsa-sha2-128f", "sha256-block"}
    assert set(rows["status"]) == {"skipped"}
    assert rows["detail"].str.startswith("no CUDA card: ").all()


def test_gpu_check_refuses_to_run_without_a_card(no_card):
    options = {"cwd": no_card.folder, "env": no_card.environment, "capture_output": True}
    done = subprocess.run([ROOT / "scripts/gpu_check.sh"], text=True, check=False, **options)
    assert done.returncode == 2
    assert re.fullmatch("error: no CUDA card: .*; nothing was run\n", done.stderr)


def test_the_machine_code_check_can_fail(real_plugin, tmp_path):
    nvcc = Path(cached("PQBATCH_NVCC"))
    path = f"{nvcc.parent}:{os.environ['PATH']}"
    if not shutil.which("nvdisasm", path=path):
        pytest.skip("nvdisasm is missing")
    kernel = tmp_path / "chains.o"
    command = [nvcc, "-std=c++17", "-arch=sm_90", f"-I{ROOT}", "-c", "-o", kernel]
    subprocess.run([*command, ROOT / "tests/cuda/chain_kernel.cu"], check=True)
    command = [sys.executable, ROOT / "scripts/cuda_sass.py", kernel, "--limit=1000"]
    done = subprocess.run(command, env={"PATH": path}, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    spills, length = done.stderr.splitlines()
    assert "bytes of spills" in spills
    assert "instructions a step; the limit is 1000" in length
