"""pqbatch check --constant-time"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from multiprocessing.pool import ThreadPool

from pqbatch.base.progress import say, stage
from pqbatch.base.text import one_line
from pqbatch.check.constant_time.audit import (
    AuditFinding,
    Auditor,
    Builders,
    Scope,
    claims_constant_time,
    why_not_followable,
)
from pqbatch.cli.status_lines import print_status
from pqbatch.errors import ExitStatus, UnavailableError, command_line, unknown_name
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration
from pqbatch.plugins.machine import usable_cores

_MOST_PLACES = 12


def check_constant_time(
    catalog: Catalog, configurations: Sequence[Configuration], scope: Scope
) -> int:
    known = {name for each in configurations for name in each.implementation.operations}
    for name in set(scope.operations) - known:
        raise unknown_name("operation", name, known)
    builders = Builders()
    width = max((len(str(each)) for each in configurations), default=0)
    by_primitive = [
        list(group) for _, group in groupby(configurations, lambda c: c.implementation.primitive)
    ]

    def audit_together(group: list[Configuration]) -> list[AuditFinding]:
        with Auditor(catalog, scope, builders) as auditor:
            return [auditor.audit(configuration) for configuration in group]

    counts: Counter[str] = Counter()
    allowed: dict[str, str] = {}
    unshown = 0
    with ThreadPool(usable_cores()) as pool:
        _build_ahead(pool, builders, catalog, configurations, scope)
        with stage("following secrets", len(by_primitive), "primitives") as progress:
            results = pool.imap(audit_together, by_primitive)
            for group in by_primitive:
                progress.begin(group[0].implementation.primitive)
                for finding in next(results):
                    _print_finding(finding, width)
                    counts[finding.status] += 1
                    allowed |= finding.allowed
                    unshown += _is_unshown(finding, catalog, scope)
    for glob, reason in allowed.items():
        print(one_line(f"allowed {glob}: {reason}"))
    for glob in scope.allowances.keys() - allowed.keys():
        say(f"warning: --allow {glob} excused nothing")
    print(
        f"{counts['ok']} ok, {counts['vartime']} variable time, {counts['failed']} failed, "
        f"{counts['skipped']} skipped (seed {scope.seed})"
    )
    if counts["failed"] or catalog.load_faults:
        return ExitStatus.WRONG
    if unshown or not (counts["ok"] or counts["vartime"]):
        which = f"{unshown} of the rows that this CPU can run" if unshown else "any row"
        say(f"inconclusive: nothing was shown of {which}")
        return ExitStatus.INCONCLUSIVE
    return ExitStatus.FINE


def _is_unshown(finding: AuditFinding, catalog: Catalog, scope: Scope) -> bool:
    """Say whether it was skipped, though it runs here and has an operation that was asked for."""
    implementation = finding.configuration.implementation
    is_asked = not scope.operations or bool(implementation.operations.keys() & scope.operations)
    runs_here = not why_not_followable(implementation, catalog)
    return finding.status == "skipped" and is_asked and runs_here


def _build_ahead(
    pool: ThreadPool,
    builders: Builders,
    catalog: Catalog,
    configurations: Sequence[Configuration],
    scope: Scope,
) -> None:
    """Otherwise all the threads would wait for one and the same build."""
    needed = {
        each.plugin.path: builder
        for each in (configuration.implementation for configuration in configurations)
        if not why_not_followable(each, catalog)
        and (builder := builders.needed_by(each, scope.tool_for(each)))
    }
    if not needed:
        return
    with stage("building again", len(needed), "plug-ins") as progress:
        builds = pool.imap(lambda plugin: needed[plugin].build(plugin), needed)
        for plugin in needed:
            progress.begin(plugin.stem)
            with suppress(UnavailableError):  # each of its rows will say so
                next(builds)


def _print_finding(finding: AuditFinding, width: int) -> None:
    print_status(finding.status, str(finding.configuration), width, _remark(finding))
    if finding.fault:
        say(finding.fault.explain())
    elif finding.leaks:
        say("\n  ".join(_explain_leaks(finding)))


def _remark(finding: AuditFinding) -> str:
    if finding.fault:
        return finding.fault.headline
    if finding.leaks:
        return f"{finding.tool}: {next(iter(finding.leaks)).headline}"
    if finding.doubt:
        return finding.doubt
    parts = [f"{finding.tool}: {' '.join(finding.operations)}"]
    parts += [f"public divisions: {len(finding.divisions)}"] * bool(finding.divisions)
    parts += [f"allowed: {' '.join(finding.allowed)}"] * bool(finding.allowed)
    parts += ["it makes no claim"] * (not claims_constant_time(finding.configuration))
    return "; ".join(parts)


def _explain_leaks(finding: AuditFinding) -> list[str]:
    configuration = finding.configuration
    places: dict[object, str] = {}
    for leak, operation in finding.leaks.items():
        places.setdefault((leak.what, leak.owners[0].function), f"{operation}: {leak}")
    shown = list(places.values())[:_MOST_PLACES]
    shown += [f"and {len(places) - len(shown)} more functions"] * (len(places) > len(shown))
    if not claims_constant_time(configuration):
        return [f"{configuration} takes variable time, and does not claim otherwise", *shown]
    return [
        f"error: {configuration} claims constant time, and leaks",
        *shown,
        "If the value is public, declassify it, or give --allow FUNCTION=REASON.",
        f"To reproduce: {command_line(finding.repeat)}",
    ]
