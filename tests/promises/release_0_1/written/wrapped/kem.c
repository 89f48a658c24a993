/* A toy KEM in SUPERCOP's style. It branches on its public key, which it must first declassify. */
#include <stdint.h>
#include <string.h>

#include "crypto_declassify.h"
#include "crypto_kem.h"
#include "randombytes.h"

static uint64_t get(const unsigned char* bytes) {
  uint64_t word = 0;
  memcpy(&word, bytes, 8);
  return word;
}

static void put(unsigned char* bytes, uint64_t word) { memcpy(bytes, &word, 8); }

static uint64_t mix(uint64_t a, uint64_t b) {
  const uint64_t product = (a ^ (b << 7 | b >> 57)) * 0xd6e8feb86659fd93;
  return product ^ (product >> 32);
}

int crypto_kem_keypair(unsigned char* pk, unsigned char* sk) {
  randombytes(sk, 8);
  put(pk, mix(get(sk), 1));
  crypto_declassify(pk, 8);
  for (volatile int turn = 0; turn < pk[0]; ++turn) {
  }
  return 0;
}

int crypto_kem_enc(unsigned char* ct, unsigned char* ss, const unsigned char* pk) {
  randombytes(ct, 8);
  put(ss, mix(get(ct), get(pk)));
  put(ct, get(ct) ^ get(pk));
  return 0;
}

int crypto_kem_dec(unsigned char* ss, const unsigned char* ct, const unsigned char* sk) {
  const uint64_t pk = mix(get(sk), 1);
  put(ss, mix(get(ct) ^ pk, pk));
  return 0;
}
