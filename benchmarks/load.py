"""Busy loops, for the benchmarks that are also taken on a loaded machine."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def busy_loops(count: int) -> Iterator[None]:
    """Keep so many CPUs busy, one loop on each."""
    with ExitStack() as stack:
        for cpu in sorted(os.sched_getaffinity(0))[:count]:
            # It ends with us even if we are killed, and has a session like any other job.
            loop = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(100_000))"
            command = [sys.executable, "-c", loop]
            spinner = stack.enter_context(subprocess.Popen(command, start_new_session=True))
            stack.callback(spinner.kill)
            os.sched_setaffinity(spinner.pid, {cpu})
        yield
