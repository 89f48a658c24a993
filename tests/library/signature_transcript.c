/* For each set, writes a deterministic signature and the name of the code that made it. It is both
 * C99 and C++. test_signatures.py has the expected bytes. */
#include <stdio.h>

#include "signatures.h"

static int sign_and_verify(int set) {
  static uint8_t pk[BYTES(PK, kSecondSet)];
  static uint8_t sk[BYTES(SK, kSecondSet)];
  static uint8_t sig[BYTES(SIG, kSecondSet)];
  const pqbatch_message message = {(const uint8_t*)"message", 7, (const uint8_t*)"context", 7,
                                   PQBATCH_SIG_PURE};
  uint8_t seed[kSeed];
  int32_t status = 0;
  for (int i = 0; i < kSeed; ++i) {
    seed[i] = (uint8_t)i;
  }
  if (FUNCTION(keygen_from_seeds)(set, pk, sk, seed, 1) ||
      FUNCTION(sign)(set, sig, &status, &message, sk, 1, PQBATCH_SIG_DETERMINISTIC) ||
      FUNCTION(verify)(set, &status, sig, &message, pk, 1)) {
    return 1;
  }
  fwrite(sig, BYTES(SIG, set), 1, stdout);
  fprintf(stderr, "code: %s\n", CODE_OF(set));
  sig[0] ^= 1;
  return FUNCTION(verify)(set, &status, sig, &message, pk, 1) != PQBATCH_SIG_REJECTED;
}

int main(void) { return sign_and_verify(kFirstSet) || sign_and_verify(kSecondSet); }
