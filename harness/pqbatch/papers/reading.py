"""Finds and reads paper files. Every mistake is reported with its place."""

import math
from collections.abc import Sequence
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import InputError, unknown_name
from pqbatch.papers.paper import Claim, Exhibit, Paper, call_ratio

# A printed ratio is rounded, and so are the figures that it came from.
_ROUNDING = 1.05


def find_papers(names: Sequence[str]) -> list[Paper]:
    """Return the built-in papers and files that are named; with no name, all that are built in."""
    built_in = {path.stem: path for path in sorted((paths.NATIVE / "papers").glob("*.toml"))}
    files: dict[str, Path] = {}
    for name in names or built_in:
        path = built_in.get(name.lower(), Path(name))
        if not path.is_file():
            raise unknown_name("paper", name, built_in, "; there is no such file either")
        if files.setdefault(path.stem, path).resolve() != path.resolve():
            raise InputError(f"{files[path.stem]} and {path} have one name; rename one of them")
    return [read_paper(path) for path in files.values()]


def read_paper(path: Path) -> Paper:
    paper = Paper.from_toml(path)
    exhibits = tuple(
        _complete_exhibit(exhibit, paper, f"{path}, tables {number}")
        for number, exhibit in enumerate(paper.exhibits, start=1)
    )
    sweeps = tuple(
        sweep.replace(place=f"{path}, sweeps {number}")
        for number, sweep in enumerate(paper.sweeps, start=1)
    )
    return paper.replace(path=path, exhibits=exhibits, sweeps=sweeps)


def _complete_exhibit(exhibit: Exhibit, paper: Paper, place: str) -> Exhibit:
    machine, machines = exhibit.machine, {each.name for each in paper.machines}
    if "machine" not in exhibit.model_fields_set and len(machines) == 1:
        (machine,) = machines
    if machine and machine not in machines:
        raise InputError(f"{place}: {unknown_name('machine', machine, machines)}")
    claims = tuple(
        _complete_claim(claim, exhibit, f"{place}, claims {number}")
        for number, claim in enumerate(exhibit.claims, start=1)
    )
    return exhibit.replace(machine=machine, statistic=paper.statistic, claims=claims)


def _complete_claim(claim: Claim, exhibit: Exhibit, place: str) -> Claim:
    pair = claim.pairs[0]
    items = [case.batch if exhibit.per_item else 1 for case in pair]
    costs = claim.baseline_figure * items[0], claim.figure * items[1]
    implied = call_ratio(exhibit.quantity, pair, *costs)
    ratio = implied if math.isnan(claim.ratio) else claim.ratio
    if math.isnan(ratio):
        raise InputError(f"{place}: give ratio, or baseline_figure and figure")
    if max(ratio / implied, implied / ratio) > _ROUNDING:
        raise InputError(
            f"{place}: ratio is {ratio:g}, but the figures give {implied:.3g} if each is for "
            f"one {exhibit.per}; correct them or `per`, or leave the ratio out"
        )
    return claim.replace(place=place, ratio=ratio)
