/* ML-DSA (FIPS 204) on batches of independent items. `set` is 44, 65 or 87.
 * pqbatch_signature.h has the rules for buffers and messages, and the results. */
#ifndef PQBATCH_MLDSA_H
#define PQBATCH_MLDSA_H

#include "pqbatch_signature.h"

#define PQBATCH_MLDSA_PK_BYTES(set) ((size_t)((set) == 44 ? 1312 : (set) == 65 ? 1952 : 2592))
#define PQBATCH_MLDSA_SK_BYTES(set) ((size_t)((set) == 44 ? 2560 : (set) == 65 ? 4032 : 4896))
#define PQBATCH_MLDSA_SIG_BYTES(set) ((size_t)((set) == 44 ? 2420 : (set) == 65 ? 3309 : 4627))
#define PQBATCH_MLDSA_SEED_BYTES 32

/* Enough for a whole thread, with 16 KiB for the caller's own frames and thread-local variables. */
#define PQBATCH_MLDSA_STACK_BYTES (768 * 1024)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* No item can fail alone. */
int pqbatch_mldsa_keygen(int set, uint8_t* pk, uint8_t* sk, size_t n);

/* For keys that are stored as their seeds, xi. A seed is as secret as its key, and must come from a
 * cryptographic generator. */
int pqbatch_mldsa_keygen_from_seeds(int set, uint8_t* pk, uint8_t* sk, const uint8_t* seeds,
                                    size_t n);

int pqbatch_mldsa_sign(int set, uint8_t* sig, int32_t* status, const pqbatch_message* messages,
                       const uint8_t* sk, size_t n, unsigned flags);

/* Returns 0 only if every signature is valid. */
int pqbatch_mldsa_verify(int set, int32_t* status, const uint8_t* sig,
                         const pqbatch_message* messages, const uint8_t* pk, size_t n);

/* The same with one key for all n items, which is faster. */
int pqbatch_mldsa_sign_samekey(int set, uint8_t* sig, int32_t* status,
                               const pqbatch_message* messages, const uint8_t* sk, size_t n,
                               unsigned flags);
int pqbatch_mldsa_verify_samekey(int set, int32_t* status, const uint8_t* sig,
                                 const pqbatch_message* messages, const uint8_t* pk, size_t n);

/* The code chosen for this CPU, as `pqbatch list` names it: "avx2-x4", say. */
const char* pqbatch_mldsa_implementation(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
