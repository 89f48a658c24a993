"""Saber, round 3, on NumPy and hashlib: plain, and independent of the kernels."""

import ctypes.util
import functools
from hashlib import sha3_256, sha3_512, shake_128

import numpy as np
import pytest

from models.mlkem import MlKem, decode, encode

PARAMETERS = {"lightsaber": (2, 10, 3), "saber": (3, 8, 4), "firesaber": (4, 6, 6)}
PARAMETERS["saber-gost"] = PARAMETERS["saber"]


@functools.cache
def streebog(bits):
    path = ctypes.util.find_library("nettle") or pytest.skip("nettle is not installed")
    nettle = ctypes.CDLL(path)

    def digest(data):
        context, out = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(bits // 8)
        getattr(nettle, f"nettle_streebog{bits}_init")(context)
        nettle.nettle_streebog512_update(context, ctypes.c_size_t(len(data)), data)
        # Nettle 4 has no length here.
        length = [ctypes.c_size_t(len(out))] * (nettle.nettle_version_major() < 4)
        getattr(nettle, f"nettle_streebog{bits}_digest")(context, *length, out)
        return out.raw

    return digest


def unpack(data, width):
    return decode(data, width).reshape(-1, 256)


def dot(left, right):
    full = np.append(sum(np.convolve(a, b) for a, b in zip(left, right, strict=True)), 0)
    return full[:256] - full[256:]


class Saber:
    def __init__(self, name):
        self.rank, self.mu, self.log_t = PARAMETERS[name]
        self.permutations = 0  # so far
        if name == "saber-gost":
            self.h, self.g = streebog(256), streebog(512)
        else:
            self.h, self.g = (functools.partial(self.hash, f) for f in (sha3_256, sha3_512))

    hash = MlKem.hash

    def matrix(self, seed):
        stream = self.hash(shake_128, seed, 416 * self.rank**2)
        return unpack(stream, 13).reshape(self.rank, self.rank, 256)

    def secret(self, seed):
        fields = unpack(self.hash(shake_128, seed, 32 * self.mu * self.rank), self.mu)
        half = self.mu // 2
        return sum((fields >> bit & 1) - (fields >> half + bit & 1) for bit in range(half))

    def keygen(self, d, e, z):
        seed, s = self.hash(shake_128, d, 32), self.secret(e)
        columns = self.matrix(seed).transpose(1, 0, 2)
        pk = encode([dot(column, s) + 4 >> 3 for column in columns], 10) + seed
        return pk, encode(s, 13) + pk + self.h(pk) + z

    def encrypt(self, pk, message, coins):
        t = self.secret(coins)
        rounded = [dot(row, t) + 4 >> 3 for row in self.matrix(pk[-32:])]
        hidden = dot(unpack(pk[:-32], 10), t) + 4 - 512 * unpack(message, 1)[0]
        return encode(rounded, 10) + encode(hidden >> 10 - self.log_t, self.log_t)

    def encaps(self, pk, x):
        message = self.h(x)
        key_and_coins = self.g(message + self.h(pk))
        ct = self.encrypt(pk, message, key_and_coins[32:])
        return ct, self.h(key_and_coins[:32] + self.h(ct))

    def decrypt(self, sk, ct):
        split, s = 320 * self.rank, unpack(sk[: 416 * self.rank], 13)
        shifted = unpack(ct[split:], self.log_t)[0] << 10 - self.log_t
        h2 = 256 - (1 << 9 - self.log_t) + 4
        return encode(dot(unpack(ct[:split], 10), s) + h2 - shifted >> 9, 1)

    def decaps(self, sk, ct):
        pk, message = sk[416 * self.rank : -64], self.decrypt(sk, ct)
        key_and_coins = self.g(message + sk[-64:-32])
        genuine = self.encrypt(pk, message, key_and_coins[32:]) == ct
        key = key_and_coins[:32] if genuine else sk[-32:]
        return self.h(key + self.h(ct))
