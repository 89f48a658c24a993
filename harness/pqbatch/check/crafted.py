"""Puts an implementation through the cases that its scheme's data supplies."""

import hashlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pqbatch.check.allowance import growing_steps
from pqbatch.check.alterations import spread
from pqbatch.check.batches import Batches, lanes_to_spoil
from pqbatch.check.differences import difference
from pqbatch.check.oracle import Example, Oracle
from pqbatch.errors import FaultError, InputError
from pqbatch.plugins import kinds
from pqbatch.plugins.crafted_cases import CraftedCase, Edit
from pqbatch.plugins.descriptors import Implementation, Operation
from pqbatch.plugins.execution import OK, Result

# So many of a case's items are tried whatever the time, and show whether its check is there.
_FIRST_ITEMS = 4
# Where a batch shares the edited input, each item takes a call. Only a thorough check makes more.
_MOST_CALLS = 64


def edited(
    case: CraftedCase, operation: Operation, oracle: Oracle, honest: Example
) -> Iterator[Example]:
    """Yield the items of a case that edits an honest one."""
    assert case.edit
    name, numbers = case.edit.field, case.edit
    value = honest.inputs.get(name, b"")
    if numbers.end > len(value):
        raise _misfit(case, f"{operation.name} has no {name} of {numbers.end} bytes or more")
    whole, ones = int.from_bytes(value, "little"), (1 << numbers.width) - 1
    for index in spread(numbers.count):
        shift = numbers.first_bit(index)
        old = whole >> shift & ones
        for new in case.edit.values or [old ^ ones]:
            changed = (whole ^ (old ^ new) << shift).to_bytes(len(value), "little")
            inputs, expected = {**honest.inputs, name: changed}, Result(case.status, {})
            if case.status == OK:
                expected = oracle.answer(operation, inputs, honest.entropy)
            place = f"{new} at bit {shift % 8} of byte {shift // 8} of {name}"
            yield Example(inputs, honest.entropy, expected, f"{case.what} ({place})")


def fits(case: CraftedCase, implementation: Implementation) -> bool:
    """A secret key that is a seed has none of the parts that a case may give or edit."""
    names = {*case.inputs, *case.endings, case.edit and case.edit.field}
    return not (implementation.seed_bytes and "sk" in names)


def _size(edit: Edit) -> int:
    return edit.count * max(1, len(edit.values))


def _misfit(case: CraftedCase, why: str) -> InputError:
    return InputError(f'the crafted case "{case.what}" does not fit its primitive: {why}')


class CraftedItems:
    """The items of one case for one operation."""

    def __init__(
        self, case: CraftedCase, batches: Batches, examples: Iterator[Example], total: int
    ) -> None:
        self.case, self.batches = case, batches
        self._firsts = list(itertools.islice(examples, _FIRST_ITEMS))
        self._rest = examples
        self._left = total - len(self._firsts)
        self.is_check_omitted = False
        # Where a batch shares the input that makes the case, its items all have the same.
        given = {case.edit.field} if case.edit else set(self._firsts[0].inputs)
        self._is_shared = bool(given & batches.operation.shared_inputs)

    def items_left(self, is_thorough: bool) -> int:
        """Code without a check may do anything with what the check is there to keep out."""
        if self.is_check_omitted:
            return 0
        return min(self._left, _MOST_CALLS) if self._is_shared and not is_thorough else self._left

    def begin(self) -> None:
        """Try the first items alone, and each lane in turn among honest items."""
        batches = self.batches
        alone = [batches.run([each])[0] for each in self._firsts]
        self.is_check_omitted = bool(self.case.input_check) and all(r.status == OK for r in alone)
        for example, result in zip(self._firsts, alone, strict=True):
            self._judge([example], [result])
        size = batches.fitting(batches.lanes + 1)
        for position, example in zip(lanes_to_spoil(size, size), itertools.cycle(self._firsts)):
            batch = [example] * size if self._is_shared else batches.honest(size)
            batch[position] = example
            self._judge(batch, batches.run(batch))

    def steps(self, items: int) -> Iterator[int]:
        batches, rest = self.batches, itertools.islice(self._rest, items)
        sizes = growing_steps(batches.operation, batches.lanes)
        while batch := list(itertools.islice(rest, 1 if self._is_shared else next(sizes))):
            yield len(batch)
            self._judge(batch, batches.run(batch))

    def _judge(self, batch: Sequence[Example], results: Sequence[Result]) -> None:
        for item, (example, got) in enumerate(zip(batch, results, strict=True)):
            if not example.oddity:
                continue
            if got.status == OK and got.unwritten:
                raise FaultError(
                    str(self.batches.configuration.implementation),
                    f"{self.batches.operation.name} reports success and writes no "
                    f"{min(got.unwritten)}, with {example.oddity}",
                )
            if self.is_check_omitted and got.status == OK:
                continue
            found = difference(got, example.expected)
            if found or self.is_check_omitted:
                check = self.case.input_check
                raise FaultError(
                    str(self.batches.configuration.implementation),
                    f"{self.batches.operation.name} is wrong at batch size {len(batch)}, with "
                    f"{example.oddity} in item {item}",
                    *(f"item {item}, {line}" for line in found[:1]),
                    *[f"It makes the {check} check on some such items, and not on others."]
                    * bool(check),
                )
        honest = [e.expected if e.oddity else got for e, got in zip(batch, results, strict=True)]
        self.batches.judge(batch, honest)


