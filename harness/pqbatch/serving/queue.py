"""A server that batches, simulated: Poisson arrivals, one queue, and identical workers.

A free worker starts when `batch` requests are waiting, or when the oldest has waited `wait`, and
takes up to `batch` of them. All leave when its call returns. Times are in nanoseconds.
"""

import heapq
import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pqbatch.serving.spells import Spells, Times

# For each batch size that was measured, the times of its calls.
Service = Mapping[int, Times]

REQUESTS = 100_000
# Pauses may come so many times as often as a run met them: the scheduler favours a short-lived
# runner over a server that never sleeps.
MORE_PAUSES = 3
TAIL = 1 - 0.01 / MORE_PAUSES  # stands for a real p99
_BATCHES_A_CORE = 200
_MOST_REQUESTS = 2_000_000
# Cores share a slow spell, but each has pauses of its own: they meet the spells so far apart.
_CORES_APART_NS, _PHASES = 20e6, 8
_WARM_UP = 0.05  # of the requests, which find the queue emptier than it will be


@dataclass(frozen=True)
class Latencies:
    mean: float
    p50: float
    tail: float
    mean_batch: float
    busy_cores: float


def cores_at_least(service: Service, batch: int, rate_per_s: float) -> float:
    """Return the load with every batch full. With no more cores than this the queue only grows."""
    return rate_per_s * float(service[batch].mean()) / batch / 1e9


def simulate(
    service: Service,
    batch: int,
    wait: float,
    rate_per_s: float,
    cores: int,
    spells: Spells | None = None,
    requests: int = 0,
) -> Latencies:
    """A partial batch takes as long as the next size that was measured.

    Every policy meets the same arrivals, so that chance does not decide between them. They fall
    in the slowest stretch of the spells, if they do not span them all.
    """
    requests = max(requests or REQUESTS, min(_BATCHES_A_CORE * batch * cores, _MOST_REQUESTS))
    generator = np.random.default_rng(0)
    arrived = np.cumsum(generator.exponential(1e9 / rate_per_s, requests + batch))
    arrived += spells.slowest_start(arrived[-1]) if spells else 0
    arrivals, draws = arrived.tolist(), generator.random(requests).tolist()
    sizes = sorted(service)
    calls = [service[size].tolist() for size in sizes]

    free = [(0.0, core % _PHASES * _CORES_APART_NS) for core in range(cores)]
    heapq.heapify(free)
    ends, taken, busy, first = [], [], 0.0, 0
    while first < requests:
        since, ahead = free[0]
        start = max(since, min(arrivals[first + batch - 1], arrivals[first] + wait))
        if spells and (back := spells.resume(start + ahead) - ahead) > start + 1:
            heapq.heapreplace(free, (back, ahead))
            continue
        count = bisect_right(arrivals, start, first, first + batch) - first
        times = calls[bisect_left(sizes, count)]
        duration = times[int(draws[first] * len(times))]
        end = spells.finish(start + ahead, duration) - ahead if spells else start + duration
        heapq.heapreplace(free, (end, ahead))
        ends.append(end)
        taken.append(count)
        busy += duration
        first += count

    latencies = (np.repeat(ends, taken) - arrived[:first])[math.floor(_WARM_UP * first) :]
    p50, tail = map(float, np.quantile(latencies, [0.5, TAIL]))
    load = rate_per_s * busy / first / 1e9
    return Latencies(float(latencies.mean()), p50, tail, first / len(taken), load)
