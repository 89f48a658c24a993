"""Published claims, judged by stored runs."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pqbatch.errors import InputError, unknown_name
from pqbatch.papers import plots, tables
from pqbatch.papers.counts import counts_table
from pqbatch.papers.findings import Judged
from pqbatch.papers.machines import machines_table
from pqbatch.papers.models import model_table
from pqbatch.papers.paper import OPERATIONS
from pqbatch.papers.reading import find_papers
from pqbatch.papers.rows import verdict_rows
from pqbatch.papers.sentences import Summary
from pqbatch.papers.stored import Reproduction
from pqbatch.report.plots import Plot
from pqbatch.report.rehearsals import Shown, marked_if
from pqbatch.report.table import Table
from pqbatch.results.stand_ins import NOTICE


class Papers:
    """`paper` is a paper's name, and `title` any part of the title of one of its tables."""

    def __init__(self, reproduction: Reproduction, own: Sequence[str]) -> None:
        self._reproduction = reproduction
        self._own = own  # the papers that were reproduced or named, as against merely built in

    def frame(self) -> pd.DataFrame:
        """Return a row for each claim, as verdicts.csv has it."""
        return pd.DataFrame(verdict_rows(self._reproduction.judged))

    def summary(self, *papers: str) -> Summary:
        """Return a few sentences for each paper: what it claims, and what was measured."""
        notice = [NOTICE] * self._reproduction.is_rehearsal
        return Summary([*notice, *self._reproduction.paragraphs(self._of(papers or self._own))])

    def verdicts(self, *papers: str) -> Table:
        return self._shown(tables.overview(self._of(papers)))

    def plot_verdicts(self, *papers: str) -> Plot:
        plot = plots.verdict_plot(self._of(papers))
        nothing = Plot.of_nothing("Verdicts", "These runs measured none of the claims.")
        return self._shown(plot) if plot else nothing

    def table(self, paper: str, title: str) -> Table:
        return self._shown(tables.exhibit_table(self._find(paper, title)))

    def plot(self, paper: str, title: str) -> Plot:
        return self._shown(plots.exhibit_plot(self._find(paper, title)))

    def model(self, paper: str, title: str) -> Table:
        """Return the fits of a table's model, or the formulas behind its counts of operations."""
        judged = self._find(paper, title)
        if judged.exhibit.quantity == OPERATIONS:
            return counts_table(judged.exhibit)
        if not judged.exhibit.model:
            raise InputError(f"{judged.exhibit.title!r} has no model")
        return self._shown(model_table(judged))

    def machines(self, paper: str) -> Table:
        own = self._of([paper])
        return self._shown(machines_table(own[0].paper, own, self._reproduction.here))

    def _shown(self, shown: Shown) -> Shown:
        return marked_if(self._reproduction.is_rehearsal, shown)

    def _of(self, papers: Sequence[str]) -> list[Judged]:
        known = [paper.name for paper in self._reproduction.papers]
        for name in set(papers).difference(known):
            raise unknown_name("paper", name, known)
        return [each for each in self._reproduction.judged if each.paper.name in (papers or known)]

    def _find(self, paper: str, title: str) -> Judged:
        own = {judged.exhibit.title: judged for judged in self._of([paper])}
        found = [title] if title in own else [name for name in own if title.lower() in name.lower()]
        if len(found) != 1:
            choices = "; ".join(found or own)
            raise InputError(f"{title!r} must be part of one title of {paper}, among: {choices}")
        return own[found[0]]


def papers(*folders: str | Path, files: Sequence[str | Path] = ()) -> Papers:
    """Judge the built-in papers, those stored with the first folder, and `files`.

    The first folder is "here"; the others fill in what it did not measure.
    """
    if not folders:
        raise InputError("name the folder of a run")
    stored = Reproduction.load([Path(folder) for folder in folders])
    added = find_papers(list(map(str, files))) if files else []
    by_name = {paper.name: paper for paper in [*find_papers([]), *stored.papers, *added]}
    judged = Reproduction(stored.folder, stored.record, list(by_name.values()), stored.runs)
    return Papers(judged, [paper.name for paper in [*stored.papers, *added]])
