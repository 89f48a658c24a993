"""The SUPERCOP checksum that wrapped code carries, at the end of its plug-in's `source`."""

import re
from dataclasses import dataclass

from pqbatch.check.kat import digests
from pqbatch.plugins.descriptors import Configuration, Plugin
from pqbatch.plugins.execution import Executor

_SPELLING = re.compile(
    rf"{digests.SMALL} ([0-9a-f]{{64}})(?: \(([1-9]\d?) to a call, step ([1-9]\d{{0,8}})\))?$"
)


@dataclass(frozen=True)
class PublishedChecksum:
    digest: str
    bundle: digests.Bundle

    def __str__(self) -> str:
        how = f" ({self.bundle.items} to a call, step {self.bundle.bare_factor})"
        return f"{digests.SMALL} {self.digest}{how * (self.bundle != digests.SINGLE)}"

    @staticmethod
    def of(plugin: Plugin) -> "PublishedChecksum | None":
        if not (found := _SPELLING.search(plugin.source)):
            return None
        return PublishedChecksum(found[1], digests.Bundle(int(found[2] or 1), int(found[3] or 1)))

    def require(self, executor: Executor, configuration: Configuration) -> None:
        digests.require_digest(
            executor, configuration, digests.SMALL, self.digest, bundle=self.bundle
        )
