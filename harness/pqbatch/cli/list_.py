"""pqbatch list"""

import json
from typing import Annotated, Any

import typer

from pqbatch.cli import options
from pqbatch.errors import exit_status
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Implementation, Knob
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import spell_warnings
from pqbatch.report.table import Table, terminal_lines


def command(
    patterns: options.Patterns = None,
    as_json: Annotated[bool, typer.Option("--json", help="Every detail, as JSON.")] = False,
    target: options.Target = "",
    emulator: options.Emulator = "",
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> int:
    """What is there, and whether it can run here."""
    catalog = options.open_catalog(target, emulator, timeout, patterns or options.EVERYTHING)
    with Executor(catalog.launch) as executor:
        obstacles = {
            each: catalog.why_not_runnable(each) or executor.why_not_created(each.configure())
            for each in catalog.select(patterns or [])
        }
    if as_json:
        print(json.dumps([_describe(*each, catalog) for each in obstacles.items()], indent=2))
    else:
        print("\n".join(terminal_lines(_table(obstacles, catalog))))
    return exit_status(catalog.load_faults)


def _table(obstacles: dict[Implementation, str], catalog: Catalog) -> Table:
    implementations = list(obstacles)
    rows = [
        [
            str(each),
            str(each.lanes),
            " ".join(name for name, operation in each.operations.items() if operation.timed),
            " ".join(each.knobs),
            _runs_here(each, obstacles[each]),
        ]
        for each in implementations
    ]
    knobs = (knob for each in implementations for knob in each.knobs.values())
    primitives = (catalog.primitive(each.primitive) for each in implementations)
    notes = [*map(_knob_note, knobs), *spell_warnings({p.name: p.warning for p in primitives})]
    notes += _unbuilt_notes(implementations)
    headings = ["implementation", "lanes", "operations", "knobs", "runs here"]
    return Table(f"On {catalog.machine.cpu}", headings, "lrlll", rows, [*dict.fromkeys(notes)])


def _runs_here(implementation: Implementation, obstacle: str) -> str:
    if implementation.plugin.unbuilt:
        return "no: not built"  # the whole reason is too long for a cell, and is a note
    return f"no: {obstacle}" if obstacle else "yes"


def _unbuilt_notes(implementations: list[Implementation]) -> list[str]:
    names: dict[str, dict[str, None]] = {}
    for each in implementations:
        if each.plugin.unbuilt:
            names.setdefault(each.plugin.unbuilt, {})[each.name] = None
    return [f"{', '.join(listed)}: {reason}" for reason, listed in names.items()]


def _knob_note(knob: Knob) -> str:
    values = "|".join(knob.choices) or f"{knob.minimum}..{knob.maximum}"
    return f"--knob {knob.name}={values} (default {knob.spell(knob.default)}): {knob.help}"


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
