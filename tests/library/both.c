/* One program with every library. Each Saber opens its own ciphertexts, and not the other's. */
#include <pqbatch_mldsa.h>
#include <pqbatch_mlkem.h>
#include <pqbatch_saber.h>
#include <pqbatch_slhdsa.h>
#include <pqbatch_x25519.h>
#include <string.h>

int main(void) {
  uint8_t pk[PQBATCH_SABER_PK_BYTES];
  uint8_t sk[PQBATCH_SABER_SK_BYTES];
  uint8_t ct[PQBATCH_SABER_CT_BYTES];
  uint8_t sent[PQBATCH_SABER_SS_BYTES];
  uint8_t saber[sizeof sent];
  uint8_t gost[sizeof sent];
  uint8_t ek[PQBATCH_MLKEM_EK_BYTES(512)];
  uint8_t dk[PQBATCH_MLKEM_DK_BYTES(512)];

  if (pqbatch_mldsa_implementation() == NULL || pqbatch_slhdsa_implementation(0) != NULL) {
    return 1;
  }
  if (pqbatch_x25519_keygen(pk, sk, 1)) {
    return 1;
  }
  if (pqbatch_mlkem_keygen(512, ek, dk, 1) || pqbatch_saber_keypair(pk, sk) ||
      pqbatch_saber_enc(ct, sent, pk) || pqbatch_saber_dec(saber, ct, sk) ||
      pqbatch_saber_gost_dec(gost, ct, sk) || memcmp(sent, saber, sizeof sent) != 0 ||
      memcmp(sent, gost, sizeof sent) == 0) {
    return 1;
  }
  return pqbatch_saber_gost_keypair(pk, sk) || pqbatch_saber_gost_enc(ct, sent, pk) ||
         pqbatch_saber_dec(saber, ct, sk) || pqbatch_saber_gost_dec(gost, ct, sk) ||
         memcmp(sent, saber, sizeof sent) == 0 || memcmp(sent, gost, sizeof sent) != 0;
}
