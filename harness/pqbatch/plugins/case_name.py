"""The name of a case: its first six columns in every file, and its key in every table."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from pqbatch.errors import InputError

_WORD = r"[a-z0-9][a-z0-9._-]*"
_CASE = re.compile(rf"({_WORD})/({_WORD}) ({_WORD})((?: {_WORD}=[a-z0-9._-]+)*)")


class CaseName(NamedTuple):
    """A case, whether or not this machine has it."""

    primitive: str
    implementation: str
    operation: str
    batch: int
    threads: int
    knobs: str  # NAME=VALUE words, in order of name

    @staticmethod
    def of(row: Mapping[Any, Any]) -> "CaseName":
        return CaseName(*(row[column] for column in CaseName._fields))

    @staticmethod
    def parse(text: str) -> "CaseName":
        """Read a case as summary.csv spells one, with batch and threads optional."""
        words = re.sub(r" ?([=/]) ?", r"\1", " ".join(text.lower().replace(",", " ").split()))
        if not (match := _CASE.fullmatch(words)):
            raise InputError(
                f"{text!r} is not a case; write it like 'mykem/avx2-x4 encaps batch=4 KNOB=VALUE'"
            )
        listed = [word.partition("=")[::2] for word in match[4].split()]
        counts = []
        for axis in ("batch", "threads"):  # a second of that name is a knob
            first = next((each for each in listed if each[0] == axis), None)
            counts.append(listed.pop(listed.index(first))[1] if first else "1")
        if len(settings := dict(listed)) < len(listed):
            raise InputError(f"{text!r} gives one knob twice")
        if not all(re.fullmatch(r"0*[1-9][0-9]{0,11}", count) for count in counts):
            raise InputError(f"{text!r} needs whole numbers from 1 for batch and threads")
        knobs = " ".join(f"{name}={value}" for name, value in sorted(settings.items()))
        return CaseName(match[1], match[2], match[3], int(counts[0]), int(counts[1]), knobs)

    def __str__(self) -> str:
        """Return it as the baseline columns spell it."""
        axes = f"batch={self.batch} threads={self.threads}"
        return f"{self.owner} {self.operation} {axes} {self.knobs}".strip()

    @property
    def owner(self) -> str:
        return f"{self.primitive}/{self.implementation}"

    @property
    def settings(self) -> dict[str, str]:
        return dict(word.partition("=")[::2] for word in self.knobs.split())
