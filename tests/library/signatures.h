/* Either signature library under one set of names. Its two sets are quick to emulate. */
#pragma once

#ifdef PQBATCH_USE_MLDSA
#include <pqbatch_mldsa.h>

#define FUNCTION(name) pqbatch_mldsa_##name
#define BYTES(field, set) PQBATCH_MLDSA_##field##_BYTES(set)
#define STACK_BYTES PQBATCH_MLDSA_STACK_BYTES
#define CODE_OF(set) pqbatch_mldsa_implementation()

enum { kFirstSet = 44, kSecondSet = 87, kSeed = PQBATCH_MLDSA_SEED_BYTES };

#else
#include <pqbatch_slhdsa.h>

#define FUNCTION(name) pqbatch_slhdsa_##name
#define BYTES(field, set) PQBATCH_SLHDSA_##field##_BYTES(set)
#define STACK_BYTES PQBATCH_SLHDSA_STACK_BYTES
#define CODE_OF(set) pqbatch_slhdsa_implementation(set)

enum {
  kFirstSet = PQBATCH_SLHDSA_SHA2_128F,
  kSecondSet = PQBATCH_SLHDSA_SHAKE_128F,
  kSeed = PQBATCH_SLHDSA_SEED_BYTES(kFirstSet)
};

#endif
