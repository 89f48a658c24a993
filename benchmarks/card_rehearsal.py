"""Rehearses the day on a card with the stand-in, in real time; status 3 if a part goes wrong.

The times that the runs report are planted, and mean nothing. What is measured is how long the
harness takes, how often it starts the card, and whether it draws the right conclusions.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import ExitStatus
from pqbatch.results.reading import load_run
from support.stand_in import card

ROOT = Path(__file__).parent.parent
# Outside the virtual environment, which would find the checkout's package before the bundle's.
PYTHON = str(Path(sys.executable).resolve())
PQBATCH = [PYTHON, "-m", "pqbatch"]
START_S = 0.5

Outcome = tuple[bool, str]


def lay_out_bundle(root: Path) -> Path:
    """Return its folder of plug-ins, which has the stand-in."""
    package = root / "python/pqbatch"
    left_out = shutil.ignore_patterns("plugins", "unbuilt", "aarch64")
    shutil.copytree(paths.NATIVE.parent, package, ignore=left_out)
    shutil.copytree(ROOT / "scripts", root / "scripts")
    (plugins := package / "native/plugins").mkdir()
    card.build(plugins)
    return plugins


def gpu_check(folder: Path, environment: Mapping[str, str]) -> Outcome:
    options = {**environment, "GPU_OUT": str(folder), "PYTHON": PYTHON}
    done = subprocess.run(["scripts/gpu_check.sh"], env=options, check=False)
    archives = list(folder.glob("*.tar.gz"))
    (steps,) = (file.read_text().splitlines() for file in folder.glob("*/steps.txt"))
    ok, skipped = (sum(line.startswith(word) for line in steps) for word in ("ok", "skipped"))
    (table,) = folder.glob("*/tuned/tuning.json")
    (setting,) = json.loads(table.read_text())["settings"]
    shape = {name: setting["knobs"][name] for name in card.OPTIMUM}
    is_right = done.returncode == 0 and len(archives) == 1 and shape == card.OPTIMUM
    return is_right, f"{ok} of {len(steps)} steps ok and {skipped} skipped; tune chose {shape}"


def quick_suite(folder: Path, environment: Mapping[str, str]) -> Outcome:
    subprocess.run([*PQBATCH, "run", "--out", folder], env=environment, check=True)
    rows = load_run(folder).summary
    on_card = rows[rows["implementation"] == "cuda"]
    lost = rows["detail"].str.contains("budget|too few rounds").sum()
    is_right = (on_card["status"] == "ok").all() and not on_card.empty and not lost
    return bool(is_right), f"{len(on_card)} cases on the card; {lost} of all lack a ratio"


def reproduce(folder: Path, environment: Mapping[str, str]) -> Outcome:
    command = [*PQBATCH, "reproduce", "sphincs-gpu", "--out", str(folder)]
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    claims = card.verdicts(folder)
    wrong = claims[claims["verdict"] != claims["implied"]]
    if not wrong.empty:
        print(wrong[["table", "claim", "implied", "verdict", "reason"]].to_string())
    right = f"{len(claims) - len(wrong)} of {len(claims)} verdicts as implied"
    counts = ", ".join(f"{n} {name}" for name, n in claims["implied"].value_counts().items())
    return wrong.empty, f"{right} ({counts}), in a budget of {load_run(folder).budget_s:g} s"


PARTS: dict[str, Callable[[Path, Mapping[str, str]], Outcome]] = {
    "gpu-check": gpu_check,
    "quick-suite": quick_suite,
    "reproduce": reproduce,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--out", type=Path, help="a new folder, to keep the runs in")
    arguments = parser.parse_args()
    lines, is_fine = [], True
    with tempfile.TemporaryDirectory() as scratch:
        root, out = Path(scratch), (arguments.out or Path(scratch)).absolute()
        out.mkdir(exist_ok=True)
        plugins = lay_out_bundle(root)
        os.chdir(root)
        os.environ["PYTHONPATH"] = f"{root}/python:{sysconfig.get_path('purelib')}"
        os.environ["PQBATCH_PLUGINS"] = str(root / "none")
        for name in [arguments.only] if arguments.only else PARTS:
            log, started = out / f"{name}.log", time.monotonic()
            environment = os.environ | card.environment(plugins, log, START_S, pace=1)
            is_right, remark = PARTS[name](out / name, environment)
            effort = f"{time.monotonic() - started:.0f} s, {card.events(log)['start']} starts"
            lines.append(f"{'ok' if is_right else 'wrong':6}{name}: {effort}; {remark}")
            is_fine &= is_right
    print(*lines, sep="\n")
    return ExitStatus.FINE if is_fine else ExitStatus.SLOWER


if __name__ == "__main__":
    sys.exit(main())
