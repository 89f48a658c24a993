"""All that one configuration is put through, beside the oracles of its operations."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pqbatch.check import allowance, crafted, messages
from pqbatch.check.allowance import TimedPart
from pqbatch.check.batches import Batches, edge_sizes, lanes_to_spoil
from pqbatch.check.every_bit import EveryBit
from pqbatch.errors import FaultError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration
from pqbatch.plugins.primitives import Primitive

# The batch in which each position in turn has the only spoiled item.
_LONE_ITEM_BATCH = 67
# Of the time for an implementation. A device is tuned over dozens of settings.
_FURTHER_SETTINGS_SHARE = 1 / 8


@dataclass(frozen=True)
class Depth:
    sizes: Sequence[int] = ()  # in place of the edge sizes
    is_thorough: bool = False  # no part of the check stops for want of time
    # Leaves out untimed operations, and the tests that timing makes at its own sizes.
    timed_only: bool = False
    # For the configurations that it names, the only operations that will be timed.
    operations: Mapping[Configuration, Collection[str]] = field(default_factory=dict)


class Examination:
    def __init__(
        self,
        by_operation: Mapping[str, Batches],
        scheme: Primitive,
        seed: int,
        depth: Depth,
        is_further_setting: bool,
    ) -> None:
        """The last says that it runs on a device, and has had its time under another setting."""
        self._is_further_setting = is_further_setting and not depth.is_thorough
        self._by_operation = by_operation
        self.tested = [each for each in by_operation.values() if _is_needed(each, depth)]
        self._scheme = scheme
        self._seed = seed
        self._depth = depth
        self._sweeps: list[EveryBit] = []
        self._trials: list[crafted.CraftedItems] = []
        self.options: list[object] = []  # with which `check` meets the fault again

    @property
    def spoiled(self) -> tuple[int, int]:
        return sum(each.done for each in self._sweeps), sum(each.total for each in self._sweeps)

    @property
    def input_checks(self) -> dict[str, dict[str, bool]]:
        found: dict[str, dict[str, bool]] = {}
        for trial in (each for each in self._trials if each.case.input_check):
            checks = found.setdefault(trial.batches.operation.name, {})
            name = trial.case.input_check
            checks[name] = checks.get(name, True) and not trial.is_check_omitted
        return found

    def check_lanes(self) -> None:
        """Enough for a reference, each of whose further answers is set beside another's."""
        for batches in self.tested:
            self._check_sizes(batches)

    def check_in_depth(self) -> None:
        self.options = ["--batch", ",".join(map(str, self._depth.sizes))] * bool(self._depth.sizes)
        spoiling, rest = [], []
        # Any one bit may be all that a KEM's comparison misses, where a verifier hashes most bytes.
        is_kem = self._scheme.kind is kinds.KEM
        for case in self._scheme.crafted:
            trials = crafted.trials(case, self._by_operation)
            for trial in (each for each in trials if each.batches in self.tested):
                trial.begin()
                self._trials.append(trial)
                items = trial.items_left(self._depth.is_thorough)
                spoiling.append(TimedPart(trial.steps(items), _item_s(trial.batches), items))
        for batches in (each for each in self.tested if each.operation.timed):
            sweep = EveryBit(batches, self._scheme, self._seed, self._depth.is_thorough)
            self._sweeps.append(sweep)
            spoiling.append(TimedPart(sweep.once(), _item_s(batches), sweep.total))
            # A form with a shared key is unlikely to compare by other code than the plain one.
            again = sweep.total_in_other_places * (is_kem and not batches.operation.shared_inputs)
            rest += [
                TimedPart(sweep.in_other_places(), _item_s(batches), again),
                *self._begin(batches),
            ]
        self._share(
            spoiling, allowance.SPOILING_S, allowance.WHOLE_SPOILING_S / (1 if is_kem else 2)
        )
        self._share(rest, allowance.REST_S, 2 * allowance.REST_S)

    def _share(self, parts: Sequence[TimedPart], seconds: float, to_finish_s: float = 0) -> None:
        if self._is_further_setting:
            seconds, to_finish_s = _FURTHER_SETTINGS_SHARE * seconds, 0
        try:
            allowance.share(parts, math.inf if self._depth.is_thorough else seconds, to_finish_s)
        except FaultError:
            # Another run may not get as far.
            spent_s = sum(part.spent_s for part in parts)
            self.options += ["--thorough"] * (spent_s > 0.75 * seconds)
            raise

    def _begin(self, batches: Batches) -> Iterator[TimedPart]:
        """Do what is done whatever it takes, and yield the rest."""
        if messages.takes_messages(batches) and not batches.configuration.output_settings():
            messages.check_long_message(batches)
        item_s, new_item_s = _item_s(batches), _item_s(batches, with_inputs=True)
        if self._is_costly(batches):
            yield TimedPart(batches.in_series(), new_item_s)
        else:
            _do_all(batches.in_series())
        yield TimedPart(batches.at_large_sizes(), item_s)
        if not self._is_further_setting:  # each step starts the device anew
            yield TimedPart(batches.after_like_keys(), new_item_s)
        if not self._depth.timed_only:
            yield TimedPart(batches.alone_in_every_position(_LONE_ITEM_BATCH), item_s)
            yield TimedPart(batches.on_fresh_items(), new_item_s)
        if messages.takes_messages(batches):
            yield TimedPart(messages.message_lengths(batches), new_item_s)

    def _is_costly(self, batches: Batches) -> bool:
        return self._scheme.is_costly(batches.operation.name)

    def _check_sizes(self, batches: Batches) -> None:
        lanes, chosen = batches.lanes, self._depth.sizes
        # Further interfaces and knobs that change the output run the same lanes on other bytes.
        secondary = not batches.operation.timed or bool(batches.configuration.output_settings())
        if chosen:
            sizes = chosen
        elif self._is_costly(batches):
            sizes = [1 if secondary else 2]
        else:
            sizes = [lanes + 1] if secondary else edge_sizes(lanes)
        sizes = sorted(set(map(batches.fitting, sizes)))
        # A lone item, a partial group, and a full group with a tail: each may have its own code.
        in_each_lane = sizes if chosen else [1, 2, lanes - 1, min(lanes + 1, sizes[-1])]
        for size in sizes:
            self.options = ["--batch", size]
            if self._is_costly(batches) and size > 1 and not chosen:
                batches.compare(examples := batches.honest(size))
                batches.spoil_in_turn(examples[:1], [0])  # a neighbour would cost seconds each time
            else:
                batches.at_size(size, spoil_each_lane=size in in_each_lane)
            if len(lanes_to_spoil(size, lanes)) < size and (chosen or size == lanes):
                _do_all(batches.in_every_position(size))


def _is_needed(batches: Batches, depth: Depth) -> bool:
    """A judge is trusted by others, and its operations prove one another, so all are needed."""
    is_judge = batches.oracle.reference.implementation is batches.configuration.implementation
    timed = depth.operations.get(batches.configuration)
    return is_judge or timed is None or batches.operation.name in timed


def _item_s(batches: Batches, with_inputs: bool = False) -> float:
    operation = batches.operation
    return batches.executor.item_s(operation) + batches.oracle.item_s(operation, with_inputs)


def _do_all(steps: Iterator[int]) -> None:
    for _ in steps:
        pass
