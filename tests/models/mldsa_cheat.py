"""A signer that cheats on purpose. It writes schemes/mldsa/forgeries.toml to standard output.

Run it as `PYTHONPATH=tests python -m models.mldsa_cheat`.
"""

import itertools
import textwrap

import numpy as np

from models.mldsa import PARAMETERS, Attempt, MlDsa, pure
from models.mlkem import spoil

MESSAGE = b"\0"
HEAD = """\
# Signatures that fail exactly one of the verifier's tests, so that code which omits that test
# accepts them. The build appends this file to primitives.toml. tests/models/mldsa_cheat.py wrote
# it, and says how each is made.
"""
WHAT = {
    "z": "a first coefficient of z that is just past its upper bound",
    "-z": "a last coefficient of z that is just past its lower bound",
    "last byte": "a challenge that is wrong only in its last byte",
    "repeated": "a hint index that is repeated",
    "unordered": "hint indices out of order",
    "padding": "hints that are not padded with zeros",
    "too many": "one hint too many",
    "ends": "a count of hints that goes down",
}


class Cheat:
    """Its key is the one that keygen makes of zeros."""

    def __init__(self, size):
        self.model = MlDsa(size)
        self.pk, self.sk = self.model.keygen(bytes(32))
        self.key, self.mu = self.model.read_key(self.sk), self.model.mu(self.pk, pure(MESSAGE))

    def masks(self):
        return (self.model.mask(bytes(64), n * self.model.l) for n in itertools.count())

    def z_past_its_bound(self, test, place, sign):
        """It puts the bound into y, and waits for a challenge that adds nothing there."""
        masks = self.masks()
        while True:
            y = next(masks)
            y[place] = sign * self.model.z_bound
            attempt = self.model.attempt(self.key, self.mu, y)
            excess = self.model.excess(attempt)
            if attempt.z[place] == y[place] and excess.pop(test) == 1 and max(excess.values()) <= 0:
                return self.of_own_key(attempt)

    def challenge_with_another_last_byte(self):
        """It answers the changed challenge, so the verifier finds the true w1."""
        masks = self.masks()
        while True:
            y = next(masks)
            attempt = self.model.attempt(self.key, self.mu, y, lambda c: spoil(c, len(c) - 1))
            if max(self.model.excess(attempt).values()) <= 0:
                return self.of_own_key(attempt)

    def of_own_key(self, attempt):
        return ["keygen", "verify"], {"inputs.sig": self.model.encode_signature(attempt)}

    def other_spellings(self):
        """Of the hints of the honest signature, as its ending."""
        *_, honest = self.model.attempts(self.key, self.mu, bytes(32))
        first, *middle, last = (list(np.flatnonzero(each)) for each in honest.hints)
        padded = self.model.encode_hints([first, *middle, last])
        endings = {
            "repeated": self.model.encode_hints([first, *middle, [*last, last[-1]]]),
            "unordered": self.model.encode_hints([[first[1], first[0], *first[2:]], *middle, last]),
            "padding": spoil(padded, self.model.omega - 1),
        }
        return {k: (["keygen", "sign", "verify"], {"endings.sig": v}) for k, v in endings.items()}

    def with_any_hints(self, lists, ending):
        """Under a public key of zeros, z = 0 gives w = 0 whatever the challenge is."""
        model, pk = self.model, bytes(len(self.pk))
        hints = np.array([np.isin(range(256), each) for each in lists])
        w1 = model.use_hints(hints, np.zeros_like(hints, int))
        c_tilde = model.commitment(model.mu(pk, pure(MESSAGE)), w1)
        body = model.encode_signature(Attempt(c_tilde, 0 * self.key.s1, None, None, 0 * hints))
        return ["verify"], {"inputs.pk": pk, "inputs.sig": body[: -len(ending)] + ending}

    def one_hint_too_many(self):
        """The index that has no room is read from the next byte, which is the first count."""
        omega, k = self.model.omega, self.model.k
        lists = [range(omega), *[[]] * (k - 2), [omega]]
        return self.with_any_hints(lists, bytes([*range(omega), *[omega] * (k - 1), omega + 1]))

    def count_that_goes_down(self):
        """The one index is 0, so it passes for padding too."""
        omega, k = self.model.omega, self.model.k
        return self.with_any_hints([[0], *[[]] * (k - 1)], bytes([0] * omega + [1] * (k - 1) + [0]))

    def forgeries(self):
        """Return the operations and the fields of each, by the test that it fails."""
        return {
            "z": self.z_past_its_bound("z", (0, 0), 1),
            "-z": self.z_past_its_bound("-z", (-1, -1), -1),
            "last byte": self.challenge_with_another_last_byte(),
            **self.other_spellings(),
            "too many": self.one_hint_too_many(),
            "ends": self.count_that_goes_down(),
        }


def toml():
    lines = [HEAD]
    for size in PARAMETERS:
        for test, (operations, fields) in Cheat(size).forgeries().items():
            lines += [f"[[primitives.ml-dsa-{size}.crafted]]", f'what = "{WHAT[test]}"']
            lines += [f"operations = {operations}".replace("'", '"'), 'outcome = "rejected"']
            lines += [f'inputs.msg = "{MESSAGE.hex()}"']
            for name, value in fields.items():
                lines += [f"{name} = '''", *textwrap.wrap(value.hex(), 100), "'''"]
            lines += [""]
    return "\n".join(lines)


if __name__ == "__main__":
    print(toml(), end="")
