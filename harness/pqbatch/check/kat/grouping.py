"""Groups a file's entries into records, which need not all have the same fields."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from pathlib import Path

from pqbatch.check.kat import names
from pqbatch.check.kat.entries import Entry
from pqbatch.errors import InputError

Block = list[Entry]


def group(path: Path, entries: Sequence[Entry]) -> Iterator[Block]:
    """Yield each record, followed by the headings that serve it."""
    headings: dict[str, Entry] = {}
    for is_heading, run in groupby(entries, key=lambda entry: entry.is_heading):
        body = list(run)
        if is_heading:
            # A new set of headings replaces the last, but for what names the parameter set.
            kept = {name: e for name, e in headings.items() if name in names.PARAMETER_SETS}
            headings = kept | {entry.name: entry for entry in body}
            continue
        counter = next((entry.name for entry in body if entry.name in names.COUNTERS), "")
        for block in _by_counter(path, body, counter) if counter else _by_layout(path, body):
            yield _with(block, list(headings.values()))


def _meaning(entry: Entry) -> str:
    return names.OF_ANY_KIND.get(entry.name, entry.name)


def _with(block: Block, shared: Block) -> Block:
    own = set(map(_meaning, block))
    return block + [entry for entry in shared if _meaning(entry) not in own]


def _by_counter(path: Path, body: Block, counter: str) -> Iterator[Block]:
    """What stands above the first count, such as a key, serves until it is given again."""
    counters = [index for index, entry in enumerate(body) if entry.name == counter]
    above = {entry.name for entry in body[: counters[0]]}
    usual_gap = min(entry.gap for entry in body[1:] or body)
    starts = [0]
    for previous, index in pairwise(counters):
        breaks = (at for at in range(index, previous, -1) if body[at].gap > usual_gap)
        start = next(breaks, index)
        while start - 1 > previous and body[start - 1].name in above:
            start -= 1
        starts.append(start)
    shared: dict[str, Entry] = {}
    for start, index, end in zip(starts, counters, [*starts[1:], len(body)], strict=True):
        shared |= {e.name: e for e in body[start:index] if e.name in above and _may_be_shared(e)}
        for block in _by_layout(path, body[start:end]):
            yield _with(block, list(shared.values()))


def _may_be_shared(entry: Entry) -> bool:
    return not names.is_verdict(entry.name) and entry.name not in names.REMARKS


def _by_layout(path: Path, body: Block) -> list[Block]:
    """Blank lines are trusted only where the records differ, since many files have stray ones."""
    blocks = _at_repeats(body)
    shapes = [[entry.name for entry in block] for block in blocks]
    if all(shape == shapes[0] for shape in shapes):
        return blocks
    keys = list(takewhile(lambda entry: entry.name in names.KEYS, blocks[0]))
    if keys and all(shape == shapes[0][len(keys) :] for shape in shapes[1:]):
        return [_with(block, keys) for block in blocks]

    usual_gap = min(entry.gap for entry in body[1:])
    starts = [index for index, entry in enumerate(body) if index and entry.gap > usual_gap]
    paragraphs = (body[start:end] for start, end in pairwise([0, *starts, len(body)]))
    return [block for paragraph in paragraphs for block in _alike(path, _at_repeats(paragraph))]


def _alike(path: Path, blocks: list[Block]) -> list[Block]:
    """Nothing shows where unlike records meet, and a wrong guess would blame the code."""
    shapes = [[e.name for e in block if e.holds_data()] for block in blocks]
    for block, shape in zip(blocks, shapes, strict=True):
        if shape != (shapes[0][: len(shape)] if block is blocks[-1] else shapes[0]):
            raise InputError(
                f"{path}, line {block[0].line}: a second {block[0].spelling} in one record; put a "
                "blank line or a count between records that differ in their fields"
            )
    return blocks


def _at_repeats(body: Block) -> list[Block]:
    """A record's first name, or a field that we know, starts the next record when it recurs."""
    blocks: list[Block] = []
    seen: set[str] = set()
    for entry in body:
        # k = 3 is a parameter and `message = none` a remark, whatever their names.
        is_bytes = entry.is_quoted or entry.has_long_hex() or entry.hex_bytes() is not None
        is_field = entry.name in names.OF_ANY_KIND and is_bytes
        if not blocks or entry.name == blocks[-1][0].name or (is_field and _meaning(entry) in seen):
            blocks.append([])
            seen.clear()
        blocks[-1].append(entry)
        if is_field:
            seen.add(_meaning(entry))
    return blocks
