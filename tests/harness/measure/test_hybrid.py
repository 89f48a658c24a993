"""Processors with several kinds of core, made up of a sysfs tree and odd_machine.c's counters."""

import os

import pytest

from pqbatch.base import cores
from pqbatch.base.cores import on_one_cpu
from pqbatch.errors import InputError
from pqbatch.plugins import machine
from pqbatch.plugins.runner import Launch
from support import quick_runs

measure = quick_runs.measure
PMUS, CPUS = "bus/event_source/devices", "devices/system/cpu"
KEYGEN = {"operations": ("keygen",), "per_call": True}


def pmu(name, number, cpus, **events):
    files = {"type": number, "cpus": cpus} | {f"events/{k}": v for k, v in events.items()}
    return {f"{PMUS}/{name}/{file}": text for file, text in files.items()}


def arm_cores(numbers, midr, capacity):
    files = {"regs/identification/midr_el1": f"0x{midr:016x}", "cpu_capacity": capacity}
    return {f"{CPUS}/cpu{n}/{file}": text for n in numbers for file, text in files.items()}


ARM_EVENTS = {"cpu_cycles": "event=0x0011", "inst_retired": "event=0x0008"}
# The example of the kernel's intel-hybrid.txt.
ALDER_LAKE = pmu("cpu_core", 4, "0-15") | pmu("cpu_atom", 8, "16-23") | {f"{CPUS}/online": "0-23"}
ALDER_LAKE |= {f"{PMUS}/uncore_imc_0/cpumask": "0"}
A55_AND_A76 = arm_cores(range(4), 0x412FD050, 414) | arm_cores(range(4, 8), 0x414FD0B0, 1024)
A55_AND_A76 |= {f"{CPUS}/online": "0-7"}
BIG_LITTLE = A55_AND_A76 | pmu("armv8_pmuv3_0", 9, "0-3", **ARM_EVENTS)
BIG_LITTLE |= pmu("armv8_pmuv3_1", 10, "4-7", **ARM_EVENTS)
GRAVITON = arm_cores(range(8), 0x411FD401, 1024) | pmu("armv8_pmuv3_0", 9, "0-7", **ARM_EVENTS)
GRAVITON |= {f"{CPUS}/online": "0-7"}


@pytest.fixture
def sysfs(tmp_path, monkeypatch):
    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(cores, "SYSFS", tmp_path)

    return lay_out


@pytest.mark.parametrize(
    ("files", "allowed", "expected"),
    [
        (ALDER_LAKE, range(24), ("cpu_core", tuple(range(16)), (0, 0x400000000, 0x400000001))),
        (ALDER_LAKE, [15, 16, 17], ("cpu_core", (15,), (0, 0x400000000, 0x400000001))),
        (ALDER_LAKE, [16, 23], ("cpu_atom", (16, 23), (0, 0x800000000, 0x800000001))),
        (BIG_LITTLE, range(8), ("part 0xd0b", (4, 5, 6, 7), (10, 0x11, 0x08))),
        (BIG_LITTLE, [0, 1], ("part 0xd05", (0, 1), (9, 0x11, 0x08))),
        (A55_AND_A76 | pmu("armv8_pmuv3", 9, "0-7"), [0, 5], ("part 0xd0b", (5,), ())),
        (A55_AND_A76, [0, 5], ("part 0xd0b", (5,), ())),
        (GRAVITON, range(8), None),
        ({f"{CPUS}/online": "0-7", f"{PMUS}/cpu/type": 4}, range(8), None),
        ({}, range(8), None),
    ],
)
def test_the_fastest_allowed_kind_is_chosen(sysfs, monkeypatch, files, allowed, expected):
    sysfs(files)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(allowed))
    assert cores.core_kind() == (expected and cores.CoreKind(*expected))
    assert cores.measuring_cpus() == list(expected[1] if expected else allowed)


