"""Whether figures from two runs measure the same thing."""

from pqbatch.results.columns import UNKNOWN_MACHINE
from pqbatch.results.environment import sources, unlike_counters
from pqbatch.results.reading import Run, clock_of

# What makes another machine of a processor with the same name.
_TRAITS = {"architecture": "architectures", "features": "CPU features", "gpu": "GPUs"}


def why_other_measure(first: Run, second: Run) -> str:
    """Say how the runs differ in what they measured, on whatever machines; empty if not at all."""
    if first.is_rehearsal != second.is_rehearsal:
        return "one is a rehearsal with a stand-in and the other a real measurement"
    tools = [run.environment.get("imported", {}).get("tool", "pqbatch") for run in (first, second)]
    if tools[0] != tools[1]:
        return f"one was measured by {tools[0]} and the other by {tools[1]}"
    if (ours := clock_of(first.summary)) != (theirs := clock_of(second.summary)):
        return f"one is in {ours} and the other in {theirs}"
    return ""


def why_other_machine(first: Run, second: Run) -> str:
    """Say why two runs of one machine each are not of the same one; empty if they are."""
    described = [run.machine for run in (first, second)]
    in_rows = [next(iter(run.summary["machine"]), "") for run in (first, second)]
    for ours, theirs in (in_rows, [each.get("cpu") for each in described]):
        if ours != theirs:
            return f"they are from different CPUs, {ours} and {theirs}"
    for key, traits in _TRAITS.items():
        if described[0].get(key) != described[1].get(key):
            return f"their machines have different {traits}"
    if first.is_counted and (counters := unlike_counters(*described)):
        return f"one was counted by {counters[0]} and the other by {counters[1]}"
    return ""


def slice_kind(run: Run) -> str:
    """Return what a run's slices are. A single call carries more of the clock's own cost."""
    selections = (source.get("selection") or [] for source in sources(run.environment))
    kinds = {"single calls" if "--per-call" in words else "about 1 ms" for words in selections}
    return " or ".join(sorted(kinds))


def machine_name(run: Run) -> str:
    """Return the name of the machine of a run that has one."""
    return str(run.machine.get("cpu") or next(iter(run.summary["machine"]), "") or UNKNOWN_MACHINE)
