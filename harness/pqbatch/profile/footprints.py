"""Measures the footprint of cases, each in a process of its own and after its check."""

import fnmatch
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from pqbatch.base import paths
from pqbatch.base.datafile import Many, OpenModel
from pqbatch.base.progress import say, stage
from pqbatch.check.admission import admit
from pqbatch.errors import FaultError, UnavailableError
from pqbatch.measure.bench import Bench
from pqbatch.measure.dealing import Dealers
from pqbatch.plugins import kinds
from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import Configuration
from pqbatch.plugins.runner import Reply
from pqbatch.toolchain.companions import code_file
from pqbatch.toolchain.symbols import Symbols, read_symbols

# 0.4 s of calls, for a 95% interval of at most 1.5 points either way.
_SAMPLES = 4000
_ITEMS = _CALLS = 3
# What an item may be expected to take, before a call is taken to hang.
_ITEM_S, _COSTLY_ITEM_S = 0.1, 2.0


@dataclass(frozen=True)
class Share:
    hits: int
    samples: int

    @property
    def percent(self) -> float:
        return 100 * self.hits / self.samples

    @property
    def margin(self) -> float:
        """Half the width of Agresti and Coull's 95% interval, in points."""
        share = (self.hits + 2) / (self.samples + 4)
        return 196 * math.sqrt(share * (1 - share) / (self.samples + 4))


@dataclass(frozen=True)
class Footprint:
    stack_bytes: int
    heap_bytes: int
    entered: frozenset[int]  # the addresses of functions
    symbols: Symbols
    hashing: Share | None


@dataclass
class Profile:
    footprints: dict[Case, Footprint] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # each with its reason
    culprits: set[str] = field(default_factory=set)  # the implementations that are wrong

    def by_code(self) -> dict[tuple[Configuration, int], list[Footprint]]:
        """Return the footprints of all operations, for each configuration and batch size."""
        groups: dict[tuple[Configuration, int], list[Footprint]] = {}
        for case, footprint in self.footprints.items():
            groups.setdefault((case.configuration, case.batch), []).append(footprint)
        return groups


def section_bytes(footprints: Sequence[Footprint]) -> tuple[int, int, int]:
    """Return the code that any of one plug-in's cases ran, and its file's .data and .bss."""
    symbols = footprints[0].symbols
    entered = (address for each in footprints for address in each.entered)
    return symbols.code_bytes(entered), symbols.data_bytes, symbols.bss_bytes


def measure(cases: Sequence[Case], catalog: Catalog, seed: int) -> Profile:
    profile = Profile()
    dealers, symbols_of = Dealers(catalog.launch, seed), cache(read_symbols)
    admissions = admit(catalog, cases, seed, Case.obstacle)
    with stage("profiling", len(cases), "cases") as bar:
        for case, admission in admissions.items():
            bar.begin(str(case))
            try:
                if admission.refusal:
                    raise admission.fault or UnavailableError(admission.refusal)
                if case.implementation.has_own_runtime:
                    raise UnavailableError("its language's runtime hides its stack and heap")
                symbols = symbols_of(code_file(case.implementation.plugin.path))
                with dealers, Bench(catalog.launch, seed) as bench:
                    dealer = dealers.of(case, admission.reference)
                    bench.load({case: dealer.for_process(case.operation, 0, _ITEMS)})
                    profile.footprints[case] = _footprint(bench, case, symbols, catalog)
            except UnavailableError as reason:
                profile.left_out.append(f"{case.configuration} was skipped: {reason}")
            except FaultError as fault:
                if str(fault) not in profile.left_out:
                    say(fault.explain("It has no figures."))
                profile.left_out.append(str(fault))
                profile.culprits.add(fault.culprit)
    for case in (case for case in cases if str(case.implementation) in profile.culprits):
        profile.footprints.pop(case, None)
    profile.left_out = list(dict.fromkeys(profile.left_out))
    return profile


def _footprint(bench: Bench, case: Case, symbols: Symbols, catalog: Catalog) -> Footprint:
    implementation = case.implementation
    costly = catalog.primitive(implementation.primitive).is_costly(case.operation_name)
    calls = 1 if costly else _CALLS
    item_s = max(case.operation.expected_item_s, _COSTLY_ITEM_S if costly else _ITEM_S)
    expected_s = (calls + 1) * case.batch * item_s
    path = code_file(implementation.plugin.path)

    addresses = np.array([each.address for each in symbols.functions], np.uint64).tobytes()
    entered = _addresses(bench.probe("functions", case, [calls, str(path), addresses], expected_s))
    stack_bytes = bench.probe("stack", case, [calls], expected_s).number()
    hashing = None
    # Other code names its functions as it likes, and an emulator's time means nothing.
    is_built_in = path.parent == paths.built_in_plugins()
    if is_built_in and symbols.functions and implementation.kind is not kinds.MAP:
        sampled = _addresses(bench.probe("time", case, [_SAMPLES, str(path)], expected_s))
        by_function = Counter(map(symbols.function_at, sampled))
        hits = sum(count for each, count in by_function.items() if each and _is_hashing(each.name))
        hashing = Share(hits, len(sampled))
    heap_bytes = bench.probe("heap", case, [calls], expected_s).number()
    return Footprint(stack_bytes, heap_bytes, frozenset(entered), symbols, hashing)


def _addresses(reply: Reply) -> list[int]:
    return [int(address) for address in np.frombuffer(reply.raw(), np.uint64)]


class _HashingFile(OpenModel):
    functions: Many[str] = ()


@cache
def _is_hashing(function: str) -> bool:
    file = _HashingFile.from_toml(paths.NATIVE / "hashing.toml")
    return any(fnmatch.fnmatchcase(function, each) for each in file.functions)
