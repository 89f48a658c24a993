"""pqbatch list"""

import json
from typing import Annotated, Any

import typer

from pqbatch.cli import options
from pqbatch.cli.list_tables import family_lines, implementation_lines
from pqbatch.errors import exit_status
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.execution import Executor


def command(
    patterns: options.Patterns = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every detail of each implementation, as JSON.")
    ] = False,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """Show what there is, and what runs on this machine.

    With no PATTERN it prints a line for each family of parameter sets. With one it prints a row for
    each implementation, with its lanes (the items that it works on side by side) and its knobs (its
    settings).
    """
    catalog = options.open_catalog(target, emulator, timeout, patterns or options.EVERYTHING)
    with Executor(catalog.launch) as executor:
        obstacles = {
            each: catalog.why_not_runnable(each) or executor.why_not_created(each.configure())
            for each in catalog.select(patterns or [])
        }
    if as_json:
        print(json.dumps([_describe(*each, catalog) for each in obstacles.items()], indent=2))
    else:
        lines = implementation_lines if patterns else family_lines
        print("\n".join(lines(obstacles, catalog)))
    return exit_status(catalog.load_faults)


def _describe(implementation: Implementation, reason: str, catalog: Catalog) -> dict[str, Any]:
    plugin = implementation.plugin
    return {
        "primitive": implementation.primitive,
        "implementation": implementation.name,
        "kind": implementation.kind.name,
        "lanes": implementation.lanes,
        "built": not plugin.unbuilt,
        "runnable": not reason,
        "reason": reason or None,
        "cpu_features": implementation.cpu_features,
        "claims_constant_time": implementation.constant_time,
        "baseline": implementation.baseline,
        "warning": catalog.primitive(implementation.primitive).warning or None,
        "operations": {
            name: {
                "timed": operation.timed,
                "max_batch": operation.max_batch or None,
                "inputs": {each.name: each.size for each in operation.inputs},
                "secret": [f.name for f in operation.inputs + operation.outputs if f.secret],
                "outputs": {each.name: each.size for each in operation.outputs},
            }
            for name, operation in implementation.operations.items()
        },
        "knobs": {
            name: {
                "help": knob.help,
                "choices": knob.choices or None,
                "range": None if knob.choices else [knob.minimum, knob.maximum],
                "default": knob.spell(knob.default),
            }
            for name, knob in implementation.knobs.items()
        },
        "plugin": str(plugin.path),
        "build": plugin.build,
        "compiler": plugin.compiler,
        "flags": plugin.flags,
    }
