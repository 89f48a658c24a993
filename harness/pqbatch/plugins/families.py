"""Families: the primitives that are parameter sets of one scheme, and a pattern that names them."""

from collections.abc import Iterable
from dataclasses import dataclass

from pqbatch.plugins.primitives import Primitive


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    primitives: tuple[Primitive, ...]

    @property
    def pattern(self) -> str:
        """The narrowest plain glob that matches all its primitives, whose names hold its own."""
        names = [each.name for each in self.primitives]
        if len(names) == 1:
            return names[0]
        for prefix in (f"{self.name}-", self.name):
            if all(name.startswith(prefix) for name in names):
                return f"{prefix}*"
        return f"*{self.name}*"


def families_of(primitives: Iterable[Primitive]) -> list[Family]:
    """Return them in the order in which they are first met. A primitive may be repeated."""
    members: dict[str, dict[str, Primitive]] = {}
    for each in primitives:
        members.setdefault(each.family_name, {})[each.name] = each
    return [Family(name, tuple(found.values())) for name, found in members.items()]
