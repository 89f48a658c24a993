"""Where the harness and its runners run."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from pqbatch.base.cores import held_to, measuring_cpus


@contextmanager
def on_one_cpu(cpu: int | None = None) -> Iterator[list[int]]:
    """Hold this process and those that it starts to one CPU, by default the one that it is on.

    A virtual CPU that has slept may wake on a busier core of its host, and every time would then
    be too high. With all the work on one, that one never sleeps. Yields the CPUs that were allowed
    before, which a Bench can give back to plug-ins. All of them are of one kind of core.
    """
    allowed = measuring_cpus()
    with held_to(allowed):  # the kernel moves it off any other kind, to a CPU of its choice
        cpu = ctypes.CDLL(None).sched_getcpu() if cpu is None else cpu
        with held_to([cpu] if cpu in allowed else allowed):
            yield allowed
