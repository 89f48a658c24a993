"""The signature libraries against the model, and against OpenSSL in both directions."""

import ctypes
import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

from models.mldsa import MlDsa, pre_hashed, pure
from support.installed_library import HOST, run
from support.marks import full
from support.published_digests import OPENSSL_SLH_DSA

REJECTED, BAD_MESSAGE, EXTERNAL_MU, DETERMINISTIC = 1, 2, 256, 1
SLH_DSA_SIGNATURES = {
    "128s": 7856,
    "128f": 17088,
    "192s": 16224,
    "192f": 35664,
    "256s": 29792,
    "256f": 49856,
}
# By OpenSSL's name: the library, the set, and the bytes of a seed, a pk, an sk and a signature.
SETS = {
    "ML-DSA-44": ("mldsa", 44, 32, 1312, 2560, 2420),
    "ML-DSA-65": ("mldsa", 65, 32, 1952, 4032, 3309),
    "ML-DSA-87": ("mldsa", 87, 32, 2592, 4896, 4627),
} | {
    f"SLH-DSA-{family}-{size}": (
        "slhdsa",
        number,
        *(k * int(size[:3]) // 8 for k in (3, 2, 4)),
        sig,
    )
    for family, first in (("SHA2", 20), ("SHAKE", 26))
    for number, (size, sig) in enumerate(SLH_DSA_SIGNATURES.items(), first)
}
# In the order of their OIDs.
HASHES = ["sha256", "sha384", "sha512", "sha224", "sha512_224", "sha512_256"]
HASHES += ["sha3_224", "sha3_256", "sha3_384", "sha3_512", "shake_128", "shake_256"]


class Message(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_char_p),
        ("length", ctypes.c_size_t),
        ("context", ctypes.c_char_p),
        ("context_length", ctypes.c_size_t),
        ("form", ctypes.c_int),
    )


def message(data, context=b"", form=0):
    return Message(data or None, len(data), context or None, len(context), form)


def rows(buffer, size):
    return [buffer.raw[start : start + size] for start in range(0, len(buffer), size)]


class Scheme:
    """One set of an installed library. A key in place of a list of keys serves all items."""

    def __init__(self, prefix, name):
        self.name = name
        self.library, self.number, self.seed, self.pk, self.sk, self.sig = SETS[name]
        self.functions = ctypes.CDLL(str(prefix / f"lib/libpqbatch_{self.library}.so"))

    def call(self, name, *arguments):
        return getattr(self.functions, f"pqbatch_{self.library}_{name}")(self.number, *arguments)

    def keygen(self, n, seeds=None):
        pk, sk = (ctypes.create_string_buffer(n * size) for size in (self.pk, self.sk))
        name, given = ("keygen_from_seeds", [seeds]) if seeds else ("keygen", [])
        assert self.call(name, pk, sk, *given, ctypes.c_size_t(n)) == 0
        return rows(pk, self.pk), rows(sk, self.sk)

    def _on_messages(self, name, messages, keys, arrange):
        n, is_shared = len(messages), isinstance(keys, bytes)
        status = (ctypes.c_int32 * n)(*[-9] * n)
        inputs = (Message * n)(*messages), keys if is_shared else b"".join(keys), ctypes.c_size_t(n)
        assert self.call(name + "_samekey" * is_shared, *arrange(status, inputs)) == max(status)
        return list(status)

    def sign(self, messages, sk, flags=0):
        size = len(messages) * self.sig
        sig = ctypes.create_string_buffer(b"\1" * size, size)
        statuses = self._on_messages("sign", messages, sk, lambda s, rest: (sig, s, *rest, flags))
        return rows(sig, self.sig), statuses

    def verify(self, sigs, messages, pk):
        return self._on_messages("verify", messages, pk, lambda s, rest: (s, b"".join(sigs), *rest))


@pytest.fixture(params=["ML-DSA-65", "SLH-DSA-SHA2-128f"])
def scheme(request, install):
    return Scheme(install(HOST).prefix, request.param)


