"""What a reader wants of stored runs: which cases, against what, and under which names."""

import fnmatch
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from pqbatch.errors import InputError, unknown_name
from pqbatch.plugins.catalog import match_names
from pqbatch.report import baselines
from pqbatch.report.run_tables import helper_subjects
from pqbatch.results.reading import Run, by_machine

# A column, true of a row that was not selected and stays because another is set against it.
IS_CONTEXT = "is_context"
MACHINE = "machine"  # as a key of the display names
_LINKS = ["baseline", "gain_baseline", "single_item_baseline"]


@dataclass(frozen=True)
class View:
    patterns: tuple[str, ...] = ()
    operations: tuple[str, ...] = ()  # globs
    batches: tuple[int, ...] = ()
    baseline: str = ""
    # By implementation, PRIMITIVE/IMPLEMENTATION, primitive, operation or MACHINE.
    names: Mapping[str, str] = field(default_factory=dict)
    width: float = 0  # in inches, of tables and plots for print

    @property
    def is_selective(self) -> bool:
        return bool(self.patterns or self.operations or self.batches)

    def applied(self, runs: Sequence[Run]) -> list[Run]:
        """Return the runs as they are to be shown. One with no selected case is left out."""
        if not (self.is_selective or self.baseline or self.names):
            return list(runs)
        if not runs:
            raise InputError("nothing was timed, so there is nothing to select, name or compare")
        every = pd.concat([run.summary for run in runs])
        require_names(self.names, every)
        selected = self._selected(every)
        if self.baseline:
            baselines.require_baseline(self.baseline, runs, set(selected["primitive"]))
        cases, shown = set(selected["case"]), []
        for run in runs:
            rows = pd.concat([self._rows_of(part, cases) for part in by_machine([run])])
            if len(rows) or not self.is_selective:
                shown.append(replace(run, summary=named(rows.reset_index(drop=True), self.names)))
        return shown

    def _selected(self, rows: pd.DataFrame) -> pd.DataFrame:
        if self.patterns:
            owners = rows["primitive"] + "/" + rows["implementation"]
            matches = (match_names("pattern", each, set(owners)) for each in self.patterns)
            rows = rows[owners.isin([name for names in matches for name in names])]
        if self.operations:
            known = set(rows["operation"])
            found = {each: fnmatch.filter(known, each) for each in self.operations}
            for operation in (each for each, names in found.items() if not names):
                raise unknown_name("operation", operation, known)
            rows = rows[rows["operation"].isin([n for names in found.values() for n in names])]
        if self.batches:
            timed = sorted(set(rows["batch"]))
            for size in (size for size in self.batches if size not in timed):
                sizes = ", ".join(map(str, timed))
                raise InputError(f"no selected case has batch {size}; choose from: {sizes}")
            rows = rows[rows["batch"].isin(self.batches)]
        return rows

    def _rows_of(self, run: Run, cases: Collection[str]) -> pd.DataFrame:
        rows = run.summary
        if self.baseline:
            helpers = set() if self.patterns else helper_subjects(run)
            subjects = zip(rows["case"], rows["primitive"], rows["operation"], strict=True)
            asked = {case for case, *of in subjects if case in cases and tuple(of) not in helpers}
            rows = baselines.against(run, self.baseline, asked).summary
        return with_context(rows[rows["case"].isin(cases)], rows)


AS_STORED = View()


def with_context(selected: pd.DataFrame, every: pd.DataFrame) -> pd.DataFrame:
    """Add the cases that the selected ones are set against, as `run` does. Both are of one run."""
    linked = every["case"].isin(selected[_LINKS].to_numpy().ravel())
    context = every[linked & ~every["case"].isin(selected["case"])]
    if context.empty:
        return selected.assign(**{IS_CONTEXT: False})
    rows = pd.concat([selected.assign(**{IS_CONTEXT: False}), context.assign(**{IS_CONTEXT: True})])
    places = {case: place for place, case in enumerate(every["case"])}
    return rows.sort_values("case", key=lambda cases: cases.map(places), kind="stable")


def parse_names(texts: Sequence[str]) -> dict[str, str]:
    for text in (text for text in texts if "=" not in text):
        raise InputError(f'--name takes NAME=TEXT, as in avx2-x4="This work", not {text!r}')
    return tidy_names(dict(text.split("=", 1) for text in texts))


def tidy_names(names: Mapping[str, str]) -> dict[str, str]:
    tidy = {key.strip().lower(): " ".join(text.split()) for key, text in names.items()}
    for key in (key for key, text in tidy.items() if not text):
        raise InputError(f"the display name for {key!r} is empty")
    return tidy


def require_names(names: Mapping[str, str], rows: pd.DataFrame) -> None:
    owners = rows["primitive"] + "/" + rows["implementation"]
    plain = {MACHINE, *rows["primitive"], *rows["implementation"], *rows["operation"]}
    for key in (key for key in names if key not in {*plain, *owners}):
        raise unknown_name("name to replace", key, owners if "/" in key else plain)


def named(rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """Fill the column `shown_as`, which tables and plots show in place of the implementation."""
    if not names:
        return rows
    shown, taken = [], dict[tuple[str, str], str]()
    for primitive, own in zip(rows["primitive"], rows["implementation"], strict=True):
        shown.append(text := names.get(f"{primitive}/{own}") or names.get(own, ""))
        if (other := taken.setdefault((primitive, text or own), own)) != own:
            raise InputError(
                f"{primitive}/{other} and {primitive}/{own} would both be shown as "
                f"{text or own!r}; give them different names"
            )
    return rows.assign(shown_as=shown)
