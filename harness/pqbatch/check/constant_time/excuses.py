"""Decides whether a leak happens only within functions that the user has allowed."""

import fnmatch
from collections.abc import Iterable

from pqbatch.check.constant_time.call_graph import read_call_graph
from pqbatch.check.constant_time.leaks import Allowances, Frame, Leak, Place, frames_at


def excusing_globs(leak: Leak, allowances: Allowances) -> set[str]:
    """Return the allowances that excuse it, or none.

    One report may stand for several stacks, so a caller counts only if all of them have it.
    """
    if not allowances:
        return set()
    frames = [*leak.owners, *(leak.callers if leak.is_of_one_stack else ())]
    frames += [frame for place in leak.common_places for frame in frames_at(*place)]
    if (globs := _naming(frames, allowances)) or not leak.common_places:
        return globs
    # A function that ends by jumping to another is no longer on the stack, but its call is.
    plugin = leak.common_places[-1].file
    callees = read_call_graph(plugin).callees
    entered = (callees[at] for _, at in leak.common_places if at in callees)
    frames = [frames_at(plugin, function)[-1] for function in entered]
    return _naming(frames, allowances) or _on_every_way_to(leak.common_places[-1], allowances)


def _naming(frames: Iterable[Frame], allowances: Allowances) -> set[str]:
    """Return the first glob that names one of the functions, with or without the namespace."""
    names = [n for f in frames for n in (f.function, f.function.rpartition("::")[2])]
    return next(({glob} for glob in allowances if fnmatch.filter(names, glob)), set())


def _on_every_way_to(place: Place, allowances: Allowances) -> set[str]:
    """Return the allowances that the chains of calls to a place meet, if each chain meets one."""
    graph = read_call_graph(place.file)
    globs: set[str] = set()
    pending, seen = [graph.function_at(place.address)], set()
    while pending:
        if (function := pending.pop()) in seen:
            continue
        seen.add(function)
        if function in graph.entered_otherwise:
            return set()
        for call in graph.calls.get(function, ()):
            globs |= (named := _naming(frames_at(place.file, call), allowances))
            pending += [] if named else [graph.function_at(call)]
    return globs
