"""What the harness knows of KEMs, signatures and key agreements: how their operations chain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

SAME_KEY, LOADED = "-samekey", "-loaded"

_FIELD_TITLES = {
    "pk": "public key",
    "sk": "secret key",
    "ct": "ciphertext",
    "ss": "shared secret",
    "msg": "message",
    "sig": "signature",
    "sm": "signed message",
}


class Shape(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    def __str__(self) -> str:
        return f"({' '.join(self.inputs)} -> {' '.join(self.outputs)})"


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    # The operations that every implementation has, each after those that it needs.
    chain: dict[str, Shape] = field(default_factory=dict)
    # The field that both parties must arrive at.
    agreed: str = ""
    # For each operation, the inputs that the check spoils in each lane in turn.
    spoiled: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Those of them in which any change has one right outcome, so that every byte can be altered.
    swept: tuple[str, ...] = ()

    def require_shapes(self, shapes: Mapping[str, Shape]) -> None:
        if not shapes:
            raise ValueError("an implementation has no operations")
        for name in self.chain.keys() - shapes.keys():
            raise ValueError(f"a {self.name} needs the operation {name}")
        for name, shape in shapes.items():
            if plain_name(name) not in shapes:
                raise ValueError(f"{name} needs the operation {plain_name(name)}")
            wanted = self.chain.get(plain_name(name), shapes[plain_name(name)])
            if shape != wanted:
                raise ValueError(f"{name} has the fields {shape}, not {wanted}")


KEM = Kind(
    "kem",
    chain={
        "keygen": Shape((), ("pk", "sk")),
        "encaps": Shape(("pk",), ("ct", "ss")),
        "decaps": Shape(("sk", "ct"), ("ss",)),
    },
    agreed="ss",
    spoiled={"decaps": ("ct",)},
    swept=("ct",),
)
SIGNATURE = Kind(
    "signature",
    chain={
        "keygen": Shape((), ("pk", "sk")),
        "sign": Shape(("sk", "msg"), ("sig",)),
        "verify": Shape(("pk", "msg", "sig"), ()),
    },
    spoiled={"verify": ("sig", "msg", "pk")},
    swept=("sig", "msg", "pk"),
)
KEY_AGREEMENT = Kind(
    "key-agreement",
    chain={
        "keygen-a": Shape((), ("pk_a", "sk_a")),
        "keygen-b": Shape((), ("pk_b", "sk_b")),
        "agree-a": Shape(("sk_a", "pk_b"), ("ss",)),
        "agree-b": Shape(("sk_b", "pk_a"), ("ss",)),
    },
    agreed="ss",
    spoiled={"agree-a": ("pk_b",), "agree-b": ("pk_a",)},
)
MAP = Kind("map")

BY_NUMBER = {1: KEM, 2: SIGNATURE, 3: KEY_AGREEMENT, 4: MAP}
BY_NAME = {kind.name: kind for kind in BY_NUMBER.values()}


def plain_name(operation: str) -> str:
    """Return the operation that does the same from the bytes of a key for each item."""
    return operation.removesuffix(SAME_KEY).removesuffix(LOADED)


def is_public_key(name: str) -> bool:
    return name.startswith("pk")


def field_title(name: str) -> str:
    return f"{_FIELD_TITLES[name]} ({name})" if name in _FIELD_TITLES else name
