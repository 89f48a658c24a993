/* SLH-DSA (FIPS 205) on batches of independent items.
 * pqbatch_signature.h has the rules for buffers and messages, and the results. */
#ifndef PQBATCH_SLHDSA_H
#define PQBATCH_SLHDSA_H

#include "pqbatch_signature.h"

/* The values of `set`. Each is the last arc of the set's OID. */
#define PQBATCH_SLHDSA_SHA2_128S 20
#define PQBATCH_SLHDSA_SHA2_128F 21
#define PQBATCH_SLHDSA_SHA2_192S 22
#define PQBATCH_SLHDSA_SHA2_192F 23
#define PQBATCH_SLHDSA_SHA2_256S 24
#define PQBATCH_SLHDSA_SHA2_256F 25
#define PQBATCH_SLHDSA_SHAKE_128S 26
#define PQBATCH_SLHDSA_SHAKE_128F 27
#define PQBATCH_SLHDSA_SHAKE_192S 28
#define PQBATCH_SLHDSA_SHAKE_192F 29
#define PQBATCH_SLHDSA_SHAKE_256S 30
#define PQBATCH_SLHDSA_SHAKE_256F 31

#define PQBATCH_SLHDSA_N(set) ((size_t)((set) - 20) % 6 / 2 * 8 + 16)
#define PQBATCH_SLHDSA_PK_BYTES(set) (2 * PQBATCH_SLHDSA_N(set))
#define PQBATCH_SLHDSA_SK_BYTES(set) (4 * PQBATCH_SLHDSA_N(set))
#define PQBATCH_SLHDSA_SEED_BYTES(set) (3 * PQBATCH_SLHDSA_N(set))
#define PQBATCH_SLHDSA_SIG_BYTES(set)                                   \
  ((size_t)(PQBATCH_SLHDSA_N(set) == 16   ? ((set) % 2 ? 17088 : 7856)  \
            : PQBATCH_SLHDSA_N(set) == 24 ? ((set) % 2 ? 35664 : 16224) \
                                          : ((set) % 2 ? 49856 : 29792)))

/* Enough for a whole thread, with 16 KiB for the caller's own frames and thread-local variables. */
#define PQBATCH_SLHDSA_STACK_BYTES (1024 * 1024)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* No item can fail alone. */
int pqbatch_slhdsa_keygen(int set, uint8_t* pk, uint8_t* sk, size_t n);

/* For keys that are stored as their seeds, SK.seed, SK.prf and PK.seed in that order. A seed is as
 * secret as its key, and must come from a cryptographic generator. */
int pqbatch_slhdsa_keygen_from_seeds(int set, uint8_t* pk, uint8_t* sk, const uint8_t* seeds,
                                     size_t n);

int pqbatch_slhdsa_sign(int set, uint8_t* sig, int32_t* status, const pqbatch_message* messages,
                        const uint8_t* sk, size_t n, unsigned flags);

/* Returns 0 only if every signature is valid. */
int pqbatch_slhdsa_verify(int set, int32_t* status, const uint8_t* sig,
                          const pqbatch_message* messages, const uint8_t* pk, size_t n);

/* The same with one key for all n items. Signing is then a little faster. */
int pqbatch_slhdsa_sign_samekey(int set, uint8_t* sig, int32_t* status,
                                const pqbatch_message* messages, const uint8_t* sk, size_t n,
                                unsigned flags);
int pqbatch_slhdsa_verify_samekey(int set, int32_t* status, const uint8_t* sig,
                                  const pqbatch_message* messages, const uint8_t* pk, size_t n);

/* The code chosen for this CPU and set, as `pqbatch list` names it: "avx2", say. Null if the set is
 * unknown. */
const char* pqbatch_slhdsa_implementation(int set);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
