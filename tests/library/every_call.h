/* A library's operations by number. Taken in order, they start from new secrets each time.
 * FIRST_STACK_BYTES is what programs that were compiled with the first header give a call. */
#pragma once

#include <stdint.h>
#include <sys/random.h>

/* SLH-DSA signs one item after another, and slowly under an emulator. */
#ifdef PQBATCH_USE_SLHDSA
#define COUNTS 2
#else
/* Between them they take every number of lanes, and the functions for one item and for two. */
#define COUNTS 1, 2, 3, kMostItems
#endif

enum { kMostItems = 9 };

#if defined(PQBATCH_USE_MLDSA) || defined(PQBATCH_USE_SLHDSA)
#include "signatures.h"

#ifndef SET
#define SET kSecondSet
#endif
#define FIRST_STACK_BYTES STACK_BYTES
#define NAME_OF_THE_CODE() CODE_OF(SET)

enum { kCalls = 6 };

static int make_call(int call, unsigned n) {
  static uint8_t pk[kMostItems * BYTES(PK, SET)];
  static uint8_t sk[kMostItems * BYTES(SK, SET)];
  static uint8_t sig[kMostItems * BYTES(SIG, SET)];
  static uint8_t bytes[kMostItems * 96];
  static pqbatch_message messages[kMostItems];
  static int32_t status[kMostItems];
  for (unsigned i = 0; i < n; ++i) {
    messages[i] = (pqbatch_message){.data = bytes + i, .length = 600};
  }
  switch (call) {
    case 0:
      return FUNCTION(keygen)(SET, pk, sk, n);
    case 1:
      return getrandom(bytes, sizeof bytes, 0) <= 0 ||
             FUNCTION(keygen_from_seeds)(SET, pk, sk, bytes, n);
    case 2:
      return FUNCTION(sign)(SET, sig, status, messages, sk, n, 0);
    case 3:
      return FUNCTION(verify)(SET, status, sig, messages, pk, n);
    case 4:
      return FUNCTION(sign_samekey)(SET, sig, status, messages, sk, n, PQBATCH_SIG_DETERMINISTIC);
    default:
      return FUNCTION(verify_samekey)(SET, status, sig, messages, pk, n);
  }
}

#elif defined(PQBATCH_USE_MLKEM)
#include <pqbatch_mlkem.h>

#define STACK_BYTES PQBATCH_MLKEM_STACK_BYTES
#define FIRST_STACK_BYTES (64 * 1024)
#define NAME_OF_THE_CODE pqbatch_mlkem_implementation

enum { kCalls = 8, kSet = 1024 };

static int make_call(int call, unsigned n) {
  static uint8_t ek[kMostItems * PQBATCH_MLKEM_EK_BYTES(kSet)];
  static uint8_t dk[kMostItems * PQBATCH_MLKEM_DK_BYTES(kSet)];
  static uint8_t ct[kMostItems * PQBATCH_MLKEM_CT_BYTES(kSet)];
  static uint8_t ss[kMostItems * PQBATCH_MLKEM_SS_BYTES];
  static uint8_t seeds[kMostItems * PQBATCH_MLKEM_SEED_BYTES];
  static int32_t status[kMostItems];
  switch (call) {
    case 0:
      return pqbatch_mlkem_keygen(kSet, ek, dk, n);
    case 1:
      return getrandom(seeds, sizeof seeds, 0) <= 0 ||
             pqbatch_mlkem_keygen_from_seeds(kSet, ek, dk, seeds, n);
    case 2:
      return pqbatch_mlkem_encaps(kSet, ct, ss, status, ek, n);
    case 3:
      return pqbatch_mlkem_decaps(kSet, ss, status, ct, dk, n);
    case 4:
      return pqbatch_mlkem_encaps_samekey(kSet, ct, ss, status, ek, n);
    case 5:
      return pqbatch_mlkem_decaps_samekey(kSet, ss, status, ct, dk, n);
    case 6:
      return pqbatch_mlkem_check_ek(kSet, status, ek, n);
    default:
      return pqbatch_mlkem_check_dk(kSet, status, dk, n);
  }
}

#elif defined(PQBATCH_USE_X25519)
#include <pqbatch_x25519.h>

#define STACK_BYTES PQBATCH_X25519_STACK_BYTES
#define FIRST_STACK_BYTES STACK_BYTES
#define NAME_OF_THE_CODE pqbatch_x25519_implementation

enum { kCalls = 6 };

static int make_call(int call, unsigned n) {
  static uint8_t pk[kMostItems * PQBATCH_X25519MLKEM768_PK_BYTES];
  static uint8_t sk[kMostItems * PQBATCH_X25519MLKEM768_SK_BYTES];
  static uint8_t ct[kMostItems * PQBATCH_X25519MLKEM768_CT_BYTES];
  static uint8_t ss[kMostItems * PQBATCH_X25519MLKEM768_SS_BYTES];
  static int32_t status[kMostItems];
  switch (call) {
    case 0:
      return pqbatch_x25519mlkem768_keygen(pk, sk, n);
    case 1:
      return pqbatch_x25519mlkem768_encaps(ct, ss, status, pk, n);
    case 2:
      return pqbatch_x25519mlkem768_decaps(ss, status, ct, sk, n);
    case 3:
      return pqbatch_x25519_keygen(pk, sk, n);
    case 4:
      return pqbatch_x25519_public_keys(pk, sk, n);
    default:
      return pqbatch_x25519_agree(ss, status, pk, sk, n);
  }
}

#else
#include "batch/batch2_kem.h"
#include "batch/batch_kem.h"

#define STACK_BYTES PQBATCH_SABER_STACK_BYTES
#define FIRST_STACK_BYTES (112 * 1024)
#define NAME_OF_THE_CODE saber_batch_get_config

enum { kCalls = 3 };

static int make_call(int call, unsigned n) {
  static uint8_t pk[kMostItems][SABER_PUBLICKEYBYTES];
  static uint8_t sk[kMostItems][SABER_SECRETKEYBYTES];
  static uint8_t ct[kMostItems][SABER_CIPHERTEXTBYTES];
  static uint8_t ss[kMostItems][SABER_KEYBYTES];
  switch (call) {
    case 0:
      return n == 1   ? crypto_kem_keypair(pk[0], sk[0])
             : n == 2 ? crypto_kem_keypair2x(pk[0], sk[0], pk[1], sk[1])
                      : saber_batch_keygen(pk, sk, n);
    case 1:
      return n == 1   ? crypto_kem_enc(ct[0], ss[0], pk[0])
             : n == 2 ? crypto_kem_enc2x(ct[0], ss[0], pk[0], ct[1], ss[1], pk[1])
                      : saber_batch_encaps(ct, ss, pk, n);
    default:
      return n == 1   ? crypto_kem_dec(ss[0], ct[0], sk[0])
             : n == 2 ? crypto_kem_dec2x(ss[0], ct[0], sk[0], ss[1], ct[1], sk[1])
                      : saber_batch_decaps(ss, ct, sk, n);
  }
}

#endif