def test_an_arm_processor_is_named_by_the_kind_that_is_measured(sysfs, monkeypatch):
    cpu = max(os.sched_getaffinity(0))
    sysfs(
        arm_cores([cpu], 0x412FD050, 414)
        | arm_cores([cpu + 1], 0x414FD0B0, 1024)
        | {f"{CPUS}/online": f"{cpu}-{cpu + 1}"}
    )
    entry = "processor\t: {}\nCPU implementer\t: 0x41\nCPU part\t: {}\n\n".format
    monkeypatch.setattr(
        machine, "system_fact", lambda _: entry(cpu, "0xd05") + entry(cpu + 1, "0xd0b")
    )
    assert machine.Machine.probe(Launch()).cpu == "Cortex-A55 (implementer 0x41 part 0xd05)"


@pytest.fixture
def hybrid(sysfs, lab, monkeypatch):
    """Return a function that makes the last CPU a performance core, and gives the others."""
    *little, big = sorted(os.sched_getaffinity(0))
    if not little:
        pytest.skip("needs two CPUs")
    lab.add_toy()

    def make(*flags):
        others = ",".join(map(str, little))
        files = pmu("cpu_core", 4, big) | pmu("cpu_atom", 10, others)
        sysfs(files | {f"{CPUS}/online": f"{others},{big}"})
        library = lab.add("odd_machine", f"-DBIG_CPU={big}", *flags).rename(lab.folder / "odd.so")
        monkeypatch.setenv("LD_PRELOAD", str(library))
        return little, big

    return make


def counts(run):
    kept = run.samples.dropna(subset="ns")  # a busy machine may have had a slice dropped
    return set(kept[["cycles", "instructions"]].fillna(-1).to_numpy().flat)


@pytest.mark.shortcuts("blank_pictures")
def test_each_kind_is_counted_whole_and_kept_apart_from_the_other(hybrid, lab, measure):
    little, big = hybrid()
    fast = measure("toy/plain", out="fast", **KEYGEN)
    with cores.held_to(little):
        slow = measure("toy/plain", out="slow", **KEYGEN)
        with pytest.raises(InputError, match=r"made on another machine: .*cpu_core"):
            measure("toy/plain", out="fast", resume=True, **KEYGEN)
    assert (counts(fast), counts(slow)) == ({400}, {1000})
    assert fast.environment["machine"]["core_kind"] == {"name": "cpu_core", "cpus": [big]}
    assert slow.environment["machine"]["core_kind"] == {"name": "cpu_atom", "cpus": little}

    assert "different CPUs" in lab("compare", "fast", "slow", status=4).stdout
    lab("merge", "fast", "slow", "--out", "both")
    assert len((lab.folder / "both/summary.csv").read_text().splitlines()) == 1 + 2


def test_threads_get_no_other_kind(hybrid, lab, measure):
    hybrid()
    allowed = os.sched_getaffinity(0)
    lab.add("toy_device", "-pthread")
    run = measure("toycpus", batches=(2,), threads=(1, 2))
    assert set((run.samples["device_ns"] / run.samples["calls"]).dropna()) == {1}  # its CPUs
    assert "there are 1 of the kind cpu_core" in run.summary.query("threads == 2")["detail"].item()
    assert os.sched_getaffinity(0) == allowed


def test_timing_leaves_a_slow_core_that_it_happens_to_be_on(hybrid):
    little, big = hybrid()
    for asked in (None, little[0]):
        with cores.held_to(little):
            pass
        with on_one_cpu(asked) as others:
            assert (os.sched_getaffinity(0), others) == ({big}, [big])


def test_a_slice_that_was_counted_in_part_has_its_time_and_no_count(hybrid, measure):
    hybrid("-DSHARED_EVERY=14")
    run = measure("toy/plain", **KEYGEN)
    assert counts(run) == {400, -1}
    assert run.summary[["cycles_per_item", "instructions_per_item"]].eq(400).all(axis=None)
    assert run.summary["ns_per_item"].item() > 0


def test_counting_instructions_stops_at_a_partial_count(hybrid, measure):
    hybrid("-DSHARED_EVERY=14")
    with pytest.raises(InputError, match="missed part of a call"):
        measure("toy/plain", metric="instructions", operations=("keygen",))


def test_counting_instructions_keeps_to_the_kind_of_its_event(hybrid, measure):
    little, _ = hybrid()
    with cores.held_to(little):
        run = measure("toy/plain", metric="instructions", operations=("keygen",))
    assert run.environment["machine"]["clocks"]["instructions"] == "perf_event_open"
    assert list(run.summary["status"]) == ["ok"]
