"""Picks one primitive's records from a file that names their parameter sets."""

import re
from collections.abc import Iterable, Sequence

from pqbatch.check.kat import names
from pqbatch.check.kat.entries import SECTION
from pqbatch.check.kat.rsp import FileRecord
from pqbatch.plugins.primitives import Primitive

_LONGEST_LABEL = 80


def sort_records(
    records: Sequence[FileRecord], ours: Primitive, known: Iterable[Primitive]
) -> tuple[list[FileRecord], list[str]]:
    """Return its own records, and for each of the others the set that it is for."""
    owners = {
        names.squash(name): each.name
        for each in known
        for name in (*each.aliases.values(), each.name)
    }
    labels = [_labels(record) for record in records]
    owner_of = {label: _owner(label, owners) for label in set().union(*labels)}
    is_named = ours.name in owner_of.values()
    own, others = [], []
    for record, its in zip(records, labels, strict=True):
        # Beside our own name, an unknown one with a number in it is another set, not a topic.
        foreign = [
            e for e in its if owner_of[e] or (is_named and re.search(r"[a-z]\W?\d", e.lower()))
        ]
        if foreign and not any(owner_of[label] == ours.name for label in its):
            others.append(foreign[0])
        else:
            own.append(record)
    return own, others


def _labels(record: FileRecord) -> list[str]:
    naming = (SECTION, *names.PARAMETER_SETS)
    return [entry.unquoted[:_LONGEST_LABEL] for entry in record.entries if entry.name in naming]


def _owner(label: str, owners: dict[str, str]) -> str:
    """Return the primitive with the longest name that is a run of the label's words."""
    words = re.findall(r"[a-z0-9]+", label.lower())
    runs = ("".join(words[i:j]) for j in range(len(words) + 1) for i in range(j))
    return owners.get(max((run for run in runs if run in owners), key=len, default=""), "")
