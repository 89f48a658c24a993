"""What the tests' commands leave out. Each would take most of a run of toy plug-ins."""

import sys
from dataclasses import dataclass
from pathlib import Path

from pqbatch import cli
from pqbatch.base import paths
from pqbatch.check import allowance


def leave_no_time_for_checking():
    allowance.SPOILING_S = allowance.WHOLE_SPOILING_S = allowance.REST_S = 0


@dataclass
class Shortcuts:
    blank_pictures: bool = True  # our code still draws each plot, but matplotlib renders none
    few_inputs: bool = True  # and simulated requests, and only the planned processes
    no_built_ins: bool = False
    least_check: bool = True  # none of the parts that share a time, unless --thorough asks for all

    def command(self):
        """Return what stands for `pqbatch` on a command line."""
        return [sys.executable, __file__, *(str(int(each)) for each in vars(self).values())]

    def run(self, arguments):
        if self.blank_pictures and "matplotlib.figure" in sys.modules:  # as it is in a fork
            from matplotlib.figure import Figure
            from matplotlib.layout_engine import ConstrainedLayoutEngine

            Figure.savefig = ConstrainedLayoutEngine.execute = lambda *_, **__: None
        if self.few_inputs:
            from pqbatch.measure import budget, dealing
            from pqbatch.serving import queue

            queue.REQUESTS = 10_000
            dealing.MOST_ITEMS, dealing.USUAL_DEAL_S = 33, dealing.DEAL_S
            budget.PRECISE_ENOUGH = ((budget.PLANNED_PROCESSES, float("inf")),)
        if "--per-call" not in arguments:
            from pqbatch.measure import budget

            # The least that yields ratios, however busy the machine is.
            budget.allot = lambda groups, _: {n: g.ample_efforts[-1] for n, g in groups.items()}
        if self.least_check:
            leave_no_time_for_checking()
        if self.no_built_ins:
            paths.built_in_plugins = lambda target="": Path(__file__).with_name("absent")
        sys.argv = ["pqbatch", *arguments]
        cli.main()


if __name__ == "__main__":
    Shortcuts(*map(int, sys.argv[1:5])).run(sys.argv[5:])
