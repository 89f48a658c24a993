"""Plants the bugs of planted_bugs.toml, and reports which the default check catches.

The status is 1 if a bug passes on any seed, or sound code fails.
"""

import argparse
import contextlib
import fnmatch
import io
import platform
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pqbatch.base import paths
from pqbatch.check.checker import Checker
from pqbatch.errors import exit_status
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.machine import usable_cores
from pqbatch.plugins.runner import Launch
from pqbatch.toolchain.build_recipe import read_recipe

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).parent.parent
SEEDS = 10
QUICK_STRIDE = 4  # of the toys' bugs, the quick sample takes every so many
LANES = {"x86_64": "avx2-x4", "aarch64": "neon-x2"}[platform.machine()]
BUG, SOUND, BEYOND = "bug", "sound", "beyond"


@dataclass(frozen=True)
class Plant:
    name: str
    subject: str  # the implementation to check
    role: str = BUG
    has_reference: bool = False
    mutation: dict[str, Any] = field(default_factory=dict)
    timed: dict[str, int] = field(default_factory=dict)
    data: str = ""  # further lines of a toy's data

    def __str__(self) -> str:
        how = "timed" if self.timed else "beside a reference" if self.has_reference else "alone"
        how += ", with data" * bool(self.data)
        return f"{self.subject.partition('/')[0]} {self.name} ({how})"


def read_plants(is_quick: bool) -> Iterator[Plant]:
    data = tomllib.loads(Path(__file__).with_name("planted_bugs.toml").read_text())
    for toy, lists in data["toys"].items():
        for way in ("alone", "beside"):
            bugs = lists[way][:: QUICK_STRIDE if is_quick else 1]
            beyond = [] if is_quick else lists["beyond"].get(way, [])
            for role, names in ((SOUND, ["sound"]), (BUG, bugs), (BEYOND, beyond)):
                yield from (Plant(name, f"{toy}/{name}", role, way == "beside") for name in names)
        for name, line in lists.get("data", {}).items():
            yield Plant(name, f"{toy}/{name}", data=f"{lists['shared_data']}\n{line}\n")
        for name, case in lists.get("timed", {}).items():
            if case["threads"] <= usable_cores():
                yield Plant(name, f"{toy}/{name}", timed=case)
    for each in (each for each in data["mutants"] if each.get("quick") or not is_quick):
        subject = each["subject"].replace("/lanes", f"/{LANES}")
        role = BEYOND if each.get("beyond") else BUG
        yield Plant(each["name"], subject, role, subject != each["subject"], each)


def build_toy(plant: Plant, folder: Path) -> None:
    source = ROOT / f"tests/support/plugins/toy_{plant.subject.partition('/')[0]}.c"
    for name in [plant.name, *["plain"] * plant.has_reference]:
        flags = ["-O2", "-shared", "-fPIC", f"-I{paths.NATIVE}/include", f"-DBUG={name}"]
        subprocess.run(["cc", *flags, source, "-o", folder / f"{name}.so"], check=True)
    data = source.with_suffix(".toml").read_text() + plant.data
    (folder / "toy.toml").write_text(data + 'reference = "plain"\n' * plant.has_reference)


def build_mutant(plant: Plant, folder: Path) -> None:
    built_in = Catalog.of_folders(Launch(), [paths.built_in_plugins()])
    recipe = read_recipe(built_in.implementations[plant.subject].plugin.path)
    for part in ("sources", "include"):
        shutil.copytree(paths.NATIVE / part, folder.parent / part)
    file = folder.parent / "sources" / plant.mutation["file"]
    before, after = file.read_text().split(plant.mutation["old"])  # it stands there once
    file.write_text(before + plant.mutation["new"] + after)
    objects = [f"{number}.o" for number in range(len(recipe.units))]
    for unit, name in zip(recipe.units, objects, strict=True):
        command = [*recipe.compiler, *unit.flags, "-r", *unit.sources, "-o", name]
        subprocess.run(command, cwd=folder, check=True)
    subprocess.run([*recipe.compiler, "-shared", *objects, "-o", "a.so"], cwd=folder, check=True)


def is_caught(plant: Plant, catalog: Catalog, seed: int, scratch: Path) -> bool:
    if plant.timed:
        sizes, threads = (plant.timed["batch"],), (plant.timed["threads"],)
        request = Request((plant.subject,), ("decaps",), batches=sizes, threads=threads, budget_s=2)
        with contextlib.redirect_stderr(io.StringIO()):
            done = run(request, catalog, scratch / f"{seed}", seed)
        return plant.subject in done.environment["failed"]
    with Checker(catalog, seed) as checker:
        verdict = checker.check(catalog.implementations[plant.subject].configure())
    if verdict.status == "skipped":
        sys.exit(f"{plant} was not checked: {verdict.detail}")
    return verdict.status == "failed"


def try_plant(plant: Plant, seeds: range) -> tuple[int, list[float]]:
    """Return on how many seeds it failed, and the seconds that each took."""
    caught, seconds = 0, []
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "plugins")).mkdir()
        (build_mutant if plant.mutation else build_toy)(plant, folder)
        catalog = Catalog.of_folders(Launch(), [folder])
        for seed in seeds:
            started = time.monotonic()
            caught += is_caught(plant, catalog, seed, Path(scratch))
            seconds.append(time.monotonic() - started)
    return caught, seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="a glob over the lines' names")
    parser.add_argument("--quick", action="store_true", help="a sample of the bugs, on one seed")
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + (1 if options.quick else SEEDS))
    plants = [
        each for each in read_plants(options.quick) if fnmatch.fnmatch(str(each), options.pattern)
    ]
    width = max(len(str(each)) for each in plants)
    print(f"{'':{width}}  role    failed  median s  longest s")
    missed, times = [], []
    with ProcessPoolExecutor(usable_cores()) as pool:
        results = pool.map(partial(try_plant, seeds=seeds), plants)
        for plant, (caught, seconds) in zip(plants, results, strict=True):
            figures = f"{statistics.median(seconds):8.2f}  {max(seconds):9.2f}"
            share = f"{caught}/{len(seeds)}"
            print(f"{plant!s:{width}}  {plant.role:6}  {share:>6}  {figures}", flush=True)
            if caught != {BUG: len(seeds), SOUND: 0, BEYOND: caught}[plant.role]:
                missed.append(plant)
            times += seconds * (plant.role == BUG)
    bugs = [each for each in plants if each.role == BUG]
    print(f"\n{sum(each not in missed for each in bugs)} of {len(bugs)} bugs caught on every seed")
    if times:
        print(
            f"Seconds to catch one: median {statistics.median(times):.2f}, at most {max(times):.2f}"
        )
    for plant in missed:
        print(f"MISSED: {plant}" if plant.role == BUG else f"FALSE ALARM: {plant}")
    return exit_status(missed)


if __name__ == "__main__":
    sys.exit(main())
