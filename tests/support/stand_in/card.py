"""Sets up the stand-in card, and says what its planted times imply."""

import math
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pqbatch.base import paths
from pqbatch.plugins.machine import Machine
from pqbatch.plugins.runner import Launch
from pqbatch.results.reading import load_run
from support import ROOT

HERE = Path(__file__).parent
OPTIMUM = {"blocks": "128", "threads": "256"}


def build(folder: Path, patterns: Sequence[str] = ("*",)) -> None:
    """Fill a folder with the built-in files that match, and the stand-in in place of CUDA's."""
    for file in (file for each in patterns for file in paths.built_in_plugins().glob(each)):
        if "cuda" not in file.name:
            shutil.copy(file, folder)
    fastest = "avx2" if Machine.probe(Launch()).features.get("avx2") else "portable"
    cpu_code = [
        f'-D{scheme.upper()}_PLUGIN="{paths.built_in_plugins()}/{scheme}-{fastest}.so"'
        for scheme in ("slhdsa", "hashes")
    ]
    options = ["-O2", "-shared", "-fPIC", f"-I{ROOT}", f"-I{ROOT}/harness/include", *cpu_code]
    for *compiler, source, output in (
        ("c++", "-std=c++17", "card.cpp", "stand-in-card.so"),
        ("cc", "card_clock.c", "clock.lib"),
    ):
        files = [str(HERE / source), "-o", str(folder / output), "-ldl"]
        subprocess.run([*compiler, *options, *files], check=True)


def environment(folder: Path, log: Path, start_s: float, pace: float) -> dict[str, str]:
    return {
        "LD_PRELOAD": str(folder / "clock.lib"),
        "STAND_IN_LOG": str(log),
        "STAND_IN_START_S": str(start_s),
        "STAND_IN_PACE": str(pace),
    }


def events(log: Path) -> Counter[str]:
    """Return how often it started, and how often each operation was called."""
    return Counter(line.split()[-2:][0] for line in log.read_text().splitlines())


def planted_ms(folder: Path) -> dict[str, float]:
    """Return what the stand-in said that a call of each of a run's cases would take."""
    summary = load_run(folder).summary
    planted = summary["setup"].fillna("").str.extract(r"planted at ([\d.]+) ms")[0].astype(float)
    return dict(zip(summary["case"], planted, strict=True))


def verdicts(folder: Path) -> pd.DataFrame:
    """Return verdicts.csv of sphincs-gpu, with the `planted` ratio and the verdict `implied`.

    The rule is that of docs/reproduce-a-paper.md, for a ratio that is known exactly.
    """
    claims, ms = pd.read_csv(folder / "verdicts.csv"), planted_ms(folder)
    planted, implied = [], []
    for claim in claims.to_dict("records"):
        slower = ms.get(claim["case"], math.nan) / ms.get(claim["baseline"], math.nan)
        items = _batch(claim["case"]) / _batch(claim["baseline"])
        is_stair = claim["table"].startswith("Staircase")
        planted.append(slower if is_stair else items / slower)
        off = math.log(planted[-1] / claim["published"])
        reach = math.log(1.1)
        if not is_stair:
            reach = min(reach, abs(math.log(claim["published"])) / 2)
        beyond = "exceeded" if off > 0 and not is_stair else "not reproduced"
        implied.append("" if math.isnan(off) else "reproduced" if abs(off) <= reach else beyond)
    return claims.assign(planted=planted, implied=implied)


def _batch(case: str) -> int:
    return int(case.split("batch=")[1].split(maxsplit=1)[0])
