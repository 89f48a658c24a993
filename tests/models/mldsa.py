"""ML-DSA as FIPS 204 defines it, on NumPy and hashlib, and independent of the kernels.

The NTT is its definition (section 7.5): a matrix of powers, with no butterflies.
"""

import itertools
from dataclasses import dataclass
from hashlib import shake_128, shake_256

import numpy as np

from models.mlkem import decode, encode

Q, D = 8380417, 13
# k, l, eta, tau, log2(gamma1), (q - 1) / (2 gamma2), omega, lambda / 4
PARAMETERS = {
    44: (4, 4, 2, 39, 17, 44, 80, 32),
    65: (6, 5, 4, 49, 19, 16, 55, 48),
    87: (8, 7, 2, 60, 19, 16, 75, 64),
}
G_BLOCK, H_BLOCK = 168, 136

POWERS = np.array([pow(1753, e, Q) for e in range(512)])
EXPONENTS = np.outer(range(256), [2 * int(f"{i:08b}"[::-1], 2) + 1 for i in range(256)])
FORWARD = POWERS[EXPONENTS % 512].astype(float)
BACKWARD = (POWERS[-EXPONENTS.T % 512] * pow(256, -1, Q) % Q).astype(float)


def transform(matrix, polys):
    """Floats hold the sums of each half exactly, and NumPy multiplies them faster."""
    high, low = ((half @ matrix).astype(int) for half in np.divmod(polys % Q, 4096))
    return (high % Q * 4096 + low) % Q


