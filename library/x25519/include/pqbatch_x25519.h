/* TLS's key exchange X25519MLKEM768, and X25519 (RFC 7748) alone, on batches of independent items.
 *
 * A buffer holds its n items one after another, each of the size below; a caller must check the
 * length of a key share that it receives. With n = 0 nothing is read or written, and the pointers
 * may be null.
 *
 * Any function may be called at any time, from any thread, and after fork. None allocates or keeps
 * a secret. A call needs PQBATCH_X25519_STACK_BYTES of stack. Bytes need no alignment. Inputs may
 * overlap each other; an output that overlaps another buffer is refused. */
#ifndef PQBATCH_X25519_H
#define PQBATCH_X25519_H

#include <stddef.h>
#include <stdint.h>

/* Each is ML-KEM-768's, followed by X25519's. The public key is the client's key share, and the
 * ciphertext is the server's. */
#define PQBATCH_X25519MLKEM768_PK_BYTES 1216
#define PQBATCH_X25519MLKEM768_SK_BYTES 2432
#define PQBATCH_X25519MLKEM768_CT_BYTES 1120
#define PQBATCH_X25519MLKEM768_SS_BYTES 64

/* Of a public key, a secret key and a shared secret of X25519 alone. */
#define PQBATCH_X25519_BYTES 32

/* Enough for a whole thread, with 16 KiB for the caller's own frames and thread-local variables. */
#define PQBATCH_X25519_STACK_BYTES (192 * 1024)

/* Success is 0, as a result and as an item's status. */

/* As a status: the peer's point is of small order, or the item's ML-KEM key failed the standard's
 * check. Its outputs are zero, and TLS must abort that handshake.
 * As a result: some item has that status. The others are complete. */
#define PQBATCH_X25519_BAD_KEY 1

/* A null pointer, an overlapping output, or an n above INT_MAX, which is what a negative one
 * becomes. Nothing was written, not even a status. */
#define PQBATCH_X25519_BAD_ARGUMENT (-1)

/* getrandom failed, and errno says why. All outputs are zero, and this is every item's status. */
#define PQBATCH_X25519_NO_RANDOMNESS (-2)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The client's first step. No item can fail alone. */
int pqbatch_x25519mlkem768_keygen(uint8_t* pk, uint8_t* sk, size_t n);

/* All that the server does. */
int pqbatch_x25519mlkem768_encaps(uint8_t* ct, uint8_t* ss, int32_t* status, const uint8_t* pk,
                                  size_t n);

/* The client's second step. A spoilt ciphertext is no error, unless its point is of small order. */
int pqbatch_x25519mlkem768_decaps(uint8_t* ss, int32_t* status, const uint8_t* ct,
                                  const uint8_t* sk, size_t n);

/* X25519 alone. A secret key is any 32 random bytes. No item of these two can fail alone. */
int pqbatch_x25519_keygen(uint8_t* pk, uint8_t* sk, size_t n);
int pqbatch_x25519_public_keys(uint8_t* pk, const uint8_t* sk, size_t n);

/* The secret of sk and a peer's public key. Derive keys from it with a KDF, as TLS does. */
int pqbatch_x25519_agree(uint8_t* ss, int32_t* status, const uint8_t* peer, const uint8_t* sk,
                         size_t n);

/* The code chosen for this CPU, as `pqbatch list x25519mlkem768` names it: "ifma-x8", say. */
const char* pqbatch_x25519_implementation(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
