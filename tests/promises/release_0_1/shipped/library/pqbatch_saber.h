/* Saber (round 3, l = 3) and its GOST variant, under the names that the two libraries export.
 * api.h and batch/ give one of the two the names of SABER_GOST's interface.
 *
 * Any function may be called at any time, from any thread, and after fork. None allocates or keeps
 * a secret. A call needs PQBATCH_SABER_STACK_BYTES of stack. Buffers need no alignment. Inputs may
 * overlap each other; an output that overlaps another buffer is refused. */
#ifndef PQBATCH_SABER_H
#define PQBATCH_SABER_H

#include <stdint.h>

#define PQBATCH_SABER_PK_BYTES 992
#define PQBATCH_SABER_SK_BYTES 2304
#define PQBATCH_SABER_CT_BYTES 1088
#define PQBATCH_SABER_SS_BYTES 32

#define PQBATCH_SABER_STACK_BYTES (112 * 1024)

/* Success is 0. */

/* A null pointer, an overlapping output, or a count above INT_MAX, which is what a negative one
 * becomes. Nothing was written. */
#define PQBATCH_SABER_BAD_ARGUMENT (-1)

/* getrandom failed, and errno says why. All outputs are zero. */
#define PQBATCH_SABER_NO_RANDOMNESS (-2)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* libpqbatch_saber */

int pqbatch_saber_keypair(uint8_t* pk, uint8_t* sk);
int pqbatch_saber_enc(uint8_t* ct, uint8_t* ss, const uint8_t* pk);
/* A spoilt ciphertext is no error: it gives a secret that its sender cannot know. */
int pqbatch_saber_dec(uint8_t* ss, const uint8_t* ct, const uint8_t* sk);

/* Two independent items. */
int pqbatch_saber_keypair2x(uint8_t* pk0, uint8_t* sk0, uint8_t* pk1, uint8_t* sk1);
int pqbatch_saber_enc2x(uint8_t* ct0, uint8_t* ss0, const uint8_t* pk0, uint8_t* ct1, uint8_t* ss1,
                        const uint8_t* pk1);
int pqbatch_saber_dec2x(uint8_t* ss0, const uint8_t* ct0, const uint8_t* sk0, uint8_t* ss1,
                        const uint8_t* ct1, const uint8_t* sk1);

/* n independent items. With n = 0 they succeed, whatever the pointers. */
int pqbatch_saber_batch_keygen(uint8_t pk[][PQBATCH_SABER_PK_BYTES],
                               uint8_t sk[][PQBATCH_SABER_SK_BYTES], unsigned int n);
int pqbatch_saber_batch_encaps(uint8_t ct[][PQBATCH_SABER_CT_BYTES],
                               uint8_t ss[][PQBATCH_SABER_SS_BYTES],
                               const uint8_t pk[][PQBATCH_SABER_PK_BYTES], unsigned int n);
int pqbatch_saber_batch_decaps(uint8_t ss[][PQBATCH_SABER_SS_BYTES],
                               const uint8_t ct[][PQBATCH_SABER_CT_BYTES],
                               const uint8_t sk[][PQBATCH_SABER_SK_BYTES], unsigned int n);

/* Both are optional. The first chooses the code ahead of the first call, and returns 0. The second
 * has nothing to free. */
int pqbatch_saber_batch_init(void);
void pqbatch_saber_batch_cleanup(void);

/* The code chosen for this CPU, as `pqbatch list` names it: "saber/avx2-x4", say. */
const char* pqbatch_saber_batch_get_config(void);

/* libpqbatch_saber_gost: the same, with Streebog for SHA-3 and a Kuznyechik generator. The variant
 * is pqbatch's own and no standard. */

int pqbatch_saber_gost_keypair(uint8_t* pk, uint8_t* sk);
int pqbatch_saber_gost_enc(uint8_t* ct, uint8_t* ss, const uint8_t* pk);
int pqbatch_saber_gost_dec(uint8_t* ss, const uint8_t* ct, const uint8_t* sk);
int pqbatch_saber_gost_keypair2x(uint8_t* pk0, uint8_t* sk0, uint8_t* pk1, uint8_t* sk1);
int pqbatch_saber_gost_enc2x(uint8_t* ct0, uint8_t* ss0, const uint8_t* pk0, uint8_t* ct1,
                             uint8_t* ss1, const uint8_t* pk1);
int pqbatch_saber_gost_dec2x(uint8_t* ss0, const uint8_t* ct0, const uint8_t* sk0, uint8_t* ss1,
                             const uint8_t* ct1, const uint8_t* sk1);
int pqbatch_saber_gost_batch_keygen(uint8_t pk[][PQBATCH_SABER_PK_BYTES],
                                    uint8_t sk[][PQBATCH_SABER_SK_BYTES], unsigned int n);
int pqbatch_saber_gost_batch_encaps(uint8_t ct[][PQBATCH_SABER_CT_BYTES],
                                    uint8_t ss[][PQBATCH_SABER_SS_BYTES],
                                    const uint8_t pk[][PQBATCH_SABER_PK_BYTES], unsigned int n);
int pqbatch_saber_gost_batch_decaps(uint8_t ss[][PQBATCH_SABER_SS_BYTES],
                                    const uint8_t ct[][PQBATCH_SABER_CT_BYTES],
                                    const uint8_t sk[][PQBATCH_SABER_SK_BYTES], unsigned int n);
int pqbatch_saber_gost_batch_init(void);
void pqbatch_saber_gost_batch_cleanup(void);
const char* pqbatch_saber_gost_batch_get_config(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