@pytest.fixture(scope="session")
def openssl():
    query = ["pkg-config", "--variable=prefix", "libcrypto >= 3.5"]
    found = shutil.which("pkg-config") and subprocess.run(query, capture_output=True, check=False)
    program = found and Path(found.stdout.decode().strip()) / "bin/openssl"
    if not found or found.returncode or not program.exists():
        pytest.skip("needs the command of OpenSSL 3.5 or later, found through pkg-config")
    return program


class TheirKey:
    """OpenSSL's key from a seed."""

    def __init__(self, program, folder, name, seed):
        self.program, self.folder = program, folder
        self.run("genpkey", "-algorithm", name, "-pkeyopt", f"hexseed:{seed.hex()}", "-out", "key")
        self.public = self.run("pkey", "-in", "key", "-pubout", "-outform", "DER")

    def run(self, *arguments):
        return run(self.program, *arguments, cwd=self.folder).stdout

    def use(self, data, options, *action):
        (self.folder / "data").write_bytes(data)
        settings = [word for each in options for word in ("-pkeyopt", each)]
        return self.run("pkeyutl", *action, "-inkey", "key", "-rawin", "-in", "data", *settings)

    def sign(self, data, *options):
        return self.use(data, options, "-sign")

    def verifies(self, sig, data, *options):
        (self.folder / "sig").write_bytes(sig)
        return b"Verified Successfully" in self.use(data, options, "-verify", "-sigfile", "sig")


@pytest.mark.parametrize("scheme", [full(n) if n.endswith("s") else n for n in SETS], indirect=True)
def test_signatures_verify_in_openssl_and_the_other_way_round(scheme, openssl, tmp_path):
    seeds = hashlib.shake_128().digest(2 * scheme.seed)
    (_, pk), (_, sk) = scheme.keygen(2, seeds)
    theirs = TheirKey(openssl, tmp_path, scheme.name, seeds[scheme.seed :])
    assert theirs.public.endswith(pk)
    texts, context = [b"short", hashlib.shake_128().digest(70_000)], "context-string:ours"
    messages = [message(text, b"ours") for text in texts]
    sigs, _ = scheme.sign(messages, sk)
    assert all(theirs.verifies(*pair, context) for pair in zip(sigs, texts, strict=True))
    sigs = [theirs.sign(text, context) for text in texts]
    assert scheme.verify(sigs, messages, [pk, pk]) == [0, 0]
    assert scheme.verify(sigs[:1] * 2, messages, pk) == [0, REJECTED]


def test_deterministic_signatures_of_every_pre_hash_are_openssls(scheme, openssl, tmp_path):
    (pk,), (sk,) = scheme.keygen(1, bytes(scheme.seed))
    theirs = TheirKey(openssl, tmp_path, scheme.name, bytes(scheme.seed))
    messages, expected = [], []
    for arc, name in enumerate(HASHES, 1):
        length = {"shake_128": [32], "shake_256": [64]}.get(name, [])
        digest = hashlib.new(name, b"text").digest(*length)
        theirs.run(
            "asn1parse",
            "-genstr",
            f"OID:{name.replace('shake_', 'shake').replace('_', '-').upper()}",
            "-out",
            "oid",
        )
        encoded = pre_hashed(digest, (tmp_path / "oid").read_bytes(), b"c")
        messages.append(message(digest, b"c", arc))
        expected.append(theirs.sign(encoded, "message-encoding:0", "deterministic:1"))
    assert scheme.sign(messages, sk, DETERMINISTIC) == (expected, [0] * len(HASHES))
    assert scheme.verify(expected, messages, pk) == [0] * len(HASHES)


def test_a_long_batch_gives_each_item_its_own_key_message_and_randomness(scheme):
    pks, sks = scheme.keygen(66)
    messages = [message(b"m" * i) for i in range(66)]
    assert len(set(pks)) == 66
    assert scheme.verify(scheme.sign(messages, sks)[0], messages, pks) == [0] * 66
    sigs, _ = scheme.sign(messages[:1] * 66, sks[0])
    assert len(set(sigs)) == 66
    assert scheme.verify(sigs, messages[:1] * 66, pks[0]) == [0] * 66
    assert scheme.verify(sigs, messages[:1] * 66, pks) == [0] + [REJECTED] * 65


