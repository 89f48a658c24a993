"""What the user asked `run` for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pqbatch.results.columns import TIME

DEFAULT_BUDGET_S = 45.0
# A default budget grows by what a device's cases need, up to so many times itself.
_MOST_GROWTH = 20


class Shard(NamedTuple):
    number: int  # from 1
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


@dataclass(frozen=True)
class Request:
    """Whatever is left empty takes the scheme's default; no patterns means the quick suite."""

    patterns: tuple[str, ...] = ()
    operations: tuple[str, ...] = ()
    batches: tuple[int, ...] = ()
    threads: tuple[int, ...] = ()
    knobs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    baseline: str = ""
    tuned: bool = False
    budget_s: float = DEFAULT_BUDGET_S
    metric: str = TIME
    shard: Shard | None = None
    # The words of the command that made this request, if it is not `run`.
    command: tuple[str, ...] = ()
    per_call: bool = False
    is_budget_default: bool = False

    @property
    def most_budget_s(self) -> float:
        return self.budget_s * (_MOST_GROWTH if self.is_budget_default else 1)

    def selection(self) -> list[str]:
        """Return the command-line words that choose the cases."""
        axes = {"--op": self.operations, "--batch": self.batches, "--threads": self.threads}
        options = [(flag, ",".join(map(str, values))) for flag, values in axes.items() if values]
        options += [
            ("--knob", f"{name}={','.join(self.knobs[name])}") for name in sorted(self.knobs)
        ]
        options += [("--baseline", self.baseline)] * bool(self.baseline)
        options += [("--metric", self.metric)] * (self.metric != TIME)
        options += [("--shard", str(self.shard))] * bool(self.shard)
        words = [word for option in options for word in option]
        return [*self.patterns, *words, *["--tuned"] * self.tuned, *["--per-call"] * self.per_call]

    def words(self, verb: str = "run") -> list[str]:
        """Return the command that makes this request."""
        return [verb, *self.selection(), *budget_words(self.budget_s, self.is_budget_default)]


def budget_words(budget_s: float, is_default: bool) -> list[str]:
    return [] if is_default else ["--budget", f"{budget_s:g}s"]
