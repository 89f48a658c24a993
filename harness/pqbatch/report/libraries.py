"""One table of all the code of a primitive, for runs that have whole libraries in them."""

from collections.abc import Iterator, Sequence
from statistics import median_high

from pqbatch.plugins import kinds
from pqbatch.report.advice import advise_rows
from pqbatch.report.run_tables import Row, Topic, series_name
from pqbatch.report.table import Table
from pqbatch.report.titles import in_natural_order
from pqbatch.report.units import figure

_Line = dict[str, Row]  # one implementation at one batch size, by operation
_SEED = "A seed key is the seed of keygen, which the library must expand before it can use it."
_LOADED = (
    "The -loaded columns leave out importing and checking the key, and the others include that. "
    "Code whose keys are always bytes has no such figure."
)


def library_tables(topics: Sequence[Topic], baseline: str) -> dict[str, list[Table]]:
    """For each primitive that has a library and a rival, return the costs and any speedups."""
    by_primitive: dict[str, dict[str, Topic]] = {}
    for topic in topics:
        operation = next(iter(topic.cases.values()))["operation"]
        if not operation.endswith(kinds.SAME_KEY):  # whose cost is a matter of the batch's size
            by_primitive.setdefault(topic.primitive, {})[operation] = topic
    return {
        name: _tables(name, {each: own[each] for each in in_natural_order([*own])}, baseline)
        for name, own in by_primitive.items()
        for rows in [[row for topic in own.values() for row in topic.cases.values()]]
        if any(row["library"] for row in rows) and len({r["implementation"] for r in rows}) > 1
    }


def _tables(primitive: str, topics: dict[str, Topic], baseline: str) -> list[Table]:
    lines = sorted(_lines(topics), key=lambda line: _rank(line, topics))
    costs = _costs(primitive, topics, lines)
    return (
        [costs, _speedups(f"{primitive}: speedup over {baseline}", topics, lines)]
        if baseline
        else [costs]
    )


def _speedups(title: str, topics: dict[str, Topic], lines: Sequence[_Line]) -> Table:
    rows = [
        [_name(line), _batch(line), *(_speedup(line.get(operation)) for operation in topics)]
        for line in lines
    ]
    notes = [
        "Each is against the same operation, in pairs. The margin is that of its 95% interval."
    ]
    headings = ["implementation", "batch", *topics]
    return Table(title, headings, f"lr{'r' * len(topics)}", rows, notes).without_empty()


def _speedup(row: Row | None) -> str:
    if row is None or not row["speedup"] > 0:
        return ""
    margin = row["speedup_high"] / row["speedup"] - 1
    return "baseline" if row["case"] == row["baseline"] else f"{row['speedup']:.2f}x ±{margin:.0%}"


def _batch(line: _Line) -> str:
    return str(next(iter(line.values()))["batch"])


def _costs(primitive: str, topics: dict[str, Topic], lines: Sequence[_Line]) -> Table:
    rows = [
        [
            _name(line),
            _batch(line),
            *(figure(line[operation]["cost"]) if operation in line else "" for operation in topics),
            _checks(line),
            next(iter(line.values()))["library"],
        ]
        for line in lines
    ]
    headings = ["implementation", "batch", *topics, "input checks", "library"]
    unit = next(iter(topics.values())).unit
    cases = [row for line in lines for row in line.values()]
    notes = [_LOADED] * any(row["key_form"] == "loaded" for row in cases)
    notes += [_SEED] * any(row["key_form"] == "seed" for row in cases)
    if margins := [m for row in cases if (m := _margin(row, unit.clock)) >= 0]:
        notes.append(
            f"The figures of a column were taken in the same rounds, and are within "
            f"{max(margins):.0%} at 95%. Speedups over a --baseline are paired, and more exact."
        )
    title = f"{primitive}: {unit.symbol} per item"
    return Table(title, headings, f"lr{'r' * len(topics)}ll", rows, notes).without_empty()


def _lines(topics: dict[str, Topic]) -> Iterator[_Line]:
    """Yield each series at its smallest batch size, and at the one most often advised for it."""
    series: dict[tuple[object, ...], dict[str, list[Row]]] = {}
    for operation, topic in topics.items():
        for rows in topic.lines:
            first = rows[0]
            key = first["implementation"], first["knobs"], first["threads"]
            series.setdefault(key, {})[operation] = rows
    for own in series.values():
        smallest = min(rows[0]["batch"] for rows in own.values())
        advised = median_high(advise_rows(rows).recommended for rows in own.values())
        for batch in sorted({smallest, max(smallest, advised)}):
            yield {op: row for op, rows in own.items() for row in rows if row["batch"] == batch}


def _rank(line: _Line, topics: dict[str, Topic]) -> tuple[int, float]:
    """By the sum of the costs from bytes, if the run has those. Lines with gaps come last."""
    counted = [name for name in topics if kinds.plain_name(name) == name] or list(topics)
    costs = [line[name]["cost"] for name in counted if name in line]
    return -len(costs), sum(costs)


def _name(line: _Line) -> str:
    form = "seed" * any(row["key_form"] == "seed" for row in line.values())
    return series_name({**next(iter(line.values())), "omitted_checks": "", "key_form": form})


def _checks(line: _Line) -> str:
    made, omitted = (
        dict.fromkeys(name for row in line.values() for name in row[column].split())
        for column in ("input_checks", "omitted_checks")
    )
    return ", ".join(name for name in made if name not in omitted) or "none" * bool(omitted)


def _margin(row: Row, clock: str) -> float:
    return float(row.get(f"{clock}_per_item_high", -1) / row[f"{clock}_per_item"] - 1)
