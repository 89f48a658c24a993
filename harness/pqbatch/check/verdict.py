"""What the check found of one configuration."""

from dataclasses import dataclass, field

from pqbatch.errors import FaultError
from pqbatch.plugins.descriptors import Configuration, Implementation
from pqbatch.plugins.primitives import Primitive


@dataclass(frozen=True)
class Verdict:
    status: str  # ok, skipped or failed
    detail: str = ""
    fault: FaultError | None = None
    anchor: str = ""  # the published digest that it gave: kat or checksum
    # For each operation, what its results were compared with.
    references: dict[str, Configuration] = field(default_factory=dict)
    scheme: Primitive | None = None  # whose data it was held to
    spoiled: tuple[int, int] = (0, 0)  # the alterations that it got, of all that there are
    # For each operation, whether it makes each of the scheme's input checks.
    input_checks: dict[str, dict[str, bool]] = field(default_factory=dict)

    @staticmethod
    def failed(fault: FaultError) -> "Verdict":
        return Verdict("failed", str(fault), fault)

    def omitted_checks(self, operation: str) -> list[str]:
        return [name for name, made in self.input_checks.get(operation, {}).items() if not made]

    def made_checks(self, operation: str) -> list[str]:
        return [name for name, made in self.input_checks.get(operation, {}).items() if made]

    def proof(self, implementation: Implementation, operation: str) -> str:
        reference = self.references[operation].implementation
        name = reference.name if reference.primitive == implementation.primitive else reference
        omitted = (
            each for operation in self.input_checks for each in self.omitted_checks(operation)
        )
        spoilable = implementation.kind.spoiled.keys()
        parts = [self.anchor, "roundtrip" * bool(spoilable and spoilable <= self.references.keys())]
        parts += ["self" if reference is implementation else f"reference:{name}"]
        done, total = self.spoiled
        parts += ["spoiled:all" if done == total else f"spoiled:{done}/{total}"] * bool(total)
        parts += [f"no-{check}-check" for check in dict.fromkeys(omitted)]
        return "+".join(filter(None, parts))


def reference_failed(reference: str) -> str:
    """Return why those are skipped that it would have judged."""
    return f"its reference {reference} failed"
