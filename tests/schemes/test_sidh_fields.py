"""The fields and the batched inversions against Python's integers."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.sidh import PRIMES
from pqbatch.plugins.execution import OK, Executor
from support.shortcuts import SHORT_TIMING

SHAPED = ["p434", "p503", "p610", "p751", "p251", "p383", "p505"]
FIELDS = [(prime, backend) for backend in ("portable", "gmp") for prime in PRIMES]
FIELDS += itertools.product(SHAPED, ["mulx", "ifma", "emulated"])
# `portable` of `make arm`, which is assembly in pieces of 8 words: part of one, one, and two.
FIELDS += itertools.product(["p64", "p383", "p434", "p503", "p610", "p751", "p1024"], ["cross"])
METHODS = ["single", "quadratic", "montgomery", "pb_inv"]
INVERSIONS = ["divsteps", "fermat", "gcd-vartime"]


class Field:
    def __init__(self, catalog, executor, prime, backend):
        self.p, self.size = PRIMES[prime], (PRIMES[prime].bit_length() + 7) // 8
        self._catalog, self._executor = catalog, executor
        self._prime, self._backend = prime, backend

    def edges(self):
        """Values with long carries, as they are and in Montgomery form for both limb sizes."""
        p, bits = self.p, self.p.bit_length()
        plain = {0, 1, 2, p - 2, p - 1, p // 2, p // 2 + 1}
        for width in (52, 60, 64):
            for low in range(0, bits, width):
                plain |= {2**low, 2**low - 1, (2**width - 1) << low, p - 2**low}
        radixes = 2 ** (-(-bits // 64) * 64), 2 ** (-(-(bits + 5) // 52) * 52)
        inside = {value * pow(radix, -1, p) % p for value in plain for radix in radixes}
        return sorted({value % p for value in plain} | inside | {p, p + 1, 256**self.size - 1})

    def values(self):
        return st.sampled_from(self.edges()) | st.integers(0, 256**self.size - 1)

    def run(self, family, operation, rows, method="", **knobs):
        """Each row is the integers of one item's inputs, and so is each result."""
        name = f"{method}-{self._backend}" if method else self._backend
        implementation = self._catalog.implementations[f"{family}-{self._prime}/{name}"]
        chosen = implementation.operations[operation]
        items = []
        for row in rows:
            data = b"".join(value.to_bytes(self.size, "little") for value in row)
            items.append(
                {f.name: data[k * f.size :][: f.size] for k, f in enumerate(chosen.inputs)}
            )
        configuration = implementation.configure(knobs)
        results = self._executor.run(configuration, chosen, items, [0] * len(items))
        assert {result.status for result in results} == {OK}
        outputs = (b"".join(result.outputs.values()) for result in results)
        return [
            tuple(
                int.from_bytes(data[i : i + self.size], "little")
                for i in range(0, len(data), self.size)
            )
            for data in outputs
        ]

    def inverse(self, value):
        return pow(value, -1, self.p) if value % self.p else 0

    def inverse_in_fp2(self, re, im):
        scale = self.inverse(re * re + im * im)
        return re * scale % self.p, -im * scale % self.p


@pytest.fixture(scope="module", params=FIELDS, ids="/".join)
def field(request):
    prime, backend = request.param
    if backend == "cross":
        catalog, backend = request.getfixturevalue("cross_catalog"), "portable"
    else:
        catalog = request.getfixturevalue("with_emulated_ifma")
    implementation = catalog.implementations.get(f"fpmul-{prime}/{backend}")
    if implementation is None or catalog.why_not_runnable(implementation):
        pytest.skip(f"{backend} cannot run here")
    with Executor(catalog.launch) as executor:
        yield Field(catalog, executor, prime, backend)


def test_products_squares_and_sums_at_the_carry_edges(field):
    edges, p = field.edges(), field.p
    pairs = [(a, b) for a in edges for b in [a, p - 1, *random.Random(a).sample(edges, 6)]]
    assert field.run("fpmul", "multiply", pairs) == [(a * b % p,) for a, b in pairs]
    assert field.run("fpops", "add", pairs) == [((a + b) % p,) for a, b in pairs]
    assert field.run("fpops", "square", [(a,) for a in edges]) == [(a * a % p,) for a in edges]


