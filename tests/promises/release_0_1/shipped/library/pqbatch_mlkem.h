/* ML-KEM (FIPS 203) on batches of independent items.
 *
 * `set` is 512, 768 or 1024. A buffer holds its n items one after another, each of the size below;
 * a caller must check the length of a key or ciphertext that it receives. With n = 0 nothing is
 * read or written, and the pointers may be null.
 *
 * Any function may be called at any time, from any thread, and after fork. None allocates or keeps
 * a secret. A call needs PQBATCH_MLKEM_STACK_BYTES of stack. Bytes need no alignment. Inputs may
 * overlap each other; an output that overlaps another buffer is refused. */
#ifndef PQBATCH_MLKEM_H
#define PQBATCH_MLKEM_H

#include <stddef.h>
#include <stdint.h>

#define PQBATCH_MLKEM_EK_BYTES(set) ((size_t)(set) / 256 * 384 + 32)
#define PQBATCH_MLKEM_DK_BYTES(set) ((size_t)(set) / 256 * 768 + 96)
#define PQBATCH_MLKEM_CT_BYTES(set) ((set) == 1024 ? 1568 : (size_t)(set) / 256 * 320 + 128)
#define PQBATCH_MLKEM_SS_BYTES 32
#define PQBATCH_MLKEM_SEED_BYTES 64

#define PQBATCH_MLKEM_STACK_BYTES (64 * 1024)

/* Success is 0, as a result and as an item's status. */

/* As a status: the item's key failed the standard's check, and its outputs are zero.
 * As a result: some item has that status. The others are complete. */
#define PQBATCH_MLKEM_BAD_KEY 1

/* An unknown set, a null pointer, an overlapping output, or an n above INT_MAX, which is what a
 * negative one becomes. Nothing was written, not even a status. */
#define PQBATCH_MLKEM_BAD_ARGUMENT (-1)

/* getrandom failed, and errno says why. All outputs are zero, and this is every item's status. */
#define PQBATCH_MLKEM_NO_RANDOMNESS (-2)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* No item can fail alone. */
int pqbatch_mlkem_keygen(int set, uint8_t* ek, uint8_t* dk, size_t n);

/* For keys that are stored as their seeds, d followed by z. A seed is as secret as its key, and
 * must come from a cryptographic generator. */
int pqbatch_mlkem_keygen_from_seeds(int set, uint8_t* ek, uint8_t* dk, const uint8_t* seeds,
                                    size_t n);

int pqbatch_mlkem_encaps(int set, uint8_t* ct, uint8_t* ss, int32_t* status, const uint8_t* ek,
                         size_t n);

/* A spoilt ciphertext is no error: it gives a secret that its sender cannot know. */
int pqbatch_mlkem_decaps(int set, uint8_t* ss, int32_t* status, const uint8_t* ct,
                         const uint8_t* dk, size_t n);

/* The same with one key for all n items, which is faster. */
int pqbatch_mlkem_encaps_samekey(int set, uint8_t* ct, uint8_t* ss, int32_t* status,
                                 const uint8_t* ek, size_t n);
int pqbatch_mlkem_decaps_samekey(int set, uint8_t* ss, int32_t* status, const uint8_t* ct,
                                 const uint8_t* dk, size_t n);

/* The checks that encaps and decaps make (sections 7.2 and 7.3), alone. */
int pqbatch_mlkem_check_ek(int set, int32_t* status, const uint8_t* ek, size_t n);
int pqbatch_mlkem_check_dk(int set, int32_t* status, const uint8_t* dk, size_t n);

/* The code chosen for this CPU, as `pqbatch list` names it: "avx2-x4", say. */
const char* pqbatch_mlkem_implementation(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