def centred(x, modulus=Q):
    return (x + (modulus - 1) // 2) % modulus - (modulus - 1) // 2


def times(c, polys):
    return centred(transform(BACKWARD, transform(FORWARD, c) * transform(FORWARD, polys)))


def pure(message, context=b""):
    """Return M' of Algorithm 2."""
    return bytes([0, len(context)]) + context + message


def pre_hashed(digest, oid, context=b""):
    """Return M' of Algorithm 4."""
    return bytes([1, len(context)]) + context + oid + digest


@dataclass
class Key:
    a: np.ndarray
    k: bytes
    s1: np.ndarray
    s2: np.ndarray
    t0: np.ndarray


@dataclass
class Attempt:
    c_tilde: bytes
    z: np.ndarray
    r0: np.ndarray
    ct0: np.ndarray
    hints: np.ndarray


class MlDsa:
    def __init__(self, size):
        self.k, self.l, self.eta, self.tau, bits, self.parts, self.omega, self.c_bytes = PARAMETERS[
            size
        ]
        self.gamma1, self.gamma2, self.z_bits = 1 << bits, (Q - 1) // (2 * self.parts), bits + 1
        self.z_bound, self.r0_bound = (g - self.tau * self.eta for g in (self.gamma1, self.gamma2))
        self.s_bits = (2 * self.eta).bit_length()
        self.permutations = 0  # so far

    def h(self, data, length):
        self.permutations += len(data) // H_BLOCK + -(-length // H_BLOCK)
        return shake_256(data).digest(length)

    def entry(self, rho, i, j):
        three = np.frombuffer(shake_128(rho + bytes([j, i])).digest(6 * G_BLOCK), np.uint8)
        candidates = three.reshape(-1, 3) @ [1, 1 << 8, 1 << 16] & (1 << 23) - 1
        kept = np.flatnonzero(candidates < Q)[:256]
        self.permutations += 3 * kept[255] // G_BLOCK + 1
        return candidates[kept]

    def expand_a(self, rho):
        return np.array([[self.entry(rho, i, j) for j in range(self.l)] for i in range(self.k)])

    def secret(self, seed, number):
        halves = decode(shake_256(seed + bytes([number, 0])).digest(4 * H_BLOCK), 4)
        kept = np.flatnonzero(halves < (15 if self.eta == 2 else 9))[:256]
        self.permutations += kept[255] // (2 * H_BLOCK) + 1
        return self.eta - halves[kept] % (2 * self.eta + 1)

    def mask(self, seed, kappa):
        numbers = (n.to_bytes(2, "little") for n in range(kappa, kappa + self.l))
        return self.decode_z(b"".join(self.h(seed + n, 32 * self.z_bits) for n in numbers))

    def decode_z(self, data):
        return self.gamma1 - decode(data, self.z_bits).reshape(-1, 256)

    def challenge(self, c_tilde):
        self.permutations += 1  # a second is all but never needed
        stream, c = shake_256(c_tilde).digest(4 * H_BLOCK), np.zeros(256, int)
        signs, places = int.from_bytes(stream[:8], "little"), iter(stream[8:])
        for n, i in enumerate(range(256 - self.tau, 256)):
            j = next(place for place in places if place <= i)
            c[i], c[j] = c[j], (-1) ** (signs >> n & 1)
        return c

    def product(self, a, vector):
        return transform(BACKWARD, (a * transform(FORWARD, vector)).sum(axis=1))

    def decompose(self, r):
        r0 = centred(r % Q, 2 * self.gamma2)
        wraps = r % Q - r0 == Q - 1
        return (r % Q - r0) // (2 * self.gamma2) * ~wraps, r0 - wraps

    def use_hints(self, hints, r):
        r1, r0 = self.decompose(r)
        return (r1 + hints * np.where(r0 > 0, 1, -1)) % self.parts

    def commitment(self, mu, w1):
        return self.h(mu + encode(w1, (self.parts - 1).bit_length()), self.c_bytes)

    def keygen(self, xi):
        seeds = self.h(xi + bytes([self.k, self.l]), 128)
        s = np.array([self.secret(seeds[32:96], n) for n in range(self.l + self.k)])
        t = (self.product(self.expand_a(seeds[:32]), s[: self.l]) + s[self.l :]) % Q
        t0 = centred(t, 1 << D)
        pk = seeds[:32] + encode(t - t0 >> D, 10)
        sk = seeds[:32] + seeds[96:] + self.h(pk, 64) + encode(self.eta - s, self.s_bits)
        return pk, sk + encode((1 << D - 1) - t0, D)

    def read_key(self, sk):
        s = self.eta - decode(sk[128 : -32 * D * self.k], self.s_bits).reshape(-1, 256)
        t0 = (1 << D - 1) - decode(sk[-32 * D * self.k :], D).reshape(-1, 256)
        return Key(self.expand_a(sk[:32]), sk[32:64], s[: self.l], s[self.l :], t0)

    def attempt(self, key, mu, y, tamper=bytes):
        """`tamper` may change the commitment's hash before the challenge is made of it."""
        w = self.product(key.a, y)
        c_tilde = tamper(self.commitment(mu, self.decompose(w)[0]))
        c = self.challenge(c_tilde)
        r, ct0 = w - times(c, key.s2), times(c, key.t0)
        r1, r0 = self.decompose(r)
        return Attempt(c_tilde, y + times(c, key.s1), r0, ct0, self.decompose(r + ct0)[0] != r1)

    def excess(self, attempt):
        """Return how far it is past the most that each of the signer's tests allows."""
        return {
            "z": attempt.z.max() + 1 - self.z_bound,
            "-z": -attempt.z.min() + 1 - self.z_bound,
            "r0": attempt.r0.max() + 1 - self.r0_bound,
            "-r0": -attempt.r0.min() + 1 - self.r0_bound,
            "ct0": abs(attempt.ct0).max() + 1 - self.gamma2,
            "hints": attempt.hints.sum() - self.omega,
        }

    def attempts(self, key, mu, rnd):
        """Yield them up to the first that passes."""
        seed = self.h(key.k + rnd + mu, 64)
        for kappa in itertools.count(0, self.l):
            yield (attempt := self.attempt(key, mu, self.mask(seed, kappa)))
            if max(self.excess(attempt).values()) <= 0:
                return

    def encode_hints(self, lists):
        places = bytes(int(place) for each in lists for place in each)
        return places.ljust(self.omega, b"\0") + bytes(itertools.accumulate(map(len, lists)))

    def encode_signature(self, attempt):
        hints = self.encode_hints([np.flatnonzero(each) for each in attempt.hints])
        return attempt.c_tilde + encode(self.gamma1 - attempt.z, self.z_bits) + hints

    def mu(self, pk, message):
        return self.h(self.h(pk, 64) + message, 64)

    def sign_mu(self, sk, mu, rnd=bytes(32)):
        *_, last = self.attempts(self.read_key(sk), mu, rnd)
        return self.encode_signature(last)

    def sign(self, sk, message, rnd=bytes(32)):
        """Of M', as in the internal interface."""
        return self.sign_mu(sk, self.h(sk[64:128] + message, 64), rnd)

    def faults(self, pk, mu, sig):
        """Return the names of the verifier's tests that it fails, with none stopping the others."""
        c_tilde, tail = sig[: self.c_bytes], sig[-self.omega - self.k :]
        z = self.decode_z(sig[self.c_bytes : -len(tail)])
        ends = list(tail[self.omega :])
        lists = [list(tail[start:end]) for start, end in itertools.pairwise([0, *ends])]
        hints = np.array([np.isin(range(256), each) for each in lists])
        t1 = decode(pk[32:], 10).reshape(-1, 256)
        w = self.product(self.expand_a(pk[:32]), z) - times(self.challenge(c_tilde), t1 << D)
        again = self.commitment(mu, self.use_hints(hints, w))
        failed = {
            "z": z.max() >= self.z_bound,
            "-z": z.min() <= -self.z_bound,
            "challenge": again[:-1] != c_tilde[:-1],
            "last byte": again[-1] != c_tilde[-1],
            "repeated": any(len(set(each)) < len(each) for each in lists),
            "unordered": any(each != sorted(each) for each in lists),
            "too many": max(ends) > self.omega,
            "ends": ends != sorted(ends),
            "padding": any(tail[ends[-1] : self.omega]),
        }
        return {name for name, fails in failed.items() if fails}

    def verify(self, pk, message, sig):
        return not self.faults(pk, self.mu(pk, message), sig)
