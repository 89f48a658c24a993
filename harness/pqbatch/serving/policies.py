"""Chooses a longest wait for each batch size, and then among the sizes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pqbatch.serving.queue import Outcome, Service, cores_at_least, simulate

MOST_CORES = 4096
# A policy should not be so near the budget that the model's error decides whether it is met.
HEADROOM = 0.9
# Less than this is not worth a larger batch, and 1% is not worth a longer wait.
NEAR_LEAST, _NEAR_LEAST_WAIT = 1.05, 1.01
_IDLE_LOAD = 1e-5
_WAITS = (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)  # of the latency budget


@dataclass(frozen=True)
class Demand:
    latency_ns: float  # for 99 requests in 100
    rate_per_s: float
    cores: int


@dataclass(frozen=True)
class Policy:
    implementation: str
    batch: int
    least_cores: float  # with every batch full
    wait_ns: float = 0.0
    outcome: Outcome | None = None  # None if the queue grows without end

    @property
    def p99(self) -> float:
        return self.outcome.p99 if self.outcome else float("inf")

    @property
    def busy_cores(self) -> float:
        return self.outcome.busy_cores if self.outcome else self.least_cores


@dataclass(frozen=True)
class Advice:
    policies: Sequence[Policy]  # one for each batch size
    chosen: Policy | None
    cores: int | None  # those that `chosen` is for: more than were offered, if they do not suffice


def advise(services: Mapping[str, Service], demand: Demand) -> Advice:
    """`services` has the calls of each implementation."""
    policies = _policies(services, demand)
    if chosen := _choose(policies, demand.latency_ns, NEAR_LEAST):
        return Advice(policies, chosen, demand.cores)

    def choice(cores: int) -> Policy | None:
        more = replace(demand, cores=cores)
        return _choose(_policies(services, more), demand.latency_ns, NEAR_LEAST)

    # With a core for every request, none waits: if that fails, so does everything.
    least_cores = min(policy.least_cores for policy in policies)
    idle = replace(demand, rate_per_s=_IDLE_LOAD * demand.rate_per_s / least_cores, cores=1)
    if not _choose(_policies(services, idle, _WAITS[:1]), demand.latency_ns, NEAR_LEAST):
        return Advice(policies, None, None)
    too_few = max(demand.cores, int(least_cores))
    enough, step = too_few, 1
    while not chosen and enough < MOST_CORES:
        too_few, enough, step = enough, min(enough + step, MOST_CORES), 2 * step
        chosen = choice(enough)
    while chosen and enough - too_few > 1:
        middle = (too_few + enough) // 2
        if found := choice(middle):
            chosen, enough = found, middle
        else:
            too_few = middle
    return Advice(policies, chosen, enough if chosen else None)


def _policies(
    services: Mapping[str, Service], demand: Demand, waits: Sequence[float] = _WAITS
) -> list[Policy]:
    """Give each batch size to the implementation that is fastest at it."""
    policies = []
    for batch in sorted({size for service in services.values() for size in service}):
        least_cores, name = min(
            (cores_at_least(service, batch, demand.rate_per_s), name)
            for name, service in services.items()
            if batch in service
        )
        policy = Policy(name, batch, least_cores)
        if least_cores < demand.cores:
            policy = _with_best_wait(policy, services[name], demand, waits)
        policies.append(policy)
    return policies


def _with_best_wait(
    policy: Policy, service: Service, demand: Demand, waits: Sequence[float]
) -> Policy:
    tried: list[Policy] = []
    for wait_ns in (share * demand.latency_ns for share in (waits if policy.batch > 1 else [0])):
        outcome = simulate(service, policy.batch, wait_ns, demand.rate_per_s, demand.cores)
        tried.append(replace(policy, wait_ns=wait_ns, outcome=outcome))
        if outcome.mean_batch > 0.999 * policy.batch:
            break  # no wait runs out any more
    best = _choose(tried, demand.latency_ns, _NEAR_LEAST_WAIT)
    return best or min(tried, key=lambda each: each.p99)


def _choose(policies: Sequence[Policy], latency_ns: float, nearness: float) -> Policy | None:
    """Return the first that meets the budget, with room if any does, at nearly the least CPU."""
    for limit in (HEADROOM * latency_ns, latency_ns):
        if fitting := [policy for policy in policies if policy.p99 <= limit]:
            least = min(policy.busy_cores for policy in fitting)
            return next(policy for policy in fitting if policy.busy_cores <= nearness * least)
    return None
