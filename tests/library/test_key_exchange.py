"""libpqbatch_x25519 against the model, and against OpenSSL's hybrid in both directions."""

import ctypes
import shutil
import subprocess
from ctypes import byref, c_size_t, c_void_p, create_string_buffer
from pathlib import Path

import pytest

from models.x25519 import Hybrid, public_key
from support.installed_library import CPUS, HOST

PK, SK, CT, SS = 1216, 2432, 1120, 64
NAME = b"X25519MLKEM768"


@pytest.mark.parametrize(("machine", "cpu", "code"), CPUS)
def test_each_cpu_gets_its_widest_code_which_keeps_the_promises(install, machine, cpu, code):
    installed = install(machine)
    done = installed.start(installed.compile("x25519_behaviour", "x25519"), cpu)
    sk, pk, ct, ss = (done.stdout[a:][:n] for a, n in ((0, SK), (SK, PK), (SK + PK, CT), (-SS, SS)))
    assert pk == sk[1152:2336] + public_key(sk[-32:])
    assert Hybrid().decaps(sk, ct) == ss
    if code is None and "avx512ifma" in Path("/proc/cpuinfo").read_text():
        code = "ifma-x8"
    assert done.stderr.decode().endswith(code or ("-x8", "-x4", "-x2", "portable"))


@pytest.fixture
def ours(install):
    return ctypes.CDLL(install(HOST).prefix / "lib/libpqbatch_x25519.so")


@pytest.fixture
def theirs():
    query = ["pkg-config", "--variable=libdir", "libcrypto >= 3.5"]
    found = shutil.which(query[0]) and subprocess.run(query, capture_output=True, check=False)
    path = found and Path(found.stdout.decode().strip()) / "libcrypto.so"
    if not found or found.returncode or not path.exists():
        pytest.skip("needs OpenSSL 3.5 or later, found through pkg-config")
    library = ctypes.CDLL(path)
    for name in ("Q_keygen", "new_raw_public_key_ex", "CTX_new_from_pkey"):
        getattr(library, f"EVP_PKEY_{name}").restype = c_void_p
    return library


def room(size):
    return create_string_buffer(size), byref(c_size_t(size))


def test_our_server_answers_openssls_clients(ours, theirs):
    keys = [c_void_p(theirs.EVP_PKEY_Q_keygen(None, None, NAME)) for _ in range(9)]
    shares = b""
    for key in keys:
        share = room(PK)
        assert theirs.EVP_PKEY_get_raw_public_key(key, *share) == 1
        shares += share[0].raw
    cts, secrets, status = (create_string_buffer(9 * size) for size in (CT, SS, 4))
    assert ours.pqbatch_x25519mlkem768_encaps(cts, secrets, status, shares, c_size_t(9)) == 0
    for i, key in enumerate(keys):
        context, ss = c_void_p(theirs.EVP_PKEY_CTX_new_from_pkey(None, key, None)), room(SS)
        assert theirs.EVP_PKEY_decapsulate_init(context, None) == 1
        assert theirs.EVP_PKEY_decapsulate(context, *ss, cts.raw[i * CT :], c_size_t(CT)) == 1
        assert ss[0].raw == secrets.raw[i * SS :][:SS]


def test_openssls_server_answers_our_clients(ours, theirs):
    pks, sks, secrets, status = (create_string_buffer(9 * size) for size in (PK, SK, SS, 4))
    assert ours.pqbatch_x25519mlkem768_keygen(pks, sks, c_size_t(9)) == 0
    cts = sent = b""
    for i in range(9):
        share = pks.raw[i * PK :], c_size_t(PK)
        key = c_void_p(theirs.EVP_PKEY_new_raw_public_key_ex(None, NAME, None, *share))
        context = c_void_p(theirs.EVP_PKEY_CTX_new_from_pkey(None, key, None))
        ct, ss = room(CT), room(SS)
        assert theirs.EVP_PKEY_encapsulate_init(context, None) == 1
        assert theirs.EVP_PKEY_encapsulate(context, *ct, *ss) == 1
        cts, sent = cts + ct[0].raw, sent + ss[0].raw
    assert ours.pqbatch_x25519mlkem768_decaps(secrets, status, cts, sks, c_size_t(9)) == 0
    assert secrets.raw == sent
