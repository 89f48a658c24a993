"""A run as pqm4's eight tables: speed, stack, hashing and size, for KEMs and for signatures."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from pqbatch.base.csvfile import joined
from pqbatch.errors import InputError
from pqbatch.formats.exporting import slices
from pqbatch.plugins import kinds
from pqbatch.plugins.case import Case
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog
from pqbatch.profile.footprints import Profile, section_bytes
from pqbatch.report import table
from pqbatch.report.run_tables import helper_subjects
from pqbatch.report.units import Unit, find_unit
from pqbatch.results.columns import spell_checks
from pqbatch.results.reading import Run, clock_of
from pqbatch.results.summary import Row

FORMATS = ("csv", *table.DOCUMENTS)
_KEMS, _SIGNATURES = "Key Encapsulation Schemes", "Signature Schemes"
_OPERATIONS = {
    _KEMS: {"keygen": "Key Generation", "encaps": "Encapsulation", "decaps": "Decapsulation"},
    _SIGNATURES: {"keygen": "Key Generation", "sign": "Sign", "verify": "Verify"},
}
_SECTIONS = {"text_bytes": ".text", "data_bytes": ".data", "bss_bytes": ".bss"}
_CSV_WIDTH = 11


@dataclass
class Pqm4Line:
    """One line of each table."""

    scheme: str
    implementation: str
    rows: dict[str, Row] = field(default_factory=dict)  # of summary.csv, by operation


def choose_unit(name: str, run: Run) -> Unit:
    """Return the named unit, or cycles as in pqm4, or where the run has none its own clock."""
    ok = run.summary[run.summary["status"] == "ok"]
    has_cycles = not run.is_imported and ok["cycles_per_item"].notna().all()
    return find_unit(name or ("cycles" if has_cycles else clock_of(ok)), [run])


def read_entries(run: Run, unit: Unit) -> tuple[list[Pqm4Line], list[str]]:
    """Return the entries, and warnings of what pqm4's tables have no place for."""
    entries: dict[tuple[str, str], Pqm4Line] = {}
    others, helpers = set(), helper_subjects(run)
    for row, timed in slices.measured(run, unit.clock):
        if not any(row["operation"] in names for names in _OPERATIONS.values()):
            if (row["primitive"], row["operation"]) not in helpers:
                others.add(row["operation"])
            continue
        # After a knob that is itself named threads, the batch shows which is which.
        is_ambiguous = "threads=" in row["knobs"]
        settings = [f"batch={row['batch']}"] * (row["batch"] > 1 or is_ambiguous)
        settings += [f"threads={row['threads']}"] * (row["threads"] > 1)
        key = row["primitive"], " ".join([row["implementation"], *row["knobs"].split(), *settings])
        entry = entries.setdefault(key, Pqm4Line(*key))
        entry.rows[row["operation"]] = row | _speed(row, timed, unit, run)
    if not entries:
        raise InputError(f"{run.folder} has none of the operations of a KEM or a signature")
    warnings = [f"pqm4 has no column for {', '.join(sorted(others))}"] * bool(others)
    warnings += [
        f"pqm4's tables cannot say that {entry.scheme}/{entry.implementation} {name} leaves out "
        f"{spell_checks(row['omitted_checks'])}"
        for entry in entries.values()
        for name, row in entry.rows.items()
        if row["omitted_checks"]
    ]
    warnings += [
        f"pqm4's tables cannot say that the secret key of {entry.scheme}/{entry.implementation} is "
        "a seed, which it must expand"
        for entry in entries.values()
        if any(row["key_form"] == "seed" for row in entry.rows.values())
    ]
    return list(entries.values()), warnings


def _speed(row: Row, timed: pd.DataFrame | None, unit: Unit, run: Run) -> Row:
    if timed is None:
        mean, count = row[f"{unit.clock}_per_item"], row["observations"]
        in_unit = unit.clock == clock_of(run.summary)
        costs = [mean, *(row[end] if in_unit else math.nan for end in ("least", "most"))]
    else:
        costs = list(timed["cost"].agg(["mean", "min", "max"]))
        count = (timed["calls"] * timed["batch"]).sum()
    return {"costs": [cost / unit.scale for cost in costs], "executions": count}


