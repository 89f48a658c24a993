"""Chooses a longest wait for each batch size, and then among the sizes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pqbatch.results.choosing import NEAR_BEST
from pqbatch.serving.queue import MORE_PAUSES, Latencies, Service, cores_at_least, simulate
from pqbatch.serving.spells import Spells

MOST_CORES = 4096
# These two are held to a real server by benchmarks/advise.py. A call takes longer there than in the
# lab, for its randomness and its cold caches.
RESERVE = 1.25
# A busy sibling thread slows a core up to 1.7 times, in spells that a run may never meet.
MOST_LOAD = 0.5
# Less than this is not worth a longer wait.
_NEAR_LEAST_WAIT = 1.01
_IDLE_LOAD, _IDLE_CORES = 1e-2, 8
_WAITS = (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)  # of the latency budget


@dataclass(frozen=True)
class Demand:
    latency_ns: float  # for 99 requests in 100
    rate_per_s: float
    cores: int


@dataclass(frozen=True)
class Offer:
    """A batch size, and the implementation that would serve it."""

    implementation: str
    batch: int
    service: Service
    pays: bool = True  # it is the smallest, or was shown to cost less than any smaller that pays


@dataclass(frozen=True)
class Policy:
    offer: Offer
    least_cores: float  # with every batch full
    most_load: float  # that a core may be given
    wait_ns: float = 0.0
    outcome: Latencies | None = None  # None if it does not pay, or the queue may grow without end

    @property
    def p99(self) -> float:
        return self.outcome.tail if self.outcome else float("inf")

    @property
    def busy_cores(self) -> float:
        return self.outcome.busy_cores if self.outcome else self.least_cores

    def objection(self, demand: Demand) -> str:
        """Say why it is not to be used; empty if it may be."""
        if not self.offer.pays:
            return "no gain shown"
        if not self.outcome:
            return "overloaded"
        if self.p99 > demand.latency_ns:
            return "too slow"
        return "too busy" if self.busy_cores > self.most_load * demand.cores else ""


@dataclass(frozen=True)
class ServerAdvice:
    policies: Sequence[Policy]  # one for each batch size
    chosen: Policy | None
    cores: int | None  # those that `chosen` is for: more than were offered, if they do not suffice


def most_load(spells: Spells | None) -> float:
    """Return the share of a core that calls may take: MOST_LOAD of what its pauses leave."""
    paused = spells.paused_share if spells else 0
    return MOST_LOAD * (1 - paused) / (1 - paused + MORE_PAUSES * paused)


def advise(
    offers: Sequence[Offer],
    demand: Demand,
    spells: Spells | None = None,
    most_cores: int = MOST_CORES,
) -> ServerAdvice:
    def policies_for(asked: Demand, waits: Sequence[float] = _WAITS) -> list[Policy]:
        return [_with_best_wait(offer, asked, spells, waits) for offer in offers]

    def choice(asked: Demand, waits: Sequence[float] = _WAITS) -> Policy | None:
        return _choose(policies_for(asked, waits), asked, NEAR_BEST)

    policies = policies_for(demand)
    if chosen := _choose(policies, demand, NEAR_BEST):
        return ServerAdvice(policies, chosen, demand.cores)

    # With cores to spare, no request waits: if that fails, so does everything.
    least_cores = min(policy.least_cores for policy in policies if policy.offer.pays)
    idle = replace(
        demand, rate_per_s=_IDLE_LOAD * demand.rate_per_s / least_cores, cores=_IDLE_CORES
    )
    if demand.cores >= most_cores or not choice(idle, _WAITS[:1]):
        return ServerAdvice(policies, None, None)
    too_few = max(demand.cores, min(int(least_cores / most_load(spells)), most_cores))
    enough, step = too_few, 1
    while not chosen and enough < most_cores:
        too_few, enough, step = enough, min(enough + step, most_cores), 2 * step
        chosen = choice(replace(demand, cores=enough))
    while chosen and enough - too_few > 1:
        middle = (too_few + enough) // 2
        if found := choice(replace(demand, cores=middle)):
            chosen, enough = found, middle
        else:
            too_few = middle
    return ServerAdvice(policies, chosen, enough if chosen else None)


def _with_best_wait(
    offer: Offer, demand: Demand, spells: Spells | None, waits: Sequence[float]
) -> Policy:
    least_cores = cores_at_least(offer.service, offer.batch, demand.rate_per_s)
    policy = Policy(offer, least_cores, most_load(spells))
    if not offer.pays or RESERVE * least_cores >= demand.cores:
        return policy
    slower = {size: RESERVE * times for size, times in offer.service.items()}
    tried: list[Policy] = []
    for wait_ns in (share * demand.latency_ns for share in (waits if offer.batch > 1 else [0])):
        found = simulate(slower, offer.batch, wait_ns, demand.rate_per_s, demand.cores, spells)
        outcome = replace(found, busy_cores=found.busy_cores / RESERVE)
        tried.append(replace(policy, wait_ns=wait_ns, outcome=outcome))
        if outcome.mean_batch > 0.999 * offer.batch:
            break  # no wait runs out any more
    return _choose(tried, demand, _NEAR_LEAST_WAIT) or min(tried, key=lambda each: each.p99)


def _choose(policies: Sequence[Policy], demand: Demand, nearness: float) -> Policy | None:
    """Return the first that may be used, at nearly the least CPU."""
    fitting = [policy for policy in policies if not policy.objection(demand)]
    least = min((policy.busy_cores for policy in fitting), default=0)
    return next((policy for policy in fitting if policy.busy_cores <= nearness * least), None)
