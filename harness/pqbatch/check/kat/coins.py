"""Finds the randomness of each operation among a record's fields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pqbatch.check.kat import names
from pqbatch.check.kat.entries import Entry
from pqbatch.check.kat.reading import Reading
from pqbatch.check.kat.trials import Step, Trial, run_together
from pqbatch.errors import FaultError
from pqbatch.plugins.descriptors import Configuration
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.primitives import RecordRules
from pqbatch.plugins.randomness import SEED_BYTES

# How many random bytes an operation draws.
Appetite = Callable[[str], int]


@dataclass(frozen=True)
class Coins:
    data: bytes
    entries: Sequence[Entry]
    is_guess: bool = False


@dataclass
class Randomness:
    by_operation: dict[str, Coins] = field(default_factory=dict)
    seed: Coins | None = None  # of NIST's generator, which serves every operation in turn


def measure_appetite(executor: Executor, configuration: Configuration, name: str) -> int:
    operations = configuration.implementation.operations
    chain = [Step(operations[each], {"msg": b""}) for each in dict.fromkeys(["keygen", name])]
    (outcome,) = run_together(executor, configuration, [Trial(chain)])
    if found := outcome.mismatch:
        what = f"{found.step.operation.name} fails on honest inputs"
        raise FaultError(str(configuration.implementation), what, found.how)
    return sum(outcome.draws[operations[name].outputs[0].name])


def find_randomness(
    reading: Reading, rules: RecordRules, second: str, appetite: Appetite
) -> Randomness:
    """`second` is encaps or sign. Coins of another length than is drawn are left unused."""
    found = Randomness()
    placed = found.by_operation
    for operation in ("keygen", second):
        for way in (*rules.coins.get(operation, ()), *((n,) for n in names.COINS[operation])):
            parts = [reading.coins.get(names.squash(name)) for name in way]
            if operation not in placed and all(parts):
                data = b"".join(part.data for part in parts if part)
                if len(data) == appetite(operation):
                    placed[operation] = Coins(data, [part.entry for part in parts if part])

    answered = reading.fields.keys() | reading.digests.keys()
    wants_second = bool(answered & {"ct", "ss", "sig", "sm"})
    # The seed goes first, since it is far more often the keys' than the others are.
    for name in sorted(reading.coins.keys() & names.LOOSE_COINS, key=lambda n: (n != "seed", n)):
        value = reading.coins[name]
        coins, length = Coins(value.data, [value.entry]), len(value.data)
        if name == "seed" and length == SEED_BYTES and not _shows_in_keys(value.data, reading):
            found.seed = None if "keygen" in placed else coins
            continue
        fits_keygen = "keygen" not in placed and not found.seed and length == appetite("keygen")
        fits_second = wants_second and second not in placed and length == appetite(second)
        if fits_keygen and (name == "seed" or not fits_second):
            placed["keygen"] = coins
        elif fits_second:
            has_both_keys = {"pk", "sk"} <= answered
            is_guess = has_both_keys and (name == "seed" or (name == "coins" and fits_keygen))
            placed[second] = Coins(value.data, [value.entry], is_guess)
        elif not placed and length == (first := appetite("keygen")) + appetite(second):
            placed["keygen"] = Coins(value.data[:first], [value.entry])
            placed[second] = Coins(value.data[first:], [value.entry])
    return found


def _shows_in_keys(seed: bytes, reading: Reading) -> bool:
    """Some schemes draw just 48 bytes and keep them. A generator's seed never shows in a key."""
    keys = (reading.fields[name].data for name in ("pk", "sk") if name in reading.fields)
    return any(seed[:16] in key or seed[-16:] in key for key in keys)
