"""What a report holds, before it has a format."""

from dataclasses import dataclass, field

from pqbatch.report.plots import Plot
from pqbatch.report.table import Table


@dataclass(frozen=True)
class Part:
    """A table, a plot, or a plot with its figures."""

    table: Table | None = None
    plot: Plot | None = None
    is_folded: bool = False  # a page shows its table on request
    remark: str = ""  # on the page only
    section: str = ""  # on the page, neighbours with one section share a heading
    winners: dict[int, str] = field(default_factory=dict)  # the rows that the page marks, and why
    is_on_page: bool = True  # else it is only among the files for print

    @property
    def is_empty(self) -> bool:
        return not (self.plot or (self.table and self.table.rows))

    @property
    def title(self) -> str:
        return self.table.title if self.table else self.plot.title if self.plot else ""


@dataclass(frozen=True)
class Chapter:
    name: str  # for its files
    title: str
    subtitle: str = ""
    warnings: list[str] = field(default_factory=list)
    lead: list[str] = field(default_factory=list)  # plain paragraphs that come first
    # A page opens with the conclusions; a terminal, where the end stays in view, closes with them.
    conclusions: list[Part] = field(default_factory=list)
    details: list[Part] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)  # how it was measured; on the page only

    @property
    def parts(self) -> list[Part]:
        return [part for part in (*self.conclusions, *self.details) if not part.is_empty]