@pytest.mark.parametrize("inversion", INVERSIONS)
def test_each_inversion_in_fp_at_the_carry_edges(field, inversion):
    edges = field.edges()
    edges = edges[:: 1 + len(edges) // 40] if inversion == "fermat" else edges
    for operation in ("invert", "invert-group"):
        got = field.run("fpops", operation, [(a,) for a in edges], inversion=inversion)
        assert got == [(field.inverse(a),) for a in edges]


def test_every_method_inverts_any_batch_with_zeros_anywhere(field):
    zero = st.tuples(*[st.sampled_from([0, field.p])] * 2)

    @settings(max_examples=12)
    @given(st.lists(st.tuples(field.values(), field.values()) | zero, min_size=1, max_size=19))
    def holds(batch):
        expected = [field.inverse_in_fp2(*x) for x in batch]
        for method in METHODS:
            assert field.run("fp2inv", "invert", batch, method) == expected, method

    holds()


@pytest.mark.full
@pytest.mark.parametrize("method", ["montgomery", "pb_inv"])
def test_a_batch_of_a_million_is_right_to_its_end(catalog, method):
    batch = [(k, k * k % 5) for k in range(2**20)]
    with Executor(catalog.launch) as executor:
        field = Field(catalog, executor, "p251", "portable")
        got = field.run("fp2inv", "invert", batch, method)
    assert got[::1023] == [field.inverse_in_fp2(*x) for x in batch[::1023]]
    assert got[-1] == field.inverse_in_fp2(*batch[-1])


def test_the_counts_are_the_formulas_that_the_counting_field_confirms(catalog):
    m, s, a, one, group = np.identity(5, int)
    order = ["multiply", "square", "add", "invert", "invert-group"]
    product, by_norm = 3 * m + 5 * a, 2 * s + 2 * m + 2 * a
    for n in (1, 2, 248):
        formulas = {
            "single": n * (by_norm + one),
            "quadratic": (n * n - 1) * product + by_norm + group,
            "montgomery": 3 * (n - 1) * product + by_norm + group,
            "pb_inv": 2 * n * s + (5 * n - 3) * m + 2 * n * a + group,
        }
        for method, expected in formulas.items():
            counts = {c.operation: c.at(n) for c in catalog.primitive("fp2inv-p751").counts[method]}
            assert [counts.get(name, 0) for name in order] == list(expected), method


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures")
def test_a_run_prices_the_counts_by_operations_timed_with_the_same_knobs(lab):
    axes = ["--batch", 10, "--knob", "inversion=fermat", "--budget", "2s", "--out", "run"]
    lab("run", "fp2inv-p256/pb_inv-portable", *axes)
    assert "Do the operation counts predict it?" in lab("report", "run").stdout
    samples = pd.read_csv(lab.folder / "run/samples.csv")
    assert set(samples[samples["primitive"] == "fpops-p256"]["knobs"]) == {"inversion=fermat"}
    samples["cost"] = samples["ns"] / samples["calls"] / samples["batch"]
    samples = samples[samples["batch"] > 1]
    cost = samples.pivot(
        index=["process", "round"], columns=["primitive", "operation"], values="cost"
    )
    others = cost["fpops-p256"]
    predicted = 47 * cost["fpmul-p256", "multiply"] + 20 * others["square"] + 20 * others["add"]
    predicted = (predicted + others["invert-group"]) / 10
    both = pd.concat([cost["fp2inv-p256", "invert"], predicted], axis="columns").dropna()
    measured, expected = both.groupby("process").mean().sum()
    summary = pd.read_csv(lab.folder / "run/summary.csv").query("batch == 10")
    (found,) = summary["over_predicted"]
    assert found == pytest.approx(measured / expected)


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures")
def test_quadratic_names_its_limit_and_the_others_go_on(lab):
    text = lab("run", "fp2inv-p64/*-portable", "--batch", 1025, "--budget", "2s", "--out", "run")
    assert "it takes batches of at most 1024" in text.stdout
    summary = pd.read_csv(lab.folder / "run/summary.csv").query("batch == 1025")
    assert set(summary.query("status != 'ok'")["implementation"]) == {"quadratic-portable"}
