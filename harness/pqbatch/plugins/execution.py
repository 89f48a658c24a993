"""Untimed calls of a plug-in, on poisoned outputs and between guard bytes."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum

import numpy as np

from pqbatch.base.progress import say
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.plugins import kinds
from pqbatch.plugins.descriptors import Configuration, Field, Operation
from pqbatch.plugins.randomness import Generator
from pqbatch.plugins.runner import Draw, Launch, Reply, Runner, RunnerError, Word

Values = Mapping[str, bytes]  # one item's fields, by name

OK, REJECTED, ERROR = range(3)
_STATUS_NAMES = {OK: "OK", REJECTED: "REJECTED", ERROR: "ERROR", -1: "unset"}
_UNSET_STATUS = -1
_UNSET_LENGTH = (1 << 64) - 1
# Odd, so that items meet every alignment.
_GUARD_BYTES = 67
_MAX_DRAW_BYTES = 64 << 20
_DEVICE_GRACE_S = 2

_known_to_print: set[str] = set()


class _Delegated(threading.local):
    seconds = 0.0


_delegated = _Delegated()


def work_s() -> float:
    """Return the processor time of this thread, with that of the calls it has had runners make."""
    return time.thread_time() + _delegated.seconds


class Calling(Enum):
    """How items are handed over; see runner/execute.h."""

    TOGETHER = "execute"
    SINGLY = "execute-each"
    # A series of calls of one size, on one state.
    FIRST = "execute-first"
    IN_PLACE = "execute-in-place"
    MOVED = "execute-moved"


@dataclass(frozen=True)
class Result:
    """What became of one item."""

    status: int
    outputs: dict[str, bytes]
    draws: tuple[int, ...] = ()  # the lengths of its requests for randomness
    unwritten: frozenset[str] = frozenset()  # outputs that still hold all their poison


def status_name(status: int) -> str:
    return _STATUS_NAMES.get(status, str(status))


def capacity(output: Field, items: Sequence[Values]) -> int:
    """Return the room that the ABI promises an output."""
    extra = max(len(item["msg"]) for item in items) if output.name == "sm" else 0
    return output.size + extra


class _BreachError(Exception):
    """The plug-in touched what was not its own. The message is the evidence."""


class _Column:
    """One field of a batch: poison, with each input laid in it."""

    def __init__(
        self, field: Field, count: int, room: int, spare_rows: int, poison: np.random.Generator
    ) -> None:
        self.field = field
        self.count = count
        self.room = room
        self.pitch = room + _GUARD_BYTES
        self.rows = 1 if field.shared else count
        # With no spare rows the last item ends at the runner's inaccessible page.
        self.image = bytearray(poison.bytes((self.rows + spare_rows) * self.pitch))
        self.lengths = np.full(count + spare_rows if field.variable else 0, _UNSET_LENGTH, "=u8")

    def start(self, row: int) -> int:
        return row * self.pitch + _GUARD_BYTES

    def fill(self, values: Sequence[bytes]) -> None:
        for row, value in enumerate(values[: self.rows]):
            self.image[self.start(row) : self.start(row) + len(value)] = value
        self.lengths[:] = [len(value) for value in values] if self.field.variable else []

    def words(self) -> list[Word]:
        stride = 0 if self.field.shared else self.pitch
        return [bytes(self.image), _GUARD_BYTES, stride, self.room, self.lengths.tobytes()]

    def require_intact(self, image: bytes, writable_rows: int) -> None:
        if self.image == image:
            return
        changed = np.frombuffer(image, np.uint8) != np.frombuffer(self.image, np.uint8)
        changed.reshape(-1, self.pitch)[:writable_rows, _GUARD_BYTES:] = False
        if not changed.any():
            return
        position = int(changed.argmax()) - _GUARD_BYTES
        item = max(position, 0) // self.pitch
        byte = position - item * self.pitch
        place = f"item {item}, {kinds.field_title(self.field.name)} byte {byte}"
        if item >= self.rows:
            raise _BreachError(f"{place}: written, but the last item is {self.rows - 1}")
        if 0 <= byte < self.room:
            raise _BreachError(f"{place}: an input was changed")
        raise _BreachError(f"{place}: a guard byte was written; the field has {self.room} bytes")

    def read(self, reply: Reply, statuses: Sequence[int]) -> list[bytes]:
        """Return each item's output, empty where its status is not OK."""
        image, lengths = reply.raw(), np.frombuffer(reply.raw(), "=u8")
        self.require_intact(image, self.count)
        values = []
        for item, status in enumerate(statuses):
            length = int(lengths[item]) if self.field.variable else self.room
            if status == OK and length > self.room:
                shown = "left unset" if length == _UNSET_LENGTH else f"{length}, past {self.room}"
                raise _BreachError(f"item {item}, length of {self.field.name}: {shown}")
            values.append(image[self.start(item) : self.start(item) + length * (status == OK)])
        return values

    def is_poison(self, item: int, value: bytes) -> bool:
        return bool(value) and self.image.startswith(value, self.start(item))


def _input_column(given: Field, items: Sequence[Values], poison: np.random.Generator) -> _Column:
    values = [item[given.name] for item in items]
    room = max(map(len, values))
    if not given.variable and {len(value) for value in values} != {given.size}:
        raise _BreachError(f"it declares {given.size} bytes of {given.name}, not {room}")
    column = _Column(given, len(items), room, 0, poison)
    column.fill(values)
    return column


