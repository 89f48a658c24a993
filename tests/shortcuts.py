"""What a forked command leaves out. Each would take most of a run of toy plug-ins."""

from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from pqbatch import paths
from pqbatch.timing import workload


@dataclass
class Shortcuts:
    blank_pictures: bool = True  # our code still draws each plot, but matplotlib renders none
    few_inputs: bool = True
    no_built_ins: bool = False

    def take(self):
        if self.blank_pictures:
            Figure.savefig = ConstrainedLayoutEngine.execute = lambda *_, **__: None
        if self.few_inputs:
            workload._MOST_ITEMS = workload._SOME_ITEMS
        if self.no_built_ins:
            paths.built_in_plugins = lambda target="": Path(__file__).with_name("absent")
