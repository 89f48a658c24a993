"""`reproduce saberx2` on a stand-in for an ARM server, whose times are planted."""

import json
import platform
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from pqbatch.base.arm_cores import arm_name, is_imitation
from support.builds import discover, require_arm
from support.marks import full
from support.stand_in.arm import ArmMachine
from support.stand_in.arm_times import NTT, TICK_NS, misjudged

SLOWDOWN = 50
WITH_SHORTCUTS = """
import pathlib, sys
from support.stand_in.arm import ArmMachine
ArmMachine(pathlib.Path(sys.argv[1])).enter()
from support.shortcuts import SHORT_TIMING, run
run([*SHORT_TIMING, "least_check", "blank_pictures"], sys.argv[2:])
"""


def on(machine, *arguments, status=0):
    command = [sys.executable, "-c", WITH_SHORTCUTS, machine.folder, *arguments]
    done = subprocess.run(
        command, env=machine.environment(), capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.parametrize(
    ("processor", "best"), [("Neoverse N2", "neon-sha3-x2"), full("Neoverse N1", "neon-x2")]
)
@pytest.mark.long
def test_every_arm_claim_gets_the_planted_verdict(tmp_path, catalog, processor, best):
    machine, out = ArmMachine.build(tmp_path / "arm", processor, catalog, SLOWDOWN), tmp_path / "o"
    done = on(machine, "reproduce", "saberx2", "--out", out)
    assert misjudged(out / "verdicts.csv") == []
    verdicts = pd.read_csv(out / "verdicts.csv").set_index(["table", "claim"])
    assert verdicts.loc[(NTT, "keygen"), "best_case"].startswith(f"saber/{best} ")

    described = json.loads((out / "environment.json").read_text())["machine"]
    assert described["cpu"].startswith(f"{processor} (implementer 0x41 part 0xd")
    assert (described["architecture"], described["emulator"]) == ("aarch64", None)
    summary = pd.read_csv(out / "summary.csv").set_index(["primitive", "implementation"])
    keygen = summary.query("operation == 'keygen'").loc["saber"].loc["portable"]
    assert keygen["ns_per_item"] == pytest.approx(1117 * TICK_NS * SLOWDOWN, rel=0.02)
    if platform.machine() == "x86_64":  # ARM's own timer cannot be made to trap
        assert keygen["ticks_per_item"] == pytest.approx(1117 * SLOWDOWN, rel=0.02)
    assert set(summary["status"]) == {"ok"}
    assert summary["cycles_per_item"].isna().all()
    assert not (out / "aarch64").exists()  # native code needs no counts from an emulator

    assert "warning: This is a rehearsal" in done.stdout
    assert done.stderr.endswith("A rehearsal yields no archive to contribute.\n")
    assert list(out.glob("*.tar.gz")) == []


def test_a_container_that_qemu_runs_as_aarch64_gives_no_verdicts(tmp_path, catalog):
    machine = ArmMachine.build(tmp_path / "arm", "Neoverse N1", catalog)
    (machine.folder / "cpuinfo").write_text("cpu family\t: 25\nFeatures\t: asimd\n")
    for command in (["reproduce", "saberx2"], ["run", "saber"], ["regress", "HEAD"]):
        done = on(machine, *command, "--out", tmp_path / "o", status=2)
        assert "aarch64 is emulated here" in done.stderr
        assert not (tmp_path / "o").exists()
    assert is_imitation("aarch64", arm_name("CPU implementer\t: 0x00\nCPU part\t: 0x051\n"))


def test_the_stand_in_describes_itself_as_the_real_plugins_do(tmp_path, catalog):
    real = discover(tmp_path / "none", require_arm())
    machine = ArmMachine.build(tmp_path / "arm", "Neoverse N1", catalog)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LD_PRELOAD", machine.environment()["LD_PRELOAD"])
        played = type(catalog)(catalog.launch).add_plugin(machine.folder / "plugins/saber.so")

    def traits(each):
        knobs = [replace(knob, help="") for knob in each.plugin_knobs]
        return vars(each) | {"plugin": None, "index": None, "plugin_knobs": knobs}

    wanted = [each for name in ("saber", "saber-gost") for each in real.of_primitive(name)]
    assert {str(each): traits(each) for each in played} == {str(e): traits(e) for e in wanted}


def test_a_processor_is_named_by_every_kind_of_core():
    def cores(*parts):
        return "".join(
            f"CPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: {p}\n\n" for p in parts
        )

    assert arm_name(cores("0xd05", "0xd05", "0xd0b")) == (
        "Cortex-A55 (implementer 0x41 part 0xd05) + Cortex-A76 (implementer 0x41 part 0xd0b)"
    )
    assert arm_name(cores("0xfff")) == "aarch64 (implementer 0x41 part 0xfff)"
    assert arm_name("model name\t: AMD EPYC\n") == ""