class Executor(AbstractContextManager["Executor"]):
    """Runs one implementation in a process of its own, started anew if it dies."""

    def __init__(self, launch: Launch, seed: int = 0) -> None:
        self._launch = launch
        self._runner: Runner | None = None
        self._seed = seed
        self.is_on_device = False  # known once a call has been made
        # By operation.
        self._seconds_per_item: dict[str, float] = {}
        self._cpu_s: defaultdict[str, float] = defaultdict(float)
        self._items: Counter[str] = Counter()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._runner:
            # compute-sanitizer takes a process that was killed for one that crashed.
            self._runner.close(_DEVICE_GRACE_S * self.is_on_device)
        self._runner = None

    def another(self) -> "Executor":
        return Executor(self._launch, self._seed)

    def successor(self) -> "Executor":
        """Return another, to which this one's process passes."""
        other = self.another()
        other._runner, other.is_on_device, self._runner = self._runner, self.is_on_device, None
        return other

    def item_s(self, operation: Operation) -> float:
        """Return the mean time that a processor or a device has spent on its items so far."""
        name = kinds.plain_name(operation.name)
        return self._cpu_s[name] / max(1, self._items[name])

    def why_not_created(self, configuration: Configuration) -> str:
        """Have the plug-in set up for one item, which is when it looks for its device."""
        operation = next(iter(configuration.implementation.operations.values()))
        try:
            self._started().ask(["create", *configuration.selection(operation)])
        except (RunnerError, UnavailableError) as reason:
            self.close()
            return str(reason)
        return ""

    def run(
        self,
        configuration: Configuration,
        operation: Operation,
        items: Sequence[Values],
        sources: Sequence[Generator | int],
        calling: Calling = Calling.TOGETHER,
    ) -> list[Result]:
        """Run the items. An item's source is a generator, or a seed for the timing stream."""
        culprit = str(configuration.implementation)
        at_size = f"at batch size {1 if calling is Calling.SINGLY else len(items)}"
        try:
            return self._run(configuration, operation, items, sources, calling)
        except RunnerError as error:
            self.close()
            raise FaultError(culprit, f"{operation.name} {error} {at_size}") from None
        except _BreachError as breach:
            self.close()
            what = f"{operation.name} goes outside its bounds {at_size}"
            raise FaultError(culprit, what, str(breach)) from None
        except UnavailableError:
            self.close()
            raise

    def _run(
        self,
        configuration: Configuration,
        operation: Operation,
        items: Sequence[Values],
        sources: Sequence[Generator | int],
        calling: Calling,
    ) -> list[Result]:
        count, spare_rows = len(items), configuration.implementation.lanes
        # From the seed and size alone, so that a failure's command repeats it byte for byte.
        poison = np.random.default_rng([self._seed, count])
        inputs = [_input_column(given, items, poison) for given in operation.inputs]
        outputs = [
            _Column(made, count, capacity(made, items), spare_rows, poison)
            for made in operation.outputs
        ]
        draws: list[list[int]] = [[] for _ in items]

        def draw(item: int, length: int) -> bytes:
            source = sources[item]
            if isinstance(source, int) or length > _MAX_DRAW_BYTES:
                raise _BreachError(f"item {item} of {count} asked for {length} random bytes")
            draws[item].append(length)
            return source.draw(length)

        request = [
            calling.value,
            *configuration.selection(operation),
            count,
            np.full(count + spare_rows, _UNSET_STATUS, np.int32).tobytes(),
            np.array([seed for seed in sources if isinstance(seed, int)], np.uint64).tobytes(),
            *(word for column in inputs + outputs for word in column.words()),
        ]
        reply = self._ask(request, operation, count, draw)
        self._warn_if_it_prints(str(configuration.implementation))

        statuses = np.frombuffer(reply.raw(), np.int32).tolist()
        if any(status != _UNSET_STATUS for status in statuses[count:]):
            raise _BreachError(f"a status was written past the last item, {count - 1}")
        for column in inputs:
            column.require_intact(reply.raw(), writable_rows=0)
            reply.raw()
        made = [(column, column.read(reply, statuses[:count])) for column in outputs]
        return [
            Result(
                statuses[item],
                {column.field.name: values[item] for column, values in made},
                tuple(draws[item]),
                frozenset(c.field.name for c, values in made if c.is_poison(item, values[item])),
            )
            for item in range(count)
        ]

    def _warn_if_it_prints(self, name: str) -> None:
        # An emulator's or a tool's own remarks cannot be told from the plug-in's.
        if self._launch.emulator or self._launch.tool or name in _known_to_print:
            return
        if self._runner and (line := self._runner.last_printed()):
            _known_to_print.add(name)
            say(f"warning: {name} prints, and its times will include that; its last line: {line}")

    def _started(self) -> Runner:
        self._runner = self._runner or Runner(self._launch, hears_stdout=True, measures=False)
        return self._runner

    def _ask(self, request: Sequence[Word], operation: Operation, count: int, draw: Draw) -> Reply:
        runner = self._started()
        runner.make_room(sum(len(word) for word in request if isinstance(word, bytes)))
        name = kinds.plain_name(operation.name)
        started, cpu_before_s = time.monotonic(), runner.cpu_s()
        slowest_s = self._seconds_per_item.get(name, operation.expected_item_s)
        reply = runner.ask(request, count * slowest_s, draw)
        # The slowest so far, since a spoiled item may be refused at once.
        self._seconds_per_item[name] = max(slowest_s, (time.monotonic() - started) / count)
        device_s = reply.last_number() / 1e9
        self.is_on_device |= device_s > 0
        cpu_s = max(runner.cpu_s() - cpu_before_s, device_s)
        _delegated.seconds += cpu_s
        self._cpu_s[name] += cpu_s
        self._items[name] += count
        return reply