def trials(case: CraftedCase, by_operation: Mapping[str, Batches]) -> Iterator[CraftedItems]:
    """Yield the case for each form of its operations that the implementation has."""
    plain = {name: by_operation[name] for name in case.operations if name in by_operation}
    if not all(fits(case, each.configuration.implementation) for each in plain.values()):
        return
    chained = _run_in_turn(case, list(plain.values())) if not case.edit else {}
    for name, batches in by_operation.items():
        if case.edit and kinds.plain_name(name) in plain:
            examples = edited(case, batches.operation, batches.oracle, batches.honest(1)[0])
            yield CraftedItems(case, batches, examples, _size(case.edit))
        elif found := chained.get(kinds.plain_name(name)):
            yield CraftedItems(case, batches, iter(found), len(found))


def _run_in_turn(case: CraftedCase, chain: Sequence[Batches]) -> dict[str, list[Example]]:
    """Return the items that the case is about, with the results that they gave alone if right."""
    if len(chain) < len(case.operations) or chain[0].configuration.output_settings():
        return {}
    found: dict[str, list[Example]] = {}
    # Where no code can expand a seed into the standard's secret key, the rest must do.
    has_key = not chain[0].oracle.reference.implementation.seed_bytes
    digest, expected = hashlib.sha256(), case.sha256 if has_key else case.public_sha256
    for coins in case.coins or [b""]:
        values, left = dict(case.inputs), coins
        how = f"{case.what} (coins {coins.hex()[:64]})" if coins else case.what
        for batches in chain:
            is_last = batches is chain[-1]
            for name, ending in case.endings.items() if is_last else ():
                if len(values.get(name, b"")) < len(ending):
                    raise _misfit(case, f"nothing gives a {name} of {len(ending)} bytes or more")
                values[name] = values[name][: len(values[name]) - len(ending)] + ending
            wanted = Result(case.status if is_last else OK, {})
            example = _run_alone(case, batches, Example(values, left, wanted, how, True))
            if is_last or case.status == OK:
                found.setdefault(batches.operation.name, []).append(example)
            got = example.expected
            values, left = values | got.outputs, left[sum(got.draws) :]
            outputs = batches.oracle.with_standard_key(got.outputs)
            digest.update(b"".join(v for name, v in outputs.items() if has_key or name != "sk"))
    if expected and digest.hexdigest() != expected:
        raise FaultError(
            str(chain[0].configuration.implementation),
            f"disagrees with the known answers for {case.what}",
            f"SHA-256 of the outputs: got {digest.hexdigest()}, expected {expected}",
        )
    return found


def _run_alone(case: CraftedCase, batches: Batches, example: Example) -> Example:
    """Return it with its result. An output that is known already must come out the same."""
    operation, known = batches.operation, example.inputs
    for name in {given.name for given in operation.inputs} - known.keys():
        raise _misfit(case, f"nothing gives {operation.name} its {name}")
    if example.expected.status != OK:
        return example  # its trial runs it
    (got,) = batches.run([example])
    outputs = {name: known.get(name, value) for name, value in got.outputs.items()}
    if found := difference(got, Result(OK, outputs, got.draws)):
        what = f"{operation.name} is wrong with {example.oddity}"
        raise FaultError(str(batches.configuration.implementation), what, *found)
    return replace(example, expected=got)
