"""The toy KEM of models/toy.py and a toy signature, written as other people's code would be."""

import pytest

from pqbatch.plugins.runner import Launch
from pqbatch.wrap.folders import wrap
from pqbatch.wrap.hints import Hints
from support.shortcuts import take_here

CORE = """#pragma once
#include <stdint.h>
#include <string.h>
typedef unsigned char byte;
static inline uint64_t get(const byte* b) { uint64_t w; memcpy(&w, b, 8); return w; }
static inline void put(byte* b, uint64_t w) { memcpy(b, &w, 8); }
static inline uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t p = (a ^ (b << 7 | b >> 57)) * 0xd6e8feb86659fd93; return p ^ p >> 32;
}
static inline void make_pk(byte* pk, const byte* sk) { put(pk, mix(get(sk), 1)); }
/* ct comes in as the random message. */
static inline void seal(byte* ct, byte* ss, const byte* pk) {
  put(ss, mix(get(ct), get(pk))); put(ct, get(ct) ^ get(pk));
}
static inline void unseal(byte* ss, const byte* ct, const byte* sk) {
  uint64_t pk = mix(get(sk), 1); put(ss, mix(get(ct) ^ pk, pk));
}
static inline uint64_t tag(uint64_t key, const byte* m, size_t n) {
  for (size_t i = 0; i < n; ++i) key = mix(key, m[i] + 1);
  return mix(key, n);
}
"""
RNG_H = "int randombytes(unsigned char* out, unsigned long long n);\n"
KEM = """#include "core.h"
int crypto_kem_keypair(byte* pk, byte* sk) { randombytes(sk, 8); make_pk(pk, sk); return 0; }
int crypto_kem_enc(byte* ct, byte* ss, const byte* pk) {
  randombytes(ct, 8); seal(ct, ss, pk); return 0;
}
int crypto_kem_dec(byte* ss, const byte* ct, const byte* sk) { unseal(ss, ct, sk); return 0; }
"""
NIST_KEM = f'#include "rng.h"\n{KEM}'
SUPERCOP_KEM = f'#include "crypto_kem.h"\n#include "randombytes.h"\n{KEM}'


def api(pk="8", sk="8", ct="8", other="8"):
    sizes = {"PUBLICKEYBYTES": pk, "SECRETKEYBYTES": sk, "CIPHERTEXTBYTES": ct, "BYTES": other}
    return "".join(f"#define CRYPTO_{name} {size}\n" for name, size in sizes.items() if size)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def loose(lab, code, header=None, name="mine"):
    """Write a folder with no layout but an api.h."""
    files = {"api.h": header or api(), "core.h": CORE, "rng.h": RNG_H}
    return write(
        lab.folder / name, files | {"kem.c": f'#include "rng.h"\n#include "core.h"\n{code}'}
    )


@pytest.fixture
def add(lab, monkeypatch):
    """Wrap in this process and with two shortcuts, which is several times quicker."""
    monkeypatch.setenv("PQBATCH_PLUGINS", str(lab.plugins))
    take_here(monkeypatch, "least_check", "no_built_ins")
    return lambda folder, name="", flags=(), **recipe: wrap(
        folder, Launch(), name, flags, Hints(**recipe)
    )


def proof(wrapped):
    assert wrapped.verdict.status == "ok", wrapped.verdict.detail
    return wrapped.verdict.proof(wrapped.implementation, "keygen").partition("+spoiled:")[0]
