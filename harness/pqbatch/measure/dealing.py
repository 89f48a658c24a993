"""Makes the inputs of timed calls. Every deck of items has a number, and no two share an item.

Each process is dealt decks of its own, so the spread between processes covers the choice of inputs.
"""

import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace

from pqbatch.check.oracle import Oracle
from pqbatch.measure.workload import Workload
from pqbatch.plugins.case import Case
from pqbatch.plugins.configurations import SHARED_KEYS
from pqbatch.plugins.descriptors import Configuration, Operation
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.runner import Launch

# The bytes keep the items within a core's L2 cache.
MOST_ITEMS = 512
_MOST_BYTES = 512 << 10
# What the reference may take over one process's items: usually, and to fill the largest batch or
# make a few. Of a slower one there is a single item.
USUAL_DEAL_S, DEAL_S, _FEW_ITEMS = 0.03, 0.25, 16
_TRIED_ITEMS = (1, 8, 64)
_ITEMS_APART = 1 << 32
_DECKS_APART = 1 << 24


def private_decks(owner: int, first: int, count: int) -> range:
    """Return numbers of decks that no other owner has, and no process shares among its cases."""
    start = (1 + owner) * _DECKS_APART + first
    return range(start, start + count)


class Dealer:
    """The inputs of one operation, with one reference's answers."""

    def __init__(self, oracle: Oracle, executor: Executor, case: Case) -> None:
        self.oracle = oracle
        self._executor = executor
        self._operation = case.operation
        self._item_bytes = case.item_bytes
        self._dealt: dict[object, Workload] = {}
        self.item_s = 0.0  # what making an item takes, once `affordable` has found that

    def affordable(self, largest_batch: int, most_items: int) -> int:
        """Return the items for one process: enough for a batch, if the reference is that quick."""
        for items in () if self.item_s else _TRIED_ITEMS:
            started = time.monotonic()
            self.oracle.examples(self._operation, ((item, 0) for item in range(items)))
            self.item_s = (time.monotonic() - started) / items
            if 8 * items * self.item_s > DEAL_S:
                break
        keys = SHARED_KEYS if self._operation.shared_inputs else 1
        usual = max(_FEW_ITEMS, int(USUAL_DEAL_S / self.item_s))
        wanted = max(min(most_items, usual, _MOST_BYTES // self._item_bytes), keys * largest_batch)
        return max(1, min(wanted, int(DEAL_S / self.item_s)))

    def for_process(self, operation: Operation, process: int, items: int) -> Workload:
        """Return what rivals go round in one process."""
        keys = min(SHARED_KEYS, items) if operation.shared_inputs else 1
        return self.deal(operation, range(keys * process, keys * (process + 1)), items // keys)

    def deal(self, operation: Operation, decks: Iterable[int], items: int) -> Workload:
        """Return those decks, of so many items each. Where items share a key, a deck has one."""
        firsts = tuple(deck * _ITEMS_APART for deck in decks)
        layout = (firsts, items, operation.inputs, operation.outputs)
        if layout not in self._dealt:
            wanted = ((first + item, first) for first in firsts for item in range(items))
            made = self.oracle.examples(self._operation, wanted)
            cut = [made[start : start + items] for start in range(0, len(made), items)]
            laid_out = replace(self._operation, inputs=operation.inputs, outputs=operation.outputs)
            self._dealt[layout] = Workload(laid_out, self.oracle.reference, cut)
        return self._dealt[layout]

    def rest(self, keeps_items: bool) -> None:
        self._executor.close()
        self._dealt.clear()
        if not keeps_items:
            self.oracle.forget()


class Dealers(AbstractContextManager["Dealers"]):
    """Rivals get one dealer, and so the same items. Leaving a `with` block frees what was dealt."""

    def __init__(self, launch: Launch, seed: int) -> None:
        self._launch = launch
        self._seed = seed
        self._oracles: dict[object, tuple[Oracle, Executor]] = {}
        self._dealers: dict[tuple[object, str, frozenset[str]], Dealer] = {}

    def __exit__(self, *_: object) -> None:
        # What a slow reference has signed is worth keeping, to be verified.
        slow = {key[0] for key, each in self._dealers.items() if each.item_s > DEAL_S}
        for key, dealer in self._dealers.items():
            dealer.rest(keeps_items=key[0] in slow)

    def of(self, case: Case, reference: Configuration) -> Dealer:
        source = (reference, case.message_bytes)
        if source not in self._oracles:
            executor = Executor(self._launch, self._seed)
            oracle = Oracle(executor, reference, self._seed, case.message_bytes)
            self._oracles[source] = oracle, executor
        content = (source, case.operation_name, case.operation.shared_inputs)
        if content not in self._dealers:
            self._dealers[content] = Dealer(*self._oracles[source], case)
        return self._dealers[content]
