"""ML-KEM as FIPS 203 defines it, on NumPy and hashlib, and independent of the kernels.

The NTT is its definition (4.12): a matrix of powers, with no butterflies.
"""

from hashlib import sha3_256, sha3_512, shake_128, shake_256

import numpy as np

Q = 3329
PARAMETERS = {512: (2, 3, 10, 4), 768: (3, 2, 10, 4), 1024: (4, 2, 11, 5)}
XOF_BLOCK = 168

GAMMAS = [pow(17, 2 * int(f"{i:07b}"[::-1], 2) + 1, Q) for i in range(128)]
# Floats hold these sums exactly, and NumPy multiplies them faster.
FORWARD = np.array([[pow(gamma, j, Q) for j in range(128)] for gamma in GAMMAS], float)
BACKWARD = np.array([[pow(gamma, -j, Q) * 3303 % Q for gamma in GAMMAS] for j in range(128)], float)


def transform(matrix, poly):
    return (matrix @ poly.reshape(128, 2)).astype(int).reshape(256) % Q


def dot(row, column):
    total = np.zeros(256, int)
    for a, b in zip(row, column, strict=True):
        total[0::2] += a[0::2] * b[0::2] + a[1::2] * b[1::2] * GAMMAS
        total[1::2] += a[0::2] * b[1::2] + a[1::2] * b[0::2]
    return total % Q


def bits_of(data):
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").astype(int)


def decode(data, width):
    return bits_of(data).reshape(-1, width) @ (1 << np.arange(width))


def encode(numbers, width):
    bits = np.reshape(numbers, (-1, 1)) >> np.arange(width) & 1
    return np.packbits(bits.reshape(-1), bitorder="little").tobytes()


def compress(poly, width):
    return encode(((np.asarray(poly) % Q << width + 1) + Q) // (2 * Q), width)


def decompress(data, width):
    return (2 * Q * decode(data, width) + (1 << width)) >> width + 1


def sample_entry(rho, i, j):
    """Return A[i, j], and the blocks of SHAKE128 that it takes."""
    candidates = decode(shake_128(rho + bytes([j, i])).digest(6 * XOF_BLOCK), 12)
    kept = np.flatnonzero(candidates < Q)[:256]
    return candidates[kept], kept[255] * 12 // (8 * XOF_BLOCK) + 1


def spoil(data, byte):
    return data[:byte] + bytes([data[byte] ^ 1]) + data[byte + 1 :]


class MlKem:
    def __init__(self, size):
        self.k, self.eta1, self.du, self.dv = PARAMETERS[size]
        self.permutations = 0  # so far

    def hash(self, function, data, *length):
        hashed = function(data)
        out = hashed.digest(*length)
        self.permutations += len(data) // hashed.block_size + -(-len(out) // hashed.block_size)
        return out

    def matrix(self, rho):
        entries = [[sample_entry(rho, i, j) for j in range(self.k)] for i in range(self.k)]
        self.permutations += sum(blocks for row in entries for _, blocks in row)
        return np.array([[poly for poly, _ in row] for row in entries])

    def noise(self, eta, seed, n):
        bits = bits_of(self.hash(shake_256, seed + bytes([n]), 64 * eta))
        return bits.reshape(256, 2, eta).sum(axis=2) @ [1, -1]

    def keygen(self, d, z):
        seeds = self.hash(sha3_512, d + bytes([self.k]))
        noise = [
            transform(FORWARD, self.noise(self.eta1, seeds[32:], n)) for n in range(2 * self.k)
        ]
        s, e = noise[: self.k], noise[self.k :]
        t = [(dot(row, s) + e[i]) % Q for i, row in enumerate(self.matrix(seeds[:32]))]
        ek = encode(t, 12) + seeds[:32]
        return ek, self.decapsulation_key(encode(s, 12), ek, z)

    def decapsulation_key(self, s, ek, z):
        return s + ek + self.hash(sha3_256, ek) + z

    def encrypt(self, ek, m, r):
        rows = [*self.matrix(ek[-32:]).swapaxes(0, 1), decode(ek[:-32], 12).reshape(-1, 256)]
        y = [transform(FORWARD, self.noise(self.eta1, r, n)) for n in range(self.k)]
        *u, v = (
            transform(BACKWARD, dot(row, y)) + self.noise(2, r, self.k + i)
            for i, row in enumerate(rows)
        )
        return compress(u, self.du) + compress(v + decompress(m, 1), self.dv)

    def encaps(self, ek, m):
        """Return the ciphertext and the secret, or None for a bad key."""
        if encode(decode(ek[:-32], 12) % Q, 12) != ek[:-32]:
            return None
        key_r = self.hash(sha3_512, m + self.hash(sha3_256, ek))
        return self.encrypt(ek, m, key_r[32:]), key_r[:32]

    def decrypt(self, dk, ct):
        u = decompress(ct[: -32 * self.dv], self.du).reshape(-1, 256)
        s = decode(dk[: 384 * self.k], 12).reshape(-1, 256)
        product = dot(s, [transform(FORWARD, each) for each in u])
        return compress(decompress(ct[-32 * self.dv :], self.dv) - transform(BACKWARD, product), 1)

    def decaps(self, dk, ct):
        """Return the secret, or None for a bad key."""
        ek, h, z = dk[384 * self.k : -64], dk[-64:-32], dk[-32:]
        if self.hash(sha3_256, ek) != h:
            return None
        m = self.decrypt(dk, ct)
        key_r = self.hash(sha3_512, m + h)
        rejection_key = self.hash(shake_256, z + ct, 32)
        return key_r[:32] if self.encrypt(ek, m, key_r[32:]) == ct else rejection_key
