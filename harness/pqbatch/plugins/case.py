"""One thing that is timed."""

import itertools
from dataclasses import dataclass
from functools import cached_property

from pqbatch.base.cores import core_kind, measuring_cpus
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.configurations import item_bytes
from pqbatch.plugins.descriptors import MESSAGE_BYTES, Configuration, Implementation, Operation


@dataclass(frozen=True)
class Case:
    configuration: Configuration
    operation_name: str
    batch: int
    threads: int = 1

    def __str__(self) -> str:
        return str(self.name)

    @cached_property
    def name(self) -> CaseName:
        owner, knobs = self.implementation, self.configuration.knob_text
        return CaseName(
            owner.primitive, owner.name, self.operation_name, self.batch, self.threads, knobs
        )

    @property
    def implementation(self) -> Implementation:
        return self.configuration.implementation

    @property
    def operation(self) -> Operation:
        return self.implementation.operations[self.operation_name]

    @property
    def message_bytes(self) -> int:
        return self.configuration.value(MESSAGE_BYTES)

    @property
    def item_bytes(self) -> int:
        return item_bytes(self.operation, self.message_bytes)

    def shares(self) -> list[int]:
        """Split the batch among the threads: in whole groups of lanes, if there are enough."""
        lanes = self.implementation.lanes
        unit = lanes if self.batch > lanes * (self.threads - 1) else 1
        units = -(-self.batch // unit)
        ends = [min(units * t // self.threads * unit, self.batch) for t in range(self.threads + 1)]
        return [end - start for start, end in itertools.pairwise(ends)]

    def obstacle(self) -> str:
        """Say why it cannot be measured on this machine; empty if it can."""
        if self.implementation.emulated:
            return "it only imitates other hardware, so its cost would mean nothing"
        if self.threads > (cpus := len(measuring_cpus())):
            alike = f" of the kind {kind.name}" if (kind := core_kind()) else ""
            return f"{self.threads} threads need as many CPUs, and there are {cpus}{alike}"
        if self.threads > self.batch:
            return f"a batch of {self.batch} cannot be split among {self.threads} threads"
        if 0 < self.operation.max_batch < max(self.shares()):
            return f"it takes batches of at most {self.operation.max_batch}"
        return ""

    def arguments(self) -> list[object]:
        """Return the words of `run` that select it."""
        axes = ["--op", self.operation_name, "--batch", self.batch, "--threads", self.threads]
        return [*self.configuration.arguments(), *axes]