def test_a_bad_message_fails_alone(scheme):
    (pk,), (sk,) = scheme.keygen(1)
    bad = [message(b"m", bytes(256)), message(bytes(31), form=1), message(bytes(32), form=13)]
    bad += [message(bytes(32), form=-1), message(bytes(63), form=EXTERNAL_MU)]
    bad += [message(b"", form=EXTERNAL_MU), message(bytes(64), b"c", EXTERNAL_MU)]
    bad += [message(bytes(64), form=EXTERNAL_MU)] * (scheme.library == "slhdsa")
    messages = [each for one in bad for each in (one, message(b"m", bytes(255)))]
    sigs, statuses = scheme.sign(messages, sk)
    assert statuses == scheme.verify(sigs, messages, pk) == [BAD_MESSAGE, 0] * len(bad)
    assert set(sigs[::2]) == {bytes(scheme.sig)}


@pytest.mark.parametrize("scheme", ["ML-DSA-44"], indirect=True)
def test_ml_dsa_takes_an_external_mu_and_refuses_a_malformed_key(scheme):
    (pk,), (sk,) = scheme.keygen(1)
    model, malformed = MlDsa(44), sk[:128] + b"\xff" + sk[129:]
    mu = message(model.mu(pk, pure(b"m")), form=EXTERNAL_MU)
    sigs, statuses = scheme.sign([mu, mu], [malformed, sk], DETERMINISTIC)
    assert (sigs, statuses) == ([bytes(scheme.sig), model.sign(sk, pure(b"m"))], [REJECTED, 0])
    assert scheme.verify(sigs[1:] * 2, [mu, message(b"m")], pk) == [0, 0]


# The code of ML-DSA, and of SLH-DSA with SHA2 and with SHAKE.
CPUS = [
    ("x86_64", "Nehalem", "portable", "portable", "portable"),
    ("x86_64", "Haswell", "avx2-x4", "avx2", "avx2"),
    ("aarch64", "cortex-a72", "neon-x2", "neon-sha2", "neon"),
    ("aarch64", "max", "neon-sha3-x2", "neon-sha3", "neon-sha3"),
]


def codes_of_this_cpu():
    features = Path("/proc/cpuinfo").read_text().split()
    if HOST != "x86_64" or "avx2" not in features:
        pytest.skip("the emulated processors stand for this one")
    if "avx512bw" in features:
        return ["avx512-x8", "avx512", "avx512"]
    return ["avx2-x4", "shani" if "sha_ni" in features else "avx2", "avx2"]


@pytest.mark.parametrize(
    ("machine", "cpu", "codes"), [(HOST, None, None), *((m, c, rest) for m, c, *rest in CPUS)]
)
def test_each_cpu_gets_its_fastest_code_and_the_known_signatures(install, machine, cpu, codes):
    installed, (ml_dsa, *slh_dsa) = install(machine), codes or codes_of_this_cpu()

    def transcript(library, expected_codes):
        done = installed.start(
            installed.compile("signature_transcript", library, "-std=c99", "-pedantic"), cpu
        )
        assert done.stderr.decode().endswith("".join(f"code: {each}\n" for each in expected_codes))
        return done.stdout

    models, encoded = [MlDsa(44), MlDsa(87)], pure(b"message", b"context")
    expected = [model.sign(model.keygen(bytes(range(32)))[1], encoded) for model in models]
    assert transcript("mldsa", [ml_dsa] * 2) == b"".join(expected)
    both = transcript("slhdsa", slh_dsa)
    assert [hashlib.sha256(sig).hexdigest() for sig in (both[:17088], both[17088:])] == [
        OPENSSL_SLH_DSA[f"{family}-128f"] for family in ("sha2", "shake")
    ]


@pytest.mark.parametrize("library", ["mldsa", "slhdsa"])
def test_threads_failures_and_a_cpp_program(install, library):
    installed = install(HOST)
    installed.start(installed.compile("signature_behaviour", library, "-static", "-pthread"))
    installed.start(
        installed.compile("signature_transcript", library, "-std=c++11", compiler="g++")
    )
