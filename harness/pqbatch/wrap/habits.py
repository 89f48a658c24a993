"""What no declaration tells, found by running the code: whose randomness each request is, and
where a signed message keeps its message. The check then holds the plug-in to what was found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pqbatch.errors import InputError
from pqbatch.plugins.descriptors import Implementation
from pqbatch.plugins.execution import Executor, Result, Values
from pqbatch.plugins.randomness import derive
from pqbatch.wrap.interface import Interface

EVERY_LANE = 127  # the owner of a request that is shared out evenly
AT_THE_END = (1 << 63) - 1
# Finding the owners takes a call for each request, so the time grows with the square of this.
_MOST_REQUESTS = 512
_MESSAGE = derive(64, "message")
_OWN_STREAMS = "give each lane a generator of its own: randombytes0, randombytes1 and so on"


@dataclass(frozen=True)
class Habits:
    # By operation and number of items, the lane plus 1 of each request. Lane 0 gets any further.
    owners: Mapping[str, Sequence[bytes]] = field(default_factory=dict)
    message_at: int | None = None  # None: the signed message does not hold it as it is


class _Tape:
    """Randomness that is the same each time, but for one request."""

    def __init__(self, changed: int = -1) -> None:
        self._changed, self._position = changed, -1

    def draw(self, length: int) -> bytes:
        self._position += 1
        return derive(length, self._position, self._position == self._changed)


def observe(
    executor: Executor, probe: Implementation, interface: Interface, shares_generator: bool
) -> Habits:
    """`probe` is built with no habits, so all its requests are item 0's."""

    def run(operation: str, items: Sequence[Values], changed: int = -1) -> list[Result]:
        tapes = [_Tape(changed) for _ in items]
        return executor.run(probe.configure(), probe.operations[operation], items, tapes)

    def owners_of(operation: str, items: Sequence[Values]) -> bytes:
        usual, owners = run(operation, items), bytearray()
        requests = usual[0].draws
        if len(requests) > _MOST_REQUESTS:
            raise InputError(
                f"its lanes share randombytes, and {operation} calls it more than the limit of "
                f"{_MOST_REQUESTS} times; {_OWN_STREAMS}"
            )
        for index, length in enumerate(requests):
            results = run(operation, items, index)
            if results[0].draws != requests:
                raise InputError(
                    f"its lanes share randombytes, and {operation} calls it a varying number of "
                    f"times, so no call can be given to a lane; {_OWN_STREAMS}"
                )
            lanes = [i for i, each in enumerate(results) if each.outputs != usual[i].outputs]
            if len(lanes) == len(items) and length % len(items) == 0:
                owners.append(EVERY_LANE)
            else:
                owners += bytes([lanes[0] + 1]) if lanes else owners[-1:] or b"\x01"
        return bytes(owners)

    keys = [{**each.outputs, "msg": _MESSAGE} for each in run("keygen", [{}] * interface.lanes)]
    owners = {}
    for operation, function in interface.functions.items() if shares_generator else ():
        if operation in ("keygen", "encaps", "sign", "sign-attached"):
            counts = range(1 if function.is_counted else interface.lanes, interface.lanes + 1)
            owners[operation] = [owners_of(operation, keys[:count]) for count in counts]
    if "open" not in interface.functions:
        return Habits(owners)
    signed = run("sign-attached", keys[:1])[0].outputs["sm"]
    if _MESSAGE not in signed:
        return Habits(owners)
    return Habits(owners, AT_THE_END if signed.endswith(_MESSAGE) else signed.index(_MESSAGE))
