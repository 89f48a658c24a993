"""The folder that `reproduce` writes, and the verdicts that follow from it and from other runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pqbatch.base.datafile import NOT_EMPTY, ByName, Many, must_be, read_json
from pqbatch.papers import sentences
from pqbatch.papers.chapters import paper_chapter, verdict_chapter
from pqbatch.papers.evidence import Evidence
from pqbatch.papers.findings import Judge, Judged
from pqbatch.papers.gaps import Gaps
from pqbatch.papers.paper import Paper
from pqbatch.papers.reading import read_paper
from pqbatch.report.chapter import Chapter
from pqbatch.report.rehearsals import marked_chapter
from pqbatch.results import archive, stand_ins
from pqbatch.results.archive import PAPERS_FOLDER, RECORD_FILE
from pqbatch.results.columns import ENVIRONMENT_FILE
from pqbatch.results.environment import StoredEnvironment
from pqbatch.results.reading import Run, by_machine, load_run, name_of

FORMAT_VERSION = 1
VERDICTS_FILE = "verdicts.csv"
COUNTS_FOLDER = "aarch64"


def is_reproduction(place: Path) -> bool:
    with archive.opened(place) as folder:
        return (folder / RECORD_FILE).is_file()


def has_run(place: Path) -> bool:
    """A reproduction that could time nothing has none."""
    with archive.opened(place) as folder:
        return (folder / ENVIRONMENT_FILE).exists()


_PaperFile = Annotated[str, must_be(f"a file of {PAPERS_FOLDER}/", lambda name: "/" not in name)]


class _ReproductionRecord(StoredEnvironment):
    seed: int
    papers: Annotated[Many[_PaperFile], NOT_EMPTY]
    obstacles: ByName[str] = {}
    left_out: Many[str] = ()
    missing_peers: ByName[str] = {}


def read_record(folder: Path) -> dict[str, Any]:
    record = read_json(folder / RECORD_FILE, FORMAT_VERSION)
    _ReproductionRecord.from_table(record, folder / RECORD_FILE)
    return record


def runs_in(folders: Sequence[Path]) -> list[Run]:
    """Return each folder's run. A reproduction has one of times and one of counts, or neither."""

    def places(folder: Path) -> Iterator[Path]:
        if is_reproduction(folder):
            yield from filter(has_run, [folder, folder / COUNTS_FOLDER])
        else:
            yield folder

    return [load_run(place) for folder in folders for place in places(folder)]


def rehearsals(runs: Sequence[Run]) -> dict[str | Path, bool]:
    """Say of each run whether it is one. The counts inside a rehearsal go with it."""
    folders = {run.folder for run in runs}
    own = (run for run in runs if not (run.is_counted and run.folder.parent in folders))
    return {run.folder: run.is_rehearsal for run in own}


def evidence(runs: Sequence[Run]) -> list[Evidence]:
    return [Evidence(run) for run in by_machine(runs) if not run.is_imported]


@dataclass(frozen=True)
class Reproduction:
    """The first folder is "here", and the others fill in what it lacks."""

    folder: Path
    record: dict[str, Any]
    papers: Sequence[Paper]
    runs: Sequence[Run]

    @staticmethod
    def load(folders: Sequence[Path]) -> "Reproduction":
        """A plain run may stand first, and has no papers of its own."""
        folder, runs = folders[0], runs_in(folders)
        stand_ins.require_unmixed(rehearsals(runs))
        if not is_reproduction(folder):
            return Reproduction(folder, runs[0].environment, [], runs)
        with archive.opened(folder) as files:
            record = read_record(files)
            papers = [read_paper(files / PAPERS_FOLDER / name) for name in record["papers"]]
        return Reproduction(folder, record, papers, runs)

    @cached_property
    def judged(self) -> list[Judged]:
        gaps = Gaps(
            self.record.get("machine", {}).get("architecture", ""),
            self.record.get("obstacles", {}),
            set(self.record.get("left_out", [])),
        )
        return Judge(evidence(self.runs), gaps).judge(self.papers)

    def paragraphs(self, all_judged: Sequence[Judged]) -> list[str]:
        return sentences.paragraphs(all_judged, self._is_here)

    def _is_here(self, source: Evidence) -> bool:
        """A merged run holds several machines."""
        cpu = self.record.get("machine", {}).get("cpu")
        return source.run.folder == self.folder and source.machine.get("cpu") == cpu

    @property
    def is_rehearsal(self) -> bool:
        return any(run.is_rehearsal for run in self.runs)

    @property
    def own_run(self) -> Run | None:
        return next((run for run in self.runs if run.folder == self.folder), None)

    @property
    def here(self) -> dict[str, dict[str, Any]]:
        return {name_of(self.folder): self.own_run.environment if self.own_run else self.record}

    def chapters(self) -> list[Chapter]:
        (own,) = self.here.values()
        facts = [own.get("machine", {}).get("cpu"), own.get("started"), own.get("command")]
        subtitle = " · ".join(str(fact) for fact in facts if fact)
        warnings = [
            f"{run.folder} is unfinished. Its command with --resume finishes it."
            for run in self.runs
            if not run.environment.get("finished")
        ]
        chapters = [
            verdict_chapter(self.judged, subtitle, warnings, self.paragraphs(self.judged)),
            *(paper_chapter(paper, self.judged, self.here) for paper in self.papers),
        ]
        return list(map(marked_chapter, chapters)) if self.is_rehearsal else chapters
