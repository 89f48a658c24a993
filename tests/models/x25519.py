"""X25519MLKEM768 of the model of ML-KEM and the X25519 of the `cryptography` package."""

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from models.mlkem import MlKem

P = 2**255 - 19
ORDER_8 = 325606250916557431795983626356110631294008115727848805560023387167927233504
# Of the curve and its twist, with the two that have another spelling below 2^255.
SMALL_ORDER = [
    u.to_bytes(32, "little") for u in (0, 1, P - 1, P, P + 1, ORDER_8, pow(ORDER_8, -1, P))
]


def public_key(sk):
    return X25519PrivateKey.from_private_bytes(sk).public_key().public_bytes_raw()


def agree(sk, peer):
    """Return the secret, or None for a point of small order."""
    try:
        return X25519PrivateKey.from_private_bytes(sk).exchange(
            X25519PublicKey.from_public_bytes(peer)
        )
    except ValueError:
        return None


class Hybrid:
    """An item that fails gives None."""

    def __init__(self):
        self.lattice = MlKem(768)

    def keygen(self, coins):
        ek, dk = self.lattice.keygen(coins[:32], coins[32:64])
        return ek + public_key(coins[64:]), dk + coins[64:]

    def encaps(self, pk, coins):
        sealed, agreed = self.lattice.encaps(pk[:-32], coins[:32]), agree(coins[32:], pk[-32:])
        return sealed and agreed and (sealed[0] + public_key(coins[32:]), sealed[1] + agreed)

    def decaps(self, sk, ct):
        opened, agreed = self.lattice.decaps(sk[:-32], ct[:-32]), agree(sk[-32:], ct[-32:])
        return opened and agreed and opened + agreed
