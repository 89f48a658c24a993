"""Where the harness and its runners run."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def on_one_cpu(cpu: int | None = None) -> Iterator[list[int]]:
    """Hold this process and those that it starts to one CPU, by default the one that it is on.

    A virtual CPU that has slept may wake on a busier core of its host, and every time would then
    be too high. With all the work on one, that one never sleeps. Yields the CPUs that were allowed
    before, which a Bench can give back to plug-ins.
    """
    allowed = os.sched_getaffinity(0)
    cpu = ctypes.CDLL(None).sched_getcpu() if cpu is None else cpu
    os.sched_setaffinity(0, {cpu} & allowed or allowed)
    try:
        yield sorted(allowed)
    finally:
        os.sched_setaffinity(0, allowed)
