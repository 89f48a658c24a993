"""The field's standard table: implementations down, operations across, a speedup by each cost."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import pandas as pd

from pqbatch.plugins.kinds import SAME_KEY
from pqbatch.report import titles
from pqbatch.report.baselines import Comparisons, asked_baseline
from pqbatch.report.paper_latex import ABSENT, PaperTable
from pqbatch.report.paper_rows import Cell, Grid, grid
from pqbatch.report.run_tables import helper_subjects, topics
from pqbatch.report.units import Unit, blocks_of, decimals, fitting_unit
from pqbatch.report.view import IS_CONTEXT, MACHINE, View
from pqbatch.results.choosing import is_shown
from pqbatch.results.columns import FOUR_CALLS, MEDIANS, spell_checks
from pqbatch.results.reading import Run, clock_of, records
from pqbatch.results.statistics import LEAST_REAL_GAIN, Estimate
from pqbatch.results.summary import Row, estimate_of

_TIMES, _TIED = "\N{MULTIPLICATION SIGN}", "≈1\N{MULTIPLICATION SIGN}"


def paper_tables(run: Run, unit: Unit | None, view: View) -> list[PaperTable]:
    """Return one for each primitive. The run must be of one machine, and through the view."""
    rows = run.summary[run.summary["status"] == "ok"].drop_duplicates("case", keep="last")
    helpers = set() if view.patterns else helper_subjects(run)
    comparisons = None if run.is_imported else Comparisons(run)
    by_primitive: dict[str, list[Row]] = {topic.primitive: [] for topic in topics(run, None)}
    for row in records(rows):
        if (row["primitive"], row["operation"]) not in helpers:
            by_primitive.setdefault(row["primitive"], []).append(row)
    tables = []
    for every in by_primitive.values():
        own = every
        if not all(row.get(IS_CONTEXT) for row in own):
            # Under one key a library needs a batch, and otherwise it is shown for one item.
            if any(row["library"] for row in own) and not view.operations:
                own = [row for row in own if not row["operation"].endswith(SAME_KEY)] or own
            has_every_size = bool(view.batches) or run.is_imported
            laid = grid(own, comparisons, asked_baseline(run), has_every_size)
            shown = pd.DataFrame([cell.row for cell in laid.cells])
            tables.append(_Draft(run, laid, unit or fitting_unit(shown), view).table())
    return tables


@dataclass(frozen=True)
class _Draft:
    run: Run
    grid: Grid
    unit: Unit
    view: View

    def table(self) -> PaperTable:
        cells, firsts = self.grid.cells, self._firsts
        operations = titles.in_natural_order([cell.row["operation"] for cell in cells])
        groups = [self.view.names.get(name) or titles.operation_title(name) for name in operations]
        columns = {
            "Implementation": [_line_name(line, self._common_knobs) for line in self.grid.lines]
        }
        if len({row["batch"] for row in firsts}) > 1:
            columns["Batch"] = [f"{row['batch']:,}" for row in firsts]
        headings, body = list(columns), list(columns.values())
        for operation, group in zip(operations, groups, strict=True):
            column = [line.get(operation) for line in self.grid.lines]
            headings.append(f"{group} [{self.unit.symbol}]")
            body.append(self._costs(column))
            if self._compared:
                headings.append(f"{group} {self._ratio_name}")
                body.append(self._speedups(column))
        primitive = firsts[0]["primitive"]
        subject = self.view.names.get(primitive) or titles.primitive_title(primitive)
        settings = [row["knobs"] for row in firsts if row["knobs"] != self._common_knobs]
        checks = {name for cell in cells for name in cell.row["omitted_checks"].split()}
        return PaperTable(
            title=f"{subject} on {self._machine}",
            headings=headings,
            alignment="l".ljust(len(headings), "r"),
            rows=[list(row) for row in zip(*body, strict=True)],
            notes=list(self._notes()),
            caption=" ".join(filter(None, [self._content(), self._origin()])),
            label=self._label(primitive),
            name=primitive,
            groups=groups,
            subheadings=[self.unit.symbol, *[self._ratio_name] * bool(self._compared)],
            footnotes={
                _omits(name): f"Leaves out {spell_checks(name)}." for name in sorted(checks)
            },
            asides={f"({each})": f"With {each}." for each in settings},
            gaps=list(accumulate(map(len, self.grid.blocks[:-1]))),
            width=self.view.width,
        )

    @property
    def _firsts(self) -> list[Row]:
        return [next(iter(line.values())).row for line in self.grid.lines]

    @property
    def _common_knobs(self) -> str:
        """Return the settings of all the lines, if they agree. The caption then states them."""
        first, *others = {row["knobs"] for row in self._firsts}
        return "" if others else str(first)

    @property
    def _compared(self) -> list[Cell]:
        return [each for each in self.grid.cells if each.speedup.value > 0 and not each.is_baseline]

    @property
    def _ratio_name(self) -> str:
        return "factor" if self.run.is_counted else "speedup"

    @property
    def _machine(self) -> str:
        has_device = any(cell.row["device_ns_per_item"] > 0 for cell in self.grid.cells)
        return self.view.names.get(MACHINE) or titles.machine_title(self.run, has_device)

    def _costs(self, column: Sequence[Cell | None]) -> list[str]:
        """A column has one number of decimals, so that its digits line up."""
        name, scale = f"{self.unit.clock}_per_item", self.unit.scale
        costs = [cell.row[name] / scale / blocks_of(cell.row) if cell else 0 for cell in column]
        places = max((decimals(cost) for cost in costs if cost > 0), default=0)
        return [f"{cost:,.{places}f}" if cost > 0 else ABSENT for cost in costs]

    def _speedups(self, column: Sequence[Cell | None]) -> list[str]:
        values = [cell.speedup.value for cell in column if cell and cell.speedup.value > 0]
        places = max(2, decimals(min(values, default=1)) - 2)

        def text(cell: Cell | None) -> str:
            if not (cell and cell.speedup.value > 0):
                return ""
            return _TIED if self._is_tied(cell) else f"{cell.speedup.value:,.{places}f}{_TIMES}"

        return list(map(text, column))

    def _is_tied(self, cell: Cell) -> bool:
        value, low, high = cell.speedup
        least = 1 if self.run.is_counted else LEAST_REAL_GAIN
        both_ways = (cell.speedup, Estimate(1 / value, 1 / high, 1 / low))
        return not (cell.is_baseline or any(is_shown(each, least) for each in both_ways))

    def _content(self) -> str:
        first = self._firsts[0]
        sizes = {row["batch"] for row in self._firsts}
        piece = first["block"] if blocks_of(first) > 1 else "item"
        if sizes == {1}:
            each = f"per {'operation' if piece == 'item' else piece}"
        else:
            each = f"per {piece}" + f" in batches of {first['batch']:,}" * (len(sizes) == 1)
        statistic = "Median" if self.run.method == MEDIANS else "Mean"
        if self.run.is_imported:
            statistic = "Time" if self.unit.is_time else "Cost"
        else:
            statistic += " time" if self.unit.is_time else " cost"
        content = f"{statistic} in {self.unit.in_words} {each}"
        if self._compared:
            ratio = "factor of reduction over" if self.run.is_counted else "speedup over"
            content += f", and {ratio} {self._baseline()}"
        return f"{content}." + f" All have {self._common_knobs}." * bool(self._common_knobs)

    def _baseline(self) -> str:
        if "=" in self.grid.baseline:
            return f"the same code with {self.grid.baseline}"
        rivals = [cell.row for cell in self.grid.cells if cell.is_baseline]
        name, sizes = _own_name(rivals[0]), {row["batch"] for row in rivals}
        if len(sizes) > 1:
            name += " at the same batch size"
        elif sizes != {row["batch"] for row in self._firsts}:
            name += f" at batch {rivals[0]['batch']:,}"
        terms = {
            "settings": len({row["knobs"] for row in rivals}) > 1,
            "threads": len({row["threads"] for row in rivals}) > 1,
        }
        if same := [term for term, varies in terms.items() if varies]:
            return f"{name} with the same {titles.listed(same)}"
        if rivals[0]["threads"] == 1 and any(row["threads"] > 1 for row in self._firsts):
            name += " on one thread"
        knobs = rivals[0]["knobs"]
        return name if knobs == self._common_knobs else f"{name} with {knobs}"

    def _compilers(self) -> dict[str, list[str]]:
        plugins, users = self.run.environment.get("plugins", {}), dict[str, list[str]]()
        for row in (cell.row for cell in self.grid.cells):
            names = users.setdefault(titles.compiler_title(plugins.get(row["build"], {})), [])
            names += [_own_name(row)] * (_own_name(row) not in names)
        return users

    def _origin(self) -> str:
        if self.run.is_imported:
            tool = self.run.environment["imported"].get("tool")
            return f"As {tool} measured it, unchecked."
        versions = [*dict.fromkeys(filter(None, (cell.row["library"] for cell in self.grid.cells)))]
        libraries = f" The libraries are {titles.listed(versions)}." * bool(versions)
        return (self._compiled_with() + libraries).strip()

    def _compiled_with(self) -> str:
        users = self._compilers()
        if len(users) > 1:
            each = [f"{name} ({', '.join(own)})" for name, own in users.items() if name]
            return f"Compiled with {titles.listed(each)}."
        return "".join(f"Compiled with {name}." for name in users if name)

    def _label(self, primitive: str) -> str:
        compilers = dict.fromkeys(name.partition(" ")[0] for name in self._compilers())
        machine = re.sub(r"\(.*| at .*| emulated.*", "", self._machine)
        parts = [primitive, machine, " ".join(compilers), self.unit.name]
        parts += [f"vs {self.grid.baseline}"] * bool(asked_baseline(self.run))
        slugs = ("-".join(re.findall(r"[a-z0-9]+", part.lower())) for part in parts)
        return ":".join(["tab", *filter(None, slugs)])

    def _notes(self) -> Iterator[str]:
        cells = self.grid.cells
        if self.run.is_imported:
            kinds = titles.listed(list(dict.fromkeys(cell.row["statistic"] for cell in cells)))
            kinds = kinds.replace("StQ2", "stabilized second quartile (StQ2)")
            yield from [f"Each figure is the {kinds} of its samples."] * bool(kinds)
            return
        if self.run.is_counted:
            yield "These are counts of instructions and not times."
        elif self._compared and not self.unit.is_time:
            yield "Speedups are ratios of times."
        yield from self._margins()
        if any(map(self._is_tied, self._compared)):
            yield f"{_TIED} marks where no difference from the baseline was shown."
        yield from self._other_sizes()
        yield from self._gaps()

    def _margins(self) -> Iterator[str]:
        clock = clock_of(self.run.summary)
        costs = [estimate_of(cell.row, f"{clock}_per_item") for cell in self.grid.cells]
        kinds = {
            "counts" if self.run.is_counted else "times": costs,
            "factors" if self.run.is_counted else "speedups": [c.speedup for c in self._compared],
        }
        widest = {
            name: max((max(e.high / e.value, e.value / e.low) for e in own if e.low > 0), default=0)
            for name, own in kinds.items()
        }
        if bounds := [f"{name} within ±{_percent(r - 1)}" for name, r in widest.items() if r > 1]:
            is_range = self.run.method == FOUR_CALLS
            what = "Ranges over four inputs" if is_range else "95% confidence intervals in this run"
            yield f"{what}: {', '.join(bounds)}."

    def _other_sizes(self) -> Iterator[str]:
        """Name the lines that the caption's "same batch size" is not true of."""
        sizes = {cell.row["batch"] for cell in self.grid.cells if cell.is_baseline}
        if len(sizes) > 1 or "=" in self.grid.baseline:
            yield from dict.fromkeys(
                f"{_own_name(cell.row)} at batch {cell.row['batch']:,} is compared with batch "
                f"{cell.rival['batch']:,}."
                for cell in self._compared
                if cell.rival and cell.rival["batch"] != cell.row["batch"]
            )

    def _gaps(self) -> Iterator[str]:
        lacking = [cell for cell in self.grid.cells if not cell.speedup.value > 0]
        paired = "did the same job in enough of the same rounds"
        if self._compared and lacking:
            yield f"A {self._ratio_name} is given only where the baseline {paired}."
        elif lacking and (asked := asked_baseline(self.run)):
            yield f"There are no speedups: the run has no case in which {asked} {paired}."
        elif lacking and len(self.grid.lines) > 1:
            yield f"There are no speedups: no baseline {paired}."


def _own_name(row: Row) -> str:
    return str(row.get("shown_as") or row["implementation"])


def _omits(check: str) -> str:
    return f"(no {check} check)"


def _line_name(line: dict[str, Cell], common_knobs: str) -> str:
    rows = [cell.row for cell in line.values()]
    first = rows[0]
    checks = sorted({name for row in rows for name in row["omitted_checks"].split()})
    words = [_own_name(first), f"({first['threads']} threads)" * (first["threads"] > 1)]
    words += [f"({first['knobs']})" * (first["knobs"] != common_knobs), *map(_omits, checks)]
    words += ["(seed key)"] * any(row["key_form"] == "seed" for row in rows)
    return " ".join(filter(None, words))


def _percent(fraction: float) -> str:
    """Round a bound up."""
    tenths = math.ceil(round(1000 * fraction, 6))
    return f"{math.ceil(tenths / 10)}%" if tenths > 99 else f"{tenths / 10:.1f}%"
