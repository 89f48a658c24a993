"""Says where one item's result differs from the expected one."""

from collections.abc import Sequence
from itertools import groupby

from pqbatch.plugins import kinds
from pqbatch.plugins.execution import OK, Result, status_name


def byte_difference(name: str, got: bytes, expected: bytes) -> str:
    """Describe the first difference in a field; empty if there is none."""
    title = kinds.field_title(name)
    if got == expected:
        return ""
    for index, (ours, theirs) in enumerate(zip(got, expected, strict=False)):
        if ours != theirs:
            return f"{title} byte {index}: got 0x{ours:02x}, expected 0x{theirs:02x}"
    return f"{title} length: got {len(got)} bytes, expected {len(expected)}"


def difference(got: Result, expected: Result, neighbours: Sequence[Result] = ()) -> list[str]:
    """Return the first difference and then any likely cause; nothing if they agree.

    `neighbours` are the expected results of the whole batch.
    """
    if got.status != expected.status:
        return [f"status: got {status_name(got.status)}, expected {status_name(expected.status)}"]
    for name, value in got.outputs.items() if got.status == OK else ():
        if found := byte_difference(name, value, expected.outputs[name]):
            return [found, *_causes(name, got, expected, neighbours)]
    return []


def describe_draws(draws: Sequence[int]) -> str:
    runs = [(length, len(list(repeats))) for length, repeats in groupby(draws)]
    shown = [f"{count} x {length}" if count > 1 else str(length) for length, count in runs[:8]]
    return f"{', '.join(shown)}{', ...' * (len(runs) > 8)} bytes" if draws else "nothing"


def compare_draws(ours: Sequence[int], theirs: Sequence[int], making: str = "") -> str:
    verdict = "so were the reference's"
    if ours != theirs:
        verdict = f"the reference's were {describe_draws(theirs)}"
    subject = f"In making {making}, its" if making else "Its"
    return f"{subject} requests for randomness were {describe_draws(ours)}; {verdict}."


def _causes(name: str, got: Result, expected: Result, neighbours: Sequence[Result]) -> list[str]:
    if name in got.unwritten:
        return ["The field was never written."]
    for item, other in enumerate(neighbours):
        # Zeros have too many other causes.
        if other.outputs.get(name) == got.outputs[name] and any(got.outputs[name]):
            return [f"It is what item {item} should have: lanes are swapped or copied."]
    if got.draws != expected.draws:
        return [compare_draws(got.draws, expected.draws)]
    return []
