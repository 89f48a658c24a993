"""SIDH and the signature on Python's integers, by other formulas and routes than the kernels'."""

import functools
import hashlib
import re

from support import ROOT

EXPONENTS = {"p434": (216, 137), "p503": (250, 159), "p610": (305, 192), "p751": (372, 239)}
PRIMES = {name: 2**two * 3**three - 1 for name, (two, three) in EXPONENTS.items()}
PRIMES |= {"p251": 5 * 2**248 - 1, "p383": 65 * 2**376 - 1, "p505": 27 * 2**500 - 1}
_BELOW = {32: 5, 64: 189, 128: 173, 256: 189, 512: 569, 1024: 105, 2048: 1557}
PRIMES |= {f"p{bits}": 2**bits - offset for bits, offset in _BELOW.items()}
ROUNDS = {"p434": 144, "p751": 248}

# SIKE's official digests vouch for these constants.
_BASES = ROOT / "schemes/sidh/isogeny/bases.h"


def extension(p):
    size = (p.bit_length() + 7) // 8

    class Fp2:
        __slots__ = ("im", "re")

        def __init__(self, re, im=0):
            self.re, self.im = re % p, im % p

        def __add__(self, other):
            return Fp2(self.re + other.re, self.im + other.im)

        def __sub__(self, other):
            return Fp2(self.re - other.re, self.im - other.im)

        def __mul__(self, other):
            a, b, c, d = self.re, self.im, other.re, other.im
            return Fp2(a * c - b * d, a * d + b * c)

        def __truediv__(self, other):
            scale = pow(other.re**2 + other.im**2, -1, p)
            return self * Fp2(other.re * scale, -other.im * scale)

        def __bytes__(self):
            return self.re.to_bytes(size, "little") + self.im.to_bytes(size, "little")

        @staticmethod
        def read(data):
            parts = [
                int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)
            ]
            return [Fp2(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)]

    return Fp2


def double(point, curve):
    (x, z), (u, v) = point, curve
    f, g = (x + z) * (x + z), (x - z) * (x - z)
    return v * f * g, (f - g) * (v * g + u * (f - g))


def add(p, q, difference):
    f, g = (p[0] - p[1]) * (q[0] + q[1]), (p[0] + p[1]) * (q[0] - q[1])
    return difference[1] * (f + g) * (f + g), difference[0] * (f - g) * (f - g)


def times(degree, point, curve):
    twice = double(point, curve)
    return add(twice, point, point) if degree == 3 else double(twice, curve)


def step(degree, kernel, points):
    """Return the codomain as (A + 2 : 4), and the images."""
    x, z = kernel
    crossed = [(a, b, a * x - b * z, a * z - b * x) for a, b in points]
    if degree == 2:
        return (z * z - x * x, z * z), [(a * f, b * g) for a, b, f, g in crossed]
    if degree == 3:
        plus, minus = x + x + x + z, x + x + x - z
        u = plus * plus * plus * (x - z)
        curve = u, u - minus * minus * minus * (x + z)
        return curve, [(a * f * f, b * g * g) for a, b, f, g in crossed]
    c, d = x * x + z * z, (x + x) * z
    images = [(a * f * f * (a * c - b * d), b * g * g * (b * c - a * d)) for a, b, f, g in crossed]
    return (x * x * x * x, z * z * z * z), images


