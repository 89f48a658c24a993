"""Lets a reference judge code whose secret key is a seed: the randomness of its keygen."""

from collections.abc import Sequence
from dataclasses import replace

from pqbatch.plugins.descriptors import Configuration, Operation
from pqbatch.plugins.execution import Calling, Executor, Result, Values
from pqbatch.plugins.randomness import Generator, Supply, timed_stream


class SeedKeys:
    """Runs a configuration that `expands_seeds`, as if its own secret keys were those seeds."""

    def __init__(self, executor: Executor, judge: Configuration) -> None:
        self._executor, self._judge = executor, judge

    def run(
        self, operation: Operation, items: Sequence[Values], sources: Sequence[Generator | int]
    ) -> list[Result]:
        if operation.name != "keygen":
            return self._run(operation, self.expanded(items), sources)
        length = self._judge.expands_seeds
        seeds = [timed_stream(s, length) if isinstance(s, int) else s.draw(length) for s in sources]
        pairs = zip(seeds, self._key_pairs(seeds), strict=True)
        return [replace(pair, outputs=pair.outputs | {"sk": seed}) for seed, pair in pairs]

    def expanded(self, items: Sequence[Values]) -> list[Values]:
        seeds = list(dict.fromkeys(item["sk"] for item in items if "sk" in item))
        pairs = dict(zip(seeds, self._key_pairs(seeds) if seeds else (), strict=True))
        return [
            {**item, "sk": pairs[item["sk"]].outputs["sk"]} if "sk" in item else item
            for item in items
        ]

    def _key_pairs(self, seeds: Sequence[bytes]) -> list[Result]:
        keygen = self._judge.implementation.operations["keygen"]
        return self._run(keygen, [{}] * len(seeds), list(map(Supply, seeds)))

    def _run(
        self, operation: Operation, items: Sequence[Values], sources: Sequence[Generator | int]
    ) -> list[Result]:
        return self._executor.run(self._judge, operation, items, sources, Calling.SINGLY)
