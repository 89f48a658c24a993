"""Measures a sweep, and keeps the settings that were shown to be best."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from pqbatch.base import paths
from pqbatch.base.cores import measuring_cpus
from pqbatch.errors import InputError
from pqbatch.measure import tuning_table
from pqbatch.measure.request import Request
from pqbatch.measure.run import run
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import Catalog, natural_key
from pqbatch.plugins.descriptors import MESSAGE_BYTES, Implementation
from pqbatch.report.rendering import with_report
from pqbatch.results.choosing import choose
from pqbatch.results.destination import resumable
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import Run
from pqbatch.results.statistics import Estimate
from pqbatch.tuning.sweeps import CPU_THREADS, Setting, SettingTimes, from_summary, spell


def tune(
    request: Request, catalog: Catalog, out: Path | None, seed: int | None, resume: bool = False
) -> tuple[Run, list[SettingTimes]]:
    """Return the run, and its sweeps with only the batches at which settings were compared."""
    implementations = {str(each): each for each in catalog.select(request.patterns)}
    swept = {name for name, values in request.knobs.items() if len(values) > 1}
    for name in swept & {name for each in implementations.values() for name in _job_knobs(each)}:
        raise InputError(f"the knob {name} changes the job and not how it is done; give one value")
    if not swept and len(request.threads) < 2:
        request = replace(request, threads=_default_threads(request))
    # Before the measurement, which would otherwise be made and not kept.
    tuning_table.load()
    paths.require_writable(tuning_table.table_path().parent)

    result = run(request, catalog, out, seed, resume, verb="tune", conclude=with_report)
    sweeps = [
        replace(sweep, batch_ns=compared)
        for sweep in from_summary(result.summary)
        if sweep.subject in implementations
        if (
            compared := {
                batch: times
                for batch, times in sweep.batch_ns.items()
                if len(times) > 1 and batch in (request.batches or [batch])
            }
        )
    ]
    pairs = Pairs(result)
    sweeps = [_advised(sweep, implementations[sweep.subject], pairs) for sweep in sweeps]
    if sweeps:
        device, folder = catalog.machine.device, str(result.folder.resolve())
        with resumable(result.folder, [*request.words("tune"), *catalog.launch.options()]):
            tuning_table.save(
                best
                for s in sweeps
                for best in _best(s, implementations[s.subject], device, folder)
            )
    return result, sweeps


def _default_threads(request: Request) -> tuple[int, ...]:
    cores = len(measuring_cpus())
    if request.threads or cores < 2:
        raise InputError(
            "there is nothing to compare; give several values to --threads or a --knob"
        )
    few = range(1, cores + 1) if cores <= 8 else (1 << k for k in range(cores.bit_length()))
    return tuple(sorted({*few, cores}))


def _job_knobs(implementation: Implementation) -> set[str]:
    knobs = implementation.knobs.values()
    return {knob.name for knob in knobs if knob.changes_output or knob is MESSAGE_BYTES}


def _advised(sweep: SettingTimes, implementation: Implementation, pairs: Pairs) -> SettingTimes:
    """The plainest setting has the fewest threads, and then the fewest knobs off their defaults."""
    defaults = {name: knob.spell(knob.default) for name, knob in implementation.knobs.items()}

    def plainness(setting: Setting) -> tuple[int, int, list[list[str]]]:
        *knobs, (_, threads) = setting
        turned = sum(defaults[name] != value for name, value in knobs)
        return int(threads), turned, [natural_key(value) for _, value in knobs]

    def speedup(batch: int, one: Setting, other: Setting, confidence: float) -> Estimate:
        owner = implementation.primitive, implementation.name, sweep.operation, batch
        case, baseline = (CaseName(*owner, int(s[-1][1]), spell(s[:-1])) for s in (one, other))
        return pairs.speedup(case, baseline, confidence)

    advice = {
        batch: choose(sorted(times, key=plainness), partial(speedup, batch))
        for batch, times in sweep.batch_ns.items()
    }
    return replace(sweep, advice=advice)


def _best(
    sweep: SettingTimes, implementation: Implementation, device: str, folder: str
) -> Iterator[tuning_table.Tuned]:
    for batch, times in sweep.batch_ns.items():
        if math.isinf(sweep.advice[batch].more_budget):
            continue  # no evidence must not replace an earlier entry
        best = sweep.advice[batch].chosen
        knobs = {name: value for name, value in best if name not in _job_knobs(implementation)}
        threads = int(knobs.pop(CPU_THREADS))
        yield tuning_table.Tuned(
            device=device,
            implementation=sweep.subject,
            operation=sweep.operation,
            batch=batch,
            threads=threads,
            knobs=knobs,
            ns_per_item=times[best] / batch,
            run=folder,
            batch_from=1,
            batch_to=0,
        )
