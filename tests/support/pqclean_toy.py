"""The toy KEM in the files of PQClean's tree."""

from models import toy as toy_model

API = """#include <stdint.h>
#define PQCLEAN_TOY_REF_CRYPTO_PUBLICKEYBYTES 8
#define PQCLEAN_TOY_REF_CRYPTO_SECRETKEYBYTES 8
#define PQCLEAN_TOY_REF_CRYPTO_CIPHERTEXTBYTES 8
#define PQCLEAN_TOY_REF_CRYPTO_BYTES 8
int PQCLEAN_TOY_REF_crypto_kem_keypair(uint8_t* pk, uint8_t* sk);
int PQCLEAN_TOY_REF_crypto_kem_enc(uint8_t* ct, uint8_t* ss, const uint8_t* pk);
int PQCLEAN_TOY_REF_crypto_kem_dec(uint8_t* ss, const uint8_t* ct, const uint8_t* sk);
"""
KEM = """#include "api.h"
#include "randombytes.h"
typedef uint64_t word __attribute__((aligned(1), may_alias));
#define W(bytes) (*(word*)(bytes))
uint64_t mix(uint64_t a, uint64_t b);
int PQCLEAN_TOY_REF_crypto_kem_keypair(uint8_t* pk, uint8_t* sk) {
  randombytes(sk, 8); W(pk) = mix(W(sk), 1); return 0;
}
int PQCLEAN_TOY_REF_crypto_kem_enc(uint8_t* ct, uint8_t* ss, const uint8_t* pk) {
  randombytes(ct, 8); W(ss) = mix(W(ct), W(pk)); W(ct) ^= W(pk); return 0;
}
int PQCLEAN_TOY_REF_crypto_kem_dec(uint8_t* ss, const uint8_t* ct, const uint8_t* sk) {
  W(ss) = mix(W(ct) ^ mix(W(sk), 1), mix(W(sk), 1)); return 0;
}
"""
MIX = """#include <stdint.h>
#ifndef SHIFT
#define SHIFT 32
#endif
uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t p = (a ^ (b << 7 | b >> 57)) * 0xd6e8feb86659fd93; return p ^ p >> SHIFT;
}
"""
RANDOMBYTES = """#include <stddef.h>
#include <stdint.h>
#define randombytes PQCLEAN_randombytes
int randombytes(uint8_t* output, size_t n);
"""
META = f"type: kem\nnistkat-sha256: {toy_model.KAT_SHA256}\nimplementations:\n  - name: ref\n"
