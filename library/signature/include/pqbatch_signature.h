/* What pqbatch_mldsa.h and pqbatch_slhdsa.h have in common: messages, flags and results.
 *
 * A buffer holds its n items one after another, each of the size that the scheme's header gives; a
 * caller must check the length of a key or signature that it receives. With n = 0 nothing is read
 * or written, and the pointers may be null.
 *
 * Any function may be called at any time, from any thread, and after fork. None allocates or keeps
 * a secret. Bytes need no alignment. Inputs may overlap each other; an output that overlaps another
 * buffer is refused. */
#ifndef PQBATCH_SIGNATURE_H
#define PQBATCH_SIGNATURE_H

#include <stddef.h>
#include <stdint.h>

/* One item's message. All zeros is the empty message with no context. */
typedef struct pqbatch_message { /* NOLINT(modernize-use-using) */
  const uint8_t* data;           /* may be null if its length is 0, like the context */
  size_t length;
  const uint8_t* context;
  size_t context_length; /* at most 255 */
  int form;              /* what `data` is: one of those below */
} pqbatch_message;

/* The message itself, of any length. */
#define PQBATCH_SIG_PURE 0

/* Its digest, for HashML-DSA and HashSLH-DSA. Each number is the last arc of the hash's OID.
 * To keep a set's strength it needs 32 bytes in ML-DSA-44 and the 128-bit sets, 48 in ML-DSA-65 and
 * the 192-bit sets, and 64 in the others. */
#define PQBATCH_SIG_SHA2_256 1
#define PQBATCH_SIG_SHA2_384 2
#define PQBATCH_SIG_SHA2_512 3
#define PQBATCH_SIG_SHA2_224 4
#define PQBATCH_SIG_SHA2_512_224 5
#define PQBATCH_SIG_SHA2_512_256 6
#define PQBATCH_SIG_SHA3_224 7
#define PQBATCH_SIG_SHA3_256 8
#define PQBATCH_SIG_SHA3_384 9
#define PQBATCH_SIG_SHA3_512 10
#define PQBATCH_SIG_SHAKE128 11 /* of 32 bytes */
#define PQBATCH_SIG_SHAKE256 12 /* of 64 bytes */

/* For ML-DSA alone, the 64 bytes of mu. They already hold any context, so none may be given.
 * Only mu ties a signature to its key and message, so a verifier must compute it for itself. */
#define PQBATCH_SIG_EXTERNAL_MU 256

/* The flags of signing. With none it is hedged, as the standards recommend. */
#define PQBATCH_SIG_DETERMINISTIC 1U

/* Success is 0, as a result and as an item's status. A positive result is the greatest status of
 * any item, and the other items are complete. An item that is not signed has zeros as its
 * signature. */

/* The signature is not valid, or in ML-DSA's signing, the key's s1 or s2 is out of range. Nothing
 * else in a secret key is checked. */
#define PQBATCH_SIG_REJECTED 1

/* The context is too long, the form unknown, the length not that of the form, or mu has a context.
 */
#define PQBATCH_SIG_BAD_MESSAGE 2

/* An unknown set or flag, a null pointer, an overlapping output, or an n above INT_MAX, which is
 * what a negative one becomes. This is every item's status, unless n or `status` is itself at
 * fault. Nothing else was written. Whatever the statuses say, drop the batch if the result is
 * negative. */
#define PQBATCH_SIG_BAD_ARGUMENT (-1)

/* getrandom failed, and errno says why. All outputs are zero, and this is every item's status. */
#define PQBATCH_SIG_NO_RANDOMNESS (-2)

#endif
