"""The digest and object identifier that a pre-hash signature is made of (FIPS 204 and 205)."""

import hashlib
import re
from typing import Any

from pqbatch.check.kat.names import squash
from pqbatch.check.kat.trials import CannotRunError

# By ACVP's name: hashlib's, the digest's bytes, and the last arc of 2.16.840.1.101.3.4.2.
_PRE_HASHES = {
    "SHA2-256": ("sha256", 32, 1),
    "SHA2-384": ("sha384", 48, 2),
    "SHA2-512": ("sha512", 64, 3),
    "SHA2-224": ("sha224", 28, 4),
    "SHA2-512/224": ("sha512_224", 28, 5),
    "SHA2-512/256": ("sha512_256", 32, 6),
    "SHA3-224": ("sha3_224", 28, 7),
    "SHA3-256": ("sha3_256", 32, 8),
    "SHA3-384": ("sha3_384", 48, 9),
    "SHA3-512": ("sha3_512", 64, 10),
    "SHAKE-128": ("shake_128", 32, 11),
    "SHAKE-256": ("shake_256", 64, 12),
}
_OID_PREFIX = bytes.fromhex("06096086480165030402")


def pre_hash(algorithm: str, message: bytes) -> tuple[bytes, bytes]:
    for name, (function, length, arc) in _PRE_HASHES.items():
        if squash(algorithm) in (squash(name), squash(re.sub("^SHA2", "SHA", name))):
            hashed: Any = hashlib.new(function, message)
            digest = hashed.digest() if hashed.digest_size else hashed.digest(length)
            return bytes(digest), _OID_PREFIX + bytes([arc])
    raise CannotRunError(f"the hashAlg {algorithm[:40]} is unknown")
