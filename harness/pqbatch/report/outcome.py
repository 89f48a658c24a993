"""In sentences: which of a run's implementations passed their checks, failed, or were skipped."""

from collections.abc import Iterable, Iterator

from pqbatch.report.run_tables import helper_subjects
from pqbatch.results.reading import Run, records

_MOST_NAMES = 6
_MOST_REASONS = 4
_LACKS = "this CPU lacks "


def failures(run: Run) -> Iterator[str]:
    """Yield a sentence for each implementation that failed; none is ever left out."""
    failed = run.summary[run.summary["status"] == "failed"]
    reasons = {f"{r['primitive']}/{r['implementation']}": r["detail"] for r in records(failed)}
    for name, reason in reasons.items() if not run.is_imported else ():
        yield f"{name} FAILED and has no figures: {reason.rstrip('.')}."


def passes(run: Run) -> Iterator[str]:
    rows = [row for row in _asked_rows(run) if row["status"] != "skipped"]
    statuses = {(row["primitive"], row["implementation"]): row["status"] for row in rows}
    passed = sum(status == "ok" for status in statuses.values())
    if passed == len(statuses) == 1:
        yield "The implementation passed its check."
    elif passed:
        share = f"{passed} of" if passed < len(statuses) else "All" if passed > 2 else "Both"
        count = "" if share == "Both" else f" {len(statuses)}"
        yield f"{share}{count} implementations passed their checks."


def skips(run: Run) -> Iterator[str]:
    """Yield a sentence for each of the commonest reasons, with the code that it concerned."""
    rows = _asked_rows(run)
    measured = {(row["primitive"], row["implementation"]) for row in rows if row["status"] == "ok"}
    measured_names = {name for _, name in measured}
    reasons: dict[str, dict[str, None]] = {}
    features: dict[str, None] = {}
    for row in (row for row in rows if row["status"] == "skipped"):
        name, reason = row["implementation"], row["detail"]
        if (row["primitive"], name) in measured:
            name = f"some cases of {row['primitive']}/{name}"
        elif name in measured_names:
            name = f"{row['primitive']}/{name}"
        if reason.startswith(_LACKS):
            features |= dict.fromkeys(reason.removeprefix(_LACKS).split(", "))
            reason = _LACKS
        reasons.setdefault(reason, {})[name] = None
    for reason, names in list(reasons.items())[:_MOST_REASONS]:
        whole = _LACKS + ", ".join(sorted(features)) if reason == _LACKS else reason
        yield f"Skipped {_listed(names)}: {whole.rstrip('.')}."
    if (others := len(reasons) - _MOST_REASONS) > 0:
        yield f"The report has {others} more reason{'s' * (others > 1)} why cases were skipped."


def _asked_rows(run: Run) -> list[dict[str, str]]:
    helpers = helper_subjects(run)
    return [
        row
        for row in records(run.summary)
        if (row["primitive"], row["operation"]) not in helpers or row["status"] == "failed"
    ]


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    if len(every) > _MOST_NAMES:
        return f"{', '.join(every[: _MOST_NAMES - 1])} and {len(every) - _MOST_NAMES + 1} more"
    return ", ".join(every)
