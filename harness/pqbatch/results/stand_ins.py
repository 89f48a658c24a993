"""A stand-in plays hardware that is not there. A run that holds one is a rehearsal."""

from collections.abc import Mapping
from pathlib import Path

from pqbatch.errors import InputError

SOURCE = "stand-in"  # as its plug-in gives it
NOTICE = (
    "This is a rehearsal: a stand-in planted times in it. It says nothing of any real machine, and "
    "is not to be published."
)


def marked(text: str) -> str:
    return f"Rehearsal (planted times): {text}"


def require_unmixed(is_rehearsal: Mapping[str | Path, bool]) -> None:
    """Refuse rehearsals beside real measurements. The keys name them."""
    examples = {kind: name for name, kind in is_rehearsal.items()}
    if len(examples) > 1:
        raise InputError(
            f"{examples[True]} is a rehearsal with a stand-in, and {examples[False]} is a real "
            "measurement; the two are never mixed, so leave one out"
        )
