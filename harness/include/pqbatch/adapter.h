/* The adapter interface: a few functions that call one library's KEMs and signatures, an item at a
 * time. pqbatch builds a plug-in around them for each scheme; see docs/compare-libraries.md.
 *
 * Define adapter_open, and those of the others that your schemes need. Each returns whether it
 * succeeded. Several threads may be in them at once, each with an item of its own. */
#ifndef PQBATCH_ADAPTER_H
#define PQBATCH_ADAPTER_H

#include <pqbatch/plugin.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  PQBATCH_LOADS_KEYS = 1,    /* it has adapter_load and adapter_unload */
  PQBATCH_SEED_KEY = 2,      /* a secret key is the bytes that keygen drew; set sk_bytes */
  PQBATCH_TAKES_CONTEXT = 4, /* these three say which of an item's options it obeys */
  PQBATCH_CAN_SIGN_DETERMINISTICALLY = 8,
  PQBATCH_HAS_INTERNAL_INTERFACE = 16
};

/* Its strings must last as long as the process. */
typedef struct pqbatch_scheme {
  const char* name;    /* in any spelling, such as ML-KEM-768 */
  const char* library; /* such as OpenSSL, or the name of a crate */
  const char* version; /* of that; for a crate, NULL takes it from Cargo.lock */
  const char* backend; /* the code that the library chose here, if it tells; or NULL */
  uint32_t kind;       /* PQBATCH_KIND_KEM or _SIGNATURE; 0 if this build lacks the scheme */
  uint32_t abilities;
  /* For a primitive that pqbatch knows, leave them alone. sig_bytes is the longest. */
  size_t pk_bytes, sk_bytes, ct_bytes, ss_bytes, sig_bytes;
  const void* handle; /* yours */
} pqbatch_scheme;

/* An operation's inputs and outputs, with no alignment. Those that it does not have are NULL. */
typedef struct pqbatch_item {
  const pqbatch_scheme* scheme;
  void* loaded; /* the key, as adapter_load left it; or NULL, and then start from pk or sk */
  uint8_t *pk, *sk, *ct, *ss, *msg, *context, *sig;
  size_t msg_bytes, context_bytes;
  size_t sig_bytes; /* sign is given the room, and sets the length; verify is given any length */
  bool is_deterministic, is_internal;
} pqbatch_item;

/* Describes scheme number `index`, counting from 0. Returns false past the last. */
bool adapter_open(size_t index, pqbatch_scheme* scheme);

bool adapter_keygen(pqbatch_item* item);
bool adapter_encaps(pqbatch_item* item);
bool adapter_decaps(pqbatch_item* item);
bool adapter_sign(pqbatch_item* item);
bool adapter_verify(pqbatch_item* item);

/* Imports sk, or if that is NULL pk, with the library's checks, and sets `loaded`. */
bool adapter_load(pqbatch_item* item);
void adapter_unload(pqbatch_item* item);

/* pqbatch defines this, the only source of randomness. Make the requests that the scheme's known
 * answers make: one of 64 bytes for an ML-KEM key, and one of 32 to encapsulate. */
void pqbatch_random(uint8_t* out, size_t length);

#ifdef __cplusplus
}
#endif

#endif /* PQBATCH_ADAPTER_H */
