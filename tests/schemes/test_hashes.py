"""The block functions against models on Python integers, which are themselves held to hashlib."""

import hashlib
import itertools
import math
import random

import pandas as pd
import pytest

from pqbatch.plugins.execution import Executor
from pqbatch.plugins.randomness import NistGenerator
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts("least_check")

STEPS = 256
PRIMES = [p for p in range(2, 410) if all(p % d for d in range(2, p))]


def cube_root(n):
    root = 0
    for bit in reversed(range(n.bit_length() // 3 + 1)):
        root |= ((root | 1 << bit) ** 3 <= n) << bit
    return root


class Sha2:
    def __init__(self, bits, rounds, rotations):
        self.bits, self.mask, self.rotations = bits, (1 << bits) - 1, rotations
        self.iv = [math.isqrt(p << 2 * bits) & self.mask for p in PRIMES[:8]]
        self.constants = [cube_root(p << 3 * bits) & self.mask for p in PRIMES[:rounds]]

    def sigma(self, which, x):
        """Sigma 0 and 1, then sigma 0 and 1, whose last term is a shift."""
        a, b, c = self.rotations[which]
        doubled = x << self.bits | x
        return (doubled >> a ^ doubled >> b ^ (doubled if which < 2 else x) >> c) & self.mask

    def compress(self, state, block):
        size = self.bits // 8
        w = [int.from_bytes(block[i : i + size], "big") for i in range(0, len(block), size)]
        while len(w) < len(self.constants):
            w.append(self.sigma(3, w[-2]) + w[-7] + self.sigma(2, w[-15]) + w[-16] & self.mask)
        a, b, c, d, e, f, g, h = state
        for constant, word in zip(self.constants, w, strict=True):
            t1 = h + self.sigma(1, e) + (e & f ^ ~e & g) + constant + word
            t2 = self.sigma(0, a) + (a & b ^ a & c ^ b & c)
            a, b, c, d, e, f, g, h = t1 + t2 & self.mask, a, b, c, d + t1 & self.mask, e, f, g
        return [x + y & self.mask for x, y in zip(state, (a, b, c, d, e, f, g, h), strict=True)]

    def digest(self, state):
        return b"".join(word.to_bytes(self.bits // 8, "big") for word in state)

    def iterate(self, block):
        state = self.iv
        for _ in range(STEPS):
            state = self.compress(state, block)
            block = block[self.bits :] + self.digest(state)
        return self.digest(state)


SHA256 = Sha2(32, 64, [(2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)])
SHA512 = Sha2(64, 80, [(28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)])


def keccak(state, times=STEPS):
    def rotate(word, by):
        return (word << by % 64 | word >> -by % 64) % 2**64

    a = [int.from_bytes(state[i : i + 8], "little") for i in range(0, 200, 8)]
    for _ in range(times):
        lfsr = 1
        for _ in range(24):
            parity = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
            effect = [parity[x - 1] ^ rotate(parity[(x + 1) % 5], 1) for x in range(5)]
            a = [word ^ effect[i % 5] for i, word in enumerate(a)]
            b, x, y = a[:], 1, 0
            for t in range(1, 25):
                b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate(a[x + 5 * y], t * (t + 1) // 2)
                x, y = y, (2 * x + 3 * y) % 5
            places = itertools.product(range(0, 25, 5), range(5))
            a = [b[r + x] ^ ~b[r + (x + 1) % 5] & b[r + (x + 2) % 5] for r, x in places]
            for j in range(7):
                a[0] ^= (lfsr & 1) << 2**j - 1
                lfsr = (lfsr << 1 ^ (lfsr >> 7) * 0x71) % 256
    return b"".join(word.to_bytes(8, "little") for word in a)


MODELS = {
    "sha256-block": (64, SHA256.iterate),
    "sha512-block": (128, SHA512.iterate),
    "keccak-f1600": (200, keccak),
}


def first_record_digest(name):
    size, model = MODELS[name]
    seed = NistGenerator(bytes(range(48))).draw(48)
    state = NistGenerator(seed).draw(size)
    values = {"seed": seed, "state": state, "result": model(state)}
    text = "count = 0\n" + "".join(f"{k} = {v.hex().upper()}\n" for k, v in values.items())
    return hashlib.sha256(text.encode()).hexdigest()


def test_the_models_hash_the_empty_message_as_hashlib_does():
    for model, library in ((SHA256, hashlib.sha256), (SHA512, hashlib.sha512)):
        padding = b"\x80".ljust(2 * model.bits, b"\0")
        assert model.digest(model.compress(model.iv, padding)) == library().digest()
    padded = (b"\x1f" + bytes(166) + b"\x80").ljust(200, b"\0")
    assert keccak(padded, times=1)[:168] == hashlib.shake_128().digest(168)


@pytest.mark.parametrize("plugins", ["catalog", "cross_catalog"])
@pytest.mark.parametrize("name", MODELS)
def test_the_pinned_digest_and_every_implementation_agree_with_the_model(request, plugins, name):
    catalog = request.getfixturevalue(plugins)
    assert catalog.primitive(name).kat_sha256 == first_record_digest(name)
    size, model = MODELS[name]
    states = [b"\xff" * size, random.Random(1).randbytes(size)]
    expected = [model(state) for state in states]
    for each in catalog.of_primitive(name):
        if not catalog.why_not_runnable(each) and each.name != "cuda":
            with Executor(catalog.launch) as executor:
                items = [{"state": state} for state in states]
                results = executor.run(each.configure(), each.operations["iterate"], items, [0, 0])
            assert [result.outputs["result"] for result in results] == expected


def test_check_passes(lab):
    assert " 0 failed" in lab("check", *MODELS).stdout


@pytest.mark.shortcuts(*SHORT_TIMING, "blank_pictures")
def test_a_table_gives_one_permutation_and_the_csv_an_item(lab):
    options = ("--batch", "1", "--budget", "1s", "--out", "out")
    said = lab("run", "keccak-f1600/portable", *options).stdout
    (row,) = pd.read_csv(lab.folder / "out/summary.csv").itertuples()
    assert (row.block, row.blocks_per_item) == ("permutation", 256)
    headings, cells = (line.split() for line in said.splitlines()[3:5])
    scale = {"ns/permutation": 1, "µs/permutation": 1000}[headings[2]]
    assert scale * float(cells[2]) == pytest.approx(row.ns_per_item / 256, rel=0.01)
