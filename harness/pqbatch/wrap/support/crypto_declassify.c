#include "crypto_declassify.h"

/* It tells a constant-time checker that a secret is now public, and otherwise does nothing. Some
 * code calls it without the header, so it is a symbol, as in SUPERCOP. */
void crypto_declassify(const void* data, unsigned long long length) {
#ifdef PQBATCH_DECLASSIFY
  PQBATCH_DECLASSIFY(data, length);
#else
  (void)data;
  (void)length;
#endif
}