def chain(degree, steps, curve, kernel, points):
    if steps == 1:
        return step(degree, kernel, points)
    low = kernel
    for _ in range(steps // 2):
        low = times(degree, low, curve)
    curve, (kernel, *points) = chain(degree, steps - steps // 2, curve, low, [kernel, *points])
    return chain(degree, steps // 2, curve, kernel, points)


def shake(length, *parts):
    return hashlib.shake_256(b"".join(parts)).digest(length)


class Sidh:
    def __init__(self, name):
        # Every back end is held to the same answers, and a walk takes a tenth of a second.
        self.public, self.shared = functools.cache(self.public), functools.cache(self.shared)
        self.p = PRIMES[name]
        self.two, self.three = EXPONENTS[name]
        self.fp2 = fp2 = extension(self.p)
        self.start = fp2(2), fp2(1)
        self.bits = {"a": self.two, "b": (3**self.three).bit_length() - 1}
        text = re.sub(r'"\s+"', "", _BASES.read_text()).split(f"Bases<{name.upper()}>")[1]
        parts = [int(digits, 16) for digits in re.findall(r'"(\w+)"', text)[:12]]
        values = [fp2(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
        self.basis = {"a": values[:3], "b": values[3:]}

    def scalar_size(self, side):
        return (self.bits[side] + 7) // 8

    def trim(self, side, scalar):
        value = int.from_bytes(scalar, "little") % 2 ** self.bits[side]
        return value.to_bytes(self.scalar_size(side), "little")

    def kernel(self, side, scalar, basis, curve):
        p, q, difference = ((x, self.fp2(1)) for x in basis)
        for bit in range(self.bits[side]):
            if scalar[bit // 8] >> bit % 8 & 1:
                p = add(p, q, difference)
            else:
                difference = add(difference, q, p)
            q = double(q, curve)
        return p

    def walk(self, side, scalar, basis, curve, points=()):
        kernel = self.kernel(side, scalar, basis, curve)
        if side == "b":
            return chain(3, self.three, curve, kernel, points)
        if self.two % 2:
            low = kernel
            for _ in range(self.two - 1):
                low = double(low, curve)
            curve, (kernel, *points) = step(2, low, [kernel, *points])
        return chain(4, self.two // 2, curve, kernel, points)

    def public(self, side, scalar):
        other = [(x, self.fp2(1)) for x in self.basis["b" if side == "a" else "a"]]
        _, images = self.walk(side, scalar, self.basis[side], self.start, other)
        return b"".join(bytes(x / z) for x, z in images)

    def shared(self, side, scalar, key):
        n = self.fp2
        p, q, r = basis = n.read(key)
        top = n(1) - p * q - p * r - q * r
        a = top * top / (n(4) * p * q * r) - p - q - r
        (u, v), _ = self.walk(side, scalar, basis, (a + n(2), n(4)))
        a = n(4) * u / v - n(2)
        base = a * a - n(3)
        return bytes(n(256) * base * base * base / (a * a - n(4)))


class Yoo(Sidh):
    """A round is a dict of curve, j, scalar and image, in that order."""

    def __init__(self, name):
        super().__init__(name)
        self.rounds = ROUNDS[name]
        self.secret_point = functools.cache(
            lambda secret: self.kernel("b", secret, self.basis["b"], self.start)
        )

    def keygen(self, generator):
        secret = self.trim("b", generator.draw(self.scalar_size("b")))
        pk = self.public("b", secret)
        return pk, secret + pk

    def round(self, sk, scalar):
        secret, pk = sk[: self.scalar_size("b")], sk[self.scalar_size("b") :]
        s = self.secret_point(secret)
        (u, v), ((x, z),) = self.walk("a", scalar, self.basis["a"], self.start, [s])
        j = self.shared("a", scalar, pk)
        return {"curve": bytes(u / v), "j": j, "scalar": scalar, "image": bytes(x / z)}

    def sign(self, sk, message, generator):
        size = self.scalar_size("a")
        seed = shake(32, b"\0", sk, generator.draw(32), message)
        drawn = shake(self.rounds * size, b"\1", seed)
        scalars = [self.trim("a", drawn[i : i + size]) for i in range(0, len(drawn), size)]
        rounds = [self.round(sk, scalar) for scalar in scalars]
        return self.assemble(sk[self.scalar_size("b") :], message, rounds)

    def assemble(self, pk, message, rounds):
        def written(fields, hidden):
            return b"".join(
                shake(len(value), b"\2", value) if name in hidden else value
                for name, value in fields.items()
            )

        hashed = (written(fields, ["scalar", "image"]) for fields in rounds)
        challenge = shake(self.rounds // 8, b"\3", pk, *hashed, message)
        return challenge + b"".join(
            written(fields, ["scalar" if challenge[t // 8] >> t % 8 & 1 else "image"])
            for t, fields in enumerate(rounds)
        )