def cases_to_profile(
    entries: Sequence[Pqm4Line], catalog: Catalog
) -> tuple[dict[Case, Row], list[str]]:
    """Return the cases whose very build is here, and warnings of the others."""
    cases, warnings = {}, []
    for row in (row for entry in entries for row in entry.rows.values() if row["threads"] == 1):
        name = CaseName.of(row)
        found = catalog.implementations.get(name.owner)
        if found and found.plugin.build == row["build"] and row["operation"] in found.operations:
            cases[Case(found.configure(name.settings), name.operation, name.batch)] = row
        else:
            warnings.append(
                f"{name.owner} has only its speed: the build that was timed is not here"
            )
    return cases, list(dict.fromkeys(warnings))


def add_profile(cases: Mapping[Case, Row], profile: Profile, machine: str) -> None:
    """Put the figures in the rows, under the names that imported ones have."""
    by_code = profile.by_code()
    for case, footprint in profile.footprints.items():
        row = cases[case]
        row["stack_bytes"] = footprint.stack_bytes
        row |= zip(_SECTIONS, section_bytes(by_code[case.configuration, case.batch]), strict=True)
        if footprint.hashing and row["machine"] == machine:
            row["hashing_percent"] = footprint.hashing.percent


def signature_schemes(entries: Sequence[Pqm4Line], catalog: Catalog) -> set[str]:
    """Their operations tell them from KEMs, unless only key generation was run."""
    known = {e.primitive for e in catalog.implementations.values() if e.kind is kinds.SIGNATURE}
    return known | {e.scheme for e in entries if {"sign", "verify"} & e.rows.keys()}


def render(
    entries: Sequence[Pqm4Line], signatures: set[str], unit: Unit, format_name: str, heading: str
) -> str:
    sections = list(_sections(entries, signatures, unit))
    if format_name != "csv":
        tables = [
            table.Table(f"{title}: {kind}", names, "ll".ljust(len(names), "r"), rows)
            for title, kind, (names, *rows) in sections
        ]
        return table.DOCUMENTS[format_name](heading, tables, [])
    return joined(
        [*cells, *[""] * (_CSV_WIDTH - len(cells))]
        for title, kind, rows in sections
        for cells in [*[[title]] * (kind == _KEMS), [kind], *rows]
    )


def _sections(
    entries: Sequence[Pqm4Line], signatures: set[str], unit: Unit
) -> Iterator[tuple[str, str, list[list[str]]]]:
    """Yield each table's title, kind of scheme, and headings and rows."""
    speeds = [f"[{unit.name}] ({statistic})" for statistic in ("mean", "min", "max")]
    digits = 0 if unit.scale == 1 else 3
    # For each operation: the ends of its headings, its figures, and their decimal places.
    layouts: dict[str, tuple[list[str], Callable[[Row], list[float]], int]] = {
        "Speed": (speeds, lambda row: row["costs"], digits),
        "Memory": (["[bytes]"], lambda row: [row["stack_bytes"]], 0),
        "Hashing": (["[%]"], lambda row: [row["hashing_percent"]], 1),
    }
    for title in [*layouts, "Size"]:
        for kind, operations in _OPERATIONS.items():
            chosen = [e for e in entries if (e.scheme in signatures) == (kind == _SIGNATURES)]
            if title in layouts:
                ends, figures, places = layouts[title]
                names = [f"{name} {end}" for name in operations.values() for end in ends]
                missing = [math.nan] * len(ends)
                values = [
                    [
                        x
                        for op in operations
                        for x in (figures(e.rows[op]) if op in e.rows else missing)
                    ]
                    for e in chosen
                ]
            else:
                names = [f"{name} [bytes]" for name in [*_SECTIONS.values(), "Total"]]
                values, places = [_sizes(entry) for entry in chosen], 0
            rows = [
                [_scheme_cell(entry, title), entry.implementation, *_cells(numbers, places)]
                for entry, numbers in zip(chosen, values, strict=True)
                if not all(map(math.isnan, numbers))
            ]
            yield f"{title} Evaluation", kind, [["Scheme", "Implementation", *names], *rows]


def _sizes(entry: Pqm4Line) -> list[float]:
    sizes = [next(iter(entry.rows.values()))[name] for name in _SECTIONS]
    return [*sizes, sum(sizes)]


def _scheme_cell(entry: Pqm4Line, title: str) -> str:
    executions = min(row["executions"] for row in entry.rows.values())
    is_counted = title == "Speed" and executions > 0
    return f"{entry.scheme} ({executions:.0f} executions)" if is_counted else entry.scheme


def _cells(numbers: Sequence[float], places: int) -> list[str]:
    return ["" if math.isnan(number) else f"{number:.{places}f}" for number in numbers]
