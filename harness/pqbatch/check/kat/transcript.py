"""A record of calls, by which a test that draws from one stream can still reach every lane.

Such a test is serial: an item's randomness starts where that of the item before it ended. So it
runs one item at a time, and the calls are then made again in batches, each with the bytes it drew.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from pqbatch.check.differences import compare_draws, difference
from pqbatch.check.kat.lanes import in_every_lane
from pqbatch.errors import FaultError
from pqbatch.plugins.descriptors import Configuration, Operation
from pqbatch.plugins.execution import Executor, Result, Values
from pqbatch.plugins.randomness import Generator, Supply


@dataclass(frozen=True)
class Call:
    record: int
    operation: Operation
    inputs: Values
    randomness: bytes
    result: Result


class _Tap:
    def __init__(self, source: Generator) -> None:
        self._source = source
        self.drawn = bytearray()

    def draw(self, length: int) -> bytes:
        taken = self._source.draw(length)
        self.drawn += taken
        return taken


class Transcript:
    """Stands in for an executor, and keeps what went through it."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self.calls: list[Call] = []
        self.record = 0  # that the next calls belong to

    def run(
        self,
        configuration: Configuration,
        operation: Operation,
        items: Sequence[Values],
        sources: Sequence[Generator],
    ) -> list[Result]:
        taps = [_Tap(source) for source in sources]
        results = self._executor.run(configuration, operation, items, taps)
        for item, tap, result in zip(items, taps, results, strict=True):
            inputs = {each.name: item[each.name] for each in operation.inputs}
            self.calls.append(Call(self.record, operation, inputs, bytes(tap.drawn), result))
        return results

    def replay_in_every_lane(self, configuration: Configuration) -> None:
        implementation = configuration.implementation
        for operation in dict.fromkeys(call.operation for call in self.calls):
            calls = [call for call in self.calls if call.operation is operation]
            for batch in in_every_lane(calls, implementation, [operation]):
                items = [call.inputs for call in batch]
                supplies = [Supply(call.randomness) for call in batch]
                results = self._executor.run(configuration, operation, items, supplies)
                expected = [call.result for call in batch]
                for item, (call, got) in enumerate(zip(batch, results, strict=True)):
                    if found := difference(got, call.result, expected):
                        raise FaultError(
                            str(implementation),
                            f"{operation.name} gives other answers at batch size {len(batch)}",
                            f"record {call.record} as item {item}, {found[0]}",
                            *found[1:],
                        )

    def first_difference(self, right: "Transcript") -> list[str]:
        """Return where these calls leave those of the reference, and how both drew until then."""
        for ours, theirs in zip(self.calls, right.calls, strict=False):
            if ours.operation.name != theirs.operation.name:
                break  # one signs in attached form and one does not
            draws = compare_draws(ours.result.draws, theirs.result.draws)
            if found := difference(ours.result, theirs.result):
                return [f"record {ours.record}, {ours.operation.name}, {found[0]}", draws]
            if ours.randomness != theirs.randomness:
                return [f"record {ours.record}, {ours.operation.name} drew other bytes", draws]
        return []
