"""What environment.json says of a new run, and whether a stored run is the same one."""

from collections.abc import Iterable
from typing import Any

from pqbatch.base import paths
from pqbatch.base.text import text_of
from pqbatch.errors import command_line
from pqbatch.measure.request import Request
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation
from pqbatch.results.columns import INSTRUCTIONS, MEANS
from pqbatch.results.environment import Environment, new_environment, now, unlike_counters


def describe_run(
    request: Request, seed: int, catalog: Catalog, implementations: Iterable[Implementation]
) -> Environment:
    plugins: dict[str, Any] = {}
    warnings = {}
    for implementation in implementations:
        plugin = implementation.plugin
        facts: dict[str, Any] = {
            "sha256": plugin.sha256,
            "compiler": plugin.compiler,
            "flags": plugin.flags,
            "source": plugin.source or None,
            "knob_defaults": {},
        }
        plugins.setdefault(plugin.build, facts)["knob_defaults"][str(implementation)] = {
            name: knob.spell(knob.default) for name, knob in implementation.knobs.items()
        }
        if warning := catalog.primitive(implementation.primitive).warning:
            warnings[implementation.primitive] = warning
    options = [] if request.command else catalog.launch.options()
    revision = paths.native(catalog.launch.target) / "revision"
    return {
        **new_environment(),
        "source_revision": text_of(revision).strip() or None,
        "command": command_line([*(request.command or request.words()), "--seed", seed, *options]),
        "selection": request.selection(),
        "metric": request.metric,
        "method": MEANS,
        "seed": seed,
        "started": now(),
        "finished": None,
        "machine": catalog.machine.describe(),
        "plugins": plugins,
        "warnings": warnings,
    }


def why_not_resumable(stored: Environment, present: Environment) -> str:
    """Say what would make new samples unlike the stored ones; empty if nothing."""
    if stored.get("selection") != present["selection"] or stored.get("seed") != present["seed"]:
        return f"it was made by another command: {stored.get('command')}"
    if stored.get("method") != present["method"] and not stored.get("finished"):
        return (
            "it was begun by an earlier method; `report` shows what it has, and a new run the rest"
        )
    if (cpu := stored.get("machine", {}).get("cpu")) != present["machine"]["cpu"]:
        return f"it was made on another machine: {cpu}"
    counters = unlike_counters(stored.get("machine", {}), present["machine"])
    if present["metric"] == INSTRUCTIONS and counters:
        return f"its instructions were counted by {counters[0]}"
    if changed := stored.get("plugins", {}).keys() ^ present["plugins"].keys():
        return f"its plug-ins have changed: {', '.join(sorted(changed))}"
    return ""
